"""Ticketmaster's Discovery API, version 2."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from letout.scrapers.calendars.listings import listing
from letout.scrapers.calendars.services.service import Json, Placed, Query, Service, position, status_named

PAGE_SIZE = 199
# No page may reach past this many events of one search.
DEEPEST = 1000


def _is_reply(reply: Json) -> bool:
    return "totalElements" in reply.get("page", ()) or "events" in reply.get("_embedded", ())


def _records(reply: Json) -> list[Json]:
    return list(reply.get("_embedded", {}).get("events", ()))


def _event(record: Json, zone: ZoneInfo) -> Placed | None:
    dates = record["dates"]
    start = _moment(dates["start"])
    if start is None or record.get("test"):
        return None
    venue = (record.get("_embedded", {}).get("venues") or [{}])[0]
    kinds = (record.get("classifications") or [{}])[0]
    names = (kinds.get(level, {}).get("name") for level in ("segment", "genre", "subGenre"))
    doors, end = _moment(record.get("doorsTimes", {})), _moment(dates.get("end", {}))
    event = listing(
        record["name"],
        start,
        zone,
        end=end if isinstance(end, datetime) else None,
        doors=doors if isinstance(doors, datetime) else None,
        description="\n".join(dict.fromkeys(record.get(part) or "" for part in ("description", "info", "pleaseNote"))),
        venue=venue.get("name"),
        url=record.get("url"),
        status=status_named(dates.get("status", {}).get("code")),
        category=", ".join(dict.fromkeys(name for name in names if name and name != "Undefined")) or None,
        uid=f"ticketmaster:{record['id']}",
    )
    place = venue.get("location", {})
    return Placed(event, position(place.get("latitude"), place.get("longitude")))


def _moment(given: Json) -> date | None:
    day, clock, instant = given.get("localDate"), given.get("localTime"), given.get("dateTime")
    if given.get("dateTBD") or given.get("dateTBA") or not (day or instant):
        return None
    if day and (given.get("timeTBA") or given.get("noSpecificTime") or not (clock or instant)):
        return date.fromisoformat(day)
    return datetime.fromisoformat(instant or f"{day}T{clock}")


def _first_query(query: Query, today: date) -> Query:
    return {"size": str(PAGE_SIZE), "locale": "*", **query, "sort": "date,asc", "page": "0"}


def _has_more(reply: Json) -> bool:
    page = reply.get("page", {})
    return bool(page.get("number", 0) + 1 < page.get("totalPages", 0))


def _next_query(query: Query, reply: Json) -> Query:
    """The next page or, at the deepest one, a new search from the last start that was reached."""
    following, size = reply["page"]["number"] + 1, reply["page"]["size"]
    if (following + 1) * size <= DEEPEST:
        return {**query, "page": str(following)}
    starts = [start for record in _records(reply) if (start := record["dates"]["start"].get("dateTime"))]
    return {**query, "page": "0", "startDateTime": max(starts)} if starts else query


TICKETMASTER = Service(
    kind="Ticketmaster",
    host="app.ticketmaster.com",
    path="/discovery/v2/events",
    is_reply=_is_reply,
    records=_records,
    event=_event,
    first_query=_first_query,
    has_more=_has_more,
    next_query=_next_query,
    key_parameter="apikey",
    key_variable="TICKETMASTER_API_KEY",
)
