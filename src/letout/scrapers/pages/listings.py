"""Turns what a page says of one listing into events, and tells when two events are the same."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from letout.core.records import Event
from letout.nlp.cleaning import folded
from letout.scrapers.pages.times import Showing

MAX_DESCRIPTION = 2000
_END_OF_DAY = time(23, 59)
# More titles than this on one day are compared only for equality.
_MOST_COMPARED = 60


def blank_event(title: str, day: date, zone: ZoneInfo, last: date | None = None) -> Event:
    """An event with no time yet. A run of days is one event, which ends with its last day."""
    end = datetime.combine(last, _END_OF_DAY, zone) if last and last > day else None
    return Event(title, datetime.combine(day, time(), zone), has_time=False, end=end)


def timed(event: Event, showings: Sequence[Showing]) -> list[Event]:
    """The event at each of its day's times."""
    return [_at(event, showing) for showing in showings] or [event]


def _at(event: Event, showing: Showing) -> Event:
    home = event.start.tzinfo
    zone = ZoneInfo(showing.zone) if showing.zone and str(home).startswith(("America/", "US/")) else home
    day = event.start.date()
    start = datetime.combine(day, showing.start, zone)
    doors = datetime.combine(day, showing.doors, zone) if showing.doors is not None else None
    if doors and doors > start:
        start += timedelta(days=1)
    end = event.end
    if showing.end is not None:
        end = datetime.combine(end.date() if end else day, showing.end, zone)
        end += timedelta(days=end <= start)
    return replace(
        event,
        start=start.astimezone(home),
        has_time=True,
        doors=doors and doors.astimezone(home),
        end=end.astimezone(home) if end and end > start else None,
    )


def alike(one: str, other: str) -> bool:
    """Whether one title is the other, perhaps with its support acts or tour name."""
    a, b = f" {folded(one)} ", f" {folded(other)} "
    return a == b or (min(len(a), len(b)) > 5 and (a in b or b in a))


def completed(event: Event, other: Event) -> Event:
    """The event, with its gaps filled from another listing of it."""
    if other.has_time and not event.has_time:
        event = replace(event, start=other.start, has_time=True, end=other.end or event.end)
    elif other.doors and other.doors == event.start and other.start > event.start:
        event = replace(event, start=other.start)
    doors = event.doors or other.doors
    end = event.end or other.end
    return replace(
        event,
        doors=doors if doors and doors <= event.start else None,
        end=end if end and end > event.start else None,
        venue=event.venue or other.venue,
        url=event.url or other.url,
        description=event.description or other.description,
        status=other.status if event.status == "scheduled" else event.status,
    )


def distinct(events: Iterable[Event]) -> list[Event]:
    """Each event once, although pages repeat them in banners, pop-ups and layouts for phones."""
    kept: list[Event] = []
    days: defaultdict[date, list[int]] = defaultdict(list)
    exact: dict[tuple[str, datetime, str | None], int] = {}
    for event in events:
        key, same_day = (event.title, event.start, event.venue), days[event.start.date()]
        index = exact.get(key)
        if index is None:
            index = next((i for i in same_day[-_MOST_COMPARED:] if _is_same(kept[i], event)), None)
        if index is None:
            exact[key] = len(kept)
            same_day.append(len(kept))
            kept.append(event)
        else:
            kept[index] = completed(kept[index], event)
    return kept


def _is_same(one: Event, other: Event) -> bool:
    if one.has_time and other.has_time and not {one.start, one.doors or one.start} & {other.start, other.doors}:
        return False
    if one.url and other.url and one.url != other.url and folded(one.title) != folded(other.title):
        return False
    return alike(one.title, other.title) and not (one.venue and other.venue and not alike(one.venue, other.venue))
