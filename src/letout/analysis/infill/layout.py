"""How zones lie: their centres, sizes and neighbours."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from letout.core.geography import Plane

TOUCHING_M = 50
NEAREST = 3


@dataclass(frozen=True, eq=False)
class ZoneLayout:
    centres: np.ndarray  # in metres
    areas: np.ndarray
    neighbours: sparse.csr_array  # 1 for each of a row's neighbours

    @classmethod
    def of(cls, shapes: np.ndarray) -> "ZoneLayout":
        """From polygons or points, in degrees. One that touches no other has the nearest few as neighbours."""
        shapes = shapely.transform(shapes, Plane.around(shapely.get_coordinates(shapely.centroid(shapes))).metres)
        centres = shapely.get_coordinates(shapely.centroid(shapes))
        outlines = shapely.simplify(shapes, TOUCHING_M / 5)
        pairs = {(a, b) for a, b in shapely.STRtree(outlines).query(outlines, "dwithin", TOUCHING_M).T if a != b}
        nearest = KDTree(centres).query(centres, list(range(1, min(NEAREST + 1, len(centres)) + 1)))[1]
        for lone in set(range(len(shapes))) - {a for a, _ in pairs}:
            pairs |= {(lone, other) for other in nearest[lone] if other != lone}
        rows, columns = np.array(sorted(pairs)).T
        neighbours = sparse.csr_array((np.ones(len(pairs)), (rows, columns)), shape=(len(shapes),) * 2)
        return cls(centres, np.maximum(shapely.area(shapes), 1), neighbours)

    def spacings(self, measured: np.ndarray) -> np.ndarray:
        """Each zone's distance to each measured one, in units of the usual distance between those."""
        distances = cdist(self.centres, self.centres[measured])
        apart = np.where(distances[measured] > 0, distances[measured], np.inf).min(axis=1)
        return distances / np.median(apart)

    def neighbours_mean(self, values: np.ndarray) -> np.ndarray:
        """Fill each row's blanks with the mean of the zone's measured neighbours, or else of theirs, and so on."""
        values = values.copy()
        while True:
            sums, seen = (part @ self.neighbours.T for part in (np.nan_to_num(values), 1.0 * ~np.isnan(values)))
            reached = np.isnan(values) & (seen > 0)
            if not reached.any():
                return values
            values[reached] = sums[reached] / seen[reached]
