"""One site's part of the nightly run. Only `forecast_site` may run on another machine."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from itertools import islice

import pandas as pd

from letout.analysis.explain.explainer import explain_latest
from letout.analysis.explain.results import Explanation
from letout.analysis.service.planner import plan_service
from letout.analysis.service.results import Plan
from letout.analysis.track_record import daily_scores
from letout.api.explaining import with_stored_posts
from letout.api.forecasting import forecast_table, impact_table
from letout.api.project import Project
from letout.api.refitting import Basis, basis_of, usable_model
from letout.core.errors import LetoutError
from letout.core.records import Event
from letout.core.settings import Site
from letout.features.known import Calendar, History, Known
from letout.features.loading import history_with, load_catalogue
from letout.forecasting.additive import ENOUGH_EVENTS, LENDERS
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
    days: int
    explain_days: int
    basis: Basis
    model: bytes | None
    refit: str | None  # why there is no model
    problems: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Worked:
    forecast: Forecast
    model: bytes | None  # if it is new
    explanation: Explanation | None
    problems: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class SiteNight:
    """A site's results, without the sample paths, so that a region's fit in memory."""

    outlook: Outlook
    tables: dict[str, pd.DataFrame]  # by the name of their file
    explanation: Explanation | None
    coming: tuple[Event, ...]
    refit: str | None
    replay: bool
    problems: tuple[str, ...]


def prepare_site(project: Project, site: Site, now: datetime) -> Job:
    """Read the site's files, understand its text, and decide whether its saved model will do."""
    settings, store = project.settings, project.store
    catalogue = load_catalogue(settings, site, store, now, keep_going=True)
    history = _portable(history_with(catalogue, settings, site, store), now)
    known = history.known_at(now)
    model, refit = usable_model(saved_model(store, site.id), known, settings)
    if (refit or settings.nightly.explain_days) and _may_borrow(known):
        lenders = [_portable(other, now) for other in islice(project.other_histories(site, now), LENDERS)]
        history = replace(history, others=partial(tuple, lenders))
    idle = catalogue.overrides.problems(known.calendar.events, now)
    nightly = settings.nightly
    return Job(history, now, nightly.days, nightly.explain_days, basis_of(known, settings), model, refit, tuple(idle))


def forecast_site(job: Job) -> Worked:
    """Fit if need be, forecast, and explain the last days."""
    known, model = job.history.known_at(job.now), job.model
    if model is None:
        fitted = Forecaster()
        fitted.fit(known)
        model = fitted.to_bytes()
    # Always from the saved form, so that a rerun gives the very same numbers.
    forecaster = Forecaster.from_bytes(model)
    forecast = forecaster.forecast(known, job.days)
    explanation, problems = None, []
    try:
        explanation = explain_latest(known, job.explain_days) if job.explain_days else None
    except Exception as error:
        problems.append(f"The last days could not be explained: {problem_in(error)}")
    return Worked(forecast, None if job.model else model, explanation, tuple(problems))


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
        "scores.csv": scores,
    }
    coming = [event for event in job.history.calendar_at(job.now).events if event.start > job.now - timedelta(days=2)]
    explanation = worked.explanation and with_stored_posts(worked.explanation, project, job.now)
    return SiteNight(outlook(forecast, plan), tables, explanation, tuple(coming), job.refit, replay, tuple(problems))


def problem_in(error: BaseException) -> str:
    return str(error) if isinstance(error, LetoutError | OSError) else f"{type(error).__name__}: {error}"


def _portable(history: History, now: datetime) -> History:
    """With no tie to the store, and nothing that was learned after now."""
    known = history.known_at(now)
    calendar_at = partial(_same_calendar, known.calendar)
    return replace(history, counts=known.counts, calendar_at=calendar_at, conditions=known.conditions)


def _same_calendar(calendar: Calendar, moment: datetime) -> Calendar:
    return calendar


def _may_borrow(known: Known) -> bool:
    """Whether the fit might ask for other sites, which must then travel with the job. It errs toward yes."""
    values = known.counts.values
    starts = [event.start for event in known.calendar.events if event.goes_ahead]
    slots = values.index.searchsorted(starts) if starts else []
    measured = values.iloc[[slot for slot in slots if 0 < slot < len(values)]] > 0
    return bool(starts) and measured.sum() < 2 * ENOUGH_EVENTS
