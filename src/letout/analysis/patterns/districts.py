"""The district of each trip's ends, and areas to stand in where the user has no polygons."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from letout.analysis.patterns.kmeans import kmeans
from letout.core.geography import Plane
from letout.readers.polygons import Zones
from letout.readers.trips.columns import ENDS

AREAS = 24
NEAR_M = 50_000
_WINDS = ("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")


def degrees_of(trips: pd.DataFrame, end: str) -> np.ndarray:
    return trips[[f"{end}_longitude", f"{end}_latitude"]].to_numpy()


@dataclass(frozen=True, eq=False)
class Town:
    """Where the trips are. A point far beyond it is a faulty fix, which would take a cluster for itself."""

    plane: Plane
    reach_m: float
    districts: Zones | None
    zones: Zones | None

    def placed(self, trips: pd.DataFrame) -> pd.DataFrame:
        """The trips with a district for each end. An end with only a zone lies at the zone's centre."""
        trips = trips.copy()
        for end in ENDS:
            degrees = _located(trips, end, self.zones)
            degrees[np.hypot(*self.plane.metres(degrees).T) > self.reach_m] = np.nan
            trips[[f"{end}_longitude", f"{end}_latitude"]] = degrees
            zones = trips[f"{end}_zone"]
            trips[f"{end}_district"] = self.names_at(degrees) if self.districts else zones.where(zones != "")
        return trips

    def names_at(self, degrees: np.ndarray) -> np.ndarray:
        assert self.districts
        return np.array([*self.districts.labels, None], object)[self.districts.locate(degrees)]


def town_of(trips: pd.DataFrame, districts: Zones | None, zones: Zones | None) -> Town:
    degrees = np.vstack([_located(trips, end, zones) for end in ENDS])
    degrees = degrees[~np.isnan(degrees[:, 0])]
    if not len(degrees):
        return Town(Plane(0, 0), 0, None, None)
    plane = Plane.around(degrees)
    points = plane.metres(degrees[:: 1 + len(degrees) // 10_000])
    distances = np.hypot(*points.T)
    reach = max(NEAR_M, 5 * float(np.quantile(distances, 0.95)))
    return Town(plane, reach, districts or _areas(points[distances <= reach], plane), zones)


def _located(trips: pd.DataFrame, end: str, zones: Zones | None) -> np.ndarray:
    degrees = degrees_of(trips, end).copy()
    if zones:
        positions = trips[f"{end}_zone"].map(zones.positions).to_numpy(float)
        known = np.isnan(degrees[:, 0]) & ~np.isnan(positions)
        degrees[known] = zones.centres[positions[known].astype(int)]
    return degrees


def _areas(points: np.ndarray, plane: Plane) -> Zones:
    """The ground nearest to each of some k-means centres, numbered from the busiest."""
    k = min(AREAS, len(np.unique(points.round(), axis=0)), int(np.sqrt(len(points))))
    clustering = kmeans(points, k, np.random.default_rng(0))
    centres = clustering.centres[np.argsort(-np.bincount(clustering.labels, minlength=k), kind="stable")]
    ground = shapely.multipoints(points).convex_hull.buffer(500)
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(centres), extend_to=ground))
    cells = [next((cell for cell in cells if shapely.intersects_xy(cell, *centre)), ground) for centre in centres]
    winds = np.round(np.arctan2(centres[:, 1], centres[:, 0]) / (np.pi / 4)).astype(int) % 8
    names = [
        f"Area {number} ({f'{km:.0f} km {_WINDS[wind]}' if km >= 1 else 'middle'})"
        for number, (km, wind) in enumerate(zip(np.hypot(*centres.T) / 1000, winds, strict=True), 1)
    ]
    return Zones(tuple(names), tuple(names), shapely.transform(shapely.intersection(cells, ground), plane.degrees))
