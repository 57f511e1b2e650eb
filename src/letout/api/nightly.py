"""The nightly run: scrape, understand, fuse, forecast, explain, plan, report. It needs no Prefect."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

import pandas as pd

# First imported in a thread, it can lose its own warning filter to another thread, and then warns.
import requests  # noqa: F401

from letout.api.alerts import WHOLE_RUN, Alert, Problem, event_changes, note_briefed
from letout.api.project import Project
from letout.api.publishing import publish
from letout.api.site_night import SiteNight, finish_site, forecast_site, prepare_site, problem_in
from letout.core import words
from letout.core.clock import local_time
from letout.core.errors import InputError, LetoutError, SourceError
from letout.core.progress import tracked
from letout.core.settings import Site
from letout.features.intake import fetch_feed
from letout.features.sources import Trouble, feeds, troubles
from letout.report.briefing import Change
from letout.scrapers.web import Client
from letout.store.issued import is_replay, kept_forecasts
from letout.store.outputs import only_run
from letout.store.sources import Ledger

T = TypeVar("T")
Step = Literal["scrape", "understand", "forecast", "plan", "report", "alert"]

# The client keeps each host to its own rate, whatever this is.
SOURCES_AT_ONCE = 8


class Runner:
    """Does each step here and now. The Prefect flow has its own, which records, retries and spreads them."""

    sites_at_once = 1
    problem: str | None = None  # why the sites are not spread as the settings ask

    def perform(self, step: Step, subject: str, call: Callable[[], T]) -> T:
        return call()


@dataclass(frozen=True)
class Night:
    """What a run did."""

    issued: datetime
    briefing: Path
    files: tuple[Path, ...]
    refits: dict[str, str | None]  # for each site that was forecast, why its model was refitted, if it was
    alerts: tuple[str, ...]  # the actions that have changed
    problems: tuple[str, ...]  # failed sites and sources: the run is only partly done

    @property
    def headline(self) -> str:
        refitted = sum(reason is not None for reason in self.refits.values())
        alerts = (
            f"{words.counted(len(self.alerts), 'change')} to the actions" if self.alerts else "No action has changed"
        )
        sites = words.counted(len(self.refits), "site")
        return f"Forecast {sites} as of {words.when(self.issued, year=True)} ({refitted} refitted). {alerts}."


def run(
    project: Project, as_of: str | date | None = None, out: str | Path = "out", runner: Runner | None = None
) -> Night:
    """Do the whole night's work and write its files to `out`. It raises only if no site could be forecast."""
    project.require_files("a run")
    runner = runner or Runner()
    with only_run(project.store):
        now = local_time(as_of, project.settings.zone)
        client = Client(project.store.path / "web")
        scrape_sources(project, now, client, runner)
        calls = [partial(_run_site, project, site, now, runner) for site in project.sites]
        outcomes = list(_in_threads(calls, runner.sites_at_once, "Forecasting"))
        return _report(project, outcomes, now, Path(out), client, runner)


def scrape_sources(project: Project, now: datetime, client: Client, runner: Runner) -> None:
    """Fetch every remote source into the catalogue, which notes those that fail."""

    def attempt(subject: str, call: Callable[[], None]) -> None:
        with suppress(SourceError):
            runner.perform("scrape", subject, call)

    calls = []
    for site in project.sites:
        ledger = Ledger(project.store, site.id, now)
        for feed in (feed for feed in feeds(site, ledger) if feed.remote):
            fetch = partial(fetch_feed, feed, project.settings, site, ledger, client)
            calls.append(partial(attempt, f"{site.id}: {feed.name}", fetch))
    list(_in_threads(calls, SOURCES_AT_ONCE, "Scraping"))


def issued_forecasts(project: Project, as_of: str | date | None = None) -> pd.DataFrame:
    """Every forecast that a run has issued: site, origin, time, mean, q10, q50, q90."""
    now = local_time(as_of, project.settings.zone)
    tables = {site.id: kept_forecasts(Ledger(project.store, site.id, now)) for site in project.sites}
    return pd.concat(tables, names=["site"]).reset_index(level="site").reset_index(drop=True)


def _run_site(project: Project, site: Site, now: datetime, runner: Runner) -> SiteNight | Exception:
    try:
        job = runner.perform("understand", site.id, partial(prepare_site, project, site, now))
        worked = runner.perform("forecast", site.id, partial(forecast_site, job))
        return runner.perform("plan", site.id, partial(finish_site, project, job, worked))
    except Exception as error:
        return error


def _report(
    project: Project, outcomes: list[SiteNight | Exception], now: datetime, out: Path, client: Client, runner: Runner
) -> Night:
    nights = [outcome for outcome in outcomes if isinstance(outcome, SiteNight)]
    errors = [outcome for outcome in outcomes if isinstance(outcome, Exception)]
    failures: list[Problem] = []
    stale: list[Trouble] = []
    for site, outcome in zip(project.sites, outcomes, strict=True):
        if isinstance(outcome, Exception):
            failures.append(Problem(site.id, "forecast", problem_in(outcome)))
        else:
            failures += [Problem(site.id, text, text) for text in outcome.problems]
            stale += troubles(site, Ledger(project.store, site.id, now))
    if runner.problem:
        failures.append(Problem(WHOLE_RUN, "Dask", runner.problem))
    problems = [*failures, *(Problem(trouble.site, trouble.source, trouble.describe(now)) for trouble in stale)]
    current = {site.id for site in project.sites if not is_replay(Ledger(project.store, site.id, now))}
    live = [problem for problem in problems if problem.site in current or (current and problem.site == WHOLE_RUN)]
    if not nights:
        _alert(Alert(project, (), live, now), client, runner)
        kind = InputError if all(isinstance(error, InputError) for error in errors) else LetoutError
        others = f" (none of the {len(errors)} sites could be forecast)" if len(errors) > 1 else ""
        raise kind(problem_in(errors[0]) + others) from errors[0]

    alert = Alert(project, nights, live, now)
    if (changes := event_changes(project, nights, now)) is not None:
        sites = project.settings.sites
        changes += [Change(sites[site].name, line) for site, lines in alert.changes.items() for line in lines]
    try:
        files = runner.perform(
            "report", "briefing", partial(publish, project, nights, changes, stale, failures, now, out)
        )
    except Exception as error:
        unwritten = Problem(WHOLE_RUN, "report", f"Nothing was written: {problem_in(error)}")
        _alert(Alert(project, (), [unwritten], now), client, runner)
        raise
    note_briefed(project, nights)
    return Night(
        now,
        out / "briefing.html",
        tuple(files),
        {night.outlook.site.id: night.refit for night in nights},
        tuple(alert.lines),
        (*(problem.line for problem in problems), *_alert(alert, client, runner)),
    )


def _alert(alert: Alert, client: Client, runner: Runner) -> list[str]:
    """What went wrong in sending it."""
    try:
        runner.perform("alert", "webhook", partial(alert.send, client))
    except LetoutError as error:
        return [str(error)]
    return []


def _in_threads(calls: Sequence[Callable[[], T]], at_once: int, description: str) -> Iterator[T]:
    """In the calls' order. Each sees the caller's context variables, as Prefect's tasks must."""
    if at_once == 1 or not calls:
        yield from (call() for call in (tracked(calls, description) if len(calls) > 1 else calls))
        return
    pool = ThreadPoolExecutor(at_once)
    try:
        futures = [pool.submit(copy_context().run, call) for call in calls]
        yield from (future.result() for future in tracked(futures, description))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
