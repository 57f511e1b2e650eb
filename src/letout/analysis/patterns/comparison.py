"""Three ways to cluster the same points, compared by silhouette, error and time."""

from dataclasses import dataclass
from time import perf_counter
from typing import Literal, get_args

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import HDBSCAN

from letout.analysis.patterns.kmeans import Clustering, assigned, best_k, kmeans, means
from letout.analysis.patterns.random_swap import random_swap

Method = Literal["random_swap", "kmeans", "hdbscan"]
METHODS: tuple[Method, ...] = get_args(Method)


@dataclass(frozen=True, eq=False)
class Trial:
    clustering: Clustering
    silhouette: float
    seconds: float


def compare_methods(points: np.ndarray, random: np.random.Generator) -> dict[Method, Trial]:
    """Random Swap starts from the k-means result, so its time includes that run's. Both share one choice of k."""
    k = best_k(points, random)
    began = perf_counter()
    start = kmeans(points, k, random)
    started = perf_counter()
    # A wrong centre is mended once in about k * k swaps.
    swapped = random_swap(points, start, 50 + k * k, random)
    ended = perf_counter()
    dense = hdbscan(points)
    timed: dict[Method, tuple[Clustering, float]] = {
        "random_swap": (swapped, ended - began),
        "kmeans": (start, started - began),
        "hdbscan": (dense, perf_counter() - ended),
    }
    distances = cdist(points, points)
    return {
        name: Trial(found, silhouette(distances, found.labels), seconds) for name, (found, seconds) in timed.items()
    }


def hdbscan(points: np.ndarray) -> Clustering:
    """Its noise counts in the error, at the distance to the nearest centre, so that the methods compare."""
    labels = HDBSCAN(min_cluster_size=max(5, len(points) // 60), algorithm="brute", copy=True).fit_predict(points)
    kept = labels >= 0
    if not kept.any():
        return Clustering(np.zeros((0, 2)), labels, np.nan)
    centres, _ = means(points[kept], labels[kept], labels.max() + 1)
    return Clustering(centres, labels, assigned(points, centres).error)


def silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    """The mean over the points that belong to a cluster; NaN with fewer than two clusters."""
    members = labels[:, None] == np.unique(labels[labels >= 0])
    if members.shape[1] < 2:
        return np.nan
    kept, sizes = labels >= 0, members.sum(axis=0)
    sums, own = (distances @ members)[kept], members[kept]
    fellows = own @ sizes - 1
    inside = sums[own] / np.maximum(fellows, 1)
    outside = np.where(own, np.inf, sums / sizes).min(axis=1)
    return float(np.mean((fellows > 0) * (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-9)))
