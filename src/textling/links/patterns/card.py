"""Payment card numbers: an issuer's prefix and length, and the Luhn check digit."""

import re
from collections.abc import Iterator

from textling.links.lazy import regex
from textling.links.link import Context, Link
from textling.links.patterns.check_digits import CHECKS
from textling.links.patterns.cues import Message

# In one piece or in the groups that cards print. More groups of four on either side make it another number.
CARD_SHAPE = regex(
    r"""[0-9](?<![A-Za-z0-9+_/=].)(?<![0-9][.,-].)(?<![0-9]{4}[ ].)[0-9]{3}
    (?:[0-9]{10,15} | (?P<gap>[ \xa0.-]|[ ]-[ ]|[ ][ ])
        (?:[0-9]{6}(?P=gap)[0-9]{4,5} | [0-9]{4}(?P=gap)[0-9]{4}(?P=gap)[0-9]{3,4}))
    (?![A-Za-z0-9_@]|[.-][0-9]|[ ][0-9]{4}(?:[ ][0-9]{4}|[0-9]))""",
    re.VERBOSE,
)
_ISSUERS = {
    "Visa": r"4\d{15}(?:\d{3})?",
    "Mastercard": r"(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}",
    "American Express": r"3[47]\d{13}",
    "Diners Club": r"3(?:0[0-5]|[689]\d)\d{11}(?:\d\d)?",
    "JCB": r"35(?:2[89]|[3-8]\d)\d{12,15}",
    "Mir": r"220[0-4]\d{12,15}",
    "RuPay": r"(?:508[5-9]|60[6-8]\d|652[12]|8[12]\d\d)\d{12}",
    "Discover": r"(?:6011|64[4-9]\d|65\d\d)\d{12,15}",
    "UnionPay": r"62\d{14,17}",
    "Maestro": r"(?:5018|5020|5038|5893|6304|6759|676[1-3])\d{10,15}",
    "Troy": r"9792\d{12}",
}


def find_cards(text: str, context: Context) -> Iterator[Link]:
    """The card numbers in a text, with the issuer as `detail`."""
    message = None
    for match in CARD_SHAPE.finditer(text):
        number = re.sub(r"\D", "", match[0])
        issuer = next((name for name, shape in _ISSUERS.items() if re.fullmatch(shape, number)), None)
        if issuer and CHECKS["luhn"](number):
            message = message or Message(text, "references")
            if not message.label(message.spans("names"), match.start()):
                yield Link(*match.span(), match[0], "card", 1.0, number, detail=issuer)
