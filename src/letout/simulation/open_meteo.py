"""The simulated weather as Open-Meteo would give it."""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from letout.core.series import DAY
from letout.simulation.weather import DAILY_SWING_C

UNITS = {
    "temperature_2m": "°C",
    "precipitation": "mm",
    "snowfall": "cm",
    "snow_depth": "m",
    "wind_speed_10m": "km/h",
}


def hourly_reply(days: pd.DataFrame, now: datetime, query: dict[str, str]) -> dict[str, Any]:
    """Answer a forecast or archive query, in GMT, from a row for each local day."""
    today = pd.Timestamp(now).tz_convert("UTC").normalize()
    if "start_date" in query:
        first, end = pd.Timestamp(query["start_date"], tz="UTC"), pd.Timestamp(query["end_date"], tz="UTC") + DAY
    else:
        first, end = today - int(query.get("past_days", 0)) * DAY, today + int(query.get("forecast_days", 7)) * DAY
    hours = pd.date_range(first, end, freq="h", inclusive="left")
    local = hours.tz_convert(now.tzinfo).tz_localize(None)
    current = days.reindex(local.normalize())
    # Precipitation and snowfall are sums over the preceding hour.
    preceding = days.reindex((local - pd.Timedelta(hours=1)).normalize())
    metres_a_second = query.get("wind_speed_unit") == "ms"
    values = {
        "temperature_2m": current["temp_c"] + DAILY_SWING_C * np.cos(2 * np.pi * (local.hour.to_numpy() - 15) / 24),
        "precipitation": preceding["precipitation_mm"] / 24,
        "snowfall": preceding["snowfall_cm"] / 24,
        "snow_depth": current["snowfall_cm"] / 100,
        "wind_speed_10m": current["wind_speed_ms"] * (1 if metres_a_second else 3.6),
    }
    units = UNITS | ({"wind_speed_10m": "m/s"} if metres_a_second else {})
    asked = query["hourly"].split(",")
    unix = query.get("timeformat") == "unixtime"
    return {
        "latitude": float(query["latitude"]),
        "longitude": float(query["longitude"]),
        "utc_offset_seconds": 0,
        "timezone": "GMT",
        "hourly_units": {"time": "unixtime" if unix else "iso8601"} | {name: units[name] for name in asked},
        "hourly": {"time": (hours.as_unit("s").asi8 if unix else hours.strftime("%Y-%m-%dT%H:%M")).tolist()}
        | {name: [None if np.isnan(value) else round(value, 3) for value in values[name]] for name in asked},
    }
