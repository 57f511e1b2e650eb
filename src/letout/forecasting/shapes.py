"""The shape of a crowd in time: an arrival around the start, and a let-out."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from letout.features.grid import Grid

TICKS_PER_HOUR = 12
HOURS_BEFORE, HOURS_AFTER = 4, 13
# Hours from the start to the busiest moment of the let-out.
LETOUTS = np.arange(0.75, 11.1, 0.25)
# Hours over which it builds up. It takes longer to drain.
WIDTHS = np.array([0.15, 0.28, 0.5, 0.9, 1.6])
DRAIN = 1.4
# The arrival's busiest moment, and the hours over which it builds up.
ARRIVALS = tuple((peak, width) for peak in (-1.5, -1, -0.6, -0.3, 0, 0.5) for width in (0.4, 0.7, 1.1))
USUAL_ARRIVAL = ARRIVALS.index((-0.3, 0.7))
REACH = 48 * TICKS_PER_HOUR


@dataclass(frozen=True, eq=False)
class Crowds:
    """Crowds as measured (a value for each event) or as drawn (a row of values for each event)."""

    size: np.ndarray
    arriving: np.ndarray  # the share of it that is the arrival
    letout: np.ndarray  # hours after the start
    width: np.ndarray  # an index into WIDTHS


@dataclass(frozen=True, eq=False)
class Windows:
    """The cells that each event can reach."""

    cells: np.ndarray  # a row for each event; clipped to the grid
    ticks: np.ndarray  # from the event's start to each cell's
    grid: Grid

    @classmethod
    def around(cls, starts: np.ndarray, grid: Grid) -> "Windows":
        if grid.per_day == 1:
            first, length = grid.cells_at(starts), 1
        else:
            first = grid.cells_at(starts - HOURS_BEFORE)
            length = int(np.ceil((HOURS_BEFORE + HOURS_AFTER) / grid.cell_hours)) + 1
        cells = first[:, None] + np.arange(length)
        ticks = np.rint((grid.hours(cells) - starts[:, None]) * TICKS_PER_HOUR).astype(int)
        return cls(np.clip(cells, 0, grid.size - 1), ticks, grid)

    def __getitem__(self, rows: np.ndarray | slice) -> "Windows":
        return Windows(self.cells[rows], self.ticks[rows], self.grid)

    def summed(self, curves: np.ndarray) -> np.ndarray:
        """Each event's curve added into the grid's cells."""
        return np.bincount(self.cells.ravel(), curves.ravel(), self.grid.size).astype(float)

    def arrivals(self, arrival: int) -> np.ndarray:
        return _tables(self.grid.per_day)[0][arrival, self.ticks + REACH]

    def letouts(self, letout: np.ndarray, width: np.ndarray) -> np.ndarray:
        """Unit let-outs, by event, then by column of `letout`, then by cell."""
        table = _tables(self.grid.per_day)[1]
        offsets = width * table.shape[1] + REACH - np.rint(letout * TICKS_PER_HOUR).astype(int)
        return table.take(self.ticks[:, None, :] + offsets[:, :, None])

    def curves(self, crowds: Crowds, arrival: int) -> np.ndarray:
        """Extra demand by event, draw and cell."""
        size, arriving, letout, width = (
            values if values.ndim == 2 else values[:, None]
            for values in (crowds.size, crowds.arriving, crowds.letout, crowds.width)
        )
        coming, going = ((size * share).astype(np.float32)[..., None] for share in (arriving, 1 - arriving))
        return coming * self.arrivals(arrival)[:, None] + going * self.letouts(letout, width)


@lru_cache
def _tables(per_day: int) -> tuple[np.ndarray, np.ndarray]:
    """The share of each arrival and let-out that falls in a cell beginning at each tick."""
    if per_day == 1:
        return np.ones((len(ARRIVALS), 2 * REACH), np.float32), np.ones((len(WIDTHS), 2 * REACH), np.float32)
    hours = np.arange(-REACH, REACH) / TICKS_PER_HOUR
    fine = np.arange(-12, 12, 1 / 120)

    def shares(peak: float, rise: float, fall: float) -> np.ndarray:
        distance = np.where(fine < 0, fine / rise, fine / fall)
        cumulative = np.cumsum(np.exp(-0.6 * abs(distance) ** 1.5))
        before, after = (np.interp(hours + edge - peak, fine, cumulative) for edge in (0, 24 / per_day))
        return (after - before) / cumulative[-1]

    return (
        np.array([shares(peak, width, width / 2) for peak, width in ARRIVALS], np.float32),
        np.array([shares(0, width, min(DRAIN * width, width + 0.3)) for width in WIDTHS], np.float32),
    )
