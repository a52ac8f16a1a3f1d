"""Smart links."""
