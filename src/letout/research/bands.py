"""Bands for methods that give only a point forecast."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np
import pandas as pd

from letout.core.series import DAY
from letout.features.known import Known
from letout.forecasting.protocol import QUANTILES

TRIAL_DAYS = 14
DAILY_TRIAL_DAYS = 56


class PointModel(ABC):
    """Write `point`, and `learn` if there is anything to fit. The band comes from its errors on the latest days."""

    def learn(self, known: Known) -> None:  # noqa: B027
        """Fit to the past."""

    @abstractmethod
    def point(self, known: Known, slots: pd.DatetimeIndex) -> np.ndarray:
        """A forecast for each slot."""

    def fit(self, known: Known) -> None:
        self.learn(known)
        measured = known.counts.values.dropna()
        end, days = measured.index[-1] + known.counts.step, (measured.index[-1] - measured.index[0]).days
        errors = [np.zeros(1)]
        for back in range(1, min(DAILY_TRIAL_DAYS if known.counts.daily else TRIAL_DAYS, days // 4) + 1):
            actual = measured[(measured.index >= end - back * DAY) & (measured.index < end - (back - 1) * DAY)]
            if len(actual):
                origin = actual.index[0]
                point = self.point(replace(known, origin=origin, counts=known.counts.before(origin)), actual.index)
                errors.append((actual.to_numpy() - point) / _spread(point))
        self._low, self._high = np.quantile(np.concatenate(errors), [QUANTILES["q10"], QUANTILES["q90"]])

    def predict(self, known: Known, slots: pd.DatetimeIndex) -> pd.DataFrame:
        point = self.point(known, slots)
        low, high = point + min(self._low, 0) * _spread(point), point + max(self._high, 0) * _spread(point)
        return forecast_table(slots, point, np.column_stack([low, point, high]))


def forecast_table(slots: pd.DatetimeIndex, mean: np.ndarray, quantiles: np.ndarray) -> pd.DataFrame:
    """What `predict` returns, with quantiles in order and nothing negative."""
    return pd.DataFrame(np.column_stack([mean, np.sort(quantiles)]).clip(0), slots, ["mean", *QUANTILES])


def _spread(point: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(point, 0) + 1)
