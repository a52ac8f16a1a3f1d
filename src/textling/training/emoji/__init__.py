"""The emoji networks and their data."""
