import json
import zipfile
from zoneinfo import ZoneInfo

import numpy as np
import pytest
import shapefile
import shapely
from pyproj import CRS, Transformer
from support.trips import write_polygons

from letout.core.errors import InputError
from letout.core.settings.places import ZoneFile
from letout.readers.polygons import read_zones
from letout.readers.zone_tables import read_placed_posts, read_zone_counts

NEW_YORK = ZoneInfo("America/New_York")
WEST, EAST = shapely.box(-74, 40.7, -73.98, 40.8), shapely.box(-73.98, 40.7, -73.96, 40.8)
IN_FEET = shapely.transform(WEST, Transformer.from_crs(4326, 2263, always_xy=True).transform, interleaved=False)
POINTS = np.array([[-73.99, 40.75], [-73.97, 40.75], [0, 0], [np.nan, np.nan]])


@pytest.fixture
def zones(tmp_path):
    features = ({"id": 7, "name": "Soho"}, WEST), ({"id": 8, "name": "Noho"}, EAST)
    return read_zones(ZoneFile(path=write_polygons(tmp_path / "zones.geojson", *features)))


def test_when_points_are_located_then_each_gets_its_zone_or_none(zones):
    assert (zones.ids, zones.names) == (("7", "8"), ("Soho", "Noho"))
    assert zones.locate(POINTS).tolist() == [0, 1, -1, -1]


def test_when_features_share_an_id_then_they_are_one_zone_and_shared_names_are_told_apart(tmp_path):
    rows = [{"id": zone, "name": "Island"} for zone in (1, 1, 2, 3)]
    shapes = WEST, EAST, shapely.box(1, 1, 2, 2), shapely.Point(3, 3)
    zones = read_zones(ZoneFile(path=write_polygons(tmp_path / "z.json", *zip(rows, shapes, strict=True))))
    assert zones.labels == ("Island (1)", "Island (2)")
    assert zones.locate(POINTS).tolist() == [0, 0, -1, -1]


def test_when_coordinates_are_projected_then_their_system_must_be_stated(tmp_path):
    bare = write_polygons(tmp_path / "bare.geojson", ({}, IN_FEET))
    with pytest.raises(InputError, match="State its coordinate system"):
        read_zones(ZoneFile(path=bare))
    stated = write_polygons(
        tmp_path / "stated.geojson", ({}, IN_FEET), crs={"properties": {"name": "urn:ogc:def:crs:EPSG::2263"}}
    )
    with shapefile.Writer(tmp_path / "layer") as layer:
        layer.field("NAME")
        layer.record("Sé")
        layer.shape(IN_FEET)
    (tmp_path / "layer.prj").write_text(CRS(2263).to_wkt("WKT1_ESRI"))
    with zipfile.ZipFile(tmp_path / "zipped.zip", "w") as archive:
        for part in tmp_path.glob("layer.*"):
            archive.write(part, f"folder/{part.name}")
    files = [ZoneFile(path=path) for path in (stated, tmp_path / "layer.shp", tmp_path / "zipped.zip")]
    for file in (ZoneFile(path=bare, crs=2263), *files):
        zones = read_zones(file)
        assert zones.centres[0] == pytest.approx([-73.99, 40.75])
    assert zones.names == ("Sé",)


def test_when_the_tlcs_zones_are_read_then_madison_square_garden_is_in_186(real_data):
    zones = read_zones(ZoneFile(path=real_data / "zones/taxi_zones.zip"))
    assert zones.ids[zones.locate(np.array([[-73.9934, 40.7505]]))[0]] == "186"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("z.geojson", "zone,name", "cannot be read as GeoJSON"),
        ("z.geojson", "[1]", "cannot be read as GeoJSON"),
        ("z.geojson", '{"type": "Point", "coordinates": [1, 2]}', "holds no polygons"),
        ("z.zip", "not an archive", "cannot be read as GeoJSON or a shapefile"),
        ("z.shp", "not a shapefile", "cannot be read as GeoJSON or a shapefile"),
    ],
)
def test_when_a_file_has_no_polygons_then_the_error_says_why(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_zones(ZoneFile(path=tmp_path / name))


def test_when_a_zone_is_spelled_two_ways_or_lacks_a_row_then_it_is_one_series_with_a_blank(tmp_path):
    rows = "00:00,7,1", "01:00,007,2", "02:00,7.0,3", "00:00,8,4", "02:00,8e+00,6"
    (path := tmp_path / "counts.csv").write_text("\n".join(["time,zone,count", *(f"2024-01-13 {row}" for row in rows)]))
    series = {zone: counts.values.fillna(-1).tolist() for zone, counts in read_zone_counts(path, NEW_YORK).items()}
    assert series == {"7": [1, 2, 3], "8": [4, -1, 6]}


def test_when_posts_have_a_zone_or_a_point_then_they_are_placed(tmp_path, zones):
    places = {"zone": "noho"}, {"coordinates": {"coordinates": [-73.99, 40.75]}}, {"latitude": 1, "longitude": 1}, {}
    posts = ({"id": n, "created_at": "2024-01-13T19:00:00Z", "text": "Hi", **place} for n, place in enumerate(places))
    (path := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, posts)))
    assert read_placed_posts(path, zones, NEW_YORK)["zone"].tolist() == ["8", "7"]
