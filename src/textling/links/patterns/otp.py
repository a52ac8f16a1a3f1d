"""One-time codes.

A candidate counts if it is tied to a word for "code" as closely as its shape demands. Six digits need little, and
"SAVE20" needs much. A message that says what the code is for ("verification", "do not share") demands less.
Such a message often holds other numbers too, so of the loosely tied only the best in its neighbourhood stays.
`data/otp.toml` explains the word lists.
"""

import re
from collections.abc import Iterator
from enum import IntEnum

from textling.links.lazy import regex
from textling.links.link import Context, Link
from textling.links.patterns.cues import LABEL_REACH, Message, Span, any_near, first_after, fold, last_before, word_list


class _Tie(IntEnum):
    """How a candidate is tied to a word for "code". The value is its link's score, in percent."""

    NONE = 0
    LOOSE = 55  # Never share this code. 482913
    ASKED = 65  # Use 482913 to sign in
    CLAUSE = 80  # The code for your account is 482913
    NAMED = 90  # 482913 is your code
    LABELLED = 95  # code 482913
    STATED = 97  # code: 482913
    NEVER = 101


# Each shape, with the tie that it needs to a code of any sort and to a one-time code. The first that fits applies.
_SHAPES = [
    (regex(shape), plain, one_time)
    for shape, plain, one_time in (
        (r"19\d\d|20[0-4]\d", _Tie.STATED, _Tie.CLAUSE),  # a year
        (r"\d{9,}", _Tie.NEVER, _Tie.LABELLED),  # a reference or a phone
        (r"[\d -]+", _Tie.CLAUSE, _Tie.LOOSE),
        (r"[A-Z]{4}", _Tie.NEVER, _Tie.NEVER),  # an abbreviation
        (r"[A-Z-]+", _Tie.NEVER, _Tie.STATED),  # a word in capitals
        (r"[A-Za-z]{3,}\d{1,4}|\d{1,4}[A-Za-z]{2,}", _Tie.NEVER, _Tie.LABELLED),  # a coupon or a product: SAVE20
        (r"(?=.*-|.*\d.*\d)[A-Z\d-]+", _Tie.STATED, _Tie.CLAUSE),  # random: R7K2M
        (r".+", _Tie.NEVER, _Tie.CLAUSE),
    )
]

# Most messages end here: they have no run of digits, no digit beside a letter and no capitals after a label.
_MAY_HOLD_CODE = regex(
    r"""[\dA-Z](?:  # One class at the start lets the search skip all else quickly.
        (?<=\d) (?:\d[ -]?\d | [ ]\d[ ]\d | [A-Za-z] | (?<=[A-Za-z].))
        | (?<=[A-Z]) (?=[A-Z]{2}-?[A-Z]{2}) (?:(?<=[:：s].) | (?<=[:：s]\s.) | (?<=[:：s]\s\s.))
    )""",
    re.VERBOSE,
)
_CANDIDATE = regex(
    r"""(?<![A-Za-z\d])(?=[A-Za-z]{0,9}+\d|[A-Z]{3})(?:  # The look ahead spares most words the choices below.
        \d{3}[ -]\d{3} | \d{4}[ -]\d{4} | \d\d[ -]\d\d[ -]\d\d | \d{4,10} | \d(?:[ ]\d){3,7}
        | [A-Z0-9]{3,4}-(?![0-9]{4})[A-Z0-9]{3,4} | [A-Z0-9]{4,10} | (?=[A-Za-z]{0,9}[0-9])[A-Za-z0-9]{5,10}
    )(?![A-Za-z\d])""",
    re.VERBOSE,
)
# What makes a candidate a part of an amount, a date, a masked card or a longer number.
_CONTINUES_BEFORE = regex(r"(?:\d[.,:/-]|\d\) ?|[+$£€¥₹₽₩₺₫฿] ?|[/=@_]|[*•x]{2} ?|\d[*•]|\.\.\.)\Z")
_CONTINUES_AFTER = regex(r"[.,:/-]\d(?!\d?\s?[^\W\d])|[.,]\d\d\b|/-|[*•]+\d|\*{3}|[@_#]|\.[a-z]{2,3}/| ?[%$£€¥₹₽₩₺₫฿]")
_GROUP_BEFORE = regex(r"(?<![\w.,:])\d{2,4} \Z")
_GROUP_AFTER = regex(r" \d{3,4}(?!\d)")
_POSTAL_PIN = regex(r", pin ?(?:code)?[ :-]*\d{6}\Z")  # as in an Indian address
_SENTENCE_END = regex(r"(?<=\w{3})[.!?](?:\s|\Z)|[。！？]")
_COLON = regex(r"""[:=—–][ \r\n(\[【「『"'“«*-]{0,7}\Z""")
_NEW_PHRASE = regex(r"[\d.,;\n，。]")
_CLOSING = regex(r"""[ )\]】」』»"”'*,:—–(-]*""")
_REACH = 160


