"""A hotspot with the hours around it, in bins, so that sharing it costs the same at any step and length."""

from functools import cached_property

import numpy as np

from letout.analysis.explain.hindsight import Hindsight

BIN_HOURS = 0.5
MOST_BINS = 150
MARGIN_HOURS = 6


class Scene:
    def __init__(self, view: Hindsight, run: slice) -> None:
        self.view, self.run = view, run
        hours = view.grid.cell_hours
        width = max(round(BIN_HOURS / hours), -((run.start - run.stop) // MOST_BINS), 1)
        margin = int(MARGIN_HOURS / hours)
        self.slots = slice(max(run.start - margin, 0), min(run.stop + margin, len(view.slots)))
        before = np.arange(run.start - width, self.slots.start, -width)
        firsts = [self.slots.start], before, np.arange(run.start, run.stop, width)
        edges = np.unique(np.concatenate([*firsts, np.arange(run.stop, self.slots.stop, width)]))
        self._edges, self._measured = edges - self.slots.start, ~np.isnan(view.observed[self.slots])
        self._lengths = np.diff(edges, append=self.slots.stop)
        self.hours = (self._edges + self._lengths / 2) * hours
        self._counted = self.binned(np.ones(len(self._measured)))
        self.inside = (edges >= run.start) & (edges < run.stop) & (self._counted > 0)
        self.excess = self.binned(view.observed[self.slots] - view.habitual[self.slots])

    def binned(self, by_slot: np.ndarray) -> np.ndarray:
        """Summed over the slots that were measured."""
        return np.add.reduceat(np.where(self._measured, by_slot, 0), self._edges, axis=-1)

    def in_run(self, by_bin: np.ndarray) -> np.ndarray:
        """Back to the hotspot's own slots."""
        each = by_bin / np.maximum(self._counted, 1)
        by_slot = np.repeat(each, self._lengths) * self._measured
        return by_slot[self.run.start - self.slots.start : self.run.stop - self.slots.start]

    @cached_property
    def apart(self) -> np.ndarray:
        """Hours between each pair of bins."""
        return abs(self.hours[:, None] - self.hours)

    def wandering(self, spread: np.ndarray, hours: float) -> np.ndarray:
        """The covariance of something that strays by `spread` in each bin, and keeps its course for some `hours`."""
        return np.outer(spread, spread) * np.exp(-self.apart / hours)

    def blur(self, hours: float) -> np.ndarray:
        """A matrix that averages each bin with its neighbours."""
        weights = np.exp(-0.5 * (self.apart / hours) ** 2)
        return weights / weights.sum(axis=1, keepdims=True)

    @cached_property
    def noise(self) -> np.ndarray:
        """The covariance of ordinary demand."""
        view = self.view
        sigma = view.noise.sigma(view.expected[self.slots])
        summed, fleeting = self.binned(sigma), view.scatter.fleeting * self.binned(sigma**2)
        # A bin in which nothing was measured holds zero of everything, and needs only to be invertible.
        fleeting[summed == 0] = 1
        return np.diag(fleeting) + np.outer(summed, summed) * view.scatter.between(self.apart)
