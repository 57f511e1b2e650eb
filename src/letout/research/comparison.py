"""Scores under each protocol, and differences between models with intervals bootstrapped by day."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from letout.core.records import Event
from letout.forecasting.protocol import QUANTILES
from letout.forecasting.scores import event_slots, pinball, score
from letout.research.runs import Protocol

RESAMPLES = 2000
INTERVAL = (0.025, 0.975)
COMPARED = ("mae", "event_mae", "event_pinball")


def scored_rows(predictions: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """The measured slots or, under the daily protocol, whole days with `mean` summed and no band.

    The autumn's repeated hour is scored once, as the sum of both passes, as most counts files hold only that.
    """
    clock = predictions["time"].dt.tz_localize(None)
    parts = predictions.assign(time=clock).groupby((predictions["origin"] if protocol == "daily" else clock).rename())
    rows = parts[["actual", "mean", *QUANTILES]].sum().join(parts[["origin", "time"]].last())
    if protocol == "daily":
        rows = rows.assign(time=rows["time"].dt.normalize(), q10=np.nan, q50=rows["mean"], q90=np.nan)
    return rows[parts["actual"].count() == parts.size()].reset_index(drop=True)


def scores(rows: pd.DataFrame, events: Sequence[Event]) -> dict[str, float]:
    parts = score(rows, events)
    flat = parts["all"] | {f"event_{name}": value for name, value in parts["events"].items()}
    if rows["q10"].isna().all():
        flat |= {"coverage80": None, "event_coverage80": None}
    errors, busy = (rows["actual"] - rows["mean"]).abs(), rows["actual"] > 0
    flat |= {
        "mape": 100 * (errors[busy] / rows["actual"][busy]).mean(),
        "mad": errors.mean(),
        "msd": (errors**2).mean(),
    }
    return {name: np.nan if value is None else value for name, value in flat.items()}


def differences(rows: pd.DataFrame, reference: pd.DataFrame, events: Sequence[Event]) -> dict[str, float]:
    """How much larger each loss is than the reference's. A night's errors go together, so whole days are resampled."""
    (own, sizes), (other, _) = _daily_losses(rows, events), _daily_losses(reference, events)
    gaps = (own - other).dropna(how="all")
    if gaps.empty:
        return {}
    sizes = sizes.loc[gaps.index]
    draws = np.random.default_rng(0).multinomial(len(gaps), np.full(len(gaps), 1 / len(gaps)), RESAMPLES)
    found: dict[str, float] = {}
    for name in COMPARED:
        gap, size = gaps[name].to_numpy(), sizes[name].to_numpy()
        if size.sum() and np.isfinite(gap).all():
            weighty = draws[draws @ size > 0]
            low, high = np.quantile(weighty @ gap / (weighty @ size), INTERVAL)
            found |= {f"{name}_change": gap.sum() / size.sum(), f"{name}_low": low, f"{name}_high": high}
    return found


def _daily_losses(rows: pd.DataFrame, events: Sequence[Event]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each day's total losses, and the number of slots in each total."""
    near, error = event_slots(rows["time"], events), (rows["actual"] - rows["q50"]).abs().to_numpy()
    days = pd.DatetimeIndex(pd.to_datetime(rows["origin"], utc=True))
    losses = pd.DataFrame({"mae": error, "event_mae": error * near, "event_pinball": pinball(rows) * near}, days)
    sizes = pd.DataFrame({"mae": 1, "event_mae": near, "event_pinball": near}, days)
    return losses.groupby(level=0).sum(min_count=1), sizes.groupby(level=0).sum()
