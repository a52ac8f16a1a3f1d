"""A person's emoji statistics."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from textling.emoji.store import Store
from textling.errors import TextlingError, check_text
from textling.text.emoji_forms import EMOJI, fold, plain_form, qualified_form
from textling.text.paths import StrPath, full_path

FADE = 0.96
"""What each choice leaves of the weight of those before it."""
_LONGEST_USER = 1000
_FIRST_PICTOGRAPH = "\U0001f300"


class Favorite(NamedTuple):
    """An emoji, in the skin tone last used, and how often it was chosen in any tone."""

    emoji: str
    uses: int

    def to_dict(self) -> dict[str, Any]:
        """The favourite as JSON-ready values."""
        return self._asdict()


class Use(NamedTuple):
    """What is known of one emoji, whatever its skin tone."""

    form: str
    uses: int
    weight: float


@dataclass(frozen=True, eq=False)
class History:
    """One user's choices at one moment, by plain emoji."""

    rows: list[tuple[str, int, int, float]]
    emoji: dict[str, Use]
    derived: dict[object, Any] = field(default_factory=dict)
    """What suggesters have worked out from this history; it goes stale with it."""


class Favorites:
    """Counts the emoji that someone chooses. It never holds text.

    Args:
        path: A SQLite file, created if missing, that any number of processes may share; None keeps to memory.
        user: Whose statistics these are, where one file serves many people.
    """

    user: str
    _store: Store
    _cached: tuple[object, History]
    """The latest history, with the store's revision when it was read."""

    def __init__(self, path: StrPath | None = None, user: str = "") -> None:
        _check_user(user)
        path = None if path == ":memory:" else path
        self.__setstate__((Store(None if path is None else full_path(path, "A favourites file")), user))

    def for_user(self, user: str) -> Self:
        """Another user's favourites in the same database, over the same connection."""
        _check_user(user)
        other = object.__new__(type(self))
        other.__setstate__((self._store, user))
        return other

    def record(self, emoji: str) -> None:
        """Count one choice. Once this returns, the choice survives the process being killed."""
        self.record_all([emoji])

    def record_all(self, choices: Iterable[str]) -> None:
        """Count many choices, oldest first: all of them, or after an error none."""
        forms = list(map(_checked_form, choices))

        def count(connection: sqlite3.Connection) -> None:
            rows = connection.execute("SELECT emoji, count, last, weight FROM favorites WHERE user = ?", (self.user,))
            known = {row[0]: row[1:] for row in rows}
            for now, form in enumerate(forms, 1 + max((last for _, last, _ in known.values()), default=0)):
                uses, last, weight = known.get(form, (0, now, 0.0))
                known[form] = uses + 1, now, 1 + weight * FADE ** (now - last)
            changed = [(self.user, form, *known[form]) for form in set(forms)]
            connection.executemany("REPLACE INTO favorites VALUES (?, ?, ?, ?, ?)", changed)

        self._store.write(count)

    def most_common(self) -> list[Favorite]:
        """Every emoji chosen, the most used first, and the latest first among equals."""
        uses = sorted(self.history().emoji.values(), key=lambda use: (-use.uses, -use.weight))
        return [Favorite(use.form, use.uses) for use in uses]

    def users(self) -> list[str]:
        """Everyone who has a choice in the database."""
        return [user for (user,) in self._store.read("SELECT DISTINCT user FROM favorites ORDER BY user")]

    def clear(self) -> None:
        """Forget this user's choices, and leave no trace of them or of the user's id in the file."""
        self._store.write(lambda connection: connection.execute("DELETE FROM favorites WHERE user = ?", (self.user,)))
        self._store.purge()

    def close(self) -> None:
        """Let go of the file. Using the favourites again reopens it."""
        self._store.close()

    def history(self) -> History:
        """The statistics as they stand, which are read again only after a change."""
        revision, (seen, history) = self._store.revision(), self._cached
        if revision != seen:
            query = "SELECT emoji, count, last, weight FROM favorites WHERE user = ? ORDER BY last DESC"
            rows = self._store.read(query, (self.user,))
            # The change may have been another user's.
            history = history if rows == history.rows else History(rows, _by_plain_emoji(rows))
            self._cached = revision, history
        return history

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[Store, str]:
        return self._store, self.user

    def __setstate__(self, state: tuple[Store, str]) -> None:
        self._store, self.user = state
        self._cached = None, History([], {})


def _by_plain_emoji(rows: list[tuple[str, int, int, float]]) -> dict[str, Use]:
    """Merges the skin tones of `rows`, which come latest first, and fades each weight to the present."""
    emoji: dict[str, Use] = {}
    for form, uses, last, weight in rows:
        plain = plain_form(form) or fold(form)
        later = emoji.get(plain, Use(form, 0, 0.0))
        emoji[plain] = Use(later.form, later.uses + uses, later.weight + weight * FADE ** (rows[0][2] - last))
    return emoji


def emoji_in(text: str) -> list[str]:
    """The choices that a message shows: each of its emoji once, since 😂😂😂 is one choice."""
    # A bare © or ™ was typed as a symbol.
    found = (emoji for emoji in EMOJI.findall(text) if _is_emoji(emoji) and emoji not in "©®™")
    return list(dict.fromkeys(map(qualified_form, found)))


def _is_emoji(text: str) -> bool:
    # Emoji newer than the catalogue are welcome; older symbols that it lacks, such as ★, are not emoji.
    return bool(EMOJI.fullmatch(text) and (plain_form(text) or fold(text) >= _FIRST_PICTOGRAPH))


def _checked_form(emoji: str) -> str:
    check_text(emoji, "emoji")
    if not _is_emoji(emoji):
        # The text may be a message, so the error does not repeat it.
        raise TextlingError("Favorites.record takes exactly one emoji, such as '🍕'. Record each one separately.")
    return qualified_form(emoji)


def _check_user(user: str) -> None:
    check_text(user, "user")
    if len(user) > _LONGEST_USER or not user.isprintable():
        raise TextlingError(f"A user id is printable text of at most {_LONGEST_USER:,} characters.")
