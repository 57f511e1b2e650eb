"""The event half of the additive model: posterior draws of any event's crowd, from the ones remembered."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from letout.features.traits import Traits
from letout.forecasting.hierarchy import POINTS, Hierarchy, Posterior
from letout.forecasting.likeness import likeness, self_likeness
from letout.forecasting.memory import Memory
from letout.forecasting.shapes import Crowds, Windows
from letout.forecasting.timing import PRIOR_SPREAD, Pairs, TimingModel

# Between a site's events, until it has had some: of the root of the relative size, and of the length in hours.
SIZE_VARIANCE, LENGTH_VARIANCE = 0.15, 0.6


@dataclass(frozen=True, eq=False)
class CrowdModel:
    sizes: Hierarchy
    overruns: Hierarchy
    timing: TimingModel

    @classmethod
    def fit(cls, memory: Memory) -> "CrowdModel":
        overruns, past = Hierarchy.fit(memory.overruns, LENGTH_VARIANCE), memory.traits
        lengths = memory.prior.lengths(past) + Posterior(overruns, memory.overruns).foreseen
        pairs = _pairs(memory, lengths, past, lengths, memory.alike, np.searchsorted(past.day, past.day))
        timing = TimingModel.fit(pairs, memory.measured.crowds.letout, lengths, memory.measured.clarity)
        return cls(Hierarchy.fit(memory.sizes, SIZE_VARIANCE), overruns, timing)


@dataclass(frozen=True, eq=False)
class Draws:
    """Equally likely crowds for some events."""

    traits: Traits
    windows: Windows
    crowds: Crowds
    curves: np.ndarray  # by event, draw and cell
    chances: np.ndarray  # that each is like each remembered event
    alike: np.ndarray  # by way, event and remembered event; zero for those that had not yet happened
    lookalike: np.ndarray  # the demand seen around those, by event and cell


class Drawer:
    def __init__(self, memory: Memory, model: CrowdModel) -> None:
        self._memory, self._timing = memory, model.timing
        self._sizes, self._overruns = Posterior(model.sizes, memory.sizes), Posterior(model.overruns, memory.overruns)

    def draw(self, traits: Traits, last: np.ndarray, draws: int) -> Draws:
        """Crowds for `traits`, each foreseen from the events up to its day in `last`."""
        memory, timing, past = self._memory, self._timing, self._memory.measured.crowds
        grid, levels = memory.background.grid, memory.levels_on(last)
        visible = np.searchsorted(memory.traits.day - grid.first_day, last, side="right")
        alike, itself = likeness(traits, levels, memory.traits, memory.levels), self_likeness(traits, levels)
        luck = _stratified(traits.seed, draws)

        mean, spread = self._sizes.predict(alike, itself, visible)
        values = mean[:, None] + spread[:, None] * np.interp(luck[0], POINTS, self._sizes.hierarchy.surprises)
        sizes = memory.sizes_from(traits, values) * (luck[3] < traits.probability[:, None])

        lengths = memory.prior.lengths(traits) + self._overruns.predict(alike, itself, visible)[0]
        past_lengths = memory.prior.lengths(memory.traits) + self._overruns.foreseen
        pairs = _pairs(memory, past_lengths, traits, lengths, alike, visible)
        chances = timing.chances(pairs)
        # The column after the past events stands for being like none of them.
        picks = [np.searchsorted(np.cumsum(row), points) for row, points in zip(chances, luck[1], strict=True)]
        like = np.array(picks, int).reshape(-1, draws)
        letouts = np.take_along_axis(np.column_stack([past.letout + timing.shifts(pairs), lengths]), like, axis=1)
        blur = np.where(like == len(past.size), PRIOR_SPREAD, 0.8 * timing.blur) * np.where(traits.timed, 1, 2)[:, None]
        crowds = Crowds(
            sizes,
            np.append(past.arriving, memory.prior.arriving)[like],
            np.clip(letouts + blur * logit(luck[2]), 0.5, 12),
            np.append(past.width, 2)[like],
        )
        windows, happened = Windows.around(traits.start, grid), np.arange(len(past.size)) < visible[:, None]
        curves = windows.curves(crowds, memory.arrival)
        return Draws(traits, windows, crowds, curves, chances, alike * happened, chances @ memory.measured.excess)


def _pairs(
    memory: Memory, past_lengths: np.ndarray, new: Traits, lengths: np.ndarray, alike: np.ndarray, visible: np.ndarray
) -> Pairs:
    usable = memory.measured.clarity * (np.arange(len(memory.traits)) < visible[:, None])
    later = np.clip(new.clock[:, None] - memory.traits.clock, -2, 2)
    return Pairs(alike, *(values.astype(np.float32) for values in (usable, later, lengths[:, None] - past_lengths)))


def _stratified(seeds: np.ndarray, draws: int) -> np.ndarray:
    """Four sets of evenly spread chances for each event, in an order of its own."""
    even = np.tile((np.arange(draws) + 0.5) / draws, (4, 1))
    shuffled = [np.random.default_rng(seed).permuted(even, axis=1) for seed in seeds]
    return np.reshape(shuffled, (len(seeds), 4, draws)).swapaxes(0, 1)
