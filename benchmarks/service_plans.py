"""Replay real event nights with our plans, and with a rival that gives every event the same extra vehicles.

python benchmarks/service_plans.py DATA [--earlier] [--every N]

DATA holds sites/barclays and sites/marvel. --earlier replays nights before the test periods, on which to try changes.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from letout.analysis.service.departures import paths_required
from letout.analysis.service.queues import Queue
from letout.analysis.service.search import fewest_departures, shortest_waits
from letout.api.project import load
from letout.core.clock import service_day
from letout.core.series import HOUR
from letout.features.known import History
from letout.forecasting.forecaster import Forecaster

# Each site's vehicle load, its test period, and an earlier period.
SITES = {
    "barclays": (10, ("2016-01-12", "2016-06-29"), ("2014-07-01", "2015-01-11")),
    "marvel": (800, ("2022-03-15", "2022-08-21"), ("2019-04-15", "2021-08-22")),
}
BEFORE, AFTER = HOUR, 6 * HOUR
REGULAR, WEEKS = 1.25, 8
RIVAL_YEARS = 4


@dataclass(frozen=True, eq=False)
class RealNight:
    """A service day's event slots, and any between them."""

    day: date
    slots: pd.DatetimeIndex
    starts: list[int]  # the slot of each event's start
    queue: Queue  # with one path: what happened


def regular_capacity(history: History, starts: list[datetime]) -> pd.Series:
    counts = history.counts.values
    free = counts.copy()
    for start in starts:
        free[start - BEFORE : start + AFTER - timedelta(seconds=1)] = np.nan
    clock = counts.index.tz_localize(None)
    same_slot = [clock.weekday, clock.hour, clock.minute]

    def median_before(weeks: pd.Series) -> pd.Series:
        return weeks.rolling(WEEKS, min_periods=1).median().ffill().shift()

    return REGULAR * free.groupby(same_slot).transform(median_before)


def real_nights(history: History, load: float) -> Iterator[RealNight]:
    """Nights with a missing count cannot be scored, and are left out."""
    counts = history.counts.values
    events = history.calendar_at(counts.index[-1].to_pydatetime()).events
    starts = [event.start for event in events if event.goes_ahead]
    regular = regular_capacity(history, starts)
    for day, own in pd.Series(starts, dtype=object).groupby([service_day(start) for start in starts]):
        first, last = counts.index.searchsorted([min(own) - BEFORE, max(own) + AFTER])
        # One more slot, in which the last people may still leave.
        demand, places = counts.iloc[first : last + 1].to_numpy(copy=True), regular.iloc[first : last + 1].to_numpy()
        if first < last < len(counts) and np.isfinite(demand + places).all() and demand.any():
            demand[-1] = 0
            slots = counts.index[first : last + 1]
            at = [int(slots.searchsorted(start, side="right")) - 1 for start in own]
            yield RealNight(day, slots, at, Queue(demand[:, None], places, load, patience=1))


def our_plan(history: History, model: Forecaster, night: RealNight, confidence: float) -> np.ndarray:
    origin = datetime.combine(night.day, time(4), history.zone)
    forecast = model.forecast(history.known_at(origin), days=2)
    paths = pd.DataFrame(forecast.paths.T, forecast.table.index).reindex(night.slots[:-1], fill_value=0).to_numpy()
    queue = replace(night.queue, demand=np.vstack((paths, np.zeros(paths.shape[1]))))
    required = paths_required(confidence, queue.paths)
    return shortest_waits(queue, fewest_departures(queue, required), required)


def laid_out(night: RealNight, offsets: list[int]) -> np.ndarray:
    ticks = np.add.outer(night.starts, offsets).ravel().astype(int)
    return np.bincount(ticks.clip(0, night.queue.ticks - 1), minlength=night.queue.ticks)


def rival_offsets(past: list[RealNight], vehicles: int, choices: range) -> list[int]:
    """Added one by one where each cut the past nights' waiting most, and then each moved while that helps."""
    ticks = max(night.queue.ticks for night in past)

    def padded(values: np.ndarray) -> np.ndarray:
        return np.pad(values, (0, ticks - len(values)), constant_values=0)

    real = np.array([padded(np.ones(night.queue.ticks)) for night in past])
    net = np.array([padded(night.queue.demand[:, 0] - night.queue.regular) for night in past])
    places = np.array([[padded(laid_out(night, [offset]) * night.queue.load) for night in past] for offset in choices])

    def best_to_add(others: list[int]) -> int:
        balance = np.cumsum(net - places[others].sum(axis=0) - places, axis=2)
        waiting = balance - np.minimum(np.minimum.accumulate(balance, axis=2), 0)
        return int((waiting * real).sum(axis=(1, 2)).argmin())

    chosen: list[int] = []
    for _ in range(vehicles):
        chosen.append(best_to_add(chosen))
    for _ in range(3 * vehicles):
        chosen = [*chosen[1:], best_to_add(chosen[1:])]
    return [choices[choice] for choice in chosen]


def replay_site(data: Path, name: str, store: Path, options: argparse.Namespace) -> pd.DataFrame:
    vehicle_load, *periods = SITES[name]
    first, last = map(date.fromisoformat, periods[options.earlier])
    project = load(data / "sites" / name / "letout.toml", store)
    history = project.history(project.sites[0], datetime.now(project.settings.zone))
    every_night = list(real_nights(history, vehicle_load))
    past = [night for night in every_night if first - timedelta(365 * RIVAL_YEARS) <= night.day < first]
    nights = [night for night in every_night if first <= night.day <= last][:: options.every]

    model, fitted_on, plans = Forecaster(), date.min, []
    for night in nights:
        if (night.day - fitted_on).days >= options.refit_days:
            model.fit(history.known_at(datetime.combine(fitted_on := night.day, time(4), history.zone)))
        plans.append(our_plan(history, model, night, options.confidence))
    # Rounded up, so that the rival never has fewer.
    each = -(-sum(map(sum, plans)) // sum(len(night.starts) for night in nights))
    step = history.counts.step
    offsets = rival_offsets(past, each, range(-(BEFORE // step), AFTER // step + 1))

    rows = []
    for night, ours in zip(nights, plans, strict=True):
        for planner, extra in (("letout", ours), ("rival", laid_out(night, offsets))):
            outcome = night.queue.under(extra)
            waits = (outcome.waiting.sum(), outcome.overdue.sum())
            rows.append((name, planner, 1, outcome.served[0], extra.sum(), *waits, waits[0] / vehicle_load))
    return pd.DataFrame(
        rows, columns=["site", "planner", "nights", "served", "vehicles", "waiting", "overdue", "loads"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--earlier", action="store_true")
    parser.add_argument("--every", type=int, default=1, help="replay only every Nth night")
    parser.add_argument("--confidence", type=float, default=0.9)
    parser.add_argument("--refit-days", type=int, default=91)
    parser.add_argument("--store", type=Path, help="keep the text vectors here between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        nights = pd.concat([replay_site(options.data, name, options.store or Path(scratch), options) for name in SITES])
    totals = pd.concat([nights, nights.assign(site="pooled")]).groupby(["site", "planner"]).sum()
    print(totals.assign(served=(totals["served"] / totals["nights"]).map("{:.1%}".format)).round().to_string())
    less = 1 - totals.xs("letout", level="planner") / totals.xs("rival", level="planner")
    print("\nLess than the rival. Waiting is left behind after a slot; overdue, after the next; loads, in vehicles:")
    print(less[["waiting", "overdue", "loads"]].map("{:.0%}".format).to_string())


if __name__ == "__main__":
    main()
