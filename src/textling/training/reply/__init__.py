"""Networks and data recipes for replies."""
