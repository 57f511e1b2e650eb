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
