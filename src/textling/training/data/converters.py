"""Turns each publisher's files into rows.

A converter takes a source's downloads, by address, and gives the rows of each file that the source provides.
"""

import csv
import json
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from io import StringIO
from pathlib import Path
from typing import Any

from textling.text.emoji_forms import all_emoji, fold
from textling.training.splits import deduplicate, text_key

Files = dict[str, Path]
Rows = Iterable[dict[str, Any]]

_PRIVATE = {"<email>": re.compile(r"\S+@\w+\.\w\S*"), "<phone>": re.compile(r"\(?\b\d{3}\)?[ .-]?\d{3}[ .-]?\d{4}\b")}
# The spaces that a tokeniser put in "9 : 30", "fine ." and "it ' s".
_TOKEN_GAP = re.compile(r"(?<=\d) (?=: \d)|(?<=\d :) (?=\d)| (?=[?!.,]|' ?\w)|(?<= ') ")
_LONGEST_SENTENCE = defaultdict(lambda: 100, ko=60, ja=45, zh=45)
_MASSIVE_LOCALES = (
    "en-US ar-SA de-DE es-ES fr-FR hi-IN id-ID it-IT ja-JP ko-KR nl-NL pl-PL pt-PT ru-RU tr-TR vi-VN zh-CN"
)
_LANGUAGE_CODES = {
    **{"english": "en", "spanish": "es", "portuguese": "pt", "french": "fr", "german": "de", "italian": "it"},
    **{"japanese": "ja", "korean": "ko", "chinese_simplified": "zh", "jp": "ja"},
}


def empathetic(files: Files) -> Iterator[Rows]:
    """The training, validation and test conversations. The files escape commas and nothing else."""
    members = _members(files, [f"empatheticdialogues/{split}.csv" for split in ("train", "valid", "test")])
    for text in members:
        talks: dict[str, dict[str, Any]] = {}
        for line in _lines(text)[1:]:
            name, _, emotion, situation, _, turn = (_tidy(c.replace("_comma_", ",")) for c in line.split(",")[:6])
            talk = talks.setdefault(name, {"id": name, "emotion": emotion, "situation": situation, "turns": []})
            talk["turns"].append(turn)
        yield talks.values()


def byu_chitchat(files: Files) -> Iterator[Rows]:
    """The chats in which both people spoke, a turn for each bubble."""
    rows = []
    for chat in json.loads(*_texts(files)).values():
        bubbles = [bubble for turn in chat["messages"] for bubble in turn if bubble["text"].strip()]
        if len({bubble["sender"] for bubble in bubbles}) == 2:
            turns = [("ab"[bubble["sender"] != bubbles[0]["sender"]], _masked(bubble["text"])) for bubble in bubbles]
            rows.append({"turns": [{"speaker": speaker, "text": text} for speaker, text in turns]})
    yield rows


def circa(files: Files) -> Iterator[Rows]:
    """Questions with indirect answers. A label is None where the annotators had no majority."""
    names = ("context", "question", "answer", "label", "label_strict")
    cells = (line.split("\t") for line in _lines(*_texts(files))[1:])
    yield (
        dict(zip(names, (None if row[at] == "NA" else row[at].strip() for at in (1, 2, 4, 7, 6)), strict=True))
        for row in cells
    )


def goemotions(files: Files) -> Iterator[Rows]:
    """Comments with their emotions, from the list of labels and the three splits."""
    labels, *splits = _texts(files)
    yield (
        {"text": _masked(text), "emotions": [labels.split()[int(n)] for n in numbers.split(",")], "split": split}
        for split, table in zip(("train", "dev", "test"), splits, strict=True)
        for text, numbers, _ in csv.reader(StringIO(table), delimiter="\t")
    )


def massive(files: Files) -> Iterator[Rows]:
    """Requests to an assistant, each with its English."""
    members = _members(files, [f"1.1/data/{locale}.jsonl" for locale in _MASSIVE_LOCALES.split()])
    rows = [json.loads(line) for text in members for line in _lines(text)]
    english = {row["id"]: row["utt"] for row in rows if row["locale"] == "en-US"}
    yield _sentences(
        (row["locale"][:2], row["utt"], None if row["locale"] == "en-US" else english[row["id"]]) for row in rows
    )


