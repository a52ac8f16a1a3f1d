"""The hour that a 12-hour clock means, in any language's words for the parts of the day."""

import re
from functools import lru_cache

_LANGUAGES = """
    zh zh_Hant ko ja ar es pt de hi bn fa he el tr vi th id ms ur ta te mr gu kn ml pa fil sw af sq az bg ca hr cs da
    nl et fi fr ga hu it kk lo lv lt mk nb pl ro ru sr sk sl sv uk uz
"""
_HALVES = {"am": (0, 12), "pm": (12, 24)}
_DECORATION = re.compile(r"[\s.,،\u200e\u200f]")
_HOUR = 3600


@lru_cache(maxsize=1024)
def hour_of_day(hour: int, words: str) -> int:
    """The hour from 0 to 23 of a time with `words` beside it, such as "p. m.", "下午" or "abends"."""
    # Bulgarian has "9:05 ч. pm".
    readings = (_span(_DECORATION.sub("", word).casefold()) for word in (words, *words.split()[-1:]) if hour <= 12)
    span = next(filter(None, readings), None)
    if span is None:
        return hour
    middle = span[0] + (span[1] - span[0]) % 24 / 2
    return min(hour % 12, hour % 12 + 12, key=lambda one: abs((one + 0.5 - middle + 12) % 24 - 12))


@lru_cache(maxsize=64)
def _span(word: str) -> tuple[float, float] | None:
    """The hours that CLDR gives to a part of the day. None for other words, such as "at"."""
    if not word or word in _HALVES:
        return _HALVES.get(word)
    from babel import Locale

    for language in map(Locale.parse, _LANGUAGES.split()):
        rules = {period: rule[0] for period, rule in language.day_period_rules.get(None, {}).items()}
        names = [pair for width in ("abbreviated", "wide") for pair in language.day_periods["format"][width].items()]
        for period, name in sorted(names, key=lambda pair: pair[0] not in _HALVES):
            if _DECORATION.sub("", name).casefold() != word:
                continue
            if period in _HALVES:
                return _HALVES[period]
            if "from" in rules.get(period, ()):
                return rules[period]["from"] / _HOUR, rules[period]["before"] / _HOUR
    return None
