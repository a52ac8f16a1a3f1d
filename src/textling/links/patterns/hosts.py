"""Host names: where one ends, whether it is a name at all, and whether it imitates another."""

import re
import unicodedata

from textling.links.lazy import lazy, regex
from textling.links.patterns.cues import entries, read_table
from textling.text.scripts import UNSPACED

DIRECTION_CONTROLS = "\u202a-\u202e\u2066-\u2069"
INVISIBLE = "\u00ad\u200b-\u200f\u2060\ufeff" + DIRECTION_CONTROLS
MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0981-\u0df3"
"""Accents and vowel signs, which are part of a word though not of `\\w`."""
PICTURES = "\u2190-\u2bff\U0001f000-\U0001faff"
"""The blocks of emoji, arrows and dingbats."""
LONGEST_HOST = 253

_LABEL = rf"[\w{MARKS}{PICTURES}][\w{MARKS}\u0e31-\u0e4e{PICTURES}\ufe0f{INVISIBLE}-]{{0,126}}+"
_HOST = regex(rf"{_LABEL}(?:\.{_LABEL}){{0,20}}+")
_GLUED_TEXT = regex(f"[{UNSPACED}{PICTURES}_{INVISIBLE}]|--")
PICTURE = regex(f"[{PICTURES}]")
_INVISIBLE = regex(f"[{INVISIBLE}]")
_NOT_IN_NAME = regex(r"[^\w.-]")
_OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
IPV4 = regex(rf"{_OCTET}(?:\.{_OCTET}){{3}}")
_NUMERIC_HOST = regex(r"(?:(?:0x[0-9a-f]+|[0-9]+)(?:\.|\Z))+")

# The mixtures that Unicode's security guidelines (UTS 39, "highly restrictive") allow in one label.
_EAST_ASIAN = {"LATIN", "CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "BOPOMOFO"}
_PASS_FOR_LATIN = frozenset("аԁеһіјӏорԛѕсԝхуьүοανικρυχ")
_PHONETIC_LETTERS = frozenset("ɑɡɩɪʏᴄᴏᴠᴡᴢꜱǀ")
_CYRILLIC_AND_GREEK_ZONES = frozenset({"ru", "su", "ua", "by", "bg", "kz", "kg", "uz", "rs", "mk", "mn", "gr", "cy"})


class _Zones:
    """The top-level domains, and `data/hosts.toml`, which explains the word lists."""

    def __init__(self) -> None:
        from linkify_it.tlds import TLDS

        table = read_table("hosts")
        self.known = frozenset([*TLDS, "onion"])
        self.unspaced = tuple(sorted(filter(re.compile(f"[{UNSPACED}]").match, TLDS), key=len, reverse=True))
        self.classic = frozenset(entries(table["classic"]))
        self.popular = frozenset(entries(table["popular"]))
        self.words = frozenset(entries(table["words"]))
        self.file_extensions = frozenset(entries(table["file_extensions"]))
        self.second_level = frozenset(entries(table["second_level"]))
        self.famous_names = frozenset(entries(table["famous_names"]))
        self.common_words = frozenset(entries(table["common_words"]))
        self.not_sites = frozenset(entries(table["not_sites"]))


ZONES = lazy(_Zones)


def is_zone(label: str) -> bool:
    """Whether the label is a top-level domain."""
    return decode_label(label.lower()) in ZONES.known


def read_host(text: str, start: int) -> str:
    """The host name that starts at the offset, without the prose that is glued to it; "" if there is none.

    "example.comです" and "example.com.Thanks" both give "example.com".
    """
    match = _HOST.match(text, start)
    if match is None:
        return ""
    labels = match[0].split(".")
    ends_in_zone = len(labels) > 2 and is_zone(_zone_before_prose(labels[-1], True) or labels[-1])
    for index, label in enumerate(labels[1:], 1):
        last = index == len(labels) - 1
        if label.isascii() and not last:
            continue
        zone = _zone_before_prose(label, last)
        # "www.my😀shop.com" does not end at Malaysia's zone.
        if zone and not (ends_in_zone and not last and PICTURE.match(label, len(zone)) and zone not in ZONES.classic):
            labels[index:] = [zone]
            break
    if len(labels) > 2 and labels[-1].istitle() and labels[-2].islower() and labels[-2] in ZONES.classic:
        labels.pop()
    host = ".".join(labels).rstrip("-_")
    return host if len(host) <= LONGEST_HOST else ""


def _zone_before_prose(label: str, last: bool) -> str | None:
    glued = _GLUED_TEXT.search(label)
    if glued is None or label.startswith("xn--"):
        return None
    head = label[: glued.start()]
    if not head:
        return next((zone for zone in ZONES.unspaced if last and label.startswith(zone)), None)
    hides_more_name = not last and _INVISIBLE.match(glued[0])
    return head if not hides_more_name and (last or is_zone(head)) else None


def decode_label(label: str) -> str:
    """A Punycode label in its own script; any other label as it is."""
    if label.startswith("xn--"):
        try:
            return label[4:].encode("ascii").decode("punycode")
        except UnicodeError:
            pass
    return label


def to_ascii(host: str) -> str:
    """The host as a browser sends it (UTS 46); "" if none would.

    `idna.encode` would refuse the emoji and underscores that browsers take.
    """
    if host.isascii():
        return host.lower()
    import idna

    try:
        labels = idna.uts46_remap(host, std3_rules=False).split(".")
    except idna.IDNAError:
        return ""
    return ".".join(label if label.isascii() else "xn--" + label.encode("punycode").decode() for label in labels)


def host_warning(host: str) -> str | None:
    """Why the host looks built to deceive, if it does."""
    host = host.lower()
    if host.isascii() and "xn--" not in host:
        disguised = _NUMERIC_HOST.fullmatch(host) and not IPV4.fullmatch(host)
        return "The host is a disguised IP address." if disguised else None
    if _INVISIBLE.search(host):
        return "The host name holds invisible characters."
    if not (wire := to_ascii(host)) or _NOT_IN_NAME.search(wire):
        return "The host name holds characters that no name may have."
    if wire != host and "xn--" not in wire:  # Full-width digits, for one.
        return host_warning(wire)
    labels = [decode_label(label) for label in wire.split(".")]
    latin_zone = labels[-1].isascii() and labels[-1] not in _CYRILLIC_AND_GREEK_ZONES
    for label in labels:
        letters = {letter for letter in label if letter.isalpha()}
        scripts = {unicodedata.name(letter, "?").partition(" ")[0] for letter in letters}
        if len(scripts) > 1 and not scripts <= _EAST_ASIAN:
            return "The host name mixes alphabets that look alike."
        if letters & _PHONETIC_LETTERS or (latin_zone and letters and letters <= _PASS_FOR_LATIN):
            return "The host name has letters that only look like Latin ones."
    return None
