"""Sample paths: equally likely futures, in which a crowd's size, its let-out and the noise all vary."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtri

from letout.forecasting.background import Background
from letout.forecasting.protocol import QUANTILES

PATHS = 500
POINTS = np.linspace(0.002, 0.998, 250)
NORMAL = ndtri(POINTS)
SPELL_HOURS = 2


@dataclass(frozen=True, eq=False)
class Texture:
    """How ordinary demand strays from its forecast."""

    shares: np.ndarray  # of the variance: lasting all day, lasting a spell of hours, and new in each slot
    errors: np.ndarray  # standardised, at POINTS

    @classmethod
    def fit(cls, background: Background, quantiles: np.ndarray, actual: np.ndarray) -> "Texture":
        """The tails come from ordinary held-back cells, so that they hold no surge that the model foresees."""
        errors = background.excess / background.sigma
        plain = background.clear >= 0.5 * background.clear.max()
        per_day, bounded = background.grid.per_day, np.where(plain, np.clip(errors, -3, 3), 0).ravel()

        def correlation(lag: int) -> float:
            pairs = (plain.ravel()[lag:] & plain.ravel()[:-lag]).sum() + 20
            return float(
                np.clip(bounded[lag:] @ bounded[:-lag] / pairs / (bounded @ bounded / plain.sum() + 1e-9), 0, 0.9)
            )

        lasting = correlation(max(per_day // 3, 1))
        spell = np.clip((correlation(1) - lasting) / _persistence(per_day), 0, 0.95 - lasting) if per_day > 4 else 0
        low, middle, high = quantiles
        reach = np.where(actual > middle, high - middle, middle - low)
        missed = (actual - middle)[reach > 0] / reach[reach > 0] * ndtri(0.9)
        trust = len(missed) / (len(missed) + 100)
        found = np.clip(np.quantile(missed, POINTS) - np.median(missed), -6, 8) if len(missed) else NORMAL
        return cls(np.array([lasting, spell, 1 - lasting - spell]), 0.98 * trust * found + (1 - 0.98 * trust) * NORMAL)

    def noise(self, slots: int, per_day: int) -> np.ndarray:
        return _noise(self, -(-slots // per_day) * per_day, per_day)[:, :slots]


def _persistence(per_day: int) -> float:
    return float(np.exp(-24 / per_day / SPELL_HOURS))


@lru_cache(maxsize=2)
def _noise(texture: Texture, slots: int, per_day: int) -> np.ndarray:
    """Seeded, and drawn slot by slot, so that a longer forecast begins with the same futures."""
    white = np.random.default_rng(0).standard_normal((slots, 3, PATHS))
    white = (white - white.mean(axis=2, keepdims=True)) / white.std(axis=2, keepdims=True)
    mixed = np.sqrt(texture.shares[2]) * white[:, 2]
    for part, kept in enumerate((np.exp(-1 / (1.5 * per_day)), _persistence(per_day))):
        fresh = np.sqrt(1 - kept**2)
        white[0, part] /= fresh
        mixed += np.sqrt(texture.shares[part]) * lfilter([fresh], [1, -kept], white[:, part], axis=0)
    return np.interp(mixed, NORMAL, texture.errors).T


def matched(paths: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """The paths moved, each keeping its rank in every slot, so that their quantiles are the given ones."""
    ranks = (np.array(list(QUANTILES.values())) * len(paths)).astype(int)
    low, middle, high = np.partition(paths, ranks, axis=0)[ranks]
    below = (quantiles[1] - quantiles[0]) / (middle - low + 1e-12)
    above = (quantiles[2] - quantiles[1]) / (high - middle + 1e-12)
    inner = np.clip(paths, low, high) - middle
    # A rare crowd in the tail keeps about its size, however much the middle was stretched.
    tails = np.where(paths > middle, np.clip(above, 0.6, 1.5), np.clip(below, 0.6, 1.5)) * (paths - middle - inner)
    return np.maximum(quantiles[1] + inner * np.where(inner > 0, above, below) + tails, 0)
