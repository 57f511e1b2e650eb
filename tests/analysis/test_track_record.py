import numpy as np
import pandas as pd
import pytest

from letout.analysis.track_record import daily_scores, track_record
from letout.core.series import HOUR, Counts

SLOTS = pd.date_range("2025-05-01 04:00", periods=28 * 24, freq="h", tz="Europe/Lisbon", name="time")
ISSUED = pd.DataFrame({"time": SLOTS, "mean": 100.0, "q10": 87.2, "q50": 100.0, "q90": 112.8})


def record_after(last_week):
    """Of forecasts that were right for three weeks."""
    noise = np.random.default_rng(0).normal(0, 10, len(SLOTS))
    noise[-7 * 24 :] = last_week(noise[-7 * 24 :])
    return track_record(daily_scores(ISSUED, Counts(pd.Series(100 + noise, SLOTS), HOUR)))


def test_when_forecasts_stay_right_then_there_is_no_drift():
    record = record_after(lambda noise: noise)
    assert (record.days, record.drift) == (7, None)
    assert (record.mae, record.coverage) == (pytest.approx(8, abs=1), pytest.approx(0.8, abs=0.06))


def test_when_one_night_is_far_off_then_that_is_no_drift():
    assert record_after(lambda noise: noise + 300 * (np.arange(len(noise)) < 6)).drift is None


def test_when_the_level_shifts_then_error_and_coverage_drift():
    drift = record_after(lambda noise: noise + 25).drift
    assert "error has grown" in drift
    assert "too narrow" in drift


def test_when_the_noise_dies_down_then_the_band_is_called_too_wide():
    assert "too wide" in record_after(lambda noise: noise / 5).drift


def test_when_a_slot_was_forecast_twice_then_the_later_forecast_is_scored_and_blanks_are_not():
    issued = pd.concat([ISSUED[:24], ISSUED[12:24].assign(q50=110.0)])
    counts = Counts(pd.Series([100.0] * 18 + [np.nan] * 6, SLOTS[:24]), HOUR)
    assert daily_scores(issued, counts)[["slots", "mae"]].to_numpy().tolist() == [[18, pytest.approx(60 / 18)]]
