"""Clusters and flows for a GIS or a spreadsheet."""

import json
from collections.abc import Iterable

import pandas as pd

from letout.analysis.patterns.rhythm import ANY_WEATHER
from letout.analysis.patterns.study import Patterns


def flow_table(found: Patterns) -> pd.DataFrame:
    steps = found.flows["districts"]
    table = {"sequence": steps.map(" > ".join), "length": steps.map(len)}
    return pd.DataFrame({**table, "trips": found.flows["trips"], "support": found.flows["support"].round(5)})


def cluster_features(found: Patterns) -> str:
    clusters = found.clusters[found.clusters["weather"] == ANY_WEATHER]
    points = (
        {"type": "Point", "coordinates": pair} for pair in clusters[["longitude", "latitude"]].to_numpy().tolist()
    )
    return _collection(points, clusters.drop(columns=["longitude", "latitude", "weather"]))


def flow_features(found: Patterns) -> str:
    """Lines through the districts' centres. Without polygons there are none."""
    districts = found.town.districts
    if districts is None:
        return _collection([], pd.DataFrame())
    centres = dict(zip(districts.labels, districts.centres.round(6).tolist(), strict=True))
    routes = ([centres[name] for name in names] for names in found.flows["districts"])
    return _collection(({"type": "LineString", "coordinates": route} for route in routes), flow_table(found))


def _collection(geometries: Iterable[object], properties: pd.DataFrame) -> str:
    rows = json.loads(properties.to_json(orient="records"))
    features = [
        {"type": "Feature", "geometry": geometry, "properties": row}
        for geometry, row in zip(geometries, rows, strict=True)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False) + "\n"
