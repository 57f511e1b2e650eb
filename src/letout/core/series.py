"""A site's counts, and the form of its weather table."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd

DAY = pd.Timedelta(days=1)
HOUR = pd.Timedelta(hours=1)

WEATHER_MEASURES = (
    "temp_c",
    "temp_min_c",
    "temp_max_c",
    "precipitation_mm",
    "snowfall_cm",
    "snow_depth_cm",
    "wind_speed_ms",
)
# `time` starts a period of `hours` (24 for a local day); `issued` is NaT for an observation. Both are zone-aware.
WEATHER_COLUMNS = ("time", "hours", "issued", *WEATHER_MEASURES)


@dataclass(frozen=True)
class Counts:
    """Demand by slot. The index is local, zone-aware and has every slot; NaN means not measured."""

    values: pd.Series
    step: pd.Timedelta
    # Slots longer than an hour can keep to the wall clock, so that a day is 23 or 25 hours long when it changes.
    follows_clock: bool = False

    @property
    def daily(self) -> bool:
        return bool(self.step == DAY)

    @cached_property
    def clock(self) -> np.ndarray:
        """Each slot's start on the wall clock."""
        return self.values.index.tz_localize(None).to_numpy()

    def slots(self, start: datetime, end: datetime) -> pd.DatetimeIndex:
        """The series' slots from the one that holds `start` to the last that begins before `end`."""
        zone, anchor = self.values.index.tz, self.values.index[0]
        first, last = pd.Timestamp(start).tz_convert(zone), pd.Timestamp(end).tz_convert(zone)
        if self.follows_clock:
            anchor, first, last = (moment.tz_localize(None) for moment in (anchor, first, last))
        steps = np.arange((first - anchor) // self.step, -((anchor - last) // self.step))
        slots = pd.DatetimeIndex(anchor + pd.to_timedelta(steps * self.step.value, unit="ns"), name="time")
        if self.follows_clock:
            return slots.tz_localize(zone, ambiguous=np.ones(len(slots), bool), nonexistent="shift_forward")
        return slots

    def before(self, moment: datetime) -> "Counts":
        """The slots that had ended by then. The first stays, blank if need be, as it anchors the grid."""
        running = self.slots(moment, moment + DAY)[0]
        ended = int(self.values.index.searchsorted(running))
        earlier = replace(self, values=self.values.iloc[:ended] if ended else self.values.iloc[:1] * np.nan)
        # Asking the zone is slow, and a backtest cuts the same series every night.
        vars(earlier)["clock"] = self.clock[: len(earlier.values)]
        return earlier
