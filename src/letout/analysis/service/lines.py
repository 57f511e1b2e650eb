"""Each route and direction, with the site's settings filled in, and its regular departures."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

import numpy as np

from letout.analysis.service.results import Pattern
from letout.core import words
from letout.core.clock import SERVICE_DAY_START
from letout.core.errors import InputError
from letout.core.settings.service import RouteSettings, ServiceSettings
from letout.readers.gtfs import FeedTimetable, feed_timetable, read_feed

DAY_START = (datetime.min + SERVICE_DAY_START).time()
# A gap this long, in seconds, means that the route has closed.
CLOSED = 90 * 60
# "7" and "M15" need the word "route" before them, and "Tram 1" does not.
SHORT_NAME = 4


@dataclass(frozen=True)
class Headway:
    minutes: float
    first: time | None
    last: time | None
    zone: tzinfo | None

    def on(self, day: date) -> np.ndarray:
        first, last = self.first or DAY_START, self.last or self.first or DAY_START
        start = datetime.combine(day, first, self.zone).timestamp()
        end = datetime.combine(day + timedelta(last <= first), last, self.zone).timestamp()
        return np.append(np.arange(start, end, self.minutes * 60), [end] if self.last and last != first else [])


@dataclass(frozen=True, eq=False)
class Line:
    route: str
    direction: str
    share: float
    arrival_share: float
    load: float
    round_trip_minutes: float | None
    spare: int | None
    shares_fleet: bool  # whether `spare` is the site's, and not its own
    timetable: Headway | FeedTimetable | None  # a daily series needs none

    @property
    def name(self) -> str:
        return line_name(self.route, self.direction)

    @property
    def notes(self) -> list[str]:
        if not isinstance(self.timetable, FeedTimetable) or not (undated := self.timetable.undated):
            return []
        names = words.printable(", ".join(undated[:5]))
        return [f"{self.timetable.feed.path.name} gives no dates for service {names}, so those trips are left out."]

    def require(self, day: date, until: datetime | None = None) -> None:
        """Fail unless the timetable is known for this service day, and from then `until` a moment."""
        if isinstance(self.timetable, FeedTimetable):
            self.timetable.require(day)
            self.timetable.require(max(day, self.timetable.last_day_before(until)) if until else day)

    def regular(self, day: date, until: date) -> np.ndarray:
        """The Unix times of the departures around these service days, as a day's trips can run into the next."""
        if self.timetable is None:
            return np.zeros(0)
        days = (day + timedelta(offset) for offset in range(-2, (until - day).days + 2))
        return np.sort(np.concatenate([self.timetable.on(each) for each in days]))

    def pattern(self, moment: datetime) -> Pattern | None:
        if not isinstance(self.timetable, FeedTimetable):
            return None
        return Pattern(self.timetable.feed.path, *self.timetable.nearest_trip(moment))


def line_name(route: str, direction: str) -> str:
    way = f"direction {direction}" if direction.isdigit() else direction
    named = f"route {route}" if 0 < len(route) <= SHORT_NAME and " " not in route else route
    return ", ".join(filter(None, (named, way)))


def routes_of(service: ServiceSettings) -> list[RouteSettings]:
    """The routes with the site's settings filled in, all but its spare vehicles, which they share."""
    filled = []
    for route in service.routes or (RouteSettings(route="", share=1),):
        keys = ["vehicle_load", "stops", "first_departure", "last_departure", "round_trip_minutes"]
        if not (route.gtfs or route.headway_minutes):
            keys += ["gtfs", "headway_minutes"]
        inherited = {key: getattr(service, key) for key in keys if getattr(route, key) in (None, ())}
        filled.append(route.model_copy(update=inherited))
    return filled


def lines_of(service: ServiceSettings, zone: tzinfo | None) -> list[Line]:
    """The routes that have a load, busiest first."""
    lines = [
        Line(
            route.route,
            route.direction,
            route.share,
            route.share if route.arrival_share is None else route.arrival_share,
            route.vehicle_load,
            route.round_trip_minutes,
            service.spare_vehicles if route.spare_vehicles is None else route.spare_vehicles,
            route.spare_vehicles is None,
            _timetable(route, zone),
        )
        for route in routes_of(service)
        if route.vehicle_load
    ]
    return sorted(lines, key=lambda line: -line.share)


def _timetable(route: RouteSettings, zone: tzinfo | None) -> Headway | FeedTimetable | None:
    if route.headway_minutes:
        return Headway(route.headway_minutes, route.first_departure, route.last_departure, zone)
    if route.gtfs is None:
        return None
    if not route.stops:
        raise InputError(f'{route.gtfs}: say where the site is in this feed, as in stops = ["Central Station"]')
    return feed_timetable(read_feed(route.gtfs), route.stops, route.route, route.direction, boarding=route.share > 0)
