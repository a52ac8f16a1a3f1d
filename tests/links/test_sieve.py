from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import Linkifier
from textling.links.link import Context
from textling.links.phones import plain_phone
from textling.links.search import FINDERS
from textling.links.sieve import has_free_number, skipped

PIECES = [
    *("a", ".", "com", "рф", "://", "http", "@", " ", "1.2.3.4", ":80", "code: ", "OTP is ", "WXYZAB", "٤٨٢٩", "4829"),
    *("flight BA7", "tracking ", "AB123456", "BE68539007547034", "0-8044-2957-X", "30569309025904", "❤", "ws"),
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=5).map("".join))
def test_a_skipped_finder_would_have_found_nothing(text):
    context = Context("en", "US", datetime(2025, 6, 9))
    assert [link for name in skipped(text) & FINDERS.keys() for link in FINDERS[name](text, context)] == []


@pytest.mark.parametrize(
    ("text", "is_free"),
    [
        ("$5 for 2 people at 7", False),
        ("at 7:30, or 8pm on March 3rd?", False),
        ("see https://example.com/12 or kim99@example.com", False),
        ("back Sat 14th for 30secs of #9Lives", False),
        ("at 350 West 14th", True),
        ("at 10 May Street", True),
        ("at 3, Mill Road", True),
        ("Hauptstraße 5 am Montag", True),
        ("5 Days Lane at 7", True),
        ("text 988", True),
        ("https://example.com/见13812345678", True),
    ],
)
def test_numbers_that_the_networks_must_see(text, is_free):
    assert has_free_number(text) == is_free


@pytest.mark.parametrize(
    ("text", "uri"),
    [
        ("call me on (415) 555-0142.", "tel:+14155550142"),
        ("Their phone number is +44 20 7946 0958 x12", "tel:+442079460958;ext=12"),
        ("it's +44 20 7946 0958", "tel:+442079460958"),
        ("le numéro de Paul est 415 555 0142", "tel:+14155550142"),
        ("le numéro de dossier est 415 555 0142", None),
        ("Número de Pedido: 415 555 0142", None),
        ("sales are up +49 000 000", None),
        ("the order number is 415-555-0142", None),
        ("call 123-456-7890", None),
        ("call 415-555-0142 646-555-0178", None),
    ],
)
def test_a_full_number_after_a_plain_cue_needs_no_network(text, uri):
    link = plain_phone(text, "US")
    assert (link and link.uri) == uri


def test_a_plain_phone_is_linked_beside_other_numbers():
    links = Linkifier(locale="fr-FR").find("salle 214, le numéro de Paul est 06 12 34 56 78", types="phone")
    assert [link.value for link in links] == ["+33612345678"]
