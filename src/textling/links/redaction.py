"""Replaces personal details with placeholders.

A missed link costs a tap, but a missed detail is a leak. So beside all that the finders see, even inside other
links, whatever has a detail's shape goes too: with a wrong checksum, without a cue, or spelt out to dodge a filter.
"""

import re
from collections.abc import Collection, Iterable, Iterator

from textling.links.lazy import regex
from textling.links.link import Link
from textling.links.overlaps import spliced
from textling.links.patterns.card import CARD_SHAPE
from textling.links.patterns.cues import is_within
from textling.links.phones import dialled_end
from textling.text.scripts import UNSPACED

REDACTED_TYPES = ("card", "iban", "email", "otp", "phone", "address")
"""Where several claim just the same characters, the first names the placeholder."""

_LETTER = rf"(?:[^\W{UNSPACED}]|[.+'-])"
_NAME = rf"(?<!{_LETTER}){_LETTER}{{1,64}}+"
_DOT = r"(?: ?[(\[]dot[)\]] ?| dot )"
_MAIL_SERVICE = "(?:gmail|hotmail|yahoo|outlook|icloud)"
_STREET_WORD = r"(?!(?:the|an?|my|your|ur|of|on|in|to|at|and|for|from|by|is|down|up|[ap]m|min\w*|miles)\b)[\w'.]{1,20}+"
_STREET = (
    "street|st|road|rd|avenue|ave|lane|ln|boulevard|blvd|crescent|cres|terrace|parkway|pkwy|highway|hwy|mews"
    "|(?-i:Drive|Dr|Close|Court|Ct|Way|Place|Pl|Square|Sq|Gardens|Grove|Circle|Row|Hill|Park)"
)
_GAP = r"(?:[ +]|%20)"  # A space, also as a URL writes it.
_PASSWORD = (
    "password|passwd|passphrase|pwd?|passwort|kennwort|contrase[ñn]a|senha|mot de passe|mdp|wachtwoord|has[łl]o"
    "|[şs]ifre(?:si|m)?|пароль"
)
_SECRET = f"pin|(?:pass|t[üu]r|zugangs|digi)?code|otp|clave|код|{_PASSWORD}"
# People often name a code by what it opens.
_LOCK = (
    "gate|door|garage|(?:lock|key) ?box|(?:key ?)?safe|(?:pad)?lock|locker|keypad|alarm|buzzer|intercom|entry|combo"
    "|combination|tor|t[üu]r|schloss|tresor|portail|porte|cadenas|interphone|port[óoã]o?n?|puerta|candado|cancello"
    "|porta|poort|deur|домофон|дверь|ворота"
)
_IS = r"(?:['’]s| (?:is|was|ist|lautet|c['’]est|est|es|[èé]))"
_KEYS = r"[#*]{0,2}\d{4,8}[#*a-d]?|[#*]\d{3}[#*]?|\d{3}[#*]|\d\d?-\d\d?-\d\d?"
_VERDICT = (
    r"(?:in)?(?:correct|valid)e?|wrong|right|fine|weak|strong|long|short|easy|same|different|what|where|here|there"
    r"|below|above|reset|broken|secure|secret|empty|blank|\w+(?:ed|ing)|falsch|richtig|faux|(?:in)?correct[ao]"
)
_DIGIT_WORD = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple)"
_UNSPACED_SECRET = "密码|密碼|パスワード|暗証番号|비밀번호|비번"
# Where a shape has a group named detail, only that is replaced.
_SHAPES_WITH_DIGITS = {
    "card": [f"(?x:{CARD_SHAPE.pattern})", r"\b(?:cvv|cvc|csc)2?(?: is)?\W{0,3}(?P<detail>\d{3,4})\b"],
    "iban": [
        r"(?<![a-z\d])[a-z]{2}\d\d(?: ?(?:(?=[a-z]{0,3}\d)[a-z\d]{4}|(?-i:[A-Z]{4}))){3,7}(?: ?\d[a-z\d]{0,2}\b)?"
    ],
    "otp": [
        rf"(?:(?<!zip )(?<!area )(?<!error )(?<!promo )\b(?:{_SECRET})s?\b"
        rf"(?: (?:[^\W\d]|'){{1,12}}){{0,4}}?[ :=#-]{{1,3}}"
        rf"|(?:{_UNSPACED_SECRET})[是为為は는은]?[ :：=]{{0,3}})"
        rf"(?P<detail>(?=[^\s\d{UNSPACED}]{{0,20}}\d)[^\s.,;，。{UNSPACED}]{{4,40}}+(?: \d{{3,4}}\b)?)",
        rf"\b(?:{_LOCK})(?: number| no\.?)?{_IS}?(?: now| still)?[ :=-]{{1,3}}(?P<detail>{_KEYS})(?![\w%]|[.,:/-]\d)",
        r"(?<![\w#*])(?P<detail>[#*]?\d{4,8}#)(?!\w)",  # as it is keyed in
        rf"\b(?:wi-?fi|wlan|pass){_IS}?[ :=]{{1,3}}(?P<detail>(?=[^\s\d]{{1,20}}\d)[^\s.,;]{{6,40}}+)",
    ],
    "phone": [r"(?<!\d)(?<!\d[.,])[+＋(]{0,2}\d(?:[ \xa0()./\u2010-\u2015-]{0,3}\d){6,}+"],
    "address": [
        rf"\b(?:(?:flat|apt|apartment|unit) \w{{1,4}},? )?\d{{1,5}}[a-z]?,?"
        rf"(?:{_GAP}{_STREET_WORD}){{1,3}}{_GAP}(?:{_STREET})\b",
        r"\b[a-pr-uwyz][a-hk-y]?\d[\da-z]? \d(?!nd|rd|st|th|hr)[abd-hjlnp-uw-z]{2}\b",  # a British postcode
        r"(?-i:\b(?:[A-Z]{1,2}\d[\dA-Z]?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b)",  # unspaced, or Canadian
        r"\bp\.? ?o\.? ?box ?\d+",
    ],
}
_EMAIL_SHAPES = [
    rf"{_NAME}(?:[@＠]|%40| ?[(\[]at[)\]] ?)(?:[a-z\d-]{{1,63}}+(?:\.|{_DOT})){{1,6}}[a-z]{{2,24}}",
    rf"{_NAME} (?:at|@) [a-z\d-]{{1,63}}+(?:{_DOT}[a-z]{{2,24}}+){{1,3}}",
    rf"{_NAME} (?:(?:at|@) {_MAIL_SERVICE}|@ [a-z\d-]{{1,63}}+)\.(?:com|net|org|edu|co)(?:\.[a-z]{{2}})?\b",
    rf"{_NAME}@{_MAIL_SERVICE}\b",
]
_SHAPES_IN_WORDS = {
    "otp": [
        # A password without a digit must be all that is left of its line, or follow a colon.
        rf"\b(?:{_PASSWORD})(?:(?P<colon> ?[:=] ?)|{_IS}:? (?!(?:{_VERDICT})\b))"
        rf"(?P<detail>[^\s,;?{UNSPACED}]{{4,40}}+)(?(colon)|(?= ?(?:[,;\n]|\Z)))",
    ],
    "phone": [rf"\b{_DIGIT_WORD}(?:[ ,-]{{1,2}}{_DIGIT_WORD}\b){{6,}}+"],
}
# Each group follows a sign that every match of it holds, and that most messages lack.
_GROUPS = [
    (regex(sign, re.IGNORECASE), [(kind, regex(shape, re.IGNORECASE)) for kind in shapes for shape in shapes[kind]])
    for sign, shapes in [
        (r"\d", _SHAPES_WITH_DIGITS),
        (rf"[@＠]|%40|at[)\]]|dot|{_MAIL_SERVICE}", {"email": _EMAIL_SHAPES}),
        ("", _SHAPES_IN_WORDS),
    ]
]
# A shape alone does not overrule these.
_ACCOUNTED_FOR = frozenset({"datetime", "money", "tracking", "isbn", "flight", "url"})
_PHONE_IN_URL = regex(r"(?:wa\.me/|phone=|tel=)\Z")
_SURELY_A_PHONE = regex(r"(?<![\d-])\d{3}([ .-])\d{3}\1\d{4}(?![\d-])")
# Two years, two clock times, or a round million.
_PLAIN_NUMBER = regex(
    r"(?:19|20)\d\d ?[/–-] ?(?:19|20)\d\d|\d\d?\.\d\d ?[–-] ?\d\d?\.\d\d|\d{1,3}([. ])000(?:\1[0]{3})+"
)
_FEWEST_DIGITS = 7


