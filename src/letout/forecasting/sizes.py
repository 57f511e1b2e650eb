"""Event sizes as a hierarchy of random effects, in the form of a Gaussian process on their square roots."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.special import ndtri

from letout.forecasting.likeness import SIZE_VARIANCES

OWN_VARIANCE = 0.04
PRIOR_WEIGHT = 2
POINTS = np.linspace(0.005, 0.995, 100)


@dataclass(frozen=True, eq=False)
class SizeModel:
    variances: np.ndarray  # of each way of being alike
    own: float  # the variance that an event shares with no other
    surprises: np.ndarray  # standardised errors at POINTS, which are seldom normal

    @classmethod
    def fit(cls, alike: np.ndarray, values: np.ndarray, errors: np.ndarray) -> "SizeModel":
        """Raise the marginal likelihood by fixed-point steps, held near the priors while events are few."""
        variances, own = SIZE_VARIANCES, OWN_VARIANCE
        if len(values) < 3:
            return cls(variances, own, ndtri(POINTS))
        flat = alike.reshape(len(alike), -1)
        for _ in range(6):
            inverse = cho_solve((_factor(alike, variances, own + errors**2), True), np.eye(len(values)))
            pull = inverse @ values
            explained = flat @ np.outer(pull, pull).astype(np.float32).ravel()
            freedom = flat @ inverse.astype(np.float32).ravel()
            variances = (variances**2 * explained + PRIOR_WEIGHT * SIZE_VARIANCES) / (
                variances * freedom + PRIOR_WEIGHT
            )
            own = (own**2 * pull @ pull + PRIOR_WEIGHT * OWN_VARIANCE) / (own * np.trace(inverse) + PRIOR_WEIGHT)
        surprises = solve_triangular(_factor(alike, variances, own + errors**2), values, lower=True)
        trust = len(values) / (len(values) + 50)
        return cls(variances, float(own), trust * np.quantile(surprises, POINTS) + (1 - trust) * ndtri(POINTS))

    def factor(self, alike: np.ndarray, errors: np.ndarray) -> np.ndarray:
        return _factor(alike, self.variances, self.own + errors**2)

    def predict(
        self, factor: np.ndarray, values: np.ndarray, alike: np.ndarray, itself: np.ndarray, visible: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean and spread of each new event, given only the first `visible` past ones.

        A Cholesky factor takes the past in order, so cutting it short is the same as not having seen the rest.
        """
        variance = self.variances @ itself + self.own
        if not len(values):
            return np.zeros(len(variance)), np.sqrt(variance)
        shared = np.tensordot(self.variances.astype(np.float32), alike, 1).T
        solved = solve_triangular(factor, np.column_stack([values, shared]), lower=True, check_finite=False)
        loadings = solved[:, 1:] * (np.arange(len(values))[:, None] < visible)
        return solved[:, 0] @ loadings, np.sqrt(np.maximum(variance - (loadings**2).sum(axis=0), self.own))


def _factor(alike: np.ndarray, variances: np.ndarray, own: np.ndarray) -> np.ndarray:
    covariance = np.tensordot(variances.astype(np.float32), alike, 1).astype(float)
    covariance[np.diag_indices(len(own))] += own + 1e-4
    return cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)
