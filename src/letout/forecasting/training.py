"""Fitting the whole model to what was known."""

from dataclasses import dataclass

import numpy as np

from letout.features.known import Known
from letout.forecasting.additive import Additive, Reading
from letout.forecasting.background import Record
from letout.forecasting.boosting import Corrections
from letout.forecasting.calibration import GAPS, Calibration
from letout.forecasting.fusion import Fused, fuse, text_axes
from letout.forecasting.memory import REMEMBERED
from letout.forecasting.paths import Texture

TRAINING_CELLS = 54_000
TRAINING_DRAWS = 80
WARM_UP_DAYS = 7
# Every sixth day is held back, which takes each weekday in turn.
HOLD_EVERY = 6
HALF_LIFE_DAYS = 700


@dataclass(frozen=True, eq=False)
class Fitted:
    additive: Additive
    axes: np.ndarray
    corrections: Corrections
    calibration: Calibration
    texture: Texture


def fitted(known: Known) -> Fitted:
    record = Record(known, known.origin)
    reading = Reading(record, Additive.fit(record))
    axes, days, per_day = text_axes(reading.memory.traits), training_days(reading), record.grid.per_day
    fused = replayed(reading, days, 1, axes)
    actual, day = reading.learnable_counts[fused.cells], fused.cells // per_day
    held, measured = held_back(reading, day), np.isfinite(actual)
    # The loss is in people, so a cell weighs by its scale, though not so much that a busier year drowns this one.
    weights = fused.scale**0.8 * 0.5 ** ((days[-1] - day) / HALF_LIFE_DAYS)
    corrections = Corrections.fit(fused, actual, measured & ~held, measured & held, weights / weights.mean())
    judged = (days[held_back(reading, days)] if corrections.trees else days)[-max(7000 // per_day, 60) :]
    trials = []
    for gap in GAPS:
        trial = replayed(reading, judged, gap, axes)
        counts = reading.learnable_counts[trial.cells]
        counts[trial.cells // per_day - gap < days[0] - 1] = np.nan
        trials.append((trial, corrections.quantiles(trial), counts))
    trial, quantiles, counts = trials[0]
    ordinary = ~trial.in_event & np.isfinite(counts)
    texture = Texture.fit(reading.background, quantiles[:, ordinary], counts[ordinary])
    return Fitted(reading.model, axes, corrections, Calibration.fit(trials, per_day), texture)


def training_days(reading: Reading) -> np.ndarray:
    days = np.flatnonzero(np.isfinite(reading.background.counts).any(axis=1))
    days = days[min(WARM_UP_DAYS, len(days) // 2) :][-(TRAINING_CELLS // reading.grid.per_day) :]
    remembered = reading.memory.traits.day - reading.grid.first_day
    return days[days >= min(remembered[0], days[-1] - 28)] if len(remembered) > REMEMBERED / 2 else days


def held_back(reading: Reading, days: np.ndarray) -> np.ndarray:
    return (days + reading.grid.first_day) % HOLD_EVERY == 0


def replayed(reading: Reading, days: np.ndarray, gap: int, axes: np.ndarray) -> Fused:
    """Past days as they looked `gap` days before. Their own weather is used only if the site gets forecasts."""
    events = reading.events_reaching(days)
    draws = reading.draw(events, gap, TRAINING_DRAWS) if len(events) else None
    today = reading.record.known.origin.tz_localize(None).normalize()
    return fuse(reading, days, gap, draws, axes, forecast=today in reading.record.known.weather.index)
