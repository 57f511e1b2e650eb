"""Schedules built in one sweep through the night, from which the search starts."""

import numpy as np

from letout.analysis.service.fleet import Fleet
from letout.analysis.service.queues import Queue

MAX_PASSES = 40


def covering(queue: Queue, fleet: Fleet | None = None) -> np.ndarray | None:
    """The fewest departures that serve every path, or None if the fleet cannot run any such schedule.

    Each leaves as late as it may, which is exact, as a later vehicle also serves those who come later. Where that
    needs too many at once, some are brought forward and the sweep is made again.
    """
    at_least = np.zeros(queue.ticks + 1, int)
    for _ in range(MAX_PASSES):
        left, unused = at_least.copy(), np.full(queue.paths, -np.inf)
        for tick in range(queue.ticks):
            np.maximum(unused, queue.ahead[tick] + left[tick] * queue.load, out=unused)
            needed = np.ceil((unused - queue.in_time[tick]).max(initial=0) / queue.load)
            left[tick + 1] = max(left[tick], left[tick + 1], needed)
        if fleet is None or fleet.can_run(np.diff(left)):
            return np.diff(left)
        at_least = left
        for tick in range(queue.ticks, 0, -1):
            before = max(tick - fleet.round_trip, 0)
            at_least[before] = max(at_least[before], at_least[tick] - fleet.spare[tick - 1])
        if at_least[0] > 0:
            break
    return None


def excusing(queue: Queue, counts: np.ndarray) -> np.ndarray:
    """A schedule for each count: at every tick, it serves all but that many of the worst paths."""
    left = np.zeros((queue.ticks + 1, len(counts)))
    unused = np.full((len(counts), queue.paths), -np.inf)
    rows, ranks = np.arange(len(counts)), queue.paths - 1 - counts
    for tick in range(queue.ticks):
        np.maximum(unused, queue.ahead[tick] + left[tick, :, None] * queue.load, out=unused)
        short = np.sort(unused - queue.in_time[tick], axis=1)[rows, ranks]
        left[tick + 1] = np.maximum(left[tick], np.ceil(short / queue.load))
    return np.diff(left, axis=0).T.astype(int)


def dispatching(queue: Queue, fleet: Fleet, levels: np.ndarray) -> np.ndarray:
    """A schedule for each quantile: a free vehicle leaves as soon as that quantile of the queue half fills it."""
    left = np.zeros((queue.ticks + 1, len(levels)))
    waiting, spare = np.zeros((len(levels), queue.paths)), fleet.free(np.zeros(queue.ticks, int))
    rows, ranks = np.arange(len(levels)), (levels * (queue.paths - 1)).astype(int)
    for tick in range(queue.ticks):
        waiting = np.maximum(waiting + queue.demand[tick] - queue.regular[tick], 0)
        wanted = np.round(np.sort(waiting, axis=1)[rows, ranks] / queue.load)
        free = spare[tick] - (left[tick] - left[max(tick + 1 - fleet.round_trip, 0)])
        left[tick + 1] = left[tick] + np.minimum(wanted, np.maximum(free, 0))
        waiting = np.maximum(waiting - (left[tick + 1] - left[tick])[:, None] * queue.load, 0)
    return np.diff(left, axis=0).T.astype(int)
