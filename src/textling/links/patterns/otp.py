"""One-time codes.

Such a message often holds other numbers too: an amount, a card's last digits, a help line. So each number of the
right shape is scored by how it is tied to a word for "code", and only the best in its neighbourhood is kept.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from textling.links.link import Context, Link
from textling.links.patterns.cues import (
    Cues,
    Span,
    any_near,
    filler_pattern,
    first_after,
    fold,
    last_before,
    read_table,
    surroundings,
)

# Most messages end here: they have no run of digits, no digit beside a letter and no capitals after a label.
_MAY_HOLD_CODE = re.compile(
    r"""[\dA-Z](?:  # One class at the start lets the search skip all else quickly.
        (?<=\d) (?:\d[ -]?\d | [ ]\d[ ]\d | [A-Za-z] | (?<=[A-Za-z].))
        | (?<=[A-Z]) (?=[A-Z]{2}-?[A-Z]{2}) (?:(?<=[:：s].) | (?<=[:：s]\s.) | (?<=[:：s]\s\s.))
    )""",
    re.VERBOSE,
)
_CANDIDATE = re.compile(
    r"""(?<![A-Za-z\d])(?=[A-Za-z]{0,9}+\d|[A-Z]{3})(?:  # The look ahead spares most words the choices below.
        \d{3}[ -]\d{3} | \d{4}[ -]\d{4} | \d\d[ -]\d\d[ -]\d\d | \d{4,10} | \d(?:[ ]\d){3,7}
        | [A-Z0-9]{3,4}-(?![0-9]{4})[A-Z0-9]{3,4} | [A-Z0-9]{4,10} | (?=[A-Za-z]{0,9}[0-9])[A-Za-z0-9]{5,10}
    )(?![A-Za-z\d])""",
    re.VERBOSE,
)
_CONTINUES_BEFORE = re.compile(r"(?:\d[.,:/-]|\d\) ?|[+$£€¥₹₽₩₺₫฿] ?|[/=@_]|[*•x]{2} ?|\d[*•]|\.\.\.)\Z")
_CONTINUES_AFTER = re.compile(
    r"[.,:/-]\d(?!\d?\s?[^\W\d])|[.,]\d\d\b|/-|[*•]+\d|\*{3}|[@_#]|\.[a-z]{2,3}/| ?[%$£€¥₹₽₩₺₫฿]"
)
_GROUP_BEFORE = re.compile(r"(?<![\w.,:])\d{2,4} \Z")
_GROUP_AFTER = re.compile(r" \d{3,4}(?!\d)")
_SENTENCE_END = re.compile(r"(?<=\w{3})[.!?](?:\s|\Z)|[。！？]")
_POSTAL_PIN = re.compile(r", pin ?(?:code)?[ :-]*\Z")  # as in an Indian address
_YEAR = re.compile(r"19\d\d|20[0-4]\d")
_REACH = 160


class _Tables:
    """`data/otp.toml`, which explains the word lists, with all languages merged."""

    def __init__(self) -> None:
        languages = read_table("otp").values()

        def merged(*kinds: str) -> list[str]:
            return [language.get(kind, "") for language in languages for kind in kinds]

        self.code = Cues(*merged("code", "one_time"))
        self.one_time = Cues(*merged("one_time", "purpose"))
        self.purpose = Cues(*merged("purpose"))
        self.other_code = Cues(*merged("other_code"))
        self.offer = Cues(*merged("offer"))
        self.enter = Cues(*merged("enter"))
        self.copula = Cues(*merged("copula"))
        self.other_before = Cues(*merged("other_before"))
        self.other_after = Cues(*merged("other_after"))
        self.only_copulas = filler_pattern(*merged("copula"))


_tables = cache(_Tables)


class _Message:
    """A text and where its cue words stand."""

    def __init__(self, text: str, folded: str, codes: list[Span], regions: list[Span]) -> None:
        tables = _tables()
        self.text, self.folded = text, folded
        self.other_codes = tables.other_code.spans(folded, regions)
        self.codes = [span for span in codes if not any_near(self.other_codes, *span, reach=-1)]
        self.one_time = tables.one_time.spans(folded, regions)
        self.offers = tables.offer.spans(folded, regions)


def find_codes(text: str, context: Context) -> Iterator[Link]:
    """The one-time codes in a text. The value has ASCII digits, and neither spaces nor hyphens between digits."""
    if not _MAY_HOLD_CODE.search(text):
        return
    candidates = [
        match for match in _CANDIDATE.finditer(text) if not match[0].isalpha() or not _is_shouted(text, *match.span())
    ]
    if not candidates:
        return
    folded, regions = fold(text), surroundings(map(re.Match.span, candidates), _REACH)
    codes = _tables().code.spans(folded, regions)
    if not codes and not any(_tables().enter.within(folded, *region) for region in regions):
        return
    message = _Message(text, folded, codes, regions)
    scored = [(match, score) for match in candidates if (score := _score(match, message))]
    for index, (match, score) in enumerate(scored):
        rivals = scored[max(index - 8, 0) : index + 9]
        if score >= 0.9 or not any(_outranks(rival, rival_score, match, score) for rival, rival_score in rivals):
            yield Link(*match.span(), match[0], "otp", score, _value(match[0]))


def _outranks(rival: re.Match[str], rival_score: float, match: re.Match[str], score: float) -> bool:
    near = abs(rival.start() - match.start()) <= 2 * _REACH
    return near and (rival_score, -rival.start()) > (score, -match.start())


def _score(match: re.Match[str], message: _Message) -> float:
    """How sure the candidate is to be a one-time code; 0 if it is none."""
    start, end = match.span()
    written = match[0]
    digits = sum(map(str.isdigit, written))
    numeric = not any(map(str.isalpha, written))
    one_time = any_near(message.one_time, start, end, _REACH)
    if not one_time and not any_near(message.codes, start, end, 60):
        return 0
    if not (one_time and numeric) and any_near(message.offers, start, end, _REACH):
        return 0
    if _is_something_else(match, message):
        return 0
    tie = _tie(start, end, message)
    introduced = _tables().copula.ends_at(message.folded, start) or _follows_colon(message.folded, start)
    if not numeric:
        # Words and product names have this shape too, so it takes a label and a reason.
        if not digits:
            shouted = _is_shouted(message.text, start, end)
            return 0.7 * (one_time and tie == 1 and introduced and len(written) >= 5 and not shouted)
        if tie == 1 and (
            one_time or (introduced and (digits > 1 or "-" in written) and written.isupper() and _is_mixed(written))
        ):
            return 0.88
        return 0.7 * (one_time and tie >= 0.8 and _is_mixed(written))
    if _YEAR.fullmatch(written) and not (tie >= 0.8 and (one_time or introduced)):
        return 0
    if digits > 8 and not (tie == 1 and one_time):
        return 0
    if digits == 6 and not one_time and _POSTAL_PIN.search(message.folded, max(start - 30, 0), start):
        return 0
    if tie >= 0.8:
        return round(0.95 * tie + 0.02 * (digits == 6), 2)
    if not one_time:
        return 0
    entered = _tables().enter.ends_at(message.folded, start)
    if tie or ((entered or introduced) and digits >= 5 and any_near(message.codes, start, end, _REACH)):
        return 0.55 + 0.1 * (introduced or entered) + 0.05 * (digits == 6)
    # "Use 482913 to sign in" has no word for a code.
    return 0.6 * (entered and _tables().purpose.within(message.folded, start - 60, end + 60))


def _tie(start: int, end: int, message: _Message) -> float:
    """How closely a word for "code" is tied to the candidate, from 1 for "code: 1234" to 0 for none."""
    tables, folded, tie = _tables(), message.folded, 0.0
    before, after = last_before(message.codes, start), first_after(message.codes, end)
    other = last_before(message.other_codes, start)
    if other and start - other[1] <= 30 and tables.only_copulas.fullmatch(folded, other[1], start):
        return 0
    if before and 0 <= start - before[1] <= _REACH:
        ended = _SENTENCE_END.search(folded, before[1], start)
        if start - before[1] <= 30 and not ended and tables.only_copulas.fullmatch(folded, before[1], start):
            return 1
        introduced = tables.copula.ends_at(folded, start) or _follows_colon(folded, start)
        if not ended:
            tie = 0.85 if introduced else 0.5
        elif end - start == 6:
            tie = 0.4
    if after and after[0] - end <= 70:
        gap = folded[end : after[0]]
        if not _SENTENCE_END.search(folded, end, after[0]):
            named = tables.copula.starts_at(folded, end + len(gap) - len(gap.lstrip(" )]】」』»\"”'*,:—–-(")))
            opens = not any(map(str.isalpha, folded[max(start - 4, 0) : max(start - 2, 0)]))
            tie = max(tie, 0.9 if named and (opens or len(gap) <= 40) else 0.8 if opens and len(gap) <= 25 else 0.5)
        elif end - start == 6:
            tie = max(tie, 0.4)
    return tie


def _is_something_else(match: re.Match[str], message: _Message) -> bool:
    """Whether the candidate is part of a longer number, or is an amount, an account or a phone number."""
    start, end = match.span()
    folded, tables = message.folded, _tables()
    if _CONTINUES_BEFORE.search(folded, max(start - 4, 0), start) or _CONTINUES_AFTER.match(folded, end):
        return True
    if len(match[0]) != 6 and (
        _GROUP_BEFORE.search(folded, max(start - 5, 0), start) or _GROUP_AFTER.match(folded, end)
    ):
        return True
    if match[0].lower().startswith("xx"):
        return True
    if tables.other_after.starts_at(folded, end):
        return True
    return tables.other_before.ends_at(folded, start) and not _follows_label(start, message)


def _follows_label(start: int, message: _Message) -> bool:
    """Whether the colon in "the code for your account: 123456" belongs to the code, not to the account."""
    code = last_before(message.codes, start)
    if code is None or start - code[1] > 60 or not _follows_colon(message.folded, start):
        return False
    gap = message.folded[code[1] : start]
    return not any(character.isdigit() or character in ".,;\n，。" for character in gap)


def _follows_colon(folded: str, start: int) -> bool:
    return folded[max(start - 8, 0) : start].rstrip(" \r\n([【「『\"'“«*-").endswith((":", "=", "—", "–"))


def _is_shouted(text: str, start: int, end: int) -> bool:
    """Whether a run of capitals is a word of its sentence."""
    return text[max(start - 20, 0) : start].isupper() or text[end : end + 2][1:].isalpha()


def _is_mixed(written: str) -> bool:
    """Whether letters and digits alternate as in a random code, and unlike in SAVE20 or iPhone15."""
    return not re.fullmatch("[A-Za-z]{3,}[0-9]{1,4}|[0-9]{1,4}[A-Za-z]{2,}", written)


def _value(written: str) -> str:
    if any(map(str.isalpha, written)):
        return written
    return "".join(str(unicodedata.digit(character)) for character in written if character.isdigit())
