"""The simulated city's weather by local day, and forecasts of it that worsen with their lead."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from letout.core.series import WEATHER_COLUMNS

FORECAST_DAYS = 16
DAILY_SWING_C = 4.0


def true_weather(days: pd.DatetimeIndex, random: np.random.Generator) -> pd.DataFrame:
    season = 12 - 12 * np.cos(2 * np.pi * (days.dayofyear.to_numpy() - 20) / 365.25)
    temperature = season + lfilter([1], [1, -0.7], random.normal(0, 2.5, len(days)))
    precipitation = random.exponential(9, len(days)) * (random.random(len(days)) < 0.28)
    return _measures(days, temperature, precipitation, random.gamma(6, 0.6, len(days)))


def weather_table(truth: pd.DataFrame, now: pd.Timestamp, random: np.random.Generator) -> pd.DataFrame:
    """Observations of the days that have ended, and a forecast issued at each midnight, in WEATHER_COLUMNS."""
    today = int(truth.index.searchsorted(now, side="right")) - 1
    issue, lead = np.divmod(np.arange((today + 1) * FORECAST_DAYS), FORECAST_DAYS)
    target = truth.iloc[issue + lead]
    skill = 0.85 ** (lead + 1)
    rain = target["precipitation_mm"].to_numpy() * random.lognormal(0, 0.3, len(lead))
    forecasts = _measures(
        target.index,
        target["temp_c"].to_numpy() + random.normal(0, 4 * (1 - skill)),
        np.where(random.random(len(lead)) < skill, rain, random.permutation(rain)),
        target["wind_speed_ms"].to_numpy(),
    ).assign(issued=truth.index[issue])
    observed = truth.iloc[:today].assign(issued=pd.Series(pd.NaT, truth.index[:today], forecasts["issued"].dtype))
    return pd.concat([observed, forecasts]).assign(hours=24.0).reset_index().reindex(columns=WEATHER_COLUMNS)


def weather_effect(weather: pd.DataFrame) -> np.ndarray:
    """The share by which each day's habitual demand changes: rain adds up to a quarter, and snow takes up to half."""
    snow = weather["snowfall_cm"].to_numpy()
    return np.where(snow > 0, -0.5 * np.tanh(snow / 10), 0.25 * np.tanh(weather["precipitation_mm"].to_numpy() / 10))


def _measures(
    days: pd.DatetimeIndex, temperature: np.ndarray, precipitation: np.ndarray, wind: np.ndarray
) -> pd.DataFrame:
    measures = {
        "temp_c": temperature,
        "temp_min_c": temperature - DAILY_SWING_C,
        "temp_max_c": temperature + DAILY_SWING_C,
        "precipitation_mm": precipitation,
        "snowfall_cm": np.where(temperature < 0, precipitation, 0),
        "wind_speed_ms": wind,
    }
    return pd.DataFrame(measures, index=days.rename("time")).round(1)
