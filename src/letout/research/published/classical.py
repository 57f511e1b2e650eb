"""ARIMA chosen by grid search, and multiplicative Holt-Winters. On drop-offs they forecast the supply of taxis."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit
from scipy.stats import jarque_bera
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.holtwinters import ExponentialSmoothing
from statsmodels.tsa.stattools import kpss

from letout.core.errors import InputError
from letout.features.known import Known
from letout.research.bands import PointModel
from letout.research.grid import PROFILE_WEEKS, Grid

ARIMA_SLOTS = 672
CONSTANTS = ("smoothing_level", "smoothing_trend", "smoothing_seasonal", "damping_trend")
DIAGNOSTIC_LAGS = 10


class Arima(PointModel):
    """ARIMA on the departure from the mean of the same slot in earlier weeks: d by the KPSS test, p and q by AIC."""

    def learn(self, known: Known) -> None:
        grid = self.grid(known)
        departures = _departures(grid)
        measured = departures[np.isfinite(departures)]
        if len(measured) < 2 * DIAGNOSTIC_LAGS:
            raise InputError("ARIMA needs a week of counts and 20 slots more")
        with _quietly():
            d = int(np.ptp(measured) > 0 and kpss(measured, nlags="auto")[1] < 0.05)
            fits = [ARIMA(departures, order=(p, d, q), trend="n").fit() for p, q in product(range(4), range(3))]
        self._fit = min(fits, key=lambda fit: np.nan_to_num(fit.aic, nan=np.inf))
        self._details = {"order": str(self._fit.model.order), "aic": self._fit.aic}
        self._details |= diagnostics(grid.past.to_numpy()[-len(departures) :], self._fit.resid)

    def grid(self, known: Known, slots: pd.DatetimeIndex | None = None) -> Grid:
        return Grid.of(known, 7 * PROFILE_WEEKS + (ARIMA_SLOTS * known.counts.step).days + 1, slots)

    def run(self, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
        """Its one-step forecasts of the latest slots, and its forecast of the future."""
        departures, usual, split = _departures(grid), grid.weekly_mean(), len(grid.past)
        if not len(departures):
            return usual[:split], usual[split:]
        with _quietly():
            state = self._fit.apply(departures)
        return usual[split - len(departures) : split] + state.fittedvalues, usual[split:] + state.forecast(
            len(grid.future)
        )

    def point(self, known: Known, slots: pd.DatetimeIndex) -> np.ndarray:
        grid = self.grid(known, slots)
        return grid.at(slots, self.run(grid)[1])

    def details(self) -> dict[str, Any]:
        return self._details


class HoltWinters(PointModel):
    """A level, a damped trend and a weekly season that multiplies them.

    The constants minimise the squared error a day ahead. Fitted one slot ahead, the level would follow the noise of the
    quiet hours before the origin, and scale the whole day by it.
    """

    def learn(self, known: Known) -> None:
        grid = self._grid(known)
        smoother, counts = _smoother(grid), grid.past.to_numpy() + 1

        def run(values: np.ndarray) -> Any:
            return smoother.fit(optimized=False, **dict(zip(CONSTANTS, expit(values), strict=True)))

        def error(values: np.ndarray) -> float:
            fit = run(values)
            reach = np.sum(fit.params["damping_trend"] ** np.arange(1, grid.day + 1))
            level = (fit.level + reach * fit.trend)[grid.week - grid.day : -grid.day]
            return float(np.nanmean((level * fit.season[: -grid.week] - counts[grid.week :]) ** 2))

        with _quietly():
            start = logit([0.1 / grid.day, 0.01, 0.1, 0.8])
            simplex = start + np.vstack([np.zeros(len(start)), np.eye(len(start))])
            best = minimize(error, start, method="Nelder-Mead", options={"maxfev": 60, "initial_simplex": simplex}).x
            fit = run(best)
        self._constants = dict(zip(CONSTANTS, expit(best).tolist(), strict=True))
        self._details = self._constants | diagnostics(grid.past.to_numpy()[grid.week :], fit.resid[grid.week :])

    def point(self, known: Known, slots: pd.DatetimeIndex) -> np.ndarray:
        grid = self._grid(known, slots)
        with _quietly():
            forecast = _smoother(grid).fit(optimized=False, **self._constants).forecast(len(grid.future))
        return grid.at(slots, forecast - 1)

    def details(self) -> dict[str, Any]:
        return self._details

    def _grid(self, known: Known, slots: pd.DatetimeIndex | None = None) -> Grid:
        return Grid.of(known, 364 if known.counts.daily else 12 * 7, slots)


def diagnostics(actual: np.ndarray, residuals: np.ndarray) -> dict[str, float]:
    """Of one-step residuals in training. A small p says that they are not white noise, or not normal."""
    measured = np.isfinite(actual) & np.isfinite(residuals)
    actual, residuals = actual[measured], residuals[measured]
    with _quietly():
        return {
            "mape": float(100 * np.mean(np.abs(residuals[actual > 0]) / actual[actual > 0])),
            "mad": float(np.mean(np.abs(residuals))),
            "msd": float(np.mean(residuals**2)),
            "residual_mean": float(np.mean(residuals)),
            "residual_autocorrelation": float(np.corrcoef(residuals[1:], residuals[:-1])[0, 1]),
            "ljung_box_p": float(acorr_ljungbox(residuals, [DIAGNOSTIC_LAGS])["lb_pvalue"].iloc[0]),
            "jarque_bera_p": float(jarque_bera(residuals).pvalue),
        }


def _departures(grid: Grid) -> np.ndarray:
    return (grid.past.to_numpy() - grid.weekly_mean()[: len(grid.past)])[grid.week :][-ARIMA_SLOTS:]


def _smoother(grid: Grid) -> ExponentialSmoothing:
    # One is added, as a multiplicative season cannot pass through zero.
    counts = grid.filled().to_numpy() + 1
    weeks = len(counts) // grid.week
    if weeks < 2:
        raise InputError("Holt-Winters needs two weeks of counts")
    season = counts[: weeks * grid.week].reshape(weeks, -1).mean(axis=0)
    return ExponentialSmoothing(
        counts,
        trend="add",
        damped_trend=True,
        seasonal="mul",
        seasonal_periods=grid.week,
        initialization_method="known",
        initial_level=counts[: grid.week].mean(),
        initial_trend=0,
        initial_seasonal=season / season.mean(),
    )


@contextmanager
def _quietly() -> Iterator[None]:
    """A search tries orders and constants that do not converge, and statsmodels warns of each."""
    with warnings.catch_warnings(action="ignore"):
        yield
