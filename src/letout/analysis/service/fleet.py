"""Spare vehicles, each of which is away for a round trip after it leaves."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter1d


def away(extra: np.ndarray, round_trip: int) -> np.ndarray:
    """The vehicles out at each tick."""
    left = np.cumsum(extra)
    return left - np.concatenate((np.zeros(round_trip, int), left))[: len(left)]


@dataclass(frozen=True, eq=False)
class Fleet:
    spare: np.ndarray  # the vehicles that may be out, by tick
    round_trip: int  # in ticks

    def can_run(self, extra: np.ndarray) -> bool:
        return bool((away(extra, self.round_trip) <= self.spare).all())

    def free(self, extra: np.ndarray) -> np.ndarray:
        """How many more vehicles could leave at each tick, and not be wanted before they are back."""
        idle = self.spare - away(extra, self.round_trip)
        return minimum_filter1d(idle, self.round_trip, mode="nearest", origin=-(self.round_trip // 2))
