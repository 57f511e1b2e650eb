"""Every version of every listing. Rows are only ever added, and the last one seen by a moment holds then."""

import math
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, tzinfo
from hashlib import sha256

from pydantic import TypeAdapter

from letout.core.errors import SourceError
from letout.core.records import Event
from letout.store.database import reading, writing
from letout.store.identity import match
from letout.store.sources import Ledger, note_reading, real_time

ALWAYS = -math.inf
EVENT = TypeAdapter(Event)


@dataclass(frozen=True)
class Reading:
    """What one source listed when it was read."""

    source: str
    name: str
    events: Sequence[Event]
    partial: bool = False
    would_list: Callable[[date], bool] = lambda day: True  # whether an event missing on that day has really left
    fingerprint: str | None = None  # set for the user's own file


@dataclass(frozen=True, slots=True)
class Version:
    event_id: str
    seen: float  # when it begins to hold
    read_at: float
    listing: Event | None  # None once the user has struck it out


def versions(ledger: Ledger, source: str) -> dict[str, list[Version]]:
    """Each listing's versions, in the order written."""
    with reading(ledger.store) as database:
        return _versions(database, ledger, source)


def record(ledger: Ledger, found: Reading) -> None:
    """Add what has changed since the last reading. A source that is suddenly empty is an error, and changes nothing."""
    with writing(ledger.store) as database:
        past = _versions(database, ledger, found.source)
        rows = [
            (ledger.site, found.source, change.event_id, change.seen, change.read_at, real_time(), _text(change))
            for change in _Comparison(past, found, ledger.now).changes()
        ]
        database.executemany("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)
        note_reading(database, ledger, found.source, found.fingerprint)


def in_zone(event: Event, zone: tzinfo | None) -> Event:
    moments = {name: getattr(event, name) for name in ("start", "end", "doors", "first_seen")}
    return replace(event, **{name: moment.astimezone(zone) for name, moment in moments.items() if moment})


def is_past(event: Event, now: datetime) -> bool:
    return event.start < now if event.has_time else event.start.date() < now.date()


class _Comparison:
    def __init__(self, past: dict[str, list[Version]], found: Reading, now: datetime) -> None:
        self.past, self.found, self.now = past, found, now
        self.own = found.fingerprint is not None
        self.new = [replace(in_zone(event, now.tzinfo), event_id="", sources=()) for event in found.events]
        self.old = [listing for history in past.values() if (listing := history[-1].listing)]
        starts = [event.start for event in self.new]
        self.earliest, self.latest = min(starts, default=now), max(starts, default=now)

    def changes(self) -> Iterator[Version]:
        live = [event for event in self.old if event.status != "withdrawn"]
        if not self.new and (lost := live if self.own else [event for event in live if event.start > self.now]):
            raise SourceError(f"{self.found.name}: it lists nothing now, and listed {len(lost)} events before")
        matched = match(self.old, self.new, self._may_move)
        taken = set(self.past)
        for position, event in enumerate(self.new):
            if (before := matched.get(position)) is None:
                yield self._version(new_id(event, self.found.name, taken), self._first_seen(event), event)
            elif replace(before, event_id="") != event:
                corrected = self.own and is_past(before, self.now) and is_past(event, self.now)
                yield self._version(before.event_id, self._origin(before) if corrected else None, event)
        kept = {event.event_id for event in matched.values()}
        for event in live:
            if event.event_id in kept:
                continue
            if self._struck_out(event):
                yield self._version(event.event_id, ALWAYS, None)
            elif self._should_be_listed(event) and event.goes_ahead:
                yield self._version(event.event_id, None, replace(event, status="withdrawn", event_id=""))

    def _version(self, event_id: str, seen: float | None, listing: Event | None) -> Version:
        return Version(event_id, self.now.timestamp() if seen is None else seen, self.now.timestamp(), listing)

    def _first_seen(self, event: Event) -> float | None:
        undated = is_past(event, self.now) or (self.own and not self.past)
        return ALWAYS if undated or event.first_seen else None

    def _origin(self, event: Event) -> float:
        return min(version.seen for version in self.past[event.event_id])

    def _should_be_listed(self, event: Event) -> bool:
        """Whether its absence means something. Many pages drop an event on its day, as the doors open."""
        coming = not is_past(event, self.now) if self.own else (event.doors or event.start) > self.now
        return coming and not self.found.partial and self.found.would_list(event.start.date())

    def _struck_out(self, event: Event) -> bool:
        """A past row gone from the user's file was wrong, unless the file has merely rolled on since we saw it come."""
        rolled_off = event.start < self.earliest and self.past[event.event_id][0].read_at < event.start.timestamp()
        return self.own and is_past(event, self.now) and not rolled_off and self.found.would_list(event.start.date())

    def _may_move(self, event: Event) -> bool:
        if event.status == "postponed" or self._struck_out(event):
            return True
        if self.found.partial:
            return self.now < event.start and self.earliest <= event.start <= self.latest
        return event.status != "cancelled" and self._should_be_listed(event)


def new_id(event: Event, name: str, taken: set[str]) -> str:
    """Made once, from the listing as first read, so that two stores that read the same give the same ids."""
    event_id = f"{name}\n{event.title}\n{event.start.isoformat()}"
    while (event_id := "e" + sha256(event_id.encode(errors="replace")).hexdigest()[:9]) in taken:
        pass
    taken.add(event_id)
    return event_id


def _text(version: Version) -> str | None:
    return None if version.listing is None else EVENT.dump_json(version.listing, exclude_defaults=True).decode()


def _versions(database: sqlite3.Connection, ledger: Ledger, source: str) -> dict[str, list[Version]]:
    found: dict[str, list[Version]] = {}
    for event_id, seen, read_at, text in database.execute(
        f"SELECT event_id, {ledger.dated('seen')}, {ledger.dated('read_at')}, listing FROM versions "
        "WHERE site = ? AND source = ? ORDER BY number",
        (ledger.site, source),
    ):
        listing = text and replace(in_zone(EVENT.validate_json(text), ledger.now.tzinfo), event_id=event_id)
        found.setdefault(event_id, []).append(Version(event_id, seen, read_at, listing))
    return found
