"""Spare vehicles, each of which is away for a round trip after it leaves."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d


def away(extra: np.ndarray, round_trip: int) -> np.ndarray:
    """The vehicles out at each tick."""
    left = np.cumsum(extra)
    return left - np.concatenate((np.zeros(round_trip, int), left))[: len(left)]


@dataclass(frozen=True)
class Fleet:
    spare: int
    round_trip: int  # in ticks

    def can_run(self, extra: np.ndarray) -> bool:
        return bool(away(extra, self.round_trip).max() <= self.spare)

    def free(self, extra: np.ndarray) -> np.ndarray:
        """The ticks at which one more vehicle could leave."""
        out = away(extra, self.round_trip)
        return maximum_filter1d(out, self.round_trip, mode="constant", origin=-(self.round_trip // 2)) < self.spare


def shared_out(spare: int, needs: list[int]) -> list[int]:
    """Whole vehicles for each route, in proportion to its need, by largest remainder."""
    exact = np.array(needs) * spare / sum(needs)
    whole = np.floor(exact).astype(int)
    whole[np.argsort(whole - exact, kind="stable")[: spare - whole.sum()]] += 1
    return [int(count) for count in whole]
