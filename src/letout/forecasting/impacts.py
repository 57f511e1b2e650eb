"""Each event's extra demand, let-out and peak, read from the sample paths."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from letout.core.records import Event
from letout.features.grid import EPOCH, wall_hours
from letout.features.traits import INFERRED
from letout.forecasting.futures import Futures
from letout.forecasting.likeness import WAYS
from letout.forecasting.protocol import QUANTILES
from letout.forecasting.results import Impact, PastEvent, Range

SIMILAR = 3
SIMILAR_BY = {
    "text": 1.5,
    "headliner": 1.5,
    "names": 1,
    "type": 1,
    "venue": 1,
    "start": 0.7,
    "period": 1.5,
    "season": 0.7,
}
LEVELS = list(QUANTILES.values())


def impacts(futures: Futures, shown: int) -> Iterator[Impact]:
    """Of the events that start in the first `shown` slots, or are still going on when they begin."""
    draws, known, grid = futures.draws, futures.reading.record.known, futures.reading.grid
    if draws is None:
        return
    slot_hours = grid.hours(futures.cells)
    for row, (place, start) in enumerate(zip(draws.traits.event, draws.traits.start, strict=True)):
        slots, paths = futures.crowd(row)
        letouts = start + np.quantile(draws.crowds.letout[row], LEVELS)
        over = grid.per_day > 1 and letouts[2] + 1 < slot_hours[0]
        if place == INFERRED or not len(slots) or over or grid.cells_at(start) > futures.cells[shown - 1]:
            continue
        before = draws.curves[row][:, draws.windows.cells[row] < futures.cells[0]].sum(axis=1)
        hours = slot_hours[slots]
        begun = slots[(hours + grid.cell_hours > start) & ((hours < letouts[2] + 1.5) | (grid.per_day == 1))]
        end = min(slots[-1] + 1, shown)
        early, likely, late = (_moment(hour, known.origin) for hour in letouts)
        yield Impact(
            _on_day(known.calendar.events[place], start),
            slice(int(slots[0]), int(end)),
            paths[:, : end - slots[0]],
            _range(before + paths.sum(axis=1)),
            _range(futures.paths[:, begun if len(begun) else slots].max(axis=1)),
            (early, likely, late) if grid.per_day > 1 else None,
            _similar(futures, row),
        )


def _range(values: np.ndarray) -> Range:
    return Range(*np.quantile(values, LEVELS).tolist())


def _moment(hours: float, near: datetime) -> datetime:
    local = (EPOCH + timedelta(minutes=5 * round(hours * 12))).replace(tzinfo=near.tzinfo)
    return datetime.fromtimestamp(local.timestamp(), near.tzinfo)


def _on_day(event: Event, start: float) -> Event:
    """One day of an event that runs for several."""
    days = int(start // 24 - wall_hours(event.start) // 24)
    return replace(event, start=event.start + timedelta(days=days), end=None, doors=None) if days else event


def _similar(futures: Futures, row: int) -> tuple[PastEvent, ...]:
    assert futures.draws is not None
    memory, events = futures.reading.memory, futures.reading.record.known.calendar.events
    weights = np.array([SIMILAR_BY.get(way, 0) for way in WAYS])
    closeness = weights @ futures.draws.alike[:, row] * (memory.traits.event != INFERRED)
    nearest = [past for past in np.argsort(-closeness, kind="stable")[:SIMILAR] if closeness[past] > 0]
    found = [(_on_day(events[memory.traits.event[past]], memory.traits.start[past]), past) for past in nearest]
    return tuple(PastEvent(e.title, e.start, e.has_time, float(memory.measured.crowds.size[past])) for e, past in found)