def redact(text: str, links: list[Link], seen: Iterable[Link], types: Collection[str]) -> str:
    """The text with a placeholder such as [PHONE] for each detail of `types`.

    Args:
        text: The message.
        links: Its links.
        seen: All that the finders saw in it, before overlaps were settled.
        types: What to replace.
    """
    harmless = [(link.start, link.end) for link in links if link.type in _ACCOUNTED_FOR and link.type not in types]
    # Of what lost to another link, a date or an amount was misread, but a detail is still there.
    found = [*links, *(link for link in seen if link.type in REDACTED_TYPES)]
    spans = [(link.start, dialled_end(text, link), link.type, False) for link in found if link.type in types]
    shapes = (shape for sign, group in _GROUPS if sign.search(text) for shape in group if shape[0] in types)
    spans += [(*span, kind, True) for kind, pattern in shapes for span in _by_shape(text, kind, pattern, harmless)]
    return spliced(text, ((start, end, f"[{kind.upper()}]") for start, end, kind in _merged(spans)))


def _by_shape(
    text: str, kind: str, pattern: re.Pattern[str], harmless: list[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    for match in pattern.finditer(text):
        is_labelled = match.lastgroup == "detail"
        start, end = match.span("detail" if is_labelled else 0)
        is_parameter = text[start - 1] == "=" if is_labelled else _PHONE_IN_URL.search(text, max(start - 6, 0), start)
        if kind in ("email", "address") or is_parameter or (kind == "phone" and _SURELY_A_PHONE.search(match[0])):
            yield start, end
        elif not any(map(str.isdecimal, text[start:end])):
            if not is_within(harmless, start):
                yield start, end
        elif not _PLAIN_NUMBER.fullmatch(text, start, end):
            digits = sum(text[place].isdecimal() and not is_within(harmless, place) for place in range(start, end))
            if digits >= (1 if is_labelled else _FEWEST_DIGITS):
                yield start, end


def _merged(spans: list[tuple[int, int, str, bool]]) -> Iterator[tuple[int, int, str]]:
    """Overlapping spans as one, named by a finder rather than by a shape, and then by the longest."""
    groups: list[tuple[int, int, tuple[bool, int, int, str]]] = []
    for start, end, kind, by_shape in sorted(spans):
        name = (by_shape, start - end, REDACTED_TYPES.index(kind) if kind in REDACTED_TYPES else -1, kind)
        if groups and start < groups[-1][1]:
            start, last, other = groups.pop()
            end, name = max(end, last), min(name, other)
        groups.append((start, end, name))
    return ((start, end, name[-1]) for start, end, name in groups)
