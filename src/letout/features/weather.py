"""Weather by local day, as it was known at a moment."""

from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.series import WEATHER_COLUMNS, WEATHER_MEASURES

TOTALS = ["precipitation_mm", "snowfall_cm"]


class WeatherDays:
    def __init__(self, table: pd.DataFrame | None, zone: ZoneInfo) -> None:
        rows = (pd.DataFrame() if table is None else table).reindex(columns=WEATHER_COLUMNS)
        rows = rows.astype(dict.fromkeys(("hours", *WEATHER_MEASURES), float)).assign(
            day=pd.to_datetime(rows["time"], utc=True).dt.tz_convert(zone).dt.tz_localize(None).dt.normalize(),
            issued=pd.to_datetime(rows["issued"], utc=True),
        )
        observed = rows["issued"].isna()
        self._observed = _by_day(rows[observed], ["day"])
        self._issued = _by_day(rows[~observed], ["issued", "day"]).reset_index()

    def known_at(self, origin: pd.Timestamp) -> pd.DataFrame:
        """Days that had ended as observed, and the others as last forecast."""
        today = origin.tz_localize(None).normalize()
        observed = self._observed.iloc[: self._observed.index.searchsorted(today)]
        if self._issued.empty:
            return observed
        issued = self._issued[self._issued["issued"] <= origin]
        return observed.combine_first(issued.groupby("day")[list(WEATHER_MEASURES)].last())[list(WEATHER_MEASURES)]


def _by_day(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    hourly = rows["temp_c"].where(rows["hours"] < 24)
    days = rows.assign(temp_min_c=rows["temp_min_c"].fillna(hourly), temp_max_c=rows["temp_max_c"].fillna(hourly))
    grouped = days.groupby(keys)
    table = grouped.agg(
        {"temp_c": "mean", "temp_min_c": "min", "temp_max_c": "max", "snow_depth_cm": "max", "wind_speed_ms": "mean"}
    )
    table[TOTALS] = grouped[TOTALS].sum(min_count=1)
    middle = (table["temp_min_c"] + table["temp_max_c"]) / 2
    table["temp_c"] = np.where(table["temp_c"].isna(), middle, table["temp_c"])
    return table[list(WEATHER_MEASURES)]
