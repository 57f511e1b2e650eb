import gzip
import json
import os

import numpy as np
import pandas as pd
import pytest
import shapely
from support.trips import AT_HALL, AWAY, HALL, HEADER, project_of, trip, write_polygons, write_trips

from letout.api.counting import count
from letout.core.clock import local_time
from letout.core.errors import InputError
from letout.simulation.trips import write_taxi_month

ENDS = ("pickup", "dropoff")


def busy(result, column="pickups", site=None):
    """The slots that have trips, by their wall-clock time."""
    rows = result.table[(result.table[column] > 0) & (result.table["site"] == site if site else True)]
    return dict(zip(rows["time"].dt.strftime("%Y-%m-%d %H:%M"), rows[column], strict=True))


def dropped(result):
    return {(row.end, row.reason): row.trips for row in result.dropped.itertuples()}


def by_pandas(times, inside):
    return pd.to_datetime(times[inside]).dt.floor("30min").dt.strftime("%Y-%m-%d %H:%M").value_counts().to_dict()


def within_radius(longitudes, latitudes, longitude, latitude, metres):
    def on_sphere(east, north):
        east, north = np.radians(east), np.radians(north)
        return np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]).T

    chords = np.linalg.norm(on_sphere(longitudes, latitudes) - on_sphere(longitude, latitude), axis=1)
    return 2 * 6_371_008.8 * np.arcsin(chords / 2) <= metres


def test_when_sites_are_circles_boxes_and_polygons_then_one_pass_equals_pandas(tmp_path):
    write_taxi_month(path := tmp_path / "yellow_tripdata_2015-01.csv", 20_000)
    corners = [[-73.99, 40.72], [-73.94, 40.73], [-73.97, 40.77]]
    write_polygons(tmp_path / "park.geojson", ({}, shapely.Polygon(corners)))
    project = project_of(
        tmp_path,
        circle=AT_HALL + "radius_m = 900",
        box="box = [-73.98, 40.73, -73.96, 40.75]",
        drawn=f"polygon = {corners}",
        filed='polygon = "park.geojson"',
    )
    result, trips = count(project, path), pd.read_csv(path)
    for end in ENDS:
        times, x, y = (trips[name] for name in (f"tpep_{end}_datetime", f"{end}_longitude", f"{end}_latitude"))
        triangle = shapely.contains_xy(shapely.Polygon(corners), x, y)
        places = {
            "circle": within_radius(x, y, -73.99, 40.75, 900),
            "box": x.between(-73.98, -73.96) & y.between(40.73, 40.75),
            "drawn": triangle,
            "filed": triangle,
        }
        for site, inside in places.items():
            assert busy(result, f"{end}s", site) == by_pandas(times, inside & (times < "2015-02")) != {}
    assert dropped(result) == {("pickup", "0,0 coordinates"): 400, ("dropoff", "0,0 coordinates"): 400}


@pytest.mark.filterwarnings("ignore:Length of header")
def test_when_any_tlc_sample_has_locations_then_its_counts_equal_pandas(tmp_path, real_data):
    folder, zones = real_data / "trips", list(range(1, 266, 2))
    project = project_of(tmp_path, city=f"longitude = -73.98\nlatitude = 40.73\nradius_m = 4000\nzones = {zones}")
    paths = [*folder.glob("tlc_schemas/*"), *folder.glob("*.parquet"), folder / "brooklynpickups_2015.csv"]
    located = 0
    for path in paths:
        trips = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, index_col=False)
        trips = trips.rename(columns=lambda name: name.strip().lower())
        month = path.stem.partition("tripdata_")[2]
        result = count(project, path)
        for end, side, short in (("pickup", "start", "pu|^"), ("dropoff", "end", "do")):
            times, points, zone = (
                trips.filter(regex=pattern)
                for pattern in (f"{end}_date", f"({end}|{side})_l(on|at)", f"({short})locationid")
            )
            if times.columns.empty:
                assert result.table[f"{end}s"].isna().all()
                continue
            times = times.iloc[:, 0].astype(str)
            inside = (
                zone.iloc[:, 0].isin(zones) if points.empty else within_radius(*points.T.values, -73.98, 40.73, 4000)
            )
            expected = by_pandas(times, inside & times.str.startswith(month))
            # The two passes of autumn's repeated hour share one wall-clock time.
            table = result.table.groupby(result.table["time"].dt.strftime("%Y-%m-%d %H:%M"))[f"{end}s"].sum()
            assert table[table > 0].to_dict() == expected, (path.name, end)
            located += bool(expected)
    assert len(paths) == 19
    assert located >= 24


