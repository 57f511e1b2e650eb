"""Habitual demand: a slowly changing weekly profile, times the recent level.

Row `d` of every array here rests on days up to `d` alone, so one pass serves every origin in the history.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter
from scipy.optimize import nnls
from scipy.signal import lfilter

PROFILE_HALF_LIFE_WEEKS = 10
LEVEL_HALF_LIVES = (0.5, 2, 6, 28)
SHAPE_HALF_LIFE = 16
CLIP_SIGMAS = 2.2
TINY = 1e-200


@dataclass(frozen=True)
class Noise:
    """The spread of an ordinary slot: part counting noise, part in proportion to demand."""

    counting: float
    relative: float
    floor: float

    def sigma(self, demand: np.ndarray) -> np.ndarray:
        demand = np.maximum(demand, self.floor)
        return np.sqrt(demand * (self.counting + self.relative * demand))

    @classmethod
    def fit(cls, counts: np.ndarray, expected: np.ndarray) -> "Noise":
        whole = are_whole(counts)
        floor = max(0.03 * float(expected.mean()), 0.3 if whole else 1e-6)
        # The hours when a station is shut have no noise at all, and would decide the fit.
        shut = (counts == 0) & (expected < floor)
        if 0.05 < shut.mean() < 1:
            counts, expected = counts[~shut], expected[~shut]
        bins = np.array_split(np.argsort(expected), int(np.clip(len(counts) // 50, 1, 12)))
        level = np.array([max(expected[rows].mean(), floor) for rows in bins])
        # The 80% point of the errors is blind to spikes, and unlike their median is not zero on sparse counts.
        variance = np.array([(np.quantile(abs(counts - expected)[rows], 0.8) / 1.28) ** 2 for rows in bins])
        variance = np.maximum(variance, 0.2 * whole * level + (0.01 * level) ** 2)
        (counting, relative), _ = nnls(np.column_stack([level, level**2]) / variance[:, None], np.ones(len(bins)))
        return cls(float(counting), float(relative), floor)


def are_whole(counts: np.ndarray) -> bool:
    return bool(np.mean(counts % 1 == 0) > 0.99)


def usual_week(counts: np.ndarray, free: np.ndarray, quantile: float = 0.5) -> np.ndarray:
    """The typical week at the typical level, from the `free` cells where there are enough of them."""
    per_day = counts.shape[1]

    def typical(values: np.ndarray, period: int, point: float) -> np.ndarray:
        found = _quantile(values.reshape(-1, period * per_day), point)
        return np.tile(found.reshape(period, per_day), (7 // period, 1))

    def week_of(values: np.ndarray) -> np.ndarray:
        clean = np.where(free, values, np.nan)
        week = typical(clean, 7, quantile)
        for fallback in (typical(clean, 1, quantile), typical(values, 1, 0.2), np.nanmedian(values)):
            week = np.where(np.isnan(week), fallback, week)
        # Where most slots are empty, their median says nothing of how busy they are.
        sparse = np.minimum(np.nan_to_num(np.nanmean(values)), 0.3)
        return smoothed(np.maximum(week, sparse * (values > 0).reshape(-1, 7, per_day).mean(axis=0)), 0.12)

    level = _reference_level(np.nan_to_num(counts), free & ~np.isnan(counts), week_of(counts))
    return week_of(counts / level[:, None])


def _quantile(columns: np.ndarray, point: float) -> np.ndarray:
    """`np.nanquantile` down each column, without its loop over them."""
    ordered, place = np.sort(columns, axis=0), point * np.maximum(np.isfinite(columns).sum(axis=0) - 1, 0)
    below, above = np.take_along_axis(ordered, np.array([np.floor(place), np.ceil(place)], int), axis=0)
    return below + place % 1 * (above - below)


def smoothed(values: np.ndarray, hours: float) -> np.ndarray:
    """Blurred along the time of day."""
    cells = hours * values.shape[-1] / 24
    return gaussian_filter1d(values, cells, axis=-1, mode="nearest", truncate=2.5) if cells > 0.35 else values


def decayed(values: np.ndarray, half_life: float) -> np.ndarray:
    return lfilter([1], [1, -(0.5 ** (1 / half_life))], values, axis=0)


@dataclass(frozen=True, eq=False)
class Habits:
    profile: np.ndarray  # seven rows of the usual week, then each day's profile once that day has been seen
    levels: np.ndarray  # a column for each of LEVEL_HALF_LIVES
    shape: np.ndarray  # how the time of day has lately departed from the profile, on any weekday

    @classmethod
    def follow(cls, counts: np.ndarray, weights: np.ndarray, usual: np.ndarray, noise: Noise) -> "Habits":
        """`counts` has no NaN: a cell that was not measured has no weight."""
        level = _reference_level(counts, weights, usual)[:, None]
        profile, clipped = _weekly_filter(counts, weights, level, usual, noise)
        profile = smoothed(profile, 0.12)
        seen, expected = weights * clipped, weights * profile[:-7]
        seen_daily, expected_daily = seen.sum(axis=1), expected.sum(axis=1)
        levels = np.column_stack(
            [(decayed(seen_daily, h) + TINY) / (decayed(expected_daily, h) + TINY) for h in LEVEL_HALF_LIVES]
        )
        expected *= levels[:, 2:3]
        surplus = decayed(smoothed(seen - expected, 0.7), SHAPE_HALF_LIFE)
        mass = decayed(smoothed(expected, 0.7), SHAPE_HALF_LIFE)
        prior = 6 * (usual.mean(axis=0) * levels[:, 2:3] + noise.floor)
        return cls(profile, np.maximum(levels, 1e-3), 1 + surplus / (mass + prior))

    def weekday_profile(self, weekday: np.ndarray | int, last: np.ndarray) -> np.ndarray:
        """That weekday's profile, as it stood when day `last` had been seen."""
        return self.profile[last - (last - weekday) % 7 + 7]

    def scale(self, days: np.ndarray, last: np.ndarray) -> np.ndarray:
        """What multiplies the profile on `days`. The further ahead, the less the last few days matter."""
        fresh = (0.5 ** ((days - last - 1) / 14))[:, None]
        last = np.maximum(last, 0)
        level = fresh * self.levels[last, 2:3] + (1 - fresh) * (self.levels[last, 2:3] + self.levels[last, 3:]) / 2
        return level * (1 + np.sqrt(fresh) * (self.shape[last] - 1))


