import runpy
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.forecasts import ZONE, at
from support.manual import ROOT

from letout.analysis.explain.explainer import explain_latest, explain_site
from letout.analysis.explain.posts import with_posts
from letout.core.records import Condition, Event, Post
from letout.core.series import Counts
from letout.core.settings import Site
from letout.features.known import Calendar, History
from letout.simulation.city import simulate_city

END = "2025-06-01"


def street(days=120, level=30, seed=0, step="30min"):
    """Counts with a daily rhythm, and nothing else but counting noise."""
    slots = pd.date_range(end=at(END), periods=int(pd.Timedelta(days=days) / pd.Timedelta(step)), freq=step)
    rate = level * (1 + 0.6 * np.sin((slots.hour.to_numpy() - 10) * np.pi / 12))
    return pd.Series(np.random.default_rng(seed).poisson(rate), slots.rename("time"), float)


def explained(counts, first, last=None, events=(), conditions=(), country=None, **site):
    calendar = Calendar(tuple(events))
    series = Counts(counts, counts.index[1] - counts.index[0])
    history = History(Site(id="quay", name="The Quay", **site), ZONE, series, lambda _: calendar, None, country)
    known = replace(history, conditions=conditions).known_at(at(END))
    return explain_site(known, date.fromisoformat(first), date.fromisoformat(last or first))


def share(hotspot, kind):
    return sum(cause.amount for cause in hotspot.causes if cause.kind == kind) / hotspot.excess


def with_shows(counts, days):
    """A concert at 20:00 on each of the days, after which 200 leave."""
    for day in days:
        counts[f"{day:%F} 22:30" : f"{day:%F} 23:30"] += [50, 100, 50]
    return [Event("Night Ferries", at(f"{day:%F} 20:00"), type="concert", event_id=f"{day:%F}") for day in days]


@cache
def city():
    return simulate_city(7, sites=1, days=230)


@pytest.mark.parametrize(("level", "step"), [(0.05, "30min"), (0.3, "30min"), (30, "30min"), (5, "5min"), (3000, "1h")])
def test_noise_alone_makes_almost_no_hotspots(level, step):
    assert len(explained(street(level=level, step=step), "2025-02-15", "2025-05-30").hotspots) <= 2


def test_surges_and_slumps_are_found_whole_and_ranked_by_excess():
    counts = street()
    counts["2025-05-10 22:00":"2025-05-11 05:30"] += 40
    counts["2025-05-06 13:00":"2025-05-06 17:30"] //= 4
    surge, slump = explained(counts, "2025-05-05", "2025-05-10").hotspots
    assert surge.excess == pytest.approx(640, rel=0.15)
    assert surge.start <= at("2025-05-10 22:00") < at("2025-05-11 06:00") <= surge.end
    assert slump.excess == pytest.approx(-350, rel=0.15)
    assert surge.observed == counts[surge.start : surge.end].iloc[:-1].sum()
    assert [cause.kind for cause in surge.causes] == ["unexplained"]


def test_shares_of_overlapping_events_are_recovered_whatever_their_shape():
    benchmark = runpy.run_path(str(ROOT / "benchmarks" / "explain.py"))
    cities = [simulate_city(200 + n, days=270, shape=shape) for n, shape in enumerate(benchmark["SHAPES"])]
    shares = pd.concat([benchmark["shares_in"](one, 180) for one in cities], ignore_index=True)
    scores = benchmark["scored"](shares[shares["overlapping"]])
    assert scores["events"] > 100
    assert min(scores["amounts"], scores["fractions"]) >= 0.95
    assert 0.72 <= scores["coverage"] <= 0.88


def test_a_concert_is_not_made_to_explain_a_far_larger_crowd():
    counts = street()
    shows = with_shows(counts, pd.date_range("2025-02-10", "2025-05-30", freq="3D"))
    day = f"{shows[-2].start:%F}"
    counts[f"{day} 21:00" : f"{day} 23:30"] += 400
    hotspot = explained(counts, day, events=shows).hotspots[0]
    assert 100 < share(hotspot, "event") * hotspot.excess < 330
    assert hotspot.lacks_cause


def test_spikes_from_before_the_calendar_began_stay_unexplained():
    counts = street(days=200)
    shows = with_shows(counts, pd.date_range("2024-11-20", "2025-05-30", freq="4D"))
    found = explained(counts, "2025-01-01", "2025-01-31", events=shows[-12:])
    assert len(found.hotspots) >= 7
    assert all(share(hotspot, "unexplained") == pytest.approx(1) for hotspot in found.hotspots)
    assert "The calendar does not cover" in found.notes[0]


def test_a_cancelled_event_is_no_cause():
    counts = street()
    *held, last = with_shows(counts, pd.date_range("2025-02-10", "2025-05-30", freq="3D"))
    found = explained(counts, f"{last.start:%F}", events=[*held, replace(last, status="cancelled")])
    assert share(found.hotspots[0], "event") == 0


