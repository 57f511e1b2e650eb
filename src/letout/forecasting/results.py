"""What a forecast holds."""

from dataclasses import dataclass, field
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
    paths: np.ndarray = field(repr=False)  # its extra demand, by the forecast's path and by each of `slots`
    extra: Range  # in all
    peak: Range  # the site's whole demand in its busiest slot, once the event has begun
    letout: tuple[datetime, datetime, datetime] | None  # early, likely and late; None on a daily series
    similar: tuple[PastEvent, ...] = ()


@dataclass(frozen=True, eq=False)
class Forecast:
    """One site's coming days."""

    site: Site = field(repr=False)
    origin: pd.Timestamp
    step: pd.Timedelta
    table: pd.DataFrame = field(repr=False)  # indexed by slot: mean, q10, q50, q90, habitual, weather, events
    paths: np.ndarray = field(repr=False)  # the whole demand, by equally likely future and by slot
    impacts: tuple[Impact, ...] = field(repr=False)
    counts_end: pd.Timestamp  # when the last measured slot ended
    notes: tuple[str, ...] = ()  # what a reader should know of how it was made
