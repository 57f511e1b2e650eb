"""One site's part of the nightly run. Only `forecast_site` may run on another machine."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import pandas as pd

from letout.analysis.service.planner import plan_service
from letout.analysis.service.results import Plan
from letout.analysis.track_record import daily_scores
from letout.api.forecasting import forecast_table, impact_table
from letout.api.project import Project
from letout.api.refitting import Basis, basis_of, reason_to_refit
from letout.core.errors import LetoutError
from letout.core.records import Event
from letout.core.settings import Site
from letout.core.settings.operation import NightlySettings
from letout.features.known import Calendar, History
from letout.features.loading import history_with, load_catalogue
from letout.forecasting.forecaster import Forecaster
from letout.forecasting.results import Forecast
from letout.report.briefing import Outlook, outlook
from letout.store.issued import is_replay, keep_forecast, kept_forecasts
from letout.store.notes import save_model, saved_model
from letout.store.sources import Ledger

SCORED = timedelta(days=90)


@dataclass(frozen=True, eq=False)
class Job:
    """All that a worker needs, with nothing from after `now`. It opens no file."""

    history: History
    now: datetime
    nightly: NightlySettings
    basis: Basis
    model: bytes | None
    refit: str | None  # why there is no model
    problems: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Worked:
    forecast: Forecast
    model: bytes | None  # if it is new
    hotspots: pd.DataFrame
    causes: pd.DataFrame
    problems: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class SiteNight:
    """A site's results, without the sample paths, so that a region's fit in memory."""

    outlook: Outlook
    tables: dict[str, pd.DataFrame]  # by the name of their file
    coming: tuple[Event, ...]
    refit: str | None
    replay: bool
    problems: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Fixed:
    calendar: Calendar

    def __call__(self, moment: datetime) -> Calendar:
        return self.calendar


def prepare_site(project: Project, site: Site, now: datetime) -> Job:
    """Read the site's files, understand its text, and decide whether its saved model will do."""
    settings, store = project.settings, project.store
    catalogue = load_catalogue(settings, site, store, now, keep_going=True)
    history = history_with(catalogue, settings, site, store)
    known = history.known_at(now)
    model, refit = None, "no model was saved"
    if saved := saved_model(store, site.id):
        refit = reason_to_refit(Basis.model_validate_json(saved[0]), known, settings)
        model = None if refit else saved[1]
    return Job(
        replace(history, counts=known.counts, calendar_at=_Fixed(known.calendar), conditions=known.conditions),
        now,
        settings.nightly.model_copy(update={"webhook": None}),
        basis_of(known, settings),
        model,
        refit,
        tuple(catalogue.overrides.problems(known.calendar.events, now)),
    )


def forecast_site(job: Job) -> Worked:
    """Fit if need be, forecast, and explain the last days."""
    known, model = job.history.known_at(job.now), job.model
    if model is None:
        fitted = Forecaster()
        fitted.fit(known)
        model = fitted.to_bytes()
    # Always from the saved form, so that a rerun gives the very same numbers.
    forecaster = Forecaster.from_bytes(model)
    forecast = forecaster.forecast(known, job.nightly.days)
    return Worked(forecast, None if job.model else model, pd.DataFrame(), pd.DataFrame(), ())


def finish_site(project: Project, job: Job, worked: Worked) -> SiteNight:
    """Keep the model and the forecast, score the earlier ones, and plan. A replay keeps nothing."""
    forecast, site = worked.forecast, job.history.site
    ledger = Ledger(project.store, site.id, job.now)
    if not (replay := is_replay(ledger)):
        if worked.model:
            save_model(project.store, site.id, job.basis.model_dump_json(), worked.model)
        keep_forecast(ledger, forecast.table)
    scores = daily_scores(kept_forecasts(ledger, forecast.counts_end - SCORED), job.history.counts)
    scores.insert(0, "site", site.id)
    plan: Plan | None = None
    problems = [*job.problems, *worked.problems]
    try:
        plan = plan_service(forecast)
    except Exception as error:
        problems.append(f"No plan: {problem_in(error)}")
    tables = {
        "forecast.csv": forecast_table([forecast]),
        "impacts.csv": impact_table([forecast]),
        "hotspots.csv": worked.hotspots,
        "causes.csv": worked.causes,
        "scores.csv": scores,
    }
    coming = [event for event in job.history.calendar_at(job.now).events if event.start > job.now - timedelta(days=2)]
    return SiteNight(outlook(forecast, plan), tables, tuple(coming), job.refit, replay, tuple(problems))


def problem_in(error: BaseException) -> str:
    return str(error) if isinstance(error, LetoutError | OSError) else f"{type(error).__name__}: {error}"
