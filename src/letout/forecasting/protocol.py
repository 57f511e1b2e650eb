"""What the backtest and the benchmark ask of a model."""

from typing import Protocol

import pandas as pd

from letout.features.known import Known

QUANTILES = {"q10": 0.1, "q50": 0.5, "q90": 0.9}


class Model(Protocol):
    def fit(self, known: Known) -> None:
        """Learn from the past. Called before the first forecast, and again at each refit."""

    def predict(self, known: Known, slots: pd.DatetimeIndex) -> pd.DataFrame:
        """A row for each slot, with `mean`, `q10`, `q50` and `q90`."""
