"""Demand without events: habit, holidays, conditions and weather."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np

from letout.core.errors import InputError
from letout.core.series import HOUR
from letout.features.grid import Grid, wall_hours
from letout.features.holidays import days_of
from letout.features.known import Known
from letout.features.sensors import dead_cells
from letout.forecasting.habitual import Habits, Noise, are_whole, usual_week
from letout.forecasting.shapes import HOURS_AFTER, HOURS_BEFORE, TICKS_PER_HOUR, Windows
from letout.forecasting.weather_effect import TERMS, carried_forward, fit_weather, weather_terms

FEWEST_DAYS = 14
HISTORY_CELLS = 72_000
SHORTEST_HISTORY, LONGEST_HISTORY = 750, 3650
FOOTPRINT_TICKS = np.arange(-HOURS_BEFORE * TICKS_PER_HOUR, HOURS_AFTER * TICKS_PER_HOUR)
SUNDAY = 6


class Record:
    """A site's recent years on a grid that reaches to `until`, before any model is applied."""

    def __init__(self, known: Known, until: datetime, since: datetime | None = None) -> None:
        series = known.counts.values
        measured = np.flatnonzero(series.notna().to_numpy())
        if (days := len(measured) * known.counts.step / HOUR / 24) < FEWEST_DAYS:
            raise InputError(
                f"{known.site.counts or known.site.id}: only {int(days)} days of counts before "
                f"{known.origin:%Y-%m-%d %H:%M}, and a forecast needs {FEWEST_DAYS}. "
                "Add earlier counts, or choose a later time"
            )
        self.known, self.counts_end = known, series.index[measured[-1]] + known.counts.step
        reach = timedelta(
            int(np.clip(HISTORY_CELLS * known.counts.step / HOUR / 24, SHORTEST_HISTORY, LONGEST_HISTORY))
        )
        first = max(series.index[measured[0]], min(self.counts_end - reach, since or self.counts_end))
        self.grid = grid = Grid.spanning(known.counts, first, max(until, self.counts_end) + timedelta(days=2))
        self.counts = grid.laid_out(known.counts)
        self.days = days_of(grid.first_day, grid.days, known.country, known.subdivision)
        self.weather, self.weather_known = weather_terms(known.weather, grid)
        self.conditions: dict[str, np.ndarray] = {}
        for condition in known.conditions:
            first_cell, last_cell = grid.cells_at(
                np.array([wall_hours(condition.start), wall_hours(condition.end) - 1e-3])
            )
            cells = slice(max(first_cell, 0), max(last_cell + 1, 0))
            if condition.leave_out:
                self.counts.flat[cells] = np.nan
            else:
                self.conditions.setdefault(condition.label, np.zeros(self.counts.shape, bool)).flat[cells] = True

    def windows(self, starts: np.ndarray) -> Windows:
        """Of the events that fall on the grid."""
        return Windows.around(starts[self.holds(starts)], self.grid)

    def holds(self, starts: np.ndarray) -> np.ndarray:
        cells = self.grid.cells_at(starts)
        return (cells >= 0) & (cells < self.grid.size - self.grid.per_day)

    def near_events(self, starts: np.ndarray, before: float, after: float) -> np.ndarray:
        windows = self.windows(starts)
        hours = windows.ticks / TICKS_PER_HOUR
        near = (hours + self.grid.cell_hours > -before) & (hours < after)
        return windows.summed(near).reshape(self.counts.shape) > 0


