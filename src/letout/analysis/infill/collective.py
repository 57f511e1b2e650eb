"""One model for all zones, of how far each stands above its baseline, and the rounds that fill in the blanks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from letout.analysis.infill.baseline import baseline
from letout.analysis.infill.layout import ZoneLayout
from letout.analysis.infill.talk import Talk

LAGS = 2
MOST_TRAINING_CELLS = 200_000
# Under 1, so that the rounds settle and an estimate that feeds on itself dies away.
MOST_FEEDBACK = 0.95
SETTLED, MOST_ROUNDS = 1e-3, 200


@dataclass(frozen=True, eq=False)
class _Weights:
    own: np.ndarray  # of the slots before, latest first
    present: float  # of the neighbours
    past: np.ndarray
    posts: np.ndarray


def fill(counts: pd.DataFrame, layout: ZoneLayout, talk: Talk) -> pd.DataFrame:
    """`counts` has a row for each slot and a column for each zone. Its blanks are estimated, and the rest kept."""
    values = counts.to_numpy(float)
    start = baseline(counts, layout, talk.volume)
    scale = start + 1
    excess = (values - start) / scale
    weights = _train(excess, scale, layout, talk)
    inferred = _infer(excess, scale, layout, weights, talk.effect(weights.posts) / scale)
    return counts.where(counts.notna(), np.maximum(start + inferred * scale, 0))


def _train(excess: np.ndarray, scale: np.ndarray, layout: ZoneLayout, talk: Talk) -> _Weights:
    """Least squares on the measured cells. Unmeasured neighbours stand at their baseline."""
    known, zones = np.nan_to_num(excess), excess.shape[1]
    around = ((known * scale) @ layout.neighbours.T) / (scale @ layout.neighbours.T)
    cells = np.flatnonzero(~np.isnan(excess.ravel()))
    cells = cells[cells >= LAGS * zones]
    cells = np.random.default_rng(0).permutation(cells)[:MOST_TRAINING_CELLS]
    sizes = scale.ravel()[cells]
    own = [known.ravel()[cells - lag * zones] for lag in range(1, LAGS + 1)]
    others = [around.ravel()[cells - lag * zones] for lag in range(LAGS + 1)]
    # Counting noise grows with the root of the count.
    inputs = np.column_stack([*own, *others, talk.at(cells) / sizes[:, None]]) * np.sqrt(sizes)[:, None]
    products = inputs.T @ inputs
    ridge = np.diag(1e-3 * np.diag(products) + 1)
    fitted = np.linalg.solve(products + ridge, inputs.T @ (known.ravel()[cells] * np.sqrt(sizes)))
    lags, posts = fitted[: 2 * LAGS + 1], fitted[2 * LAGS + 1 :]
    lags *= MOST_FEEDBACK / max(MOST_FEEDBACK, lags.sum(), abs(lags[LAGS]), np.abs(lags[:LAGS]).sum())
    return _Weights(lags[:LAGS], lags[LAGS], lags[LAGS + 1 :], posts)


def _infer(
    excess: np.ndarray, scale: np.ndarray, layout: ZoneLayout, weights: _Weights, from_posts: np.ndarray
) -> np.ndarray:
    """Slot by slot: the unmeasured zones are predicted from their neighbours, each other too, until they settle."""
    blank, neighbours = np.isnan(excess), layout.neighbours
    totals = scale @ neighbours.T
    # Both begin with LAGS slots at the baseline.
    state = np.vstack([np.zeros((LAGS, excess.shape[1])), np.nan_to_num(excess)])
    around = np.vstack([state[:LAGS], (state[LAGS:] * scale) @ neighbours.T / totals])
    for slot in np.flatnonzero(blank.any(axis=1)):
        now, past, unknown = state[slot + LAGS], slice(slot, slot + LAGS), np.flatnonzero(blank[slot])
        fixed = (weights.own[::-1] @ state[past] + weights.past[::-1] @ around[past] + from_posts[slot])[unknown]
        for _ in range(MOST_ROUNDS):
            predicted = np.maximum(fixed + weights.present * around[slot + LAGS, unknown], -1)
            change, now[unknown] = np.abs(predicted - now[unknown]).max(), predicted
            around[slot + LAGS] = neighbours @ (now * scale[slot]) / totals[slot]
            if change < SETTLED:
                break
    return state[LAGS:]
