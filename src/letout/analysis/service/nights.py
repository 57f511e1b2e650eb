"""Events that are planned together, because their crowds can meet in one queue."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property

import numpy as np

from letout.analysis.service.results import Phase
from letout.core.clock import service_day
from letout.core.series import DAY
from letout.forecasting.results import Forecast, Impact

BEFORE, AFTER = timedelta(hours=1), timedelta(hours=6)
TAIL = 0.002


@dataclass(frozen=True, eq=False)
class Night:
    """Demand has a row for each path and a column for each of `slots`. Times as numbers are Unix times."""

    forecast: Forecast
    impacts: tuple[Impact, ...]
    slots: range

    @property
    def daily(self) -> bool:
        return bool(self.forecast.step >= DAY)

    @cached_property
    def edges(self) -> np.ndarray:
        """When each slot starts, and the last one ends."""
        index = self.forecast.table.index
        end = index[self.slots.stop] if self.slots.stop < len(index) else index[-1] + self.forecast.step
        return np.array([moment.timestamp() for moment in (*index[self.slots.start : self.slots.stop], end)])

    @property
    def total(self) -> np.ndarray:
        return self.forecast.paths[:, self.slots.start : self.slots.stop]

    @cached_property
    def crowds(self) -> np.ndarray:
        """Each event's extra demand."""
        crowds = np.zeros((len(self.impacts), *self.total.shape))
        for crowd, impact in zip(crowds, self.impacts, strict=True):
            own = _slots(self.forecast, impact)
            first = max(own.start, self.slots.start)
            last = max(min(own.stop, self.slots.stop), first)
            part = impact.paths[:, first - own.start : last - own.start]
            crowd[:, first - self.slots.start : last - self.slots.start] = part
        return crowds

    @cached_property
    def arriving(self) -> np.ndarray:
        """The part of all extra demand that is on its way to an event."""
        middles = (self.edges[:-1] + self.edges[1:]) / 2
        on_the_way = np.array([middles < _turning_point(impact) for impact in self.impacts])
        return (self.crowds * on_the_way[:, None]).sum(axis=0)

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, self.forecast.origin.tzinfo)

    def cause(self, start: float, end: float) -> tuple[int, Phase]:
        """Which event brings most of the people who come between these times, and whether they arrive or leave."""
        during = (self.edges[:-1] < end) & (start < self.edges[1:])
        people = self._expected[:, during].sum(axis=1)
        nearness = [-abs(impact.event.start.timestamp() - end) for impact in self.impacts]
        which = int(np.lexsort((nearness, people))[-1])
        if self.daily:
            return which, "day"
        return which, "arrival" if (start + end) / 2 < _turning_point(self.impacts[which]) else "letout"

    @cached_property
    def _expected(self) -> np.ndarray:
        return self.crowds.mean(axis=1)


def nights_of(forecast: Forecast) -> list[Night]:
    """One for each service day with an event. No slot is in two of them."""
    groups: list[tuple[list[Impact], range]] = []
    for impact in sorted(forecast.impacts, key=lambda impact: (day_of(impact), _busy_slots(forecast, impact).start)):
        own = _busy_slots(forecast, impact)
        if not own or not impact.event.goes_ahead:
            continue
        if groups and (day_of(impact) == day_of(groups[-1][0][0]) or _begins_in(forecast, impact, own, groups[-1][1])):
            members, slots = groups[-1]
            groups[-1] = ([*members, impact], range(slots.start, max(slots.stop, own.stop)))
        else:
            groups.append(([impact], range(max(own.start, groups[-1][1].stop if groups else 0), own.stop)))
    return [Night(forecast, tuple(members), slots) for members, slots in groups]


def day_of(impact: Impact) -> date:
    return service_day(impact.event.start, impact.event.has_time)


def _slots(forecast: Forecast, impact: Impact) -> range:
    return range(len(forecast.table))[impact.slots]


def _busy_slots(forecast: Forecast, impact: Impact) -> range:
    """The hours around the event and any others in which its crowd may come, without the far tails."""
    own = _slots(forecast, impact)
    times, so_far = forecast.table.index[impact.slots], np.cumsum(impact.paths.mean(axis=0, dtype=float))
    if not own or forecast.step >= DAY:
        return own
    first, last = np.searchsorted(so_far, [TAIL * so_far[-1], (1 - TAIL) * so_far[-1]])
    near = np.flatnonzero((times >= impact.event.start - BEFORE) & (times <= impact.event.start + AFTER))
    ends = [*((first, last) if so_far[-1] > 0 else ()), *near] or [0]
    return own[min(ends) : max(ends) + 1]


def _begins_in(forecast: Forecast, impact: Impact, own: range, slots: range) -> bool:
    ends_in_them = own.stop <= slots.stop
    return ends_in_them or (impact.event.has_time and impact.event.start <= forecast.table.index[slots.stop - 1])


def _turning_point(impact: Impact) -> float:
    """People still arrive after the listed start, so the crowd turns halfway to the earliest let-out."""
    start = impact.event.start.timestamp()
    return (start + impact.letout[0].timestamp()) / 2 if impact.letout and impact.event.has_time else start
