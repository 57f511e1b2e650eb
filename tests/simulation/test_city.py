from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from letout.core.errors import InputError
from letout.simulation.city import simulate_city
from letout.simulation.shapes import SHAPES


@pytest.fixture(scope="module")
def city():
    return simulate_city(1)


def test_when_the_seed_is_the_same_then_so_is_a_site_however_many_others_there_are(city):
    alone = simulate_city(1, sites=1).history().counts.values
    assert alone.equals(city.history().counts.values)
    assert not alone.equals(simulate_city(2, sites=1).history().counts.values)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("step", ["5min", "2h", "1D"])
def test_when_summed_then_the_truth_by_slot_equals_the_truth_by_event(shape, step):
    truth = simulate_city(sites=1, days=30, step=step, shape=shape).truth["mockingham"]
    assert truth.slots["events"].sum() == pytest.approx(truth.events["extra"].sum())
    assert np.allclose(truth.slots[["habitual", "holiday", "weather", "events"]].sum(axis=1), truth.slots["expected"])
    assert truth.slots["count"].sum() == pytest.approx(truth.slots["expected"].sum(), rel=0.03)


@pytest.mark.parametrize("shape", SHAPES)
def test_when_the_letout_comes_then_half_the_crowd_has_left(shape):
    truth = simulate_city(sites=1, days=5, step="5min", shape=shape).truth["mockingham"]
    event = truth.events.query("not listed").iloc[0]
    crowd = truth.crowds[event.name]
    assert crowd[: event["letout"]].sum() / event["extra"] == pytest.approx(0.5, abs=0.09)


def test_when_a_listing_promises_more_then_the_crowd_is_larger_and_later(city):
    events = city.truth["mockingham"].events.query("not cancelled")
    events = events.assign(hours=(events["letout"] - events["start"]).dt.total_seconds() / 3600)
    big, small = (events[events["title"].str.contains(words)] for words in ("Farewell", "Acoustic"))
    assert big["extra"].min() > small["extra"].max()
    assert big["hours"].min() > small["hours"].max()


def test_when_it_is_a_holiday_or_wet_then_demand_differs(city):
    days = city.truth["mockingham"].slots.resample("D").sum()
    assert days.loc["2024-12-25", "holiday"] < 0 == days.loc["2024-12-18", "holiday"]
    observed = city.weather[city.weather["issued"].isna()].set_index("time")
    wet = observed.query("precipitation_mm > 0 and snowfall_cm == 0").index
    assert (days.loc[wet, "weather"] > 0).all()


def test_when_the_history_is_viewed_earlier_then_the_posts_news_is_not_in_it(city):
    history = city.history()
    before, after = (
        {event.performers[0]: event for event in history.known_at(moment).calendar.events}
        for moment in (city.now - timedelta(days=1), city.now)
    )
    assert "The Unlisted Llamas" in after.keys() - before.keys()
    assert before["Vanishing Accordion"].goes_ahead and not after["Vanishing Accordion"].goes_ahead
    assert history.counts.values.index[-1] + city.step == city.now


def test_when_the_clocks_change_then_days_have_23_and_25_hours(city):
    counts = city.history().counts.values
    assert (len(counts["2025-03-09"]), len(counts["2024-11-03"])) == (46, 50)
    daily = simulate_city(sites=1, step="1D").history().counts.values
    assert (daily.index == daily.index.normalize()).all()
    assert daily.index[-1].date() == pd.Timestamp("2025-06-11").date()


@pytest.mark.parametrize("options", [{"sites": 0}, {"step": "7min"}, {"shape": "round"}, {"timezone": "Mars"}])
def test_when_an_option_is_impossible_then_it_is_refused(options):
    with pytest.raises(InputError):
        simulate_city(**options)
