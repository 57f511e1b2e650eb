"""The other times of a row that has a start: its end, its doors, and when it became known."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from letout.readers.tables import Table
from letout.readers.times import Times, read_times, with_clock
from letout.readers.timing import holds_dates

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
    columns = list(dict.fromkeys(filter(None, map(table.find, names))))
    dated = next((column for column in columns if holds_dates(table, column)), None)
    clock = next((column for column in columns if not holds_dates(table, column)), None)
    times = replace(starts, wall=np.full_like(starts.wall, "NaT"), has_time=np.zeros(len(table), bool))
    if dated:
        times = read_times(table, dated, zone, day_first)
    if clock:
        days = replace(times, wall=np.where(times.blank, starts.wall, times.wall))
        clocks = with_clock(days, table, clock, zone)
        times = replace(
            clocks, wall=np.where(clocks.has_time, clocks.wall, times.wall), has_time=clocks.has_time | times.has_time
        )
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
