"""Cuts a trained encoder down to a few megabytes, refitting what remains to imitate the whole.

Most of a BERT layer is its feed-forward block, and most of a small BERT is its vocabulary. Keeping every layer
but few of each one's neurons loses less than dropping layers does.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from textling.errors import TextlingError
from textling.reply.tokens import TurnTokenizer
from textling.training.reply.encoder import AnyEncoder, Encoder, Layer, attention_bias, pack

_RIDGE = 1e-3


@dataclass(frozen=True)
class Size:
    """A recipe's [shrink] table."""

    vocabulary: int
    embedding: int
    feed_forward: int
    frozen_layers: int = 0
    """The word vectors always stay fixed: those that training never sees would be left behind."""
    calibration_texts: int = 2000


def shrink(
    teacher: AnyEncoder, tokenizer: TurnTokenizer, size: Size, corpus: Sequence[str]
) -> tuple[Encoder, TurnTokenizer]:
    """A small encoder and its tokenizer. `corpus` decides which words stay, and its first texts guide the refit."""
    description = json.loads(tokenizer.tokenizer.to_str())
    if not isinstance(teacher, Encoder) or description["model"]["type"] != "WordPiece":
        raise TextlingError("Only a BERT with WordPiece tokens can be shrunk. Use the recipe minilm for other models.")
    counts = Counter(token for text in corpus for token in tokenizer.turn(text))
    kept = _choose_tokens(description, counts, size.vocabulary)
    sizes = min(size.embedding, teacher.width), min(size.feed_forward, teacher.shape.feed_forward)
    student = Encoder(replace(teacher.shape, vocabulary=len(kept), embedding=sizes[0], feed_forward=sizes[1]))
    new_id = {old: new for new, old in enumerate(kept)}
    texts = [ids for ids in map(tokenizer.turn, corpus[: size.calibration_texts]) if all(i in new_id for i in ids)]
    ids, positions, owners = pack(texts, torch.device("cpu"))
    with torch.no_grad():
        _factorise(teacher, student, kept, torch.tensor([counts[token] for token in kept]))
        theirs = teacher.embed(ids, positions)
        ours = student.embed(ids.clone().apply_(lambda token: new_id.get(token, 0)), positions)
        bias, real = attention_bias(owners), owners >= 0
        for whole, cut in zip(teacher.layers, student.layers, strict=True):
            assert isinstance(whole, Layer) and isinstance(cut, Layer)
            theirs, ours = _refit_layer(whole, cut, theirs, ours, bias, real)
    return student, TurnTokenizer(_renumbered(description, new_id), tokenizer.max_tokens)


def _choose_tokens(description: dict[str, Any], counts: Counter[int], size: int) -> list[int]:
    """The special tokens, every ASCII character, and then the commonest, in their old order."""
    vocabulary: dict[str, int] = description["model"]["vocab"]
    needed = {token["id"] for token in description["added_tokens"]}
    needed |= {i for piece, i in vocabulary.items() if piece.isascii() and len(piece.removeprefix("##")) == 1}
    plain = (i for piece, i in vocabulary.items() if i in counts or (piece.isascii() and piece[0] != "["))
    # BERT numbers its words by their frequency in print, which settles ties.
    others = sorted(set(plain) - needed, key=lambda token: (-counts[token], token))
    return sorted([*needed, *others[: max(0, size - len(needed))]])


def _renumbered(description: dict[str, Any], new_id: dict[int, int]) -> Tokenizer:
    model = description["model"]
    model["vocab"] = {piece: new_id[old] for piece, old in model["vocab"].items() if old in new_id}
    # Without added tokens, "[SEP]" in a message is ordinary text.
    description["added_tokens"] = []
    ends = {role: [token, model["vocab"][token]] for role, token in (("cls", "[CLS]"), ("sep", "[SEP]"))}
    description["post_processor"] = {"type": "BertProcessing", **ends}
    return Tokenizer.from_str(json.dumps(description))


def _factorise(teacher: Encoder, student: Encoder, kept: Iterable[int], counts: Tensor) -> None:
    """Project the word vectors on their principal components, with common words counting for more."""
    student.places.load_state_dict(teacher.places.state_dict())
    student.norm.load_state_dict(teacher.norm.state_dict())
    words = teacher.words.weight[list(kept)]
    if not isinstance(student.widen, nn.Linear):
        student.words.weight.copy_(words)
        return
    weights = (counts[:, None] + 1.0) ** 0.5
    mean = (words * weights).sum(0) / weights.sum()
    axes = torch.linalg.eigh((words - mean).T @ ((words - mean) * weights)).eigenvectors[:, -student.shape.embedding :]
    student.words.weight.copy_((words - mean) @ axes)
    student.widen.weight.copy_(axes)
    student.widen.bias.copy_(mean)


def _refit_layer(
    whole: Layer, cut: Layer, theirs: Tensor, ours: Tensor, bias: Tensor, real: Tensor
) -> tuple[Tensor, Tensor]:
    """Fill `cut` so that its output on `ours` is nearest to that of `whole` on `theirs`. Returns both outputs.

    Aiming at the teacher's states makes each layer mend the errors of those below it.
    """
    for name in ("attend", "mix", "attention_norm", "output_norm"):
        cut.get_submodule(name).load_state_dict(whole.get_submodule(name).state_dict())
    theirs, ours = whole.attention(theirs, bias), cut.attention(ours, bias)
    wanted = theirs + whole.contract(functional.gelu(whole.expand(theirs)))
    neurons, target = functional.gelu(whole.expand(ours[real])), (wanted - ours)[real]
    # The norm that follows divides by each token's size, and a few tokens are huge.
    weight = 1 / wanted[real].var(dim=1, keepdim=True)
    neuron_mean, target_mean = ((weight * values).sum(0) / weight.sum() for values in (neurons, target))
    neurons, target = (neurons - neuron_mean) * weight.sqrt(), (target - target_mean) * weight.sqrt()
    gram, cross = neurons.T @ neurons, neurons.T @ target
    gram += _RIDGE * gram.diag().mean() * torch.eye(len(gram))

    chosen = _select(gram.clone(), cross * whole.output_norm.weight, cut.expand.out_features)
    solution = torch.linalg.solve(gram[chosen][:, chosen].double(), cross[chosen].double()).float()
    cut.expand.weight.copy_(whole.expand.weight[chosen])
    cut.expand.bias.copy_(whole.expand.bias[chosen])
    cut.contract.weight.copy_(solution.T)
    cut.contract.bias.copy_(target_mean - neuron_mean[chosen] @ solution)
    return whole.output_norm(wanted), cut.output_norm(ours + cut.contract(functional.gelu(cut.expand(ours))))


def _select(gram: Tensor, cross: Tensor, count: int) -> list[int]:
    """Forward selection: again and again, the neuron that explains most of what those before it leave."""
    chosen: list[int] = []
    for _ in range(count):
        gains = cross.square().sum(1) / gram.diag().clamp(min=1e-9)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        share = gram[:, best] / gram[best, best]
        cross.addr_(share, cross[best].clone(), alpha=-1)
        gram.addr_(share, gram[best].clone(), alpha=-1)
    return chosen
