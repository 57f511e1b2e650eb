"""Timed rows onto a regular grid of slots, through gaps and both changes of the clocks."""

from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core import words
from letout.core.errors import InputError
from letout.core.series import DAY, HOUR, Counts
from letout.readers.offsets import in_utc, wall_clock
from letout.readers.tables import Table
from letout.readers.times import SlotEnds, Times

SHORTEST_STEP = pd.Timedelta(minutes=5)
MAX_SLOTS = 5_000_000
# This many equal, longer steps in a row are another resolution, not gaps.
_CHANGED_STEP_ROWS = 24
_ONE_DAY = np.timedelta64(1, "D")
_MINUTE = np.timedelta64(1, "m")


class RepeatedTimeError(InputError):
    """Two rows give one slot different counts."""


def regular_counts(table: Table, times: Times, values: np.ndarray, zone: ZoneInfo) -> Counts:
    """Infer the step, and give every slot its row's value or NaN. The arguments have a row each in common."""
    times = _slot_starts(table, times, zone)
    wall = times.wall
    stated = ~np.isnan(times.offset)
    utc, second_pass = times.utc(zone), times.utc(zone, fold=1)
    local = wall.copy()
    local[stated] = wall_clock(utc[stated], zone)

    step = _step(table, utc if stated.all() else local)
    if step == DAY:
        written_as_days = (wall == wall.astype("datetime64[D]")).all()
        days = (wall if written_as_days else local).astype("datetime64[D]")
        return _fill(table, days, values, step, zone, follows_clock=True)
    if step > HOUR:
        # A slot whose start the clocks skipped is named by the moment that they skipped to.
        off = ~_on_grid(local, step)
        local[off] = wall_clock(utc[off] - _MINUTE, zone) + _MINUTE
        if _on_grid(local, step).all() or not _on_grid(utc, step).all():
            return _fill(table, local, values, step, zone, follows_clock=True)

    return _fill_through_clock_changes(table, utc, second_pass, values, step, zone)


def _slot_starts(table: Table, times: Times, zone: ZoneInfo) -> Times:
    """When each row's slot began, to the minute."""
    minutes = times.wall.astype("datetime64[m]")
    # 00:14, 00:29, 00:44 and 00:59 are last minutes. Otherwise loggers and spreadsheets are a second or two off.
    last_minutes = (minutes.astype(int) % 5 == 4).all() and (minutes.astype(int) % 60 == 59).any()
    minutes = minutes + _MINUTE if last_minutes else (times.wall + np.timedelta64(30, "s")).astype("datetime64[m]")
    times = replace(times, wall=_past_midnight(minutes.astype("datetime64[s]")))
    if not (last_minutes or isinstance(times, SlotEnds)) or not times.has_time.any():
        return times
    step = _step(table, times.wall if np.isnan(times.offset).any() else times.utc(zone))
    starts = replace(times, wall=times.wall - step.to_timedelta64().astype("timedelta64[s]"))
    if step > HOUR:
        return starts
    starts = replace(starts, wall=_without_running_numbers(starts.wall, step.to_timedelta64(), zone))
    # The slot that ends as the clocks change may be named by either clock.
    at_start, at_end = (moments.utc(zone, fold=1) - moments.utc(zone) for moments in (starts, times))
    none = np.timedelta64(0, "s")
    skipped = (at_start < none) & ~np.isin(starts.wall + at_start, starts.wall)
    again = (at_end > none) & (at_start == none) & pd.Index(starts.wall).duplicated()
    return replace(starts, wall=starts.wall + np.where(skipped, at_start, np.where(again, at_end, none)))


