"""Weather measures, their usual names, and the units that they come in."""

from typing import NamedTuple

import numpy as np


class Unit(NamedTuple):
    scale: float
    zero: float = 0.0

    def converted(self, values: np.ndarray) -> np.ndarray:
        return (values - self.zero) * self.scale


class Measure(NamedTuple):
    names: tuple[str, ...]
    units: dict[str, Unit]  # by the end of a column's name; ours comes first
    lowest: float
    highest: float


def _spelled(**units: Unit) -> dict[str, Unit]:
    return {name: unit for names, unit in units.items() for name in names.split("_")}


def _lengths(millimetres: float) -> dict[str, Unit]:
    return _spelled(
        mm_millimetres_millimeters=Unit(1 / millimetres),
        cm=Unit(10 / millimetres),
        m=Unit(1000 / millimetres),
        in_inch_inches=Unit(25.4 / millimetres),
    )


def _extreme(*words: str) -> tuple[str, ...]:
    forms = ("temp{}", "{}temp", "temperature{}", "{}temperature", "t{}", "temperature2m{}", "{}")
    return tuple(form.format(word) for word in words for form in forms)


_DEGREES = _spelled(c_degc_celsius_degreec=Unit(1), f_degf_fahrenheit=Unit(5 / 9, 32), k_kelvin=Unit(1, 273.15))
_SPEEDS = _spelled(
    ms_mps=Unit(1),
    kmh_kph_kmph_kmhr_km=Unit(1 / 3.6),
    mph_miles=Unit(0.44704),
    kn_kt_kts_knots=Unit(1852 / 3600),
)

MEASURES = {
    "temp_c": Measure(
        (
            "temp",
            "temperature",
            "temperatur",
            "temperature2m",
            "airtemperature",
            "airtemp",
            *_extreme("mean", "avg", "average")[:6],
            "tavg",
            "avgtemp",
            "tempavg",
            "averagetemperature",
        ),
        _DEGREES,
        -90,
        60,
    ),
    "temp_min_c": Measure(_extreme("min", "minimum", "low"), _DEGREES, -90, 60),
    "temp_max_c": Measure(_extreme("max", "maximum", "high"), _DEGREES, -90, 60),
    "precipitation_mm": Measure(
        (
            "precipitation",
            "precip",
            "prcp",
            "precipitationsum",
            "totalprecip",
            "totalprecipitation",
            "rainfall",
            "rainfallamount",
            "rain",
            "rainsum",
            "niederschlag",
        ),
        _lengths(1),
        0,
        2000,
    ),
    "snowfall_cm": Measure(("snowfall", "snowfallsum", "snow", "totalsnow"), _lengths(10), 0, 300),
    "snow_depth_cm": Measure(("snowdepth", "snwd", "snowonground", "snowongrnd", "schneehohe"), _lengths(10), 0, 1200),
    "wind_speed_ms": Measure(
        (
            "windspeed",
            "wind",
            "windspeed10m",
            "windspeed10mmean",
            "wspd",
            "avgwindspeed",
            "awnd",
            "windgeschwindigkeit",
        ),
        _SPEEDS,
        0,
        115,
    ),
}
