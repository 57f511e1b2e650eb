"""The table of what a planner has learned by phone."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from letout.core.records import Status
from letout.readers.events import STATUS_NAMES, TITLE_NAMES, read_attendances, read_statuses
from letout.readers.periods import END_NAMES, read_first_seen
from letout.readers.tables import Table, read_table
from letout.readers.times import Times, read_times, with_clock
from letout.readers.timing import holds_dates

ID_NAMES = ("event_id", "id")
DATE_NAMES = ("date", "day", "listed date", "old date", "original date", "original start")
START_NAMES = ("start", "new start", "new time", "start time", "time", "new date")
MOST_ROWS = 10_000


@dataclass(frozen=True)
class When:
    """A local day, a time of day, or both."""

    day: date | None = None
    clock: time | None = None


@dataclass(frozen=True)
class Override:
    event: str  # an id or a title
    listed: When | None = None  # tells apart events with one title
    start: When | None = None
    end: When | None = None
    status: Status | None = None
    attendance: float | None = None
    merge_with: str | None = None
    split: bool = False
    first_seen: datetime | None = None


def read_overrides(path: Path, zone: ZoneInfo, day_first: bool | None = None) -> dict[Override, str]:
    """Each override in the file's order, with the file and row that hold it."""
    table = read_table(path, (*ID_NAMES, *TITLE_NAMES, *DATE_NAMES, *START_NAMES, *END_NAMES, *STATUS_NAMES))
    table.require("event", *ID_NAMES, *TITLE_NAMES)
    if len(table) > MOST_ROWS:
        raise table.error(MOST_ROWS, f"is past the limit of {MOST_ROWS:,} overrides. Remove those of long ago")
    if not len(table):
        return {}
    rows = zip(
        (by_id or title or "" for by_id, title in zip(table.texts(*ID_NAMES), table.texts(*TITLE_NAMES), strict=True)),
        *(_whens(table, names, zone, day_first) for names in (DATE_NAMES, START_NAMES, END_NAMES)),
        read_statuses(table),
        read_attendances(table),
        table.texts("merge_with", "merge", "same as"),
        [answer is not None and answer.casefold() not in ("no", "false", "0") for answer in table.texts("split")],
        read_first_seen(table, zone, day_first),
        strict=True,
    )
    found: dict[Override, str] = {}
    for position, override in enumerate(Override(*row) for row in rows):
        if not override.event:
            raise table.error(position, "names no event. Give its title, or its id from `letout events`")
        if override == Override(override.event, override.listed, first_seen=override.first_seen):
            raise table.error(position, "changes nothing. Fill in start, end, status, attendance, merge_with or split")
        # The last of two rows holds, even if it repeats a still earlier one.
        found.pop(override, None)
        found[override] = f"{path.name}, row {table.cells.index[position]}"
    return found


def _whens(table: Table, names: tuple[str, ...], zone: ZoneInfo, day_first: bool | None) -> list[When | None]:
    """From every column with one of these names. A cell may hold a day, a time of day, or both."""
    days: list[date | None] = [None] * len(table)
    clocks: list[time | None] = [None] * len(table)
    for column in dict.fromkeys(filter(None, map(table.find, names))):
        dated = np.array([holds_dates(table.rows(np.array([row])), column, False) for row in range(len(table))])
        for has_day in (True, False):
            if not len(positions := np.flatnonzero(dated == has_day)):
                continue
            rows = table.rows(positions)
            times = read_times(rows, column, zone, day_first) if has_day else _clocks(rows, column, zone)
            for position, moment, has_time in zip(positions, times.datetimes(zone), times.has_time, strict=True):
                if moment and has_day:
                    days[position] = moment.date()
                # A spreadsheet writes a bare day as its midnight.
                if moment and has_time and not (has_day and moment.time() == time()):
                    clocks[position] = moment.time()
    return [When(day, clock) if day or clock else None for day, clock in zip(days, clocks, strict=True)]


def _clocks(table: Table, column: str, zone: ZoneInfo) -> Times:
    unknown = np.full(len(table), np.nan)
    any_day = Times(np.full(len(table), np.datetime64("2000-01-01", "s")), unknown, np.zeros(len(table), bool), unknown)
    return replace(with_clock(any_day, table, column, zone), offset=unknown)