def _without_running_numbers(wall: np.ndarray, step: np.timedelta64, zone: ZoneInfo) -> np.ndarray:
    """Some files number the hours of a day when the clocks change straight through, to 23 or to 25."""
    wall = wall.copy()
    firsts = np.flatnonzero(wall == wall.astype("datetime64[D]"))
    begins, ends = in_utc(wall[firsts], zone), in_utc(wall[firsts] + _ONE_DAY, zone)
    for day in np.flatnonzero(ends - begins != _ONE_DAY):
        elapsed = np.arange((ends[day] - begins[day]) // step) * step
        rows = slice(firsts[day], firsts[day] + len(elapsed))
        if np.array_equal(wall[firsts[day] : rows.stop + 1] - wall[firsts[day]], np.r_[elapsed, _ONE_DAY]):
            wall[rows] = wall_clock(begins[day] + elapsed, zone)
    return wall


def _past_midnight(wall: np.ndarray) -> np.ndarray:
    """Where most dates run from 04:00 on to 03:00, say, they are service days: their last rows are the next day's."""
    days = wall.astype("datetime64[D]")
    turns = np.r_[True, days[1:] != days[:-1]]
    wraps = ~turns & np.r_[False, np.diff(wall) < np.timedelta64(-12, "h")]
    if 2 * wraps.sum() < turns.sum():
        return wall
    first_rows = np.flatnonzero(turns)[np.cumsum(turns) - 1]
    wrapped = np.cumsum(wraps) > np.cumsum(wraps)[first_rows]
    return wall + wrapped * _ONE_DAY if (wall < wall[first_rows])[wrapped].all() else wall


def _fill_through_clock_changes(
    table: Table,
    first_pass: np.ndarray,
    second_pass: np.ndarray,
    values: np.ndarray,
    step: pd.Timedelta,
    zone: ZoneInfo,
) -> Counts:
    # A row in the hour that the clocks skip names no real time.
    real = np.flatnonzero(second_pass >= first_pass)
    repeated = np.flatnonzero(second_pass > first_pass)
    if first_pass[0] > first_pass[-1]:
        repeated = repeated[::-1]
    again = repeated[pd.Index(first_pass[repeated]).duplicated()]
    utc = first_pass.copy()
    utc[again] = second_pass[again]
    # A repeated hour that is listed once holds both passes, so each gets half.
    months = first_pass[repeated].astype("datetime64[M]")
    once = repeated[~np.isin(months, months[np.isin(repeated, again)])]
    once = once[(second_pass[once] - utc[once]) % step.to_timedelta64() == np.timedelta64(0)]
    values = values.copy()
    values[once] /= 2
    rows = np.r_[real, once]
    return _fill(table.rows(rows), np.r_[utc[real], second_pass[once]], values[rows], step, zone, follows_clock=False)


def _step(table: Table, moments: np.ndarray) -> pd.Timedelta:
    """The commonest distance between rows."""
    distinct, rows = np.unique(moments, return_index=True)
    if len(distinct) < 2:
        raise InputError(
            f"{table.name}: has counts for only one time. It needs a row for each slot, for 14 days or more"
        )
    gaps = np.diff(distinct)
    lengths, frequencies = np.unique(gaps, return_counts=True)
    step = pd.Timedelta(lengths[frequencies.argmax()])
    if not SHORTEST_STEP <= step <= DAY:
        fix = (
            "Add them up to 5 minutes or more; `letout count` does so for trips" if step < DAY else "Give daily counts"
        )
        problem = f"rows are {words.span(step)} apart, and the step must be from 5 minutes to a day. {fix}"
        raise table.error(rows[np.argmax(gaps == step) + 1], problem)
    starts = np.flatnonzero(np.r_[True, gaps[1:] != gaps[:-1]])
    changed = starts[(np.diff(np.r_[starts, len(gaps)]) >= _CHANGED_STEP_ROWS) & (gaps[starts] != step)]
    if len(changed):
        other = words.span(pd.Timedelta(gaps[changed[0]]))
        problem = f"rows from here are {other} apart, and most are {words.span(step)} apart. Add them up to one step"
        raise table.error(rows[changed[0]], problem)
    return step


def _on_grid(moments: np.ndarray, step: pd.Timedelta) -> np.ndarray:
    phases = moments.astype("datetime64[m]").astype("int64") % (step // pd.Timedelta(minutes=1))
    return phases == np.bincount(phases).argmax()


def _fill(
    table: Table, moments: np.ndarray, values: np.ndarray, step: pd.Timedelta, zone: ZoneInfo, follows_clock: bool
) -> Counts:
    """`moments` are naive: on the wall clock if the slots follow it, and else in UTC."""
    if not len(moments):
        raise InputError(f"{table.name}: has only times that the clocks skipped. Check the time zone")
    if not (on_grid := _on_grid(moments, step)).all():
        problem = f"its time is off the step of {words.span(step)} that other rows keep. Correct or remove the row"
        raise table.error(int(np.argmin(on_grid)), problem)
    moments = moments.astype("datetime64[s]")
    stride = step.to_timedelta64().astype("timedelta64[s]")
    positions = (moments - moments.min()) // stride
    if positions.max() >= MAX_SLOTS:
        stray = int(np.argmax(np.abs(positions - np.median(positions))))
        raise table.error(stray, f"its date makes the series over {MAX_SLOTS:,} slots long. Correct or remove the row")
    filled = np.full(positions.max() + 1, np.nan)
    measured = ~np.isnan(values)
    filled[positions[measured]] = values[measured]
    if (clashes := measured & (filled[positions] != values)).any():
        first = int(np.argmax(clashes))
        other = np.flatnonzero(measured & (positions == positions[first]))[-1]
        problem = f"has the same time as row {table.cells.index[first]}, and another count. Keep one, or add them up"
        raise RepeatedTimeError(*table.error(other, problem).args)
    index = pd.DatetimeIndex(moments.min() + np.arange(len(filled)) * stride, name="time").as_unit("ns")
    if follows_clock:
        index = index.tz_localize(zone, ambiguous=np.ones(len(index), bool), nonexistent="shift_forward")
    else:
        index = index.tz_localize("UTC").tz_convert(zone)
    return Counts(pd.Series(filled, index, name="count"), step, follows_clock)
