"""The other times of a row that has a start: its end, its doors, and when it became known."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.readers.formats import TEXT
from letout.readers.spellings import parse_day
from letout.readers.tables import Table
from letout.readers.times import DAY_ZERO, Times, read_times, with_clock
from letout.readers.timing import DAY_NAMES

END_NAMES = (
    "end",
    "end datetime",
    "end date",
    "end time",
    "ends",
    "ends at",
    "finish",
    "finish time",
    "until",
    "to",
    "dtend",
    "ende",
    *("event end", "event end date", "event end time", "curfew"),
)
_ONE_DAY = np.timedelta64(1, "D")
_TO = r" ?(?:-|–|—|to) ?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
# Each with the first and the last day that it stands for.
_DAY_RANGES = (
    (rf"({_DAY}){_TO}({_DAY})( [^\W\d]+\.?,? \d{{4}})", r"\1\3", r"\2\3"),
    (rf"([^\W\d]+\.? )({_DAY}){_TO}({_DAY})(,? \d{{4}})", r"\1\2\4", r"\1\3\4"),
    (rf"({_DAY} [^\W\d]+|[^\W\d]+ {_DAY}){_TO}(\w+\.? \w+\.?)(,? \d{{4}})", r"\1\3", r"\2\3"),
    (r"(.{6,30}?)(?: - | to | ?[–—] ?)(.{6,30})", r"\1", r"\2"),
)


def with_day_ranges_split(table: Table) -> Table:
    """With "15-17 August 2024" as a start and an end date."""
    column = table.find("start", *DAY_NAMES)
    if column is None or table.find("end date"):
        return table
    text = table.text(column)
    doubtful = text[text.str.contains(r"[–—]| - | to |^\w+\.?-\w+\.? \D|\D\.? \w+-\w+").to_numpy(bool)]
    ranges = {cell: days for cell in doubtful.unique().tolist() if (days := _day_range(cell))}
    if not ranges:
        return table
    ends = zip(*(ranges.get(cell, (cell, "")) for cell in text.tolist()), strict=True)
    split = {name: pd.array(cells, TEXT) for name, cells in zip((column, "end date"), ends, strict=True)}
    return replace(table, cells=table.cells.assign(**split))


def _day_range(cell: str) -> tuple[str, str] | None:
    for form, first, last in _DAY_RANGES:
        if found := re.fullmatch(form, cell[:80]):
            days = found.expand(first), found.expand(last)
            if all(parse_day(day, True) or parse_day(day, False) for day in days):
                return days
    return None


def read_related(table: Table, starts: Times, zone: ZoneInfo, day_first: bool | None, names: Sequence[str]) -> Times:
    """Times from columns with these names. A time of day alone is on the start's date."""
    times = replace(starts, wall=np.full_like(starts.wall, "NaT"), has_time=np.zeros(len(table), bool))
    columns = {column: _is_clock(table, column) for column in filter(None, map(table.find, names))}
    for column, is_clock in columns.items():
        given = read_times(_only(table, column, ~is_clock), column, zone, day_first)
        times = times.unless(~given.blank, given)
    for column, is_clock in columns.items():
        dated = replace(times, wall=np.where(times.blank, starts.wall, times.wall))
        given = with_clock(dated, _only(table, column, is_clock), column, zone)
        times = times.unless(given.has_time, given)
    return times


def read_ends(table: Table, starts: Times, zone: ZoneInfo, day_first: bool | None) -> list[datetime | None]:
    """Each row's exclusive end. A last day is included, and 23:00 to 01:00 ends on the next day."""
    ends = read_related(table, starts, zone, day_first, END_NAMES)
    same_day = ends.wall.astype("datetime64[D]") == starts.wall.astype("datetime64[D]")
    is_day = ~ends.has_time | (~starts.has_time & (ends.wall == ends.wall.astype("datetime64[D]")))
    begun = starts.instants(zone)
    wall = np.where(is_day | (same_day & (ends.instants(zone) < begun)), ends.wall + _ONE_DAY, ends.wall)
    # The date of a show's end says nothing of its length.
    wall[same_day & ~ends.has_time & starts.has_time] = "NaT"
    ranged = np.isnat(wall) & ~np.isnan(starts.length)
    wall[ranged] = starts.wall[ranged] + starts.length[ranged].astype("int64").astype("timedelta64[s]")
    ends = replace(ends, wall=wall)
    if (early := ends.instants(zone) < begun).any():
        raise table.error(int(np.argmax(early)), "ends before it starts. Correct the end, or leave it blank")
    return replace(ends, wall=np.where(ends.instants(zone) == begun, np.datetime64("NaT"), wall)).datetimes(zone)


def read_first_seen(table: Table, zone: ZoneInfo, day_first: bool | None) -> list[datetime | None]:
    column = table.find("first_seen", "announced", "announced on", "date announced")
    return read_times(table, column, zone, day_first).datetimes(zone) if column else [None] * len(table)


def _is_clock(table: Table, column: str) -> np.ndarray:
    """Which cells have no date, but a time of day or nothing."""
    text = table.text(column).str.lower()
    dated = text.str.contains(r"\d{5}|\d[-/.]\d\d?[-/.]\d|[ ,-](?:19|20)\d\d\b|\d[- ][a-z]{3}[- ]\d")
    return (~dated | text.str.contains(rf"{DAY_ZERO}|^0[.,]\d")).to_numpy(bool)


def _only(table: Table, column: str, kept: np.ndarray) -> Table:
    """With the column's other cells blank."""
    return replace(table, cells=table.cells.assign(**{column: table.cells[column].where(kept)}))
