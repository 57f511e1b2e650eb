"""The event half of the additive model: past crowds as measured, and posterior draws of any event's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logit

from letout.features.traits import Traits
from letout.forecasting.background import FOOTPRINT_TICKS, Background
from letout.forecasting.likeness import likeness
from letout.forecasting.measuring import measure
from letout.forecasting.priors import Prior
from letout.forecasting.shapes import TICKS_PER_HOUR, Crowds, Windows
from letout.forecasting.sizes import POINTS, SizeModel
from letout.forecasting.timing import PRIOR_SPREAD, Pairs, TimingModel

REMEMBERED = 700
# How much of the difference between events is left to explain once attendance is known.
BEYOND_ATTENDANCE = 0.5


@dataclass(frozen=True, eq=False)
class CrowdModel:
    sizes: SizeModel
    timing: TimingModel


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


class Memory:
    """The site's latest events whose crowds were counted."""

    def __init__(self, background: Background, traits: Traits, prior: Prior, arrival: int) -> None:
        self.background, self.prior, self.arrival = background, prior, arrival
        grid = background.grid
        self.daily_demand = float(background.expected[background.last_day].sum()) + background.model.noise.floor
        listed = traits.attendance[traits.attendance > 0]
        self.usual_attendance = background.record.known.site.usual_attendance or (
            np.median(listed) if len(listed) > 1 else np.nan
        )
        cells = grid.cells_at(traits.start)
        rows = np.flatnonzero((cells >= 0) & (cells < (background.last_day + 1) * grid.per_day))[-REMEMBERED:]
        windows, lengths = Windows.around(traits.start[rows], grid), prior.lengths(traits)[rows]
        excess, sigma = background.counts - background.expected, background.model.noise.sigma(background.expected)
        sizes = prior.size * self.daily_demand * self._relative_sizes(traits)[rows]
        found = measure(windows, excess.ravel(), sigma.ravel(), lengths, sizes, arrival)
        hours = windows.ticks / TICKS_PER_HOUR
        core = (hours + grid.cell_hours > -1) & (hours < lengths[:, None] + 2)
        counted = (core & np.isfinite(excess.ravel()[windows.cells])).sum(axis=1) >= 0.85 * core.sum(axis=1)
        self.traits, self.windows, self.measured = traits[rows[counted]], windows[counted], found[counted]
        self.levels = self._levels(self.traits.day - grid.first_day - 1)
        # The guess counts for little beside one measured event, as it can be out by a factor of ten.
        guess, sizes = prior.size * self.daily_demand, self.measured.crowds.size
        trust = len(sizes) / (len(sizes) + 0.5)
        self.unit = float(guess ** (1 - trust) * (sizes.sum() / max(len(sizes), 1) + 0.01 * guess) ** trust)
        roots, self._loading = np.sqrt(sizes / self.unit), self._loadings(self.traits)
        self._values = (roots - np.sqrt(self._relative_sizes(self.traits))) / self._loading
        self._errors = np.minimum(self.measured.error / self.unit / (2 * np.maximum(roots, 0.6)), 10) / self._loading

    def footprint(self) -> np.ndarray:
        """The mean event's demand at each offset from its start."""
        if self.background.grid.per_day == 1:
            return np.full(len(FOOTPRINT_TICKS), self.unit)
        vague = Crowds(*(np.array([value]) for value in (self.unit, self.prior.arriving, 3.0, 3)))
        pooled = Crowds(
            *(np.append(getattr(self.measured.crowds, part), getattr(vague, part))[None] for part in vars(vague))
        )
        return (
            Windows(FOOTPRINT_TICKS[None], FOOTPRINT_TICKS[None], self.background.grid)
            .curves(pooled, self.arrival)[0]
            .mean(axis=0, dtype=float)
        )

    def fit(self) -> CrowdModel:
        pairs = self._pairs(self.traits, self._alike, np.searchsorted(self.traits.day, self.traits.day))
        return CrowdModel(
            SizeModel.fit(self._alike, self._values, self._errors),
            TimingModel.fit(pairs, self.measured.crowds.letout, self.prior.lengths(self.traits), self.measured.clarity),
        )

    def draw(self, model: CrowdModel, traits: Traits, last: np.ndarray, draws: int) -> Draws:
        """Crowds for `traits`, each foreseen from the events up to its day in `last`."""
        grid, levels = self.background.grid, self._levels(last)
        visible = np.searchsorted(self.traits.day - grid.first_day, last, side="right")
        alike = likeness(traits, levels, self.traits, self.levels)
        itself = np.concatenate(
            [
                np.diagonal(likeness(traits[s], levels[s], traits[s], levels[s]), 0, 1, 2)
                for s in (slice(n, n + 64) for n in range(0, max(len(traits), 1), 64))
            ],
            axis=1,
        )
        mean, spread = model.sizes.predict(
            model.sizes.factor(self._alike, self._errors), self._values, alike, itself, visible
        )
        luck = _stratified(traits.seed, draws)
        surprise = mean[:, None] + spread[:, None] * np.interp(luck[0], POINTS, model.sizes.surprises)
        roots = np.sqrt(self._relative_sizes(traits))[:, None] + self._loadings(traits)[:, None] * surprise
        size = self.unit * np.maximum(roots, 0) ** 2 * (luck[3] < traits.probability[:, None])

        pairs = self._pairs(traits, alike, visible)
        chances, past = model.timing.chances(pairs), self.measured.crowds
        # The column after the past events stands for being like none of them.
        like = np.array(
            [np.searchsorted(np.cumsum(row), points) for row, points in zip(chances, luck[1], strict=True)], int
        ).reshape(-1, draws)
        lengths = self.prior.lengths(traits)[:, None]
        letouts = np.take_along_axis(np.hstack([past.letout + model.timing.shifts(pairs), lengths]), like, axis=1)
        blur = (
            np.where(like == len(past.size), PRIOR_SPREAD, 0.8 * model.timing.blur)
            * np.where(traits.timed, 1, 2)[:, None]
        )
        crowds = Crowds(
            size,
            np.append(past.arriving, self.prior.arriving)[like],
            np.clip(letouts + blur * logit(luck[2]), 0.5, 12),
            np.append(past.width, 2)[like],
        )
        windows = Windows.around(traits.start, grid)
        happened = np.arange(len(past.size)) < visible[:, None]
        return Draws(
            traits,
            windows,
            crowds,
            windows.curves(crowds, self.arrival),
            chances,
            alike * happened,
            chances @ self.measured.excess,
        )

    @cached_property
    def _alike(self) -> np.ndarray:
        return likeness(self.traits, self.levels, self.traits, self.levels)

    def _pairs(self, traits: Traits, alike: np.ndarray, visible: np.ndarray) -> Pairs:
        usable = self.measured.clarity * (np.arange(len(self.traits)) < visible[:, None])
        later = np.clip(traits.clock[:, None] - self.traits.clock, -2, 2)
        longer = self.prior.lengths(traits)[:, None] - self.prior.lengths(self.traits)
        return Pairs(alike, *(values.astype(np.float32) for values in (usable, later, longer)))

    def _levels(self, days: np.ndarray) -> np.ndarray:
        return self.background.habits.levels[np.clip(days, 0, self.background.last_day).astype(int), 2]

    def _relative_sizes(self, traits: Traits) -> np.ndarray:
        by_attendance = traits.attendance / self.usual_attendance
        return np.where(np.isnan(by_attendance), self.prior.type_sizes[traits.type], by_attendance)

    def _loadings(self, traits: Traits) -> np.ndarray:
        by_attendance = np.sqrt(traits.attendance / self.usual_attendance)
        return np.where(np.isnan(by_attendance), 1, BEYOND_ATTENDANCE * np.maximum(by_attendance, 0.05))


def _stratified(seeds: np.ndarray, draws: int) -> np.ndarray:
    """Four sets of evenly spread chances for each event, in an order of its own."""
    even = np.tile((np.arange(draws) + 0.5) / draws, (4, 1))
    shuffled = [np.random.default_rng(seed).permuted(even, axis=1) for seed in seeds]
    return np.reshape(shuffled, (len(seeds), 4, draws)).swapaxes(0, 1)
