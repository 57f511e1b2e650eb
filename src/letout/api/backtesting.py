"""Replaying past nights to see how the forecasts would have done."""

import json
from dataclasses import dataclass
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from letout.api.forecasting import slot_names
from letout.api.project import Project
from letout.api.sites import OnFailure, each_site
from letout.core.clock import local_time, time_of_day
from letout.core.errors import InputError
from letout.core.settings import Site
from letout.core.words import counted
from letout.forecasting.backtest import replay
from letout.forecasting.forecaster import LONGEST_DAYS, Forecaster
from letout.forecasting.protocol import Model
from letout.forecasting.scores import score
from letout.store.files import write_text
from letout.store.tables import write_csv


@dataclass(frozen=True, eq=False)
class Backtest:
    predictions: pd.DataFrame
    scores: dict[str, dict[str, Any]]  # by site: measures for "all" slots and for "events", and "notes"

    def write(self, out: str | Path) -> list[Path]:
        predictions, scores = Path(out, "predictions.csv"), Path(out, "scores.json")
        write_csv(predictions, self.predictions)
        write_text(scores, json.dumps(self.scores, indent=1) + "\n")
        return [predictions, scores]


def backtest(
    project: Project,
    first_day: str | date,
    last_day: str | date,
    *,
    origin: str | time = "04:00",
    lead: int = 1,
    counts_delay: float = 0,
    refit_days: int | None = None,
    as_of: str | date | None = None,
    model: type[Model] = Forecaster,
    on_failure: OnFailure | None = None,
) -> Backtest:
    """One forecast a day, made `lead` days ahead from counts that come `counts_delay` days late."""
    zone = project.settings.zone
    first, last, now = local_time(first_day, zone).date(), local_time(last_day, zone).date(), local_time(as_of, zone)
    if not 1 <= lead <= LONGEST_DAYS or counts_delay < 0:
        raise InputError(f"the lead must be 1 to {LONGEST_DAYS} days, and the counts' delay 0 or more")
    hour = time_of_day(origin) if isinstance(origin, str) else origin

    def of_site(site: Site) -> tuple[pd.DataFrame, str, dict[str, Any]]:
        history = project.history(site, now).until(now)
        if (end := history.counts.values.last_valid_index()) is not None and end.date() < last:
            raise InputError(
                f"{site.counts or site.id}: the counts end on {end.date()}, before {last}. End on or before it"
            )
        rows = replay(history, model(), first, last, hour, lead, timedelta(days=counts_delay), refit_days)
        events = history.calendar_at(now).events
        undated = sum(event.first_seen is None and first <= event.start.date() <= last for event in events)
        notes = [f"{counted(undated, 'event')} in this period had no first-seen time, and counted as always known."]
        scores = {**score(rows, events), "notes": notes if undated else []}
        return rows.assign(time=slot_names(rows["time"], history.counts.step)), site.id, scores

    results = each_site(project, of_site, None, on_failure)
    predictions = pd.concat([rows for rows, _, _ in results], ignore_index=True)
    return Backtest(predictions, {site: scores for _, site, scores in results})
