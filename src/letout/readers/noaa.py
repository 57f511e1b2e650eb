"""NOAA's files as downloaded: GSOD, GHCN-daily and LCD. None states its units, so the values must show them."""

import numpy as np
import pandas as pd

from letout.readers.numbers import read_numbers
from letout.readers.tables import Table
from letout.readers.units import MEASURES

_GSOD = {
    "TEMP": ("temp_c", "f", 9999.9),
    "MIN": ("temp_min_c", "f", 9999.9),
    "MAX": ("temp_max_c", "f", 9999.9),
    "PRCP": ("precipitation_mm", "in", 99.99),
    "SNDP": ("snow_depth_cm", "in", 999.9),
    "WDSP": ("wind_speed_ms", "knots", 999.9),
}
_GHCN = dict(zip(("TAVG", "TMIN", "TMAX", "PRCP", "SNOW", "SNWD", "AWND"), MEASURES, strict=True))
_LCD_DAILY = dict(
    zip(
        (
            *("DailyAverageDryBulbTemperature", "DailyMinimumDryBulbTemperature", "DailyMaximumDryBulbTemperature"),
            *("DailyPrecipitation", "DailySnowfall", "DailySnowDepth", "DailyAverageWindSpeed"),
        ),
        MEASURES,
        strict=True,
    )
)
NOAA_NAMES = ("STATION", "REPORT_TYPE", "datatype", "element", *_GSOD, *_GHCN)

_IMPERIAL = dict(zip(MEASURES, ("f", "f", "f", "in", "in", "in", "mph"), strict=True))
_METRIC = dict(zip(MEASURES, ("c", "c", "c", "mm", "mm", "mm", "ms"), strict=True))
_TEMPERATURES = ["temp_c", "temp_min_c", "temp_max_c"]
_SNOW = ["snowfall_cm", "snow_depth_cm"]
_GHCN_STATION = r"(?i)^(?:GHCND:)?[A-Z]{2}[A-Z\d-]{6}\d{3}$"
_FULL_DAY_REPORTS = 20


def noaa_days(table: Table, days: np.ndarray) -> pd.DataFrame | None:
    """Our measures, indexed by day, if the table is one of NOAA's. `days` has each row's date."""
    if table.find("REPORT_TYPE") and table.find("HourlyDryBulbTemperature", *_LCD_DAILY):
        return _lcd(table, days)
    if table.find("FRSHTT", "SNDP", "WDSP") and table.find("TEMP", "MAX"):
        return _gsod(table, days)
    if (element := table.find("datatype", "element")) and (value := table.find("value", "data_value")):
        return _ghcn_long(table, days, element, value)
    # Others borrow these names, but add a unit or have no station of NOAA's.
    if table.text(table.find("STATION")).str.contains(_GHCN_STATION).any() and any(
        column.upper() in _GHCN for column in table.cells
    ):
        return _ghcn_wide(table, days)
    return None


def without_traces(table: Table, column: str) -> Table:
    """One column, with a trace of rain or snow ("T") as 0."""
    if table.cells[column].dtype.kind in "iuf":
        return table
    return Table(
        table.name, table.text(column).str.replace(r"(?i)^(?:ts?|tr|trace)$", "0", regex=True).to_frame(column)
    )


def _converted(measures: pd.DataFrame, units: dict[str, str]) -> pd.DataFrame:
    return measures.apply(lambda values: MEASURES[values.name].units[units[values.name]].converted(values))


def _gsod(table: Table, days: np.ndarray) -> pd.DataFrame:
    measures = pd.DataFrame(index=days)
    for name, (measure, _, missing) in _GSOD.items():
        if column := table.find(name):
            values = read_numbers(table, column)
            measures[measure] = np.where(values == missing, np.nan, values)
    return _converted(measures, {measure: unit for measure, unit, _ in _GSOD.values()})


def _ghcn_values(table: Table, column: str, attributes: str | None) -> np.ndarray:
    """The second of a value's attributes is set when it failed NOAA's quality checks."""
    values = read_numbers(table, column)
    failed = table.text(attributes).str.contains(r"^[^,]*,[A-Z]").to_numpy(bool)
    return np.where(failed | (np.abs(values) == 9999), np.nan, values)


