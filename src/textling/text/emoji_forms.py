"""Finds emoji in text, and relates the forms in which one emoji is written."""

import re
from functools import cache
from typing import NamedTuple

SKIN_TONES = {"light": "🏻", "medium-light": "🏼", "medium": "🏽", "medium-dark": "🏾", "dark": "🏿"}

# Whole blocks, so that emoji newer than the installed `emoji` package match too.
_PICTURE = (
    "[©®‼⁉™ℹ↔-↙↩↪⌚⌛⌨⏏⏩-⏺Ⓜ▪▫▶◀◻-◾☀-➿⤴⤵⬅-⬇⬛⬜⭐⭕〰〽㊗㊙\U0001f000-\U0001f1e5\U0001f200-\U0001faff]"
    "[\ufe0f\U0001f3fb-\U0001f3ff]{0,2}"
)
EMOJI_PATTERN = (
    "[\U0001f1e6-\U0001f1ff]{2}|[#*0-9]\ufe0f?\u20e3"
    f"|{_PICTURE}(?:\u200d{_PICTURE}){{0,4}}(?:[\U000e0020-\U000e007e]{{1,6}}\U000e007f)?"
)
EMOJI = re.compile(EMOJI_PATTERN)
_MODIFIERS = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]")
_TONE_IN_NAME = re.compile(r"_(?:medium-)?(?:light|medium|dark)_skin_tone")


class Emoji(NamedTuple):
    """One emoji, without a skin tone."""

    emoji: str
    """Fully qualified."""
    name: str
    version: float
    toned: str | None = None
    """The form with the lightest skin tone, where there are tones."""
    toned_version: float | None = None


def fold(emoji: str) -> str:
    """`emoji` without skin tones and U+FE0F: the form in which emoji are compared."""
    return _MODIFIERS.sub("", emoji)


@cache
def catalogue() -> dict[str, Emoji]:
    """Every emoji of the `emoji` package by its folded form. Two-tone forms lead to the plain one."""
    from emoji import EMOJI_DATA, STATUS

    qualified = {form: data for form, data in EMOJI_DATA.items() if data["status"] == STATUS["fully_qualified"]}
    plain = {
        data["en"]: Emoji(form, data["en"].strip(":").replace("_", " "), data["E"])
        for form, data in qualified.items()
        if not _TONE_IN_NAME.search(data["en"])
    }
    name_of = {fold(entry.emoji): name for name, entry in plain.items()}
    for form, data in qualified.items():
        name = name_of.get(fold(form)) or _TONE_IN_NAME.sub("", data["en"]).replace("_person_person", "")
        if name in plain:
            name_of[fold(form)] = name
            if set(form) & set(SKIN_TONES.values()) == {SKIN_TONES["light"]}:
                plain[name] = plain[name]._replace(toned=form, toned_version=data["E"])
    return {folded: plain[name] for folded, name in name_of.items()}


def all_emoji() -> list[Emoji]:
    """Each emoji of the catalogue once."""
    return list(dict.fromkeys(catalogue().values()))


def plain_form(emoji: str) -> str | None:
    """The fully qualified form without a skin tone; None for what the catalogue lacks."""
    entry = catalogue().get(fold(emoji))
    return entry.emoji if entry else None


def qualified_form(emoji: str) -> str:
    """The fully qualified form, keeping any skin tone; `emoji` itself if the catalogue lacks it."""
    return _qualified_forms().get(emoji.replace("\ufe0f", "")) or plain_form(emoji) or emoji


@cache
def _qualified_forms() -> dict[str, str]:
    from emoji import EMOJI_DATA, STATUS

    forms = (form for form, data in EMOJI_DATA.items() if data["status"] == STATUS["fully_qualified"])
    return {form.replace("\ufe0f", ""): form for form in forms}
