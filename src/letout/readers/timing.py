"""Which columns say when a row is: one, or a date and a time, or a year, month, day, hour and minute."""

import re
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from letout.core.errors import InputError
from letout.readers.formats import TEXT
from letout.readers.headers import key, keys
from letout.readers.spellings import MONTHS, parse_day, parse_serial
from letout.readers.tables import SUMMARY, Table
from letout.readers.times import DAY_ZERO, UNKNOWN, SlotEnds, Times, read_times, split_cells

MOMENT_NAMES = (
    *("time_period_start", "datetime", "timestamp", "date and time", "start datetime", "local time", "start"),
    *("interval start", "period start", "starts", "starts at", "start at", "from", "begin", "begins", "beginn"),
    *("when", "ds", "dtstart", "period", "interval", "slot", "time utc", "timestamp utc", "datetime utc", "start utc"),
    *("event start", "event datetime", "start local", "zeitstempel"),
)
DAY_NAMES = (
    *("start date", "date", "event date", "service date", "count date", "game date", "show date", "from date"),
    "event start date",
    *("datum", "fecha", "data", "day"),
)
CLOCK_NAMES = (
    *("start time", "time", "event time", "show time", "time of day", "kick off", "hour", "hour of day", "hr"),
    *("hour beginning", "uhrzeit", "zeit", "heure", "hora", "ora", "tijd", "stunde"),
)
TIME_NAMES = (*MOMENT_NAMES, *DAY_NAMES, *CLOCK_NAMES)

_ENDING = re.compile(r"(?i)(?:^|[\W_]|(?-i:(?<=[a-z])(?=E)))(?:end(?:e|s|ing|time)?|he|to|bis|fin|until)(?:$|[\W_])")
_STARTING = re.compile(r"start|show|begin|kick|^ko$|pitch|tipoff|curtain|performance")
_MIDNIGHT = re.compile(r"|0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? am")


@dataclass(frozen=True, eq=False)
class TimedTable:
    table: Table
    times: Times  # one for each row, none blank
    columns: tuple[str, ...]  # those that the times came from


def timed(table: Table, zone: ZoneInfo, day_first: bool | None, wanted: str = "time") -> TimedTable:
    """Find and read each row's time. `wanted` is the column's name in our own files."""
    table, parts = _with_parts_joined(table)
    column, clock = _time_columns(table, wanted)
    if any(parse_day(column.split()[0].split("T")[0], first) for first in (True, False)):
        raise InputError(f'{table.name}: has no header row. Add one that names the columns, such as "{wanted}"')
    table = _without_footnotes(_without_month_headings(table, column), column)
    if wanted == "time" and len(table) > 2 and not any(_last_cell(table, name) for name in (column, clock)):
        table = table.rows(np.arange(len(table) - 1))  # a total with no label
    if clock and (subtotals := table.text(clock).str.contains(SUMMARY).to_numpy(bool)).any():
        table = table.rows(~subtotals)
    times = read_times(table, column, zone, day_first, clock)
    if times.blank.any():
        if clock is None or times.blank[0] or (times.blank & ~times.has_time).any():
            raise table.error(int(np.argmax(times.blank)), f'"{column}" has no date. Add one, or remove the row')
        # A sheet with merged cells gives the date only in each day's first row.
        dates = table.cells[column].where(table.text(column).to_numpy() != "").ffill()
        table = replace(table, cells=table.cells.assign(**{column: dates}))
        times = read_times(table, column, zone, day_first, clock)
        table.refuse(times.blank, column, "is not a date. Add one, or remove the row")
    may_be_ends = wanted == "time" and np.isnan(times.length).all()
    if may_be_ends and (_ENDING.search(clock or column) or _runs_to_24(table, clock or column, times)):
        times = SlotEnds(**vars(times))
    return TimedTable(table, times, (column, *([clock] if clock else []), *parts))


def holds_dates(table: Table, column: str, serials: bool = True) -> bool:
    return any(
        (not day.isdecimal() or serials)
        and (parse_day(day, True) or parse_day(day, False) or (serials and parse_serial(day)))
        for day, _ in _sample(table, column)
    )


def _time_columns(table: Table, wanted: str) -> tuple[str, str | None]:
    """The column with each row's date, and the one with its time of day if that stands apart."""
    named = list(dict.fromkeys(filter(None, map(table.find, (wanted, *TIME_NAMES)))))
    dated = [column for column in named if holds_dates(table, column)]
    if not dated and wanted == "time":
        dated = [column for column in _ends_last(table) if holds_dates(table, column, serials=False)][:1]
    if not dated:
        return table.find(*DAY_NAMES) or table.require(wanted, *TIME_NAMES), None
    for column in dated:
        if not all(_MIDNIGHT.fullmatch(clock) for _, clock in _sample(table, column)):
            return column, None
    taken = {*dated, *map(table.find, DAY_NAMES)}
    clocks = (
        column
        for column in named
        if column not in taken and table.text(column).str.contains(r"(?i)\d|noon|midnight").any()
    )
    others = (column for column in _ends_last(table) if column not in taken)
    unusual = (column for column in others if _is_unusual_clock(table, column, dated[0], wanted))
    return dated[0], next(clocks, None) or next(unusual, None)


