"""Hotspots and their causes, as records, tables and files."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from pathlib import Path

import pandas as pd

from letout.analysis.explain.explainer import explain_site
from letout.analysis.explain.posts import with_posts
from letout.analysis.explain.results import Explanation, Hotspot
from letout.api.project import Project
from letout.api.sites import OnFailure, each_site
from letout.core.clock import local_time
from letout.core.errors import InputError
from letout.core.settings import Site
from letout.features.sources import feeds
from letout.report.explanation import render_explanation
from letout.store.files import write_text
from letout.store.posts import stored_posts
from letout.store.sources import Ledger
from letout.store.tables import write_csv

HOTSPOT_COLUMNS = (
    *("hotspot_id", "site", "start", "end", "observed", "habitual", "excess"),
    *("rank", "minutes_over_capacity", "saturated_slots", "lower_bound"),
)
CAUSE_COLUMNS = ("hotspot_id", "kind", "event_id", "label", "amount", "low", "high")
DECIMALS = 2


def explain(
    project: Project,
    first_day: str | date,
    last_day: str | date,
    as_of: str | date | None = None,
    on_failure: OnFailure | None = None,
) -> list[Explanation]:
    """Each site's unusual demand on those days, both included, from all that was known at `as_of` (by default, now)."""
    zone = project.settings.zone
    first, last, now = local_time(first_day, zone).date(), local_time(last_day, zone).date(), local_time(as_of, zone)
    if last < first:
        raise InputError(f"the last day, {last}, is before the first, {first}")

    def of_site(site: Site) -> Explanation:
        return with_stored_posts(explain_site(project.history(site, now).known_at(now), first, last), project, now)

    return each_site(project, of_site, "Explaining", on_failure)


def with_stored_posts(explanation: Explanation, project: Project, now: datetime) -> Explanation:
    ledger = Ledger(project.store, explanation.site.id, now)
    sources = [feed for feed in feeds(explanation.site, ledger) if feed.kind == "posts"]
    found = (row for feed in sources for row in stored_posts(ledger, feed.key, feed.name))
    return with_posts(explanation, [post for seen, post in found if seen <= now.timestamp()])


def hotspot_table(explanations: Sequence[Explanation]) -> pd.DataFrame:
    """The rows of hotspots.csv."""
    rows = [
        (
            hotspot.id,
            explanation.site.id,
            *(moment.date() if explanation.by_date else moment for moment in (hotspot.start, hotspot.end)),
            *_totals(hotspot),
            rank,
            None if hotspot.over_capacity is None else hotspot.over_capacity / timedelta(minutes=1),
            hotspot.saturated_slots,
            hotspot.saturated_slots > 0,
        )
        for explanation in explanations
        for rank, hotspot in enumerate(explanation.hotspots, 1)
    ]
    return pd.DataFrame(rows, columns=HOTSPOT_COLUMNS)


def cause_table(explanations: Sequence[Explanation]) -> pd.DataFrame:
    """The rows of causes.csv."""
    hotspots = [hotspot for explanation in explanations for hotspot in explanation.hotspots]
    return pd.DataFrame([row for hotspot in hotspots for row in _cause_rows(hotspot)], columns=CAUSE_COLUMNS)


def write_explanations(explanations: Sequence[Explanation], out: str | Path) -> list[Path]:
    hotspots, causes, page = (Path(out, name) for name in ("hotspots.csv", "causes.csv", "explanation.html"))
    write_csv(hotspots, hotspot_table(explanations))
    write_csv(causes, cause_table(explanations))
    write_text(page, render_explanation(explanations))
    return [hotspots, causes, page]


def _totals(hotspot: Hotspot) -> tuple[float, float, float]:
    observed, habitual = round(hotspot.observed, DECIMALS), round(hotspot.habitual, DECIMALS)
    return observed, habitual, round(observed - habitual, DECIMALS)


def _cause_rows(hotspot: Hotspot) -> list[tuple[object, ...]]:
    """The rest takes up the rounding, so that the written amounts add up too."""
    named = sum(round(cause.amount, DECIMALS) for cause in hotspot.causes if cause.kind != "unexplained")
    rows: list[tuple[object, ...]] = []
    for cause in hotspot.causes:
        amount = _totals(hotspot)[-1] - named if cause.kind == "unexplained" else cause.amount
        numbers = (round(value, DECIMALS) + 0.0 for value in (amount, min(cause.low, amount), max(cause.high, amount)))
        rows.append((hotspot.id, cause.kind, cause.event and cause.event.event_id, cause.label, *numbers))
    return rows
