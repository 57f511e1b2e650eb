"""The other times of a row that has a start: its end, its doors, and when it became known."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from letout.readers.tables import Table
from letout.readers.times import DAY_ZERO, Times, read_times, with_clock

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
)
_ONE_DAY = np.timedelta64(1, "D")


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
