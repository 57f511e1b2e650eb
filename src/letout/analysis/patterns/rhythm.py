"""The 168 hours of the week: how often the trip files saw each, how busy it is, and in what weather."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from letout.core.series import HOUR
from letout.readers.trips.coverage import Period

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WEEK_HOURS = 168
ANY_WEATHER = "any"
WEATHERS = ("dry", "rain", "snow")
WET_HOUR_MM, WET_DAY_MM = 0.2, 2.5


def hour_of_week(wall: pd.DatetimeIndex) -> np.ndarray:
    return np.asarray(wall.day_of_week * 24 + wall.hour)


def covered_hours(periods: Sequence[Period]) -> pd.DatetimeIndex:
    hours = [pd.date_range(start.floor("h"), end.ceil("h") - HOUR, freq="h").as_unit("ns") for start, end in periods]
    return pd.DatetimeIndex(np.unique(np.concatenate(hours)))


def weekly_rhythm(pickups: pd.Series, hours: pd.DatetimeIndex) -> pd.DataFrame:
    """`trips_per_hour` is blank for an hour of the week that the files never cover."""
    trips = np.bincount(hour_of_week(pickups.index), pickups, WEEK_HOURS)
    seen = np.bincount(hour_of_week(hours), minlength=WEEK_HOURS)
    return pd.DataFrame(
        {
            "weekday": np.repeat(WEEKDAYS, 24),
            "hour": np.arange(WEEK_HOURS) % 24,
            "trips": trips.astype(int),
            "hours_seen": seen,
            "trips_per_hour": (trips / np.where(seen, seen, np.nan)).round(2),
        }
    )


def weather_by_hour(hours: pd.DatetimeIndex, weather: pd.DataFrame | None) -> pd.Series:
    """One of WEATHERS for each hour, or "" where it was not observed. A day's weather holds for all its hours."""
    kinds = pd.Series("", hours, object)
    if weather is None:
        return kinds
    seen = weather[weather["issued"].isna() & weather["precipitation_mm"].notna()]
    for daily, rows in sorted(seen.groupby(seen["hours"] >= 23), key=lambda group: not group[0]):
        unit = "D" if daily else "h"
        times = pd.DatetimeIndex(rows["time"]).tz_localize(None).floor(unit)
        fallen = rows[["precipitation_mm", "snowfall_cm"]].groupby(times).sum().reindex(hours.floor(unit))
        wet = fallen["precipitation_mm"] >= (WET_DAY_MM if daily else WET_HOUR_MM)
        known = fallen["precipitation_mm"].notna().to_numpy()
        kinds[known] = np.select([fallen["snowfall_cm"] > 0, wet], ["snow", "rain"], "dry")[known]
    return kinds
