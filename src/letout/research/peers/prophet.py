"""Prophet, with a daily shape for weekdays and one for weekends, holidays, and a regressor for each event hour."""

import logging

import numpy as np
import pandas as pd
from prophet import Prophet

from letout.features.known import Known
from letout.research.bands import forecast_table
from letout.research.covariates import Nearby, is_holiday
from letout.research.grid import Grid

HISTORY_DAYS, DAILY_HISTORY_DAYS = 365, 4 * 365
PARTS_OF_WEEK = ("weekday", "weekend")


class ProphetPeer:
    def fit(self, known: Known) -> None:
        # Stan's driver would report every fit on standard error.
        logging.getLogger("cmdstanpy").disabled = True
        grid = Grid.of(known, DAILY_HISTORY_DAYS if known.counts.daily else HISTORY_DAYS)
        table = _table(known, grid.past.index).assign(y=grid.past.to_numpy())
        yearly = grid.past.count() > 2 * 365 * grid.day
        self._model = Prophet(daily_seasonality=False, weekly_seasonality=False, yearly_seasonality=bool(yearly))
        self._model.add_seasonality("weekly", 7, min(20, grid.week // 2))
        for part in PARTS_OF_WEEK if grid.day > 1 else ():
            self._model.add_seasonality(f"daily_{part}", 1, min(8, grid.day // 2), condition_name=part)
        for name in table.columns.difference(["ds", "y", *PARTS_OF_WEEK]):
            if table[name].any():
                self._model.add_regressor(name)
        self._model.fit(table, seed=0)

    def predict(self, known: Known, slots: pd.DatetimeIndex) -> pd.DataFrame:
        times = slots.tz_localize(None)
        # Prophet samples its band from NumPy's global generator.
        np.random.seed(0)
        forecast = self._model.predict(_table(known, times.unique())).set_index("ds").loc[times]
        return forecast_table(slots, forecast["yhat"].to_numpy(), forecast[["yhat_lower", "yhat", "yhat_upper"]])


def _table(known: Known, times: pd.DatetimeIndex) -> pd.DataFrame:
    nearby = Nearby.of(known, times)
    weekend = (times - pd.Timedelta(hours=4)).day_of_week >= 5
    columns = {"ds": times, "weekday": ~weekend, "weekend": weekend, "day_off": is_holiday(known, times).astype(int)}
    return pd.DataFrame(columns | {"events_today": nearby.today} | nearby.by_hour(times))
