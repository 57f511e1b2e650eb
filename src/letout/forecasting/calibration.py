"""How far to stretch the band so that it holds 80% of held-back slots, in and out of event windows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from letout.forecasting.fusion import Fused

# Days since the last counts.
GAPS = (1, 5, 15, 60)
# Where history is too short to measure it, the band grows this much for each e-fold of that age.
GROWTH = 0.06
USUAL_STRETCH, PRIOR_DAYS = 1.1, 12
# Held-back days lie among the ones learned from, so they flatter the band.
LEAST_STRETCH = 0.9
# Their events were also among those that the hierarchy was fitted to.
EVENT_FLATTERY = 1.05


@dataclass(frozen=True, eq=False)
class Calibration:
    stretch: np.ndarray  # by gap, outside and inside event windows, below and above the median

    @classmethod
    def fit(cls, trials: Sequence[tuple[Fused, np.ndarray, np.ndarray]], per_day: int) -> "Calibration":
        """A trial for each of GAPS: held-back cells, the quantiles forecast for them, and their counts."""
        stretch = np.ones((len(GAPS), 2, 2))
        for row, (fused, (low, middle, high), actual) in enumerate(trials):
            growth = 1 + GROWTH * np.log(GAPS[row] / GAPS[max(row - 1, 0)])
            floor = stretch[row - 1] if row else np.full((2, 2), LEAST_STRETCH)
            for inside in (0, 1):
                cells = (fused.in_event == inside) & np.isfinite(actual)
                days = len(np.unique(fused.cells[cells] // per_day)) * (1 if per_day > 1 else 0.15)
                trust = days / (days + PRIOR_DAYS)
                for side, edge in enumerate((low, high)):
                    reach = np.where(edge == middle, np.inf, edge - middle)
                    needed = np.quantile(((actual - middle) / reach)[cells], 0.9) if days else 1
                    guess = floor[inside, side] * growth if row else USUAL_STRETCH
                    found = trust * min(needed, 4) * EVENT_FLATTERY**inside + (1 - trust) * guess
                    stretch[row, inside, side] = max(found, floor[inside, side] * (1 + (growth - 1) / 4))
        return cls(stretch)

    def applied(self, quantiles: np.ndarray, fused: Fused) -> np.ndarray:
        low, middle, high = quantiles
        ages, known = np.log(fused.gap), np.log(GAPS)
        beyond = 1 + 2 * GROWTH * np.maximum(ages - known[-1], 0)
        below, above = (
            beyond
            * np.where(fused.in_event, *(np.interp(ages, known, self.stretch[:, inside, side]) for inside in (1, 0)))
            for side in (0, 1)
        )
        return np.array([np.maximum(middle - below * (middle - low), 0), middle, middle + above * (high - middle)])
