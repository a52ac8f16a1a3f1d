"""The paper's emoji step: from the bucket of a reply's emotion, the emoji nearest to its sentence embedding."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from textling.reply.model import Floats

EMOJI_SPACE = "emoji_space.npz"


@dataclass(frozen=True, eq=False)
class EmojiSpace:
    """Words and emoji in one space.

    Attributes:
        words: [vocabulary, width]; each word's vector times its weight a / (a + frequency), after Arora et al.
        common: [width]; the direction that all sentences share, of unit length.
        emoji: Each emoji's unit vector, trained from its descriptions as emoji2vec is.
    """

    words: Floats
    common: Floats
    emoji: dict[str, Floats]

    @classmethod
    def load(cls, path: Path) -> "EmojiSpace":
        """Read what `save` wrote."""
        with np.load(path, allow_pickle=False) as saved:
            return cls(saved["words"], saved["common"], dict(zip(saved["names"].tolist(), saved["emoji"], strict=True)))

    def save(self, path: Path) -> None:
        """Write an .npz file."""
        names, vectors = list(self.emoji), np.array(list(self.emoji.values()))
        np.savez(path, words=self.words.astype(np.float16), common=self.common, names=names, emoji=vectors)

    def sentence(self, ids: Sequence[int]) -> Floats:
        """The weighted mean of a sentence's word vectors, less the common direction."""
        mean = self.words[list(ids)].sum(axis=0, dtype=np.float32) / max(len(ids), 1)
        vector: Floats = mean - self.common * (mean @ self.common)
        return vector

    def nearest(self, ids: Sequence[int], bucket: Sequence[str], threshold: float) -> str | None:
        """The bucket's emoji with the highest cosine to the sentence, unless that is below `threshold`."""
        sentence = self.sentence(ids)
        cosines = np.array([self.emoji[emoji] for emoji in bucket]) @ sentence / max(np.linalg.norm(sentence), 1e-9)
        return bucket[int(cosines.argmax())] if cosines.max() >= threshold else None
