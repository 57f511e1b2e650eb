import csv
import json

import numpy as np
import pandas as pd
import pytest
import shapely
from support.browser import PHONE, opened
from support.trips import AT_HALL, AWAY, HALL, project_of, trip, write_polygons, write_trips

from letout.api.patterns import patterns, write_patterns
from letout.core.errors import InputError
from letout.readers.trips.counting import site_layout
from letout.readers.trips.sample import sample_trips

SUBURB = "-73.91,40.75"
MARKUP = '</script><img src=//example.invalid/x onerror=alert(1)><a href="x">%{x}</a>'
FORMULA = "=1+1"
FRIDAYS = pd.date_range("2024-03-01", periods=5, freq="7D")


@pytest.fixture(scope="module")
def districts(tmp_path_factory):
    strips = [shapely.box(west, 40.7, west + 0.04, 40.8) for west in (-74.01, -73.97, -73.93)]
    features = zip([{"name": name} for name in ("Sé", MARKUP, FORMULA)], strips, strict=True)
    return write_polygons(tmp_path_factory.mktemp("districts") / "districts.geojson", *features)


@pytest.fixture(scope="module")
def found(tmp_path_factory, districts):
    """Each Friday at 22:00, 20 trips leave the hall and 5 return. A concert sends 100 to the suburb, in the rain."""
    folder = tmp_path_factory.mktemp("town")
    nights = [day + pd.Timedelta(hours=22) for day in FRIDAYS]
    rows = [row for night in nights for row in [trip(night)] * 20 + [trip(night, AWAY, HALL)] * 5]
    write_trips(folder / "2024-03.csv", *rows, *[trip(nights[2], HALL, SUBURB)] * 100)
    (folder / "events.csv").write_text(
        "start,title,type\n2024-03-01 09:00,Talk,civic\n2024-03-15 19:00,Band,concert\n2024-03-31 09:00,Vote,civic\n"
    )
    days = (f"2024-03-{day:02},{20 * (day == 15)}\n" for day in range(1, 32))
    (folder / "weather.csv").write_text("time,precipitation_mm\n" + "".join(days))
    settings = (
        f'name = {json.dumps(MARKUP)}\ncalendars = ["events.csv"]\nweather = "weather.csv"\ntrips = "2024-03.csv"'
    )
    return patterns(project_of(folder, hall=AT_HALL + settings), districts=districts)


@pytest.fixture(scope="module")
def out(tmp_path_factory, found):
    return write_patterns(found, tmp_path_factory.mktemp("out"))[0].parent


def test_the_rhythm_is_the_mean_of_each_hour_of_the_week(found):
    assert len(found.rhythm) == 168
    assert found.rhythm.query("trips > 0").to_numpy().tolist() == [["Friday", 22, 225, 5, 45]]


def test_clusters_are_labelled_by_district_and_hotter_in_the_weather_that_brought_trips(found):
    clusters = found.clusters.query("end == 'pickup' and weekday == 'Friday'").set_index(["district", "weather"])
    rates = clusters["trips_per_hour"]
    assert rates.xs("any", level="weather").to_dict() == {"Sé": 40, MARKUP: 5}
    assert rates["Sé", "dry"] < 40 < rates["Sé", "rain"]
    assert clusters["heat"]["Sé", "any"] > clusters["heat"][MARKUP, "any"]
    assert set(found.methods["method"]) == {"random_swap", "kmeans", "hdbscan"}


def test_an_events_crowd_is_set_against_ordinary_nights(found):
    leaving = found.crowds.query("type == 'concert' and direction == 'to'")
    assert leaving[["district", "trips", "ordinary_trips"]].to_numpy().tolist() == [[FORMULA, 100, 0], [MARKUP, 20, 20]]


def test_nights_beyond_the_calendar_are_not_ordinary(tmp_path, districts):
    rows = [trip(day + pd.Timedelta(hours=22)) for day in FRIDAYS]
    write_trips(tmp_path / "2024-03.csv", *rows, *rows[-1:] * 50)
    (tmp_path / "events.csv").write_text("start,title,type\n2024-03-01 19:00,A,concert\n2024-03-15 19:00,B,concert\n")
    project = project_of(tmp_path, hall=AT_HALL + 'calendars = ["events.csv"]')
    crowds = patterns(project, tmp_path / "2024-03.csv", districts=districts).crowds
    assert crowds.query("type == 'concert' and direction == 'to'")["ordinary_trips"].tolist() == [1]


