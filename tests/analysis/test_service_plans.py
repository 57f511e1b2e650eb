import json
from dataclasses import asdict
from datetime import timedelta
from itertools import pairwise

import numpy as np
import pytest
from pydantic import ValidationError
from support.feeds import TABLES, write_feed
from support.forecasts import at, forecast_of, show

from letout.analysis.service.actions import Action, action_changes, actions
from letout.analysis.service.planner import plan_service
from letout.core.errors import InputError
from letout.core.settings.service import ServiceSettings

TRAM = {"vehicle_load": 100, "headway_minutes": 10}


def planned(*shows, service=TRAM, **options):
    return plan_service(forecast_of(*shows or [show()], service=service, **options))


def vehicles(part, **where):
    return sum(row.vehicles for row in part.departures if all(getattr(row, k) == v for k, v in where.items()))


def longest_waits(forecast, part):
    """Replay the tram's night minute by minute, apart from the planner's own queues."""
    come = np.cumsum(np.repeat(forecast.paths / 30, 30, axis=1), axis=1)
    places = np.zeros(come.shape[1])
    places[9::10] = 100
    for row in part.departures:
        places[(row.time - forecast.origin) // timedelta(minutes=1) - 1] += 100 * row.vehicles
    gone = np.zeros_like(come)
    for minute in range(1, come.shape[1]):
        gone[:, minute] = np.minimum(come[:, minute], gone[:, minute - 1] + places[minute])
    minutes = np.arange(come.shape[1])
    return np.array([(np.searchsorted(g, c - 1e-6) - minutes + 1).max() for c, g in zip(come, gone, strict=True)])


def test_when_a_plan_is_replayed_on_new_futures_then_waits_keep_to_the_limit_about_as_often_as_promised():
    (part,) = planned(paths=1000).events
    kept = np.mean(longest_waits(forecast_of(show(), paths=1000, seed=1), part) <= 15)
    assert part.chance >= 0.9 > part.chance_without
    assert 0.86 <= kept <= 0.95


def test_when_the_agency_asks_for_more_then_it_takes_more_departures():
    usual, surer, quicker = (
        planned(service=TRAM | change).events[0].vehicles
        for change in ({}, {"confidence": 0.99}, {"max_wait_minutes": 10})
    )
    assert surer > usual < quicker


def test_when_regular_service_has_room_then_nothing_is_added():
    plan = planned(show(size=100))
    assert (plan.events[0].departures, plan.events[0].chance, actions(plan)) == ((), 1, [])


def test_when_the_headway_is_longer_than_the_limit_then_ordinary_riders_add_no_departure():
    assert planned(show(size=5), service=TRAM | {"headway_minutes": 40}).events[0].departures == ()


def test_when_routes_have_shares_then_each_phase_follows_its_own():
    routes = [
        {"route": "7", "direction": "out", "share": 0.8, "arrival_share": 0},
        {"route": "7", "direction": "in", "share": 0.2, "arrival_share": 1},
    ]
    (part,) = planned(show(size=3000, arriving=2000), service=TRAM | {"routes": routes}).events
    assert vehicles(part, direction="out", phase="arrival") == 0 < vehicles(part, direction="in", phase="arrival")
    assert vehicles(part, direction="out", phase="letout") > 4 * vehicles(part, direction="in", phase="letout")
    assert part.chance >= 0.9


def test_when_two_crowds_meet_then_they_share_one_queue():
    first, second = show("First", size=300), show("Second", "2025-06-12T20:15", size=300)
    assert [planned(each, spread=0).events[0].vehicles for each in (first, second)] == [0, 0]
    assert sum(part.vehicles for part in planned(first, second, spread=0).events) > 0


def test_when_a_day_has_two_shows_then_each_gets_its_own_departures():
    matinee, evening = planned(show("Matinee", "2025-06-12T13:00"), show("Evening")).events
    assert matinee.departures[-1].time < at("2025-06-12T18:00") < at("2025-06-12T22:00") < evening.departures[0].time


def test_when_the_plan_is_made_during_the_let_out_then_no_departure_is_in_the_past():
    (part,) = planned(show(size=3000), origin="2025-06-12T23:12").events
    assert part.departures[0].time > at("2025-06-12T23:12")


def test_when_spare_vehicles_are_too_few_then_the_plan_keeps_to_them_and_says_so():
    (part,) = planned(show(size=3000), service=TRAM | {"spare_vehicles": 2, "round_trip_minutes": 45}).events
    times = [row.time for row in part.departures for _ in range(row.vehicles)]
    assert len(times) > 2
    assert all(later - earlier >= timedelta(minutes=45) for earlier, later in zip(times, times[2:], strict=False))
    assert part.chance < 0.9
    assert "Too few spare vehicles" in part.warnings[0]


@pytest.mark.parametrize(("own", "most"), [({}, 3), ({"spare_vehicles": 2}, 5)])
def test_when_routes_share_spare_vehicles_then_together_they_keep_to_them(own, most):
    routes = [{"route": "A", "share": 0.5}, {"route": "B", "share": 0.5} | own]
    (part,) = planned(show(size=5000), service=TRAM | {"spare_vehicles": 3, "routes": routes}).events
    assert part.vehicles == part.fleet == most
    assert vehicles(part, route="A") > 0 < vehicles(part, route="B")


def test_when_there_are_enough_spare_vehicles_then_the_plan_is_as_with_no_limit():
    assert planned(service=TRAM | {"spare_vehicles": 50}).events == planned().events


def test_when_the_crowd_may_miss_the_last_departure_then_the_late_finish_is_shown_and_served():
    plan = planned(service=TRAM | {"first_departure": "5:30", "last_departure": "23:30"})
    (case,) = plan.events[0].late_finishes
    assert case.last_departure == at("2025-06-12T23:30")
    assert 0.3 < case.chance < 1
    assert case.vehicles == np.ceil(case.people / 100) > 2
    assert plan.events[0].departures[-1].time > case.last_departure
    assert "after the last regular departure (23:30)" in actions(plan)[0].text


@pytest.mark.parametrize("hours", [{}, {"last_departure": "25:30"}])
def test_when_service_outlasts_the_crowd_then_there_is_no_warning(hours):
    assert planned(service=TRAM | hours).events[0].late_finishes == ()


def test_when_the_clocks_go_back_during_the_let_out_then_departures_stay_in_order():
    (part,) = planned(show(start="2025-11-01T23:00", size=3000), origin="2025-11-01T04:00", days=2).events
    assert {row.time.utcoffset() for row in part.departures} == {timedelta(hours=-4), timedelta(hours=-5)}
    assert all(0 < b.time.timestamp() - a.time.timestamp() <= 1800 for a, b in pairwise(part.departures))


def test_when_a_feed_gives_the_timetable_then_it_plans_as_the_same_headway_does(tmp_path):
    feed = {"gtfs": write_feed(tmp_path / "feed.zip"), "stops": "Quay", "vehicle_load": 100}
    (part,) = planned(show(hours=1), service=feed | {"routes": {"route": 7, "direction": 0, "share": 1}}).events
    assert part.vehicles == planned(show(hours=1)).events[0].vehicles > 0


@pytest.mark.parametrize("origin", ["2025-12-30T04:00", "2026-01-02T04:00"])
def test_when_the_feed_has_expired_by_the_event_then_that_is_an_error(tmp_path, origin):
    feed = {"gtfs": write_feed(tmp_path / "feed.zip"), "stops": "Q", "vehicle_load": 100}
    with pytest.raises(InputError, match="expired on 2025-12-31"):
        planned(show(start="2026-01-02T20:00"), service=feed, origin=origin, days=5)


def test_when_the_small_hours_belong_to_the_day_after_the_feed_ends_then_that_is_an_error(tmp_path):
    feed = {"gtfs": write_feed(tmp_path / "feed.zip", frequencies=None), "stops": "Q", "vehicle_load": 100}
    with pytest.raises(InputError, match="no timetable for 2026-01-01"):
        planned(show(start="2025-12-31T21:00"), service=feed, origin="2025-12-31T04:00")


def test_when_counts_are_taxi_pickups_then_each_slot_gets_cabs():
    forecast = forecast_of(show(size=300), unit="Taxi pickups")
    plan = plan_service(forecast)
    assert plan.kind == "cabs"
    impact = forecast.impacts[0]
    for row in plan.events[0].departures:
        extra = impact.paths[:, forecast.table.index.get_loc(row.time) - impact.slots.start]
        assert np.mean(extra <= row.vehicles + 0.5) >= 0.9 > np.mean(extra < row.vehicles - 0.5)
    assert f"with {max(row.vehicles for row in plan.events[0].departures)} in the rush from" in actions(plan)[0].text


def test_when_spare_cabs_are_too_few_then_the_plan_says_so():
    (part,) = planned(service={"spare_vehicles": 20, "round_trip_minutes": 15}, unit="pickups").events
    assert max(row.vehicles for row in part.departures) == 40
    assert "Too few spare cabs" in part.warnings[0]


@pytest.mark.parametrize("unit", ["taxi pickups", "cars"])
def test_when_departures_are_asked_of_vehicle_counts_then_riders_per_count_must_be_set(unit):
    with pytest.raises(InputError, match="riders_per_count"):
        planned(unit=unit)
    doubled = planned(show(size=500), service=TRAM | {"riders_per_count": 2}, unit=unit, ordinary=20)
    assert doubled.events[0].departures == planned().events[0].departures
    assert "taken as 2 riders" in doubled.notes[0]


@pytest.mark.parametrize(("service", "missing"), [(None, "vehicle_load and"), ({"vehicle_load": 9}, "set headway")])
def test_when_settings_are_missing_then_the_plan_gives_the_demand_and_says_what_to_set(service, missing):
    plan = planned(service=service)
    assert {row.vehicles for row in plan.events[0].departures} == {None}
    assert sum(row.extra_demand for row in plan.events[0].departures) == pytest.approx(1000, rel=0.1)
    assert missing in plan.notes[0]
    assert "[sites.quay.service]" in plan.notes[0]


def test_when_counts_are_daily_then_departures_are_for_the_day():
    service = {"vehicle_load": 300, "spare_vehicles": 2}
    (part,) = planned(show(start="2025-06-13T14:00"), service=service, step="1D", days=3, spread=0).events
    assert [(row.time, row.phase, row.vehicles) for row in part.departures] == [(at("2025-06-13"), "day", 4)]
    assert "needs at least 4 and has 2" in part.warnings[0]


@pytest.mark.parametrize(
    ("service", "message"),
    [
        ({"routes": [{"route": "A", "share": 0.7}, {"route": "B", "share": 0.7}]}, "add up to 1.4"),
        ({"routes": [{"route": "A", "share": 0.1}] * 2}, "listed twice"),
        ({"gtfs": "feed.zip", "headway_minutes": 5}, "keep one"),
        ({"last_departure": "late"}, "not a time of day"),
    ],
)
def test_when_settings_make_no_sense_then_they_are_refused(service, message):
    with pytest.raises(ValidationError, match=message):
        ServiceSettings.model_validate(service)


def test_when_only_time_and_the_sample_paths_change_then_there_is_no_alert():
    before = [Action(**json.loads(json.dumps(asdict(action)))) for action in actions(planned(show(size=3000)))]
    for origin in ("2025-06-12T15:00", "2025-06-12T23:10"):
        assert action_changes(before, actions(planned(show(size=3000), origin=origin, seed=2)), at(origin)) == []
    assert action_changes(before, [], at("2025-06-13T04:00")) == []


@pytest.mark.parametrize(
    ("after", "news"),
    [
        (show(start="2025-06-12T21:00"), ["Changed"]),
        (show(size=3000), ["Changed"]),
        (show("Another"), ["New", "No longer needed"]),
    ],
)
def test_when_the_plan_really_changes_then_the_alert_says_how(after, news):
    changes = action_changes(actions(planned()), actions(planned(after)), at("2025-06-12T12:00"))
    assert [change.split(":")[0] for change in changes] == news


def test_when_the_forecast_ends_before_the_let_out_then_the_plan_does_not_call_regular_service_enough():
    (action,) = actions(planned(origin="2025-06-11T21:00"))
    assert "The forecast ends before this crowd has left" in action.text


def test_when_an_event_runs_for_several_days_then_each_day_is_compared_with_itself():
    days = [show("Fair", f"2025-06-{day}T20:00") for day in (12, 13)]
    before, after = planned(*days, days=2), planned(days[1], origin="2025-06-13T04:00")
    assert action_changes(actions(before), actions(after), at("2025-06-13T04:00")) == []


def test_when_a_trip_has_no_dates_then_the_plan_says_that_it_is_left_out(tmp_path):
    path = write_feed(tmp_path / "feed.zip", trips=TABLES["trips.txt"].replace("week,last", "Week,last"))
    plan = planned(show(), service={"gtfs": path, "stops": "Q", "vehicle_load": 100})
    assert "feed.zip gives no dates for service Week, so those trips are left out." in plan.notes


def test_when_a_frequency_names_no_trip_then_that_is_an_error_and_not_less_service(tmp_path):
    path = write_feed(tmp_path / "feed.zip", frequencies=TABLES["frequencies.txt"].replace("often", "Often"))
    with pytest.raises(InputError, match=r'frequencies\.txt, row 2: trip "Often" is not in trips\.txt'):
        planned(show(), service={"gtfs": path, "stops": "Q", "vehicle_load": 100})
