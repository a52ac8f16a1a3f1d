"""Training of the link networks, on synthetic messages and on users' own."""
