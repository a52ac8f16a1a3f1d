"""A set of replies with their vectors, and the files that hold one."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textling.errors import TextlingError, check_text
from textling.reply.model import ENCODER, Floats, ReplyModel
from textling.text.paths import StrPath, whole_file

WRITTEN_BANK, WRITTEN_MEANINGS, OWN_BANK = "written_replies.npz", "written_meanings.npz", "own_replies.npz"
MOST_REPLIES = 1_000_000
_CHUNK = 4096

OwnReplies = Iterable[str | Mapping[str, Any]] | StrPath
"""Texts, or mappings with a "text" and the "examples" of messages that it answers; or the path of a file of them."""
Examples = dict[str, list[str]]
"""Each reply, with the messages that it answers, if any."""


@dataclass(frozen=True, eq=False)
class Bank:
    """Replies, encoded by the graph whose digest is `encoder`. Vectors are kept as int8 rows with a scale each."""

    texts: list[str]
    codes: NDArray[np.int8]
    scales: Floats
    encoder: str
    examples: Examples = field(default_factory=dict)
    """For the replies that have some, so that another model can encode them again."""

    @classmethod
    def encode(cls, replies: Examples, model: ReplyModel, vectors_of: Callable[[Sequence[str]], Floats]) -> "Bank":
        """Encode replies with one of `model`'s methods. Examples are averaged into their reply's vector."""
        texts, codes, scales = list(replies), [], []
        for start in range(0, len(texts), _CHUNK):
            vectors = vectors_of(chunk := texts[start : start + _CHUNK])
            for vector, text in zip(vectors, chunk, strict=True):
                if replies[text]:
                    mean = vector + vectors_of(replies[text]).sum(axis=0)
                    vector[:] = mean * (np.linalg.norm(vector) / np.linalg.norm(mean))
            scales.append(np.maximum(np.abs(vectors).max(axis=1, keepdims=True) / 127, 1e-12))
            codes.append(np.round(vectors / scales[-1]).astype(np.int8))
        examples = {text: some for text, some in replies.items() if some}
        return cls(texts, np.concatenate(codes), np.concatenate(scales), str(model.folder.files[ENCODER]), examples)

    @classmethod
    def load(cls, path: StrPath) -> "Bank":
        """Read what `save` wrote."""
        try:
            file = Path(path).open("rb")  # noqa: SIM115
        except OSError as error:
            raise TextlingError(f"Cannot read {path}: {error.strerror}.") from error
        try:
            with file, np.load(file, allow_pickle=False) as saved:
                texts, codes, scales = json.loads(bytes(saved["texts"])), saved["codes"], saved["scales"]
                examples = json.loads(bytes(saved["examples"])) if "examples" in saved else {}
                if not (codes.ndim == 2 and len(texts) == len(codes) > 0 and scales.shape == (len(texts), 1)):
                    raise ValueError("The parts differ in length.")
                return cls(texts, codes, scales, str(saved["encoder"]), examples)
        except Exception as error:  # A damaged archive raises a dozen kinds, which share no base class.
            raise TextlingError(f"{path} is damaged, or was not written by save_replies. Save it again.") from error

    def save(self, path: StrPath) -> None:
        """Write an .npz file, whole or not at all."""
        path = Path(path)
        if path.suffix != ".npz":
            raise TextlingError(f"Encoded replies are saved as .npz, so name the file {path.stem}.npz.")
        texts, examples = (np.frombuffer(json.dumps(part).encode(), np.uint8) for part in (self.texts, self.examples))
        with whole_file(path) as file:
            np.savez_compressed(
                file, texts=texts, examples=examples, codes=self.codes, scales=self.scales, encoder=self.encoder
            )

    @property
    def replies(self) -> Examples:
        """What it was encoded from."""
        return {text: self.examples.get(text, []) for text in self.texts}

    def vectors(self) -> Floats:
        """[replies, width]."""
        return np.multiply(self.codes, self.scales, dtype=np.float32)


def read_replies(source: OwnReplies) -> Examples:
    """The distinct replies of a list, or of a text, CSV or JSON Lines file."""
    if isinstance(source, str | os.PathLike):
        source = _rows(source)
    if not isinstance(source, Iterable) or isinstance(source, Mapping):
        raise TextlingError(f"replies must be a list of replies or a file's path, not {type(source).__name__}.")
    replies: Examples = {}
    count = 0
    for reply in source:
        text, examples = _split(reply)
        count += (text not in replies) + len(examples)
        replies.setdefault(text, []).extend(examples)
        if count > MOST_REPLIES:
            raise TextlingError(f"There are more than {MOST_REPLIES:,} replies and examples. Keep the commonest.")
    if replies.pop("", None):
        raise TextlingError("Some examples have no reply. Give each its reply's text.")
    if not replies:
        raise TextlingError("There are no replies to choose from. Give at least one, or leave `replies` out.")
    return replies


def own_bank(source: Bank | OwnReplies, model: ReplyModel) -> Bank:
    """A user's replies, encoded by `model`. Saved vectors are used only if that same model made them."""
    if isinstance(source, str | os.PathLike) and Path(source).suffix == ".npz":
        source = Bank.load(source)
    if isinstance(source, Bank) and source.encoder == model.folder.files[ENCODER]:
        return source
    return Bank.encode(source.replies if isinstance(source, Bank) else read_replies(source), model, model.own_vectors)


def _rows(path: StrPath) -> Iterator[dict[str, Any]]:
    """A spreadsheet may give examples in several columns: example, Example 2 and so on."""
    from textling.files import read_records

    for row in read_records(path):
        cells = [cell for name, cell in row.items() if name.startswith("example") and cell]
        yield {"text": row["text"], "examples": cells[0] if len(cells) == 1 else "\n".join(map(str, cells))}


def _split(reply: object) -> tuple[str, list[str]]:
    text, examples = reply, None
    if isinstance(reply, Mapping):
        if "text" not in reply or not reply.keys() <= {"text", "examples"}:
            raise TextlingError(f'A reply takes the keys "text" and "examples"; this one has {list(reply)}.')
        text, examples = reply["text"], reply.get("examples")
    check_text(text, "Each reply")
    examples = examples.splitlines() if isinstance(examples, str) else examples or []
    if not isinstance(examples, list | tuple) or not all(isinstance(example, str) for example in examples):
        raise TextlingError("A reply's examples must be a list of strings, or one string with an example a line.")
    return str(text).strip(), [example.strip() for example in examples if example.strip()]