def test_the_exports_keep_names_as_text(out):
    with (out / "flows.csv").open(encoding="utf-8") as file:
        assert {row["trips"] for row in csv.DictReader(file)} == {"100", "25"}
    for path in out.glob("*.csv"):
        with path.open(encoding="utf-8") as file:
            assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)
    clusters, flows = (json.loads((out / f"{name}.geojson").read_bytes())["features"] for name in ("clusters", "flows"))
    assert {one["properties"]["district"] for one in clusters} == {"Sé", MARKUP, FORMULA}
    assert np.allclose(flows[0]["geometry"]["coordinates"][0], [-73.99, 40.75])


def test_the_page_works_offline_and_names_stay_text(out):
    with opened(out / "patterns.html") as visit:
        page = visit.page
        flows = page.locator("#flows-rows tr")
        assert visit.draw_charts() == 1
        assert page.locator("#clusters-rows td:first-child").all_inner_texts() == ["Sé", MARKUP]
        page.select_option("#clusters [name=weather]", label="Rain")
        assert float(page.inner_text("#clusters-rows td.number")) > 40
        assert flows.count() == 3
        page.fill("#flows [name=search]", "se > =1")
        assert flows.locator("td").all_inner_texts() == [f"Sé → {FORMULA}", "100", "44.4%"]
        page.fill("#flows [name=search]", "")
        page.fill("#flows [name=support]", "100")
        assert flows.count() == 2
        page.select_option("#crowds [name=kind]", "concert")
        assert "120 trips an event, over 1 event; 20 on an ordinary night" in visit.text
        page.evaluate("Plotly.Fx.hover('clusters-map', [{curveNumber: 4, pointNumber: 1}])")
        assert MARKUP in page.text_content("#clusters-map .hovertext")
        assert page.locator("img, .map .hoverlayer a").count() == 0
        page.set_viewport_size(PHONE)
        assert not visit.scrolls_sideways
    assert (visit.errors, visit.requests) == ([], [])


def test_when_trips_have_paths_then_flows_are_sequences_with_repeats_collapsed(tmp_path, districts):
    ways = [[-74, -73.99, -73.95, -73.95, -73.91]] * 6 + [[-73.91, -73.95]] * 3 + [[-74, -73.99], []]
    rows = (f'{1372636800 + n},"{[[east, 40.75] for east in way]}"' for n, way in enumerate(ways))
    path = write_trips(tmp_path / "porto.csv", *rows, header="TIMESTAMP,POLYLINE")
    flows = patterns(None, path, districts=districts).flows
    through = [("Sé", MARKUP), ("Sé", FORMULA), (MARKUP, FORMULA), ("Sé", MARKUP, FORMULA)]
    assert dict(zip(flows["districts"], flows["support"], strict=True)) == {
        **dict.fromkeys(through, 0.6),
        (FORMULA, MARKUP): 0.3,
    }


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("time,lon,lat", f"2024-03-01 22:00,{HALL}"),
        ("pickup_time,dropoff_time,PULocationID,DOLocationID", "2024-03-01 22:00,2024-03-01 22:10,4,7"),
    ],
    ids=["only pickups", "only zones"],
)
@pytest.mark.parametrize("trips", [1, 30])
def test_when_trips_are_few_or_say_little_then_the_page_is_still_written(tmp_path, header, row, trips):
    page = write_patterns(patterns(None, write_trips(tmp_path / "a.csv", *[row] * trips, header=header)), tmp_path)[0]
    assert f"Friday at 22:00, with {trips} trip" in page.read_text(encoding="utf-8")


def test_when_there_are_more_trips_than_the_sample_holds_then_its_weights_add_up_to_them_all(tmp_path):
    starts = pd.date_range("2024-03-01", periods=900, freq="min")
    paths = [
        write_trips(tmp_path / f"{n}.csv", *map(trip, part)) for n, part in enumerate((starts[:700], starts[700:]))
    ]
    project = project_of(tmp_path)
    sample = sample_trips(paths, site_layout(project.sites[0], project.settings.zone), [], most=100)
    trips = sample.everywhere.trips()
    assert (len(trips), trips["weight"].sum(), pd.concat(sample.pickups).sum()) == (100, 900, 900)


def test_when_a_file_has_no_usable_trip_then_the_error_says_so(tmp_path):
    for rows in ([], [trip("2024-03-01", "0,0", "0,0")]):
        with pytest.raises(InputError, match="holds no trips"):
            patterns(None, write_trips(tmp_path / "a.csv", *rows))
