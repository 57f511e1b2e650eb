"""What a service plan holds. None of it keeps sample paths."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from letout.core.records import Event
from letout.core.settings import Site
from letout.forecasting.results import Range

Phase = Literal["arrival", "letout", "day"]
# "demand" is all that can be said with no service settings.
Kind = Literal["departures", "cabs", "demand"]


@dataclass(frozen=True)
class Pattern:
    """A trip in a GTFS feed that an extra one can copy."""

    feed: Path
    trip_id: str
    seconds: int  # when it calls at the site, by the feed's stop_times


@dataclass(frozen=True)
class Departure:
    """Vehicles to send at one time. For cabs and bare demand, the time starts a slot."""

    time: datetime
    phase: Phase  # "day" on a daily series, whose times are midnights
    vehicles: int | None
    route: str = ""
    direction: str = ""
    extra_demand: float | None = None  # the slot's expected extra, where there is a row for each slot
    pattern: Pattern | None = None


@dataclass(frozen=True)
class LateFinish:
    """The case in which an event ends late, and its crowd misses a route's last regular departure."""

    line: str
    last_departure: datetime
    chance: float  # that more than a handful come after it
    letout: datetime
    people: float
    vehicles: int


@dataclass(frozen=True)
class EventPlan:
    """One event's part of a night's plan. The chances and the fleet are the night's, over all its events and routes."""

    event: Event
    extra: Range
    letout: tuple[datetime, datetime, datetime] | None
    departures: tuple[Departure, ...] = ()
    chance: float | None = None  # that every wait stays in limit
    chance_without: float | None = None  # the same, on regular service alone
    fleet: int | None = None  # the most vehicles out at once
    late_finishes: tuple[LateFinish, ...] = ()
    warnings: tuple[str, ...] = ()  # of too few vehicles
    cut_short: bool = False  # whether the forecast ends before the crowd has left

    @property
    def vehicles(self) -> int:
        return sum(departure.vehicles or 0 for departure in self.departures)


@dataclass(frozen=True)
class Plan:
    """One site's extra service."""

    site: Site
    origin: datetime
    step: timedelta  # of the site's counts
    kind: Kind
    confidence: float
    events: tuple[EventPlan, ...]
    notes: tuple[str, ...] = ()
