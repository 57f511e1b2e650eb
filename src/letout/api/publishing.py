"""A night's results as files."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import pandas as pd

from letout.analysis.explain.results import Explanation
from letout.analysis.track_record import track_record
from letout.api.alerts import WHOLE_RUN, Problem
from letout.api.explaining import write_explanations
from letout.api.planning import write_plans
from letout.api.project import Project
from letout.api.site_night import SiteNight
from letout.features.sources import Trouble
from letout.report.briefing import Briefing, Change, Failure, RecentHotspot, Score, StaleSource, render_briefing
from letout.store.files import write_text
from letout.store.outputs import publishing
from letout.store.tables import write_csv

HOTSPOTS_A_SITE, CAUSES_A_HOTSPOT = 3, 4


def publish(
    project: Project,
    nights: Sequence[SiteNight],
    changes: Sequence[Change] | None,
    stale: Sequence[Trouble],
    failures: Sequence[Problem],
    now: datetime,
    out: Path,
) -> list[Path]:
    """Write every table, the plans and the pages: all of them or, on a full disk, none."""
    names = {site.id: site.name for site in project.sites} | {WHOLE_RUN: "This run"}
    explanations = [night.explanation for night in nights if night.explanation]
    briefing = Briefing(
        now,
        [night.outlook for night in nights],
        changes,
        [
            Score(night.outlook.site.name, **vars(record))
            for night in nights
            if (record := track_record(night.tables["scores.csv"]))
        ],
        [StaleSource(names[trouble.site], trouble.source, trouble.problem, trouble.last_good) for trouble in stale],
        [Failure(names[failure.site], failure.text) for failure in failures],
        [hotspot for explanation in explanations for hotspot in _largest_hotspots(explanation)],
    )
    with publishing(out, project.store) as folder:
        for name, empty in nights[0].tables.items():
            tables = [night.tables[name] for night in nights if len(night.tables[name])]
            write_csv(folder / name, pd.concat(tables, ignore_index=True) if tables else empty)
        write_explanations(explanations, folder)
        write_plans([night.outlook.plan for night in nights if night.outlook.plan], folder)
        write_text(folder / "briefing.html", render_briefing(briefing))
        return sorted(out / path.name for path in folder.iterdir())


def _largest_hotspots(explanation: Explanation) -> list[RecentHotspot]:
    return [
        RecentHotspot(
            explanation.site.name,
            hotspot.start,
            hotspot.end,
            hotspot.excess,
            [(cause.label, cause.amount) for cause in hotspot.causes[:CAUSES_A_HOTSPOT]],
        )
        for hotspot in explanation.hotspots[:HOTSPOTS_A_SITE]
    ]
