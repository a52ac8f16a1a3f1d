"""Tells at one glance which finders a text can skip, which spares each of them its own look at it."""

import re
from functools import cache

from textling.links.lazy import regex
from textling.links.patterns.hosts import PICTURES

NETWORKS, PLAIN_PHONE = "the networks", "a plain phone"  # No type can have these names.

_DIGIT = regex(r"\d")
# Digits become 0, capitals A and small letters a. All else outside ASCII arrives as ?.
_SKETCH = bytes(
    ord("0" if sign.isdigit() else "A" if sign.isupper() else "a" if sign.islower() else sign)
    for sign in map(chr, range(128))
).ljust(256)
_PLAIN_WORDS = bytes(
    ord(sign.lower() if sign.isalpha() else "0" if sign.isdigit() else " ") for sign in map(chr, range(128))
).ljust(256)
_NOT_PLAIN = regex(f"[^\x00-\x7f\u200d-\u2027\ufe0f{PICTURES}]")
_DOT_IN_NAME = re.compile(rb"\.(?:[aA?]|0+\.0+\.0)")
_FEWEST_DIGITS = {"flight": 1, "tracking": 6, "iban": 8, PLAIN_PHONE: 8, "isbn": 9, "card": 14}

_NO_HOUSE_NUMBER = regex(
    r"""[(<"']?(?:[$£€][\d.,]+[km]? | \d\d?:\d\d(?:[ap]m)? | \d\d?(?:\.\d\d)?(?:[ap]\.?m|ish) | \d+% | [a-z]+://[!-~]+
    | [\w.+-]+@[a-z\d.-]+ | [\#@]\d*+[a-z]{3}\w* | \d+(?:[kmgt]b|(?:sec|min|hr|yr|lb)s?|kg|ml|mph))[)>"'.,;?!]*""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_SMALL_NUMBER = regex(r"(?:\d\d?(?:(?P<ordinal>st|nd|rd|th)|\.\d\d?|-\d)?|19\d\d|20\d\d)(?P<stop>[.,?!]*)")
_MONTHS = "january february march april may june july august september october november december"
_SMALL_WORDS = frozenset(
    f"""a at for of the to past is was by on in from since about like only just and or if so but with i you we please
    then ok {_MONTHS}""".split()
)
_COUNTED = frozenset(
    """pm p.m a.m o'clock people guests tickets seats star stars times minutes mins hours hrs days nights weeks months
    year years dollars bucks second seconds minute hour more percent rating kids y/o""".split()  # noqa: SIM905
)


def skipped(text: str) -> frozenset[str]:
    """The built-in types that a text cannot hold, and `NETWORKS` if it has no digit."""
    sketch = text.encode("ascii", "replace").translate(_SKETCH)
    digits = sketch.count(b"0")
    has_digit = bool(digits or (not text.isascii() and _DIGIT.search(text)))
    has_name = "//" in text or ("." in text and _DOT_IN_NAME.search(sketch) is not None)
    return _skipped(min(digits, 14), has_digit, "@" in text, sketch.find(b"AAA") >= 0, has_name)


@cache
def _skipped(ascii_digits: int, has_digit: bool, has_at: bool, has_capitals: bool, has_name: bool) -> frozenset[str]:
    possible = {name: ascii_digits >= fewest for name, fewest in _FEWEST_DIGITS.items()}
    possible |= {NETWORKS: has_digit, "email": has_at, "otp": has_digit or has_capitals, "url": has_name}
    return frozenset(name for name, is_possible in possible.items() if not is_possible)


def is_plain(text: str) -> bool:
    """Whether a text is all ASCII, common punctuation and emoji, so that `plain_words` loses no word of it."""
    return text.isascii() or not _NOT_PLAIN.search(text)


def plain_words(text: str) -> bytes:
    """A text's ASCII letters in lower case, with 0 for each digit and a space for all else."""
    return text.encode("ascii", "replace").translate(_PLAIN_WORDS)


def has_free_number(text: str) -> bool:
    """Whether a text has a number that could be an address's or a phone's. "$5 for 2 people at 7" has none."""
    words = ["", *text.split(), ""]
    for index, word in enumerate(words):
        if not word.isalpha() and _DIGIT.search(word) and _is_free(words[index - 1], word, words[index + 1]):
            return True
    return False


def _is_free(before: str, word: str, after: str) -> bool:
    if (small := _SMALL_NUMBER.fullmatch(word)) is None:
        return not _NO_HOUSE_NUMBER.fullmatch(word)
    after = after.rstrip(".,?!")
    if after in _COUNTED or after == "PM":
        return False
    # A street's name stands on one side of a house number. It has a capital where it is also a small word.
    has_name_before = before.lower() not in _SMALL_WORDS and not small["ordinal"]
    return has_name_before or not (not after or after in _SMALL_WORDS or small["stop"] in ("?", "!"))
