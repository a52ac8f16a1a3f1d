"""UK postcodes that stand alone: one leads to a few doors, so people give it in place of an address."""

import re
from collections.abc import Iterator

from textling.links.lazy import regex
from textling.links.link import Context, Link
from textling.links.overlaps import longest

_AREAS = frozenset(
    """AB AL B BA BB BD BH BL BN BR BS BT CA CB CF CH CM CO CR CT CV CW DA DD DE DG DH DL DN DT DY E EC EH EN EX FK FY
    G GL GU GY HA HD HG HP HR HS HU HX IG IM IP IV JE KA KT KW KY L LA LD LE LL LN LS LU M ME MK ML N NE NG NN NP NR
    NW OL OX PA PE PH PL PO PR RG RH RM S SA SE SG SK SL SM SN SO SP SR SS ST SW SY TA TD TF TN TQ TR TS TW UB W WA
    WC WD WF WN WR WS WV YO ZE""".split()  # noqa: SIM905
)
# The last two letters are never C, I, K, M, O or V, which spares "b4 5pm". A search for this end is the quicker.
_ENDING = regex(r"[0-9][ABD-HJLNP-UW-Zabd-hjlnp-uw-z]{2}(?![\w@/]|[.-]\w)")
_OPENING = regex(r"(?<![\w@#/=-])(?<!\w\.)(([A-Za-z]{1,2})[0-9][0-9A-Za-z]?)([ \xa0]?)\Z")
_LONGEST_OPENING, _CUE_REACH = 5, 30
_CUE = regex(r"post ?code|postal code|sat ?nav", re.IGNORECASE)
_PLACE_WORD = regex(r"\b(?:at|to|in|near|from|for) \Z", re.IGNORECASE)
# "m8 2nd" is SMS-speak, and "S9 4GB" a phone's memory.
_OTHER_OPENING = frozenset({"b4", "m8", "m8s", "w8", "l8", "l8r", "n8", "g8", "ne1"})
_OTHER_ENDING = regex(r"1st|2nd|3rd|[4-9]th|2dy|\d(?:[gt]b|hr|yr|ft|lb|hz|hp|pt|qt|sq)", re.IGNORECASE)


def with_postcodes(text: str, found: list[Link], context: Context) -> list[Link]:
    """The networks' links, and the postcodes that are no part of one."""
    postcodes = list(find_postcodes(text, context))
    # The longer of two that overlap stays: the whole address, or the whole postcode.
    return longest(found + postcodes) if postcodes else found


def find_postcodes(text: str, context: Context) -> Iterator[Link]:
    """The postcodes, as addresses. The less one looks like it, the more its context must say."""
    for ending in _ENDING.finditer(text):
        opening = _OPENING.search(text, max(ending.start() - _LONGEST_OPENING, 0), ending.start())
        if opening is None or opening[2].upper() not in _AREAS:
            continue
        start, end = opening.start(), ending.end()
        written, before = text[start:end], text[max(start - _CUE_REACH, 0) : start]
        doubtful = _OTHER_ENDING.match(ending[0]) or (opening[1].lower() in _OTHER_OPENING and not written.isupper())
        evidence = (
            written.isupper(),
            bool(opening[3]),
            context.region == "GB",
            bool(_PLACE_WORD.search(before)) or written == text.strip(),
        )
        needed = 4 if doubtful else 2 if opening[3] else 3
        if sum(evidence) >= needed or _CUE.search(before + text[start : end + _CUE_REACH]):
            yield Link(start, end, written, "address", 0.9, f"{opening[1]} {ending[0]}".upper())
