from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from letout.features.known import Calendar
from letout.forecasting.backtest import replay
from letout.forecasting.forecaster import Forecaster
from letout.research.ablations import ABLATIONS, ablated
from letout.research.comparison import differences, scored_rows
from letout.simulation.city import simulate_city
from letout.simulation.listings import word_vectors

CITY = simulate_city(sites=1, days=200, step="1h")


def vectorise(events):
    return word_vectors([f"{event.title} {event.description}" for event in events]), None


def view(name, history=None):
    return ablated(history or CITY.history(), ABLATIONS[name].inputs, CITY.now, vectorise)


def test_when_inputs_are_added_in_turn_then_each_view_holds_only_its_own():
    history, weather, times, types, text = (view(name).known_at(CITY.now) for name in list(ABLATIONS)[:5])
    assert history.weather.empty and not history.calendar.events
    assert not weather.weather.empty and not weather.calendar.events
    assert [(e.start, e.goes_ahead) for e in times.calendar.events] == [
        (e.start, e.goes_ahead) for e in text.calendar.events
    ]
    assert not any(e.type for e in times.calendar.events) and all(e.type for e in types.calendar.events)
    assert not any(e.title or e.description or e.performers for e in types.calendar.events)
    assert np.ptp(types.calendar.vectors, axis=0).max() == 0


def test_when_text_is_shuffled_then_an_event_keeps_its_wrong_text_at_every_origin():
    true, shuffled = CITY.history().calendar_at(CITY.now), view("shuffled")
    now, earlier = (shuffled.calendar_at(CITY.now - timedelta(days)) for days in (0, 50))
    assert sorted(e.title for e in now.events) == sorted(e.title for e in true.events)
    assert np.mean([a.title == b.title for a, b in zip(now.events, true.events, strict=True)]) < 0.2
    assert set(earlier.events) <= set(now.events) | {replace(e, status="scheduled") for e in now.events}
    assert np.allclose(now.vectors, vectorise(now.events)[0])


def test_when_cues_are_removed_then_the_words_and_vectors_lose_them_too():
    plain = CITY.history().calendar_at(CITY.now).events[0]
    hyped = replace(plain, description=f"{plain.description} Almost sold out", status="sold_out", cues=("sold_out",))
    history = replace(CITY.history(), calendar_at=lambda moment: Calendar((hyped,), *vectorise([hyped])))
    calendar = view("no-cues", history).calendar_at(CITY.now)
    (event,) = calendar.events
    assert (event.status, event.cues, "sold" in event.description) == ("scheduled", (), False)
    assert np.allclose(calendar.vectors, vectorise([event])[0])


def test_when_the_default_model_loses_event_times_then_the_interval_says_it_is_worse():
    events = CITY.history().calendar_at(CITY.now).events
    blind, timed = (
        replay(view(name), Forecaster(), date(2025, 5, 12), date(2025, 6, 10)) for name in ("weather", "times")
    )
    change = differences(blind, timed, events)
    assert 0 < change["event_pinball_low"] < change["event_pinball_change"] < change["event_pinball_high"]


def nights(errors):
    times = pd.date_range("2025-01-01", periods=errors.size, freq="h", tz="UTC")
    forecast = dict.fromkeys(("mean", "q10", "q50", "q90"), errors.ravel())
    return pd.DataFrame({"origin": times.normalize(), "time": times, "actual": 0.0, **forecast})


def test_when_a_days_errors_go_together_then_the_interval_is_as_wide_as_for_one_slot_a_day():
    by_day = np.random.default_rng(0).uniform(0, 10, (100, 1))
    change = differences(nights(by_day.repeat(24, axis=1)), nights(np.zeros((100, 24))), [])
    assert change["mae_change"] == pytest.approx(by_day.mean())
    assert change["mae_high"] - change["mae_low"] == pytest.approx(2 * 1.96 * by_day.std() / 10, rel=0.1)


def test_when_a_slot_is_unmeasured_then_its_day_has_no_total_to_score():
    rows = nights(np.ones((3, 24)))
    rows.loc[30, "actual"] = np.nan
    assert scored_rows(rows, "daily")["q50"].tolist() == [24, 24]


def test_when_the_clocks_go_back_then_the_repeated_hour_is_scored_once():
    times = pd.date_range("2025-11-02", periods=4, freq="h", tz="America/New_York")
    rows = scored_rows(nights(np.ones((1, 4))).assign(time=times, origin=times[0], actual=3.0), "nightly")
    assert rows[["actual", "q50"]].to_numpy().tolist() == [[3, 1], [6, 2], [3, 1]]
