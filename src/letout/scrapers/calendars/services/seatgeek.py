"""SeatGeek's Platform API, version 2."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from letout.scrapers.calendars.listings import listing
from letout.scrapers.calendars.services.service import Json, Placed, Query, Service, position, status_named

PAGE_SIZE = 100


def _event(record: Json, zone: ZoneInfo) -> Placed | None:
    # An unknown time is written as 03:30, and an unknown date as an estimate.
    if record.get("date_tbd") or record.get("datetime_tbd"):
        return None
    timed, end = not record.get("time_tbd"), record.get("enddatetime_utc")
    venue = record.get("venue") or {}
    kinds = [*(taxonomy["name"] for taxonomy in record.get("taxonomies") or ()), record.get("type")]
    event = listing(
        record["title"],
        _utc(record["datetime_utc"]) if timed else date.fromisoformat(record["datetime_local"][:10]),
        zone,
        end=_utc(end) if end and timed else None,
        description=record.get("description") or "",
        venue=venue.get("name"),
        url=record.get("url"),
        status=status_named(record.get("status")),
        category=", ".join(dict.fromkeys(filter(None, kinds))).replace("_", " ") or None,
        uid=f"seatgeek:{record['id']}",
    )
    place = venue.get("location") or {}
    return Placed(event, position(place.get("lat"), place.get("lon")))


def _utc(stamp: str) -> datetime:
    return datetime.fromisoformat(stamp).replace(tzinfo=UTC)


def _has_more(reply: Json) -> bool:
    meta = reply["meta"]
    return bool(reply["events"]) and meta.get("page", 1) * meta.get("per_page", 0) < meta.get("total", 0)


def _first_query(query: Query, today: date) -> Query:
    return {"per_page": str(PAGE_SIZE), **query, "page": "1"}


SEATGEEK = Service(
    kind="SeatGeek",
    host="api.seatgeek.com",
    path="/2/events",
    is_reply=lambda reply: "events" in reply and "meta" in reply,
    records=lambda reply: list(reply["events"]),
    event=_event,
    first_query=_first_query,
    has_more=_has_more,
    next_query=lambda query, reply: {**query, "page": str(reply["meta"].get("page", 1) + 1)},
    key_parameter="client_id",
    key_variable="SEATGEEK_CLIENT_ID",
)
