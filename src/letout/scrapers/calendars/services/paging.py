"""Asking a service, page after page, and keeping the events near the site."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from letout.core.errors import SourceError
from letout.core.records import Event
from letout.readers.records import MISSHAPEN
from letout.scrapers.calendars.calendar import Calendar
from letout.scrapers.calendars.listings import left_out
from letout.scrapers.calendars.services import MLB, SERVICES
from letout.scrapers.calendars.services.service import Json, Placed, Service
from letout.scrapers.documents import query_of, with_query
from letout.scrapers.secrets import from_environment
from letout.scrapers.web import Visit


@dataclass(frozen=True)
class Area:
    """Where a site's events are. Without a centre, only a team's away games can be told apart."""

    centre: tuple[float, float] | None
    radius_m: float

    def holds(self, position: tuple[float, float] | None) -> bool:
        if self.centre is None or position is None:
            return True
        import numpy as np

        from letout.core.geography import metres_from

        (latitude, longitude), (north, east) = self.centre, position
        return bool(metres_from(longitude, latitude, np.array(east), np.array(north)) <= self.radius_m)


def service_at(url: str) -> Service | None:
    path = urlsplit(url).path.removesuffix(".json").removesuffix("/").removesuffix("/games")
    return next((service for service in SERVICES if path.endswith(service.path)), None)


def service_of(reply: object) -> Service | None:
    for service in SERVICES:
        with suppress(*MISSHAPEN):
            if isinstance(reply, dict) and service.is_reply(reply):
                return service
    return None


def first_url(service: Service, visit: Visit, today: date) -> str:
    query = service.first_query(query_of(visit.home.url), today)
    # A key from the environment goes only to the service that issued it.
    if service.key_variable and service.key_parameter not in query and visit.home.host == service.host:
        query[service.key_parameter] = visit.secrets.add(from_environment(service.key_variable))
    return with_query(visit.home.url, query)


def read_replies(
    service: Service,
    reply: Json,
    zone: ZoneInfo,
    area: Area | None = None,
    url: str = "",
    fetch: Callable[[str], Json] | None = None,
    max_pages: int = 1,
) -> Calendar:
    """The events in a reply and, given a way to fetch them, in the pages after it."""
    records: list[Json] = []
    queries, failure = [query_of(url)], None
    try:
        records += service.records(reply)
        while (more := service.has_more(reply)) and fetch and len(queries) < max_pages:
            query = service.next_query(queries[-1], reply)
            if query in queries:
                break
            queries.append(query)
            reply = fetch(with_query(url, query))
            if not service.is_reply(reply):
                raise KeyError
            records += service.records(reply)
    except (SourceError, *MISSHAPEN) as error:
        problem = str(error) if isinstance(error, SourceError) else f"the reply is not in {service.kind}'s form"
        if len(queries) == 1:
            raise SourceError(problem) from None
        more, failure = True, f"page {len(queries)}: {problem}"
    placed, problems = _placed(service, records, zone)
    events = _near(placed, area, service) if area else [event for event, _ in placed]
    notes = [failure or f"{service.kind} has more pages than the {len(queries)} read"] if more else []
    if undated := len(records) - len(placed) - len(problems):
        notes.append(f"left out {undated:,} with no date yet")
    if far := len(placed) - len(events):
        notes.append(f"left out {far:,} at venues away from the site")
    # A search that is resumed repeats its last events.
    events = list({(event.uid, event.start): event for event in events}.values())
    failed = bool(failure or problems)
    return Calendar(service.kind, events, more or failed, failed, (*notes, *left_out(problems)))


def _placed(service: Service, records: list[Json], zone: ZoneInfo) -> tuple[list[Placed], list[str]]:
    placed, problems = [], []
    for number, record in enumerate(records, 1):
        try:
            if found := service.event(record, zone):
                placed.append(found)
        except MISSHAPEN:
            problems.append(f"event {number} (it is not in {service.kind}'s form)")
    return placed, problems


def _near(placed: list[Placed], area: Area, service: Service) -> list[Event]:
    events = [event for event, position in placed if area.holds(position)]
    if service is MLB and events and not (area.centre and all(position for _, position in placed)):
        return _at_home(events)
    return events


def _at_home(games: list[Event]) -> list[Event]:
    """In one team's schedule, the games at the ground where it is most often the host."""
    sides = [game.title.partition(" (game")[0].split(" at ") for game in games]
    named = [set(pair) for pair in sides if len(pair) == 2]
    teams = set.intersection(*named) if named else set()
    grounds = Counter(game.venue for game, (*_, host) in zip(games, sides, strict=True) if host in teams)
    return [game for game in games if game.venue in dict(grounds.most_common(1))] if len(teams) == 1 else games