def find_codes(text: str, context: Context) -> Iterator[Link]:
    """The one-time codes in a text. The value has ASCII digits, and neither spaces nor hyphens between digits."""
    if not (_MAY_HOLD_CODE.search(text) and word_list("otp", "code one_time enter").within(fold(text))):
        return
    message = Message(text, "otp")
    words = [span for span in message.spans("code one_time") if not message.mentions("other_code", span, -1)]
    found = [link for match in _CANDIDATE.finditer(text) if (link := _link(message, words, match))]
    for index, link in enumerate(found):
        rivals = [rival for rival in found[max(index - 8, 0) : index + 9] if abs(rival.start - link.start) < 2 * _REACH]
        best = max(rivals, key=lambda rival: (rival.score, len(rival.value) == 6))
        if link is best or link.score >= _Tie.NAMED / 100:
            yield link


def _link(message: Message, words: list[Span], match: re.Match[str]) -> Link | None:
    written, span = match[0], match.span()
    has_letters = any(map(str.isalpha, written))
    one_time = message.mentions("one_time purpose", span, _REACH)
    if not (one_time or any_near(words, *span, 60)) or _is_something_else(message, words, *span):
        return None
    if (has_letters or not one_time) and message.mentions("offer", span, _REACH):
        return None  # a coupon
    tie = max(
        _tie_before(message, words, *span), _tie_after(message, words, *span), _tie_by_verb(message, words, *span)
    )
    if tie < next(needs[one_time] for shape, *needs in _SHAPES if shape.fullmatch(written)):
        return None
    value = written if has_letters else "".join(str(int(digit)) for digit in written if digit.isdecimal())
    return Link(*span, written, "otp", tie / 100, value)


def _tie_before(message: Message, words: list[Span], start: int, end: int) -> _Tie:
    word, folded = last_before(words, start), message.folded
    if word is None or not 0 <= start - word[1] <= _REACH:
        return _Tie.NONE
    introduced = message.ends_at("copula", start) or _follows_colon(folded, start)
    if _SENTENCE_END.search(folded, word[1], start):
        return _Tie.LOOSE if end - start == 6 or (introduced and end - start > 4) else _Tie.NONE
    if message.label(words, start, "copula"):
        return _Tie.STATED if introduced else _Tie.LABELLED
    return _Tie.CLAUSE if introduced else _Tie.LOOSE


def _tie_after(message: Message, words: list[Span], start: int, end: int) -> _Tie:
    word, folded = first_after(words, end), message.folded
    if word is None or (gap := word[0] - end) > 70:
        return _Tie.NONE
    if _SENTENCE_END.search(folded, end, word[0]):
        return _Tie.LOOSE if end - start == 6 else _Tie.NONE
    opens_sentence = not any(map(str.isalpha, folded[max(start - 4, 0) : max(start - 2, 0)]))
    closing = _CLOSING.match(folded, end)
    if closing and message.starts_at("copula", closing.end()) and (opens_sentence or gap <= 40):
        return _Tie.NAMED
    return _Tie.CLAUSE if opens_sentence and gap <= 25 else _Tie.LOOSE


def _tie_by_verb(message: Message, words: list[Span], start: int, end: int) -> _Tie:
    if not message.ends_at("enter", start):
        return _Tie.NONE
    has_reason = any_near(words, start, end, _REACH) or message.mentions("purpose", (start, end), 60)
    return _Tie.ASKED if has_reason else _Tie.NONE


def _is_something_else(message: Message, words: list[Span], start: int, end: int) -> bool:
    """Whether the candidate is a word of its sentence, a part of something longer, or named as another number."""
    text, folded = message.text, message.folded
    before = max(start - LABEL_REACH, 0)
    if message.label(message.spans("other_code"), start, "copula"):
        return True
    if text[start:end].isalpha():
        return text[before:start].isupper() or text[end + 1 : end + 2].isalpha()
    in_groups = end - start != 6 and (_GROUP_BEFORE.search(folded, before, start) or _GROUP_AFTER.match(folded, end))
    continues = _CONTINUES_BEFORE.search(folded, before, start) or _CONTINUES_AFTER.match(folded, end)
    if in_groups or continues or folded.startswith("xx", start) or message.starts_at("other_after", end):
        return True
    if _POSTAL_PIN.search(folded, before, end) and not message.mentions("one_time purpose", (start, end), _REACH):
        return True
    # The colon in "the code for your account: 123456" is the code's, not the account's.
    word = last_before(words, start)
    is_own = word and start - word[1] <= 60 and not _NEW_PHRASE.search(folded, word[1], start)
    return message.ends_at("other_before", start) and not (is_own and _follows_colon(folded, start))


def _follows_colon(folded: str, start: int) -> bool:
    return _COLON.search(folded, max(start - 8, 0), start) is not None
