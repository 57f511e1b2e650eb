"""Text as vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from letout.nlp.models import answers


def embed(texts: Sequence[str], encoder: str, cache: Path | None) -> np.ndarray:
    """A unit row for each text, by a sentence-transformers model. `cache` is a folder."""
    if not len(texts):
        return np.zeros((0, 0), np.float32)
    rows = bytearray().join(answers("embed", encoder, texts, cache))
    return np.frombuffer(rows, "<f4").reshape(len(texts), -1)


class Encoder:
    """`embed` for one model and cache, with a memory: a backtest asks for the same texts every night."""

    def __init__(self, model: str, cache: Path | None) -> None:
        self._model, self._cache = model, cache
        self._known: dict[str, np.ndarray] = {}

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        lacking = [text for text in texts if text not in self._known]
        self._known.update(zip(lacking, embed(lacking, self._model, self._cache), strict=True))
        return np.array([self._known[text] for text in texts]) if len(texts) else np.zeros((0, 0), np.float32)
