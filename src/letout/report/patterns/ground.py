"""What every map has beneath it, in metres: district outlines, and how densely trips begin and end."""

from typing import Any

import numpy as np
import shapely

from letout.analysis.patterns.study import Patterns

CELLS = 160
LEAST_CELL_M = 60


def ground(found: Patterns) -> dict[str, Any] | None:
    districts, plane = found.town.districts, found.town.plane
    if districts is None:
        return None
    points = plane.metres(found.points)
    low, high = np.quantile(points, [0.01, 0.99], axis=0)
    margin = max(500, 0.06 * (high - low).max())
    low, high = low - margin, high + margin
    cell = max(LEAST_CELL_M, (high - low).max() / CELLS)
    edges = [np.arange(low[axis], high[axis] + cell, cell) for axis in (1, 0)]
    density = np.histogram2d(points[:, 1], points[:, 0], edges)[0]
    # A lone trip is left out, as it may mark someone's door.
    shades = np.ceil(9 * np.log(np.maximum(density, 1)) / np.log(max(density.max(), 2))).astype(int)
    shapes = shapely.transform(districts.shapes, plane.metres)
    reach = shapely.box(*(2 * low - high), *(2 * high - low))
    return {
        "view": np.column_stack([low, high]).round(),
        "density": {"z": shades.tolist(), "x0": low[0] + cell / 2, "y0": low[1] + cell / 2, "dx": cell, "dy": cell},
        "rings": [
            shapely.get_coordinates(ring).round().astype(int).T.tolist()
            for ring in shapely.get_exterior_ring(
                shapely.get_parts(shapely.simplify(shapes[shapely.intersects(shapes, reach)], cell / 4))
            )
        ],
        "centres": dict(zip(districts.labels, plane.metres(districts.centres).round().tolist(), strict=True)),
    }
