"""A turn with its links, and the words that tell what its writer wants."""

from functools import partial

from textling.links.lazy import regex
from textling.links.link import Link
from textling.links.overlaps import blank_out
from textling.links.patterns.cues import Message, Span, first_after, fold, last_before, word_list

_CLAUSE_END = regex(r"[.!?,;\n。！？，、؟]+|\bbut\b| - ")

cues = partial(word_list, "actions")


class Turn(Message):
    """A turn. Its links are blanked out of its text, so that no word of a URL or an address is a cue."""

    def __init__(self, text: str, links: list[Link], age: int, mine: bool) -> None:
        super().__init__(blank_out(text, links), "actions")
        self.links, self.mine, self.with_links = links, mine, fold(text)
        offers = cues("offer").spans(self.folded)
        # An idiom may run into a link, as the Portuguese "no domingo" does.
        idle = cues("idioms").spans(self.with_links)
        idle += [span for span in offers if not self.ends_at("obliged", span[0])]
        letters = list(self.folded)
        for start, end in idle:
            letters[start:end] = (letter if letter == "\ufffc" else "_" for letter in letters[start:end])
        self.folded = "".join(letters)
        self.age = age
        """How many turns have followed it."""
        self._link_spans = [(link.start, link.end) for link in links]
        self._ends = [end.span() for end in _CLAUSE_END.finditer(self.folded)]

    def clause(self, span: Span) -> Span:
        """The clause around a span."""
        before, after = last_before(self._ends, span[0]), first_after(self._ends, span[1])
        return before[1] if before else 0, after[0] if after else len(self.text)

    def withdraws(self, link: Link) -> bool:
        """Whether a link is named only to be avoided: "not …", "my old number was …", "… has expired"."""
        before = last_before(self._link_spans, link.start)
        start, end = self.clause((link.start, link.end))
        lead = max(start, before[1] if before else 0), link.start
        return (
            any(self.ends_at(kind, link.start) for kind in ("not", "before_withdrawn"))
            or self.starts_at("after_withdrawn", link.end)
            or self.last("former", lead) > self.last("newer", lead)
            or (link.type in ("phone", "url", "email") and self.says("fraud"))
            or (link.type == "address" and self._is_called_off((start, link.start), (link.end, end)))
        )

    def _is_called_off(self, before: Span, after: Span) -> bool:
        """Whether a place's clause is like "the party at … is off" or "we cancelled the party at …"."""
        if self.says("proposal", before) or self.says("condition", (before[0], after[1])):
            return False
        return self.says("called_off", after) or 0 <= self.last("called_off", before) < self.last("activities", before)

    def last(self, kind: str, region: Span) -> int:
        """Where the last word of a list starts in a region; -1 if none does."""
        word = last_before(self.spans(kind), region[1])
        return word[0] if word and word[0] >= region[0] else -1
