import csv
import zipfile
from datetime import date, datetime
from zoneinfo import ZoneInfo

import icalendar
import pytest
from support.feeds import TABLES, write_feed
from support.forecasts import forecast_of, show

from letout.analysis.service.planner import plan_service
from letout.api.planning import write_plans
from letout.readers.gtfs import feed_timetable, read_feed

TRAM = {"vehicle_load": 100, "headway_minutes": 10}


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def calls(path, stop, route, direction, days):
    timetable = feed_timetable(read_feed(path), [stop], route, direction)
    return sorted(call for day in days for call in timetable.on(day))


def extra_times(plan):
    return [row.time.timestamp() for part in plan.events for row in part.departures for _ in range(row.vehicles)]


def test_when_a_title_is_a_formula_or_calendar_syntax_then_it_stays_text(tmp_path):
    title = '=HYPERLINK("x");\r\nEND:VEVENT'
    plan = plan_service(forecast_of(show(title, arriving=1500, event_id="e1"), service=TRAM))
    table, calendar = write_plans([plan], tmp_path)
    with table.open(encoding="utf-8", newline="") as file:
        written = list(csv.DictReader(file))
    assert list(written[0])[:6] == ["site", "event_id", "route", "direction", "time", "vehicles"]
    assert {row["title"] for row in written} == {f"'{title}"}
    assert [datetime.fromisoformat(row["time"]) for row in written] == [row.time for row in plan.events[0].departures]
    arrival, letout = icalendar.Calendar.from_ical(calendar.read_bytes()).walk("VEVENT")
    assert arrival.start == plan.events[0].departures[0].time
    assert "extra departures as they leave: =HYPERLINK" in letout["summary"]
    assert arrival["uid"] != letout["uid"]


def test_when_counts_are_daily_and_nothing_is_set_then_rows_have_a_day_and_no_vehicles(tmp_path):
    plan = plan_service(forecast_of(show(start="2025-06-12T14:00"), step="1D", spread=0))
    table, calendar = write_plans([plan], tmp_path)
    assert [(row["time"], row["vehicles"], row["extra_demand"]) for row in rows(table)] == [("2025-06-12", "", "1000")]
    assert icalendar.Calendar.from_ical(calendar.read_bytes()).walk("VEVENT")[0].start == date(2025, 6, 12)


def test_when_nothing_is_needed_then_the_files_are_written_empty(tmp_path):
    service = {"gtfs": write_feed(tmp_path / "feed.zip"), "stops": "Q", "vehicle_load": 100}
    table, _, feed = write_plans([plan_service(forecast_of(service=service))], tmp_path)
    assert table.read_text().startswith("site,event_id,") and rows(table) == []
    assert zipfile.ZipFile(feed).read("trips.txt").decode() == TABLES["trips.txt"]


@pytest.mark.parametrize("day", [date(2025, 6, 12), date(2025, 3, 8), date(2025, 11, 1)])
def test_when_the_exported_feed_is_read_then_it_has_the_regular_and_the_extra_calls(tmp_path, day):
    source = write_feed(tmp_path / "feed.zip", calendar_dates=None, stop_times=TABLES["stop_times.txt"].rstrip())
    service = {"gtfs": source, "stops": "Q", "vehicle_load": 100, "routes": {"route": 7, "direction": 0, "share": 1}}
    plan = plan_service(forecast_of(show(start=f"{day}T22:00"), service=service, origin=f"{day}T04:00"))
    exported = write_plans([plan], tmp_path / "out")[2]
    line = ("Q", "7", "0", [day])
    assert extra_times(plan)
    assert calls(exported, *line) == sorted(calls(source, *line) + extra_times(plan))
    added = zipfile.ZipFile(exported).read("trips.txt").decode().removeprefix(TABLES["trips.txt"])
    assert added.splitlines()[0] == f"r7,letout-{day:%Y%m%d},letout-{day:%Y%m%d}-1,Bay,0,"


@pytest.mark.parametrize(
    ("name", "day", "zone", "stop", "route", "direction"),
    [
        ("caltrain-2017-07-24.zip", date(2017, 8, 2), "America/Los_Angeles", "San Francisco Caltrain", "Local", "1"),
        ("nyc_subway_gtfs.zip", date(2025, 1, 7), "America/New_York", "235", "2", "0"),
    ],
)
def test_when_a_real_feed_is_exported_then_it_gains_just_the_extra_trips(
    real_data, tmp_path, name, day, zone, stop, route, direction
):
    source, zone = real_data / "gtfs" / name, ZoneInfo(zone)
    routes = {"route": route, "direction": direction, "share": 1}
    service = {"gtfs": source, "stops": stop, "vehicle_load": 600, "routes": routes}
    crowd = show(start=f"{day}T21:00", size=6000, zone=zone)
    plan = plan_service(forecast_of(crowd, service=service, origin=f"{day}T04:00", zone=zone))
    exported, line = write_plans([plan], tmp_path)[2], (stop, route, direction, [day])
    assert calls(exported, *line) == sorted(calls(source, *line) + extra_times(plan))
    assert zipfile.ZipFile(exported).read("shapes.txt") == zipfile.ZipFile(source).read("shapes.txt")
    # The subway runs all night, and Caltrain does not.
    assert bool(plan.events[0].late_finishes) == name.startswith("caltrain")


@pytest.mark.parametrize("cell", ["often", "trip_id"])
def test_when_a_feeds_cell_ends_in_a_nul_then_its_trip_is_still_copied(tmp_path, cell):
    source = write_feed(tmp_path / "feed.zip", trips=TABLES["trips.txt"].replace(cell, f"{cell}\0"))
    service = {"gtfs": source, "stops": "Q", "vehicle_load": 100, "routes": {"route": 7, "direction": 0, "share": 1}}
    plan = plan_service(forecast_of(show(start="2025-06-12T20:00"), service=service))
    line = ("Q", "7", "0", [date(2025, 6, 12)])
    assert extra_times(plan)
    assert calls(write_plans([plan], tmp_path / "out")[2], *line) == sorted(calls(source, *line) + extra_times(plan))
