"""A series' span, gaps and dead stretches."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from letout.analysis.inputs.findings import Findings, dates
from letout.core import words
from letout.core.series import DAY, HOUR, Counts
from letout.features.sensors import dead_cells
from letout.forecasting.background import FEWEST_DAYS
from letout.readers.offsets import wall_clock

STALE = timedelta(days=3)
# No crowd is this many times the busiest ordinary slot, but a counter's rollover is.
WILD = 50


def examine_counts(counts: Counts, now: datetime, unit: str) -> Findings:
    measured = counts.before(now).values.dropna()
    if measured.empty:
        return Findings(errors=[f"has no counts before {now:%Y-%m-%d %H:%M}. Add earlier ones, or choose a later time"])
    series = counts.values.loc[measured.index[0] : measured.index[-1]]
    first, last, step = series.index[0], series.index[-1], counts.step
    days = len(measured) * step / DAY
    found = Findings(
        f"{words.counted(len(measured), 'slot')} of {words.span(step)}, {dates(first, last)}, "
        f"about {words.about(measured.sum() / days)} {unit} a day",
        days=(first.date(), last.date()),
    )
    if days < FEWEST_DAYS:
        found.errors.append(
            f"has {words.counted(int(days), 'day')} of counts, and a forecast needs {FEWEST_DAYS}. Add earlier ones"
        )
    if not measured.any():
        found.errors.append("every count is 0. Check the counter, or choose another column with count_column")
    for flagged, noun, meaning in (
        (series.isna().to_numpy(), "gap", "with no count"),
        (_dead(series, step), "dead period", "of zeros or one repeated value where people are usual"),
    ):
        if flagged.any():
            found.warnings.append(_stretches(flagged, series.index, step, noun, meaning))
    if (busy := measured[measured > 0]).max() > WILD * busy.quantile(0.99, interpolation="lower"):
        found.warnings.append(
            f"{words.number(busy.max())} at {busy.idxmax():%Y-%m-%d %H:%M} dwarfs every usual count. Blank it if wrong"
        )
    if (age := now - (last + step)) > STALE:
        found.warnings.append(f"the last count is {words.span(age)} old, which widens the forecast's band")
    return found


def _dead(series: pd.Series, step: pd.Timedelta) -> np.ndarray:
    wall = wall_clock(series.index.tz_convert(None).to_numpy(), series.index.tz)
    hour_of_week = wall.astype("datetime64[h]").astype(int) % (7 * 24)
    return dead_cells(series.to_numpy(), series.groupby(hour_of_week).transform("median").to_numpy(), step / HOUR)


def _stretches(flagged: np.ndarray, slots: pd.DatetimeIndex, step: pd.Timedelta, noun: str, meaning: str) -> str:
    starts, ends = np.flatnonzero(np.diff(flagged, prepend=False, append=False)).reshape(-1, 2).T
    longest = int(np.argmax(ends - starts))
    return (
        f"{words.counted(len(starts), noun)} {meaning}, left out of training: "
        f"{words.span(flagged.sum() * step)} in all, "
        f"the longest {words.span((ends - starts)[longest] * step)} from {slots[starts[longest]]:%Y-%m-%d %H:%M}"
    )