def test_when_trips_are_portos_polylines_then_their_counts_equal_pandas(tmp_path, real_data):
    path = real_data / "trips/porto_1k.csv"
    result = count(project_of(tmp_path, "Europe/Lisbon", centre="longitude=-8.61\nlatitude=41.146\nradius_m=900"), path)
    trips = pd.read_csv(path, converters={"POLYLINE": json.loads})
    trips = trips[trips["POLYLINE"].map(len) > 0]
    for column, at, seconds in (("pickups", 0, 0), ("dropoffs", -1, 15 * (trips["POLYLINE"].map(len) - 1))):
        times = pd.to_datetime(trips["TIMESTAMP"] + seconds, unit="s", utc=True).dt.tz_convert("Europe/Lisbon")
        inside = within_radius(*np.array([points[at] for points in trips["POLYLINE"]]).T, -8.61, 41.146, 900)
        assert busy(result, column) == by_pandas(times, inside) != {}


def test_when_a_month_has_no_file_then_it_is_missing_and_quiet_slots_are_zero(tmp_path):
    write_trips(tmp_path / "trips/2024-01.csv", trip("2024-01-10 19:05"), trip("2024-01-31 23:55", AWAY, HALL))
    write_trips(tmp_path / "trips/2024-03.csv", trip("2024-03-05 08:00"))
    table = count(project_of(tmp_path), tmp_path / "trips").table
    months = table.groupby(table["time"].dt.month)[["pickups", "dropoffs"]]
    assert months.count().to_dict("list") == dict.fromkeys(["pickups", "dropoffs"], [31 * 48, 0, 31 * 48 - 2])  # noqa: RUF024
    assert months.sum().to_dict("list") == {"pickups": [1, 0, 1], "dropoffs": [0, 0, 0]}


def test_when_a_trip_ends_in_the_next_month_then_its_dropoff_counts_there(tmp_path):
    write_trips(tmp_path / "trips/2024-01.csv", trip("2024-01-31 23:55", AWAY, HALL))
    write_trips(tmp_path / "trips/2024-02.csv", trip("2024-02-01 00:01", AWAY, HALL))
    assert busy(count(project_of(tmp_path), tmp_path / "trips"), "dropoffs") == {"2024-02-01 00:00": 2}


def test_when_a_file_was_cut_short_then_the_rest_of_its_month_is_not_zero(tmp_path):
    starts = pd.date_range("2024-01-01", "2024-01-10 12:00", freq="20min")
    table = count(project_of(tmp_path), write_trips(tmp_path / "2024-01.csv", *map(trip, starts))).table
    assert str(table["time"].iloc[-1]) == "2024-01-10 12:00:00-05:00"


def test_when_rows_are_faulty_then_each_is_dropped_with_its_reason(tmp_path):
    rows = [trip("2024-01-10 19:05")] * 3 + [trip("2024-01-10 19:05", "0,0"), trip("2024-01-10 19:05", ",")]
    rows += [trip("2009-01-01 00:00"), f"soon,2024-01-10 19:15:00,{HALL},{AWAY}", "2024-01-10 19:05:00,cut"]
    result = count(project_of(tmp_path), write_trips(tmp_path / "taxi_2024-01.csv", *rows))
    assert busy(result) == {"2024-01-10 19:00": 3}
    assert dropped(result) == {
        ("both", "broken row"): 1,
        ("pickup", "no readable time"): 1,
        ("pickup", "no location"): 1,
        ("pickup", "0,0 coordinates"): 1,
        ("pickup", "outside the file's month"): 1,
        ("dropoff", "outside the file's month"): 1,
    }


def test_when_the_clocks_go_back_then_the_day_has_25_hours_and_keeps_its_trips(tmp_path):
    table = count(project_of(tmp_path), write_trips(tmp_path / "day.csv", *[trip("2024-11-03 01:10")] * 5)).table
    assert len(table) == 50
    assert table["pickups"][table["pickups"] > 0].tolist() == [3, 2]


@pytest.mark.parametrize(("minutes", "slot"), [(5, "19:35"), (60, "19:00"), (360, "18:00"), (1440, "00:00")])
def test_when_slots_have_another_length_then_they_follow_the_local_clock(tmp_path, minutes, slot):
    path = write_trips(tmp_path / "day.csv", f"2024-03-10T13:52:00Z,2024-03-10T14:00:00Z,{HALL},{AWAY}")
    assert busy(count(project_of(tmp_path, "Asia/Kathmandu"), path, slot_minutes=minutes)) == {f"2024-03-10 {slot}": 1}


