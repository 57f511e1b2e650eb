"""Open-Meteo's JSON replies, fetched or saved."""

import json
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.errors import InputError, SourceError
from letout.core.series import HOUR, WEATHER_COLUMNS, WEATHER_MEASURES
from letout.readers.raw import decoded
from letout.readers.records import MISSHAPEN

# Open-Meteo's variable, our column, and that column's unit in the base units below.
VARIABLES = {
    "temperature_2m": ("temp_c", 1),
    "precipitation": ("precipitation_mm", 1),
    "snowfall": ("snowfall_cm", 10),
    "snow_depth": ("snow_depth_cm", 10),
    "wind_speed_10m": ("wind_speed_ms", 1),
}
SUMS = ["precipitation_mm", "snowfall_cm"]
# Lengths in mm, and speeds in m/s.
FACTORS = {"°C": 1, "mm": 1, "cm": 10, "m": 1000, "inch": 25.4, "ft": 304.8}
FACTORS |= {"m/s": 1, "km/h": 1 / 3.6, "mp/h": 0.44704, "mph": 0.44704, "kn": 0.514444}


def read_saved_reply(data: bytes, name: str, zone: ZoneInfo) -> pd.DataFrame:
    """WEATHER_COLUMNS. A reply does not say when it was issued, so its hours count as observed."""
    try:
        table = read_hours(json.loads(decoded(data)))
        table["time"] = table["time"].dt.tz_convert(zone)
        table = whole_days(table).reset_index(drop=True)
        if table.empty:
            raise ValueError
    except (SourceError, ValueError, RecursionError):
        raise InputError(
            f"{name}: is JSON, but not a reply of Open-Meteo with a whole day of hourly weather. "
            "Save one of those, or a CSV file"
        ) from None
    table["issued"] = pd.Series(pd.NaT, table.index, table["time"].dtype)
    return table[list(WEATHER_COLUMNS)]


def read_hours(reply: dict[str, Any]) -> pd.DataFrame:
    """A reply's hours in our units, by their start in UTC."""
    try:
        hourly, units = reply["hourly"], reply["hourly_units"]
        times = pd.to_datetime([*map(str, hourly["time"])], format="ISO8601", utc=True)
        table = pd.DataFrame(np.nan, times - timedelta(seconds=reply.get("utc_offset_seconds", 0)), WEATHER_MEASURES)
        for variable, (column, size) in VARIABLES.items():
            if variable in hourly and not np.isnan(values := np.array(hourly[variable], float)).all():
                table[column] = pd.Series(_in_base_units(values, units[variable]) / size, table.index)
        # A sum is listed at the end of its hour.
        table = table.drop(columns=SUMS).join(table[SUMS].shift(-1, HOUR).dropna(how="all"), how="outer")
        if times.hasnans or np.isinf(table).any(axis=None):
            raise ValueError
    except MISSHAPEN:
        raise SourceError("the reply does not hold hourly weather in known units") from None
    return table.dropna(how="all").assign(hours=1.0).rename_axis("time").reset_index()


def _in_base_units(values: np.ndarray, unit: str) -> np.ndarray:
    return (values - 32) / 1.8 if unit == "°F" else values * FACTORS[unit]


def whole_days(table: pd.DataFrame) -> pd.DataFrame:
    """Without a local day of which only some hours came: its total would pass for the day's."""
    days = table["time"].dt.tz_localize(None).dt.normalize()
    return table[days.map(days.value_counts()) >= 23]
