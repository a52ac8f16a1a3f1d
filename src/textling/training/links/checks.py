"""What the gate and the card learn of an exported links model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import cast

from textling.evaluation.links import model_finder, score_finders, score_spans, shape_baseline
from textling.evaluation.links_data import Message
from textling.evaluation.report import Table
from textling.links.link import Context
from textling.links.network.model import SpanModel
from textling.runtime.session import Session
from textling.training.gate import Decided
from textling.training.links.network import LinkNetwork, TorchSession

_COMPARED_MESSAGES = 5000


class _TrainedModel(SpanModel):
    """A folder's model, with the trained networks in place of its graphs."""

    def __init__(self, folder: Path, network: LinkNetwork) -> None:
        super().__init__(folder)
        self._token_graph = cast(Session, TorchSession(network.tokens))
        self._span_graph = cast(Session, TorchSession(network.spans))


def compare_decisions(
    network: LinkNetwork, folder: Path, source: Callable[[Random], Message]
) -> dict[str, tuple[Decided, Decided]]:
    """What the trained networks and the exported ones decide of new messages, and of selections in them."""
    rng = Random("gate")
    messages = [source(rng) for _ in range(_COMPARED_MESSAGES)]
    context = Context("en", "US", messages[0].now)
    selections = [(message.text, span.start, span.end) for message in messages for span in message.spans[:1]]

    def links(model: SpanModel) -> Decided:
        found = model.find_batch([message.text for message in messages], context)
        return [[(link.start, link.end, link.type) for link in links] for links in found]

    def verdicts(model: SpanModel) -> Decided:
        return [(link := model.classify(*selection, context)) and link.type for selection in selections]

    trained, exported = _TrainedModel(folder, network), SpanModel(folder)
    return {
        "a message's links": (links(trained), links(exported)),
        "a selection's type": (verdicts(trained), verdicts(exported)),
    }


def score_model(
    folder: Path, own: Sequence[Message], held_out: Sequence[Message], labelled: Sequence[Message]
) -> tuple[list[Table], dict[str, float | None]]:
    """The card's tables, and the scores that a recipe's floors may name."""
    model = SpanModel(folder)
    finders = {"model": model_finder(model), "baseline": shape_baseline}
    tables = score_finders(finders, own, "Your held-out values and messages, %")
    scores: dict[str, float | None] = {}
    for name, messages, title in (
        ("held-out wordings", held_out, "Held-out wordings and addresses, in synthetic messages, %"),
        ("labelled text", labelled, "Labelled text from other sources, %"),
    ):
        scored = score_finders(finders, messages, title)
        rows = [row for table in scored for row in table.to_dict()["rows"] if row["Messages"] == "all"]
        found = {row["Type"]: row["model F1"] for row in rows}
        scores |= {f"{kind} F1, {name}": found.get(kind) for kind in ("address", "phone")}
        tables += scored
    return [*tables, score_spans(model, held_out)], scores
