"""Events from schema.org properties, as sites really fill them in."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, time
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from letout.core.clock import local_time
from letout.core.records import Event, Status
from letout.nlp.cleaning import one_line, plain_text
from letout.nlp.status import bare_title
from letout.readers.raw import storable
from letout.scrapers.pages.document import Document
from letout.scrapers.pages.fields import status_of
from letout.scrapers.pages.listings import MAX_DESCRIPTION, blank_event
from letout.scrapers.pages.markup import Item, listed
from letout.scrapers.pages.timeline import parse_stamp, read_when
from letout.scrapers.pages.times import Showing, showings
from letout.scrapers.pages.years import resolve

_STATUSES: dict[str, Status] = {
    "cancel": "cancelled",
    "postponed": "postponed",
    "rescheduled": "moved",
    "movedonline": "cancelled",
}


class Marked(NamedTuple):
    event: Event
    written: datetime  # its start as the markup spells it, without the offset
    said: list[Showing]  # the times in its own text


def marked_events(items: Iterable[Item], document: Document, zone: ZoneInfo, today: date) -> list[Marked]:
    found = (_marked(item, document, zone, today) for item in items)
    return [marked for marked in found if marked]


def _marked(item: Item, document: Document, zone: ZoneInfo, today: date) -> Marked | None:
    def read(key: str) -> tuple[datetime, bool] | None:
        return _moment(_words(item.get(key)), document.language, zone, today)

    title = one_line(_words(item.get("name")) or _words(item.get("summary")) or _words(item.get("performer")))[:300]
    start, end, doors = read("startdate"), read("enddate"), read("doortime")
    if not title or start is None:
        return None
    written, has_time = start
    ends_with_a_day = end is not None and (not end[1] or end[0].time() >= time(23, 59))
    # Midnight stands for "no time given", but midnight UTC is an American evening.
    is_midnight = written.time() == time() and (local_time(written, zone).time() == time() or ends_with_a_day)
    if has_time and not is_midnight:
        event = Event(title, local_time(written, zone))
        if end:
            last, is_timed = end
            finish = local_time(last, zone) if is_timed else blank_event("", event.start.date(), zone, last.date()).end
            event = replace(event, end=finish if finish and finish > event.start else None)
    else:
        event = blank_event(title, written.date(), zone, end[0].date() if end else None)
    if doors and doors[1]:
        opens: datetime | None = local_time(doors[0], zone)
    else:
        opens = _time_on(event.start, _words(item.get("doortime")), zone)
    if opens and not event.has_time:
        event = replace(event, start=opens, has_time=True)

    description = plain_text(_words(item.get("description"))[: 10 * MAX_DESCRIPTION]).replace("\\n", "\n").strip()
    venue = one_line(_words(item.get("location")))[:200]
    kind = re.split(r"[/:]", _words(item.get("@type")))[-1]
    event = replace(
        event,
        title=bare_title(title),
        doors=opens if opens and opens <= event.start else None,
        description=description[:MAX_DESCRIPTION],
        venue=venue if re.search(r"\w", venue) else None,
        url=document.absolute(_words(item.get("url")) or _words(item.get("offers"), "url")),
        status=_status(item) or status_of(title, description, []),
        category=kind if kind not in ("", "Event") else None,
    )
    _, clocks = read_when(_words(item.get("@text"))[:600] or description[:600], document.language, zone)
    return Marked(event, written.replace(tzinfo=None), showings(clocks))


def _words(value: Any, key: str = "name") -> str:
    """A property's text, whether it is given as text, as a list or as a thing with a name."""
    for one in listed(value):
        one = one.get(key) or one.get("@value") if isinstance(one, dict) else one
        if isinstance(one, str) and one.strip():
            return storable(one.strip())
    return ""


def _moment(stamp: str, language: str, zone: ZoneInfo, today: date) -> tuple[datetime, bool] | None:
    parsed = parse_stamp(stamp)
    if parsed or not stamp:
        return parsed
    mentions, clocks = read_when(stamp[:100], language, zone)
    day = resolve(mentions[0].first, today) if mentions else None
    if day is None:
        return None
    offset = re.search(r"(?:GMT|UTC| )([+-](?:0\d|1[0-4]):?[0-5]\d)\b", stamp[:100])
    stated_zone = datetime.strptime(offset[1], "%z").tzinfo if offset else None
    return datetime.combine(day, clocks[0].time if clocks else time(), stated_zone), bool(clocks)


def _time_on(start: datetime, words: str, zone: ZoneInfo) -> datetime | None:
    clocks = read_when(words[:40], "en", zone)[1] if words else []
    return datetime.combine(start.date(), clocks[0].time, zone) if clocks else None


def _status(item: Item) -> Status | None:
    stated = _words(item.get("eventstatus"), "@id").lower()
    for word, status in _STATUSES.items():
        if word in stated:
            return status
    offers = [_words(offer, "availability").lower() for offer in listed(item.get("offers"))]
    return "sold_out" if offers and all("soldout" in offer for offer in offers) else None
