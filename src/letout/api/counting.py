"""Counts from raw trip files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from letout.api.project import Project
from letout.core.errors import InputError
from letout.readers.trips import TripCounts, count_sites
from letout.readers.trips.options import amended


def count(
    project: Project,
    trips: str | Path | Sequence[str | Path] = (),
    *,
    slot_minutes: int | None = None,
    columns: Mapping[str, str] | None = None,
    zone_file: str | Path | None = None,
    day_first: bool | None = None,
) -> TripCounts:
    """Pickups and drop-offs by site and slot, from these files or else from each site's own `trips`.

    The other arguments take the place of the sites' settings of the same name; `columns` is `trip_columns`.
    """
    sites = [
        amended(site, trips, columns, slot_minutes=slot_minutes, zone_file=zone_file, day_first=day_first)
        for site in project.sites
    ]
    sites = [site for site in sites if site.trips]
    if not sites:
        raise InputError("no trip files to count: name them, as in `letout count trips/*.csv`, or set a site's trips")
    return count_sites(project.settings, sites, project.store)
