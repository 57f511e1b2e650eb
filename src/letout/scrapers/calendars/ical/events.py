"""The events of an iCalendar file, with series expanded and their changed instances applied."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from letout.core.records import Event
from letout.scrapers.calendars.calendar import Calendar
from letout.scrapers.calendars.ical.components import Component, read_components, unescaped
from letout.scrapers.calendars.ical.recurrence import Recurrences, slot
from letout.scrapers.calendars.ical.zones import Zones
from letout.scrapers.calendars.listings import left_out, listing, localised

DAY = timedelta(days=1)
_DURATION = re.compile(r"\+?P(?:(\d+)W)?(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?")
_STREET_ADDRESS = re.compile(r"[,\n] ?\d| @ ")
# The Events Calendar, a WordPress plugin, exports only its next 30 events, and writes their times into their UIDs.
_PLUGIN, _PLUGIN_EXPORTS = "ECPv", 30
_TIMES_IN_UID = re.compile(r"(?<=\d)-\d{10}-\d{10}(?=@)")


def read_ical(text: str, zone: ZoneInfo, now: datetime) -> Calendar:
    calendars = read_components(text)
    everything = Component(
        "VCALENDAR",
        1,
        {name: found for calendar in calendars for name, found in calendar.properties.items()},
        [child for calendar in calendars for child in calendar.children],
    )
    reader = _Reader(everything, zone, now)
    by_uid: defaultdict[str | int, list[Component]] = defaultdict(list)
    for entry in everything.children:
        if entry.name == "VEVENT":
            by_uid[entry.text("UID") or entry.line].append(entry)
    events = [event for entries in by_uid.values() for event in reader.events(entries)]
    capped = _PLUGIN in everything.text("PRODID") and len(events) >= _PLUGIN_EXPORTS
    return Calendar(
        "iCalendar",
        events,
        partial=bool(reader.problems),
        failed=bool(reader.problems),
        notes=left_out(reader.problems),
        lists_until=max(event.start.date() for event in events) - DAY if capped else None,
    )


class _Reader:
    def __init__(self, calendar: Component, zone: ZoneInfo, now: datetime) -> None:
        self._zone = zone
        self._zones = Zones(calendar, zone, now.year)
        self._recurrences = Recurrences(self._zones, now.date())
        self._all_cancelled = calendar.text("METHOD").upper() == "CANCEL"
        self.problems: list[str] = []

    def events(self, entries: list[Component]) -> list[Event]:
        """The events of the entries that share a UID."""
        entries = sorted(entries, key=_revision)
        changes: dict[date, Component] = {}
        for entry in entries:
            if instance := entry.first("RECURRENCE-ID"):
                with self._reading(entry):
                    changes[self._zones.moment(instance)] = entry
        originals = [entry for entry in entries if not entry.first("RECURRENCE-ID")]
        events: list[Event] = []
        # A revision replaces its entry. Careless exporters also give one UID to different events, which all stay.
        newest = {entry.text("SUMMARY"): _revision(entry) for entry in originals}
        for entry in originals:
            if _revision(entry) == newest[entry.text("SUMMARY")]:
                with self._reading(entry):
                    events += self._series(entry, changes)
        # Google shares a changed instance without its series.
        for instance_start, entry in changes.items():
            with self._reading(entry):
                uid = _instance_uid(entry, localised(instance_start, self._zone))
                events.append(replace(self._event(entry, instance_start), uid=uid))
        return events

    def _series(self, entry: Component, changes: dict[date, Component]) -> list[Event]:
        """The entry's events. The changes that they use are taken out of `changes`."""
        first, event = self._start(entry), self._event(entry)
        if not (entry.first("RRULE") or entry.first("RDATE") or entry.first("EXDATE") or changes):
            return [event]
        self._recurrences.spend(len(changes))
        named = {slot(first, instance): instance for instance in changes}
        events, shift = [], timedelta()
        for start in self._recurrences.starts(entry, first):
            uid = _instance_uid(entry, localised(start, self._zone))
            instance = named.get(slot(first, start)) or named.get(date(start.year, start.month, start.day))
            if instance is None or instance not in changes:
                events.append(_at(event, localised(start + shift, self._zone), uid))
                continue
            change = changes.pop(instance)
            with self._reading(change):
                inherited = {name: found for name, found in entry.properties.items() if not name.startswith("DT")}
                changed = self._event(replace(change, properties=inherited | change.properties), start)
                changed = changed if changed.end or changed.has_time != event.has_time else _as_long(changed, event)
                events.append(replace(changed, uid=uid))
                if change.every("RECURRENCE-ID")[0].parameter("RANGE").upper() == "THISANDFUTURE":
                    event, shift = changed, changed.start - localised(start, self._zone)
        return events

    def _start(self, entry: Component, otherwise: date | None = None) -> date:
        found = entry.first("DTSTART")
        start = self._zones.moment(found) if found else otherwise
        if start is None:
            raise ValueError("it has no DTSTART")
        if isinstance(start, datetime) and start.tzinfo is UTC and self._zones.stated:
            return start.astimezone(self._zones.stated)
        return start

    def _event(self, entry: Component, otherwise: date | None = None) -> Event:
        start, end = self._start(entry, otherwise), None
        # An end that cannot be read is no reason to lose the crowd.
        with suppress(ValueError, OverflowError):
            end = self._end(entry, start)
        if isinstance(start, datetime) and entry.text("X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE":
            start, end = start.date(), end.date() if isinstance(end, datetime) else end
        cancelled = self._all_cancelled or entry.text("STATUS").upper() in ("CANCELLED", "CANCELED")
        return listing(
            entry.text("SUMMARY"),
            start,
            self._zone,
            end=end,
            description=entry.text("DESCRIPTION") or entry.text("X-ALT-DESC"),
            venue=_STREET_ADDRESS.split(entry.text("LOCATION"), maxsplit=1)[0],
            url=entry.text("URL").replace("&amp;", "&"),
            status="cancelled" if cancelled else None,
            category=", ".join(unescaped(found.value) for found in entry.every("CATEGORIES")) or None,
            uid=_TIMES_IN_UID.sub("", entry.text("UID")) or None,
        )

    def _end(self, entry: Component, start: date) -> date | None:
        if found := entry.first("DTEND"):
            return self._zones.moment(found)
        if length := _DURATION.fullmatch(entry.text("DURATION").upper()):
            weeks, days, hours, minutes, seconds = map(int, length.groups("0"))
            end = start + timedelta(weeks=weeks, days=days)
            elapsed = timedelta(hours=hours, minutes=minutes, seconds=seconds)
            return end.astimezone(UTC) + elapsed if isinstance(end, datetime) else end
        return None

    @contextmanager
    def _reading(self, entry: Component) -> Iterator[None]:
        try:
            yield
        except (ValueError, OverflowError) as error:
            self.problems.append(f"the entry at line {entry.line} ({error})")


def _revision(entry: Component) -> int:
    sequence = entry.text("SEQUENCE")
    return int(sequence[:18]) if sequence.isdecimal() else 0


def _instance_uid(entry: Component, planned: datetime) -> str | None:
    """An instance keeps the name of its planned time, wherever it is moved."""
    return f"{entry.text('UID')}/{planned:%Y%m%dT%H%M}" if entry.text("UID") else None


def _at(event: Event, start: datetime, uid: str | None) -> Event:
    return replace(event, start=start, end=start + (event.end - event.start) if event.end else None, uid=uid)


def _as_long(event: Event, model: Event) -> Event:
    return replace(event, end=_at(model, event.start, None).end)