def _ghcn_wide(table: Table, days: np.ndarray) -> pd.DataFrame:
    measures = {
        measure: _ghcn_values(table, column, table.find(f"{name}_ATTRIBUTES"))
        for name, measure in _GHCN.items()
        if (column := table.find(name))
    }
    return _in_ghcn_units(pd.DataFrame(measures, index=days))


def _ghcn_long(table: Table, days: np.ndarray, element: str, value: str) -> pd.DataFrame:
    values = _ghcn_values(table, value, table.find("attributes"))
    values[(table.text(table.find("Q_FLAG")) != "").to_numpy(bool)] = np.nan
    elements = table.text(element).str.upper()
    measures = [
        pd.DataFrame({measure: values[rows]}, index=days[rows])
        for name, measure in _GHCN.items()
        if (rows := (elements == name).to_numpy(bool)).any()
    ]
    if not measures:
        raise table.error(0, f"no row holds any of {', '.join(_GHCN)}. Download those")
    return _in_ghcn_units(pd.concat(measures))


def _in_ghcn_units(measures: pd.DataFrame) -> pd.DataFrame:
    """Climate Data Online gives whole °F with inches, or tenths of °C with mm; the archive gives whole tenths."""
    measures = measures.reindex(columns=list(MEASURES))
    temperatures, rain = measures[_TEMPERATURES].to_numpy(), measures["precipitation_mm"].to_numpy()
    has_temperatures = not np.isnan(temperatures).all()
    if _has_fractions(temperatures):
        units = _METRIC
    elif _has_fractions(measures.to_numpy()):
        in_inches = has_temperatures or _has_fractions(rain * 10) or _has_fractions(measures[_SNOW].to_numpy())
        units = _IMPERIAL if in_inches else _METRIC
    else:
        by_day = measures.groupby(level=0).mean()
        wide_days = (by_day["temp_max_c"] - by_day["temp_min_c"] > 45).mean()
        beyond_fahrenheit = np.any((temperatures < -80) | (temperatures > 135)) or wide_days > 0.5
        if not (np.any(rain > 0) or beyond_fahrenheit):
            return _converted(measures, _IMPERIAL).groupby(level=0).mean()
        units = _METRIC
        measures[measures.columns.drop(_SNOW)] /= 10
    return _converted(measures, units).groupby(level=0).mean()


def _has_fractions(values: np.ndarray) -> bool:
    return bool(np.any(np.abs(values - np.round(values)) > 1e-6))


def _lcd_values(table: Table, name: str) -> np.ndarray:
    """A final "s" marks a suspect value, and "*" one that is part of a later total."""
    column = table.find(name)
    if column is None:
        return np.full(len(table), np.nan)
    text = without_traces(table, column).text(column).str.replace(r"^.*[s*]$", "", regex=True)
    return read_numbers(Table(table.name, text.to_frame(column)), column)


def _lcd(table: Table, days: np.ndarray) -> pd.DataFrame:
    """Each day's own summary, else its routine hourly reports. Special reports repeat their rain."""
    summaries = pd.DataFrame({measure: _lcd_values(table, name) for name, measure in _LCD_DAILY.items()}, index=days)
    names = {"temp": "HourlyDryBulbTemperature", "rain": "HourlyPrecipitation", "wind": "HourlyWindSpeed"}
    reports = pd.DataFrame({short: _lcd_values(table, name) for short, name in names.items()}, index=days)
    routine = reports[(table.text(table.find("REPORT_TYPE")) == "FM-15").to_numpy(bool)].groupby(level=0)
    stations = max(table.text(table.find("STATION")).nunique(), 1)
    hourly = routine.agg(
        temp_c=("temp", "mean"), temp_min_c=("temp", "min"), temp_max_c=("temp", "max"), wind_speed_ms=("wind", "mean")
    ).assign(precipitation_mm=routine["rain"].sum(min_count=1) / stations)
    measures = summaries.groupby(level=0).mean().fillna(hourly[routine.size() >= _FULL_DAY_REPORTS]).dropna(how="all")
    metric = _has_fractions(np.r_[reports["temp"], summaries["temp_min_c"], summaries["temp_max_c"]])
    return _converted(measures, _METRIC if metric else _IMPERIAL)
