"""Cuts a pretrained vocabulary down, since its vectors are half of the model's size."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tokenizers import Tokenizer
from torch import nn

from textling.errors import TextlingError
from textling.training.reply.encoder import Encoder

_SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")


def prune(encoder: Encoder, tokenizer: Tokenizer, size: int, texts: Sequence[str]) -> Tokenizer:
    """Keep `size` pieces in `encoder`, and return their tokenizer. A word that is dropped is spelt in pieces.

    Kept are single letters, then the pieces that `texts` use most, then those that the pretraining used most.
    """
    layout = json.loads(tokenizer.to_str())
    if layout["model"]["type"] != "WordPiece":
        raise TextlingError("The student needs a WordPiece vocabulary, as BERT and MiniLM have. Name such a model.")
    old: dict[str, int] = layout["model"]["vocab"]
    tokenizer.no_padding()
    uses = Counter(each for text in texts for each in tokenizer.encode(text.encode("utf-8", "ignore").decode()).ids)

    def rank(piece: str) -> tuple[bool, int, int]:
        needed = piece in _SPECIAL or (len(piece.removeprefix("##")) == 1 and (piece.isascii() or uses[old[piece]] > 0))
        return not needed, -uses[old[piece]], old[piece]

    wanted = (piece for piece in old if (piece.isascii() and not piece.startswith("[unused")) or uses[old[piece]])
    kept = sorted(sorted(wanted, key=rank)[:size], key=old.__getitem__)
    layout["model"]["vocab"] = new = {piece: index for index, piece in enumerate(kept)}
    # Without added tokens, a message that spells out "[SEP]" stays text.
    layout["added_tokens"] = []
    layout["post_processor"] = {
        "type": "BertProcessing",
        "sep": ["[SEP]", new["[SEP]"]],
        "cls": ["[CLS]", new["[CLS]"]],
    }
    encoder.words = nn.Embedding.from_pretrained(encoder.words.weight.detach()[[old[piece] for piece in kept]])
    encoder.shape = replace(encoder.shape, vocabulary=len(kept))
    return Tokenizer.from_str(json.dumps(layout))
