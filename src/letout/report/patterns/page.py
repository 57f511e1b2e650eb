"""patterns.html"""

from typing import Any

import numpy as np
import pandas as pd

from letout.analysis.patterns.comparison import METHODS
from letout.analysis.patterns.rhythm import ANY_WEATHER, WEEKDAYS
from letout.analysis.patterns.study import Patterns
from letout.core.settings import Site
from letout.readers.trips.places import site_area
from letout.report.page import render_page
from letout.report.patterns.ground import ground

MOST_FLOWS = 5000
METHOD_NAMES = {"random_swap": "Random Swap", "kmeans": "k-means", "hdbscan": "HDBSCAN"}


def render_patterns(found: Patterns) -> str:
    rhythm, flows = found.rhythm, found.flows.head(MOST_FLOWS)
    data = {
        "ground": ground(found),
        "clusters": _clusters(found),
        "flows": flows[["districts", "trips", "support"]].to_numpy().tolist(),
        "venues": [_venue(found, site) for site in found.sites if (found.crowds["site"] == site.id).any()],
    }
    return render_page(
        "patterns.html",
        "Trip patterns",
        found=found,
        data=data,
        weekdays=WEEKDAYS,
        trips=int(rhythm["trips"].sum()),
        busiest=rhythm.loc[rhythm["trips_per_hour"].idxmax()],
        heatmap=_heatmap(rhythm),
        weathers=list(found.clusters["weather"].unique()),
        method_names=METHOD_NAMES,
        methods=_method_means(found.methods),
        unlisted_flows=len(found.flows) - len(flows),
    )


def _heatmap(rhythm: pd.DataFrame) -> dict[str, Any]:
    trace = {
        "type": "heatmap",
        "z": rhythm["trips_per_hour"].to_numpy().reshape(7, 24).tolist(),
        "y": [weekday[:3] for weekday in WEEKDAYS],
        "zmin": 0,
        "colorscale": [[0, "#eef4f9"], [0.5, "#56b4e9"], [1, "#08306b"]],
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "xgap": 2,
        "ygap": 2,
        "hoverongaps": False,
        "hovertemplate": "%{y} %{x}:00<br>%{z:,.1f} trips an hour<extra></extra>",
    }
    plain = {"showgrid": False, "zeroline": False, "showline": False, "fixedrange": True}
    axes = {"xaxis": {**plain, "dtick": 3, "ticksuffix": ":00"}, "yaxis": {**plain, "autorange": "reversed"}}
    return {"data": [trace], "layout": {**axes, "margin": {"t": 4}}}


def _clusters(found: Patterns) -> dict[str, list[list[Any]]]:
    """By "end weekday hour": each cluster's x, y, radius and district, then its trips and heat in each weather."""
    table = found.clusters
    usual = table[table["weather"] == ANY_WEATHER]
    if usual.empty:
        return {}
    metres = found.town.plane.metres(usual[["longitude", "latitude"]].to_numpy()).round().tolist()
    by_weather = [
        rows[["trips_per_hour", "heat"]].to_numpy().tolist() for _, rows in table.groupby("weather", sort=False)
    ]
    clusters: dict[str, list[list[Any]]] = {}
    for at, row in enumerate(usual.itertuples()):
        when = "week" if pd.isna(row.hour) else f"{row.weekday} {row.hour}"
        district = None if pd.isna(row.district) else row.district
        cluster = [*metres[at], row.radius_m, district, [rows[at] for rows in by_weather]]
        clusters.setdefault(f"{row.end} {when}", []).append(cluster)
    return clusters


def _method_means(methods: pd.DataFrame) -> list[dict[str, Any]]:
    scores = methods.groupby("method")[["k", "silhouette", "error_m", "noise", "seconds"]].mean()
    return [{"method": method, **scores.loc[method]} for method in METHODS if method in scores.index]


def _venue(found: Patterns, site: Site) -> dict[str, Any]:
    area, districts = site_area(site), found.town.districts
    at = found.town.plane.metres(np.array(area.outline.centroid.coords[0])).round() if area and districts else None
    rows = found.crowds[found.crowds["site"] == site.id].drop(columns="site")
    return {"name": site.name, "at": at, "rows": rows.to_dict("records")}
