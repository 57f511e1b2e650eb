"""A hierarchy of random effects over events, in the form of a Gaussian process."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.special import ndtri

from letout.forecasting.likeness import VARIANCE_SHARES

# Of the variance between events, what each is expected to share with no other.
OWN_SHARE = 0.25
PRIOR_WEIGHT = 3
STEPS = 5
POINTS = np.linspace(0.005, 0.995, 100)


@dataclass(frozen=True, eq=False)
class Readings:
    """One quantity of past events, in order, as measured."""

    alike: np.ndarray  # by way, event and event
    values: np.ndarray
    errors: np.ndarray

    def factor(self, variances: np.ndarray, own: float) -> np.ndarray:
        covariance = np.tensordot(variances.astype(np.float32), self.alike, 1).astype(float)
        covariance[np.diag_indices(len(self.values))] += own + self.errors**2 + 1e-3 * variances.sum()
        return cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)


@dataclass(frozen=True, eq=False)
class Hierarchy:
    variances: np.ndarray  # of each way of being alike
    own: float
    surprises: np.ndarray  # standardised errors at POINTS, which are seldom normal

    @classmethod
    def fit(cls, past: Readings, usual_variance: float) -> "Hierarchy":
        """Raise the marginal likelihood by fixed-point steps, held near the priors while events are few."""
        values, weights = past.values, usual_variance / (usual_variance + past.errors**2)
        scatter = weights @ (values - weights @ values / (weights.sum() + 1e-9)) ** 2
        total = (scatter + 8 * usual_variance) / (weights.sum() + 8)
        # The first way is the site's own mean, of which the scatter says nothing.
        priors = VARIANCE_SHARES * np.where(np.arange(len(VARIANCE_SHARES)) == 0, usual_variance, total)
        variances, own = priors, OWN_SHARE * total
        if len(values) < 3:
            return cls(variances, own, ndtri(POINTS))
        flat = past.alike.reshape(len(past.alike), -1)
        for _ in range(STEPS):
            inverse = cho_solve((past.factor(variances, own), True), np.eye(len(values)), check_finite=False)
            pull = inverse @ values
            explained = flat @ np.outer(pull, pull).astype(np.float32).ravel()
            freedom = flat @ inverse.astype(np.float32).ravel()
            variances = (variances**2 * explained + PRIOR_WEIGHT * priors) / (variances * freedom + PRIOR_WEIGHT)
            own = (own**2 * pull @ pull + PRIOR_WEIGHT * OWN_SHARE * total) / (own * np.trace(inverse) + PRIOR_WEIGHT)
        surprises = solve_triangular(past.factor(variances, own), values, lower=True)
        trust = len(values) / (len(values) + 50)
        return cls(variances, float(own), trust * np.quantile(surprises, POINTS) + (1 - trust) * ndtri(POINTS))


class Posterior:
    """A Cholesky factor takes the past in order, so cutting it short is the same as not having seen the rest."""

    def __init__(self, hierarchy: Hierarchy, past: Readings) -> None:
        self.hierarchy, self._values = hierarchy, past.values
        self._factor = past.factor(hierarchy.variances, hierarchy.own)
        self._surprises = self._solved(past.values)

    @cached_property
    def foreseen(self) -> np.ndarray:
        """Each past event's mean, given the ones before it."""
        return self._values - np.diagonal(self._factor) * self._surprises

    def predict(self, alike: np.ndarray, itself: np.ndarray, visible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and spread of each new event, given only the first `visible` past ones."""
        variances, own = self.hierarchy.variances, self.hierarchy.own
        shared = np.tensordot(variances.astype(np.float32), alike, 1).T
        loadings = self._solved(shared) * (np.arange(len(self._values))[:, None] < visible)
        unexplained = variances @ itself - (loadings**2).sum(axis=0)
        return self._surprises @ loadings, np.sqrt(np.maximum(unexplained, 0) + own)

    def _solved(self, values: np.ndarray) -> np.ndarray:
        return solve_triangular(self._factor, values, lower=True, check_finite=False)
