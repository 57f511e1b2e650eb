import contextlib
import csv
import io
import zipfile
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.feeds import TABLES, write_feed

from letout.core.errors import InputError
from letout.readers.gtfs import feed_timetable, read_feed

THURSDAY, SUNDAY = date(2025, 6, 12), date(2025, 6, 15)


def times(path, day=THURSDAY, stops=("Q",), route="7", direction="0", **options):
    feed = read_feed(path)
    calls = sorted(feed_timetable(feed, stops, route, direction, **options).on(day))
    return [f"{datetime.fromtimestamp(call, feed.zone):%d %H:%M}" for call in calls]


@pytest.fixture
def feed(tmp_path):
    return write_feed(tmp_path / "feed.zip")


def test_when_a_trip_has_frequencies_then_it_repeats_until_just_before_their_end(feed):
    calls = times(feed)
    assert calls[:2] == ["12 18:10", "12 18:20"]
    assert calls[-2:] == ["13 00:00", "13 00:15"]
    assert len(calls) == 36 + 1


def test_when_a_date_is_an_exception_then_its_services_are_swapped(feed):
    assert times(feed, SUNDAY) == ["15 09:10"]
    assert times(feed, date(2025, 7, 4)) == ["04 09:10"]


@pytest.mark.parametrize("day", [date(2025, 3, 9), date(2025, 11, 2)])
def test_when_the_clocks_change_then_times_count_from_noon(feed, day):
    assert times(feed, day) == [f"{day:%d} 09:10"]


def test_when_a_stop_has_no_time_then_it_lies_between_its_neighbours(feed):
    assert times(feed, direction="1") == ["12 21:15"]


@pytest.mark.parametrize(
    "names", [{"stops": ["QS"]}, {"stops": ["quay"]}, {"stops": ["Q", "QS"]}, {"route": "r7"}, {"direction": "bay"}]
)
def test_when_things_are_named_another_way_then_the_calls_are_the_same(feed, names):
    assert times(feed, **names) == times(feed)


def test_when_ids_look_like_numbers_then_they_stay_text(tmp_path, feed):
    tables = {name.removesuffix(".txt"): text.replace("r7", "007") for name, text in TABLES.items()}
    assert times(write_feed(tmp_path / "zeros.zip", **tables), route="007") == times(feed)


def test_when_a_vehicle_calls_at_two_of_the_stops_then_it_counts_once(feed):
    assert times(feed, SUNDAY, stops=["H", "Q"]) == ["15 09:00"]


def test_when_a_trip_ends_at_the_stop_then_it_only_brings_people(feed):
    assert times(feed, SUNDAY, stops=["B"], boarding=False) == ["15 09:30"]
    with pytest.raises(InputError, match="share = 0"):
        times(feed, stops=["B"])


@pytest.mark.parametrize(
    ("changes", "day", "message"),
    [
        ({}, date(2026, 1, 1), "expired on 2025-12-31"),
        ({}, date(2024, 12, 31), "starts on 2025-01-01"),
        ({"feed_info": "feed_end_date\n20250601\n"}, THURSDAY, "expired on 2025-06-01"),
        ({"calendar_dates": "service_id,date,exception_type\nend,20261225,1\n"}, date(2026, 3, 1), "expired"),
        ({"calendar_dates": "service_id,date,exception_type\nend,20260101,1\n"}, date(2026, 1, 2), "on 2026-01-01"),
        ({"calendar": None}, date(2025, 7, 5), "expired on 2025-07-04"),
    ],
)
def test_when_the_feed_does_not_cover_a_day_then_that_is_an_error(tmp_path, changes, day, message):
    timetable = feed_timetable(read_feed(write_feed(tmp_path / "feed.zip", **changes)), ["Q"])
    with pytest.raises(InputError, match=message):
        timetable.require(day)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", " , "),
        lambda text: text + "\n,,,\n\n",
        lambda text: text.split("\n")[0].upper() + "\n" + "\n".join(reversed(text.split("\n")[1:])),
    ],
)
def test_when_the_feed_is_saved_untidily_then_the_calls_are_the_same(tmp_path, feed, resave):
    tables = {name.removesuffix(".txt"): resave(text) for name, text in TABLES.items()}
    assert times(write_feed(tmp_path / "untidy.zip", "google_transit/", **tables)) == times(feed)


