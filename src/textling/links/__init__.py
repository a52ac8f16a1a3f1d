"""Smart links: the addresses, phones, URLs, dates, amounts, codes and the like in a message."""

from textling.links.link import Action, Link
from textling.links.linkifier import MAX_LENGTH, TYPES, Linkifier

__all__ = ["MAX_LENGTH", "TYPES", "Action", "Link", "Linkifier"]
