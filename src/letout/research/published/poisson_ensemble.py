"""Moreira-Matias, Gama, Ferreira, Mendes-Moreira and Damas (2013): a sliding-window ensemble of three forecasts."""

import numpy as np
import pandas as pd

from letout.features.known import Known
from letout.research.bands import PointModel
from letout.research.grid import PROFILE_WEEKS, Grid
from letout.research.published.classical import Arima

HISTORY_WEEKS = 52
RECENCY = 0.4
WINDOW_SLOTS = 8


class TimeVaryingPoisson(PointModel):
    """The rate is the overall mean times a weekday's share times a slot's share of it: that slot's weekly mean."""

    weights = np.ones(HISTORY_WEEKS)

    def run(self, known: Known, slots: pd.DatetimeIndex) -> tuple[Grid, np.ndarray]:
        grid = Grid.of(known, 7 * (len(self.weights) + 2), slots)
        return grid, grid.weekly_mean(self.weights)

    def point(self, known: Known, slots: pd.DatetimeIndex) -> np.ndarray:
        grid, rates = self.run(known, slots)
        return grid.at(slots, rates[len(grid.past) :])


class WeightedPoisson(TimeVaryingPoisson):
    """The same, with recent weeks weighted by exponential smoothing."""

    weights = RECENCY * (1 - RECENCY) ** np.arange(PROFILE_WEEKS)


class PoissonEnsemble(PointModel):
    """Both and ARIMA, each weighted by one minus its sMAPE over the latest slots, so every new count moves them."""

    def __init__(self) -> None:
        self._arima = Arima()

    def learn(self, known: Known) -> None:
        self._arima.learn(known)

    def point(self, known: Known, slots: pd.DatetimeIndex) -> np.ndarray:
        grid = self._arima.grid(known, slots)
        members = [self._arima.run(grid)]
        for poisson in (TimeVaryingPoisson(), WeightedPoisson()):
            own, rates = poisson.run(known, slots)
            members.append((rates[: len(own.past)], rates[len(own.past) :]))
        weights = [1 - smape(grid.past.to_numpy(), recent) for recent, _ in members]
        return grid.at(slots, np.average([future for _, future in members], axis=0, weights=weights))


def smape(actual: np.ndarray, forecast: np.ndarray) -> float:
    """Over the window that both end in. The one in the divisor keeps quiet slots from ruling it."""
    window = min(WINDOW_SLOTS, len(forecast))
    actual, forecast = actual[-window:], np.maximum(forecast[-window:], 0)
    return float(np.nanmean(np.abs(forecast - actual) / (forecast + actual + 1)))
