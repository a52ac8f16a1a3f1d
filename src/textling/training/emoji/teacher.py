"""The teacher: a head on a frozen multilingual encoder. It learns the written chat, then labels public sentences."""

import math
import random
from collections.abc import Mapping
from itertools import count
from pathlib import Path

import numpy as np
import torch
from torch import nn

from textling.text.emoji_forms import all_emoji
from textling.training.emoji.chat import chat_lines, situation_lines
from textling.training.emoji.corpus import CHAT, MOST_TARGETS, Corpus, Source
from textling.training.emoji.networks import EmojiClassifier
from textling.training.emoji.samples import Sample, words_of
from textling.training.emoji.settings import MixSettings, TeacherSettings
from textling.training.emoji.task import EmojiTask
from textling.training.emoji.vectors import SentenceVectors
from textling.training.emoji.written import WRITTEN, written_lines
from textling.training.loop import Schedule, fit
from textling.training.sources import rows_if_present
from textling.training.stages import Stage

# These subtitles' translations are sometimes another line's.
_MISALIGNED = "xed"
_LABELLED_AT_ONCE = 4096
# The encoder's unit vectors have numbers of about this size.
_TYPICAL_NUMBER = 0.05


def sentence_files(settings: TeacherSettings) -> dict[str, str]:
    """The files, relative to DATA, by their names in the recipe."""
    return {name: f"multilingual/sentences_{name}.jsonl.gz" for name in settings.sentences}


def teach(stage: Stage, vectors: SentenceVectors, settings: TeacherSettings, schedule: Schedule) -> None:
    """Train the head, and save it in `stage`."""
    training, held_out = chat_lines()
    written = list(written_lines(WRITTEN.glob("sentences/*.tsv")))
    parts = {CHAT: training, "situations": situation_lines(), "written": written, "held out": held_out}
    lines = {name: [line for line in part if line.emoji and words_of(line.text)] for name, part in parts.items()}
    *sources, validation = (Source(name, [line.sample() for line in part]) for name, part in lines.items())
    labels, rows = [entry.emoji for entry in all_emoji()], count()
    # A text is one token: its row in the table of vectors.
    corpus, check = (Corpus.of(part, labels, lambda _: [next(rows)]) for part in (sources, [validation]))
    table = vectors([line.text for part in lines.values() for line in part]).float() / _TYPICAL_NUMBER
    network = _head(nn.Embedding.from_pretrained(table), table.shape[1], settings)
    mix = MixSettings(rates=settings.rates)
    network.output.bias.data = torch.from_numpy(corpus.priors(corpus.rates(mix))[0]).log().float()
    task = EmojiTask(network, corpus, check, mix, torch.zeros(len(sources), len(labels)), None)
    fit(task, schedule, stage.scratch, name="teacher", identity=stage.key)
    network.embedding = nn.Identity()
    stage.save_weights(network)


def label(stage: Stage, teacher: Stage, vectors: SentenceVectors, settings: TeacherSettings, data: Path) -> None:
    """Save in `stage` the teacher's likeliest emoji and verdict for the public sentences and the reply recipe's."""
    sentences = _public_sentences(data, sentence_files(settings), settings.sentences)
    sentences |= {line.text: line.text for line in situation_lines()}
    distinct = {text: row for row, text in enumerate(dict.fromkeys(sentences.values()))}
    table = vectors(list(distinct))
    network = teacher.load_weights(_head(nn.Identity(), table.shape[1], settings))
    found = []
    with torch.no_grad():
        for part in table.split(_LABELLED_AT_ONCE):
            probabilities, grave = network(part.float()[:, None] / _TYPICAL_NUMBER)
            found.append((*probabilities.topk(MOST_TARGETS), grave.sigmoid()))
    rows = [distinct[read] for read in sentences.values()]
    shares, classes, verdicts = (torch.cat(parts)[rows].numpy() for parts in zip(*found, strict=True))
    stage.save_json("texts", list(sentences))
    stage.save_arrays(shares=shares.astype(np.float16), classes=classes.astype(np.int16), grave=verdicts)


def taught_sources(labelled: Stage) -> list[Source]:
    """What `label` saved. Grave sentences are few, so they are a source of their own, to be drawn more often."""
    labels, arrays = np.array([entry.emoji for entry in all_emoji()], object), labelled.arrays()
    known = {line.text: line for line in situation_lines()}
    sources = {name: Source(name, []) for name in ("taught", "taught grave", "situations")}
    columns = (labels[arrays["classes"]].tolist(), arrays["shares"].tolist(), arrays["grave"].tolist())
    for text, emoji, shares, grave in zip(labelled.json("texts"), *columns, strict=True):
        if (line := known.get(text)) and not math.isnan(line.grave):
            grave = line.grave
        name = "taught grave" if grave > 0.3 else "situations" if line else "taught"
        sources[name].samples.append(Sample(words_of(text), emoji, grave, shares))
    return list(sources.values())


def _head(embedding: nn.Module, size: int, settings: TeacherSettings) -> EmojiClassifier:
    drop, width = nn.Dropout(settings.dropout), settings.width
    layers = (drop, nn.Linear(size, 2 * width), nn.GELU(), drop, nn.Linear(2 * width, width + 1))
    return EmojiClassifier(embedding, nn.Sequential(nn.Flatten(), *layers), nn.Linear(width, len(all_emoji())))


def _public_sentences(data: Path, files: Mapping[str, str], limits: Mapping[str, int]) -> dict[str, str]:
    """Each sentence, with what the teacher reads for it: its English if it has one, which is understood best."""
    sentences: dict[str, str] = {}
    for name, file in files.items():
        rows = list(rows_if_present(data / file, "text"))
        for row in random.Random(0).sample(rows, min(limits[name], len(rows))):
            read = (name != _MISALIGNED and row.get("english")) or row["text"]
            sentences[row["text"]] = sentences[read] = read
    return sentences
