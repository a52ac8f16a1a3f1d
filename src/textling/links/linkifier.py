"""The public face of smart links."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from operator import index
from typing import Any, TypeAlias, TypedDict, Unpack, cast

from textling.errors import TextlingError, check_text
from textling.links import render
from textling.links.link import Action, Context, Link
from textling.links.patterns.custom import PatternType, compile_pattern
from textling.links.patterns.url import LONGEST_PATH
from textling.links.providers import Provider, Providers
from textling.links.search import FINDERS, Search, find_dates, load_model
from textling.text.locales import parse_locale
from textling.text.offsets import Utf16Offsets
from textling.text.turns import Turns, read_turns

TYPES = ("address", "phone", "url", "email", "datetime", "iban", "flight", "tracking", "otp", "money", "card", "isbn")
_REPLACEABLE = ("money", "card", "isbn")
MAX_LENGTH = 1_000_000
"""The most characters that a text may have."""

# Enough text on each side of a selection to hold the longest link and its context.
_SELECTION_CONTEXT = LONGEST_PATH + 2_000

Types: TypeAlias = str | Iterable[str] | None


class Options(TypedDict, total=False):
    """The options of `Linkifier.find` that the methods built on it take too."""

    locale: str | None
    now: datetime | None
    types: Types


class Linkifier:
    """Finds the links in messages. It is thread-safe, survives `fork` and can be pickled.

    >>> Linkifier().find("the menu is on example.com/lunch")[0].uri
    'https://example.com/lunch'

    Args:
        model: A folder made by `textling train links`; None for the bundled model.
        types: The types to find unless a call names others; None for all.
        locale: The language tag to use unless a call names another; None for the system's.
        providers: What links open, by type: a URI template, a function of the link, or None for nothing.
        schemes: URI schemes to allow beside the safe ones, such as an app's own.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        types: Types = None,
        locale: str | None = None,
        providers: Mapping[str, Provider] | None = None,
        schemes: str | Iterable[str] = (),
    ) -> None:
        own = None if model is None else load_model(model)
        self._trained = own.types if own else ()
        self._search = Search(own, {name: finder for name, finder in FINDERS.items() if name not in self._trained})
        self._default_types = None if types is None else self._known(types)
        self._locale = parse_locale(locale)
        if not isinstance(providers, Mapping | None):
            raise TextlingError("providers must map a link type to a URI template, a function or None.")
        self._known(str(key).partition(":")[0] for key in providers or ())
        self._providers = Providers(providers or {}, [schemes] if isinstance(schemes, str) else schemes)

    @property
    def types(self) -> tuple[str, ...]:
        """Every type that can be found: the built-in ones, the model's own and the registered ones."""
        return tuple(dict.fromkeys([*TYPES, *self._trained, *self._search.finders]))

    def register(
        self,
        name: str,
        pattern: str | re.Pattern[str],
        *,
        uri: Provider = None,
        normalize: Callable[[str], str] | None = None,
        check: Callable[[str], object] | None = None,
    ) -> None:
        """Add a type of your own, or replace one registered earlier or the built-in money, card or isbn.

        Args:
            name: The type that its links get.
            pattern: A regular expression. If it has a group named `link`, that group alone is the link.
            uri: What a tap opens: a template such as "https://tracker.example/{value}", or a function of the link.
            normalize: Turns the text as written into the link's value.
            check: Given the value, says whether the match counts.
        """
        if not isinstance(name, str) or not re.fullmatch(r"[\w-]+", name):
            raise TextlingError(f"{name!r} cannot name a type. Use letters, digits, '_' and '-'.")
        search = self._search
        replaces = name in search.registered or (name in _REPLACEABLE and name in search.finders)
        if name in self.types and not replaces:
            raise TextlingError(f"The type {name!r} already exists. Choose another name.")
        if not all(function is None or callable(function) for function in (normalize, check)):
            raise TextlingError("normalize and check must be functions that take a string.")
        finder = PatternType(name, compile_pattern(name, pattern), check, normalize)
        # New objects replace the old, so a search on another thread never sees one half changed.
        self._providers = self._providers.with_provider(name, uri)
        self._search = Search(search.own_model, {**search.finders, name: finder}, search.registered | {name})
        if self._default_types is not None:
            self._default_types |= {name}

    def find(
        self,
        text: str,
        *,
        locale: str | None = None,
        now: datetime | None = None,
        types: Types = None,
        utf16: bool = False,
    ) -> list[Link]:
        """The links in a text, in order and never overlapping.

        Args:
            text: The message, of at most `MAX_LENGTH` characters.
            locale: A language tag, which settles the dialling region and the order of day and month.
            now: When the message was written, which "tomorrow" is counted from; None for the clock.
            types: The types to find.
            utf16: Count offsets in UTF-16 units, as JavaScript, Java and Swift do, and not in code points.
        """
        _check_length(text)
        context, wanted = self._read_options(locale, now, types)
        (links,) = self._search.links([text], [context], wanted)
        return links and self._finish(text, links, context, utf16)

    def find_batch(
        self,
        texts: Iterable[str],
        *,
        locale: str | None = None,
        now: datetime | Iterable[datetime | None] | None = None,
        types: Types = None,
        utf16: bool = False,
    ) -> list[list[Link]]:
        """What `find` gives for each text. `now` is one time for all, or a list with each text's."""
        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            raise TextlingError("find_batch takes a list of strings. For one text, call find.")
        texts = list(texts)
        for text in texts:
            _check_length(text)
        listed = isinstance(now, Iterable) and not isinstance(now, str | bytes)
        shared, wanted = self._read_options(locale, None if listed else now, types)
        contexts = [shared] * len(texts)
        if listed:
            contexts = [shared._replace(now=_read_now(time, shared.now)) for time in cast(Iterable[object], now)]
            if len(contexts) != len(texts):
                raise TextlingError(f"now lists {len(contexts):,} times for {len(texts):,} texts. Give one for each.")
        found = zip(texts, self._search.links(texts, contexts, wanted), contexts, strict=True)
        return [links and self._finish(text, links, context, utf16) for text, links, context in found]

    def select(
        self, text: str, start: int, end: int, *, utf16: bool = False, **options: Unpack[Options]
    ) -> tuple[int, int]:
        """Grow a tapped word, or a caret, to the whole entity that it is in. Any other selection stays as it is.

        A selection of several words never shrinks: it grows to hold each entity that it touches.
        """
        first, last = _read_selection(text, start, end, utf16)
        touched = self._links_at(text, first, last, *self._read_options(**options))
        if not touched:
            return start, end
        beyond = text[first : touched[0].start] + text[touched[-1].end : last]
        if len(touched) == 1 and not any(map(str.isspace, beyond)):
            first, last = touched[0].start, touched[0].end
        else:
            first, last = min(first, touched[0].start), max(last, touched[-1].end)
        if utf16:
            offsets = Utf16Offsets(text)
            return offsets.from_code_point(first), offsets.from_code_point(last)
        return first, last

    def classify(
        self, text: str, start: int, end: int, *, utf16: bool = False, **options: Unpack[Options]
    ) -> Link | None:
        """The entity that the selection is as a whole, if any. Spaces and punctuation around it do not count."""
        first, last = _read_selection(text, start, end, utf16)
        context, types = self._read_options(**options)
        link = self._classify(text, first, last, context) if first < last else None
        if link is None or (types is not None and link.type not in types):
            return None
        return self._finish(text, [link], context, utf16)[0]

    def actions(self, turns: Turns, k: int = 3, *, me: str = "me", **options: Unpack[Options]) -> list[Action]:
        """Up to `k` things that the user would do next, best first; often none.

        Args:
            turns: A message, or a conversation as `ReplySuggester.suggest` takes it, oldest first.
            k: The most actions to give.
            me: The speaker who is the user, and who is not offered the numbers and links that they sent.
            options: As for `find`. `now` is when the conversation took place.
        """
        from textling.links.actions import Turn, choose_actions

        if not isinstance(k, int) or k < 1 or not isinstance(me, str):
            raise TextlingError("k must be a whole number of at least 1, and me a speaker's name.")
        messages = read_turns(turns, me)
        if (length := sum(len(message.text) for message in messages)) > MAX_LENGTH:
            raise TextlingError(f"The turns have {length:,} characters; the limit is {MAX_LENGTH:,}. Give fewer.")
        context, types = self._read_options(**options)
        found = self._search.links([message.text for message in messages], [context] * len(messages), types)
        read = [
            # Where turns name no speaker, who wrote one is a guess, and too weak a reason to hide its links.
            Turn(text, self._finish(text, links, context, False), len(messages) - place, mine and bool(speaker))
            for place, ((text, mine, speaker), links) in enumerate(zip(messages, found, strict=True), 1)
        ]
        return choose_actions(read, self._providers, context.now, k, types)

    def redact(self, text: str, **options: Unpack[Options]) -> str:
        """The text with placeholders such as [PHONE] for its phones, e-mails, addresses, cards, IBANs and codes.

        It replaces more than `find` links, and still misses some. It does not find names. `types` chooses what is
        replaced; the types given to `Linkifier` do not narrow it.
        """
        from textling.links.redaction import REDACTED_TYPES, redact

        _check_length(text)
        context, types = self._read_options(**options)
        (seen,) = self._search.sightings([text], [context], self._search.finders, networks=True)
        links = self._search.settled(text, seen, context)
        return redact(text, links, seen, REDACTED_TYPES if options.get("types") is None else types or ())

    def to_html(self, text: str, **options: Unpack[Options]) -> str:
        """The escaped text with `<a>` tags, and nothing else added."""
        return render.to_html(text, self.find(text, utf16=False, **options))

    def to_markdown(self, text: str, **options: Unpack[Options]) -> str:
        """The escaped text with Markdown links."""
        return render.to_markdown(text, self.find(text, utf16=False, **options))

    def to_terminal(self, text: str, **options: Unpack[Options]) -> str:
        """The text with terminal hyperlinks, and without any control character of its own."""
        return render.to_terminal(text, self.find(text, utf16=False, **options))

    def _known(self, types: str | Iterable[str]) -> frozenset[str]:
        names = list(types) if isinstance(types, Iterable) and not isinstance(types, str) else [types]
        known = self.types
        for name in names:
            if name not in known:
                raise TextlingError(f"There is no link type {name!r:.60}. Choose from {', '.join(known)}.")
        return frozenset(names)

    def _read_options(
        self, locale: str | None = None, now: object = None, types: Types = None
    ) -> tuple[Context, frozenset[str] | None]:
        language, region = self._locale if locale is None else parse_locale(locale)
        own = self._search.own_model
        context = Context(language, region, _read_now(now), own.date_scorer if own else None)
        return context, self._default_types if types is None else self._known(types)

    def _links_at(self, text: str, start: int, end: int, context: Context, types: frozenset[str] | None) -> list[Link]:
        """The links that a selection overlaps, or the one that a caret touches."""
        offset = max(start - _SELECTION_CONTEXT, 0)
        (links,) = self._search.links([text[offset : end + _SELECTION_CONTEXT]], [context], types)
        start, end = start - offset, end - offset
        touched = [link for link in links if link.start < end and start < link.end]
        if start == end and not touched:
            touched = [link for link in links if start in (link.start, link.end)][-1:]
        return [_shift(link, offset) for link in touched]

    def _classify(self, text: str, start: int, end: int, context: Context) -> Link | None:
        touched = self._links_at(text, start, end, context, None)
        if len(touched) == 1 and _is_all_of(touched[0], text, start, end):
            return touched[0]
        if touched and all(link.type == "datetime" for link in touched):
            # "Friday" is a date even where "Friday at 7" is the link.
            dates = [_shift(date, start) for date in find_dates(text[start:end], context)]
            return dates[0] if len(dates) == 1 and _is_all_of(dates[0], text, start, end) else None
        networks = self._search.model
        if all(link.type in networks.types for link in touched):
            return networks.classify(text, start, end, context)
        return None

    def _finish(self, text: str, links: list[Link], context: Context, utf16: bool) -> list[Link]:
        links = self._providers.complete(text, links, context.now)
        if utf16 and not text.isascii():
            convert = Utf16Offsets(text).from_code_point
            return [replace(link, start=convert(link.start), end=convert(link.end)) for link in links]
        return links


