"""Finds addresses, phone numbers and users' trained types with a scoring and a classification network."""

from textling.links.network.model import SpanModel

__all__ = ["SpanModel"]
