"""The systems that speed.py times textling beside. Each is built once in a work folder.

A network's speed does not depend on its weights, so MobileBERT and BERT are left untrained.
"""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import fasttext_peer
import numpy as np

from textling.emoji.vocabulary import FIRST_WORD, Vocabulary
from textling.emoji.words import split_words
from textling.runtime.folder import ModelFolder
from textling.runtime.session import Session

Call = Callable[[str], object]

CLASSES = 1090
MOBILEBERT_WORDS, MOBILEBERT_LENGTH = 4000, 50
BERT_LENGTH = 512


def prepare(data: Path, work: Path) -> None:
    """Build what is missing, in another process so that PyTorch stays out of the one that is timed."""
    subprocess.run([sys.executable, __file__, str(data), str(work)], check=True)


def mobilebert(work: Path) -> Call:
    """The paper's 2-layer network behind textling's own tokenizer, to the top 24."""
    session = Session(work / "mobilebert.onnx")
    vocabulary = Vocabulary.of(ModelFolder(None, "emoji")).changed(length=MOBILEBERT_LENGTH, pairs=None)

    def suggest(text: str) -> object:
        ids = np.array([vocabulary.encode(split_words(text))[0]]) % MOBILEBERT_WORDS
        scores = session.run({"ids": ids})[0][0]
        best = scores.argpartition(-24)[-24:]
        return sorted(zip(scores[best].tolist(), best.tolist(), strict=True), reverse=True)

    return suggest


def bert(work: Path) -> Call:
    """One pass of BERT-base in int8, without any search for replies."""
    from tokenizers import Tokenizer

    session, tokenizer = Session(work / "bert.onnx"), Tokenizer.from_file(str(work / "bert-tokenizer.json"))
    tokenizer.enable_truncation(BERT_LENGTH)
    return lambda text: session.run({"ids": np.array([tokenizer.encode(text).ids])})


def _build_mobilebert(path: Path) -> None:
    from textling.training.emoji.networks import build_classifier
    from textling.training.emoji.settings import NetworkSettings
    from textling.training.graph import export_graph
    from textling.training.recipe import load_recipe

    settings = load_recipe("emoji", "paper").section("network", NetworkSettings, layers=2)
    network = build_classifier(settings, MOBILEBERT_WORDS, MOBILEBERT_LENGTH, CLASSES)
    export_graph(network, [{"ids": np.arange(FIRST_WORD, FIRST_WORD + 24).reshape(2, 12)}], ["out"], path, "int8")


def _build_bert(path: Path) -> None:
    import torch
    from transformers import AutoTokenizer, BertConfig, BertModel

    from textling.training.graph import export_graph

    class Encoder(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.bert = BertModel(BertConfig(), add_pooling_layer=False)

        def forward(self, ids: torch.Tensor) -> torch.Tensor:
            return self.bert(ids).last_hidden_state[:, 0]

    tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
    tokenizer.backend_tokenizer.save(str(path.with_name("bert-tokenizer.json")))
    export_graph(Encoder(), [{"ids": np.arange(1000, 1016)[None]}], ["out"], path, "int8", fused=True)


def _build_missing(data: Path, work: Path) -> None:
    builders: dict[str, Callable[[Path], None]] = {
        "mobilebert.onnx": _build_mobilebert,
        fasttext_peer.MODEL: lambda path: fasttext_peer.train(data, path),
        "bert.onnx": _build_bert,
    }
    work.mkdir(parents=True, exist_ok=True)
    for name, build in builders.items():
        if not (work / name).exists():
            print(f"Building {name}", file=sys.stderr)
            build(work / f"partial-{name}")
            (work / f"partial-{name}").rename(work / name)


if __name__ == "__main__":
    _build_missing(*map(Path, sys.argv[1:]))
