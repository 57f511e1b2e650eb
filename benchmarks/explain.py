"""How well `explain` recovers the true shares of a simulated city, and how its time grows.

python benchmarks/explain.py shares [--step 1h]
python benchmarks/explain.py speed
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from datetime import timedelta
from functools import partial

import pandas as pd

from letout.analysis.explain.explainer import explain_latest, explain_site
from letout.forecasting.forecaster import Forecaster
from letout.simulation.city import City, simulate_city
from letout.simulation.shapes import SHAPES

# The model's constants were chosen on seeds 0 to 2.
SEEDS = range(100, 105)
# An event takes part in a hotspot if it truly gave this share of the excess.
TAKES_PART = 0.05


def shares_in(city: City, days: int) -> pd.DataFrame:
    """A row for each event that takes part in a surge of the last `days`, or is said to. A missed one has zeros."""
    rows, last = [], city.now.date() - timedelta(days=2)
    for site, truth in city.truth.items():
        crowds = pd.concat(truth.crowds, names=["event", "time"]).reset_index(name="extra")
        for hotspot in explain_site(city.history(site).known_at(city.now), last - timedelta(days), last).hotspots:
            if hotspot.excess < 0:
                continue
            true = crowds[crowds["time"].between(hotspot.start, hotspot.end, "left")].groupby("event")["extra"].sum()
            said = {c.event.event_id: (c.amount, c.low, c.high) for c in hotspot.causes if c.event}
            parts = true.index[true >= TAKES_PART * hotspot.excess]
            rows += [
                (len(parts) > 1, hotspot.excess, true.get(event, 0), *said.get(event, (0, 0, 0)))
                for event in sorted({*parts, *said})
            ]
    return pd.DataFrame(rows, columns=["overlapping", "excess", "true", "amount", "low", "high"])


def scored(shares: pd.DataFrame) -> dict[str, float]:
    true, amount, excess = shares["true"], shares["amount"], shares["excess"]
    return {
        "events": len(shares),
        "amounts": true.corr(amount),
        "fractions": (true / excess).corr(amount / excess),
        "coverage": true.between(shares["low"], shares["high"]).mean(),
    }


def print_shares(step: str) -> None:
    by_shape = {
        shape: pd.concat([shares_in(simulate_city(seed, shape=shape, step=step), 180) for seed in SEEDS])
        for shape in SHAPES
    }
    every = pd.concat(by_shape.values(), ignore_index=True)
    groups = {f"overlapping, {shape}": rows[rows["overlapping"]] for shape, rows in by_shape.items()}
    groups |= {"overlapping, all": every[every["overlapping"]], "alone, all": every[~every["overlapping"]]}
    table = pd.DataFrame({name: scored(rows.reset_index()) for name, rows in groups.items()}).T
    print(table.astype({"events": int}).round(3).to_string())


def cost(job: Callable[[], object]) -> tuple[float, float]:
    """CPU seconds, and the most bytes held. They are measured apart, as tracing memory is slow."""
    began = time.process_time()
    job()
    seconds = time.process_time() - began
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def print_speed() -> None:
    def known(days: int, step: str = "30min"):
        city = simulate_city(sites=1, days=days, step=step)
        return city.history().known_at(city.now)

    year = known(365)
    explain_latest(year, 1)
    jobs = {
        "a week, against fitting the forecaster": (partial(explain_latest, year, 7), partial(Forecaster().fit, year)),
        "360 days, against 36": (partial(explain_latest, year, 360), partial(explain_latest, year, 36)),
        "all of ten years, against all of one": (
            partial(explain_latest, known(3650), 3650),
            partial(explain_latest, year, 365),
        ),
        "a year of 5-minute slots, against 30-minute ones": (
            partial(explain_latest, known(365, "5min"), 365),
            partial(explain_latest, year, 365),
        ),
    }
    for name, pair in jobs.items():
        (seconds, memory), (other_seconds, other_memory) = map(cost, pair)
        print(
            f"{name}: {seconds / other_seconds:.2f}x the time ({seconds:.2f} s), "
            f"{memory / other_memory:.1f}x the memory ({memory / 1e6:.0f} MB)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("shares", "speed"))
    parser.add_argument("--step", default="30min", help="the simulated counts' step, for shares")
    arguments = parser.parse_args()
    if arguments.measure == "shares":
        print_shares(arguments.step)
    else:
        print_speed()
