"""Observed weather by hour or day, from a plain table, a NOAA file or a saved Open-Meteo reply."""

import re
from dataclasses import replace
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.errors import InputError
from letout.core.series import WEATHER_COLUMNS, WEATHER_MEASURES
from letout.readers.headers import key, keys
from letout.readers.noaa import NOAA_NAMES, noaa_days, without_traces
from letout.readers.numbers import read_numbers
from letout.readers.offsets import in_utc, zoned
from letout.readers.open_meteo import read_saved_reply
from letout.readers.raw import read_bytes
from letout.readers.tables import Table, read_table, table_from_frame
from letout.readers.times import SlotEnds, read_times
from letout.readers.timing import TIME_NAMES, timed
from letout.readers.units import MEASURES, Unit

_MISSING_CODES = (-9999, -999.9, -999, -99.9, -99, 99.99, 999.9, 9999.9, 999, 9999)
# Open-Meteo's downloads give their offset above the header, and it is 0 unless another was asked for.
_STATED_OFFSET = re.compile(rb"utc_offset_seconds\W+timezone.*\n(?:[^,;\n]*[,;]){3}(-?\d{1,5})[,;]")
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?[\s\[]*\{")
_COLUMNS = {
    name + suffix: (measure, unit)
    for measure, about in MEASURES.items()
    for name in about.names
    for suffix, unit in (*about.units.items(), ("", Unit(1)))
}


def read_weather(source: Path | str | bytes, zone: ZoneInfo, day_first: bool | None = None) -> pd.DataFrame:
    """WEATHER_COLUMNS in order of time, in our units."""
    data, name = (source, None) if isinstance(source, bytes) else (read_bytes(Path(source)), str(source))
    if _JSON.match(data):
        return read_saved_reply(data, name or "weather", zone)
    stated = _STATED_OFFSET.search(data[:500])
    table = read_table(data, (*TIME_NAMES, *_COLUMNS, *NOAA_NAMES), name)
    return _weather(table, zone, day_first, float(stated[1]) if stated else np.nan)


def weather_from_frame(frame: pd.DataFrame, zone: ZoneInfo, day_first: bool | None = None) -> pd.DataFrame:
    return _weather(table_from_frame(frame, "weather"), zone, day_first)


def _weather(table: Table, zone: ZoneInfo, day_first: bool | None, offset: float = np.nan) -> pd.DataFrame:
    if not len(table):
        raise InputError(f"{table.name}: has no rows of weather below its header. Add them")
    rows = timed(table, zone, day_first)
    table, times = rows.table, rows.times
    days = times.wall.astype("datetime64[D]")
    issued = pd.DatetimeIndex(np.full(len(table), "NaT", "datetime64[ns]"), tz=zone)
    if (noaa := noaa_days(table, days)) is not None:
        return _weather_table(noaa, _midnights(noaa.index, zone), 24.0, issued[: len(noaa)])
    measures = _measures(table)
    if column := table.find("issued"):
        issued = read_times(table, column, zone, day_first).instants(zone)
    if (times.wall == days).all():
        return _weather_table(measures, _midnights(days, zone), 24.0, issued)
    times = replace(times, offset=np.where(np.isnan(times.offset), offset, times.offset))
    second_pass = pd.Index(times.wall).duplicated() & issued.isna()
    moments = zoned(np.where(second_pass, times.utc(zone, fold=1), times.utc(zone)), zone)
    gaps = np.diff(np.unique(moments.tz_convert(None))) / np.timedelta64(1, "h")
    hours = float(np.median(gaps)) if len(gaps) else 1.0
    if hours >= 23:
        return _weather_table(measures, _midnights(moments.tz_localize(None).normalize(), zone), 24.0, issued)
    if isinstance(times, SlotEnds):
        moments -= pd.Timedelta(hours=hours)
    return _weather_table(measures, moments, hours, issued)


def _midnights(days: np.ndarray | pd.Index, zone: ZoneInfo) -> pd.DatetimeIndex:
    return zoned(in_utc(np.asarray(days, "datetime64[s]"), zone), zone)


def _weather_table(
    measures: pd.DataFrame, time: pd.DatetimeIndex, hours: float, issued: pd.DatetimeIndex
) -> pd.DataFrame:
    """Rows for one time, as from two stations or overlapping downloads, are averaged so that no rain counts twice."""
    rows = measures.reset_index(drop=True).reindex(columns=WEATHER_MEASURES).assign(time=time, issued=issued)
    if rows.duplicated(["time", "issued"]).any():
        rows = rows.groupby(["time", "issued"], dropna=False, as_index=False).mean()
    return rows.assign(hours=hours).sort_values("time", ignore_index=True)[list(WEATHER_COLUMNS)]


def _measures(table: Table) -> pd.DataFrame:
    columns = {}
    # Meteostat's downloads state no units, and until they gained `snwd` their `snow` was its depth.
    meteostat = {"wspd": "wind_speed_kmh"} | ({} if "snwd" in table.cells else {"snow": "snow_depth_mm"})
    renamed = meteostat if {"wspd", "wpgt"} <= set(table.cells) else {}
    for column in table.cells:
        whole, bare = keys(renamed.get(column, column))
        if "%" not in column:
            columns[whole if whole in _COLUMNS else bare] = column
    measures = {}
    for name, (measure, unit) in _COLUMNS.items():
        if name in columns and measure not in measures:
            measures[measure] = _measure(table, columns[name], measure, unit)
    if not measures:
        raise table.lacks("no weather column", f"Name one or more of {', '.join(WEATHER_MEASURES)}")
    return pd.DataFrame(measures)


def _unit_in_remark(column: str, measure: str, unit: Unit) -> Unit:
    """From the like of "Rain (inches/day)", "Wind (miles per hour)" or "Temperature (0.1 °C)"."""
    remark, units = re.sub(r"^[^(\[]*", "", column), MEASURES[measure].units
    spellings = (key(remark), *map(key, reversed(re.findall(r"[^\s/(\[]+", remark))), *map(key, remark.split()))
    unit = next((units[spelling] for spelling in spellings if spelling in units), unit)
    return Unit(unit.scale / 10, unit.zero * 10) if re.search(r"(?i)\b0[.,]1|tenths|1/10", remark) else unit


def _measure(table: Table, column: str, measure: str, unit: Unit) -> np.ndarray:
    about = MEASURES[measure]
    table, unit = without_traces(table, column), _unit_in_remark(column, measure, unit)
    if table.cells[column].dtype.kind not in "iuf":
        parts = table.text(column).str.extract(r"^(?P<number>.*\d) ?(?P<unit>[°º]? ?[A-Za-z/]+)$")
        suffixes = {key(suffix.lstrip("º")) for suffix in parts["unit"].dropna().unique()}
        if len(suffixes) == 1 and suffixes <= about.units.keys():
            unit = about.units[suffixes.pop()]
            table = Table(table.name, parts["number"].fillna(table.text(column)).to_frame(column))
    written = read_numbers(table, column)
    values = unit.converted(np.where(np.isin(written, _MISSING_CODES), np.nan, written))
    fix = "If it is in Fahrenheit, end the column's name with _f" if measure.startswith("temp") else "Check its unit"
    table.refuse((values < about.lowest) | (values > about.highest), column, f"is impossible as {measure}. {fix}")
    return values
