"""Random Swap (Fränti 2018): move one centre at random, take two k-means steps, and keep it if the error fell.

Nearly every swap fails. So swaps are first tried, many at once, on a summary of the points, and only those that
lower its error are tried on the points themselves, which alone decide.
"""

import numpy as np

from letout.analysis.patterns.kmeans import Clustering, means, refined

STEPS = 2
# Swaps tried at once hold this many distances, so that they stay in the processor's cache.
BATCH_DISTANCES = 100_000
LEAST_GAIN = 1e-4


def random_swap(points: np.ndarray, start: Clustering, swaps: int, random: np.random.Generator) -> Clustering:
    moved = random.integers(len(start.centres), size=swaps)
    targets = points[random.integers(len(points), size=swaps)]
    best, summary, done = start, _Summary(points, start), 0
    while done < swaps and best.error > 0:
        batch = slice(done, min(done + summary.batch, swaps))
        trials = np.repeat(best.centres[None], batch.stop - done, axis=0)
        trials[np.arange(len(trials)), moved[batch]] = targets[batch]
        done = batch.stop
        for at in np.flatnonzero(summary.errors(trials) < best.error * (1 - LEAST_GAIN)):
            tried = refined(points, trials[at], STEPS)
            if tried.error < best.error:
                best, summary, done = tried, _Summary(points, tried), batch.start + int(at) + 1
                break
    settled = refined(points, best.centres)
    return settled if settled.error < best.error else best


class _Summary:
    """Each cluster cut into nine groups, which stay whole. Its error is exact for the clustering that was cut."""

    def __init__(self, points: np.ndarray, clustering: Clustering) -> None:
        labels, k = clustering.labels, len(clustering.centres)
        offsets = points - clustering.centres[labels]
        # These cuts make thirds of a bell curve.
        cuts = 0.43 * np.sqrt(means(offsets**2, labels, k)[0])[labels]
        thirds = (offsets > -cuts).astype(int) + (offsets > cuts)
        groups = labels * 9 + thirds[:, 0] * 3 + thirds[:, 1]
        middles, sizes = means(points, groups, 9 * k)
        middles, self._sizes = middles[sizes > 0], sizes[sizes > 0].astype(float)
        self._middles = np.vstack([-2 * middles.T, np.ones(len(middles))])
        self._sums = np.column_stack([middles * self._sizes[:, None], self._sizes])
        self._squares = float((points**2).sum())
        self.batch = int(np.clip(BATCH_DISTANCES // (k * len(middles)), 1, 64))

    def errors(self, trials: np.ndarray) -> np.ndarray:
        """The error of each set of centres after two k-means steps."""
        for _ in range(STEPS):
            distances = self._distances(trials)
            np.equal(distances, distances.min(axis=1, keepdims=True), out=distances)
            sums = (distances.reshape(-1, len(self._sums)) @ self._sums).reshape(len(trials), -1, 3)
            trials = np.where(sums[..., 2:] > 0, sums[..., :2] / np.maximum(sums[..., 2:], 1), trials)
        return self._squares + self._distances(trials).min(axis=1) @ self._sizes

    def _distances(self, trials: np.ndarray) -> np.ndarray:
        """By trial, centre and group: the squared distance, less the group's own square, which no centre changes."""
        centres = trials.reshape(-1, 2)
        rows = np.column_stack([centres, centres[:, 0] ** 2 + centres[:, 1] ** 2])
        return (rows @ self._middles).reshape(*trials.shape[:2], -1)