def _reference_level(counts: np.ndarray, weights: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Each day's level as the median of the last nine measured days, which follows a lockdown and ignores a spike."""
    whole = np.tile(usual, (len(counts) // 7, 1))
    expected = np.einsum("dk,dk->d", weights, whole)
    measured = expected > 0.3 * whole.sum(axis=1)
    if not measured.any():
        return np.ones(len(counts))
    ratios = np.einsum("dk,dk->d", weights, counts)[measured] / expected[measured]
    medians = median_filter(ratios, size=9, origin=4, mode="constant", cval=float(np.median(ratios[:9])))
    return np.maximum(medians, 0.02)[np.maximum(np.cumsum(measured) - 1, 0)]


def _weekly_filter(
    counts: np.ndarray, weights: np.ndarray, level: np.ndarray, usual: np.ndarray, noise: Noise
) -> tuple[np.ndarray, np.ndarray]:
    """Exponential smoothing from week to week, with surprises clipped so that unlisted crowds do not become habit."""
    weeks = (len(counts) // 7, 7, -1)
    counts, weights, level = counts.reshape(weeks), weights.reshape(weeks), level.reshape(weeks)
    start = 0.5 ** (np.arange(len(counts)) / PROFILE_HALF_LIFE_WEEKS)[:, None, None]
    gains = weights / (decayed(weights * level, PROFILE_HALF_LIFE_WEEKS) + (2 * start + 0.5) * level)
    profiles, clipped = np.empty((len(counts) + 1, *usual.shape)), np.empty_like(counts)
    profiles[0] = usual
    for week, (seen, gain, scale) in enumerate(zip(counts, gains, level, strict=True)):
        expected = profiles[week] * scale
        limit = CLIP_SIGMAS * noise.sigma(expected)
        surprise = np.minimum(np.maximum(seen - expected, -limit), limit)
        clipped[week] = expected + surprise
        profiles[week + 1] = profiles[week] + gain * surprise
    return profiles.reshape(-1, usual.shape[1]), clipped.reshape(-1, usual.shape[1])
