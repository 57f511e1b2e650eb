"""A site's forecast and plan, cut down to what a briefing shows."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from letout.analysis.service.results import Plan
from letout.core.records import Event
from letout.core.settings import Site
from letout.forecasting.results import Forecast, Impact, PastEvent, Range

LATE_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Crowd:
    event: Event
    extra: Range
    peak: Range
    letout: tuple[datetime, datetime, datetime] | None
    similar: tuple[PastEvent, ...]
    curve: pd.DataFrame  # its extra demand by slot: low and high, a likely night and a late one


@dataclass(frozen=True, eq=False)
class Outlook:
    """Small enough to pass between workers, as it holds no sample paths."""

    site: Site
    step: pd.Timedelta
    table: pd.DataFrame
    crowds: tuple[Crowd, ...]
    plan: Plan | None  # None if it could not be made
    counts_end: datetime
    notes: tuple[str, ...]


def outlook(forecast: Forecast, plan: Plan | None) -> Outlook:
    crowds = tuple(
        Crowd(impact.event, impact.extra, impact.peak, impact.letout, impact.similar, _curve(forecast, impact))
        for impact in forecast.impacts
    )
    return Outlook(forecast.site, forecast.step, forecast.table, crowds, plan, forecast.counts_end, forecast.notes)


def _curve(forecast: Forecast, impact: Impact) -> pd.DataFrame:
    """Averaging paths that leave at different times would flatten the peak, so only like ones are averaged."""
    paths = impact.paths
    centres = paths @ np.arange(paths.shape[1]) / np.maximum(paths.sum(axis=1), 1e-9)
    held = paths.sum(axis=1) > 0
    by_time = paths[held][np.argsort(centres[held])] if held.any() else paths
    few = max(1, round(LATE_SHARE * len(by_time)))
    middle = (len(by_time) - few) // 2
    low, high = np.quantile(paths, [0.1, 0.9], axis=0)
    likely, late = by_time[middle : middle + few].mean(axis=0), by_time[-few:].mean(axis=0)
    return pd.DataFrame({"low": low, "high": high, "likely": likely, "late": late}, forecast.table.index[impact.slots])
