"""The fewest extra departures that serve enough of the sample paths.

For a given set of paths the answer is exact. Which paths to give up is a hard choice, made here by local search.
Among schedules of that size that serve enough paths, the one with least waiting is then sought.
"""

from itertools import product

import numpy as np

from letout.analysis.service.fleet import Fleet
from letout.analysis.service.queues import Outcome, Queue
from letout.analysis.service.schedules import covering, dispatching, excusing

# Ticks times paths that one stage may examine. It bounds the time on huge nights, and keeps results repeatable.
EFFORT = 15_000_000
EXCUSED_SHARES = np.array([0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.75, 1])
SHIFTS = (-1, 1, -2)
AS_GOOD = 1.05
DISPATCH_LEVELS = np.array([0.1, 0.25, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1])


def fewest_departures(queue: Queue, required: int, fleet: Fleet | None = None) -> np.ndarray:
    """Extra departures by tick that serve `required` paths or, if the fleet cannot, that leave fewest people late."""
    none = np.zeros(queue.ticks, int)
    failing = ~queue.under(none).served
    required -= queue.paths - int(failing.sum())
    if required <= 0:
        return none
    queue = queue.on(failing)
    search = _Search(queue, required, None)
    excused = np.unique((EXCUSED_SHARES * (queue.paths - required)).astype(int))
    best = search.improved(min(filter(search.enough, excusing(queue, excused)), key=np.sum))
    if fleet is None or fleet.can_run(best):
        return best

    search = _Search(queue, required, fleet)
    brought_forward = covering(queue.on(queue.under(best).served), fleet)
    if brought_forward is not None:
        return search.improved(brought_forward)
    eager = dispatching(queue, fleet, DISPATCH_LEVELS)
    surest = search.serving_more(max(eager, key=search.served), required)
    if search.enough(surest):
        return search.improved(surest)
    overdue = np.array([queue.under(extra).overdue.sum() for extra in eager])
    return min(eager[overdue <= AS_GOOD * overdue.min()], key=np.sum)


def shortest_waits(queue: Queue, extra: np.ndarray, required: int, fleet: Fleet | None = None) -> np.ndarray:
    """The same departures, retimed so that queues are shorter while `required` paths are still served."""
    search = _Search(queue, required, fleet)
    return search.fewer(search.retimed(extra), moves=False) if extra.any() and search.enough(extra) else extra


class _Search:
    def __init__(self, queue: Queue, required: int, fleet: Fleet | None) -> None:
        self.queue, self.required, self.fleet = queue, required, fleet
        self.effort = EFFORT

    def served(self, extra: np.ndarray) -> int:
        return int(self._outcome(extra).served.sum())

    def enough(self, extra: np.ndarray) -> bool:
        return self.served(extra) >= self.required

    def improved(self, extra: np.ndarray) -> np.ndarray:
        """Serving more paths than are required leaves some for the next route to give up."""
        extra = self.fewer(extra)
        self.effort = EFFORT
        return self.fewer(self.serving_more(extra, self.queue.paths), moves=False)

    def serving_more(self, extra: np.ndarray, wanted: int) -> np.ndarray:
        """Move one departure at a time, wherever that serves more paths."""
        served, before = self.served(extra), -1
        while before < served:
            before = served
            for tick in np.flatnonzero(extra).tolist():
                if served >= wanted or self.effort < 0:
                    return extra
                fewer = _changed(extra, tick, -1)
                outcome = self._outcome(fewer)
                won = outcome.won_by_adding() * (self.fleet.free(fewer) > 0 if self.fleet else 1)
                if (total := int(outcome.served.sum() + won.max())) > served:
                    extra, served = _changed(fewer, int(won.argmax()), 1), total
        return extra

    def fewer(self, extra: np.ndarray, moves: bool = True) -> np.ndarray:
        while True:
            while extra.any() and self.enough(smaller := self._without_one(extra, moves)):
                extra = smaller
            if not moves or self.effort < 0:
                return extra
            exact = covering(self.queue.on(self._outcome(extra).served), self.fleet)
            if exact is None or exact.sum() >= extra.sum():
                return extra
            extra = exact

    def _without_one(self, extra: np.ndarray, moves: bool) -> np.ndarray:
        used = np.flatnonzero(extra)
        fewer = _changed(extra, used[self._outcome(extra).lost_by_removing()[used].argmin()], -1)
        return self.serving_more(fewer, self.required) if moves else fewer

    def retimed(self, extra: np.ndarray) -> np.ndarray:
        """Shift departures a little while that shortens the queues."""
        waiting, before = self._outcome(extra).waiting.sum(), np.inf
        while waiting < before:
            before = waiting
            for shift, tick in product(SHIFTS, np.flatnonzero(extra).tolist()):
                count = extra[tick] if 0 <= tick + shift < len(extra) else 0
                while (count := min(count, extra[tick])) and self.effort >= 0:
                    moved = _changed(_changed(extra, tick, -count), tick + shift, count)
                    if (shorter := self._waiting(moved)) < waiting:
                        extra, waiting = moved, shorter
                    else:
                        count //= 2
        return extra

    def _waiting(self, extra: np.ndarray) -> float:
        """Infinite for a schedule that cannot be run, or that serves too few paths."""
        if self.fleet and not self.fleet.can_run(extra):
            return np.inf
        outcome = self._outcome(extra)
        return float(outcome.waiting.sum()) if outcome.served.sum() >= self.required else np.inf

    def _outcome(self, extra: np.ndarray) -> Outcome:
        self.effort -= self.queue.demand.size
        return self.queue.under(extra)


def _changed(extra: np.ndarray, tick: int, by: int) -> np.ndarray:
    changed = extra.copy()
    changed[tick] += by
    return changed