def test_a_yearly_fair_is_recurring_even_when_it_moves_by_a_week_and_a_single_one_is_not():
    counts = street(days=1200)
    for day in ("2022-05-07", "2023-05-13", "2024-05-04", "2025-05-10", "2025-04-12"):
        counts[f"{day} 12:00" : f"{day} 17:30"] += 50
    once, fair = sorted(explained(counts, "2025-04-01", "2025-05-20").hotspots[:2], key=lambda one: one.start)
    assert fair.causes[0].label == "Returns every year: also in 2022, 2023 and 2024"
    assert share(fair, "recurring") > 0.8
    assert share(once, "recurring") == 0
    assert explained(counts, "2023-05-13").hotspots[0].causes[0].kind == "recurring"


def test_a_holiday_and_snow_take_their_own_slumps():
    found = explain_latest(city().history().known_at(city().now), 220)
    truth, leading = city().truth[found.site.id].slots, set()
    for hotspot in (one for one in found.hotspots if one.excess < -300):
        true = truth.loc[hotspot.start : hotspot.end, ["holiday", "weather"]].sum()
        assert hotspot.causes[0].kind == true.idxmin()
        leading.add(hotspot.causes[0].label)
    assert "Christmas Day" in leading
    assert any("snow" in label for label in leading)


def test_zeros_are_a_stopped_counter_until_a_condition_says_otherwise():
    counts = street()
    counts["2025-05-14"] = 0
    strike = Condition("Strike", at("2025-05-14"), at("2025-05-15"))
    unknown = explained(counts, "2025-05-14")
    assert not unknown.hotspots
    assert "seems to have stopped for 1 day" in unknown.notes[0]
    (slump,) = explained(counts, "2025-05-14", conditions=[strike]).hotspots
    assert slump.causes[0].label == "Strike"
    assert slump.excess == pytest.approx(-48 * 30, rel=0.05)
    assert share(slump, "condition") > 0.9


def test_days_that_a_condition_leaves_out_and_gaps_hold_no_hotspot():
    counts = street()
    counts["2025-05-14"] *= 3
    counts["2025-05-15"] = np.nan
    fault = Condition("Counted thrice", at("2025-05-14"), at("2025-05-15"), leave_out=True)
    found = explained(counts, "2025-05-13", "2025-05-16", conditions=[fault])
    assert not found.hotspots
    assert found.notes[:2] == ("There are no counts for 1 day of this period.", "Conditions leave out 1 day.")


def test_time_over_capacity_is_counted_and_saturated_slots_are_marked():
    counts = street()
    counts["2025-05-14 19:00":"2025-05-14 21:00"] = [100, 150, 150, 148, 100]
    found = explained(counts, "2025-05-14", capacity=150)
    assert found.over_capacity == found.hotspots[0].over_capacity == timedelta(hours=1)
    assert found.hotspots[0].saturated_slots == 3
    assert explained(counts, "2025-05-14").hotspots[0].over_capacity is None


def test_both_passes_of_the_hour_that_the_clocks_repeat_are_counted():
    counts = street(days=260)
    counts["2024-11-03 00:00":"2024-11-03 02:30"] += 100
    (surge,) = explained(counts, "2024-11-03").hotspots
    assert surge.excess == pytest.approx(800, rel=0.05)


def test_posts_from_the_time_are_shown_only_where_a_cause_is_lacking():
    counts = street()
    shows = with_shows(counts, pd.date_range("2025-02-10", "2025-05-30", freq="7D"))
    counts["2025-05-14 22:00":"2025-05-14 23:30"] += 100
    said = {
        "2025-05-12 22:45": "Night Ferries were great",
        "2025-05-14 09:00": "Breakfast",
        "2025-05-14 19:00": "Secret gig at #TheQuay",
        "2025-05-14 22:30": "So crowded",
        "2025-05-14 22:40": "so crowded!",
    }
    posts = [Post(time, at(time), text) for time, text in said.items()]
    secret, listed = with_posts(explained(counts, "2025-05-12", "2025-05-14", events=shows), posts).hotspots
    assert [post.text for post in secret.posts] == ["Secret gig at #TheQuay", "So crowded"]
    assert not listed.posts


@settings(max_examples=20)
@given(st.integers(0, 999), st.sampled_from(["10min", "30min", "1h", "3h", "1D"]), st.integers(20, 70), st.booleans())
def test_any_hotspot_is_apart_from_the_others_and_its_causes_add_up(seed, step, days, gaps):
    town = simulate_city(seed, sites=1, days=days, step=step, now="2025-03-20T04:00")
    history = town.history()
    blank = gaps & (np.random.default_rng(seed).random(len(history.counts.values)) < 0.1)
    history = replace(history, counts=replace(history.counts, values=history.counts.values.mask(blank)))
    hotspots = sorted(explain_latest(history.known_at(town.now), days).hotspots, key=lambda one: one.start)
    assert all(one.end <= following.start for one, following in pairwise(hotspots))
    for hotspot in hotspots:
        assert sum(cause.amount for cause in hotspot.causes) == pytest.approx(hotspot.excess)
        assert all(cause.low <= cause.amount <= cause.high for cause in hotspot.causes)
        assert all(cause.low >= 0 for cause in hotspot.causes if cause.kind == "event")
        assert all(cause.curve.sum() == pytest.approx(cause.amount, abs=1e-6) for cause in hotspot.causes)
