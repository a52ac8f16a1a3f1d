"""A set of replies with their vectors, and the files that hold one."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from textling.errors import TextlingError, check_text
from textling.files import read_records
from textling.reply.model import ENCODER, Floats, ReplyModel
from textling.text.paths import StrPath, whole_file

WRITTEN_BANK, OWN_BANK = "written_replies.npz", "own_replies.npz"
MOST_REPLIES = 1_000_000
_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class Bank:
    """Replies, encoded by the graph whose digest is `encoder`. Vectors are kept as int8 rows with a scale each."""

    texts: list[str]
    codes: NDArray[np.int8]
    scales: Floats
    encoder: str

    @classmethod
    def encode(cls, texts: list[str], model: ReplyModel) -> "Bank":
        """Encode `texts` with `model`."""
        codes, scales = [], []
        for start in range(0, len(texts), _CHUNK):
            vectors = model.reply_vectors(texts[start : start + _CHUNK], together=True)
            scales.append(np.maximum(np.abs(vectors).max(axis=1, keepdims=True) / 127, 1e-12))
            codes.append(np.round(vectors / scales[-1]).astype(np.int8))
        return cls(texts, np.concatenate(codes), np.concatenate(scales), str(model.folder.files[ENCODER]))

    @classmethod
    def load(cls, path: StrPath) -> "Bank":
        """Read what `save` wrote."""
        try:
            with np.load(path, allow_pickle=False) as saved:
                bank = cls(json.loads(bytes(saved["texts"])), saved["codes"], saved["scales"], str(saved["encoder"]))
            if not len(bank.texts) == len(bank.codes) == len(bank.scales):
                raise ValueError("The parts differ in length.")
        except OSError as error:
            raise TextlingError(f"Cannot read {path}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise TextlingError(f"{path} is damaged, or was not written by save_replies. Save it again.") from error
        return bank

    def save(self, path: StrPath) -> None:
        """Write an .npz file, whole or not at all."""
        path = Path(path)
        if path.suffix != ".npz":
            raise TextlingError(f"Encoded replies are saved as .npz, so name the file {path.stem}.npz.")
        texts = np.frombuffer(json.dumps(self.texts).encode(), np.uint8)
        with whole_file(path) as file:
            np.savez_compressed(file, texts=texts, codes=self.codes, scales=self.scales, encoder=self.encoder)

    def vectors(self) -> Floats:
        """[replies, width]."""
        return np.multiply(self.codes, self.scales, dtype=np.float32)


def reply_texts(source: Iterable[str] | StrPath) -> list[str]:
    """The distinct replies of a list, or of a text, CSV or JSON Lines file."""
    if isinstance(source, str | os.PathLike):
        source = (record["text"] for record in read_records(source))
    if not isinstance(source, Iterable):
        raise TextlingError(f"replies must be a list of strings or a file's path, not {type(source).__name__}.")
    texts: dict[str, None] = {}
    for text in source:
        check_text(text, "Each reply")
        texts[text.strip()] = None
        if len(texts) > MOST_REPLIES:
            raise TextlingError(f"There are more than {MOST_REPLIES:,} replies. Keep the commonest.")
    texts.pop("", None)
    if not texts:
        raise TextlingError("There are no replies to choose from. Give at least one, or leave `replies` out.")
    return list(texts)


def own_bank(source: Bank | Iterable[str] | StrPath, model: ReplyModel) -> Bank:
    """A user's replies, encoded by `model`. Saved vectors are used only if that same model made them."""
    if isinstance(source, str | os.PathLike) and Path(source).suffix == ".npz":
        source = Bank.load(source)
    if isinstance(source, Bank):
        return source if source.encoder == model.folder.files[ENCODER] else Bank.encode(source.texts, model)
    return Bank.encode(reply_texts(source), model)