def _read_now(now: object, default: datetime | None = None) -> datetime:
    if now is not None and not isinstance(now, datetime):
        raise TextlingError(f"now must be a datetime, not {type(now).__name__}. See datetime.fromisoformat.")
    return now or default or datetime.now()


def _check_length(text: str) -> None:
    check_text(text)
    if len(text) > MAX_LENGTH:
        raise TextlingError(f"The text has {len(text):,} characters; the limit is {MAX_LENGTH:,}. Split it up.")


def _read_selection(text: str, start: Any, end: Any, utf16: bool) -> tuple[int, int]:
    """A selection's offsets in code points."""
    _check_length(text)
    try:
        start, end = index(start), index(end)
    except TypeError:
        raise TextlingError("start and end must be whole numbers.") from None
    offsets = Utf16Offsets(text) if utf16 else None
    length = offsets.length if offsets else len(text)
    if not 0 <= start <= end <= length:
        raise TextlingError(f"The selection is not in the text. Give offsets with 0 <= start <= end <= {length}.")
    return (offsets.to_code_point(start), offsets.to_code_point(end)) if offsets else (start, end)


def _is_all_of(link: Link, text: str, start: int, end: int) -> bool:
    """Whether the link and the selection differ by no letter or digit."""
    edges = (sorted((start, link.start)), sorted((end, link.end)))
    return not any(character.isalnum() for first, last in edges for character in text[first:last])


def _shift(link: Link, offset: int) -> Link:
    return replace(link, start=link.start + offset, end=link.end + offset) if offset else link
