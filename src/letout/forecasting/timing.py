"""Let-out times as a mixture of past events' own, weighted by how alike they are.

A mixture keeps what a regression would blur: the same listed start can end in either of two let-outs.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from letout.forecasting.likeness import LETOUT_WEIGHTS

PRIOR_SPREAD = 0.55
# How much another expected length counts against a past event, how much of a later start the let-out ignores,
# how much of a longer expected length it follows, and the log of its blur.
PRIOR_SHIFTS = np.array([1.0, 0.15, 0.5, np.log(0.1)])
PRIOR_SDS = np.concatenate([np.full(len(LETOUT_WEIGHTS), 1.0), [0.7, 0.25, 0.25, 0.4]])
JUDGED = 250
# Let-outs are measured to the quarter hour, and a finer blur would fit their ties.
LEAST_BLUR = 0.08


@dataclass(frozen=True, eq=False)
class Pairs:
    """Events (rows) against past events (columns)."""

    alike: np.ndarray
    usable: np.ndarray  # the past event's clarity, or 0 where it had not yet happened
    later: np.ndarray  # hours by which the event starts later in its day
    longer: np.ndarray  # hours by which it is expected to be longer


@dataclass(frozen=True, eq=False)
class TimingModel:
    parameters: np.ndarray

    @classmethod
    def fit(cls, pairs: Pairs, letouts: np.ndarray, lengths: np.ndarray, clarity: np.ndarray) -> "TimingModel":
        """Make each recent let-out as likely as possible, given the ones before it."""
        prior = np.concatenate([LETOUT_WEIGHTS, PRIOR_SHIFTS])
        if len(letouts) < 3:
            return cls(prior)
        rows = np.flatnonzero(clarity > 0.2)[-JUDGED:]
        pairs = Pairs(
            np.ascontiguousarray(pairs.alike[:, rows]), pairs.usable[rows], pairs.later[rows], pairs.longer[rows]
        )
        flat, weight = pairs.alike.reshape(len(pairs.alike), -1), clarity[rows, None].astype(np.float32)
        gaps = (letouts[rows, None] - letouts).astype(np.float32)
        unaided = _logistic((letouts - lengths)[rows, None] / PRIOR_SPREAD)[0].astype(np.float32) / PRIOR_SPREAD + 0.005

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            model = cls(parameters)
            chances = model.chances(pairs)
            missed = (gaps - model.shifts(pairs)) / model.blur
            density, slope = _logistic(missed)
            support = chances * density / model.blur
            likelihood = support.sum(axis=1, keepdims=True) + (1 - chances.sum(axis=1, keepdims=True)) * unaided + 1e-3
            credit = weight * support / likelihood
            pull, favour = credit * slope, credit - weight * chances
            gradient = [
                *flat @ favour.ravel(),
                -np.vdot(favour, abs(pairs.longer)),
                -np.vdot(pull, pairs.later) / model.blur,
                np.vdot(pull, pairs.longer) / model.blur,
                (np.vdot(pull, missed) - credit.sum()) * (1 - LEAST_BLUR / model.blur),
            ]
            strayed = (parameters - prior) / PRIOR_SDS
            fit = (weight * np.log(likelihood)).sum(dtype=float)
            return strayed @ strayed / 2 - fit, strayed / PRIOR_SDS - gradient

        def scaled(standard: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = loss(prior + standard * PRIOR_SDS)
            return value, gradient * PRIOR_SDS

        found = minimize(
            scaled,
            0 * prior,
            jac=True,
            method="L-BFGS-B",
            bounds=[(-5, 5)] * len(prior),
            options={"maxiter": 20, "ftol": 1e-4},
        )
        return cls(prior + found.x * PRIOR_SDS)

    @property
    def blur(self) -> float:
        return LEAST_BLUR + float(np.exp(self.parameters[-1]))

    def chances(self, pairs: Pairs) -> np.ndarray:
        """That each event ends like each past one. What a row lacks of 1 is the chance that it is like none."""
        weights = self.parameters[:-3].astype(np.float32)
        closeness = np.tensordot(weights[:-1], pairs.alike, 1) - weights[-1] * abs(pairs.longer)
        odds = pairs.usable * np.exp(np.minimum(closeness - 3, 60))
        return odds / (1 + odds.sum(axis=1, keepdims=True))

    def shifts(self, pairs: Pairs) -> np.ndarray:
        """Hours to add to each past event's let-out."""
        return float(self.parameters[-2]) * pairs.longer - float(self.parameters[-3]) * pairs.later


def _logistic(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The density, and how steeply its logarithm falls."""
    slope = np.tanh(x / 2)
    return (1 - slope * slope) / 4, slope
