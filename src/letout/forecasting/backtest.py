"""Replaying one forecast a day, each from what was known at its origin."""

from bisect import bisect
from datetime import date, datetime, time, timedelta

import pandas as pd

from letout.core.errors import InputError
from letout.core.progress import tracked
from letout.features.known import History, Known
from letout.forecasting.protocol import QUANTILES, Model

LONGEST_UNFITTED = timedelta(days=182)


def replay(
    history: History,
    model: Model,
    first_day: date,
    last_day: date,
    origin: time = time(4),
    lead: int = 1,
    counts_delay: timedelta = timedelta(0),
    refit_days: int | None = None,
) -> pd.DataFrame:
    """Each day is forecast from its own `origin` when `lead` is 1, and from `lead - 1` days earlier otherwise.

    The model is refitted every `refit_days`, or by default whenever it has outgrown its last fit.
    """
    if last_day < first_day:
        raise InputError(f"the last day, {last_day}, is before the first, {first_day}: swap them")
    counts, nights = history.counts, []
    last_fit: Known | None = None
    for day in tracked(pd.date_range(first_day, last_day).date, f"Replaying {history.site.name}"):
        start = datetime.combine(day, origin, history.zone)
        known = history.known_at(start - timedelta(days=lead - 1), counts_delay)
        if last_fit is None or _due(last_fit, known, refit_days):
            model.fit(last_fit := known)
        end = start + timedelta(days=1)
        slots = counts.slots(start, end)
        # A slot belongs to the origin in whose day it ends.
        slots = slots[slots < counts.slots(end, end + timedelta(days=1))[0]]
        nights.append(model.predict(known, slots)[["mean", *QUANTILES]].set_axis(slots).assign(origin=known.origin))
    table = pd.concat(nights)
    table = table.assign(site=history.site.id, time=table.index, actual=counts.values.reindex(table.index))
    return table[["site", "origin", "time", "actual", "mean", *QUANTILES]].reset_index(drop=True)


def _due(last_fit: Known, known: Known, refit_days: int | None) -> bool:
    age = known.origin.date() - last_fit.origin.date()
    if refit_days is not None:
        return age.days >= refit_days
    grown = len(known.counts.values) >= 1.2 * len(last_fit.counts.values)
    return age >= LONGEST_UNFITTED or grown or _past_events(known) >= 2 * _past_events(last_fit) + 10


def _past_events(known: Known) -> int:
    return bisect(known.calendar.events, known.origin.to_pydatetime(), key=lambda event: event.start)
