"""The estimate that every zone starts from: its usual week, moving with the whole town."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse

from letout.analysis.infill.layout import ZoneLayout

# Counts added to both sides of a ratio, so that quiet slots do not make it wild.
TOWN_PRIOR = 20.0
# The share of the town's departure from its usual week that lasts into a slot in which nothing is measured.
PERSISTENCE = 0.9
# Area counts up to this multiple of the median. A larger zone is mostly park, water or rail yard.
LARGEST_AREA = 1.5
# Kriging knows only distance, so a level is drawn this far toward the zones that share a border.
ADJOINING_SHARE = 0.3


def baseline(counts: pd.DataFrame, layout: ZoneLayout, post_volume: np.ndarray) -> np.ndarray:
    values = counts.to_numpy(float)
    seen = ~np.isnan(values)
    wall = counts.index.tz_localize(None)
    times, _ = pd.factorize(wall.day_of_week * 1440 + wall.hour * 60 + wall.minute)
    by_time = sparse.csr_array((np.ones(len(times)), (times, np.arange(len(times)))))
    usual = _usual_weeks(by_time @ np.nan_to_num(values), by_time @ seen.astype(float), layout, post_volume)[times]
    # Each zone moves with all the others. With itself among them, the model would be trained on its own answer.
    found, expected = np.nan_to_num(values), usual * seen
    others = [total.sum(axis=1, keepdims=True) - total + TOWN_PRIOR for total in (found, expected)]
    town = others[0] / others[1]
    for slot in np.flatnonzero(~seen[1:].any(axis=1)) + 1:
        town[slot] = 1 + PERSISTENCE * (town[slot - 1] - 1)
    return usual * town


def _usual_weeks(sums: np.ndarray, seen: np.ndarray, layout: ZoneLayout, post_volume: np.ndarray) -> np.ndarray:
    """By time of week and zone. A zone's own counts, as far as they go, are laid over its neighbours' week."""
    measured = seen.sum(axis=0) > 0
    town = (sums.sum(axis=1) + sums.sum() / seen.sum() / 100) / (seen.sum(axis=1) + 1 / 100) + 1e-9
    town /= town.mean()
    levels = sums.sum(axis=0)[measured] / (town @ seen)[measured]
    weeks = (sums[:, measured] + town[:, None] * levels) / (seen[:, measured] + 1)
    spacings = layout.spacings(measured)
    nearness = (levels + 1e-9) ** 0.5 / (spacings + 0.5) ** 4
    shapes = (weeks + 1e-9) / (weeks + 1e-9).mean(axis=0)
    usual = shapes @ (nearness / nearness.sum(axis=1, keepdims=True)).T
    kriged, given = (
        _kriged_levels(levels, measured, spacings, layout.areas, post_volume),
        np.full(len(measured), np.nan),
    )
    given[measured] = levels
    adjoining = layout.neighbours_mean(given[None])[0]
    usual *= kriged + ADJOINING_SHARE * np.nan_to_num(adjoining - kriged)
    usual[:, measured] = weeks
    return usual


def _kriged_levels(
    levels: np.ndarray, measured: np.ndarray, spacings: np.ndarray, areas: np.ndarray, post_volume: np.ndarray
) -> np.ndarray:
    """Every zone's mean count, from Gaussian processes over the map, weighted by their leave-one-out error.

    They differ in how far a level carries, whether it grows with area, and whether it grows with posts.
    """
    talk = np.sqrt(post_volume)
    talk = (talk - talk[measured].mean()) / (talk.std() or 1)
    guesses, errors = [], []
    for power, reach, noise, trend in product((0, 0.5, 1), (1, 2, 4), (0.03, 0.3), (0, 4) if talk.any() else (0,)):
        size = np.minimum(areas / np.median(areas), LARGEST_AREA) ** power
        scaled = np.sqrt(3) * spacings / reach
        covariance = 10 + (1 + scaled) * np.exp(-scaled) + trend * np.outer(talk, talk[measured])
        inverse = np.linalg.inv(covariance[measured] + noise * np.eye(len(levels)))
        roots = np.sqrt(levels / size[measured])
        weights = inverse @ (roots - roots.mean())
        left_out = np.maximum(roots - weights / np.diag(inverse), 0) ** 2 * size[measured]
        # Squaring a guessed root falls short of the mean, and this restores it.
        lift = levels.sum() / left_out.sum() if left_out.sum() else 1
        guesses.append(np.maximum(covariance @ weights + roots.mean(), 0) ** 2 * size * np.clip(lift, 0.8, 1.25))
        errors.append(np.mean((left_out - levels) ** 2) + 1e-12)
    trust = (min(errors) / np.array(errors)) ** (len(levels) / 30)
    return trust @ np.array(guesses) / trust.sum()
