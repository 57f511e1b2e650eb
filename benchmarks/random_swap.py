"""Random Swap against a loop that calls scikit-learn's KMeans for each swap, and against k-means on planted sets.

python benchmarks/random_swap.py [--points 5000] [--centres 15] [--swaps 5000]
"""

import argparse
import time

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from letout.analysis.patterns.kmeans import kmeans
from letout.analysis.patterns.random_swap import random_swap
from letout.simulation.trips import planted_clusters

SETS = 10


def with_scikit_learn(points, start, swaps, random):
    centres, error = start.centres, start.error
    for _ in range(swaps):
        trial = centres.copy()
        trial[random.integers(len(centres))] = points[random.integers(len(points))]
        fitted = KMeans(len(centres), init=trial, n_init=1, max_iter=2).fit(points)
        if fitted.inertia_ < error:
            centres, error = fitted.cluster_centers_, fitted.inertia_
    return error


def missed(planted, found):
    """The planted centres that are nearest to no found one: Fränti's centroid index."""
    return len(planted) - len(set(cdist(found.centres, planted).argmin(axis=1)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("points", 5000), ("centres", 15), ("swaps", 5000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    seconds, solved = [], []
    for seed in range(SETS):
        points, planted = planted_clusters(seed, options.centres, options.points)
        random = np.random.default_rng(seed)
        start = kmeans(points, options.centres, random)
        began = time.process_time()
        found = random_swap(points, start, options.swaps, random)
        seconds.append(time.process_time() - began)
        solved.append((not missed(planted, start), not missed(planted, found)))
    began = time.process_time()
    error = with_scikit_learn(points, start, options.swaps, random)
    theirs = time.process_time() - began
    by_kmeans, by_swaps = np.sum(solved, axis=0)
    print(f"every centre found: by k-means in {by_kmeans} of {SETS}, by Random Swap in {by_swaps}")
    print(f"{options.swaps:,} swaps on {options.points:,} points: {seconds[-1]:.2f} CPU seconds, against {theirs:.2f}")
    print(f"{theirs / seconds[-1]:.1f}x faster, with {found.error / error:.4f}x the error")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
