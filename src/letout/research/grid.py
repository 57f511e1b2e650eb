"""Counts on a regular wall-clock grid, which is what most forecasting methods expect."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from letout.core.errors import InputError
from letout.core.series import DAY
from letout.features.known import Known

PROFILE_WEEKS = 8


@dataclass(frozen=True)
class Grid:
    """Naive local times: the autumn's repeated hour is there once, and the spring's skipped one is blank."""

    past: pd.Series
    future: pd.DatetimeIndex  # from the end of the counts, however late they are, to the last slot asked for
    step: pd.Timedelta

    @classmethod
    def of(cls, known: Known, days: int, slots: pd.DatetimeIndex | None = None) -> "Grid":
        """The last `days` up to the latest measured slot."""
        step, values = known.counts.step, known.counts.values
        measured = np.flatnonzero(values.notna())
        if not len(measured):
            raise InputError(f"{known.site.name} has no counts before {known.origin:%Y-%m-%d}: test on later days")
        recent = values.iloc[: measured[-1] + 1].iloc[-(days * DAY // step) :].tz_localize(None)
        recent = recent[~recent.index.duplicated()].sort_index()
        end = recent.index[-1]
        times = pd.date_range(end=end, periods=len(recent), freq=step)
        last = end if slots is None else slots.tz_localize(None).max() + step / 2
        past = recent.reindex(times, method="nearest", tolerance=step / 2)
        return cls(past, pd.date_range(end + step, last, freq=step), step)

    @property
    def day(self) -> int:
        return max(1, round(DAY / self.step))

    @property
    def week(self) -> int:
        return max(1, round(7 * DAY / self.step))

    @property
    def times(self) -> pd.DatetimeIndex:
        return self.past.index.append(self.future)

    def earlier_weeks(self, weeks: int) -> np.ndarray:
        """A row for each of `times`: that slot in the latest weeks before it that have counts, newest first."""
        known = len(self.past)
        rows = np.arange(known + len(self.future))
        skipped = np.maximum(rows - known, 0) // self.week
        earlier = rows[:, None] - self.week * (skipped[:, None] + np.arange(1, weeks + 1))
        return np.where(earlier >= 0, self.past.to_numpy()[np.maximum(earlier, 0)], np.nan)

    def weekly_mean(self, weights: np.ndarray | None = None) -> np.ndarray:
        """For each of `times`, the weighted mean of its earlier weeks, or of all counts where there are none."""
        weights = np.ones(PROFILE_WEEKS) if weights is None else weights
        earlier = self.earlier_weeks(len(weights))
        total = np.isfinite(earlier) @ weights
        fallback = np.full(len(total), self.past.mean())
        return np.divide(np.nan_to_num(earlier) @ weights, total, out=fallback, where=total > 0)

    def filled(self) -> pd.Series:
        """The past with its blanks estimated, for methods that cannot take any."""
        return self.past.where(self.past.notna(), self.weekly_mean()[: len(self.past)])

    def at(self, slots: pd.DatetimeIndex, forecast: np.ndarray) -> np.ndarray:
        """The rows for `slots` of a forecast of `future`."""
        return np.maximum(forecast[self.future.get_indexer(slots.tz_localize(None), method="nearest")], 0)
