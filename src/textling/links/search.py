"""Runs the finders that a search needs, and no others."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from textling.links.lazy import lazy, module
from textling.links.link import Context, Link
from textling.links.overlaps import apart, blank_out, settle
from textling.links.patterns.card import find_cards
from textling.links.patterns.email import find_emails
from textling.links.patterns.flight import find_flights
from textling.links.patterns.iban import find_ibans
from textling.links.patterns.isbn import find_isbns
from textling.links.patterns.money import find_money
from textling.links.patterns.otp import find_codes
from textling.links.patterns.postcode import with_postcodes
from textling.links.patterns.tracking import find_tracking_numbers
from textling.links.patterns.url import find_urls
from textling.links.phones import plain_phone
from textling.links.sieve import NETWORKS, PLAIN_PHONE, has_free_number, skipped
from textling.text.paths import StrPath

if TYPE_CHECKING:
    from textling.links.network import SpanModel

Finder: TypeAlias = Callable[[str, Context], Iterable[Link]]


def load_model(model: StrPath | None) -> "SpanModel":
    """The networks of a model folder; None for the bundled one."""
    from textling.links.network import SpanModel

    return SpanModel(model)


_BUNDLED_MODEL = lazy(load_model, None)
_DATES = module("textling.links.dates")


def find_dates(text: str, context: Context) -> list[Link]:
    """The dates in a text."""
    links: list[Link] = _DATES.find_dates(text, context)
    return links


FINDERS: Mapping[str, Finder] = {
    "url": find_urls,
    "email": find_emails,
    "iban": find_ibans,
    "tracking": find_tracking_numbers,
    "otp": find_codes,
    "flight": find_flights,
    "card": find_cards,
    "isbn": find_isbns,
    "money": find_money,
    "datetime": find_dates,
}
# These outrank all other built-in types, so a search for them alone needs neither the networks nor the dates.
_SELF_SUFFICIENT = frozenset({"url", "email", "iban", "tracking", "otp"})
# A second reading rescues a few dates, and would double the time of a text that is little else.
_MOST_DATES_READ_TWICE = 5_000


@dataclass(frozen=True)
class Search:
    """All that looks for one `Linkifier`'s links. They have no URIs yet."""

    own_model: "SpanModel | None"
    finders: Mapping[str, Finder]
    registered: frozenset[str] = frozenset()
    """The finders that are users' patterns."""

    @property
    def model(self) -> "SpanModel":
        """The networks. The bundled ones are loaded by the first text that needs them."""
        return self.own_model or _BUNDLED_MODEL

    def links(
        self, texts: Sequence[str], contexts: Sequence[Context], types: frozenset[str] | None
    ) -> list[list[Link]]:
        """The links of `types` (None for all) in each text. The texts' contexts differ only in their time.

        A narrowed search gives exactly those of the full search's links that have its types. So where it finds
        something, it also runs the finders that could claim the same characters: digits in a URL are never a phone.
        """
        if types is None:
            found = self.sightings(texts, contexts, self.finders, networks=True)
            return [links and self.settled(texts[index], links, contexts[index]) for index, links in enumerate(found)]

        wants_model = not types <= self.finders.keys()
        found = self.sightings(texts, contexts, [name for name in self.finders if name in types], networks=wants_model)
        pattern_types = _SELF_SUFFICIENT | self.registered
        needs_all = not types <= pattern_types
        rivals = [name for name in self.finders if name not in types and (needs_all or name in pattern_types)]
        hits = [index for index, links in enumerate(found) if any(link.type in types for link in links)]
        some, theirs = [texts[index] for index in hits], [contexts[index] for index in hits]
        more = self.sightings(some, theirs, rivals, networks=needs_all > wants_model)
        results: list[list[Link]] = [[] for _ in texts]
        for index, links in zip(hits, more, strict=True):
            settled = self.settled(texts[index], found[index] + links, contexts[index])
            results[index] = [link for link in settled if link.type in types]
        return results

    def sightings(
        self, texts: Sequence[str], contexts: Sequence[Context], names: Iterable[str], *, networks: bool
    ) -> list[list[Link]]:
        """All that the named finders, and perhaps the networks, see in each text before overlaps are settled."""
        skips = list(map(skipped, texts))
        found = self._by_networks(texts, contexts[0], skips) if networks and texts else [[] for _ in texts]
        # One finder at a time keeps its code and tables in the processor's cache.
        everyone, registered = range(len(texts)), self.registered
        for name in names:
            for index in everyone:
                if name not in skips[index] or name in registered:
                    found[index] += self.finders[name](texts[index], contexts[index])
        return found

    def settled(self, text: str, links: list[Link], context: Context) -> list[Link]:
        """Those of a text's sightings that stay."""
        if len(links) == 1 and ":" not in text:
            return links
        kept = settle(text, links, self.registered)
        if len(kept) == len(links) or not _count_dates(kept) < _count_dates(links) <= _MOST_DATES_READ_TWICE:
            return kept
        # "Friday at 10 Downing Street" loses its time to the address, but is still a Friday.
        others = [link for link in kept if link.type != "datetime"]
        dates = [date for date in find_dates(blank_out(text, others), context) if "\ufffc" not in date.text]
        return settle(text, others + dates, self.registered)

    def _by_networks(self, texts: Sequence[str], context: Context, skips: list[frozenset[str]]) -> list[list[Link]]:
        own = self.own_model
        needs_digit = own is None or own.needs_digit
        # A trained type may well be a time, a price or a number like a phone's.
        reads_all = own is not None and (not needs_digit or own.types != ("address", "phone"))
        found: list[list[Link]] = [[] for _ in texts]
        chosen = []
        for index, text in enumerate(texts):
            if needs_digit and NETWORKS in skips[index]:
                continue
            phone = None if reads_all or PLAIN_PHONE in skips[index] else plain_phone(text, context.region)
            if reads_all or has_free_number(f"{text[: phone.start]} {text[phone.end :]}" if phone else text):
                chosen.append(index)
            if phone:
                found[index].append(phone)
        if chosen:
            for index, links in zip(chosen, self.model.find_batch([texts[i] for i in chosen], context), strict=True):
                # A plain phone stands where the networks found nothing.
                both = apart(links + found[index]) if found[index] else links
                found[index] = with_postcodes(texts[index], both, context)
        return found


def _count_dates(links: list[Link]) -> int:
    return sum(link.type == "datetime" for link in links)
