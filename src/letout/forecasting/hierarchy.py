"""A hierarchy of random effects over events, in the form of a Gaussian process."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.special import ndtri

from letout.forecasting.likeness import VARIANCE_SHARES, kinship

# Of the variance between events, what each is expected to share with no other.
OWN_SHARE = 0.25
PRIOR_WEIGHT = 3
STEPS = 8
# An event's own part has Student's tails, so that one freak night does not move the others.
TAILS = 6
# How many events like it weigh as much as the whole site, in saying how regular an event is.
KIN_WEIGHT = 8
POINTS = np.linspace(0.005, 0.995, 100)


@dataclass(frozen=True, eq=False)
class Readings:
    """One quantity of past events, in order, as measured."""

    starts: np.ndarray
    alike: np.ndarray  # by way, event and event
    values: np.ndarray
    errors: np.ndarray

    def factor(self, variances: np.ndarray, own: np.ndarray) -> np.ndarray:
        covariance = np.tensordot(variances.astype(np.float32), self.alike, 1).astype(float)
        covariance[np.diag_indices(len(self.values))] += own + self.errors**2 + 1e-3 * variances.sum()
        return cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)


@dataclass(frozen=True, eq=False)
class Hierarchy:
    variances: np.ndarray  # of each way of being alike
    own: float
    surprises: np.ndarray  # standardised errors at POINTS, which are seldom normal
    starts: np.ndarray  # of the events that it was fitted to
    strays: np.ndarray  # the square of each one's own part, in units of `own`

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
            return cls(variances, own, ndtri(POINTS), np.zeros(0), np.zeros(0))
        flat, kin = past.alike.reshape(len(past.alike), -1), kinship(past.alike)
        scales = np.ones(len(values))
        for _ in range(STEPS):
            inverse = cho_solve((past.factor(variances, own * scales), True), np.eye(len(values)), check_finite=False)
            pull = inverse @ values
            explained = flat @ np.outer(pull, pull).astype(np.float32).ravel()
            freedom = flat @ inverse.astype(np.float32).ravel()
            variances = (variances**2 * explained + PRIOR_WEIGHT * priors) / (variances * freedom + PRIOR_WEIGHT)
            prior_parts = own * scales
            parts, known = prior_parts * pull, prior_parts * np.diagonal(inverse)
            own = (parts @ (parts / scales) + PRIOR_WEIGHT * OWN_SHARE * total) / (known.sum() + PRIOR_WEIGHT)
            strays = (parts**2 + prior_parts * (1 - known)) / own
            scales = _own_scales(kin, strays)
        factor = past.factor(variances, own * scales)
        # Each surprise is judged by the spread that was foreseen, not the one that it earned in hindsight.
        earned = np.diagonal(factor) ** 2
        foreseen = earned + own * (_irregularity(np.tril(kin, -1), strays) - scales)
        surprises = np.quantile(solve_triangular(factor, values, lower=True) * np.sqrt(earned / foreseen), POINTS)
        trust = len(values) / (len(values) + 50)
        return cls(variances, float(own), trust * surprises + (1 - trust) * ndtri(POINTS), past.starts, strays)


class Posterior:
    """A Cholesky factor takes the past in order, so cutting it short is the same as not having seen the rest."""

    def __init__(self, hierarchy: Hierarchy, past: Readings) -> None:
        self.hierarchy, self._values = hierarchy, past.values
        fitted = np.searchsorted(hierarchy.starts, past.starts)
        same = np.append(hierarchy.starts, np.nan)[fitted] == past.starts
        self._strays = np.where(same, np.append(hierarchy.strays, np.nan)[fitted], np.nan)
        scales = _own_scales(kinship(past.alike), self._strays)
        self._factor = past.factor(hierarchy.variances, hierarchy.own * scales)
        self._surprises = self._solved(past.values)

    @cached_property
    def foreseen(self) -> np.ndarray:
        """Each past event's mean, given the ones before it."""
        return self._values - np.diagonal(self._factor) * self._surprises

    def predict(self, alike: np.ndarray, itself: np.ndarray, visible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and spread of each new event, given only the first `visible` past ones."""
        variances, own = self.hierarchy.variances, self.hierarchy.own
        shared = np.tensordot(variances.astype(np.float32), alike, 1).T
        happened = np.arange(len(self._values)) < visible[:, None]
        loadings = self._solved(shared) * happened.T
        own = own * _irregularity(kinship(alike) * happened, self._strays)
        unexplained = variances @ itself - (loadings**2).sum(axis=0)
        return self._surprises @ loadings, np.sqrt(np.maximum(unexplained, 0) + own)

    def _solved(self, values: np.ndarray) -> np.ndarray:
        return solve_triangular(self._factor, values, lower=True, check_finite=False)


def _irregularity(kin: np.ndarray, strays: np.ndarray) -> np.ndarray:
    """How far events like each have strayed: a team's games little, say, and concerts much."""
    known = np.isfinite(strays).astype(np.float32)
    return (kin @ np.fmin(strays, 9 * known).astype(np.float32) + KIN_WEIGHT) / (kin @ known + KIN_WEIGHT)


def _own_scales(kin: np.ndarray, strays: np.ndarray) -> np.ndarray:
    usual = _irregularity(kin, strays)
    return np.where(np.isnan(strays), usual, (TAILS * usual + strays) / (TAILS + 1))
