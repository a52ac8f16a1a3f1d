"""The real pieces that messages are made from: addresses, phone numbers, names and ordinary sentences."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from textling.evaluation.links_data import script_of
from textling.files import read_rows
from textling.training.links.addresses import is_address
from textling.training.sources import rows_if_present
from textling.training.splits import split_by_group, text_key

ADDRESSES, PHONES, NAMES = (f"links/pieces/{name}.jsonl.gz" for name in ("addresses", "phones", "names"))

_ROWS_PER_CHAT_FILE = 150_000
# Messages with digits are the scarce ones.
_ROWS_FOR_SENTENCES, _TURNS_FOR_SENTENCES = 15_000, 4
_HELD_OUT_SHARE, _LEAST_HELD_OUT = 0.04, 60
_DIGIT = re.compile(r"\d")
# Chat has no labels, so whatever might hold a phone number or an address is left out.
_MAYBE_ENTITY = re.compile(
    r"\d(?:[ ().-]{0,2}\d){6}|\b[A-Z]{2},? \d{5}\b|\b\d+[A-Za-z]?,? (?:\w+\.? ){1,3}"
    r"(?:(?i:st|street|ave|avenue|rd|road|blvd|boulevard|lane|ln|dr|hwy|pkwy)|Drive|Way|Court|Place|Highway|Parkway)\b"
)

Groups = dict[str, list[str]]


def _groups() -> Groups:
    return defaultdict(list)


@dataclass(frozen=True)
class Pieces:
    """Lists of texts. All are empty without a data folder, and the recipe's phrases then stand in."""

    addresses: Groups = field(default_factory=_groups)
    """By country for Latin script, else by script."""
    held_out_addresses: Groups = field(default_factory=_groups)
    """By script. No training address has the same street and town."""
    phones: Groups = field(default_factory=_groups)
    """By country."""
    names: Groups = field(default_factory=_groups)
    """Of businesses, by script."""
    sentences: Groups = field(default_factory=_groups)
    """By language."""
    chat_with_digits: list[str] = field(default_factory=list)


def read_pieces(data: Path, sentence_files: Sequence[str], chat_files: Sequence[str]) -> Pieces:
    """The pieces in those of the files that a data folder has. `chat_files` are English messages or dialogues."""
    pieces = Pieces()
    _read_addresses(rows_if_present(data / ADDRESSES, "text", "country"), pieces)
    for row in rows_if_present(data / PHONES, "text", "country"):
        pieces.phones[row["country"]].append(row["text"])
    for row in rows_if_present(data / NAMES, "text"):
        if not _DIGIT.search(row["text"]) or len(row["text"]) < 16:
            pieces.names[script_of(row["text"])].append(row["text"])
    for name in sentence_files:
        for row in rows_if_present(data / name, "text", "lang"):
            if not _MAYBE_ENTITY.search(row["text"]):
                pieces.sentences[row["lang"]].append(row["text"].strip('"'))
    for name in (name for name in chat_files if (data / name).is_file()):
        for line, row, _ in islice(read_rows(data / name), _ROWS_PER_CHAT_FILE):
            for place, turn in enumerate(row.get("turns", [row])):
                text = turn if isinstance(turn, str) else turn.get("text", "")
                if not _DIGIT.search(text):
                    if len(text) < 90 and line < _ROWS_FOR_SENTENCES and place < _TURNS_FOR_SENTENCES:
                        pieces.sentences["en"].append(text)
                elif len(text) < 200 and not _MAYBE_ENTITY.search(text):
                    pieces.chat_with_digits.append(text)
    return pieces


def _read_addresses(listed: Iterator[dict[str, Any]], pieces: Pieces) -> None:
    by_script = defaultdict(list)
    for row in listed:
        if is_address(row["text"]):
            by_script[script_of(row["text"], row["country"] == "JP")].append(row)
    for script, rows in by_script.items():
        share = min(0.35, max(_HELD_OUT_SHARE, _LEAST_HELD_OUT / len(rows)))
        training, held_out = split_by_group(rows, lambda row: text_key(_DIGIT.sub("", row["text"])), share=share)
        pieces.held_out_addresses[script] = [row["text"] for row in held_out]
        for row in training:
            pieces.addresses[row["country"] if script == "Latin" else script].append(row["text"])
