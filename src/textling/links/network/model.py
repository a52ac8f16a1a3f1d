"""Runs the networks: tokens, then candidate spans, then the best of those that overlap."""

import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textling.errors import TextlingError
from textling.links.lazy import regex
from textling.links.link import Context, Link
from textling.links.network.candidates import MAX_CHARACTERS, Candidate, candidates, pair_up, span_inputs
from textling.links.network.tokens import Tokens, tokenize
from textling.links.network.values import Found, to_links
from textling.links.overlaps import apart
from textling.runtime.folder import ModelFolder

if TYPE_CHECKING:
    from textling.links.dates.scorer import Scorer

TOKEN_GRAPH, SPAN_GRAPH = "tokens.onnx", "spans.onnx"

_DIGIT = regex(r"\d")
# From a local number to the longest international one with an extension.
_PHONE_DIGITS = range(6, 23)
# Most numbers as short as a hotline's are something else.
_SHORT_CODE_DIGITS, _SHORT_CODE_SCORE = range(3, 6), 0.9
# A long text is read a window at a time, and short texts a window's worth at a time, so memory stays flat.
_WINDOW = 4000
_MARGIN = 2 * MAX_CHARACTERS
# Where nearly every token looks like an edge, a window has a hundred thousand spans.
_SPANS_AT_ONCE = 2048


class _Window(NamedTuple):
    owner: int
    offset: int
    text: str
    core: range
    """Where the spans that this window answers for begin; the rest is context."""


