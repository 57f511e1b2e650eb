"""What explaining gives."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

import numpy as np
import pandas as pd

from letout.core.records import Event, Post
from letout.core.series import DAY
from letout.core.settings import Site

Kind = Literal["event", "weather", "holiday", "recurring", "condition", "unexplained"]
# A hotspot wants a closer look once this share of it has no named cause.
NOTABLE_REST = 1 / 3


@dataclass(frozen=True, eq=False)
class Cause:
    """A part of a hotspot's excess: its posterior mean and 80% interval."""

    kind: Kind
    label: str
    amount: float
    low: float
    high: float
    curve: np.ndarray  # its mean in each slot of the hotspot
    event: Event | None = None


@dataclass(frozen=True, eq=False)
class Hotspot:
    """A run of slots well above habit, or well below it."""

    id: str
    start: pd.Timestamp
    end: pd.Timestamp  # exclusive
    observed: float
    habitual: float
    causes: tuple[Cause, ...]  # the largest first
    around: pd.DataFrame  # `observed`, `habitual` and `saturated`, for its slots and those on either side
    over_capacity: timedelta | None
    saturated_slots: int
    posts: tuple[Post, ...] = ()

    @property
    def excess(self) -> float:
        return self.observed - self.habitual

    @property
    def lacks_cause(self) -> bool:
        """That it returns every year does not say what it is."""
        rest = sum(cause.amount for cause in self.causes if cause.kind in ("unexplained", "recurring"))
        return rest / self.excess >= NOTABLE_REST


@dataclass(frozen=True, eq=False)
class Explanation:
    site: Site
    first_day: date
    last_day: date
    step: pd.Timedelta
    hotspots: tuple[Hotspot, ...]  # by the size of their excess, surges and slumps together
    over_capacity: timedelta | None  # in all of the period
    notes: tuple[str, ...]

    @property
    def by_date(self) -> bool:
        """Whether its slots are calendar days, which have no time."""
        return self.step == DAY and not any(hotspot.start.hour for hotspot in self.hotspots)
