import re

import pytest

from textling import Linkifier
from textling.links.link import Context, Link
from textling.links.patterns.postcode import find_postcodes, with_postcodes


@pytest.mark.parametrize(
    ("region", "marked"),
    [
        ("US", "⟦EC1A 1BB⟧"),
        ("US", "is ⟦LS6 1AN⟧ far?"),
        ("US", "drive to ⟦yo1 7hh⟧."),
        ("GB", "it's ⟦g12 8qq⟧ I think"),
        ("GB", "Either ⟦W1A 0AX⟧ or ⟦B4 7ET⟧!"),
        ("GB", "send it to ⟦NR21AP⟧"),
        ("US", "the postcode is ⟦ox14aj⟧"),
        ("GB", "⟦S10 2TB⟧ is the post code"),
        ("GB", "we're at ⟦M8 2ND⟧"),
        ("GB", "come b4 5pm, or b4 2hr is up m8 2nd door"),
        ("GB", "selling my Galaxy S9 4GB and an M2 1TB"),
        ("US", "it's g12 8qq I think"),
        ("GB", "the voucher is NR21AP"),
        ("GB", "QQ1 1AA, LS6 1AC, XLS6 1AN, LS6 1ANY, #LS6 1AN and a.example/LS61AN"),
    ],
)
def test_postcodes(region, marked):
    text = re.sub("[⟦⟧]", "", marked)
    assert [link.text for link in find_postcodes(text, Context("en", region, None))] == re.findall("⟦(.*?)⟧", marked)


def test_the_longer_of_an_address_and_a_postcode_stays():
    text, context = "9 Mill Road, LS6 1AN or LS7 2BB", Context("en", "GB", None)
    found = [Link(start, end, text[start:end], "address", 0.6, "") for start, end in ((0, 20), (24, 29))]
    assert [link.text for link in with_postcodes(text, found, context)] == ["9 Mill Road, LS6 1AN", "LS7 2BB"]


def test_a_postcode_opens_a_map():
    linkifier, text = Linkifier(locale="en-GB"), "my postcode is ba15lt"
    (link,) = linkifier.find(text)
    assert (link.type, link.value) == ("address", "BA1 5LT")
    assert "BA1%205LT" in link.uri
    assert linkifier.find(text, types=["address"]) == [link] == [linkifier.classify(text, link.start, link.end)]
