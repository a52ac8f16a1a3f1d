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


DEFAULT_LOCALE = Locale("en", "US")

# BCP 47 ("zh-Hant-TW", "de-CH-1996") and POSIX ("en_GB.UTF-8", "de_DE@euro") alike.
_TAG = re.compile(
    r"(?P<language>[a-z]{2,3})(?:-(?P<script>[a-z]{4}))?(?:-(?P<region>[a-z]{2}|[0-9]{3}))?"
    r"(?:-[a-z0-9]{1,8})*(?:[.@][\w.@=-]*)?"
)
_RENAMED = {"iw": "he", "in": "id", "ji": "yi", "tl": "fil", "und": "en"}
_LIKELIEST_REGION = dict(
    tag.split("-")
    for tag in """
    af-ZA am-ET ar-EG as-IN az-AZ be-BY bg-BG bn-BD bs-BA ca-ES cs-CZ cy-GB da-DK de-DE el-GR en-US es-ES et-EE
    eu-ES fa-IR fi-FI fil-PH fo-FO fr-FR ga-IE gl-ES gu-IN ha-NG he-IL hi-IN hr-HR hu-HU hy-AM id-ID ig-NG is-IS
    it-IT ja-JP jv-ID ka-GE kk-KZ km-KH kn-IN ko-KR ky-KG lb-LU lo-LA lt-LT lv-LV mk-MK ml-IN mn-MN mr-IN ms-MY
    mt-MT my-MM nb-NO ne-NP nl-NL nn-NO no-NO or-IN pa-IN pl-PL ps-AF pt-BR ro-RO ru-RU rw-RW si-LK sk-SK sl-SI
    so-SO sq-AL sr-RS sv-SE sw-TZ ta-IN te-IN tg-TJ th-TH tk-TM tr-TR uk-UA ur-PK uz-UZ vi-VN xh-ZA yo-NG yue-HK
    zh-CN zu-ZA
    """.split()  # noqa: SIM905
)
_REGION_ALIASES = {"UK": "GB", "419": "MX"}


def parse_locale(tag: str | None = None) -> Locale:
    """Read a language tag such as `de`, `ko-CN` or `en_GB`. None stands for the system's locale."""
    if tag is None:
        return system_locale()
    locale = _parse(tag) if isinstance(tag, str) and len(tag) <= 100 else None
    if locale is None:
        raise TextlingError(f"{tag!r:.60} is not a language tag. Give a locale such as 'de', 'en-GB' or 'zh_TW'.")
    return locale


def system_locale() -> Locale:
    """The locale that the environment or Windows names, else American English."""
    tag = os.environ.get("LC_ALL") or os.environ.get("LC_TIME") or os.environ.get("LANG")
    if sys.platform == "win32" and not tag:
        import ctypes
        import locale

        tag = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultLCID())
    return _parse(tag or "") or DEFAULT_LOCALE


@lru_cache(maxsize=256)
def _parse(tag: str) -> Locale | None:
    tag = tag.strip().lower().replace("_", "-")
    if tag.partition(".")[0] in ("c", "posix"):
        return DEFAULT_LOCALE
    match = _TAG.fullmatch(tag)
    if match is None:
        return None
    language = _RENAMED.get(match["language"], match["language"])
    region = (match["region"] or "").upper()
    region = _REGION_ALIASES.get(region, region)
    if region.isalpha():
        return Locale(language, region)
    if (language, match["script"]) == ("zh", "hant"):
        return Locale(language, "TW")
    return Locale(language, _LIKELIEST_REGION.get(language))