@dataclass(frozen=True, eq=False)
class BackgroundModel:
    usual: np.ndarray
    noise: Noise
    weather: np.ndarray  # a coefficient for each of TERMS
    like_sunday: float  # how far a holiday moves from its weekday's profile towards Sunday's
    footprint: np.ndarray  # the mean event's demand in a cell beginning at each of FOOTPRINT_TICKS

    @classmethod
    def first_guess(cls, record: Record, starts: np.ndarray, quantile: float = 0.5) -> "BackgroundModel":
        counts, free = record.counts, ~record.near_events(starts, 2, 6.5) & ~record.days.holiday[:, None]
        usual = usual_week(
            np.where(counts.any(axis=1, keepdims=True), counts, np.nan)
            if counts.shape[1] > 1 and np.nanmax(counts) > 0
            else counts,
            free,
            quantile,
        )
        whole = np.tile(usual, (len(counts) // 7, 1))
        # Two weeks in a row share their level, so their difference is noise alone.
        pairs = np.isfinite(counts[7:] + counts[:-7])
        pairs &= (free[7:] & free[:-7]) | ((pairs & free[7:] & free[:-7]).sum() < 7)
        pairs |= not pairs.any()
        later, earlier = (
            np.where(np.isnan(counts), whole, counts)[rows][pairs] for rows in (slice(7, None), slice(-7))
        )
        middle = (later + earlier) / 2
        noise = Noise.fit(later, middle)
        noise = replace(noise, counting=2 * noise.counting, relative=2 * noise.relative)
        footprint = np.where(
            (FOOTPRINT_TICKS >= -2 * TICKS_PER_HOUR) & (FOOTPRINT_TICKS < 6.5 * TICKS_PER_HOUR), np.inf, 0
        )
        return cls(usual, noise, np.zeros(len(TERMS)), 0.7, footprint + (np.inf if counts.shape[1] == 1 else 0))


class Background:
    """A record as a background model reads it."""

    def __init__(self, record: Record, model: BackgroundModel, starts: np.ndarray) -> None:
        self.record, self.model, self.grid = record, model, record.grid
        usual = np.tile(model.usual, (self.grid.days // 7, 1))
        self.dead = dead_cells(record.counts.ravel(), usual.ravel(), self.grid.cell_hours).reshape(usual.shape)
        for cells in record.conditions.values():
            self.dead &= ~cells
        self.counts = np.where(self.dead, np.nan, record.counts)
        measured = ~np.isnan(self.counts)
        self.last_day = int(np.flatnonzero(measured.any(axis=1)).max(initial=0))
        windows = record.windows(starts)
        crowds = windows.summed(model.footprint.take(windows.ticks - FOOTPRINT_TICKS[0], mode="clip")).reshape(
            usual.shape
        )
        # How surely a cell shows habit alone. It is never zero, since a theatre may play every night.
        self.clear = measured / (
            1 + np.minimum(2 * crowds / np.tile(model.noise.sigma(model.usual), (self.grid.days // 7, 1)), 30) ** 2
        )
        self.without_crowds = np.where(measured, self.counts - np.where(np.isinf(crowds), 0, crowds), 0)
        self.weather_factor = np.exp(record.weather @ model.weather)[:, None]
        self.weights = self.clear * np.where(record.days.holiday, 0.02, 1)[:, None]
        for cells in record.conditions.values():
            self.weights[cells] *= 0.001
        self.habits = Habits.follow(self.without_crowds / self.weather_factor, self.weights, model.usual, model.noise)

    def ordinary(self, days: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Demand on `days` had they no holiday, condition, weather or event, as foreseen from the days `last`."""
        return np.maximum(self.habits.weekday_profile(days, last) * self.habits.scale(days, last), 0)

    def with_holidays(self, days: np.ndarray, last: np.ndarray) -> np.ndarray:
        demand = self.ordinary(days, last)
        rows = self.record.days.holiday[days] & (days % 7 < 5)
        sunday = self.habits.weekday_profile(SUNDAY, last[rows]) * self.habits.scale(days[rows], last[rows])
        demand[rows] += self.model.like_sunday * (np.maximum(sunday, 0) - demand[rows])
        return demand

    def habitual(self, days: np.ndarray, last: np.ndarray) -> np.ndarray:
        demand = self.with_holidays(days, last)
        for label, factor in self.condition_factors.items():
            demand[self.record.conditions[label][days]] *= factor
        return demand

    def weather_ahead(self, days: np.ndarray, last: np.ndarray, forecast: bool) -> np.ndarray:
        """The weather's factor on `days`: from their own weather if a `forecast` gives it, or else carried forward."""
        known = np.maximum.accumulate(np.where(self.record.weather_known, np.arange(self.grid.days), 0))
        source = known[days if forecast else np.maximum(last, 0)]
        return np.exp(carried_forward(self.record.weather, days, source) @ self.model.weather)[:, None]

    @cached_property
    def condition_factors(self) -> dict[str, float]:
        """What each condition did to demand when it held before."""
        if not self.record.conditions:
            return {}
        rows = np.arange(self.grid.days)
        expected = self.clear * self.with_holidays(rows, rows - 1) * self.weather_factor
        seen, prior = self.clear * self.without_crowds, 0.05 * self.model.usual.sum() / 7 + 1e-9
        return {
            label: float(max(seen[cells].sum() + prior, 0) / (expected[cells].sum() + prior))
            for label, cells in self.record.conditions.items()
        }

    @cached_property
    def expected(self) -> np.ndarray:
        """Each day's demand without events, from the days before it and its own weather."""
        rows = np.arange(self.grid.days)
        return self.habitual(rows, np.minimum(rows - 1, self.last_day)) * self.weather_factor

    @property
    def excess(self) -> np.ndarray:
        return self.counts - self.expected

    @cached_property
    def sigma(self) -> np.ndarray:
        return self.model.noise.sigma(self.expected)

    def refined(self, footprint: np.ndarray) -> BackgroundModel:
        """The model again, now that ordinary cells can be told from the others."""
        rows, model = np.arange(self.grid.days), self.model
        plain = self.weights > 0.5 * self.weights.max()
        noise = Noise.fit(self.counts[plain], self.expected[plain])
        if are_whole(self.counts[plain]):
            # Whole counts vary as Poisson's at least, though the fit finds less where most slots are empty.
            noise = replace(noise, counting=max(noise.counting, 1))
        unscaled = self.expected / self.weather_factor
        limit = 3 * noise.sigma(self.expected)
        seen = np.minimum(self.without_crowds, self.expected + limit)
        weather = fit_weather(
            self.record.weather, (self.weights * seen).sum(axis=1), (self.weights * unscaled).sum(axis=1)
        )
        ordinary = self.ordinary(rows, rows - 1) * self.weather_factor
        change = (self.with_holidays(rows, rows - 1) * self.weather_factor - ordinary) / model.like_sunday
        trust = self.clear / noise.sigma(np.maximum(ordinary, ordinary + change)) ** 2
        evidence = (trust * change**2).sum()
        holidays = (self.record.days.holiday & self.clear.any(axis=1)).sum()
        found = (trust * change * (self.without_crowds - ordinary)).sum() / (evidence + 1e-9)
        like_sunday = float(np.clip((holidays * found + 0.7) / (holidays + 1), 0.05, 1))
        return BackgroundModel(model.usual, noise, weather, like_sunday, footprint)
