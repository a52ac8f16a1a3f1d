"""A pretrained encoder's vectors for texts. Each text is encoded once, whatever else changes between runs."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional

from textling.text.paths import whole_file
from textling.text.progress import progress_bar
from textling.training.loop import _has_fast_bfloat16, best_device
from textling.training.pretrained import load_pretrained
from textling.training.stages import fingerprint

_SHARD_TEXTS = 20_000
_BATCH_TOKENS = 1024
_MOST_TOKENS = 48


class SentenceVectors:
    """The mean-pooled unit vectors of the encoder `name`, kept in shards under `cache` if one is given."""

    def __init__(self, name: str, cache: Path | None) -> None:
        self._name = name
        self._folder = cache and cache / f"vectors-{fingerprint(name)}"

    def __call__(self, texts: Sequence[str]) -> Tensor:
        """Shape (texts, size), in half precision."""
        keys = [int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest()) for text in texts]
        shards = [load_file(path) for path in sorted(self._folder.glob("*.safetensors"))] if self._folder else []
        known = {key for shard in shards for key in shard["keys"].tolist()}
        missing = [(key, text) for key, text in dict(zip(keys, texts, strict=True)).items() if key not in known]
        if missing:
            with progress_bar("Encoding with the teacher", len(missing)) as advance:
                for start in range(0, len(missing), _SHARD_TEXTS):
                    shards.append(self._new_shard(missing[start : start + _SHARD_TEXTS]))
                    advance(len(shards[-1]["keys"]))
        row_of = {key: row for row, key in enumerate(torch.cat([shard["keys"] for shard in shards]).tolist())}
        return torch.cat([shard["vectors"] for shard in shards])[[row_of[key] for key in keys]]

    @cached_property
    def _encoder(self) -> tuple[Any, Any]:
        tokenizer, model = load_pretrained(self._name)
        device = best_device()
        return tokenizer, model.to(device, torch.bfloat16 if _has_fast_bfloat16(device) else torch.float32)

    def _new_shard(self, entries: Sequence[tuple[int, str]]) -> dict[str, Tensor]:
        tokenizer, model = self._encoder
        pieces = tokenizer([text for _, text in entries], truncation=True, max_length=_MOST_TOKENS)["input_ids"]
        by_length = defaultdict(list)
        for row, ids in enumerate(pieces):
            by_length[len(ids)].append(row)
        vectors = torch.zeros(len(entries), model.config.hidden_size, dtype=torch.float16)
        with torch.no_grad():
            for length, alike in by_length.items():
                for rows in torch.tensor(alike).split(_BATCH_TOKENS // length):
                    states = model(input_ids=torch.tensor([pieces[row] for row in rows.tolist()], device=model.device))
                    vectors[rows] = functional.normalize(states.last_hidden_state.float().mean(dim=1)).half().cpu()
        shard = {"keys": torch.tensor([key for key, _ in entries]), "vectors": vectors}
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            with whole_file(self._folder / f"{fingerprint(shard['keys'])}.safetensors") as file:
                file.write(save(shard))
        return shard
