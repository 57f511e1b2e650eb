"""SQL that reads a column of times, however they are spelled."""

import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.errors import InputError
from letout.core.series import HOUR
from letout.readers.trips.formats import SAMPLE_ROWS, Rows

_ISO = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d+)?)?")
_WITH_OFFSET = re.compile(_ISO.pattern + r" ?(Z|UTC|[+-]\d\d(:?\d\d)?)")
_EPOCH = re.compile(r"\d{9,10}(\.\d+)?|\d{12,13}|\d{15,16}|\d{18,19}")
_SERIAL = re.compile(r"[3-6]\d{4}([.,]\d+)?")  # a spreadsheet's days, in which 1970 begins at 25569
_TWO_NUMBERS_FIRST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d")
_DAY_ALONE = re.compile(r"\w+[-/. ]+\w+[-/., ]+\d+|\d{8}")
_CLOCKS = (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", " %I:%M:%S%p", " %I:%M%p", " %H:%M:%S.%f", "")
_PLAIN_DAYS = ("%d %b %y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %m %d", "%Y%m%d")
_DAY_FIRST, _MONTH_FIRST = ("%d %m %y", "%d %m %Y"), ("%m %d %y", "%m %d %Y")


@dataclass(frozen=True)
class TimeColumn:
    seconds: str  # SQL for the seconds since 1970, or NULL
    instants: bool  # else they count on a wall clock
    has_clock: bool = True


def time_column(rows: Rows, column: str, day_first: bool | None, where: str) -> TimeColumn:
    """The first rows show the spelling. Only day and month in an unknown order make it read them all."""
    kind = str(rows.first.select(column).types[0])
    if kind.startswith(("TIMESTAMP", "DATE")):
        instants = "ZONE" in kind
        # pandas writes nanoseconds, which DuckDB's functions of time do not all take.
        plain = column if instants else f"TRY_CAST({column} AS TIMESTAMP)"
        return TimeColumn(_seconds(f"CASE WHEN isfinite({plain}) THEN {plain} END"), instants, kind != "DATE")
    text = f"CAST({column} AS VARCHAR)"
    sample = written(rows, column)
    with_offset = f"TRY_CAST(regexp_replace({text}, ' ([Z+-])', '\\1') AS TIMESTAMPTZ)"

    def mostly(pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.fullmatch(value)) for value in sample) >= len(sample)

    if any(map(_WITH_OFFSET.fullmatch, sample)):
        return TimeColumn(_seconds(with_offset), True)
    if mostly(_ISO):
        # A plain cast would pass over a "PM" or an offset. The first test only spares most rows the pattern.
        usual = f"strlen({text}) = 19 AND NOT ends_with({text}, 'M') AND NOT ends_with({text}, 'm')"
        wall = f"""CASE WHEN {usual} OR regexp_full_match({text}, '{_ISO.pattern}') THEN TRY_CAST({text} AS TIMESTAMP)
            WHEN regexp_full_match({text}, '{_WITH_OFFSET.pattern}') THEN CAST({with_offset} AS TIMESTAMP) END"""
        return TimeColumn(_seconds(f"coalesce({wall}, {_spelled(text, _PLAIN_DAYS)})"), False)
    if mostly(_EPOCH) and not all(re.fullmatch(r"20\d\d[01]\d[0-3]\d{5}", value) for value in sample):
        digits = sorted(len(value.split(".")[0]) for value in sample)[len(sample) // 2]
        return TimeColumn(
            f"TRY_CAST(floor(TRY_CAST({text} AS DOUBLE) / {1000 ** ((digits - 9) // 3)}) AS BIGINT)", True
        )
    if mostly(_SERIAL):
        serial = f"TRY_CAST(replace({text}, ',', '.') AS DOUBLE)"
        return TimeColumn(f"TRY_CAST(({serial} - 25569) * 86400 AS BIGINT)", False, not all(map(str.isdigit, sample)))
    days: tuple[str, ...] = _PLAIN_DAYS
    if any(map(_TWO_NUMBERS_FIRST.match, sample)):
        if day_first is None:
            day_first = _is_day_first(rows, text, sample[0], where)
        days = (*(_DAY_FIRST if day_first else _MONTH_FIRST), *days)
    return TimeColumn(_seconds(_spelled(text, days)), False, not all(map(_DAY_ALONE.fullmatch, sample)))


def written(rows: Rows, column: str) -> list[str]:
    """The column's first values that are not blank, however far down they begin."""
    for source in (rows.first, rows.all):
        texts = source.select(f"trim(CAST({column} AS VARCHAR)) AS text").filter("text <> ''")
        if found := texts.limit(SAMPLE_ROWS).fetchall():
            break
    return [text for (text,) in found]


def to_instants(wall: pd.DatetimeIndex, clock: ZoneInfo, zone: ZoneInfo, summer: bool = True) -> pd.DatetimeIndex:
    """Readings of one zone's clock, in another zone. A reading in spring's skipped hour was made an hour late."""
    return wall.tz_localize(clock, ambiguous=np.full(len(wall), summer), nonexistent=HOUR).tz_convert(zone)


def _seconds(timestamp: str) -> str:
    return f"(epoch_ms({timestamp}) // 1000)"


def _spelled(text: str, days: tuple[str, ...]) -> str:
    # Once the date's punctuation is spaces, a few formats serve for all the spellings.
    spaced = f"regexp_replace(trim({text}), '^(\\w+)[-/. ]+(\\w+)[-/., ]+(\\d+)[,T]? *', '\\1 \\2 \\3 ')"
    return f"try_strptime(trim({spaced}), {[day + clock for day in days for clock in _CLOCKS]})"


def _is_day_first(rows: Rows, text: str, example: str, where: str) -> bool:
    starts = (
        rows.all.select(f"regexp_extract(ltrim({text}), '^\\d\\d?[-/.]\\d\\d?[-/.]') AS start").distinct().fetchall()
    )
    pairs = [tuple(map(int, re.findall(r"\d+", start))) for (start,) in starts if start]
    day_first, month_first = (any(pair[at] > 12 for pair in pairs) for at in (0, 1))
    if day_first == month_first and any(first != second for first, second in pairs):
        raise InputError(f'{where}: "{example}" could be day or month first. Set day_first = true or false')
    return day_first
