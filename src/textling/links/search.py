"""Runs the finders that a search needs, and no others."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from textling.links.link import Context, Link
from textling.links.overlaps import blank_out, settle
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

if TYPE_CHECKING:
    from textling.links.network import SpanModel

Finder: TypeAlias = Callable[[str, Context], Iterable[Link]]


def find_dates(text: str, context: Context) -> list[Link]:
    """The dates in a text. Their grammar is loaded when first needed."""
    return _date_finder()(text, context)


@cache
def _date_finder() -> Callable[[str, Context], list[Link]]:
    from textling.links import dates

    return dates.find_dates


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


def search(
    texts: Sequence[str],
    context: Context,
    types: frozenset[str] | None,
    finders: Mapping[str, Finder],
    model: Callable[[], "SpanModel"],
) -> list[list[Link]]:
    """The links of `types` (None for all) in each text, without URIs.

    A narrowed search gives exactly those of the full search's links that have its types. So where it finds
    something, it also runs the finders that could claim the same characters: digits in a URL are never a phone.
    """
    if types is None:
        found = _run(texts, context, finders, model())
        return [links and _settle(texts[index], links, context, finders) for index, links in enumerate(found)]

    wants_model = not types <= finders.keys()
    wanted = {name: finder for name, finder in finders.items() if name in types}
    found = _run(texts, context, wanted, model() if wants_model else None)
    pattern_types = _SELF_SUFFICIENT | _registered(finders)
    needs_all = not types <= pattern_types
    rivals = {name: finders[name] for name in finders if name not in types and (needs_all or name in pattern_types)}
    hits = [index for index, links in enumerate(found) if any(link.type in types for link in links)]
    results: list[list[Link]] = [[] for _ in texts]
    if hits:
        more = _run([texts[index] for index in hits], context, rivals, model() if needs_all > wants_model else None)
        for index, links in zip(hits, more, strict=True):
            settled = _settle(texts[index], found[index] + links, context, finders)
            results[index] = [link for link in settled if link.type in types]
    return results


def search_widely(
    text: str, context: Context, finders: Mapping[str, Finder], model: "SpanModel"
) -> tuple[list[Link], list[Link]]:
    """The links in a text, and all that was seen in it before overlaps were settled."""
    (seen,) = _run([text], context, finders, model)
    return _settle(text, seen, context, finders), seen


def _registered(finders: Mapping[str, Finder]) -> set[str]:
    return {name for name, finder in finders.items() if finder is not FINDERS.get(name)}


def _run(
    texts: Sequence[str], context: Context, finders: Mapping[str, Finder], model: "SpanModel | None"
) -> list[list[Link]]:
    found: list[list[Link]] = [[] for _ in texts]
    skips = list(map(skipped, texts))
    if model is not None:
        _run_networks(texts, context, model, skips, found)
    # One finder at a time keeps its code and tables in the processor's cache.
    everyone = range(len(texts))
    for name, finder in finders.items():
        for index in everyone:
            if name not in skips[index] or finder is not FINDERS[name]:
                found[index] += finder(texts[index], context)
    return found


def _run_networks(
    texts: Sequence[str], context: Context, model: "SpanModel", skips: list[frozenset[str]], found: list[list[Link]]
) -> None:
    # A trained type may well be a time, a price or a number like a phone's.
    reads_all = not model.needs_digit or model.types != ("address", "phone")
    chosen = []
    for index, text in enumerate(texts):
        if model.needs_digit and NETWORKS in skips[index]:
            continue
        phone = None if reads_all or PLAIN_PHONE in skips[index] else plain_phone(text, context.region)
        if reads_all or has_free_number(f"{text[: phone.start]} {text[phone.end :]}" if phone else text):
            chosen.append(index)
        elif phone:
            found[index].append(phone)
    if chosen:
        for index, links in zip(chosen, model.find_batch([texts[index] for index in chosen], context), strict=True):
            found[index] = with_postcodes(texts[index], links, context)


def _settle(text: str, links: list[Link], context: Context, finders: Mapping[str, Finder]) -> list[Link]:
    if len(links) == 1 and ":" not in text:
        return links
    registered = _registered(finders)
    kept = settle(text, links, registered)
    if len(kept) == len(links) or not _count_dates(kept) < _count_dates(links) <= _MOST_DATES_READ_TWICE:
        return kept
    # "Friday at 10 Downing Street" loses its time to the address, but is still a Friday.
    others = [link for link in kept if link.type != "datetime"]
    dates = [date for date in find_dates(blank_out(text, others), context) if "\ufffc" not in date.text]
    return settle(text, others + dates, registered)


def _count_dates(links: list[Link]) -> int:
    return sum(link.type == "datetime" for link in links)
