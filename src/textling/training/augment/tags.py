"""Step one: asks for each emoji's tags, and keeps them in a file that a person can edit."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from textling.errors import TextlingError
from textling.files import read_lines
from textling.language_model import Completion, LanguageModel
from textling.text.emoji_forms import EMOJI, catalogue, fold, plain_form
from textling.text.progress import progress_bar
from textling.training.augment.appending import append_lines
from textling.training.augment.completions import completion_items
from textling.training.augment.safety import is_unsafe

_HEADER = [
    "# One emoji a line, then its tags between commas. Remove what is wrong or hurtful, and add what is missing.",
    "# An emoji left without tags gets no sentences.",
]
# The tags that most replies share are kept. Small models cannot read most emoji, so the prompts name it too.
_PROMPTS = (
    "List {count} single words that describe {emoji} ({name}). Answer with the words only, separated by commas.",
    'List {count} words related to "{name}", separated by commas.',
    "Which {count} words would someone type to find the emoji {emoji} ({name})? Give only the words, with commas.",
)
_TAG = re.compile(r"[^\W\d_][\w'’-]{1,24}(?: [\w'’-]{1,24})?")
_LONGEST_TAG = 80


def read_tags(path: Path) -> dict[str, list[str]]:
    """The tags of each emoji in a tags file."""
    tags: dict[str, list[str]] = {}
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        match = EMOJI.match(line)
        if not match and line[:1] in ("", "#"):
            continue
        if not match or not (emoji := plain_form(match[0])) or EMOJI.search(line, match.end()):
            raise TextlingError(f"{path}, line {number}: write one emoji, then its tags between commas.")
        listed = [" ".join(tag.lower().split()) for tag in line[match.end() :].lstrip(":").split(",")]
        if max(map(len, listed)) > _LONGEST_TAG:
            raise TextlingError(f"{path}, line {number}: a tag has over {_LONGEST_TAG} characters. Add commas.")
        tags[emoji] = list(dict.fromkeys([*tags.get(emoji, []), *filter(None, listed)]))
    return tags


def write_tags(model: LanguageModel, emoji: Sequence[str], path: Path, count: int, max_tokens: int) -> Counter[str]:
    """Add a line of up to `count` tags for each of `emoji` that the file lacks, and return a tally."""
    if path.suffix.lower() == ".gz":
        raise TextlingError(f"The tags file is plain text, so that it can be edited. Name it {path.stem}.")
    done = read_tags(path) if path.exists() else {}
    append_lines(path, [] if path.exists() else _HEADER)
    wanted = [one for one in emoji if one not in done]
    names = {one: catalogue()[fold(one)].name for one in wanted}
    prompts = [prompt.format(count=count, emoji=one, name=names[one]) for one in wanted for prompt in _PROMPTS]
    replies = model.complete(prompts, max_tokens=max_tokens, temperature=1.0)
    tally = Counter({"emoji already in the file": len(emoji) - len(wanted), "emoji tagged": 0})
    with progress_bar("Tags", len(wanted)) as advance:
        for one in wanted:
            votes = Counter(tag for reply in islice(replies, len(_PROMPTS)) for tag in _tags_in(reply))
            safe = [tag for tag, _ in votes.most_common() if not is_unsafe(tag, one)]
            if safe:
                append_lines(path, [f"{one} {', '.join(safe[:count])}"])
            tally["emoji tagged" if safe else "emoji without a usable tag"] += 1
            tally["unsafe tags dropped"] += len(votes) - len(safe)
            advance()
    if wanted and not (done or tally["emoji tagged"]):
        raise TextlingError(f"{model.name!r} gave no usable tag. Try a stronger model, or write {path} yourself.")
    return tally


def _tags_in(reply: Completion) -> list[str]:
    items = (item.lower().strip(".!()").removeprefix("and ") for item in completion_items(reply, ",;"))
    return [item for item in dict.fromkeys(items) if _TAG.fullmatch(item)]
