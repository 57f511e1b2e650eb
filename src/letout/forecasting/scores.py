"""Errors and coverage of forecasts, over all slots and around events."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from letout.core.records import Event
from letout.core.series import HOUR
from letout.forecasting.protocol import QUANTILES

BEFORE, AFTER = HOUR, 6 * HOUR


def event_slots(times: pd.Series, events: Iterable[Event]) -> np.ndarray:
    """Slots from 1 hour before a start to 6 hours after it; on a daily series, the event's day."""
    clock = pd.DatetimeIndex(times).tz_localize(None).as_unit("ns")
    starts = pd.DatetimeIndex(sorted(e.start.replace(tzinfo=None) for e in events if e.goes_ahead)).as_unit("ns")
    if (clock == clock.normalize()).all():
        return np.asarray(clock.isin(starts.normalize()))
    return np.asarray(starts.searchsorted(clock + BEFORE, "right") > starts.searchsorted(clock - AFTER, "right"))


def pinball(rows: pd.DataFrame) -> np.ndarray:
    """Each row's loss, averaged over the quantiles."""
    errors = rows[["actual"]].to_numpy() - rows[list(QUANTILES)].to_numpy()
    levels = np.array(list(QUANTILES.values()))
    return np.maximum(levels * errors, (levels - 1) * errors).mean(axis=1)


def measures(rows: pd.DataFrame) -> dict[str, float | None]:
    """Slots with no count are left out. With none left, the measures are None."""
    rows = rows.dropna(subset="actual")
    actual = rows["actual"]
    if rows.empty:
        return {"slots": 0, **dict.fromkeys(("mae", "rmse", "pinball", "coverage80"))}
    return {
        "slots": len(rows),
        "mae": float((actual - rows["q50"]).abs().mean()),
        "rmse": float(np.sqrt(((actual - rows["mean"]) ** 2).mean())),
        "pinball": float(pinball(rows).mean()),
        "coverage80": float(actual.between(rows["q10"], rows["q90"]).mean()),
    }


def score(predictions: pd.DataFrame, events: Iterable[Event]) -> dict[str, dict[str, float | None]]:
    return {"all": measures(predictions), "events": measures(predictions[event_slots(predictions["time"], events)])}
