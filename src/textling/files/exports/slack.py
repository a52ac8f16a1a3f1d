"""A Slack workspace's export: users.json, and a folder for each channel with a file for each day."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from textling.files.documents import Document
from textling.files.exports.message import Message, local_time
from textling.files.tables import MOST_CHARACTERS
from textling.text.emoji_forms import SKIN_TONES, qualified_form

USERS = ("users.json", "org_users.json")
DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")

_WRITTEN = (None, "thread_broadcast", "reply_broadcast", "me_message", "bot_message", "file_share")
_OLD_UPLOAD = re.compile(r"<@[^<>]*> (?:uploaded|shared) a file: <[^<>]*>(?: and commented: )?")
_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>|(?<!\d):([a-z0-9_+-]{1,60}):(?::skin-tone-([2-6]):)?|&(amp|lt|gt);")
_ESCAPED = {"amp": "&", "lt": "<", "gt": ">"}


def read(documents: list[Document]) -> Iterator[Message]:
    """The messages of each channel, at the time on their sender's clock."""
    users = {user["id"]: user for one in documents if one.path.name in USERS for user in _load(one)}
    names = {key: _name(user.get("profile") or {}) or _name(user) or key for key, user in users.items()}
    zones = {}
    for key, user in users.items():
        with suppress(KeyError, ValueError, TypeError, OSError):
            zones[key] = ZoneInfo(user["tz"])
    for day in (one for one in documents if DAY.fullmatch(one.path.name)):
        written = [one for one in _load(day) if one.get("subtype") in _WRITTEN and one.get("text")]
        for message in sorted(written, key=lambda message: float(message["ts"])):
            user, time, text = message.get("user", ""), float(message["ts"]), message["text"]
            yield Message(
                names.get(user) or _name(message.get("user_profile") or {}) or str(message.get("username") or user),
                datetime.fromtimestamp(time, zones[user]) if user in zones else local_time(time),
                _shown(_OLD_UPLOAD.sub("", text) if "subtype" in message else text, names),
                day.path.parent.name,
            )


def _load(document: Document) -> Any:
    with document.text() as file:
        if len(content := file.read(MOST_CHARACTERS)) == MOST_CHARACTERS:
            raise ValueError(f"{document.path.name} has over {MOST_CHARACTERS:,} characters")
    try:
        return json.loads(content)
    except ValueError as error:
        raise ValueError(f"{document.path} is not valid JSON") from error


def _name(profile: dict[str, Any]) -> str:
    return str(profile.get("display_name") or profile.get("real_name") or profile.get("name") or "")


def _shown(text: str, names: dict[str, str]) -> str:
    """`text` as Slack shows it: "<@U1> see <https://a.example|this> :tada:" is "@Ana see this 🎉"."""

    def shown(match: re.Match[str]) -> str:
        target, label, code, tone, escaped = match.groups()
        if escaped:
            return _ESCAPED[escaped]
        if code:
            emoji = _emoji_by_code().get(code.replace("-", "_"))
            if emoji and tone:
                return qualified_form(emoji[0] + [*SKIN_TONES.values()][int(tone) - 2] + emoji[1:])
            return emoji or match[0]
        if target.startswith("@"):
            return f"@{names.get(target[1:]) or label or target[1:]}"
        if target.startswith("#"):
            return f"#{label or target[1:]}"
        text = label or (f"@{target[1:]}" if target.startswith("!") else target)
        return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")

    return _MARKUP.sub(shown, text)


@cache
def _emoji_by_code() -> dict[str, str]:
    from emoji import EMOJI_DATA

    codes = {"simple_smile": "🙂"}
    for form, data in EMOJI_DATA.items():
        if all("🇦" <= letter <= "🇿" for letter in form):
            codes["flag_" + "".join(chr(ord(letter) - ord("🇦") + ord("a")) for letter in form)] = form
        codes.setdefault(data["en"].strip(":").replace("-", "_").lower(), qualified_form(form))
        # Slack's :cat: is the short name of 🐱, not Unicode's name of 🐈.
        codes |= {alias.strip(":").replace("-", "_"): qualified_form(form) for alias in data.get("alias", ())}
    return codes
