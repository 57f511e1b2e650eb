"""Columns of dates and times. Each distinct day and time of day is parsed once, which makes long files quick."""

import re
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Self
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from letout.readers.formats import TEXT
from letout.readers.offsets import in_utc, wall_clock, zoned
from letout.readers.spellings import CLOCK_IN_CELL, NUMERIC_DAY, YEARS, Clock, parse_clock, parse_day, parse_serial
from letout.readers.tables import BLANKS, Table

UNKNOWN = BLANKS | {"tba", "tbc", "tbd", "all day", "all-day", "unknown"}
# Spreadsheets and databases put a bare time of day on their first date.
DAY_ZERO = r"^(?:1899-12-3[01]|1900-01-01|1970-01-01)[ t]"
_LATER_DAY = (
    r",? (?:on )?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:\d+[-/.]\d+[-/.]\d+|(?:(?:\d+\w* )?[a-z]{3,} (?:\d+\w*,? )?)?(?:19|20)\d\d)"
)
_CELL = rf"^(?P<before>|.*?(?:[ ,@_]|\dt))(?P<clock>{CLOCK_IN_CELL}.*?)(?P<after>(?:{_LATER_DAY})?)$"


@dataclass(frozen=True, eq=False)
class Times:
    """A column's moments as they are written."""

    wall: np.ndarray  # datetime64[s]; NaT where blank
    offset: np.ndarray  # seconds east of UTC; NaN where none is stated
    has_time: np.ndarray
    length: np.ndarray  # seconds, where the cell is a range such as "7-10pm"; else NaN

    def __getitem__(self, chosen: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def unless(self, replaced: np.ndarray, other: "Times") -> "Times":
        return Times(*(np.where(replaced, getattr(other, f.name), getattr(self, f.name)) for f in fields(self)))

    @property
    def blank(self) -> np.ndarray:
        return np.isnat(self.wall)

    def utc(self, zone: ZoneInfo, fold: int = 0) -> np.ndarray:
        """Naive UTC. In the hour that the clocks repeat, `fold` picks the first pass (0) or the second (1)."""
        local = np.isnan(self.offset)
        utc = self.wall - _duration(np.nan_to_num(self.offset))
        utc[local] = in_utc(self.wall[local], zone, fold)
        return utc

    def instants(self, zone: ZoneInfo) -> pd.DatetimeIndex:
        return zoned(self.utc(zone), zone)

    def datetimes(self, zone: ZoneInfo) -> list[datetime | None]:
        return [None if pd.isna(moment) else moment for moment in self.instants(zone).to_pydatetime()]


class SlotEnds(Times):
    """Times that name each slot by its end, as "hour ending" does."""


def read_times(
    table: Table, column: str, zone: ZoneInfo, day_first: bool | None = None, clock: str | None = None
) -> Times:
    """Read a column of dates or moments, with the time of day from the column `clock` if there is one."""
    cells = table.cells[column]
    if pd.api.types.is_datetime64_any_dtype(cells):
        times = _typed(table, column)
    else:
        codes, values = pd.factorize(table.text(column))
        times = _written(table, column, codes, pc.utf8_lower(pa.array(values.array)), zone, day_first)[codes]
    if clock is not None:
        times = with_clock(times, table, clock, zone)
    return _in_stated_zone(times, table, column, zone)


def with_clock(days: Times, table: Table, column: str, zone: ZoneInfo) -> Times:
    """The same days, at the times of day in a column."""
    codes, values = pd.factorize(table.text(column).str.lower())
    texts = _numbers_as_clocks([re.sub(DAY_ZERO, "", value) for value in values.tolist()])
    start, offset, until = _clocks(table, column, texts, codes, zone, dash_is_range=True)[codes].T
    given = ~np.isnan(start)
    wall = np.where(given, days.wall.astype("datetime64[D]") + _duration(np.nan_to_num(start)), days.wall)
    return _in_stated_zone(Times(wall, np.where(given, offset, days.offset), given, until - start), table, column, zone)


def _numbers_as_clocks(texts: list[str]) -> list[str]:
    """A column of bare numbers shows what they are: 130 among 100 and 200, 7.25 among 7.75, 0.25 among 0.291667."""
    if not all(re.fullmatch(r"(?:\d{1,4}(?:[.,]\d+)?)?", text) for text in texts):
        return texts
    if all(text.isdecimal() or not text for text in texts):
        return [text and text.zfill(4) for text in texts] if any(len(text) > 2 for text in texts) else texts
    numbers = [float(text.replace(",", ".") or 0) for text in texts]
    halves = all(re.fullmatch(r"\d*(?:[.,][05])?", text) for text in texts)
    if max(numbers) > 1 and not halves and all(number % 1 < 0.6 for number in numbers):
        return texts
    minutes = [round(number * (1440 if max(numbers) <= 1 else 60)) for number in numbers]
    return [text and "{}:{:02}".format(*divmod(minute, 60)) for text, minute in zip(texts, minutes, strict=True)]


def _in_stated_zone(times: Times, table: Table, column: str, zone: ZoneInfo) -> Times:
    """With the offsets that the column's name implies, or a column of time zones."""
    offset, unstated = times.offset.copy(), times.has_time & np.isnan(times.offset)
    if re.search(r"(?i)(?:\b|_)(?:utc|gmt)\b", column):
        offset[unstated] = 0
    elif zones := table.find("timezone", "tz"):
        names = table.text(zones)
        # Short names such as EST and GMT are written loosely, all year.
        others = {name for name in names.unique().tolist() if "/" in name or name == "UTC"} - {zone.key}
        for name in others and others & available_timezones():
            rows = unstated & (names == name).to_numpy(bool)
            offset[rows] = (times.wall[rows] - in_utc(times.wall[rows], ZoneInfo(name))) / np.timedelta64(1, "s")
    return replace(times, offset=offset)


def _duration(seconds: np.ndarray) -> np.ndarray:
    return seconds.astype("int64").astype("timedelta64[s]")


def _typed(table: Table, column: str) -> Times:
    moments = pd.DatetimeIndex(table.cells[column])
    naive = (moments.tz_convert(None) if moments.tz else moments).round("s")
    table.refuse(np.asarray(naive.notna() & ~naive.year.isin(YEARS)), column, "is not a likely date. Correct it")
    wall = utc = naive.to_numpy().astype("datetime64[s]")
    offset = unknown = np.full(len(wall), np.nan)
    if moments.tz:
        wall = wall_clock(utc, moments.tz)
        offset = (wall - utc) / np.timedelta64(1, "s")
    # A typed column cannot tell a day from its midnight.
    has_time = (wall != wall.astype("datetime64[D]")) | (offset == 0)
    return Times(wall, offset, has_time & ~np.isnat(wall), unknown)


def _written(
    table: Table, column: str, codes: np.ndarray, values: pa.Array, zone: ZoneInfo, day_first: bool | None
) -> Times:
    (day_codes, day_texts), (clock_codes, clock_texts) = map(_distinct, split_cells(values))
    day_first = _day_order(table, column, day_texts, day_codes[codes], day_first)
    serials = [parse_serial(text) for text in day_texts]
    days = np.array(
        [
            serial.replace(tzinfo=None) if serial else parse_day(text, day_first)
            for text, serial in zip(day_texts, serials, strict=True)
        ],
        "datetime64[s]",
    )
    is_utc = np.array([bool(serial and serial.tzinfo) for serial in serials], bool)[day_codes]
    blank = np.array([text in UNKNOWN for text in day_texts], bool)
    # 19:00-05:00 has an offset, unless the column has the like of 19:00-22:00.
    ranges = any(re.search(r"^\d\d?:\d\d-(?:1[3-9]|2\d):", text) for text in clock_texts)
    start, offset, until = _clocks(table, column, clock_texts, clock_codes[codes], zone, ranges)[clock_codes].T
    wrong = np.isnat(days)[day_codes] & ~(blank[day_codes] & np.isnan(start))
    table.refuse(wrong[codes], column, "is not a date or time. Write it as 2016-03-10 or 2016-03-10 19:30")
    has_time = ~np.isnan(start) | is_utc | ((days != days.astype("datetime64[D]")) & ~blank)[day_codes]
    wall = days[day_codes] + _duration(np.nan_to_num(start))
    return Times(wall, np.where(is_utc, 0.0, offset), has_time, until - start)


def split_cells(values: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Each cell's date, and its time of day."""
    if pc.all(pc.match_substring_regex(values, r"^(?:\d{4}-\d\d-\d\d(?:[ t]\d.*)?)?$")).as_py():
        return pc.utf8_slice_codeunits(values, 0, 10), pc.utf8_slice_codeunits(values, 11, 80)
    values = pc.replace_substring_regex(pc.utf8_slice_codeunits(values, 0, 80), r"[\s\pZ]+", " ")
    parts = pc.extract_regex(values, _CELL)
    before, clock, after = parts.flatten()
    return pc.coalesce(pc.binary_join_element_wise(before, after, ""), values), pc.fill_null(clock, "")


def _distinct(texts: pa.Array) -> tuple[np.ndarray, list[str]]:
    codes, values = pd.factorize(pd.array(texts, TEXT))
    return codes, [value.strip() for value in values.tolist()]


def _clocks(
    table: Table, column: str, texts: list[str], codes: np.ndarray, zone: ZoneInfo, dash_is_range: bool
) -> np.ndarray:
    """A row of `Clock` for each text, NaN where blank. `codes` gives each of the table's rows its text."""
    zones = _zone_names(zone)
    clocks = [Clock(np.nan) if text in UNKNOWN else parse_clock(text, zones, dash_is_range) for text in texts]
    unreadable = np.array([clock is None for clock in clocks], bool)
    table.refuse(unreadable[codes], column, "has no clear time of day. Write it as 19:30 or 7:30 pm")
    if any(re.search(r"\d ?p", text) for text in texts):
        bare = np.array([re.fullmatch(r"[1-9](?:[:.]\d\d)?", text) is not None for text in texts], bool)
        table.refuse(bare[codes], column, "lacks the am or pm that other rows have. Add it")
    return np.array(clocks, float).reshape(-1, len(Clock._fields))


def _zone_names(zone: ZoneInfo) -> dict[str, float | None]:
    """UTC and the zone's own short names. Others, such as IST and CST, mean several things."""
    names: dict[str, float | None] = {"local": None, zone.key.lower(): None}
    for month in (1, 7):
        moment = pd.Timestamp(2020, month, 1, tz=zone)
        if (name := moment.tzname().lower()).isalpha():
            names[name] = moment.utcoffset().total_seconds()
            names[re.sub(r"[sd]t$", "t", name)] = None if name.endswith(("st", "dt")) else names[name]
    return names | {"z": 0, "utc": 0, "gmt": 0}


def _day_order(table: Table, column: str, texts: list[str], codes: np.ndarray, day_first: bool | None) -> bool:
    """Whether the day comes first: as the column shows, else as set, else as the other columns show."""
    dates = [re.search(NUMERIC_DAY, text) for text in texts]
    first, second = np.array([(d["first"], d["second"]) if d else (0, 0) for d in dates], int).reshape(-1, 2).T
    if (first > 12).any() or (second > 12).any():
        shown = (first > 12).sum() >= (second > 12).sum()
        order = "day, then month" if shown else "month, then day"
        contrary = (second if shown else first) > 12
        table.refuse(contrary[codes], column, f"is not {order}, as other rows are. Write all dates one way")
        return bool(shown)
    if day_first is not None or (first == second).all():
        return bool(day_first)
    if all(date["mark"] == "." for date in dates if date):
        return True
    others = pd.concat(table.text(other).drop_duplicates() for other in table.cells).str.extract(f"^{NUMERIC_DAY}")
    others = others[others["mark"].isin({date["mark"] for date in dates if date})]
    over_twelve = (others[["first", "second"]].dropna().astype(int) > 12).any()
    if over_twelve.sum() != 1:
        fix = "Set day_first = true or false for the site, or write dates as 2016-03-10"
        table.refuse((first != second)[codes], column, f"could have the day or the month first. {fix}")
    return bool(over_twelve["first"])
