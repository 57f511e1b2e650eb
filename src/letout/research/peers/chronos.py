"""Chronos-2, zero-shot, with the event times as covariates known in advance."""

import numpy as np
import pandas as pd
from chronos import Chronos2Pipeline

from letout.features.known import Known
from letout.forecasting.protocol import QUANTILES
from letout.research.bands import forecast_table
from letout.research.covariates import HOURS_BEFORE, Nearby
from letout.research.grid import Grid

CONTEXT_SLOTS = 2048
# The library offers the median as its mean, which would understate a day's total. These levels average to a real one.
LEVELS = [round(0.05 * level, 2) for level in range(1, 20)]


class ChronosPeer:
    def __init__(self) -> None:
        self._pipeline = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")

    def fit(self, known: Known) -> None:
        """It is not trained on the site."""

    def predict(self, known: Known, slots: pd.DatetimeIndex) -> pd.DataFrame:
        grid = Grid.of(known, (CONTEXT_SLOTS * known.counts.step).days + 1, slots)
        nearby, split = Nearby.of(known, grid.times), len(grid.past)
        since = np.nan_to_num(nearby.hours + HOURS_BEFORE + 1)
        covariates = {"events_today": nearby.today.astype(float), "event_hours": since}
        covariates = {name: values for name, values in covariates.items() if values.any()}
        series = {
            "target": grid.past.to_numpy(copy=True),
            "past_covariates": {name: values[:split] for name, values in covariates.items()},
            "future_covariates": {name: values[split:] for name, values in covariates.items()},
        }
        (levels,), _ = self._pipeline.predict_quantiles(
            [series], len(grid.future), quantile_levels=LEVELS, context_length=CONTEXT_SLOTS
        )
        forecast = grid.at(slots, levels[0].numpy())
        return forecast_table(slots, forecast.mean(axis=1), forecast[:, [LEVELS.index(q) for q in QUANTILES.values()]])
