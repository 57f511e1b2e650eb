"""How ordinary demand strays from what is expected of it: a little in each slot, and for hours or days together."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from letout.forecasting.background import Background
from letout.forecasting.habitual import Noise

LASTING_HOURS = np.array([1.5, 10, 72])
LAG_HOURS = np.array([0, 0.1, 0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 9, 12, 18, 24, 48, 72])
# Crowds that nobody listed must not pass for noise.
CLIP = 2.5
LEAST_FLEETING = 0.2


def surprises(counts: np.ndarray, expected: np.ndarray, noise: Noise) -> np.ndarray:
    """In standard deviations, taken a third of the way to the count so that small counts have no long tail."""
    return (counts - expected) / noise.sigma((2 * expected + counts) / 3)


@dataclass(frozen=True, eq=False)
class Scatter:
    """The variance of an ordinary slot's surprise, by how long it lasts."""

    fleeting: float
    lasting: np.ndarray  # for each of LASTING_HOURS
    cell_hours: float

    @classmethod
    def fit(cls, background: Background) -> "Scatter":
        hours, weights = background.grid.cell_hours, background.weights.ravel() ** 2
        seen = surprises(background.without_crowds, background.expected, background.model.noise).ravel()
        weighted = weights * np.clip(seen, -CLIP, CLIP)
        lags = np.unique(np.rint(LAG_HOURS / hours).astype(int))
        together = [
            weighted[lag:] @ weighted[: len(seen) - lag] / (weights[lag:] @ weights[: len(seen) - lag] + 1e-12)
            for lag in lags
        ]
        variances, _ = nnls(np.column_stack([lags == 0, np.exp(-lags[:, None] * hours / LASTING_HOURS)]), together)
        return cls(max(variances[0], LEAST_FLEETING), variances[1:], hours)

    def between(self, hours_apart: np.ndarray) -> np.ndarray:
        """The covariance of two different slots."""
        return np.exp(-hours_apart[..., None] / LASTING_HOURS) @ self.lasting

    def of_sum(self, weights: np.ndarray) -> float:
        """The standard deviation of a weighted sum over neighbouring slots."""
        overlaps = np.correlate(weights, weights, "full")
        apart = abs(np.arange(1 - len(weights), len(weights))) * self.cell_hours
        return float(np.sqrt(self.fleeting * weights @ weights + overlaps @ self.between(apart)))
