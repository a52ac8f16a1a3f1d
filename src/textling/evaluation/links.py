"""Precision and recall of links, by type and script."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta

from textling.errors import TextlingError
from textling.evaluation.links_data import SCRIPTS, Message, Span, read_messages, script_of
from textling.evaluation.report import Cell, Table, percent
from textling.links.link import Context, Link
from textling.links.linkifier import Linkifier
from textling.links.network import SpanModel
from textling.text.paths import StrPath

Finder = Callable[[Message], Iterable[Span]]

_SHAPES = {
    "phone": re.compile(r"[+(]?\d(?:[ ().-]{0,2}\d){6,14}"),
    "address": re.compile(r"\b\d{1,5}(?: [A-Z][a-z]+){2,4}"),
}
_NEXT_WORD = re.compile(r"\W{1,2}[^\W\d]{1,20}(?= )|[\u3041-\u9fff]{2}")
_DAY, _CLOCK = re.compile(r"\d{4}-\d\d-\d\d"), re.compile(r"\d\d:\d\d")
# People disagree on whether "on" or "at about" belongs to a date.
_LOOSE_EDGE = re.compile(r"\D{0,10}")


def _as_spans(links: Iterable[Link]) -> list[Span]:
    return [Span(link.start, link.end, link.type, (link.value,)) for link in links]


def model_finder(model: SpanModel) -> Finder:
    """The networks alone, without the pattern types."""
    return lambda message: _as_spans(model.find(message.text, Context(message.language, message.region, message.now)))


def linkifier_finder(linkifier: Linkifier) -> Finder:
    """Every type, with overlaps between types settled."""

    def find(message: Message) -> list[Span]:
        locale = "-".join(filter(None, (message.language, message.region)))
        return _as_spans(linkifier.find(message.text, locale=locale, now=message.now))

    return find


def evaluate_links(files: Iterable[StrPath], model: StrPath | None = None) -> list[Table]:
    """Score a model folder, or the bundled model, on files and folders of labelled messages."""
    linkifier = Linkifier(model)
    # A file that labels nothing at all says that its messages hold no link.
    messages = [row if row.types else row._replace(types=frozenset(linkifier.types)) for row in read_messages(files)]
    if not messages:
        raise TextlingError("There are no messages to score. Give a file with a labelled message on each line.")
    finders = {"model": linkifier_finder(linkifier), "baseline": shape_baseline}
    return score_finders(finders, messages, "Links found exactly, %")


def shape_baseline(message: Message) -> list[Span]:
    """The trivial baseline: 7 to 15 digits are a phone, and a number before capitalised words is an address."""
    return [Span(*match.span(), kind) for kind, shape in _SHAPES.items() for match in shape.finditer(message.text)]


def score_finders(finders: Mapping[str, Finder], messages: Sequence[Message], title: str) -> list[Table]:
    """Each finder's precision, recall and F1, and how many messages without an entity it leaves alone.

    A message is scored only for its own `types`.
    """
    counts: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    plain: Counter[str] = Counter()
    for message in messages:
        gold = [span for span in message.spans if span.type in message.types]
        groups = _groups(message)
        plain[""] += not gold
        for name, finder in finders.items():
            found = [span for span in finder(message) if span.type in message.types]
            plain[name] += not gold and not found
            right = [span for span in gold if any(matches(link, span, message) for link in found)]
            for measure, spans in (("gold", gold), ("found", found), ("right", right)):
                for span in spans:
                    for group in groups:
                        counts[span.type, group][name, measure] += 1

    order = ["all", "English", "other languages", *SCRIPTS]
    first = next(iter(finders))
    rows: list[list[Cell]] = []
    for kind, group in sorted(counts, key=lambda key: (key[0], order.index(key[1]))):
        count = counts[kind, group]
        if count[first, "gold"] and (group == "all" or count != counts[kind, "all"]):
            figures = [figure for name in finders for figure in _figures(count, name)]
            rows.append([kind, group, count[first, "gold"], *figures])
    columns = [f"{name} {measure}" for name in finders for measure in ("P", "R", "F1")]
    tables = [Table(title, ["Type", "Messages", "Entities", *columns], rows)] if rows else []
    if plain[""]:
        shares = [100 * plain[name] / plain[""] for name in finders]
        tables.append(
            Table("Messages without an entity that get no link, %", ["Messages", *finders], [[plain[""], *shares]])
        )
    return tables


def score_spans(model: SpanModel, messages: Sequence[Message]) -> Table:
    """How the networks take an entity without its context, selected exactly, and selected with a word too many."""
    alone, exact, loose = [], [], []
    for message in messages:
        text, context = message.text, Context(message.language, message.region, message.now)
        for start, end, kind, _ in (span for span in message.spans if span.type in model.types):
            found = [(link.text.rstrip("."), link.type) for link in model.find(text[start:end], context)]
            alone.append(found == [(text[start:end].rstrip("."), kind)])
            link = model.classify(text, start, end, context)
            exact.append(link is not None and link.type == kind)
            if word := _NEXT_WORD.match(text, end):
                loose.append(model.classify(text, start, word.end(), context) is None)
    outcomes = {"Found with no context": alone, "Exact selection accepted": exact, "Loose selection refused": loose}
    rows = [(name, len(flags), percent(flags)) for name, flags in outcomes.items() if flags]
    return Table("Entities alone and selected", ["Measure", "Entities", "%"], rows)


def matches(found: Span, gold: Span, message: Message) -> bool:
    """Whether a link is right: exactly, but for an address's last full stop and a short word beside a date."""
    text = message.text
    if found.type != gold.type:
        return False
    if found.type == "datetime":
        extras = (text[found.start : gold.start], text[gold.end : found.end])
        placed = found.start < gold.end and gold.start < found.end and all(map(_LOOSE_EDGE.fullmatch, extras))
        agreed = any(_same_time(mine, theirs, message) for mine in found.values for theirs in gold.values)
        return placed and (agreed or not gold.values)
    optional = "." if found.type == "address" else ""
    written = [text[span.start : span.end].rstrip(optional) for span in (found, gold)]
    return found.start == gold.start and written[0] == written[1]


def _same_time(first: str, second: str, message: Message) -> bool:
    days, clocks = ([found[0] for iso in (first, second) if (found := part.search(iso))] for part in (_DAY, _CLOCK))
    if len({*clocks, *["00:00"] * (2 - len(clocks))}) > 1:
        return False
    if len(days) == 2:
        return days[0] == days[1]
    # A bare time stands for today's or tomorrow's.
    return len(clocks) == 2 and set(days) <= {f"{message.now + timedelta(days=ahead):%Y-%m-%d}" for ahead in (0, 1)}


def _groups(message: Message) -> tuple[str, str, str]:
    language = "English" if message.language == "en" else "other languages"
    return "all", language, script_of(message.text, message.language == "ja")


def _figures(count: Counter[tuple[str, str]], name: str) -> list[Cell]:
    gold, found, right = (count[name, measure] for measure in ("gold", "found", "right"))
    return [100 * right / found if found else None, 100 * right / gold, 200 * right / (found + gold)]
