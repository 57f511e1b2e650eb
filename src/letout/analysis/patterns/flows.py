"""Trips as sequences of districts, and the frequent ones."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from letout.analysis.patterns.spade import Pattern, frequent_sequences
from letout.readers.polygons import Zones

LEAST_TRIPS = 3


def district_sequences(batches: Iterable[tuple[np.ndarray, np.ndarray]], districts: Zones) -> Counter[Pattern]:
    """How many trajectories pass through each sequence of districts, with repeats collapsed."""
    sequences: Counter[Pattern] = Counter()
    for degrees, trips in batches:
        found = districts.locate(degrees)
        found, trips = found[found >= 0], trips[found >= 0]
        if len(found):
            entered = np.r_[True, (np.diff(found) != 0) | (np.diff(trips) != 0)]
            steps, starts = found[entered].tolist(), np.flatnonzero(np.diff(trips[entered])) + 1
            sequences.update(tuple(steps[first:last]) for first, last in pairwise([0, *starts, len(steps)]))
    return sequences


def end_sequences(trips: pd.DataFrame) -> tuple[Counter[Pattern], list[str]]:
    """Without trajectories a trip is its two ends. Also gives the names that the numbers stand for."""
    pairs = trips.groupby(["pickup_district", "dropoff_district"])["weight"].sum()
    names = sorted({name for pair in pairs.index for name in pair})
    numbers = {name: number for number, name in enumerate(names)}
    return Counter({tuple(numbers[name] for name in dict.fromkeys(pair)): n for pair, n in pairs.items()}), names


def frequent_flows(sequences: Mapping[Pattern, float], names: Sequence[str], min_support: float) -> pd.DataFrame:
    """`districts` (a tuple), `trips` and `support`: the share of trips that pass through them in that order."""
    total = sum(sequences.values())
    patterns = frequent_sequences(sequences, max(LEAST_TRIPS, min_support * total))
    rows = [
        (tuple(names[step] for step in pattern), round(trips), trips / total)
        for pattern, trips in sorted(patterns.items(), key=lambda item: (-item[1], item[0]))
        if len(pattern) > 1 and all(here != there for here, there in pairwise(pattern))
    ]
    return pd.DataFrame(rows, columns=["districts", "trips", "support"]).astype({"trips": int, "support": float})
