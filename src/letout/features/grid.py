"""Counts laid out by service day and time of day, since habits follow the wall clock."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from letout.core.clock import SERVICE_DAY_START
from letout.core.series import HOUR, Counts

EPOCH = datetime(1970, 1, 5)  # a Monday, so that a day's number modulo 7 is its weekday


def wall_hours(moment: datetime) -> float:
    """Hours since the epoch on the local clock."""
    return (moment.replace(tzinfo=None) - EPOCH).total_seconds() / 3600


def day_numbers(days: pd.DatetimeIndex) -> np.ndarray:
    return (days.to_numpy().astype("datetime64[D]") - np.datetime64(EPOCH, "D")).astype(int)


@dataclass(frozen=True)
class Grid:
    """Whole weeks of cells. Row 0 is a Monday, and a cell's number is `row * per_day + column`."""

    first_day: int
    days: int
    per_day: int
    day_start: float  # the hour at which a row begins

    @classmethod
    def spanning(cls, counts: Counts, first: datetime, last: datetime) -> "Grid":
        per_day = round(24 * HOUR / counts.step)
        hours, anchor = 24 / per_day, wall_hours(counts.values.index[0])
        wanted = SERVICE_DAY_START / HOUR
        day_start = anchor % 24 if per_day == 1 else round(wanted - round(wanted - anchor, 6) % hours, 6)
        first_day, last_day = (int((wall_hours(moment) - day_start) // 24) for moment in (first, last))
        first_day -= first_day % 7
        return cls(first_day, (last_day - first_day) // 7 * 7 + 7, per_day, day_start)

    @property
    def cell_hours(self) -> float:
        return 24 / self.per_day

    @property
    def size(self) -> int:
        return self.days * self.per_day

    @property
    def start(self) -> float:
        return self.first_day * 24 + self.day_start

    def cells_at(self, hours: np.ndarray | float) -> np.ndarray:
        return np.floor((np.asarray(hours) - self.start) / self.cell_hours + 1e-6).astype(int)

    def cells(self, slots: pd.DatetimeIndex) -> np.ndarray:
        return self._cells_on(slots.tz_localize(None).to_numpy())

    def _cells_on(self, clock: np.ndarray) -> np.ndarray:
        return self.cells_at((clock - np.datetime64(EPOCH)) / np.timedelta64(1, "h"))

    def hours(self, cells: np.ndarray) -> np.ndarray:
        return self.start + cells * self.cell_hours

    def laid_out(self, counts: Counts) -> np.ndarray:
        """The hour that the clocks skip is blank, and the hour that they repeat is the mean of its passes."""
        cells, measured = self._cells_on(counts.clock), counts.values.to_numpy(float)
        keep = (cells >= 0) & (cells < self.size) & ~np.isnan(measured)
        cells = cells[keep]
        with np.errstate(invalid="ignore"):
            means = np.bincount(cells, measured[keep], self.size) / np.bincount(cells, minlength=self.size)
        return means.reshape(self.days, self.per_day)
