"""Smart links: addresses, phones, URLs, e-mail, dates, IBANs, flights, parcels and one-time codes in a message."""

from textling.links.link import Link
from textling.links.linkifier import MAX_LENGTH, TYPES, Linkifier

__all__ = ["MAX_LENGTH", "TYPES", "Link", "Linkifier"]
