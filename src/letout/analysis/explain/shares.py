"""The posterior of each cause's demand around a hotspot.

Each event takes one of its prior draws, by Gibbs sampling. All else is normal, so it is integrated out of those steps
and drawn at the end: the other influences, each crowd's departure from its draw, noise, and demand with no cause.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from letout.analysis.explain.influences import Influence
from letout.analysis.explain.scene import Scene
from letout.forecasting.sharing import redrawn

CHAINS = 200
# The weight of the counts in each sweep of each round. It starts low, so that events can trade places.
ROUNDS = ((0.03, 0.1, 0.3, 1), (0.5, 1, 1), (1, 1))
# A crowd departs from its draw in size, and in when its people leave.
SIZE_MISFIT, SHAPE_MISFIT, SHAPE_HOURS = 0.08, 0.3, 0.75
# Demand this many standard deviations from all that the causes give, over an hour or two, is not theirs.
STRAY_SIGMAS, STRAY_BLUR_HOURS, STRAY_HOURS = 2.5, 1.0, 3
FIRST_STRAY = 0.4
# Beyond counting noise, counts waver about a crowd as they do about habit, up to this share of it.
MOST_WAVER = 0.07


def shared(scene: Scene, priors: Sequence[np.ndarray], influences: Sequence[Influence]) -> np.ndarray:
    """By cause (the events, then the influences), sample and bin. `priors` holds each event's draws, by bin."""
    random = np.random.default_rng(0)
    seen = scene.excess - sum(influence.mean for influence in influences)
    background = scene.noise + sum(influence.covariance for influence in influences)
    chosen = [np.arange(CHAINS) * len(draws) // CHAINS for draws in priors]
    crowds = np.reshape([draws.mean(axis=0) for draws in priors], (len(priors), len(seen)))
    # Until the events have been placed, any of the demand may be theirs or nobody's.
    covariance = background + _misfit(scene, np.maximum(seen, 0)) + scene.wandering(FIRST_STRAY * seen, STRAY_HOURS)
    for heats in ROUNDS:
        _sweep(priors, chosen, seen, covariance, heats, random)
        for event, draws in enumerate(priors):
            crowds[event] = draws[chosen[event]].mean(axis=0)
        misfits, crowd = [_misfit(scene, own) for own in crowds], crowds.sum(axis=0)
        covariance = background + _crowd_noise(scene, crowd) + sum(misfits)
        covariance += _stray(scene, seen - crowd, covariance)

    drawn = [draws[picks] for draws, picks in zip(priors, chosen, strict=True)]
    means = [*drawn, *(np.tile(influence.mean, (CHAINS, 1)) for influence in influences)]
    parts = [*misfits, *(influence.covariance for influence in influences)]
    return _given_total(means, parts, covariance, scene.excess, random)


def _sweep(
    priors: Sequence[np.ndarray],
    chosen: list[np.ndarray],
    seen: np.ndarray,
    covariance: np.ndarray,
    heats: Sequence[float],
    random: np.random.Generator,
) -> None:
    whiten = solve_triangular(cholesky(covariance, lower=True), np.eye(len(seen)), lower=True).T.astype(np.float32)
    curves = [draws @ whiten for draws in priors]
    left = seen @ whiten - sum(draws[picks] for draws, picks in zip(curves, chosen, strict=True))
    for heat in heats if len(priors) > 1 else heats[-1:]:
        weights = np.full(len(seen), heat, np.float32)
        for event, draws in enumerate(curves):
            own = left + draws[chosen[event]]
            chosen[event] = redrawn(draws, own, weights, random)
            left = own - draws[chosen[event]]


def _misfit(scene: Scene, crowd: np.ndarray) -> np.ndarray:
    """People who leave at another time than the draw says are missing from one bin and extra in its neighbours."""
    blur = scene.blur(SHAPE_HOURS)
    moved = (np.eye(len(crowd)) - blur.T) * (SHAPE_MISFIT * blur @ crowd)
    return moved @ moved.T + scene.wandering(SIZE_MISFIT * crowd, 12)


def _crowd_noise(scene: Scene, crowd: np.ndarray) -> np.ndarray:
    noise = scene.view.noise
    return np.diag(noise.counting * crowd) + scene.wandering(min(noise.relative**0.5, MOST_WAVER) * crowd, 0.5)


def _stray(scene: Scene, left: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Room for demand with no known cause, where there is some. Without it the causes would be stretched to fit."""
    blur = scene.blur(STRAY_BLUR_HOURS)
    ordinary = ((blur @ covariance) * blur).sum(axis=1)
    return scene.wandering(np.sqrt(np.maximum((blur @ left) ** 2 - STRAY_SIGMAS**2 * ordinary, 0)), STRAY_HOURS)


def _given_total(
    means: Sequence[np.ndarray],
    covariances: Sequence[np.ndarray],
    whole: np.ndarray,
    total: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """Matheron's rule: draw every part from its prior, then give each its share of what the sum lacks."""

    def noise(covariance: np.ndarray) -> np.ndarray:
        lifted = covariance + np.diag(1e-9 * np.diagonal(whole))
        return random.standard_normal((CHAINS, len(total))) @ cholesky(lifted)

    samples = [mean + noise(covariance) for mean, covariance in zip(means, covariances, strict=True)]
    lacking = total - sum(samples) - noise(whole - sum(covariances))
    pull = cho_solve(cho_factor(whole), lacking.T).T
    shares = [sample + pull @ covariance for sample, covariance in zip(samples, covariances, strict=True)]
    return np.reshape(shares, (len(means), CHAINS, len(total)))
