"""Rewrites a listed address the way people type one: cut short, abbreviated, without commas."""

import re
from collections.abc import Mapping, Sequence
from random import Random

_PARTS = re.compile(r"[,،] ")
_NUMBER, _WORD = re.compile(r"\d"), re.compile(r"[^\W\d]{3}")
_POSTCODE = re.compile(
    r"^〒[\d-]+ |,? (?:\d{5,7}(?:-\d{4})?|[A-Z]\d[A-Z] ?\d[A-Z]\d|[A-Z]{1,2}\d\w? \d[A-Z]{2})(?=,| |$)"
)
_REGION = re.compile(r"^(?:.{2,3}[都道府県省]|北京市?|город Москва, |\S+[시도] |(?:서울|경기|부산|대구|인천) )")
_JAPANESE_BLOCK = re.compile(r"(\d+|[一二三四五六七八九])丁目(\d+)(?:番地?|-)(\d+)号?")
_THAI_TAIL = re.compile(r" (?:จ\.|อ\.|เขต|กรุงเทพ).*")
# The words for a part of a building or of an estate.
_PREMISES = re.compile(
    r"\b(?:room|flat|apt|apartment|suite|ste|unit|shop|store|space|booth|stall|kiosk|counter|office|sco|scf|ward|gate"
    r"|floor|level|ground|lower|upper|first|second|third|building|bldg|block|tower|wing|terminal|house|plot|lot|site"
    r"|sector|phase|number|and|the|local|loja|piso|مبنى|عمارة|فيلا|شقة|بناية|قطعة|بلوك|محل|رقم)\b",
    re.IGNORECASE,
)
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)\b", re.IGNORECASE)


def is_address(text: str) -> bool:
    """Whether a text has the least that an address needs: a number and a name."""
    return bool(_NUMBER.search(text) and _WORD.search(text))


def _stands_alone(text: str) -> bool:
    """Whether a part of an address still leads to a door, which "Room 215" and "5th Avenue" do not."""
    return is_address(_PREMISES.sub("", _ORDINAL.sub("", text)))


def vary(address: str, rng: Random, synonyms: Mapping[str, Sequence[str]]) -> str:
    """`address` with a few random changes, after each of which it is still an address."""
    for chance, change in _CHANGES:
        if rng.random() < chance and _stands_alone(changed := change(address, rng).strip(" ,")):
            address = changed
    if rng.random() < 0.5:
        words = []
        for word in address.split(" "):
            others = synonyms.get(word.rstrip(",").lower())
            words.append(rng.choice(others) + "," * word.endswith(",") if others and rng.random() < 0.7 else word)
        address = " ".join(words)
    return address


def _cut_short(address: str, rng: Random) -> str:
    commas = [match.start() for match in _PARTS.finditer(address)]
    if not commas:
        return _THAI_TAIL.sub("", address)
    return address[: commas[0] if rng.random() < 0.55 else rng.choice(commas)]


def _hyphenate(address: str, rng: Random) -> str:
    def block(match: re.Match[str]) -> str:
        district = match[1] if match[1].isdecimal() else "一二三四五六七八九".index(match[1]) + 1
        return rng.choice("---−ー").join([str(district), match[2], match[3]])

    return _JAPANESE_BLOCK.sub(block, address)


_CHANGES = (
    (0.33, _cut_short),
    (0.15, lambda address, _: _POSTCODE.sub("", address)),
    (0.25, lambda address, _: _REGION.sub("", address)),
    (0.5, _hyphenate),
    (0.6, lambda address, _: address.title() if address.isupper() else address),
    (0.1, lambda address, _: _PARTS.sub(" ", address)),
    (0.04, lambda address, _: _PARTS.sub("\n", address, count=2)),
    (0.02, lambda address, _: address.replace(", ", ",")),
    (0.06, lambda address, _: address.lower()),
)
