"""How a day's weather scales habitual demand."""

import numpy as np
import pandas as pd

from letout.core.series import WEATHER_MEASURES
from letout.features.grid import Grid, day_numbers
from letout.forecasting.habitual import decayed

TERMS = (
    "rain",
    "heavy rain",
    "snow",
    "heavy snow",
    "snow the day before",
    "snow on the ground",
    "wind",
    "warmth",
    "frost",
    "heat",
)
# How much of each term is left a day later, which is all that can be said of a day with no forecast.
PERSISTENCE = np.array([0.1, 0, 0.1, 0, 0.1, 0.8, 0.3, 0.6, 0.6, 0.6])
SNOW, SNOW_BEFORE = TERMS.index("snow"), TERMS.index("snow the day before")
PRIOR_SD = 0.08


def weather_terms(weather: pd.DataFrame, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """A row of TERMS for each day, zero for ordinary or unknown weather, and whether the day's weather is known."""
    table = np.full((grid.days, len(WEATHER_MEASURES)), np.nan)
    if len(weather):
        rows = day_numbers(weather.index) - grid.first_day
        inside = (rows >= 0) & (rows < grid.days)
        table[rows[inside]] = weather.to_numpy(float)[inside]
    temperature, _, _, rain, snowfall, depth, wind = table.T
    fallen = np.fmax(np.diff(depth, prepend=np.nan), np.where(temperature < 0, rain, 0))
    snow = np.nan_to_num(np.where(np.isnan(snowfall), fallen, snowfall))
    terms = [
        np.sqrt(np.maximum(rain, 0) / 10),
        np.clip(rain - 25, 0, 100) / 40,
        np.sqrt(np.maximum(snow, 0) / 10),
        np.clip(snow - 10, 0, 80) / 10,
        np.sqrt(np.maximum(np.roll(snow, 1), 0) / 10),
        np.sqrt(np.maximum(depth, 0) / 20),
        _departure(wind) / 5,
        _departure(temperature) / 10,
        np.maximum(-5 - temperature, 0) / 8,
        np.maximum(temperature - 27, 0) / 5,
    ]
    return np.nan_to_num(np.column_stack(terms)), ~np.isnan(table).all(axis=1)


def _departure(values: np.ndarray) -> np.ndarray:
    """From the last few weeks, whose weather the habitual level already reflects."""
    return values - decayed(np.nan_to_num(values), 10) / (decayed(np.isfinite(values) * 1.0, 10) + 1e-9)


def carried_forward(terms: np.ndarray, days: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The terms to expect on `days` from the weather of the days `last`."""
    ahead = days - last
    expected = terms[last] * PERSISTENCE ** ahead[:, None]
    expected[ahead == 1, SNOW_BEFORE] = terms[last[ahead == 1], SNOW]
    return expected


def fit_weather(terms: np.ndarray, seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Ridge regression of the days' log ratios of demand on their terms."""
    measured = expected > 0.2 * expected.mean()
    if measured.sum() < 14:
        return np.zeros(len(TERMS))
    ratios = np.log(np.clip(seen[measured] / expected[measured], 0.05, 3))
    terms = terms[measured]
    centred = terms - terms.mean(axis=0)
    ridge = np.eye(len(TERMS)) * (ratios.var() + 1e-6) / PRIOR_SD**2
    return np.linalg.solve(centred.T @ centred + ridge, centred.T @ ratios)
