"""The additive model's view of past days once their counts and weather are in. No forecast is made from it."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from letout.analysis.explain.own_shapes import OwnShapes
from letout.analysis.explain.scatter import Scatter
from letout.core.records import Event
from letout.features.known import Known
from letout.features.traits import INFERRED
from letout.forecasting.additive import Additive, Reading
from letout.forecasting.background import Record
from letout.forecasting.memory import REMEMBERED

# Read on either side of the period, to see what returns every year.
OTHER_YEARS = timedelta(days=2 * 366 + 14)
EVENTS_AT_ONCE = 32
# Weather that takes this much of demand away can empty a street, so zeros on that day and the next are believed.
SEVERE = 0.8


class Hindsight:
    """Arrays are by slot, which differ from the grid's cells on the nights when the clocks change."""

    def __init__(self, known: Known, start: datetime, end: datetime) -> None:
        known = replace(known, counts=known.counts.before(end + OTHER_YEARS))
        self.record = record = Record(known, end, since=start - OTHER_YEARS)
        self.reading = reading = Reading(record, Additive.fit(record))
        self.grid, self.background = grid, background = record.grid, reading.background
        self.noise = background.model.noise
        self.scatter = Scatter.fit(background)

        values = known.counts.values.iloc[-grid.size - 2 * grid.per_day :]
        cells = grid.cells(values.index)
        inside = (cells >= 0) & (cells < grid.size)
        self.slots, self.cells = pd.DatetimeIndex(values.index[inside]), cells[inside]
        self.days = self.cells // grid.per_day
        self.stopped = self.by_slot(background.dead & ~self._may_be_empty())
        self.left_out = self.by_slot(np.isnan(record.counts)) & values.notna().to_numpy()[inside]
        self.observed = np.where(self.stopped | self.left_out, np.nan, values.to_numpy(float)[inside])

        rows = np.arange(grid.days)
        last = np.minimum(rows - 1, background.last_day)
        self.habitual = self.by_slot(background.ordinary(rows, last))
        self.with_holidays = self.by_slot(background.with_holidays(rows, last))
        self.with_conditions = self.by_slot(background.habitual(rows, last))
        self.expected = self.by_slot(background.expected)

        # An event inferred from a spike is the spike over again, and no cause of it.
        self.listed = reading.traits[(reading.traits.event != INFERRED) & record.holds(reading.traits.start)]
        self.windows = record.windows(self.listed.start)
        self._drawn, self._shapes = lru_cache(maxsize=2)(self._draw), lru_cache(maxsize=2)(self._remembering)

    def by_slot(self, by_cell: np.ndarray) -> np.ndarray:
        return by_cell.ravel()[self.cells]

    @cached_property
    def conditions(self) -> dict[str, tuple[np.ndarray, float]]:
        """Each one's slots, and its factor on demand. A forecast's would discount its spikes and its zeros."""
        free = ~self.by_slot(self.record.near_events(self.listed.start, 2, 6.5)) & np.isfinite(self.observed)
        demand, found = self.with_holidays * self.background.weather_factor[self.days, 0], {}
        for label, cells in self.record.conditions.items():
            held, factor = self.by_slot(cells), self.background.condition_factors[label]
            if (expected := demand[held & free].sum()) > 0:
                factor = self.observed[held & free].sum() / expected
            found[label], demand = (held, factor), np.where(held, factor * demand, demand)
        return found

    def event(self, row: int) -> Event:
        return self.record.known.calendar.events[self.listed.event[row]]

    def events_reaching(self, slots: slice) -> range:
        """Rows of `listed`."""
        cells, reach = self.cells[slots], self.windows.cells
        return range(np.searchsorted(reach[:, -1], cells.min()), np.searchsorted(reach[:, 0], cells.max(), "right"))

    def prior_crowds(self, row: int, slots: slice) -> np.ndarray:
        """By draw and slot: an event's crowd as its text, its type and the events before it foretell."""
        curves = self._drawn(row // EVENTS_AT_ONCE)[row % EVENTS_AT_ONCE]
        offsets = self.cells[slots] - self.windows.cells[row, 0]
        return curves.take(offsets, axis=1, mode="clip") * ((offsets >= 0) & (offsets < curves.shape[1]))

    def _draw(self, batch: int) -> np.ndarray:
        traits = self.listed[batch * EVENTS_AT_ONCE : (batch + 1) * EVENTS_AT_ONCE]
        # Only so many events are remembered, so those of long ago need a memory that ends nearer to them.
        later = len(self.listed) - max(batch * EVENTS_AT_ONCE + len(traits), REMEMBERED)
        return self._shapes(max(later, 0) // (REMEMBERED // 2) * (REMEMBERED // 2)).curves(traits)

    def _remembering(self, all_but: int) -> OwnShapes:
        return OwnShapes(self.reading, self.listed[:-all_but] if all_but else self.reading.memory.traits)

    def _may_be_empty(self) -> np.ndarray:
        severe = self.background.weather_factor < SEVERE
        severe[1:] |= severe[:-1].copy()
        return severe & (self.record.counts == 0)
