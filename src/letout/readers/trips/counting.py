"""Pickups and drop-offs by site and slot, over many trip files."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from math import gcd
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.errors import InputError
from letout.core.progress import tracked
from letout.core.series import DAY, HOUR, Counts
from letout.core.settings import Settings, Site
from letout.core.settings.places import MINUTES_A_DAY
from letout.readers.headers import key
from letout.readers.trips.cache import TallyCache
from letout.readers.trips.columns import ENDS
from letout.readers.trips.coverage import within
from letout.readers.trips.files import trip_files
from letout.readers.trips.places import Place, place_in
from letout.readers.trips.scan import Layout, TripFile, open_trips
from letout.readers.trips.tally import Tally, tally_file
from letout.readers.trips.times import to_instants
from letout.store.root import Store

# Every zone's offset from UTC is a multiple of this, so steps of it fall whole into local slots.
GRAIN_MINUTES = 15


@dataclass(frozen=True, eq=False)
class TripCounts:
    table: pd.DataFrame  # site, time, pickups, dropoffs; NaN where no file covers the slot
    files: pd.DataFrame  # file, trips, read (false when the store had its counts)
    dropped: pd.DataFrame  # file, end (pickup, dropoff or both), reason, trips


def count_sites(settings: Settings, sites: Sequence[Site], store: Store, also: Sequence[Site] = ()) -> TripCounts:
    """Count each site's `trips`. A file that must be read is also tallied for those of `also` that name it."""
    named = {trips: trip_files(trips) for trips in {site.trips for site in sites}}
    tallies: dict[str, list[Tally]] = {site.id: [] for site in sites}
    originals: dict[tuple[str, str], Path] = {}
    files, dropped = [], []
    for path in tracked(list(dict.fromkeys(path for site in sites for path in named[site.trips])), "Counting trips"):
        wanting = [site for site in sites if path in named[site.trips]]
        found, read = _file_tallies(path, wanting, also, settings.zone, store)
        files.append((str(path), found[0].trips, read))
        for site, tally in zip(wanting, found, strict=True):
            original = originals.setdefault((site.id, tally.fingerprint), path)
            if original == path or not tally.counts:
                tallies[site.id].append(tally)
                dropped += [(str(path), *row) for row in tally.dropped]
            else:
                dropped.append((str(path), "both", f"the same trips as {original.name}", tally.trips))
    tables = [_by_slot(site, tallies[site.id], settings.zone) for site in sites]
    return TripCounts(
        pd.concat([table for table in tables if len(table)] or tables, ignore_index=True),
        pd.DataFrame(files, columns=["file", "trips", "read"]),
        pd.DataFrame(list(dict.fromkeys(dropped)), columns=["file", "end", "reason", "trips"]),
    )


def site_counts(settings: Settings, site: Site, store: Store) -> Counts:
    """The demand series of a site that names trip files: its pickups, unless `count_column` says dropoffs."""
    column = key(site.count_column or "pickups")
    if column not in ("pickups", "dropoffs"):
        raise InputError(f'site "{site.id}" counts trips, so its count_column must be "pickups" or "dropoffs"')
    others = [other for other in settings.sites.values() if other.trips and other.id != site.id]
    values = count_sites(settings, [site], store, others).table.set_index("time")[column]
    if values.isna().all():
        raise InputError(f'the trip files of site "{site.id}" hold no {column} with a time and a location')
    step = pd.Timedelta(minutes=site.slot_minutes)
    return Counts(values.loc[: values.last_valid_index()].rename("count"), step, step > HOUR)


def _file_tallies(
    path: Path, sites: list[Site], also: Sequence[Site], zone: ZoneInfo, store: Store
) -> tuple[list[Tally], bool]:
    cache = TallyCache(store, path, zone)
    with cache.lock:
        found = {site.id: tally for site in sites if (tally := cache.get(site))}
        lacking: dict[Layout, list[Site]] = {}
        for site in sites:
            if site.id not in found:
                lacking.setdefault(site_layout(site, zone), []).append(site)
        for layout, members in lacking.items():
            with open_trips(path, layout) as file:
                places = {site.id: (site, _place(file, site)) for site in members}
                for other in also:
                    # Another site's mistake is reported when that site is counted.
                    with suppress(InputError):
                        if site_layout(other, zone) == layout and path in trip_files(other.trips):
                            places[other.id] = (other, _place(file, other))
                counted, outlines = zip(*places.values(), strict=True)
                grain = pd.Timedelta(minutes=gcd(GRAIN_MINUTES, *(site.slot_minutes for site in counted)))
                made = tally_file(file, outlines, zone, grain)
            for site, tally in zip(counted, made, strict=True):
                cache.put(site, tally)
                found[site.id] = tally
    return [found[site.id] for site in sites], bool(lacking)


def site_layout(site: Site, zone: ZoneInfo) -> Layout:
    return Layout(zone, site.trip_columns, site.day_first)


def _place(file: TripFile, site: Site) -> Place:
    if not file.has_clock and site.slot_minutes < MINUTES_A_DAY:
        raise InputError(f"{file.path}: its trips have days but no times. Set slot_minutes = {MINUTES_A_DAY}")
    return place_in(file, site)


def _by_slot(site: Site, tallies: list[Tally], zone: ZoneInfo) -> pd.DataFrame:
    step = pd.Timedelta(minutes=site.slot_minutes)
    edges = [edge for tally in tallies for period in tally.coverage.periods for edge in period] or [pd.Timestamp(0)]
    slots, wall = _slots(min(edges), max(edges) + DAY, step, zone)
    columns = {}
    for end in ENDS:
        trips, measured = np.zeros(len(slots)), np.zeros(len(slots), bool)
        for tally in (tally for tally in tallies if end in tally.counts):
            rows = slots.searchsorted(tally.counts[end].index, side="right") - 1
            np.add.at(trips, rows, tally.counts[end].to_numpy())
            measured |= within(wall, [(first.floor(step), last) for first, last in tally.coverage.periods])
            if not tally.coverage.by_name:
                measured[rows] = True
        columns[f"{end}s"] = np.where(measured, trips, np.nan)
    table = pd.DataFrame({"site": site.id, "time": slots, **columns})
    return table.iloc[: np.flatnonzero(~np.isnan(np.fmax(*columns.values()))).max(initial=-1) + 1]


@lru_cache(maxsize=4)
def _slots(
    first: pd.Timestamp, last: pd.Timestamp, step: pd.Timedelta, zone: ZoneInfo
) -> tuple[pd.DatetimeIndex, pd.DatetimeIndex]:
    """The slots between two wall-clock times, and what the wall clock shows at each. Sites mostly share them."""
    start, stop = to_instants(pd.DatetimeIndex([first.floor(step), last]), zone, zone)
    slots = Counts(pd.Series([0.0], [start]), step, step > HOUR).slots(start, stop)
    return slots, slots.tz_localize(None)
