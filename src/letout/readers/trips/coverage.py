"""The time that a trip file speaks for. Inside it no trips means zero, and outside it means not measured."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from letout.core.series import DAY, HOUR

_MONTH = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])(?![-_.]?\d\d(?!\d))(?!\d)")
_ANY_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d")
MISSING_MONTH = 28 * DAY
# So few trips, a month from any other, have a wrong date if they are a tiny share of the file or years from it.
STRAY_TRIPS, STRAY_SHARE, STRAY_GAP = 100, 0.002, 5 * 365 * DAY
# A file this large that falls silent for this long, at its start or end, was cut short.
CUT_TRIPS, CUT_SILENCE = 500, 6 * HOUR

Period = tuple[pd.Timestamp, pd.Timestamp]


@dataclass(frozen=True)
class Coverage:
    periods: list[Period]  # on the local wall clock
    by_name: bool = False


def file_coverage(name: str, pickups: pd.Series, grain: pd.Timedelta) -> Coverage:
    """From the month in the file's name or else from its pickups, given in order by local wall-clock time."""
    if pickups.empty:
        return Coverage([])
    if month := _named_month(name):
        inside = pickups[within(pickups.index, [month])]
        # Others may name a file for the day it was exported. The TLC's name is always its month.
        if 2 * inside.sum() > pickups.sum() or ("tripdata" in name.lower() and len(inside)):
            return Coverage([_trimmed(month, inside, grain)], by_name=True)
    breaks = (pickups.index.to_series().diff() > MISSING_MONTH).cumsum().to_numpy()
    middle = pickups.index[np.searchsorted(pickups.cumsum(), pickups.sum() / 2)]

    def is_stray(run: pd.Series) -> bool:
        apart = max(run.index[0] - middle, middle - run.index[-1]) > STRAY_GAP
        return run.sum() <= STRAY_TRIPS and (apart or run.sum() < STRAY_SHARE * pickups.sum())

    runs = [run for _, run in pickups.groupby(breaks) if not is_stray(run)]
    return Coverage([_trimmed((run.index[0].normalize(), run.index[-1].normalize() + DAY), run, grain) for run in runs])


def within(times: pd.DatetimeIndex, periods: list[Period]) -> np.ndarray:
    inside = np.zeros(len(times), bool)
    for start, end in periods:
        inside |= (times >= start) & (times < end)
    return inside


def _named_month(name: str) -> Period | None:
    found = _MONTH.search(name)
    if not found or len(_ANY_YEAR.findall(name)) > 1:
        return None
    start = pd.Timestamp(int(found[1]), int(found[2]), 1)
    return start, start + pd.offsets.MonthBegin()


def _trimmed(period: Period, pickups: pd.Series, grain: pd.Timedelta) -> Period:
    (start, end), first, last = period, pickups.index[0], pickups.index[-1] + grain
    if pickups.sum() < CUT_TRIPS:
        return period
    return (first if first - start > CUT_SILENCE else start), (last if end - last > CUT_SILENCE else end)