def _ends_last(table: Table) -> list[str]:
    return sorted(table.cells, key=lambda column: _ENDING.search(column) is not None)


def _is_unusual_clock(table: Table, column: str, dates: str, wanted: str) -> bool:
    """Whether a column that we do not know by name has the rows' times of day."""
    cells = [cell for cell in _spread(table, column) if cell not in UNKNOWN]
    numbered = re.search(r"^he$|hour(?!ly|s)|time", keys(column)[1])
    form = r"\d\d?[:h]\d\d|[\d.]+ ?[ap]m" + (r"|(?:[01]?\d|2[0-5])(?:[0-5]\d)?(?:$| ?-)" if numbered else "")
    if 2 * sum(re.match(form, cell) is not None for cell in cells) <= len(cells):
        return False
    if wanted == "time":
        return bool(table.text(dates).duplicated().any())
    return _STARTING.search(key(column)) is not None and not _ENDING.search(column)


def _spread(table: Table, column: str) -> list[str]:
    """Some cells from all over a column."""
    rows = np.unique(np.r_[: min(len(table), 20), np.linspace(0, len(table) - 1, min(len(table), 23), dtype=int)])
    return list(table.only(column).rows(rows).text(column).str.lower())


def _sample(table: Table, column: str) -> list[tuple[str, str]]:
    """The date and the time of day of some cells."""
    cells = _spread(table, column)
    filled = pa.array([cell for cell in cells if cell not in UNKNOWN and not re.match(DAY_ZERO, cell)], pa.string())
    days, clocks = split_cells(filled)
    return list(zip(days.to_pylist(), clocks.to_pylist(), strict=True))


def _with_parts_joined(table: Table) -> tuple[Table, list[str]]:
    year, month, day, hour, minute = map(table.find, ("year", "month", "day", "hour", "minute"))
    joined = {}
    if year and month and day and not any(holds_dates(table, c) for c in map(table.find, TIME_NAMES) if c):
        joined[day] = table.text(year) + "-" + table.text(month) + "-" + table.text(day)
    if hour and minute:
        joined[hour] = table.text(hour) + ":" + table.text(minute).str.pad(2, fillchar="0")
    cells = (
        table.cells.assign(**{column: text.astype(TEXT) for column, text in joined.items()}) if joined else table.cells
    )
    return replace(table, cells=cells), [part for part in (year, month, day, hour, minute) if part]


def _without_month_headings(table: Table, column: str) -> Table:
    """Without rows that hold only the like of "August 2024"."""
    if table.cells[column].dtype.kind == "M":
        return table
    text = table.text(column)
    headings = text.str.contains(r"^[^\d\s]+(?: \d{4})?$").to_numpy(bool).copy()
    if not headings.any():
        return table
    headings[headings] = [key(cell.split()[0]) in MONTHS for cell in text[headings].tolist()]
    for other in table.cells.columns.drop(column):
        headings[headings] = (table.only(other).rows(headings).text(other) == "").to_numpy(bool)
    return table.rows(~headings)


def _last_cell(table: Table, column: str | None) -> str:
    return str(table.only(column).rows(np.array([-1])).text(column).iloc[0]) if column else ""


def _without_footnotes(table: Table, column: str) -> Table:
    """Without last rows such as "Source: city counters", whose one cell starts with a word and is no date."""
    end = len(table)
    while end > max(len(table) - 20, 1) and len(table.cells.columns) > 1:
        row = table.rows(np.array([end - 1]))
        first, *others = (row.text(name).iloc[0] for name in row.cells.columns[:10])
        if any(others) or not re.match(r"[^\d]{3}", first) or holds_dates(row, column):
            break
        if row.cells.columns[0] != column and not re.search(r"[:©*]|\d{4}", first):
            break
        end -= 1
    return table.rows(np.arange(end)) if end < len(table) else table


def _runs_to_24(table: Table, column: str, times: Times) -> bool:
    """Whole days that run from 1 to 24, or from 00:15 to 24:00, name their slots by the end."""
    clocks = (times.wall - times.wall.astype("datetime64[D]")).astype(int)
    midnights = table.only(column).rows(np.flatnonzero(clocks == 0)[:50]).text(column)
    if midnights.empty or not midnights.str.contains(r"(?i)(?:^|[ te])24(?::?00(?::00)?)?$").all():
        return False
    distinct = np.unique(clocks)
    past_24 = table.only(column).rows(np.flatnonzero(clocks == distinct[1 % len(distinct)])[:50]).text(column)
    is_whole = len(distinct) > 1 and len(set(np.diff(np.r_[distinct, 86400]))) == 1
    return is_whole and not past_24.str.contains(r"(?i)(?:^|[ t])2[4-9](?::?\d\d){0,2}$").all()
