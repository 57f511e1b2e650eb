"""One route on one night: its regular places and its share of the crowd, tick by tick."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from letout.analysis.service.lines import CLOSED, Line
from letout.analysis.service.nights import Night
from letout.analysis.service.queues import Queue
from letout.core.clock import service_day
from letout.core.errors import InputError
from letout.core.settings.service import ServiceSettings

MAX_DEPARTURES = 20_000


@dataclass(frozen=True, eq=False)
class Run:
    line: Line
    regular: np.ndarray
    queue: Queue
    round_trip: int  # in ticks
    crowded: bool  # whether ordinary demand alone is too much for regular service


def ticks_of(night: Night, max_wait: int) -> tuple[np.ndarray, int]:
    """The edges of ticks of up to five minutes, from now on, and how many more than one fit in the limit."""
    minutes = next((size for size in (5, 4, 3, 2) if max_wait % size == 0 and max_wait > size), 1)
    tick = minutes * 60
    gone = max(0, (night.forecast.origin.timestamp() - night.edges[0]) // tick)
    return np.arange(night.edges[0] + gone * tick, night.edges[-1] + max_wait * 60 + 1, tick), max_wait // minutes - 1


def run_of(night: Night, line: Line, service: ServiceSettings, ticks: np.ndarray, patience: int) -> Run:
    tick, count = ticks[1] - ticks[0], len(ticks) - 1
    first, end = service_day(night.local(ticks[0])), night.local(night.edges[-1])
    line.require(first, end)
    regular = line.regular(first, service_day(end))
    at = np.round((regular - ticks[0]) / tick).astype(int) - 1
    places = np.bincount(at[(at >= 0) & (at < count)], minlength=count) * line.load
    # The ticks from each one to the next regular departure.
    ahead = np.append(at, 2**30)[np.searchsorted(at, np.arange(count))] - np.arange(count)

    riders, crowds = service.riders_per_count or 1, night.crowds.sum(axis=0)
    extra = np.minimum(crowds, night.total)
    arriving = extra * night.arriving / np.maximum(crowds, 1e-9)
    demand = _by_tick((extra - arriving) * line.share + arriving * line.arrival_share, night.edges, ticks) * riders
    ordinary = _by_tick((night.total - extra) * line.share, night.edges, ticks) * riders
    # Ordinary riders know the timetable: they come in time for a departure, and not at all once the route has closed.
    comes = np.arange(count) + np.maximum(ahead - patience, 0)
    rides = (ahead * tick < CLOSED) & (comes < count)
    timed = np.zeros_like(ordinary)
    np.add.at(timed, comes[rides], ordinary[rides])
    demand += timed
    if demand.sum(axis=0).max() / line.load > MAX_DEPARTURES:
        raise InputError(
            f"{night.forecast.site.id}: a night would take over {MAX_DEPARTURES:,} departures. "
            "Check vehicle_load and riders_per_count"
        )

    in_a_gap = ahead[np.maximum(np.arange(count) - patience, 0)] > patience
    handful = service.min_load * line.load
    queue = Queue(demand, places, line.load, patience, in_a_gap * handful)
    usual = Queue(timed.mean(axis=1, keepdims=True), places, line.load, patience, handful)
    round_trip = min(ceil(line.round_trip_minutes * 60 / tick), count) if line.round_trip_minutes else count
    return Run(line, regular, queue, round_trip, not usual.under(np.zeros(count)).served[0])


def _by_tick(demand: np.ndarray, edges: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    """Spread each slot's demand evenly over its ticks, and give a row for each tick."""
    position = np.interp(ticks, edges, np.arange(len(edges)))
    slot = np.minimum(position.astype(int), len(edges) - 2)
    come = np.cumsum(demand.T, axis=0)[slot] - demand.T[slot] * (slot + 1 - position)[:, None]
    return np.maximum(np.diff(come, axis=0), 0)