class SpanModel:
    """The scoring and classification networks of a model folder. Thread-safe and picklable.

    Args:
        model: A folder made by `textling train links`; None for the bundled one.
    """

    def __init__(self, model: str | os.PathLike[str] | None = None) -> None:
        folder = ModelFolder(model, "links")
        self._source = folder.source
        settings = folder.settings
        try:
            self.types: tuple[str, ...] = tuple(settings["types"])
            self._buckets = int(settings["network"]["buckets"])
            self._dilations = tuple(settings["network"]["dilations"])
            self.needs_digit = bool(settings["needs_digit"])
            self._edge_threshold = float(settings["edge_threshold"])
            self._threshold = float(settings["threshold"])
        except (KeyError, TypeError, ValueError) as error:
            raise TextlingError(
                f"The settings of the model in {folder.path} are damaged ({error}). Copy or train it again."
            ) from error
        self._token_graph, self._span_graph = folder.session(TOKEN_GRAPH), folder.session(SPAN_GRAPH)
        self.date_scorer = None if model is None else _date_scorer(folder)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._source,)

    def find(self, text: str, context: Context) -> list[Link]:
        """The entities in `text`, in order and never overlapping."""
        return self.find_batch([text], context)[0]

    def find_batch(self, texts: Sequence[str], context: Context) -> list[list[Link]]:
        """What `find` gives for each text."""
        found: list[list[Found]] = [[] for _ in texts]
        for group in self._groups(texts):
            for window, scanned in groupby(self._scan(group), key=itemgetter(0)):
                spans = [span for _, span in scanned]
                found[window.owner] += apart(sorted(spans, reverse=True)) if len(spans) > _SPANS_AT_ONCE else spans
        return [
            to_links(text, spans, context.region) if spans else [] for text, spans in zip(texts, found, strict=True)
        ]

    def classify(self, text: str, start: int, end: int, context: Context) -> Link | None:
        """The entity that `text[start:end]` is as a whole, if any. Space at its edges is ignored."""
        if not 0 <= start < end <= len(text) or end - start > _MARGIN:
            return None
        selected = text[start:end]
        start, end = end - len(selected.lstrip()), start + len(selected.rstrip())
        offset = max(0, start - _MARGIN)
        tokens = tokenize([text[offset : end + _MARGIN]], self._buckets, self._dilations)
        shift = tokens.origins[1] - offset
        inside = ((tokens.ends > start + shift) & (tokens.starts < end + shift)).nonzero()[0]
        spans = candidates(tokens, zip(inside[:1].tolist(), inside[-1:].tolist(), strict=True), self.needs_digit)
        if not spans:
            return None
        first, last = int(tokens.starts[inside[0]]) - shift, int(tokens.ends[inside[-1]]) - shift
        if first < start or last > end:
            return None
        vectors, states, _ = self._token_graph.run(tokens.inputs())
        ((span, _, chances),) = self._judge(tokens, spans, vectors, states)
        score = 1 - chances.item(0)
        kind = self._type(chances, score, span.digits) if score >= self._threshold else None
        links = to_links(text, [Found(score, first, last, kind)], context.region) if kind else []
        return next((link for link in links if (link.start, link.end) == (first, last)), None)

    def _groups(self, texts: Sequence[str]) -> Iterator[list[_Window]]:
        group: list[_Window] = []
        size = 0
        for owner, text in enumerate(texts):
            for start in range(0, len(text), _WINDOW):
                offset = max(0, start - _MARGIN)
                part = text[offset : start + _WINDOW + _MARGIN]
                if self.needs_digit and not _DIGIT.search(part):
                    continue
                group.append(_Window(owner, offset, part, range(start, start + _WINDOW)))
                size += len(part)
                if size >= _WINDOW:
                    yield group
                    group, size = [], 0
        if group:
            yield group

    def _scan(self, group: list[_Window]) -> Iterator[tuple[_Window, Found]]:
        tokens = tokenize([window.text for window in group], self._buckets, self._dilations)
        vectors, states, edges = self._token_graph.run(tokens.inputs())
        # Most tokens can plainly neither begin nor end an entity, and spans between those need no score.
        opening, closing, _ = edges.T.tolist()
        firsts = [token for token, chance in enumerate(opening) if chance > self._edge_threshold]
        lasts = [token for token, chance in enumerate(closing) if chance > self._edge_threshold]
        # With weak edges, not even two certain networks could lift the mean below to the threshold.
        least = self._threshold**4
        pairs = [pair for pair in pair_up(tokens, firsts, lasts) if opening[pair[0]] * closing[pair[1]] >= least]
        spans = candidates(tokens, pairs, self.needs_digit) if pairs else []
        for (first, last, _, digits), valid, chances in self._judge(tokens, spans, vectors, states):
            # The geometric mean of four opinions: the two networks', and those on the first and the last token.
            score = float((valid * (1 - chances[0]) * opening[first] * closing[last]) ** 0.25)
            if score < self._threshold:
                continue
            member = tokens.layout.texts.item(first)
            window = group[member - 1]
            shift = window.offset - tokens.origins[member]
            start, end = tokens.starts.item(first) + shift, tokens.ends.item(last) + shift
            if start in window.core and (kind := self._type(chances, score, digits)):
                yield window, Found(score, start, end, kind)

    def _type(self, chances: NDArray[Any], score: float, digits: int) -> str | None:
        """The likeliest type, or None for a phone that has too few or too many digits to be believed."""
        kind = self.types[chances[1:].argmax()]
        believable = digits in _PHONE_DIGITS or (digits in _SHORT_CODE_DIGITS and score >= _SHORT_CODE_SCORE)
        return kind if kind != "phone" or believable else None

    def _judge(
        self, tokens: Tokens, spans: list[Candidate], vectors: NDArray[Any], states: NDArray[Any]
    ) -> Iterator[tuple[Candidate, np.float32, NDArray[Any]]]:
        """Each span with its score, and its chances of being no entity and of being each type."""
        for start in range(0, len(spans), _SPANS_AT_ONCE):
            some = spans[start : start + _SPANS_AT_ONCE]
            scores, chances = self._span_graph.run({"vectors": vectors, "states": states, **span_inputs(tokens, some)})
            for index, span in enumerate(some):
                yield span, scores[index], chances[index]


def _date_scorer(folder: ModelFolder) -> "Scorer | None":
    from textling.links.dates.scorer import DATE_WEIGHTS, Scorer

    return Scorer(folder.file(DATE_WEIGHTS)) if DATE_WEIGHTS in folder else None
