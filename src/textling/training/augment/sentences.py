"""Step two: asks for sentences that hold each tag, and labels them with the tag's emoji."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from textling.emoji.words import split_words
from textling.errors import TextlingError
from textling.files import read_records
from textling.language_model import LanguageModel
from textling.text.emoji_forms import catalogue, fold
from textling.text.progress import progress_bar
from textling.training.augment.appending import append_lines
from textling.training.augment.completions import completion_items
from textling.training.augment.safety import is_unsafe
from textling.training.splits import text_key

_A_REQUEST = 5
_SPARE_ROUNDS = 3
_FEWEST_WORDS, _LONGEST_SENTENCE = 2, 200
_PROMPT = (
    'Write {count} short, casual sentences that use the word "{tag}" and {kind}. The topic is: {name}. '
    "They should read like text messages. One sentence a line, nothing else."
)
# Even a server that always gives one prompt the same reply then has something new to say.
_KINDS = ("share some news", "ask a question", "make a plan", "show a feeling", "complain", "joke", "use slang")


class SentenceFile:
    """The sentences so far: JSON Lines of text, emoji and tag."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".jsonl":
            raise TextlingError(f"The sentences are written as JSON Lines, so the name {path} must end in .jsonl.")
        self._path = path
        self.counts = Counter[tuple[str, str]]()
        """By emoji and tag."""
        self._seen: set[str] = set()
        append_lines(path, [])
        for record in read_records(path, ["text", "emoji", "tag"]):
            self.counts[str(record["emoji"]), str(record["tag"])] += 1
            self._seen.add(text_key(str(record["text"])))

    def offer(self, text: str, emoji: str, tag: str) -> str:
        """Add a sentence unless something is wrong with it, and say what became of it."""
        if len(text) > _LONGEST_SENTENCE or len(text_key(" ".join(split_words(text))).split()) < _FEWEST_WORDS:
            return "dropped for their length"
        if is_unsafe(text, emoji):
            return "dropped as unsafe"
        if not mentions(text, tag):
            return "dropped for lacking their tag"
        if text_key(text) in self._seen:
            return "dropped as duplicates"
        append_lines(self._path, [json.dumps({"text": text, "emoji": emoji, "tag": tag}, ensure_ascii=False)])
        self._seen.add(text_key(text))
        self.counts[emoji, tag] += 1
        return "sentences written"


def mentions(text: str, tag: str) -> bool:
    """Whether `text` holds each word of `tag`, perhaps with an ending: "dancing" holds "dance"."""
    words = set(split_words(text))
    for word in split_words(tag):
        stems = (word, word + word[-1], word.removesuffix("e"), word.removesuffix("y") + "i")
        if word not in words and words.isdisjoint(stem + end for stem in stems for end in ("s", "es", "ed", "ing")):
            return False
    return True


def write_sentences(
    model: LanguageModel, tags: Mapping[str, Sequence[str]], path: Path, count: int, max_tokens: int
) -> Counter[str]:
    """Bring the file up to `count` sentences for each tag, as far as the model can, and return a tally."""
    file = SentenceFile(path)
    pairs = [(emoji, tag) for emoji in tags for tag in tags[emoji]]
    tally = Counter({"sentences already in the file": file.counts.total(), "sentences written": 0})
    for turn in range(math.ceil(count / _A_REQUEST) + _SPARE_ROUNDS):
        if not (short := [pair for pair in pairs if file.counts[pair] < count]):
            break
        prompts = [_prompt(*pair, min(count, _A_REQUEST), turn + file.counts[pair]) for pair in short]
        replies = model.complete(prompts, max_tokens=max_tokens, temperature=1.0)
        with progress_bar(f"Sentences, round {turn + 1}", len(short)) as advance:
            for pair, reply in zip(short, replies, strict=True):
                for text in completion_items(reply):
                    if file.counts[pair] < count:
                        tally[file.offer(text, *pair)] += 1
                advance()
    if not file.counts:
        raise TextlingError(f"{model.name!r} wrote no usable sentence. Try a stronger model, or a larger --max-tokens.")
    tally["tags still short of sentences"] = sum(file.counts[pair] < count for pair in pairs)
    stale = (number for (emoji, tag), number in file.counts.items() if emoji in tags and tag not in tags[emoji])
    tally["older sentences whose tag has since been removed"] = sum(stale)
    return tally


def _prompt(emoji: str, tag: str, count: int, variation: int) -> str:
    return _PROMPT.format(
        count=count, kind=_KINDS[variation % len(_KINDS)], tag=tag, name=catalogue()[fold(emoji)].name
    )
