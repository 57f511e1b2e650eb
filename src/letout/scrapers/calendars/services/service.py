"""What an adapter must say about its API."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from letout.core.records import Event, Status
from letout.scrapers.calendars.calendar import Kind

Json = dict[str, Any]
Query = dict[str, str]

# "offsale" is missing: it says nothing of whether the event goes ahead.
_STATUSES: dict[str, Status] = {"cancel": "cancelled", "postponed": "postponed", "rescheduled": "moved"}


class Placed(NamedTuple):
    event: Event
    position: tuple[float, float] | None  # latitude and longitude


@dataclass(frozen=True)
class Service:
    kind: Kind
    host: str
    path: str
    is_reply: Callable[[Json], bool]
    records: Callable[[Json], list[Json]]
    event: Callable[[Json, ZoneInfo], Placed | None]  # None for a record that is no event, or has no date yet
    first_query: Callable[[Query, date], Query]
    has_more: Callable[[Json], bool] = lambda _: False
    next_query: Callable[[Query, Json], Query] = lambda query, _: query
    key_parameter: str = ""
    key_variable: str = ""


def status_named(code: str | None) -> Status | None:
    return next((status for word, status in _STATUSES.items() if word in (code or "").lower()), None)


def position(latitude: Any, longitude: Any) -> tuple[float, float] | None:
    """Services write an unknown position as nothing, or as 0, 0."""
    north, east = float(latitude or 0), float(longitude or 0)
    return (north, east) if (north or east) and abs(north) <= 90 and abs(east) <= 180 else None
