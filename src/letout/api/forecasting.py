"""Forecasts, as records, tables and files."""

from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

import pandas as pd

from letout.api.project import Project
from letout.api.sites import OnFailure, each_site
from letout.core.clock import local_time
from letout.core.series import DAY
from letout.core.settings import Site
from letout.forecasting.forecaster import Forecaster
from letout.forecasting.results import Forecast, Impact
from letout.store.tables import write_csv

FORECAST_COLUMNS = ("site", "time", "mean", "q10", "q50", "q90", "habitual", "weather", "events")
RANGED = tuple(f"{name}{end}" for name in ("extra", "letout", "peak") for end in ("", "_low", "_high"))
IMPACT_COLUMNS = ("site", "event_id", "title", "start", *RANGED, "type", "status", "probability", "venue", "url")


def forecast(
    project: Project, as_of: str | date | None = None, days: int = 7, on_failure: OnFailure | None = None
) -> list[Forecast]:
    """Each site's coming days, from what is on disk and was known at `as_of` (by default, now)."""
    now = local_time(as_of, project.settings.zone)

    def of_site(site: Site) -> Forecast:
        known, model = project.history(site, now).known_at(now), Forecaster()
        model.fit(known)
        return model.forecast(known, days)

    return each_site(project, of_site, "Forecasting", on_failure)


def forecast_table(forecasts: Sequence[Forecast]) -> pd.DataFrame:
    """The rows of forecast.csv. On a daily series, `time` holds days."""
    tables = [f.table.assign(site=f.site.id, time=slot_names(f.table.index, f.step)) for f in forecasts]
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    return table.reindex(columns=FORECAST_COLUMNS)


def impact_table(forecasts: Sequence[Forecast]) -> pd.DataFrame:
    """The rows of impacts.csv."""
    rows = [(f.site.id, *_impact_row(impact)) for f in forecasts for impact in f.impacts]
    return pd.DataFrame(rows, columns=IMPACT_COLUMNS)


def write_forecasts(forecasts: Sequence[Forecast], out: str | Path) -> list[Path]:
    paths = [Path(out, "forecast.csv"), Path(out, "impacts.csv")]
    for path, table in zip(paths, (forecast_table(forecasts), impact_table(forecasts)), strict=True):
        write_csv(path, table)
    return paths


def slot_names(slots: pd.Index | pd.Series, step: pd.Timedelta) -> pd.Index:
    times = pd.DatetimeIndex(slots)
    return pd.Index(times.date) if step == DAY and not times.hour.any() else times


def _impact_row(impact: Impact) -> tuple[object, ...]:
    event = impact.event
    start: date | datetime = event.start if event.has_time else event.start.date()
    early, likely, late = impact.letout or (None, None, None)
    extra, peak = ([round(v, 1) for v in (r.middle, r.low, r.high)] for r in (impact.extra, impact.peak))
    described = (event.type, event.status, round(event.probability, 2), event.venue, event.url)
    return event.event_id, event.title, start, *extra, likely, early, late, *peak, *described