@pytest.mark.parametrize(
    "time",
    [
        *("2024-01-25T19:35", "2024-01-25 19:35:10.250", "2024-01-26T00:35:00Z", "2024-01-25 19:35:00-05:00"),
        *("01/25/2024 07:35:00 PM", "25.01.2024 19:35", "1/25/24 19:35", "25 Jan 2024 19:35", "2024/01/25 19:35"),
        *("1706229300", "1706229300000", "45316.8125", "January 25, 2024 7:35 pm"),
    ],
)
def test_when_times_are_spelled_another_way_then_the_slot_is_the_same(tmp_path, time):
    path = write_trips(tmp_path / "day.csv", f'"{time}",{HALL}', header="Date/Time,Lon,Lat")
    assert busy(count(project_of(tmp_path), path)) == {"2024-01-25 19:30": 1}


def test_when_spellings_change_or_begin_far_down_the_file_then_they_are_read_right(tmp_path):
    rows = [f"2024-01-25 10:00:00,,{HALL},{AWAY}"] * 300
    for time in ("2024-01-25 07:35 PM", "2024-01-25 07:35:00 pm", "2024-01-26T00:35:00Z"):
        rows.append(f"{time},1706230800,{HALL},{HALL}")
    result = count(project_of(tmp_path), write_trips(tmp_path / "day.csv", *rows))
    assert busy(result) == {"2024-01-25 10:00": 300, "2024-01-25 19:30": 3}
    assert busy(result, "dropoffs") == {"2024-01-25 20:00": 3}


def test_when_one_date_lies_decades_from_the_rest_then_it_is_dropped(tmp_path):
    result = count(project_of(tmp_path), write_trips(tmp_path / "a.csv", *[trip("2024-01-25")] * 2, trip("2088-01-01")))
    assert (len(result.table), dropped(result)["pickup", "far from the file's other dates"]) == (48, 1)


def test_when_windows_saved_names_with_accents_then_they_match(tmp_path):
    (path := tmp_path / "day.csv").write_text("time,zone\n2024-01-25 19:35,Sé\n", encoding="cp1252")
    assert busy(count(project_of(tmp_path, old='zones = ["sé"]'), path)) == {"2024-01-25 19:30": 1}


def test_when_day_and_month_could_be_swapped_then_it_asks_which_is_first(tmp_path):
    project, path = (
        project_of(tmp_path),
        write_trips(tmp_path / "a.csv", f"01/02/2024 19:35,{HALL}", header="time,lon,lat"),
    )
    with pytest.raises(InputError, match="day or month first"):
        count(project, path)
    assert busy(count(project, path, day_first=True)) == {"2024-02-01 19:30": 1}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace(",", ";").replace(".", ",").encode(),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: text.upper().replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: ("Taxi trips, January\n\n" + text.replace("\n", "\n\n")).encode(),
    ],
    ids=["gzip", "semicolons", "utf-16", "windows", "title"],
)
def test_when_a_file_is_saved_another_way_then_the_counts_are_the_same(tmp_path, saved):
    (path := tmp_path / "it's [day].csv").write_bytes(saved(f"{HEADER}\n{trip('2024-01-25 19:35')}\n"))
    result = count(project_of(tmp_path), path)
    assert (busy(result), dropped(result)) == ({"2024-01-25 19:30": 1}, {})


def test_when_the_user_names_the_columns_then_any_table_is_read(tmp_path):
    path = write_trips(tmp_path / "bikes.csv", "2024-01-25 19:35,Soho", "2024-01-25 19:36,Noho", header="Began,Dock")
    project = project_of(tmp_path, dock='zones = ["SOHO"]')
    with pytest.raises(InputError, match=r"no column for pickup_time.*Began"):
        count(project, path)
    result = count(project, path, columns={"pickup_time": "Began", "pickup_zone": "Dock"})
    assert busy(result) == {"2024-01-25 19:30": 1}
    assert result.table["dropoffs"].isna().all()


