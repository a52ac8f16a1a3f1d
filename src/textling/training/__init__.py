"""Training: one loop and one exporter, with networks and data recipes for each feature."""
