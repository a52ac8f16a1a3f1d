"""The quality of textling's links beside phonenumbers, pyap2, linkify-it-py and dateparser together.

pip install pyap2 dateparser
python benchmarks/links_peers.py DATA/links/dev
"""

import argparse
from collections.abc import Collection, Iterator
from datetime import datetime

import phonenumbers
import pyap
from dateparser.data import language_order
from dateparser.search import search_dates
from linkify_it import LinkifyIt

from textling import Linkifier
from textling.app.console import show_tables
from textling.evaluation.links import linkifier_finder, score_finders
from textling.evaluation.links_data import Message, Span, read_messages
from textling.text.locales import parse_locale

PEER_TYPES = ("address", "phone", "url", "email", "datetime")

_PYAP_COUNTRIES = ("US", "CA", "GB")
_URLS = LinkifyIt(options={"fuzzy_link": True})


def find_with_peers(
    text: str, language: str, region: str | None, now: datetime, types: Collection[str] = PEER_TYPES
) -> list[Span]:
    """What the four libraries find, each run only if its type is among `types`."""
    spans: list[Span] = []
    if "phone" in types:
        numbers = phonenumbers.PhoneNumberMatcher(text, region)
        spans += [Span(number.start, number.end, "phone") for number in numbers]
    if "address" in types:
        addresses = pyap.parse(text, country=region if region in _PYAP_COUNTRIES else "US")
        # Many addresses in messages are a street alone, which pyap2 finds in a second call.
        addresses = addresses or pyap.parse_single_street(text, country="US")
        spans += _located(text, [(address.full_address, ()) for address in addresses], "address")
    if "url" in types or "email" in types:
        for link in _URLS.match(text) or ():
            spans.append(Span(link.index, link.last_index, "email" if link.schema == "mailto:" else "url"))
    if "datetime" in types and language in language_order:
        settings = {"RELATIVE_BASE": now.replace(tzinfo=None), "PREFER_DATES_FROM": "future"}
        dates = search_dates(text, languages=[language], settings=settings) or ()
        spans += _located(text, [(written, (moment.isoformat(),)) for written, moment in dates], "datetime")
    return spans


def _located(text: str, found: list[tuple[str, tuple[str, ...]]], kind: str) -> Iterator[Span]:
    """dateparser gives no offsets, and pyap2 gives those of a text that it has tidied."""
    done = 0
    for written, values in found:
        if (start := text.find(written, done)) >= 0:
            done = start + len(written)
            yield Span(start, done, kind, values)


def _peers(message: Message) -> list[Span]:
    region = message.region or parse_locale(message.language).region
    return find_with_peers(message.text, message.language, region, message.now, message.types)


def main() -> None:
    """Print both scores."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", help="files or folders of labelled messages")
    parser.add_argument("--model", help="a model folder; default: the bundled one")
    arguments = parser.parse_args()
    finders = {"textling": linkifier_finder(Linkifier(arguments.model)), "peers": _peers}
    show_tables(score_finders(finders, read_messages(arguments.files), "Links found exactly, %"))


if __name__ == "__main__":
    main()
