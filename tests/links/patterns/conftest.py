import re
from datetime import datetime

import pytest

from textling.links.link import Context
from textling.links.overlaps import settle
from textling.links.search import FINDERS

PATTERN_TYPES = ("url", "email", "iban", "tracking", "otp", "flight", "card", "isbn", "money")


@pytest.fixture
def find():
    """The pattern types' links in a text, without the networks and the dates."""

    def find(text, region="US", language="en"):
        context = Context(language, region, datetime(2025, 6, 9, 10))
        return settle(text, [link for name in PATTERN_TYPES for link in FINDERS[name](text, context)], ())

    return find


@pytest.fixture
def check(find):
    """Assert that the links of a type are exactly the parts of a text in ⟦brackets⟧."""

    def check(kind, marked):
        text = shown = re.sub("[⟦⟧]", "", marked)
        for link in reversed(find(text)):
            if link.type == kind:
                shown = f"{shown[: link.start]}⟦{link.text}⟧{shown[link.end :]}"
        assert shown == marked

    return check
