"""One route's queue on every sample path at once.

Time runs in ticks. People join the queue during a tick, and vehicles leave at its end with those who came first.
Nobody waits too long exactly when, for every stretch of ticks, the places offered in it can take all who both come
and must leave in it. Running sums and running maxima test every stretch without a loop.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Queue:
    demand: np.ndarray  # people: a row for each tick, a column for each path
    regular: np.ndarray  # places on regular departures, by tick
    load: float  # places on an extra departure
    patience: int  # the ticks that anyone may wait after the one in which they came
    tolerated: np.ndarray | float = 0.0  # people who may be overdue, by tick

    @property
    def ticks(self) -> int:
        return self.demand.shape[0]

    @property
    def paths(self) -> int:
        return self.demand.shape[1]

    def on(self, paths: np.ndarray) -> "Queue":
        return replace(self, demand=np.ascontiguousarray(self.demand[:, paths]))

    def under(self, extra: np.ndarray) -> "Outcome":
        """What happens with this many extra departures in each tick."""
        places = np.concatenate(([0], np.cumsum(extra) * self.load))[:, None]
        return Outcome(self, places, self.ahead[:-1] + places[:-1], self.in_time + places[1:])

    @cached_property
    def ahead(self) -> np.ndarray:
        """Regular places offered less people come, before each tick and after the last."""
        return self._offered - self._come

    @cached_property
    def in_time(self) -> np.ndarray:
        """Regular places offered less people who must have left, by the end of each tick."""
        due = self._come[np.maximum(np.arange(1, self.ticks + 1) - self.patience, 0)]
        return self._offered[1:] - due + np.reshape(self.tolerated, (-1, 1)) + ROUNDING

    @cached_property
    def _come(self) -> np.ndarray:
        return np.vstack((np.zeros(self.paths), np.cumsum(self.demand, axis=0, dtype=float)))

    @cached_property
    def _offered(self) -> np.ndarray:
        return np.concatenate(([0], np.cumsum(self.regular)))[:, None]


@dataclass(frozen=True, eq=False)
class Outcome:
    queue: Queue
    extra_places: np.ndarray
    ahead: np.ndarray
    in_time: np.ndarray

    @cached_property
    def unused(self) -> np.ndarray:
        """Places that left empty before each tick."""
        return np.maximum.accumulate(self.ahead, axis=0)

    @cached_property
    def shortfall(self) -> np.ndarray:
        """People past the limit after each tick; negative where there is room."""
        return self.unused - self.in_time

    @cached_property
    def served(self) -> np.ndarray:
        """The paths on which nobody waits too long."""
        return self.shortfall.max(axis=0) <= 0

    @property
    def overdue(self) -> np.ndarray:
        return np.maximum(self.shortfall, 0)

    @property
    def waiting(self) -> np.ndarray:
        """People left behind after each tick."""
        return np.maximum(self.unused - self.queue.ahead[1:] - self.extra_places[1:], 0)

    def lost_by_removing(self) -> np.ndarray:
        """For each tick, the served paths that one departure fewer would fail."""
        room = _from_here_on(np.minimum, self.in_time) - self.unused
        return ((room < self.queue.load) & self.served).sum(axis=1)

    def won_by_adding(self) -> np.ndarray:
        """For each tick, the failed paths that one departure more would serve: it must lie in every short stretch."""
        worst = self.shortfall.max(axis=0)
        near = (worst > 0) & (worst <= self.queue.load)
        starts_short = self.ahead[:, near] > _from_here_on(np.minimum, self.in_time[:, near])
        earliest = self.queue.ticks - 1 - starts_short[::-1].argmax(axis=0)
        latest = (self.shortfall[:, near] > 0).argmax(axis=0)
        ticks = np.arange(self.queue.ticks)[:, None]
        return ((earliest <= ticks) & (ticks <= latest)).sum(axis=1)


def _from_here_on(extreme: np.ufunc, values: np.ndarray) -> np.ndarray:
    return extreme.accumulate(values[::-1], axis=0)[::-1]
