"""Clusters, flows and the weekly rhythm of trips."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from letout.analysis.patterns.comparison import METHODS, Method
from letout.analysis.patterns.study import Patterns, study
from letout.api.project import Project
from letout.core.clock import local_time, zone_named
from letout.core.errors import InputError
from letout.core.records import Event
from letout.core.settings import Site
from letout.core.settings.places import ZoneFile
from letout.readers.polygons import read_zones
from letout.readers.trips.counting import site_layout
from letout.readers.trips.files import trip_files
from letout.readers.trips.options import amended
from letout.readers.trips.places import zone_file_beside
from letout.readers.trips.sample import sample_trips, trajectories
from letout.readers.weather import read_weather
from letout.report.patterns.exports import cluster_features, flow_features, flow_table
from letout.report.patterns.page import render_patterns
from letout.store.files import write_text
from letout.store.tables import write_csv
from letout.store.weather import stored_weather


def patterns(
    project: Project | None,
    trips: str | Path | Sequence[str | Path] = (),
    *,
    districts: str | Path | None = None,
    name_property: str | None = None,
    zone_file: str | Path | None = None,
    crs: str | None = None,
    weather: str | Path | None = None,
    timezone: str | None = None,
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    method: Method = "random_swap",
    min_support: float = 0.002,
) -> Patterns:
    """Study these trip files, or else the sites' own. A project adds its venues, time zone, weather and polygons."""
    if method not in METHODS:
        raise InputError(f'unknown method "{method}": choose from {", ".join(METHODS)}')
    if not 0 < min_support <= 1:
        raise InputError("the minimum support is a share of the trips: above 0 and at most 1, such as 0.01")
    zone = zone_named(timezone or (project.settings.timezone if project else "UTC"))
    polygons = zone_file and ZoneFile(path=Path(zone_file), name=name_property, crs=crs)
    sites = [
        amended(site, trips, columns, zone_file=polygons, day_first=day_first)
        for site in (project.sites if project else [Site(id="town", name="town")])
    ]
    files = trip_files(dict.fromkeys(location for site in sites for location in site.trips))
    if not files:
        raise InputError("no trip files: name them, as in `letout patterns trips/*.csv`, or set a site's trips")
    venues = [site for site in sites if site.has_place]
    layout = site_layout(next(site for site in sites if site.trips), zone)
    zones_at = next((site.zone_file for site in sites if site.zone_file), zone_file_beside(files[0]))
    zones = read_zones(zones_at) if zones_at else None
    labels = read_zones(ZoneFile(path=Path(districts), name=name_property, crs=crs)) if districts else zones
    skies = weather or next((site.weather for site in sites if isinstance(site.weather, Path)), None)
    if skies:
        observed = read_weather(Path(skies), zone, layout.day_first)
    else:
        observed = stored_weather(project.store, sites[0]) if project else None
    sample = sample_trips(files, layout, venues)
    if sample.has_instants and not (project or timezone):
        sample.notes.append("Hours are in UTC. For local hours, name the time zone with --timezone")
    return study(
        sample,
        trajectories(sample.files, layout),
        [(site, _events(project, site)) for site in venues if project],
        labels,
        zones or labels,
        observed,
        method,
        min_support,
    )


def write_patterns(found: Patterns, out: str | Path) -> list[Path]:
    """Write the page, and its tables as CSV and GeoJSON."""
    texts = {
        "patterns.html": render_patterns(found),
        "clusters.geojson": cluster_features(found),
        "flows.geojson": flow_features(found),
    }
    tables = {
        "clusters.csv": found.clusters,
        "cluster_methods.csv": found.methods,
        "flows.csv": flow_table(found),
        "rhythm.csv": found.rhythm,
        "crowds.csv": found.crowds,
    }
    for name, text in texts.items():
        write_text(Path(out, name), text)
    for name, table in tables.items():
        write_csv(Path(out, name), table)
    return [Path(out, name) for name in (*texts, *tables)]


def _events(project: Project, site: Site) -> Sequence[Event]:
    now = local_time(None, project.settings.zone)
    return project.events_at(site, now)
