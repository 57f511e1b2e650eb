from dataclasses import replace
from datetime import date, time, timedelta

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support.histories import assert_sound, forecast_from, with_counts, with_events

from letout.forecasting.backtest import replay
from letout.forecasting.forecaster import Forecaster
from letout.simulation.city import simulate_city


@settings(max_examples=25, phases=[Phase.generate])
@given(
    seed=st.integers(0, 99),
    step=st.sampled_from(["5min", "20min", "1h", "3h", "12h", "1D"]),
    days=st.integers(25, 60),
    scale=st.sampled_from([0, 0.002, 0.05, 1, 1e4]),
    blank=st.sampled_from([0, 0.2]),
    listed=st.sampled_from([0, 0.2, 1]),
    now=st.sampled_from(["2025-03-07T04:00", "2025-11-01T13:07", "2025-12-31T23:59"]),
)
def test_every_forecast_is_ordered_and_adds_up(seed, step, days, scale, blank, listed, now):
    city, random = simulate_city(seed, sites=1, days=days, step=step, now=now), np.random.default_rng(seed)
    known = city.history().known_at(city.now)
    values = (known.counts.values * scale).round()
    known = with_counts(known, values.mask(random.random(len(values)) < blank))
    assert_sound(forecast_from(with_events(known, lambda event: event if random.random() < listed else None), 4))


@pytest.mark.parametrize(("day", "slots"), [(date(2025, 3, 8), 46), (date(2025, 11, 1), 50)])
def test_a_night_when_the_clocks_change_has_all_its_slots(day, slots):
    history = simulate_city(sites=1, days=40, now=f"{day + timedelta(3)}T04:00").history()
    rows = replay(history, Forecaster(), day - timedelta(1), day + timedelta(1))
    assert rows.groupby("origin").size().tolist() == [48, slots, 48]
    assert rows["time"].is_unique and rows.notna().all().all()


def test_a_daily_series_forecasts_the_date_of_its_origin():
    history = simulate_city(sites=1, days=90, step="1D").history()
    for origin in (time(0), time(4)):
        rows = replay(history, Forecaster(), date(2025, 6, 1), date(2025, 6, 3), origin)
        assert rows["time"].dt.date.tolist() == rows["origin"].dt.date.tolist()


def test_a_surge_that_returns_each_year_is_foreseen():
    city = simulate_city(sites=1, days=3 * 365 + 40, step="1h")
    known = replace(city.history().known_at(city.now), country=None)
    values, fairs = known.counts.values, np.zeros(len(known.counts.values), bool)
    days_before = (known.origin - values.index) // timedelta(days=1)
    for first in (0, 50, 110, 170, 230, 300):
        fairs |= np.isin((days_before + 2 + first) % 364, (0, 1)) & (values.index.hour >= 10)
    plain, surged = (forecast_from(k, 2).table["mean"].sum() for k in (known, with_counts(known, values * (1 + fairs))))
    assert surged > 1.2 * plain
