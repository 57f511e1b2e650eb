"""What was posted in each zone and slot, as numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

TOPICS = 16
# The slots back that each group of inputs adds up.
WINDOWS = ((0,), (1,), (2,), (3, 4, 5))

Embed = Callable[[Sequence[str]], np.ndarray]


@dataclass(frozen=True, eq=False)
class Talk:
    inputs: sparse.csr_array  # a row for each slot and zone, in that order
    usual: np.ndarray  # each zone's mean row
    volume: np.ndarray  # each zone's posts

    @classmethod
    def silent(cls, slots: int, zones: int) -> "Talk":
        return cls(sparse.csr_array((slots * zones, 0)), np.zeros((zones, 0)), np.zeros(zones))

    def at(self, cells: np.ndarray) -> np.ndarray:
        return self.inputs[cells].toarray() - self.usual[cells % len(self.usual)]

    def effect(self, weights: np.ndarray) -> np.ndarray:
        """By slot and zone."""
        return (self.inputs @ weights).reshape(-1, len(self.usual)) - self.usual @ weights


def talk_of(posts: pd.DataFrame, counts: pd.DataFrame, embed: Embed) -> Talk:
    """`posts` has `time`, `zone` and `text`. Each adds 1, and its text's principal components, to its cell."""
    (slots, zones), edges = counts.shape, counts.index.as_unit("ns").asi8
    times = pd.DatetimeIndex(posts["time"]).as_unit("ns").asi8
    slot = np.searchsorted(np.r_[edges, 2 * edges[-1] - edges[-2]], times, side="right") - 1
    zone = counts.columns.get_indexer(posts["zone"])
    kept = (slot >= 0) & (slot < slots) & (zone >= 0)
    if not kept.any():
        return Talk.silent(slots, zones)
    codes, texts = pd.factorize(posts["text"][kept])
    vectors = embed(list(texts)).astype(float)
    vectors -= vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -TOPICS:]
    rows = sparse.csr_array(np.column_stack([np.ones(len(texts)), vectors @ axes])[codes])
    windows = []
    for window in WINDOWS:
        cells = ((slot[kept] + np.array(window)[:, None]) * zones + zone[kept]).ravel()
        inside, post = cells < slots * zones, np.tile(np.arange(len(codes)), len(window))
        placing = sparse.csr_array((np.ones(inside.sum()), (cells[inside], post[inside])), (slots * zones, len(codes)))
        windows.append(placing @ rows)
    inputs = sparse.hstack(windows, format="csr")
    cells = np.arange(slots * zones)
    usual = sparse.csr_array((np.full(len(cells), 1 / slots), (cells % zones, cells))) @ inputs
    return Talk(inputs, usual.toarray(), np.bincount(zone[kept], minlength=zones).astype(float))
