"""The planner's search against an exact integer programme, and its plans on paths that it has not seen.

python benchmarks/plan_search.py [--nights 10] [--paths 200]
"""

import argparse
import time

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.special import ndtr

from letout.analysis.service.departures import paths_required
from letout.analysis.service.queues import Queue
from letout.analysis.service.search import fewest_departures, shortest_waits

CONFIDENCE = 0.9
TICKS = 48
UNSEEN = 5000


def simulated_night(random: np.random.Generator, paths: int) -> Queue:
    """A let-out of uncertain size and time, which on some nights has two likely times."""
    second = random.choice([0, 12]) * (random.random(paths) < 0.4)
    ends = 16 + second + random.normal(0, random.uniform(1, 4), paths)
    sizes = random.uniform(300, 1500) * random.lognormal(0, 0.3, paths)
    come = ndtr((np.arange(TICKS + 1)[:, None] - ends) / random.uniform(2, 4))
    demand = random.poisson(np.diff(come, axis=0) * sizes + 5).astype(float)
    return Queue(demand, np.resize([60.0, 0.0], TICKS), 60, patience=2)


def exact(queue: Queue, required: int) -> int:
    """Variables: the departures before each tick, then whether each path is given up."""
    needs = np.ceil((queue.ahead[:-1, None] - queue.in_time[None]) / queue.load)
    needs[np.tril_indices(queue.ticks, -1)] = 0
    certain = np.sort(needs, axis=2)[:, :, required - 1].clip(0)
    start, end, path = np.nonzero(needs > certain[:, :, None])
    edges = queue.ticks + 1
    columns = sparse.eye_array(edges + queue.paths, format="csr")
    over = sparse.diags_array(needs[start, end, path] - certain[start, end])
    first, last = np.triu_indices(queue.ticks)
    given_up = np.r_[np.zeros(edges), np.ones(queue.paths)]
    constraints = [
        LinearConstraint(columns[end + 1] - columns[start] + over @ columns[edges + path], needs[start, end, path]),
        LinearConstraint(columns[last + 1] - columns[first], certain[first, last]),
        LinearConstraint(given_up, ub=queue.paths - required),
    ]
    bounds = Bounds(0, np.where(given_up, 1, np.inf))
    cost = columns[[queue.ticks]].toarray()[0]
    return round(milp(cost, constraints=constraints, integrality=np.ones_like(cost), bounds=bounds).fun)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=10)
    parser.add_argument("--paths", type=int, default=200)
    options = parser.parse_args()
    random, required = np.random.default_rng(0), paths_required(CONFIDENCE, options.paths)
    rows = []
    for _ in range(options.nights):
        night = simulated_night(random, options.paths + UNSEEN)
        seen, unseen = night.on(np.arange(options.paths)), night.on(options.paths + np.arange(UNSEEN))
        began = time.process_time()
        extra = shortest_waits(seen, fewest_departures(seen, required), required)
        searched = time.process_time()
        fewest = exact(seen, required)
        solved = time.process_time()
        rows.append((extra.sum(), fewest, unseen.under(extra).served.mean(), searched - began, solved - searched))
    ours, fewest, served, our_time, exact_time = np.array(rows).T
    print(f"departures: {ours.sum():.0f}, against an exact {fewest.sum():.0f}")
    print(f"nights with the exact number: {(ours == fewest).sum()} of {len(ours)}; worst: +{max(ours - fewest):.0f}")
    print(f"unseen paths served at {CONFIDENCE:.0%} confidence: {served.mean():.1%}")
    print(f"CPU time: {exact_time.sum() / our_time.sum():.0f}x less than the exact solver")


if __name__ == "__main__":
    main()
