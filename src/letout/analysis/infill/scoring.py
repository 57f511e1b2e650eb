"""Estimates of counts that were hidden, beside two plain rivals."""

import numpy as np
import pandas as pd

from letout.analysis.infill.layout import ZoneLayout

AUTOREGRESSION_LAGS = 4


def scores(truth: pd.DataFrame, hidden: np.ndarray, filled: pd.DataFrame, layout: ZoneLayout) -> pd.DataFrame:
    """The `rmse` and `mae` of each `method`, over the hidden cells that all of them can estimate."""
    values = truth.to_numpy(float)
    estimates = {
        "infill": filled.to_numpy(),
        "neighbours' mean": layout.neighbours_mean(np.where(hidden, np.nan, values)),
        "own-history autoregression": autoregression(values, hidden.sum(axis=0) > 0),
    }
    errors = np.array([(estimate - values)[hidden] for estimate in estimates.values()])
    errors = pd.DataFrame(errors.T).dropna()
    return pd.DataFrame({"method": list(estimates), "rmse": (errors**2).mean() ** 0.5, "mae": errors.abs().mean()})


def autoregression(values: np.ndarray, zones: np.ndarray) -> np.ndarray:
    """Each zone's next slot from its own true last few, which infill is not shown when the zone is hidden."""
    predicted = np.full(values.shape, np.nan)
    for zone in np.flatnonzero(zones):
        windows = np.lib.stride_tricks.sliding_window_view(values[:, zone], AUTOREGRESSION_LAGS + 1)
        inputs, whole = np.column_stack([windows[:, :-1], np.ones(len(windows))]), ~np.isnan(windows).any(axis=1)
        predicted[AUTOREGRESSION_LAGS:, zone] = inputs @ np.linalg.lstsq(inputs[whole], windows[whole, -1])[0]
    return predicted
