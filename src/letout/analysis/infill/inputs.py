"""Zones with their counts and posts: from tables and polygons, or from the sites of the settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import shapely

from letout.core.errors import InputError
from letout.core.series import Counts
from letout.core.settings import Settings, Site
from letout.core.settings.places import ZoneFile
from letout.features.intake import read_files
from letout.features.sources import feeds
from letout.readers.counts import read_counts
from letout.readers.polygons import read_zones
from letout.readers.tables import listed
from letout.readers.trips import site_counts
from letout.readers.trips.places import site_area
from letout.readers.zone_tables import check_cells, read_placed_posts, read_zone_counts
from letout.store.posts import stored_posts
from letout.store.root import Store
from letout.store.sources import Ledger


@dataclass(frozen=True, eq=False)
class ZoneInputs:
    ids: Sequence[str]
    shapes: np.ndarray  # in degrees
    counts: dict[str, Counts]  # of some of the zones, all at one step
    posts: pd.DataFrame | None  # time, zone, text
    asked: Sequence[str]  # those that the user named, and so wants however far out they lie
    unplaced: Sequence[str] = ()  # those with counts but no polygon

    def table(self, first_day: datetime | None, last_day: datetime | None, now: datetime, ahead: int) -> pd.DataFrame:
        """A row for each slot and a column for each zone, with only the counts that had ended by now."""
        if not self.counts:
            return pd.DataFrame(columns=self.ids, dtype=float)
        series = {zone: counts.before(now).values for zone, counts in self.counts.items()}
        grid = next(iter(self.counts.values()))
        start = max(filter(None, (min(values.index[0] for values in series.values()), first_day)))
        end = max(values.index[-1] for values in series.values()) + grid.step / 2
        end = min(end, last_day + timedelta(days=1)) if last_day else end
        measured = grid.slots(start, end)
        check_cells(len(measured) + ahead, len(self.ids))
        slots = grid.slots(start, end + (ahead + 1) * grid.step)[: len(measured) + ahead]
        table = pd.DataFrame({zone: values.reindex(measured) for zone, values in series.items()})
        return table.reindex(index=slots, columns=self.ids)


def from_tables(
    counts: Path, polygons: ZoneFile, posts: Path | None, zone: ZoneInfo, day_first: bool | None
) -> ZoneInputs:
    zones, series = read_zones(polygons), read_zone_counts(counts, zone, day_first)
    unplaced = [key for key in series if key not in zones.positions]
    if 2 * len(unplaced) > len(series):
        raise InputError(
            f"{counts}: names zones that {polygons.path} lacks, such as {listed(unplaced, 3)}; its ids are "
            f"{listed(zones.ids, 3)}. Choose its id property in infill.zone_file"
        )
    placed = {zones.ids[zones.positions[key]]: values for key, values in series.items() if key in zones.positions}
    talk = read_placed_posts(posts, zones, zone, day_first) if posts else None
    return ZoneInputs(zones.ids, zones.shapes, placed, talk, list(placed), unplaced)


def from_sites(settings: Settings, sites: Sequence[Site], store: Store, now: datetime) -> ZoneInputs:
    shapes, counts, posts = [], {}, []
    for site in sites:
        if (area := site_area(site)) is None:
            raise InputError(f'site "{site.id}" has no place, so it has no neighbours. Give it latitude and longitude')
        shapes.append(shapely.convex_hull(area.outline))
        if site.counts or site.trips:
            counts[site.id] = read_counts(site, settings.zone) if site.counts else site_counts(settings, site, store)
        if site.posts:
            ledger = Ledger(store, site.id, now)
            read_files(settings, site, ledger, False)
            for feed in (feed for feed in feeds(site, ledger) if feed.kind == "posts"):
                posts += [
                    (post.created_at, site.id, post.text) for _, post in stored_posts(ledger, feed.key, feed.name)
                ]
    kinds = {(counts[site.id].step, site.unit): site.id for site in sites if site.id in counts}
    if len(kinds) > 1:
        raise InputError(f"sites {listed(kinds.values())} differ in their step or unit. Choose alike ones with --site")
    talk = pd.DataFrame(posts, columns=["time", "zone", "text"]) if posts else None
    ids = [site.id for site in sites]
    return ZoneInputs(ids, np.array(shapes, object), counts, talk, ids)
