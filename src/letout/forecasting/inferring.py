"""Event nights that no calendar lists, found as spikes in the dates that it does not cover."""

import numpy as np

from letout.features.traits import Traits
from letout.forecasting.background import Background, BackgroundModel, Record
from letout.forecasting.priors import Prior
from letout.forecasting.shapes import USUAL_ARRIVAL, Windows

# A longer silence than any off-season means that the calendar was not being kept.
LONGEST_BREAK_DAYS = 240
SPIKE_SIGMAS = 4.5
STARTS_TRIED = 8
COMMON_STARTS = np.array([14, 19.5])


def uncovered_days(record: Record, listed: Traits) -> np.ndarray:
    days, listed_days = record.grid.first_day + np.arange(record.grid.days), listed.day
    following = np.searchsorted(listed_days, days)
    edges = np.concatenate([[-np.inf], listed_days, [np.inf]])
    after = edges[following + 1]
    return (after > days) & (after - edges[following] > LONGEST_BREAK_DAYS) & np.isfinite(record.counts).any(axis=1)


def inferred_starts(record: Record, listed: Traits, prior: Prior) -> tuple[float, ...]:
    """At most one a day, at whichever of the venue's usual start times best fits the spike."""
    uncovered = uncovered_days(record, listed) & ~record.days.holiday
    if not len(listed) or not uncovered.any():
        return ()
    found = np.zeros(0)
    # Where most nights have a show the median is a show night, so the first search starts from quiet nights.
    for quantile in (0.3, 0.5):
        starts = np.concatenate([listed.start, found])
        model = BackgroundModel.first_guess(record, starts, quantile)
        background = Background(record, model, starts)
        rows = np.arange(record.grid.days)
        level = background.habits.levels[:, 2:3]
        quiet = model.usual[rows % 7] * level if quantile < 0.5 else background.expected
        found = _spikes(record, background, quiet, np.flatnonzero(uncovered), listed, prior)
    return tuple(found.tolist())


def _spikes(
    record: Record, background: Background, quiet: np.ndarray, days: np.ndarray, listed: Traits, prior: Prior
) -> np.ndarray:
    grid = record.grid
    sigma = background.model.noise.sigma(quiet).ravel()
    surprise = np.nan_to_num((background.counts - quiet).ravel() / sigma)
    clocks, lengths, uses = _likely_starts(listed, prior)
    strength, score = np.zeros((2, len(clocks), len(days)))
    for row, clock in enumerate(clocks):
        windows = Windows.around((grid.first_day + days) * 24 + clock, grid)
        letouts = np.repeat(np.arange(1, 8, 0.25), 2)
        going = windows[:1].letouts(letouts[None], np.tile([1, 2], len(letouts) // 2)[None])[0]
        coming = windows[:1].arrivals(USUAL_ARRIVAL)[0] * (grid.per_day > 1)
        # Slots shorter than half an hour share their noise.
        seen = surprise[windows.cells] * min(1, grid.cell_hours / 0.5) ** 0.25
        leaving = seen @ (going / np.linalg.norm(going, axis=1, keepdims=True)).T
        arriving = np.maximum(seen @ coming / (np.linalg.norm(coming) + 1e-9), 0)
        both = np.hypot(np.maximum(leaving, 0), arriving[:, None])
        plausible = np.log(both + 1e-9) - ((letouts - lengths[row]) / 1.2) ** 2 / 8
        strength[row] = both[np.arange(len(days)), plausible.argmax(axis=1)]
        score[row] = plausible.max(axis=1) + np.log(uses[row]) / 8
    best = score.argmax(axis=0)
    spiked = strength[best, np.arange(len(days))] > (SPIKE_SIGMAS if grid.per_day > 1 else 3)
    return ((grid.first_day + days) * 24 + clocks[best])[spiked]


def _likely_starts(listed: Traits, prior: Prior) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Hours, with the length and number of the events listed at each. A short calendar may lack the usual ones."""
    clocks, members, uses = np.unique(np.round(listed.clock * 2) / 2, return_inverse=True, return_counts=True)
    lengths = np.bincount(members, prior.lengths(listed)) / uses
    tried = np.argsort(-uses, kind="stable")[:STARTS_TRIED]
    others = COMMON_STARTS[abs(COMMON_STARTS[:, None] - clocks[tried]).min(axis=1) > 1.5]
    return (
        np.append(clocks[tried], others),
        np.append(lengths[tried], np.full(len(others), lengths.mean())),
        np.append(uses[tried], np.full(len(others), 0.5)),
    )
