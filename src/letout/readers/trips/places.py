"""Which trips start or end at which site."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from letout.core.errors import InputError
from letout.core.geography import Plane, metres_from
from letout.core.settings import Site
from letout.core.settings.places import DEFAULT_RADIUS_M, ZoneFile
from letout.readers.polygons import read_zones, zone_key
from letout.readers.trips.scan import Ends, TripFile

GRID = 1024


@dataclass(frozen=True)
class Area:
    outline: shapely.Geometry
    circle: tuple[float, float, float] | None = None  # longitude, latitude and radius: exact, inside the outline

    def holds(self, longitudes: np.ndarray, latitudes: np.ndarray) -> np.ndarray:
        if self.circle:
            return metres_from(*self.circle[:2], longitudes, latitudes) <= self.circle[2]
        shapely.prepare(self.outline)
        return shapely.intersects_xy(self.outline, longitudes, latitudes)


Place = Area | frozenset[str]


def place_in(file: TripFile, site: Site) -> Place:
    """The site in the terms that the file has: an area for coordinates, or else zones."""
    drawn = site.radius_m or site.box or site.polygon
    if site.zones and file.has_zones and not (drawn and file.has_points):
        return _zone_keys(site)
    area = site_area(site)
    if area is None:
        needs = "zone_file or radius_m, as the file has no zones" if site.zones else "latitude and longitude"
        raise InputError(f'{file.path}: site "{site.id}" has no place to count trips in. Give it {needs}')
    if not file.has_points:
        raise InputError(
            f'{file.path} has zones and no coordinates, so a radius or outline cannot find site "{site.id}" in it. '
            + _zones_to_use(site, area, file.path)
        )
    return area


def site_area(site: Site) -> Area | None:
    if site.box:
        return Area(shapely.box(*site.box))
    if isinstance(site.polygon, ZoneFile):
        return Area(shapely.union_all(read_zones(site.polygon).shapes))
    if site.polygon:
        return Area(shapely.make_valid(shapely.Polygon(site.polygon)))
    if site.zones and not site.radius_m:
        return Area(shapely.union_all(_zone_shapes(site, site.zone_file))) if site.zone_file else None
    if site.latitude is None or site.longitude is None:
        return None
    radius = site.radius_m or DEFAULT_RADIUS_M
    disc = shapely.Point(0, 0).buffer(radius * 1.02)
    outline = shapely.transform(disc, Plane(site.longitude, site.latitude).degrees)
    return Area(outline, (site.longitude, site.latitude, radius))


def _zone_shapes(site: Site, file: ZoneFile) -> np.ndarray:
    zones = read_zones(file)
    for zone in site.zones:
        if zone_key(zone) not in zones.positions:
            raise InputError(f'{file.path} has no zone "{zone}", which site "{site.id}" names. Check its id property')
    return zones.shapes[[zones.positions[zone_key(zone)] for zone in site.zones]]


def _zone_keys(site: Site) -> frozenset[str]:
    keys = {zone_key(zone) for zone in site.zones}
    if site.zone_file:
        zones = read_zones(site.zone_file)
        keys |= {zone_key(zones.ids[zones.positions[key]]) for key in keys if key in zones.positions}
    return frozenset(keys)


def _zones_to_use(site: Site, area: Area, trips: Path) -> str:
    file = site.zone_file or zone_file_beside(trips)
    if file is None:
        return (
            "Give the site zones = [...]. To be told which, name their polygons with zone_file or --zone-file "
            "(for New York, the TLC's taxi_zones.zip)"
        )
    zones = read_zones(file)
    shared = shapely.area(shapely.intersection(zones.shapes, area.outline)) / area.outline.area
    near = [at for at in np.argsort(-shared) if shared[at] >= 0.01]
    if not near:
        return f"Give the site zones = [...]; it lies in none of those of {file.path}"
    ids = ", ".join(zones.ids[at] if zones.ids[at].isdigit() else f'"{zones.ids[at]}"' for at in near)
    names = "; ".join(f"{zones.names[at]}, {shared[at]:.0%} of its area" for at in near)
    return f"Give the site zones = [{ids}] ({names})"


def zone_file_beside(trips: Path) -> ZoneFile | None:
    """The TLC's zones, where they were downloaded into the trips' folder."""
    path = trips.with_name("taxi_zones.zip")
    return ZoneFile(path=path) if path.exists() else None


class Matcher:
    """Finds the trips of many places at once. A coarse grid first discards the points that are near none."""

    def __init__(self, places: Sequence[Place]) -> None:
        self._zones = {at: place for at, place in enumerate(places) if not isinstance(place, Area)}
        self._areas = {at: place for at, place in enumerate(places) if isinstance(place, Area)}
        self._bounds = shapely.bounds([area.outline for area in self._areas.values()]).reshape(-1, 4)
        self._low, high = self._bounds[:, :2].min(axis=0, initial=180), self._bounds[:, 2:].max(axis=0, initial=-180)
        self._scale = (GRID - 4) / np.maximum(high - self._low, 1e-9)
        self._cells = np.column_stack([self._cell(self._bounds[:, side], side % 2) for side in range(4)])
        self._near = np.zeros((GRID, GRID), bool)
        for left, bottom, right, top in self._cells:
            self._near[left : right + 1, bottom : top + 1] = True

    def matches(self, ends: Ends) -> Iterator[tuple[int, np.ndarray]]:
        """Each place's position, and the rows that lie in it."""
        if self._zones:
            yield from self._in_zones(ends)
        if self._areas:
            yield from self._in_areas(ends)

    def _in_zones(self, ends: Ends) -> Iterator[tuple[int, np.ndarray]]:
        codes = {key: code for code, key in enumerate(ends.zone_keys)}
        order = np.argsort(ends.zone.astype(np.min_scalar_type(-len(codes) - 1)), kind="stable")
        starts = np.cumsum(np.bincount(ends.zone + 1, minlength=len(codes) + 1))
        for at, keys in self._zones.items():
            if rows := [order[starts[codes[key]] : starts[codes[key] + 1]] for key in keys if key in codes]:
                yield at, np.concatenate(rows)

    def _in_areas(self, ends: Ends) -> Iterator[tuple[int, np.ndarray]]:
        columns = self._cell(ends.longitude, 0)
        rows = np.flatnonzero(self._near.ravel().take(columns * GRID + self._cell(ends.latitude, 1)))
        rows = rows[np.argsort(columns[rows].astype(np.int16), kind="stable")]
        starts = np.searchsorted(columns[rows], np.arange(GRID + 1))
        latitudes = ends.latitude[rows]
        for (at, area), bounds, cells in zip(self._areas.items(), self._bounds, self._cells, strict=True):
            strip = slice(starts[cells[0]], starts[cells[2] + 1])
            boxed = rows[strip][(latitudes[strip] >= bounds[1]) & (latitudes[strip] <= bounds[3])]
            yield at, boxed[area.holds(ends.longitude[boxed], ends.latitude[boxed])]

    def _cell(self, degrees: np.ndarray, axis: int) -> np.ndarray:
        # The rim of the grid belongs to no place, and takes in all that lies beyond it. fmax sends NaN there too.
        cells = degrees * self._scale[axis]
        cells += 2 - self._low[axis] * self._scale[axis]
        return np.minimum(np.fmax(cells, 0, out=cells), GRID - 1, out=cells).astype(np.int32)
