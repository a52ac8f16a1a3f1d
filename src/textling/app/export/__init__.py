"""Writes what an Android, iOS or web app needs to run a model."""
