"""How the default model does away from the nightly protocol.

python benchmarks/scenarios.py SITES_FOLDER [crowds] [horizons] [unlisted] [young]
"""

import sys
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd

import letout
from letout.features.known import Calendar, History
from letout.forecasting.backtest import replay
from letout.forecasting.forecaster import Forecaster
from letout.forecasting.scores import score

PERIODS = {
    "terminal5": (date(2016, 1, 12), date(2016, 6, 29)),
    "barclays": (date(2016, 1, 12), date(2016, 6, 29)),
    "marvel": (date(2022, 3, 15), date(2022, 8, 21)),
    "dodgers": (date(2005, 8, 1), date(2005, 9, 29)),
    "wrigley": (date(2015, 4, 1), date(2016, 9, 10)),
}
NEW_YORK = ("terminal5", "barclays")
STORE = mkdtemp()


@lru_cache
def history_of(site):
    project = letout.load(Path(sys.argv[1], site, "letout.toml"), STORE)
    return project.history(project.sites[0], datetime.now(project.settings.zone))


def events_of(history):
    return history.calendar_at(datetime.now(history.zone)).events


def listing_from(history: History, first: date) -> History:
    calendar = history.calendar_at(datetime.now(history.zone))
    rows = [row for row, event in enumerate(calendar.events) if event.start.date() >= first]
    kept = Calendar(tuple(calendar.events[row] for row in rows), calendar.vectors[rows])
    return replace(history, calendar_at=lambda _: kept)


class Watched(Forecaster):
    """Keeps each event night's peak and total, as forecast and as counted afterwards."""

    def __init__(self, history):
        super().__init__()
        self.counts, self.nights = history.counts.values, []

    def predict(self, known, slots):
        forecast = self.forecast(known, 2)
        actual, table = self.counts.reindex(forecast.table.index).to_numpy(), forecast.table
        for impact in forecast.impacts:
            start = impact.event.start
            if not slots[0] <= start < slots[-1] + forecast.step:
                continue
            hours = (table.index + forecast.step - start) / timedelta(hours=1)
            if impact.letout:
                window = (hours > -1) & (table.index < start + timedelta(hours=6))
                begun = (hours > 0) & (table.index < impact.letout[2] + timedelta(hours=1.5))
            else:
                window = begun = table.index.date == start.date()
            if np.isnan(actual[window | begun]).any():
                continue
            low, high = np.quantile(forecast.paths[:, window].sum(axis=1), [0.1, 0.9])
            extra = (actual - table["habitual"] - table["weather"]).to_numpy()[impact.slots]
            others = (table["events"].to_numpy()[impact.slots] - impact.paths.mean(axis=0)).sum()
            own = np.nansum(extra[impact.paths.mean(axis=0) > 0.002 * impact.extra.middle]) - others
            peak = actual[begun].max()
            self.nights.append(
                {
                    "site": known.site.id,
                    "peak ratio": impact.peak.middle / max(peak, 1),
                    "peak in range": impact.peak.low <= peak <= impact.peak.high,
                    "total in range": low <= actual[window].sum() <= high,
                    "extra in range": impact.extra.low <= max(own, 0) <= impact.extra.high,
                }
            )
        return table.loc[slots]


def crowds():
    nights = []
    for site, period in PERIODS.items():
        replay(history_of(site), model := Watched(history_of(site)), *period)
        nights += model.nights
    table = pd.DataFrame(nights)
    summary = {"peak ratio": "median", **dict.fromkeys(table.columns[2:], "mean"), "site": "size"}
    return pd.concat([table, table.assign(site="pooled")]).groupby("site", sort=False).agg(summary)


def horizons():
    cases = {"lead 1": (1, 0), "lead 3": (3, 0), "lead 14": (14, 0), "delay 7": (1, 7), "delay 60": (1, 60)}
    rows = {}
    for site, period in PERIODS.items():
        for case, (lead, delay) in cases.items():
            found = replay(history_of(site), Forecaster(), *period, time(4), lead, timedelta(days=delay))
            scores = score(found, events_of(history_of(site)))
            rows[site, case] = {
                f"{part} {name}": scores[part][name] for part in scores for name in ("mae", "coverage80")
            }
    return pd.DataFrame(rows).T


def unlisted():
    rows = {}
    for site in NEW_YORK:
        history, period = history_of(site), PERIODS[site]
        for case, first in {"no calendar": date.max, "no past listings": period[0]}.items():
            found = replay(listing_from(history, first), Forecaster(), *period)
            rows[site, case] = score(found, events_of(history))["events"]
    return pd.DataFrame(rows).T


def young():
    """Each four weeks of the test period, forecast from so many weeks of counts and listings before them."""
    rows = {}
    for site, neighbour in (NEW_YORK, NEW_YORK[::-1]):
        history, (first, last) = history_of(site), PERIODS[site]
        for weeks, lender in ((4, False), (4, True), (13, False), (52, False)):
            found = []
            for start in pd.date_range(first, last, freq="28D").date:
                opened = start - timedelta(weeks=weeks)
                counts = replace(history.counts, values=history.counts.values.loc[str(opened) :])
                others = [history_of(neighbour)] * lender
                cut = replace(listing_from(history, opened), counts=counts, others=others.copy)
                found.append(replay(cut, Forecaster(), start, min(start + timedelta(27), last), refit_days=7))
            case = f"{weeks} weeks" + " and a neighbour" * lender
            rows[site, case] = score(pd.concat(found), events_of(history))["events"]
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    for scenario in (crowds, horizons, unlisted, young):
        if scenario.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            print(scenario.__name__, scenario().round(3).to_string(), sep="\n", end="\n\n", flush=True)