def test_when_a_radius_is_asked_of_zones_then_the_error_names_the_zones_to_use(tmp_path):
    path = write_trips(tmp_path / "fhv.csv", "2024-01-25 19:35,7", header="pickup_datetime,PULocationID")
    polygons = write_polygons(
        tmp_path / "zones.geojson",
        ({"LocationID": 7, "zone": "Midtown"}, shapely.box(-74, 40.7, -73.98, 40.8)),
        ({"LocationID": 8, "zone": "Uptown"}, shapely.box(-73.96, 40.7, -73.9, 40.8)),
    )
    with pytest.raises(InputError, match=r"zones = \[7\] \(Midtown, 100%"):
        count(project_of(tmp_path), path, zone_file=polygons)
    by_name = project_of(tmp_path, hall='zones = ["Midtown"]\nzone_file = "zones.geojson"')
    for file in (path, write_trips(tmp_path / "points.csv", trip("2024-01-25 19:35"), trip("2024-01-25 19:35", AWAY))):
        assert busy(count(by_name, file)) == {"2024-01-25 19:30": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"PAR1 and no more", "cannot be read as trips"),
        (gzip.compress(f"{HEADER}\n{trip('2024-01-25')}\n".encode())[:-12], "cannot be read as trips"),
        (b"time,lon,lat\nteatime,-73.99,40.75\n", '"teatime" is not a time'),
        (b"time,lon,lat\n2024-01-25,-73.99,40.75\n", "days but no times"),
        (b"time,fare\n2024-01-25 19:00,12\n", "no column for pickup_longitude"),
        (b"time,lon,lat\n2024-01-25 19:00,987000,212000\n", '"987000" is not a longitude'),
        (b"time,lon,lat\n2024-01-25 19:00,(73.99),40.75\n", "is not a longitude"),
        (b"stop_id,time_period_start,total_entries\n", "Name it as a site's counts"),
        (b'time,zone\n"2024-01-25 19:00,7\n2024-01-25 19:00,7\n', "line 2: a quotation mark is never closed"),
        (b"time,zone\n" + b"2024-01-25 19:00,7\n" * 6000 + b"2024-01-25 19:00,S\xe9\n", "line 6002: is not UTF-8"),
    ],
    ids=["empty", "parquet", "gzip", "times", "days", "places", "feet", "brackets", "tides", "quote", "encoding"],
)
def test_when_a_file_cannot_be_counted_then_the_error_names_it_and_the_cause(tmp_path, content, message):
    (path := tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.csv.*{message}"):
        count(project_of(tmp_path, hall=AT_HALL + "radius_m = 300\nzones = [7]"), path)


class TestASiteThatNamesTripFiles:
    @pytest.fixture
    def project(self, tmp_path):
        write_trips(tmp_path / "trips/2024-01.csv", trip("2024-01-10 19:05"))
        far = "longitude = -73.95\nlatitude = 40.78\n"
        return project_of(tmp_path, hall=AT_HALL + 'trips = "trips"', away=far + 'trips = "trips/*.csv"')

    def test_then_only_new_or_changed_files_are_read(self, tmp_path, project):
        assert count(project).files["read"].tolist() == [True]
        february = write_trips(tmp_path / "trips/2024-02.csv", trip("2024-02-02 10:00"))
        assert count(project).files["read"].tolist() == [False, True]
        write_trips(february, trip("2024-02-02 10:00"), trip("2024-02-02 10:01"))
        result = count(project)
        assert result.files["read"].tolist() == [False, True]
        assert busy(result) == {"2024-01-10 19:00": 1, "2024-02-02 10:00": 2}
        assert count(project).table.equals(result.table)
        february.unlink()
        assert busy(count(project)) == {"2024-01-10 19:00": 1}

    def test_then_a_file_rewritten_with_its_old_size_and_date_is_read_again(self, tmp_path, project):
        count(project)
        before = (path := tmp_path / "trips/2024-01.csv").stat()
        write_trips(path, trip("2024-01-11 19:05"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert busy(count(project)) == {"2024-01-11 19:00": 1}

    def test_then_a_copy_in_any_format_is_not_counted_twice(self, tmp_path, project):
        original = tmp_path / "trips/2024-01.csv"
        (tmp_path / "trips/copy.csv.gz").write_bytes(gzip.compress(original.read_bytes()))
        pd.read_csv(original, parse_dates=[0, 1]).to_parquet(tmp_path / "trips/copy.parquet")
        result = count(project)
        assert busy(result) == {"2024-01-10 19:00": 1}
        assert result.dropped["reason"].tolist() == ["the same trips as 2024-01.csv"] * 2

    def test_then_a_moved_site_is_counted_afresh(self, tmp_path, project):
        count(project)
        assert busy(count(project_of(tmp_path, hall='box = [1, 1, 2, 2]\ntrips = "trips"'))) == {}

    def test_then_its_history_is_its_pickups_and_one_pass_serves_the_other_sites(self, project):
        history = project.history(project.sites[0], local_time("2024-03-01", project.settings.zone))
        assert (history.counts.values.sum(), len(history.counts.values)) == (1, 31 * 48)
        assert not count(project).files["read"].any()


def test_when_the_command_runs_then_it_writes_counts_and_says_what_was_dropped(tmp_path, letout):
    project_of(tmp_path)
    write_trips(tmp_path / "trips/2024-01.csv", trip("2024-01-01 00:05"), trip("2024-01-01 00:05", "0,0"))
    done = letout("count", "trips/")
    assert "dropped 1 pickup: 0,0 coordinates" in done.stdout
    lines = (tmp_path / "out/counts.csv").read_text().splitlines()
    assert lines[:2] == ["site,time,pickups,dropoffs", "hall,2024-01-01T00:00:00-05:00,1,0"]
    failed = letout("count", "nowhere.csv")
    assert (failed.returncode, len(failed.stderr.splitlines())) == (2, 1)
