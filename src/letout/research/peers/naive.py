"""The same slot last week."""

import numpy as np
import pandas as pd

from letout.features.known import Known
from letout.research.bands import PointModel
from letout.research.grid import PROFILE_WEEKS, Grid


class SeasonalNaive(PointModel):
    def point(self, known: Known, slots: pd.DatetimeIndex) -> np.ndarray:
        grid = Grid.of(known, 7 * PROFILE_WEEKS, slots)
        earlier = pd.DataFrame(grid.earlier_weeks(PROFILE_WEEKS)[len(grid.past) :])
        return grid.at(slots, earlier.bfill(axis="columns")[0].fillna(grid.past.mean()).to_numpy())