def test_when_the_feed_is_a_folder_that_changes_then_it_is_read_again(tmp_path, feed):
    zipfile.ZipFile(feed).extractall(tmp_path / "feed")
    assert times(tmp_path / "feed") == times(feed)
    (tmp_path / "feed" / "frequencies.txt").unlink()
    assert times(tmp_path / "feed") == ["12 00:10", "13 00:15"]


@pytest.mark.parametrize(
    ("changes", "names", "message"),
    [
        ({}, {"stops": ["Quai"]}, 'did you mean "Quay"'),
        ({}, {"route": "8"}, r"Choose from r7 \(7\)"),
        ({}, {"direction": "north"}, r"0 \(Bay\), 1 \(Hill\)"),
        ({"stop_times": TABLES["stop_times.txt"].replace("often", "Often", 1)}, {}, 'row 2: trip "Often" is not in'),
        ({"calendar": TABLES["calendar.txt"].replace("week", "Week"), "calendar_dates": None}, {}, "has no dates"),
        ({"stop_times": None}, {}, "has no stop_times.txt"),
        ({"trips": TABLES["trips.txt"].replace(",", ";")}, {}, "trips.txt has no trip_id column"),
        ({"stop_times": TABLES["stop_times.txt"].replace("24:15:00", "12:15 AM")}, {}, "row 6: departure_time"),
        ({"calendar": TABLES["calendar.txt"].replace("20251231", "12/31/2025")}, {}, "row 2: end_date"),
        ({"frequencies": TABLES["frequencies.txt"].replace("600", "0")}, {}, "row 2: headway_secs"),
        ({"stops": TABLES["stops.txt"] + "Z,Quay,1,\nZN,Quay,0,Z\n"}, {"stops": ["Quay"]}, "choose from Q, Z"),
    ],
)
def test_when_something_is_wrong_then_the_message_names_it(tmp_path, changes, names, message):
    with pytest.raises(InputError, match=message):
        times(write_feed(tmp_path / "feed.zip", **changes), **names)


def test_when_the_download_was_cut_short_then_the_message_says_so(feed):
    feed.write_bytes(feed.read_bytes()[:300])
    with pytest.raises(InputError, match="not a whole zip"):
        read_feed(feed)


@given(st.sampled_from(sorted(TABLES)), st.integers(0, 400), st.integers(0, 400), st.text('09:,"\n-é', max_size=6))
def test_when_a_table_is_damaged_then_it_is_read_or_refused_cleanly(tmp_path_factory, name, start, length, noise):
    text = TABLES[name]
    start %= len(text)
    damaged = {name.removesuffix(".txt"): text[:start] + noise + text[start + length :]}
    with contextlib.suppress(InputError):
        assert len(times(write_feed(tmp_path_factory.mktemp("feed") / "feed.zip", **damaged))) < 30_000


@pytest.mark.parametrize(
    ("name", "day", "stop", "platform", "route", "direction", "service"),
    [
        ("nyc_subway_gtfs.zip", date(2024, 12, 25), "128", "128N", "1", "0", "Sunday"),
        ("nyc_subway_gtfs.zip", date(2025, 1, 7), "235", "235S", "2", "1", "Weekday"),
        ("caltrain-2017-07-24.zip", date(2017, 8, 2), "San Francisco Caltrain", "70012", "Bu-129", "1", "Weekday"),
        ("cairns_gtfs.zip", date(2014, 6, 9), "750001", "750001", "110-423", "0", "Sunday"),
    ],
)
def test_when_a_real_feed_is_read_then_its_calls_equal_a_plain_count(
    real_data, name, day, stop, platform, route, direction, service
):
    path = real_data / "gtfs" / name

    def rows(table):
        return csv.DictReader(io.TextIOWrapper(zipfile.ZipFile(path).open(table), "utf-8-sig"))

    trips = {
        trip["trip_id"]
        for trip in rows("trips.txt")
        if (trip["route_id"], trip["direction_id"]) == (route, direction) and service in trip["service_id"]
    }
    listed = [r["departure_time"] for r in rows("stop_times.txt") if r["trip_id"] in trips and r["stop_id"] == platform]
    expected = [f"{day.day + int(time[:2]) // 24:02} {int(time[:2]) % 24:02}:{time[3:5]}" for time in sorted(listed)]
    assert len(expected) > 5
    assert times(path, day, [stop], route, direction) == expected
