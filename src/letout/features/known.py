"""What was known about a site at a moment: the only thing that a model is given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.records import Condition, Event
from letout.core.series import Counts
from letout.core.settings import Site
from letout.features.weather import WeatherDays


@dataclass(frozen=True, eq=False)
class Calendar:
    """A site's merged events as they stood at a moment, in order of start, cancelled ones too."""

    events: tuple[Event, ...] = ()
    vectors: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.float32))  # a unit row for each event
    post_vectors: np.ndarray | None = None  # the mean vector of each event's mentions; zeros without any


@dataclass(frozen=True, eq=False)
class Known:
    """Counts from before the origin, events as listed then, and weather as observed before or forecast for after."""

    site: Site
    zone: ZoneInfo
    origin: pd.Timestamp
    counts: Counts
    calendar: Calendar
    weather: pd.DataFrame  # a row for each local day, indexed by its naive midnight
    country: str | None = None
    subdivision: str | None = None
    conditions: tuple[Condition, ...] = ()
    # What was known of the project's other sites, nearest first. They are read only if asked for.
    others: Callable[[], Iterable["Known"]] = tuple


@dataclass(frozen=True, eq=False)
class History:
    """All that is on disk about a site. Models never see it, only its views."""

    site: Site
    zone: ZoneInfo
    counts: Counts
    # Gives the same object for as long as nothing was learned, so that work on it can be reused.
    calendar_at: Callable[[datetime], Calendar]
    weather: pd.DataFrame | None = None  # WEATHER_COLUMNS
    country: str | None = None
    subdivision: str | None = None
    conditions: Sequence[Condition] = ()
    others: Callable[[], Iterable["History"]] = tuple

    def known_at(self, origin: datetime, counts_delay: timedelta = timedelta(0)) -> Known:
        moment = pd.Timestamp(origin).tz_convert(self.zone)
        return Known(
            self.site,
            self.zone,
            moment,
            self.counts.before(moment - counts_delay),
            self.calendar_at(moment.to_pydatetime()),
            self._weather_days.known_at(moment),
            self.country,
            self.subdivision,
            tuple(c for c in self.conditions if (c.first_seen or c.start) <= moment),
            lambda: (other.known_at(origin, counts_delay) for other in self.others()),
        )

    def until(self, moment: datetime) -> "History":
        """Without the counts and listings that came later."""
        return replace(
            self, counts=self.counts.before(moment), calendar_at=lambda then: self.calendar_at(min(then, moment))
        )

    @cached_property
    def _weather_days(self) -> WeatherDays:
        return WeatherDays(self.weather, self.zone)
