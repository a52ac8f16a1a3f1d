"""International bank account numbers."""

import re
from collections.abc import Iterator
from functools import cache

from textling.links.lazy import module, regex
from textling.links.link import Context, Link

_IBAN, _REGISTRY, _MOD_97_10 = map(module, ("stdnum.iban", "stdnum.numdb", "stdnum.iso7064.mod_97_10"))
_SEPARATOR = "[ \u00a0\u2009\u202f.-]"
# Only the country is consumed, so that a false start cannot hide a true one.
_START = regex(
    rf"(?:(?<![a-zA-Z0-9])|(?<=IBAN))[a-zA-Z]{{2}}(?=( ?[0-9]{{2}}(?:{_SEPARATOR}{{0,2}}[a-zA-Z0-9]){{11,31}}))"
)
_CHARACTER = regex("[a-zA-Z0-9]")
_FEWEST_DIGITS = 8

# Lengths for the countries and territories whose banks issue IBANs under a code that the SWIFT registry lacks.
_UNREGISTERED = {
    code: length
    for length, codes in {
        18: "AX",
        22: "GG IM JE",
        25: "AO CV GW MZ",
        26: "DZ IR",
        27: "BL CF CG CM GA GF GP GQ KM MF MG MQ NC PF PM RE TD TF WF YT",
        28: "BF BJ CI MA ML NE SN TG",
    }.items()
    for code in codes.split()
}


def find_ibans(text: str, context: Context) -> Iterator[Link]:
    """The IBANs in a text whose length, layout and checksum are right, however they are grouped."""
    for match in _START.finditer(text):
        if sum(map(str.isdigit, match[1])) < _FEWEST_DIGITS:
            continue
        length = _length(match[0].upper())
        if length is None:
            continue
        characters = list(_CHARACTER.finditer(text, match.start(), match.end(1)))[:length]
        number = "".join(character[0] for character in characters).upper()
        start, end = match.start(), characters[-1].end()
        if len(number) == length and not _CHARACTER.match(text, end) and _is_valid(number):
            yield Link(start, end, text[start:end], "iban", 1.0, number)


@cache
def _length(country: str) -> int | None:
    layout = _REGISTRY.get("iban").info(country)[0][1].get("bban")  # such as "4!a6!n8!n"
    return 4 + sum(map(int, re.findall("[0-9]+", layout))) if layout else _UNREGISTERED.get(country)


def _is_valid(number: str) -> bool:
    if number[:2] in _UNREGISTERED:
        return sum(map(str.isalpha, number)) <= 6 and bool(_MOD_97_10.is_valid(number[4:] + number[:4]))
    # The national checks look banks up in lists that go out of date.
    return bool(_IBAN.is_valid(number, check_country=False))
