"""mlforecast with LightGBM: as it comes, and with our text vectors and some tuning."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from mlforecast import MLForecast
from mlforecast.lag_transforms import RollingMean, SeasonalRollingMean

from letout.core.records import EVENT_TYPES
from letout.features.known import Known
from letout.forecasting.protocol import QUANTILES
from letout.research.bands import forecast_table
from letout.research.covariates import HOURS_AFTER, Nearby, is_holiday, weather_the_day_before
from letout.research.grid import PROFILE_WEEKS, Grid

HISTORY_DAYS = 3 * 365
TREES = 500
TEXT_COMPONENTS = 8


class MLForecastPeer:
    """Lags of days and weeks, rolling means, the calendar, holidays, and hours from the nearest event's start."""

    def __init__(self, with_mean: bool = True) -> None:
        self._objectives: dict[str, dict[str, Any]] = {
            name: {"objective": "quantile", "alpha": level} for name, level in QUANTILES.items()
        } | ({"mean": {"objective": "l2"}} if with_mean else {})
        self._options: dict[str, Any] = {"learning_rate": 0.05}

    def fit(self, known: Known) -> None:
        grid = Grid.of(known, HISTORY_DAYS)
        self._forecaster = self._unfitted(grid)
        self._forecaster.fit(self._past(known, grid), static_features=[], dropna=False, as_numpy=True)

    def predict(self, known: Known, slots: pd.DatetimeIndex) -> pd.DataFrame:
        grid = Grid.of(known, 7 * (PROFILE_WEEKS + 1), slots)
        future = self._covariates(known, grid.future)
        forecast = self._forecaster.predict(len(future), new_df=self._past(known, grid), X_df=future)
        mean = forecast.get("mean", forecast["q50"]).to_numpy()
        return forecast_table(slots, grid.at(slots, mean), grid.at(slots, forecast[list(QUANTILES)].to_numpy()))

    def _unfitted(self, grid: Grid) -> MLForecast:
        return MLForecast(
            {name: _trees(**self._options, **objective) for name, objective in self._objectives.items()},
            freq=f"{grid.step.total_seconds():.0f}s",
            lags=[grid.day, 2 * grid.day, grid.week, 2 * grid.week],
            lag_transforms={
                grid.day: [RollingMean(grid.day), RollingMean(grid.week), SeasonalRollingMean(grid.day, 7, 1)],
                grid.week: [SeasonalRollingMean(grid.week, weeks, 1) for weeks in (4, PROFILE_WEEKS)],
            },
        )

    def _past(self, known: Known, grid: Grid) -> pd.DataFrame:
        return self._covariates(known, grid.past.index).assign(y=grid.filled().to_numpy())

    def _covariates(self, known: Known, times: pd.DatetimeIndex) -> pd.DataFrame:
        nearby = Nearby.of(known, times)
        columns = {
            "minute": times.hour * 60 + times.minute,
            "weekday": times.day_of_week,
            "day_of_year": times.day_of_year,
            "holiday": is_holiday(known, times).astype(int),
            "events_today": nearby.today,
            "event_hours": np.nan_to_num(nearby.hours, nan=2 * HOURS_AFTER),
        }
        return pd.DataFrame({"unique_id": 0, "ds": times} | columns)


class TunedMLForecast(MLForecastPeer):
    """Also the event's type and text vector and the weather, with tree settings chosen on the latest fifth."""

    def fit(self, known: Known) -> None:
        vectors = known.calendar.vectors
        self._axes = np.linalg.svd(vectors - vectors.mean(axis=0), False)[2][:TEXT_COMPONENTS] if len(vectors) else None
        grid = Grid.of(known, HISTORY_DAYS)
        inputs, counts = self._unfitted(grid).preprocess(
            self._past(known, grid), static_features=[], dropna=False, return_X_y=True, as_numpy=True
        )
        split = len(counts) * 4 // 5

        def error(options: dict[str, Any]) -> float:
            trees = _trees(**options, **self._objectives["q50"]).fit(inputs[:split], counts[:split])
            return float(np.abs(trees.predict(inputs[split:]) - counts[split:]).mean())

        trials = [
            {"learning_rate": rate, "num_leaves": leaves, "colsample_bytree": 0.7}
            for rate, leaves in product((0.02, 0.05), (15, 31, 63))
        ]
        self._options = min(trials, key=error)
        super().fit(known)

    def details(self) -> dict[str, Any]:
        return self._options

    def _covariates(self, known: Known, times: pd.DatetimeIndex) -> pd.DataFrame:
        nearby, calendar = Nearby.of(known, times), known.calendar
        types = np.array([EVENT_TYPES.index(event.type or "other") for event in calendar.events], int)
        columns = {"event_type": nearby.pick(types, -1)}
        if self._axes is not None:
            text = nearby.pick(calendar.vectors.reshape(-1, self._axes.shape[1]) @ self._axes.T, -2.0)
            columns |= {f"text_{number}": values for number, values in enumerate(text.T)}
        weather = weather_the_day_before(known, times).fillna(0)
        return super()._covariates(known, times).assign(**columns, **{m: weather[m].to_numpy() for m in weather})


def _trees(**options: Any) -> LGBMRegressor:
    # With no number of jobs it would take every core, whatever OMP_NUM_THREADS says.
    return LGBMRegressor(n_estimators=TREES, n_jobs=0, random_state=0, verbose=-1, **options)
