"""A site's latest events, with their crowds as the counts show them."""

from functools import cached_property

import numpy as np

from letout.features.traits import Traits
from letout.forecasting.background import FOOTPRINT_TICKS, Background
from letout.forecasting.hierarchy import Readings
from letout.forecasting.likeness import likeness
from letout.forecasting.measuring import measure
from letout.forecasting.priors import Prior
from letout.forecasting.shapes import TICKS_PER_HOUR, Crowds, Windows

REMEMBERED = 600
# How much of the difference between events is left to explain once attendance is known.
BEYOND_ATTENDANCE = 0.5
CLEAR_LETOUT_ERROR = 0.25


class Memory:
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
        excess, guess = background.excess.ravel(), prior.size * self.daily_demand
        sizes = guess * self._relative_sizes(traits)[rows]
        found = measure(windows, excess, background.sigma.ravel(), lengths, sizes, arrival)
        hours = windows.ticks / TICKS_PER_HOUR
        core = (hours + grid.cell_hours > -1) & (hours < lengths[:, None] + 2)
        counted = (core & np.isfinite(excess[windows.cells])).sum(axis=1) >= 0.85 * core.sum(axis=1)
        self.traits, self.windows, self.measured = traits[rows[counted]], windows[counted], found[counted]
        self.levels = self.levels_on(self.traits.day - grid.first_day - 1)
        # The guess counts for little beside one measured event, as it can be out by a factor of ten.
        sizes = self.measured.crowds.size
        trust = len(sizes) / (len(sizes) + 0.5)
        self.unit = float(guess ** (1 - trust) * (sizes.sum() / max(len(sizes), 1) + 0.01 * guess) ** trust)

    @cached_property
    def alike(self) -> np.ndarray:
        return likeness(self.traits, self.levels, self.traits, self.levels)

    @property
    def sizes(self) -> Readings:
        """As square roots, on which small and large crowds are about equally hard to foresee."""
        roots, loadings = np.sqrt(self.measured.crowds.size / self.unit), self._loadings(self.traits)
        errors = np.minimum(self.measured.error / self.unit / (2 * np.maximum(roots, 0.6)), 10)
        return Readings(
            self.traits.start,
            self.alike,
            (roots - np.sqrt(self._relative_sizes(self.traits))) / loadings,
            errors / loadings,
        )

    def sizes_from(self, traits: Traits, values: np.ndarray) -> np.ndarray:
        """Back from the scale of `sizes`, with a row of values for each event."""
        roots = np.sqrt(self._relative_sizes(traits))[:, None] + self._loadings(traits)[:, None] * values
        return self.unit * np.maximum(roots, 0) ** 2

    @property
    def overruns(self) -> Readings:
        """Hours by which each let-out came later than its listing or type suggests."""
        errors = CLEAR_LETOUT_ERROR / np.maximum(self.measured.clarity * self.traits.timed, 0.02)
        return Readings(
            self.traits.start, self.alike, self.measured.crowds.letout - self.prior.lengths(self.traits), errors
        )

    def footprint(self) -> np.ndarray:
        """The mean event's demand at each offset from its start."""
        grid = self.background.grid
        if grid.per_day == 1:
            return np.full(len(FOOTPRINT_TICKS), self.unit)
        vague = (self.unit, self.prior.arriving, 3.0, 3)
        measured = vars(self.measured.crowds).values()
        pooled = Crowds(*(np.append(part, guess)[None] for part, guess in zip(measured, vague, strict=True)))
        windows = Windows(FOOTPRINT_TICKS[None], FOOTPRINT_TICKS[None], grid)
        return windows.curves(pooled, self.arrival)[0].mean(axis=0, dtype=float)

    def levels_on(self, days: np.ndarray) -> np.ndarray:
        return self.background.habits.levels[np.clip(days, 0, self.background.last_day).astype(int), 2]

    def _relative_sizes(self, traits: Traits) -> np.ndarray:
        by_attendance = traits.attendance / self.usual_attendance
        return np.where(np.isnan(by_attendance), self.prior.type_sizes[traits.type], by_attendance)

    def _loadings(self, traits: Traits) -> np.ndarray:
        by_attendance = np.sqrt(traits.attendance / self.usual_attendance)
        return np.where(np.isnan(by_attendance), 1, BEYOND_ATTENDANCE * np.maximum(by_attendance, 0.05))
