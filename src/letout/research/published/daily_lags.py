"""The inputs of Rodrigues, Markou and Pereira (2019), and their regression on lags alone."""

from abc import abstractmethod

import numpy as np
import pandas as pd

from letout.core.errors import InputError
from letout.features.known import Known
from letout.research.bands import PointModel
from letout.research.grid import Grid
from letout.research.splits import Split

LAGS = 10
# The paper's weekday means come from its first two years, and its first target is its twelfth day.
TREND_DAYS = 730
WARM_UP_DAYS = 11


class DailyLagModel(PointModel):
    """Forecasts a day's departure from its weekday's mean, from the ten departures before it."""

    def __init__(self, split: Split) -> None:
        self.split = split

    @abstractmethod
    def train(self, known: Known, lags: np.ndarray, targets: pd.Series, training: np.ndarray) -> None:
        """`lags` has a row for each target, oldest first. The rows outside `training` are for validation."""

    @abstractmethod
    def departure(self, known: Known, lags: np.ndarray, days: pd.DatetimeIndex) -> np.ndarray: ...

    def learn(self, known: Known) -> None:
        totals = known.counts.values.tz_localize(None)[pd.Timestamp(self.split.train_from) :]
        totals.index = totals.index.normalize()
        early = totals.iloc[:TREND_DAYS]
        self._weekdays = (
            early.groupby(early.index.day_of_week).mean().reindex(range(7)).fillna(totals.mean()).to_numpy()
        )
        self._scale = float(totals.std()) or 1.0
        departures = self._detrended(totals)
        lags = np.column_stack([departures.shift(back).fillna(0) for back in range(LAGS, 0, -1)])
        rows = departures.notna().to_numpy() & (np.arange(len(departures)) >= WARM_UP_DAYS)
        training = departures.index[rows] < pd.Timestamp(self.split.validate_from)
        if training.sum() <= 2 * LAGS or training.all():
            raise InputError(
                "the paper's methods need over a month of whole days for training, and some for validation"
            )
        self.train(known, lags[rows], departures[rows], training)

    def point(self, known: Known, slots: pd.DatetimeIndex) -> np.ndarray:
        grid = Grid.of(known, LAGS, slots)
        recent = [0.0] * LAGS + self._detrended(grid.past).fillna(0).tolist()
        for day in grid.future.normalize():
            recent.append(float(self.departure(known, np.array([recent[-LAGS:]]), pd.DatetimeIndex([day]))[0]))
        return grid.at(
            slots, np.array(recent[-len(grid.future) :]) * self._scale + self._weekdays[grid.future.day_of_week]
        )

    def _detrended(self, totals: pd.Series) -> pd.Series:
        return (totals - self._weekdays[totals.index.day_of_week]) / self._scale


class LagsRegression(DailyLagModel):
    def train(self, known: Known, lags: np.ndarray, targets: pd.Series, training: np.ndarray) -> None:
        inputs = np.column_stack([np.ones(len(lags)), lags])
        self._weights = np.linalg.lstsq(inputs[training], targets[training])[0]

    def departure(self, known: Known, lags: np.ndarray, days: pd.DatetimeIndex) -> np.ndarray:
        return np.asarray(self._weights[0] + lags @ self._weights[1:])
