"""What a forecast holds."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from letout.core.records import Event
from letout.core.settings import Site


@dataclass(frozen=True)
class Range:
    """A median and its 80% range."""

    low: float
    middle: float
    high: float


@dataclass(frozen=True)
class PastEvent:
    title: str
    start: datetime
    has_time: bool
    extra: float


@dataclass(frozen=True, eq=False)
class Impact:
    """One event's crowd."""

    event: Event
    slots: slice  # of the forecast's slots
    paths: np.ndarray  # its extra demand: a row for each of the forecast's paths, a column for each of `slots`
    extra: Range  # in all
    peak: Range  # the site's whole demand in its busiest slot, once the event has begun
    letout: tuple[datetime, datetime, datetime] | None  # early, likely and late; None on a daily series
    similar: tuple[PastEvent, ...] = ()


@dataclass(frozen=True, eq=False)
class Forecast:
    """One site's coming days."""

    site: Site
    origin: pd.Timestamp
    step: pd.Timedelta
    table: pd.DataFrame  # indexed by slot: mean, q10, q50, q90, habitual, weather, events
    paths: np.ndarray  # the whole demand: a row for each equally likely future, a column for each slot
    impacts: tuple[Impact, ...]
    counts_end: pd.Timestamp  # when the last measured slot ended
    notes: tuple[str, ...] = ()  # what a reader should know of how it was made
