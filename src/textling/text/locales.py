"""Language tags, and the system's own."""

import os
import re
import sys
from functools import lru_cache
from typing import NamedTuple

from textling.errors import TextlingError


class Locale(NamedTuple):
    """A language and the region whose conventions apply."""

    language: str
    """Lower-case ISO 639 code."""
    region: str | None
    """Upper-case ISO 3166 code: the tag's own, else the likeliest one for its language."""

    def __str__(self) -> str:
        return "-".join(filter(None, self))


DEFAULT_LOCALE = Locale("en", "US")

# BCP 47 ("zh-Hant-TW", "de-CH-1996") and POSIX ("en_GB.UTF-8", "de_DE@euro") alike.
_TAG = re.compile(
    r"(?P<language>[a-z]{2,3})(?:-(?P<script>[a-z]{4}))?(?:-(?P<region>[a-z]{2}|[0-9]{3}))?"
    r"(?:-[a-z0-9]{1,8})*(?:[.@][\w.@=-]*)?"
)
_RENAMED = {"iw": "he", "in": "id", "ji": "yi", "tl": "fil", "und": "en"}
_REGION_ALIASES = {"UK": "GB", "419": "MX"}
_WIDELY_SPOKEN_PERCENT = 20

_Parts = tuple[str, str | None, str]
"""A tag's language, script and region."""


def parse_locale(tag: str | None = None, within: Locale | None = None) -> Locale:
    """Read a language tag such as `de`, `ko-CN` or `en_GB`. None stands for the system's locale.

    A tag without a region keeps that of `within` if its language is widely spoken there: `en` within de-CH is en-CH.
    """
    if tag is None:
        return system_locale()
    return _locale(*_checked(tag), within)


def language_of(tag: str | None) -> str:
    """The language of a tag such as `pt-BR`, without the cost of finding a region. None stands for English."""
    return DEFAULT_LOCALE.language if tag is None or tag == "" else _checked(tag)[0]


def system_locale() -> Locale:
    """The locale that the environment or Windows names, else American English."""
    tag = os.environ.get("LC_ALL") or os.environ.get("LC_TIME") or os.environ.get("LANG")
    if sys.platform == "win32" and not tag:
        import ctypes
        import locale

        tag = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultLCID())
    return _locale(*parts, None) if (parts := _split(tag or "")) else DEFAULT_LOCALE


def _checked(tag: str) -> _Parts:
    if isinstance(tag, str) and len(tag) <= 100 and (parts := _split(tag)):
        return parts
    raise TextlingError(f"{tag!r:.60} is not a language tag. Give a locale such as 'de', 'en-GB' or 'zh_TW'.")


@lru_cache(maxsize=256)
def _split(tag: str) -> _Parts | None:
    tag = tag.strip().lower().replace("_", "-")
    match = _TAG.fullmatch("en-us" if tag.partition(".")[0] in ("c", "posix") else tag)
    if match is None:
        return None
    region = (match["region"] or "").upper()
    return _RENAMED.get(match["language"], match["language"]), match["script"], _REGION_ALIASES.get(region, region)


@lru_cache(maxsize=256)
def _locale(language: str, script: str | None, region: str, within: Locale | None) -> Locale:
    return Locale(language, region if region.isalpha() else _likeliest_region(language, script, within))


def _likeliest_region(language: str, script: str | None, within: Locale | None) -> str | None:
    # Loading CLDR takes 20 ms, which a tag with a region is spared.
    from babel.core import get_global

    if within and within.region:
        spoken = get_global("territory_languages").get(within.region, {}).get(language, {})
        if language == within.language or spoken.get("population_percent", 0) >= _WIDELY_SPOKEN_PERCENT:
            return within.region
    likely = get_global("likely_subtags")
    region: str = likely.get(f"{language}_{script and script.title()}", likely.get(language, "")).rpartition("_")[2]
    return region if region.isalpha() else None
