"""All the patterns of one sample of trips."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from letout.analysis.patterns import crowds
from letout.analysis.patterns.clusters import hourly_clusters
from letout.analysis.patterns.comparison import Method
from letout.analysis.patterns.districts import Town, degrees_of, town_of
from letout.analysis.patterns.flows import district_sequences, end_sequences, frequent_flows
from letout.analysis.patterns.rhythm import covered_hours, weather_by_hour, weekly_rhythm
from letout.core.records import Event
from letout.core.settings import Site
from letout.readers.polygons import Zones
from letout.readers.trips.columns import ENDS
from letout.readers.trips.sample import TripSample


@dataclass(frozen=True, eq=False)
class Patterns:
    rhythm: pd.DataFrame
    clusters: pd.DataFrame
    methods: pd.DataFrame
    flows: pd.DataFrame
    crowds: pd.DataFrame
    method: Method
    town: Town
    points: np.ndarray  # the sample's pickups and drop-offs, in degrees
    hours: pd.DatetimeIndex  # those that the files cover
    sites: tuple[Site, ...]
    has_paths: bool
    notes: tuple[str, ...]


def study(
    sample: TripSample,
    paths: Iterable[tuple[np.ndarray, np.ndarray]],
    venues: Sequence[tuple[Site, Sequence[Event]]],
    districts: Zones | None,
    zones: Zones | None,
    weather: pd.DataFrame | None,
    method: Method,
    min_support: float,
) -> Patterns:
    """`districts` label places, and `zones` are what the trips' zone ids stand for."""
    drawn = sample.everywhere.trips()
    town = town_of(drawn, districts, zones)
    trips, hours = town.placed(drawn), covered_hours(sample.periods)
    clusters, methods = hourly_clusters(trips, town, weather_by_hour(hours, weather), method)
    if sample.has_paths and town.districts:
        flows = frequent_flows(district_sequences(paths, town.districts), town.districts.labels, min_support)
    else:
        flows = frequent_flows(*end_sequences(trips), min_support)
    visits = [
        row
        for site, events in venues
        if site.id in sample.at_sites
        for row in crowds.crowds(site.id, town.placed(sample.at_sites[site.id].trips()), events, hours)
    ]
    points = np.vstack([degrees_of(trips, end) for end in ENDS])
    return Patterns(
        weekly_rhythm(pd.concat(sample.pickups), hours),
        clusters,
        methods,
        flows,
        pd.DataFrame(visits, columns=crowds.COLUMNS),
        method,
        town,
        points[~np.isnan(points[:, 0])],
        hours,
        tuple(site for site, _ in venues),
        sample.has_paths,
        (*dict.fromkeys(sample.notes), *_notes(drawn, trips, town, sample.everywhere.offered)),
    )


def _notes(drawn: pd.DataFrame, trips: pd.DataFrame, town: Town, total: int) -> Iterable[str]:
    if len(drawn) < total:
        yield f"Clusters come from a random {len(drawn):,} of the trips. The weekly rhythm counts them all"
    if town.districts is None:
        yield "These trips have zones and no coordinates. For maps and clusters, name the polygons with --zone-file"
    elif drawn["pickup_longitude"].isna().all():
        yield "These trips have zones and no coordinates, so each end lies at its zone's centre"
    elif trips["pickup_district"].isna().all():
        yield "No trip begins inside the districts. Check their file and its coordinate system"
    if far := sum((drawn[f"{end}_longitude"].notna() & trips[f"{end}_longitude"].isna()).sum() for end in ENDS):
        yield f"Left off the maps, as over {town.reach_m / 1000:.0f} km from the rest: {far:,} of the trips' ends"
