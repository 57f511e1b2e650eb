"""The posterior of events' crowds once their counts are in."""

import numpy as np

from letout.forecasting.crowds import Draws

SWEEPS = 6
# Wider than the misfit of a measured crowd, since a draw is not fitted to the counts.
MISFIT = 0.2


def posterior(draws: Draws, excess: np.ndarray, sigma: np.ndarray, chains: int) -> np.ndarray:
    """Which draw each event takes in each of `chains` posterior samples, by Gibbs sampling.

    `excess` over the background and its `sigma` are by cell of the grid. Where nothing was counted the prior stands.
    """
    events, count, _ = draws.curves.shape
    chosen = np.tile(np.arange(chains) % count, (events, 1))
    reached, places = np.unique(draws.windows.cells, return_inverse=True)
    places, seen = places.reshape(events, -1), np.nan_to_num(excess[reached])
    precision = np.isfinite(excess[reached]) / (sigma[reached] ** 2 + (MISFIT * np.maximum(seen, 0)) ** 2)
    precision *= min(1, draws.windows.grid.cell_hours / 0.5) ** 0.5
    left = np.tile(seen, (chains, 1))
    for event in range(events):
        left[:, places[event]] -= draws.curves[event, chosen[event]]
    overlapping = (np.bincount(places.ravel())[places] > 1).any(axis=1)
    random = np.random.default_rng(0)
    for sweep in range(SWEEPS):
        # Early sweeps are tempered, so that events can trade places before the likelihood pins them.
        heat = np.where(overlapping, 0.3 ** max(SWEEPS - 3 - sweep, 0), 1)
        for event in np.flatnonzero(precision[places].any(axis=1) & (overlapping | (sweep == 0))).tolist():
            cells, curves = places[event], draws.curves[event]
            weights = (heat[event] * precision[cells]).astype(np.float32)
            own = left[:, cells] + curves[chosen[event]]
            chosen[event] = redrawn(curves, own, weights, random)
            left[:, cells] = own - curves[chosen[event]]
    return chosen


def redrawn(curves: np.ndarray, own: np.ndarray, weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One Gibbs step: each chain picks among an event's `curves`, by how they fit the demand left as its `own`."""
    fit = (own.astype(np.float32) * weights) @ curves.T - curves**2 @ weights / 2
    odds = np.cumsum(np.exp(fit - fit.max(axis=1, keepdims=True)), axis=1)
    return (odds < random.random((len(own), 1), np.float32) * odds[:, -1:]).sum(axis=1)
