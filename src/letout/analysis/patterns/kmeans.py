"""k-means on points in a plane, and the choice of k."""

from dataclasses import dataclass

import numpy as np

MOST_CLUSTERS = 25


@dataclass(frozen=True, eq=False)
class Clustering:
    centres: np.ndarray
    labels: np.ndarray  # -1 for a point that belongs to no cluster
    error: float  # the sum of squared distances to the nearest centre


def assigned(points: np.ndarray, centres: np.ndarray) -> Clustering:
    labels = (points @ (-2 * centres.T) + np.einsum("ij,ij->i", centres, centres)).argmin(axis=1)
    offsets = points - centres.take(labels, axis=0)
    return Clustering(centres, labels, float(np.einsum("ij,ij->", offsets, offsets)))


def means(points: np.ndarray, labels: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray]:
    """Each group's mean, which is zero if it is empty, and its size."""
    sizes = np.bincount(labels, minlength=groups)
    sums = np.column_stack([np.bincount(labels, axis, groups) for axis in points.T])
    return sums / np.maximum(sizes, 1)[:, None], sizes


def refined(points: np.ndarray, centres: np.ndarray, steps: int = 300) -> Clustering:
    """Take k-means steps from these centres, stopping early once no point changes cluster."""
    clustering = assigned(points, centres)
    for _ in range(steps):
        moved, sizes = means(points, clustering.labels, len(centres))
        before, clustering = clustering, assigned(points, np.where(sizes[:, None], moved, clustering.centres))
        if np.array_equal(before.labels, clustering.labels):
            break
    return clustering


def kmeans(points: np.ndarray, k: int, random: np.random.Generator) -> Clustering:
    """One run, from a k-means++ start."""
    chosen = [int(random.integers(len(points)))]
    nearest = np.full(len(points), np.inf)
    for _ in range(k - 1):
        nearest = np.minimum(nearest, ((points - points[chosen[-1]]) ** 2).sum(axis=1))
        chosen.append(int(_drawn(nearest, 1, random)[0]))
    return refined(points, points[chosen])


def best_k(points: np.ndarray, random: np.random.Generator) -> int:
    """The k with the least WB index: k times the scatter within clusters, over the scatter between them.

    The silhouette would choose two or three clusters for most cities, such as the town and its airport.
    """
    clustering = assigned(points, points.mean(axis=0, keepdims=True))
    total, indices = clustering.error, {}
    for k in range(2, min(MOST_CLUSTERS, int(np.sqrt(len(points)))) + 1):
        if clustering.error <= 1e-6 * len(points):
            break
        nearest = ((points - clustering.centres[clustering.labels]) ** 2).sum(axis=1)
        tried = points[_drawn(nearest, 10, random)]
        distances = (tried[:, :1] - points[:, 0]) ** 2 + (tried[:, 1:] - points[:, 1]) ** 2
        added = tried[np.minimum(distances, nearest).sum(axis=1).argmin()]
        clustering = refined(points, np.vstack([clustering.centres, added]), steps=3)
        indices[k] = k * clustering.error / max(total - clustering.error, 1e-9)
    return min(indices, key=indices.__getitem__, default=1)


def _drawn(weights: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    running = np.cumsum(weights)
    return np.searchsorted(running, random.random(count) * running[-1])