def bot_chitchat(files: Files) -> Iterator[Rows]:
    """The questions, and the answers in fences, of .qna files that lie in folders named for their language."""
    line = re.compile(r"^(?:# \? |- (?!editorial =)|```markdown\s+)(.+)", re.MULTILINE)
    yield _sentences(
        (_LANGUAGE_CODES[url.split("/")[-2]], sentence, None)
        for url, text in zip(files, _texts(files), strict=True)
        for sentence in line.findall(text)
    )


def hinglish_top(files: Files) -> Iterator[Rows]:
    """Requests in Hinglish, each with its English."""
    rows = (_TOKEN_GAP.sub("", line).split("\t") for text in _texts(files) for line in _lines(text)[1:])
    yield _sentences(("hi-Latn", row[1], row[0]) for row in rows)


def xpersona(files: Files) -> Iterator[Rows]:
    """The turns of chats, from files whose names begin with their language."""
    codes = (url.rpartition("/")[2][:2].lower() for url in files)
    yield _sentences(
        (_LANGUAGE_CODES.get(code, code), _TOKEN_GAP.sub("", turn), None)
        for code, text in zip(codes, _texts(files), strict=True)
        for chat in json.loads(text)
        for pair in chat["dialogue"]
        for turn in pair
    )


def korean_chatbot(files: Files) -> Iterator[Rows]:
    """Messages and their replies."""
    yield _sentences(("ko", row[part], None) for row in csv.DictReader(StringIO(*_texts(files))) for part in "QA")


def cldr_annotations(files: Files) -> Iterator[Rows]:
    """Each emoji's name and keywords in each language, without skin tones."""
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for url, text in zip(files, _texts(files), strict=True):
        (table,) = json.loads(text).values()
        found[url.split("/")[-2]] |= table["annotations"]
    yield (
        {"lang": language, "emoji": entry.emoji, "name": row.get("tts", [None])[0], "keywords": row.get("default", [])}
        for language, table in found.items()
        for entry in all_emoji()
        if (row := table.get(fold(entry.emoji)))
    )


def shortcodes(files: Files) -> Iterator[Rows]:
    """Emojibase's sets of shortcodes, merged in order. They name an emoji by its code points in hexadecimal."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for text in _texts(files):
        for points, codes in json.loads(text).items():
            emoji = "".join(chr(int(point, 16)) for point in points.split("-"))
            found[emoji.replace("\ufe0f", "")] |= dict.fromkeys([codes] if isinstance(codes, str) else codes)
    yield ({"emoji": e.emoji, "shortcodes": list(codes)} for e in all_emoji() if (codes := found.get(fold(e.emoji))))


def emojilib(files: Files) -> Iterator[Rows]:
    """English search keywords."""
    listed = json.loads(*_texts(files)).items()
    yield (
        {"emoji": emoji, "keywords": [*dict.fromkeys(w.replace("_", " ") for w in words)]} for emoji, words in listed
    )


def _texts(files: Files) -> list[str]:
    return [path.read_text(encoding="utf-8-sig") for path in files.values()]


def _members(files: Files, names: list[str]) -> list[str]:
    """Some files of the one archive, read in one pass."""
    (path,) = files.values()
    with tarfile.open(path) as archive:
        found = {
            member.name: file.read().decode()
            for member in archive
            if member.name in names and (file := archive.extractfile(member))
        }
    return [found[name] for name in names]


def _lines(text: str) -> list[str]:
    # Not splitlines, which also breaks at characters that messages hold.
    return [line for line in text.split("\n") if line.strip()]


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _masked(text: str) -> str:
    for mask, pattern in _PRIVATE.items():
        text = pattern.sub(mask, text)
    return text.strip()


def _sentences(found: Iterable[tuple[str, str, str | None]]) -> Rows:
    """Rows for the short ones of (language, text, English), once each."""
    rows = (
        {"lang": language, "text": _tidy(text)} | ({"english": _tidy(english)} if english else {})
        for language, text, english in found
        if 0 < len(_tidy(text)) <= _LONGEST_SENTENCE[language]
    )
    return deduplicate(rows, lambda row: (row["lang"], text_key(row["text"])))
