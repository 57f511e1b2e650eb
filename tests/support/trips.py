"""Small trip files, polygons and settings."""

import json

import pandas as pd

from letout.api.project import load

HEADER = "pickup_datetime,dropoff_datetime,pickup_longitude,pickup_latitude,dropoff_longitude,dropoff_latitude"
HALL, AWAY = "-73.99,40.75", "-73.95,40.78"
AT_HALL = "longitude = -73.99\nlatitude = 40.75\n"


def trip(start, origin=HALL, destination=AWAY, minutes=10):
    start = pd.Timestamp(start)
    return f"{start},{start + pd.Timedelta(minutes=minutes)},{origin},{destination}"


def write_trips(path, *rows, header=HEADER):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([header, *rows]) + "\n", encoding="utf-8")
    return path


def project_of(folder, timezone="America/New_York", **sites):
    """Each keyword is a site's id, and its value the site's settings."""
    tables = "".join(f"[sites.{name}]\n{settings}\n" for name, settings in (sites or {"hall": AT_HALL}).items())
    (folder / "letout.toml").write_text(f'timezone = "{timezone}"\n{tables}', encoding="utf-8")
    return load(folder / "letout.toml", folder / ".letout")


def write_polygons(path, *features, **more):
    """Each feature is its properties and a Shapely geometry."""
    listed = [{"type": "Feature", "properties": row, "geometry": shape.__geo_interface__} for row, shape in features]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": listed, **more}), encoding="utf-8")
    return path
