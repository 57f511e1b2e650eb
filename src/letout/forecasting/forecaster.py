"""The default model."""

from datetime import timedelta

import numpy as np
import pandas as pd

from letout.core.errors import InputError, LetoutError
from letout.features.grid import EPOCH
from letout.features.known import Known
from letout.forecasting import saving
from letout.forecasting.additive import Reading
from letout.forecasting.background import Record
from letout.forecasting.futures import futures
from letout.forecasting.impacts import impacts
from letout.forecasting.notes import notes
from letout.forecasting.results import Forecast
from letout.forecasting.shapes import HOURS_AFTER
from letout.forecasting.threads import on_one_thread
from letout.forecasting.training import Fitted, fitted, held_back, replayed, training_days

LONGEST_DAYS = 14


class Forecaster:
    """Fit once, then forecast from any later moment: each forecast takes in the counts and events since."""

    def __init__(self, model: Fitted | None = None) -> None:
        self._model = model

    @on_one_thread
    def fit(self, known: Known) -> None:
        self._model = fitted(known)

    @on_one_thread
    def predict(self, known: Known, slots: pd.DatetimeIndex) -> pd.DataFrame:
        return futures(self._fitted, known, slots).table

    @on_one_thread
    def forecast(self, known: Known, days: int = 7) -> Forecast:
        if not 1 <= days <= LONGEST_DAYS:
            raise InputError(f"a forecast runs 1 to {LONGEST_DAYS} days ahead, not {days}")
        first = known.counts.slots(known.origin, known.origin + timedelta(days=1))[0]
        end = first.to_pydatetime() + timedelta(days=days)
        shown = len(known.counts.slots(first, end))
        # The last event's let-out may fall after the end.
        found = futures(self._fitted, known, known.counts.slots(first, end + timedelta(hours=HOURS_AFTER)))
        crowds = tuple(impacts(found, shown))
        return Forecast(
            known.site,
            known.origin,
            known.counts.step,
            found.table.iloc[:shown],
            found.paths[:, :shown],
            crowds,
            found.reading.record.counts_end,
            tuple(notes(found.reading, crowds)),
        )

    def fused_table(self, known: Known) -> pd.DataFrame:
        """Past slots as they looked a day ahead: `count`, `split` and every input, indexed by wall-clock time."""
        reading = Reading(Record(known, known.origin), self._fitted.additive)
        fused, grid = replayed(reading, training_days(reading), 1, self._fitted.axes), reading.grid
        columns = {
            "count": reading.background.counts.ravel()[fused.cells],
            "split": np.where(held_back(reading, fused.cells // grid.per_day), "validation", "train"),
            "additive": fused.quantiles[1],
            **fused.columns,
        }
        times = EPOCH + pd.to_timedelta(np.rint(grid.hours(fused.cells) * 3600), unit="s")
        return pd.DataFrame(columns, pd.DatetimeIndex(times, name="time")).dropna(subset="count")

    def to_bytes(self) -> bytes:
        return saving.to_bytes(self._fitted)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Forecaster":
        """Raises LetoutError if the model is damaged or from another version: fit it again."""
        return cls(saving.from_bytes(data))

    @property
    def _fitted(self) -> Fitted:
        if self._model is None:
            raise LetoutError("the model has not been fitted: call fit first")
        return self._model
