"""Extra departures and cabs, as records, a table and files."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

import pandas as pd

from letout.analysis.service.gtfs_export import write_gtfs
from letout.analysis.service.lines import routes_of
from letout.analysis.service.planner import plan_service
from letout.analysis.service.results import Departure, Plan
from letout.api.project import Project
from letout.api.sites import OnFailure, each_site
from letout.core.clock import local_time
from letout.core.settings import Site
from letout.features.known import Known
from letout.forecasting.forecaster import Forecaster
from letout.report.plan_ical import plans_to_ical
from letout.store.files import write_text
from letout.store.tables import write_csv

COLUMNS = ("site", "event_id", "route", "direction", "time", "vehicles", "title", "phase", "kind", "extra_demand")


def plan(
    project: Project, as_of: str | date | None = None, days: int = 7, on_failure: OnFailure | None = None
) -> list[Plan]:
    """Each site's extra service, from what is on disk and was known at `as_of` (by default, now)."""
    now = local_time(as_of, project.settings.zone)

    def of_site(site: Site) -> Plan:
        known, model = fitted_at(project, site, now)
        return plan_service(model.forecast(known, days))

    return each_site(project, of_site, "Planning", on_failure)


def fitted_at(project: Project, site: Site, now: datetime) -> tuple[Known, Forecaster]:
    known, model = project.history(site, now).known_at(now), Forecaster()
    model.fit(known)
    return known, model


def plan_table(plans: Sequence[Plan]) -> pd.DataFrame:
    """The rows of plan.csv. On a daily series, `time` holds days."""
    rows = [
        (
            plan.site.id,
            part.event.event_id,
            row.route,
            row.direction,
            row.time.date() if row.phase == "day" else row.time,
            row.vehicles,
            part.event.title,
            row.phase,
            plan.kind,
            row.extra_demand,
        )
        for plan in plans
        for part in plan.events
        for row in part.departures
    ]
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"vehicles": "Int64", "extra_demand": float})
    return table.round({"extra_demand": 1})


def write_plans(plans: Sequence[Plan], out: str | Path) -> list[Path]:
    """Write plan.csv, plan.ics and, for each GTFS feed in use, a copy with the extra trips."""
    table, calendar = Path(out, "plan.csv"), Path(out, "plan.ics")
    write_csv(table, plan_table(plans))
    write_text(calendar, plans_to_ical(plans))
    written = [table, calendar]
    for number, (feed, departures) in enumerate(_by_feed(plans).items(), start=1):
        written.append(Path(out, "plan_gtfs.zip" if number == 1 else f"plan_gtfs_{number}.zip"))
        write_gtfs(written[-1], feed, departures)
    return written


def _by_feed(plans: Sequence[Plan]) -> dict[Path, list[Departure]]:
    """A feed with no extra trips is listed too, so that its copy never keeps those of an earlier plan."""
    feeds: dict[Path, list[Departure]] = defaultdict(list)
    for plan in plans:
        if plan.kind == "departures" and plan.site.service:
            for route in routes_of(plan.site.service):
                if route.gtfs:
                    feeds.setdefault(route.gtfs.resolve(), [])
        for departure in (departure for part in plan.events for departure in part.departures):
            if departure.pattern:
                feeds[departure.pattern.feed.resolve()].append(departure)
    return feeds
