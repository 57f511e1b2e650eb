"""One site's hotspots over some days."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd

from letout.analysis.explain.causes import causes_of
from letout.analysis.explain.hindsight import Hindsight
from letout.analysis.explain.recurring import OtherYears
from letout.analysis.explain.results import Explanation, Hotspot
from letout.analysis.explain.runs import unusual_runs
from letout.analysis.explain.scene import Scene
from letout.core import words
from letout.core.clock import SERVICE_DAY_START, service_day
from letout.core.errors import InputError
from letout.core.series import DAY
from letout.features.known import Known
from letout.forecasting.inferring import uncovered_days
from letout.forecasting.threads import on_one_thread

# A count this near the capacity was probably held down by it.
SATURATED = 0.98
SHOWN_AROUND, DAYS_SHOWN_AROUND = timedelta(hours=5), 7


@on_one_thread
def explain_site(known: Known, first_day: date, last_day: date) -> Explanation:
    """`known` is from any time after those days. They run from midnight, and through the last one's night."""
    counts = known.counts
    start, end = (datetime.combine(day, time(), known.zone) for day in (first_day, last_day + timedelta(days=1)))
    end += timedelta(0) if counts.daily else SERVICE_DAY_START
    measured = counts.values.dropna().index
    first, last = measured.searchsorted([start, end])
    if first == last:
        held = f"run from {measured[0].date()} to {measured[-1].date()}" if len(measured) else "begin later"
        raise InputError(
            f"{known.site.counts or known.site.id}: nothing was counted from {first_day} to {last_day}. "
            f"The counts known on {known.origin.date()} {held}"
        )
    view = Hindsight(known, measured[first], measured[last - 1])
    period, other_years = slice(*view.slots.searchsorted([start, end]).tolist()), OtherYears(view)
    hotspots = [_hotspot(Scene(view, run), other_years) for run in unusual_runs(view, period)]
    return Explanation(
        known.site,
        first_day,
        last_day,
        counts.step,
        tuple(sorted(hotspots, key=lambda hotspot: -abs(hotspot.excess))),
        _over_capacity(view, period),
        tuple(_notes(view, period, len(counts.slots(start, min(end, known.origin))))),
    )


def explain_latest(known: Known, days: int) -> Explanation:
    """The last `days` that have counts."""
    last_day = service_day(known.counts.values.last_valid_index(), has_time=not known.counts.daily)
    return explain_site(known, last_day - timedelta(days - 1), last_day)


def _hotspot(scene: Scene, other_years: OtherYears) -> Hotspot:
    view, run = scene.view, scene.run
    site, counts = view.record.known.site, view.record.known.counts
    start, last = view.slots[run.start], view.slots[run.stop - 1]
    margin = DAYS_SHOWN_AROUND if counts.daily else max(SHOWN_AROUND // counts.step, 2)
    shown = slice(max(run.start - margin, 0), run.stop + margin)
    full = SATURATED * (site.capacity or np.inf)
    around = {"observed": view.observed[shown], "habitual": view.habitual[shown]}
    return Hotspot(
        f"{site.id}-{start:%Y%m%d}" + ("" if counts.daily else f"T{start:%H%M}{'b' * start.fold}"),
        start,
        counts.slots(last, last + 2 * DAY)[1],
        float(np.nansum(view.observed[run])),
        float(view.habitual[run] @ np.isfinite(view.observed[run])),
        causes_of(scene, other_years),
        pd.DataFrame({**around, "saturated": view.observed[shown] >= full}, view.slots[shown]),
        _over_capacity(view, run),
        int((view.observed[run] >= full).sum()),
    )


def _over_capacity(view: Hindsight, slots: slice) -> timedelta | None:
    capacity, step = view.record.known.site.capacity, view.record.known.counts.step
    return None if capacity is None else int((view.observed[slots] >= capacity).sum()) * step.to_pytimedelta()


def _notes(view: Hindsight, period: slice, slots: int) -> Iterator[str]:
    step, days = view.record.known.counts.step.to_pytimedelta(), np.unique(view.days[period])
    stopped, left_out = int(view.stopped[period].sum()), int(view.left_out[period].sum())
    blank = slots - int(np.isfinite(view.observed[period]).sum()) - stopped - left_out
    if blank > 0.02 * slots:
        yield f"There are no counts for {words.span(blank * step)} of this period."
    if stopped:
        yield (
            f"The counter seems to have stopped for {words.span(stopped * step)}, first on "
            f"{words.day(view.slots[period][view.stopped[period]][0], year=True)}, and that time is left out. "
            "If the place was closed, say so in its conditions file."
        )
    if left_out:
        yield f"Conditions leave out {words.span(left_out * step)}."
    if not len(view.listed):
        yield "No event is listed, so none can be a cause."
    elif uncovered := int(uncovered_days(view.record, view.listed)[days].sum()):
        yield f"The calendar does not cover {words.counted(uncovered, 'day')} of this period, so it may lack events."
    if not view.record.weather_known[days].any():
        yield "There is no weather for these days, so it cannot be a cause."
