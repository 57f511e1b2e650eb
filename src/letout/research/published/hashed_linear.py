"""Tong et al. (2017): one linear model on hashed crosses of time, place, weather and event features."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from letout.features.known import Known
from letout.research.bands import PointModel
from letout.research.covariates import Nearby, is_holiday, weather_the_day_before
from letout.research.grid import PROFILE_WEEKS, Grid

HISTORY_DAYS = 2 * 365
BUCKETS = 2**18
PENALTY = 10.0
# Each cross is a weight for every combination of its categories, times a number.
CROSSES = (
    ("one", ("place", "slot")),
    ("one", ("place", "slot", "weekday")),
    ("one", ("month",)),
    ("usual", ("place",)),
    ("usual", ("hour",)),
    ("usual", ("holiday", "hour")),
    ("usual", ("rain", "snow")),
    ("usual", ("warmth", "hour")),
    ("yesterday", ("hour",)),
    ("last_week", ("hour",)),
    ("level", ("hour",)),
    ("one", ("events_today", "hour")),
    ("one", ("event_slot",)),
    ("one", ("event_slot", "venue")),
    ("one", ("event_slot", "type")),
    ("one", ("event_slot", "hour")),
    ("one", ("event_slot", "weekday")),
    ("one", ("event_slot", "type", "hour")),
    ("one", ("event_slot", "rain")),
)


class HashedLinear(PointModel):
    def learn(self, known: Known) -> None:
        grid = Grid.of(known, HISTORY_DAYS)
        self._scale = max(float(grid.past.mean()), 1.0)
        rows = np.flatnonzero(grid.past.notna())
        inputs = self._crosses(known, grid, rows)
        self._used = np.unique(inputs.indices)
        self._model = Ridge(PENALTY, solver="lsqr").fit(inputs[:, self._used], grid.past.to_numpy()[rows])

    def point(self, known: Known, slots: pd.DatetimeIndex) -> np.ndarray:
        grid = Grid.of(known, 7 * (PROFILE_WEEKS + 1), slots)
        inputs = self._crosses(known, grid, len(grid.past) + np.arange(len(grid.future)))
        return grid.at(slots, self._model.predict(inputs[:, self._used]))

    def _crosses(self, known: Known, grid: Grid, rows: np.ndarray) -> csr_array:
        usual = grid.weekly_mean()
        counts = grid.past.reindex(grid.times).fillna(pd.Series(usual, grid.times))
        lagged = {
            "usual": pd.Series(usual),
            "yesterday": counts.shift(grid.day),
            "last_week": counts.shift(grid.week),
            "level": counts.rolling(grid.week, 1).mean().shift(grid.day),
        }
        numbers = {name: values.fillna(self._scale).to_numpy()[rows] / self._scale for name, values in lagged.items()}
        numbers["one"] = np.ones(len(rows))
        categories = _categories(known, grid.times[rows], grid.step)
        hashes = {name: pd.util.hash_array(np.asarray(values)) for name, values in categories.items()}
        columns = []
        for number, (_, names) in enumerate(CROSSES):
            mixed = np.full(len(rows), number, np.uint64)
            for name in names:
                mixed = pd.util.hash_array(mixed ^ hashes[name])
            columns.append((mixed % BUCKETS).astype(np.int32))
        values = np.column_stack([numbers[number] for number, _ in CROSSES]).ravel()
        starts = np.arange(len(rows) + 1, dtype=np.int32) * len(CROSSES)
        return csr_array((values, np.column_stack(columns).ravel(), starts), shape=(len(rows), BUCKETS))


def _categories(known: Known, times: pd.DatetimeIndex, step: pd.Timedelta) -> dict[str, np.ndarray]:
    nearby, weather, events = Nearby.of(known, times), weather_the_day_before(known, times), known.calendar.events
    slots_since = np.floor(nearby.hours * 3600 / step.total_seconds())
    return {
        "place": np.full(len(times), known.site.id, object),
        "slot": times.hour * 60 + times.minute,
        "hour": times.hour,
        "weekday": times.day_of_week,
        "month": times.month,
        "holiday": is_holiday(known, times),
        "rain": np.digitize(weather["precipitation_mm"].fillna(0), [1, 10]),
        "snow": weather["snow_depth_cm"].fillna(0) > 0,
        "warmth": (weather["temp_c"] // 10).fillna(99),
        "events_today": nearby.today,
        "event_slot": np.nan_to_num(slots_since, nan=-999),
        "venue": nearby.pick(np.array([event.venue or "here" for event in events], object), "none"),
        "type": nearby.pick(np.array([event.type or "other" for event in events], object), "none"),
    }
