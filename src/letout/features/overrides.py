"""A planner's corrections, laid over what the sources say."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from pydantic import TypeAdapter

from letout.core.clock import SERVICE_DAY_START, iso, service_day
from letout.core.records import Event, Evidence
from letout.core.settings import Settings, Site
from letout.readers.overrides import Override, When, read_overrides
from letout.store.entries import Entry, track_entries
from letout.store.identity import title_words
from letout.store.listings import ALWAYS
from letout.store.sources import Ledger

OVERRIDE = TypeAdapter(Override)
FIRST_HOUR = (datetime.min + SERVICE_DAY_START).time()


@dataclass(frozen=True)
class _Rule:
    override: Override
    since: float
    until: float
    listings: tuple[str, ...]  # the ids of those that it names, under any title or date that they ever had
    partners: tuple[str, ...]  # and of those to merge them with


class Overrides:
    def __init__(self, settings: Settings, site: Site, ledger: Ledger, listings: Sequence[Event]) -> None:
        self._source = site.overrides.name if site.overrides else ""
        self._rules: list[_Rule] = []
        self._rows: dict[Override, str] = {}
        if site.overrides:
            self._rows = read_overrides(site.overrides, settings.zone, site.day_first)
            texts = [OVERRIDE.dump_json(override, exclude_defaults=True).decode() for override in self._rows]
            names = _Names(listings)
            self._rules = [_rule(entry, names) for entry in track_entries(ledger, "overrides", texts)]

    def moments(self) -> Iterator[float]:
        return (moment for rule in self._rules for moment in (rule.since, rule.until))

    def groups(self, moment: float) -> tuple[list[tuple[str, ...]], set[str]]:
        """The listings to merge, and those to keep on their own."""
        rules = self._in_force(moment)
        merges = [rule.listings + rule.partners for rule in rules if rule.listings and rule.partners]
        return merges, {listing for rule in rules if rule.override.split for listing in rule.listings}

    def applied(self, events: Sequence[Event], moment: float) -> tuple[Event, ...]:
        if not (rules := self._in_force(moment)):
            return tuple(events)
        names = _Names(events)
        by_id = {event.event_id: event for event in events}
        for rule in rules:
            if len(found := _targets(rule, names)) == 1:
                by_id[found[0]] = _corrected(by_id[found[0]], rule.override, self._source)
        return tuple(sorted(by_id.values(), key=lambda event: event.start))

    def since(self, event: Event, moment: datetime) -> datetime | None:
        """When the event's latest override was learned, unless it holds for all time."""
        names = _Names([event])
        learned = [rule.since for rule in self._in_force(moment.timestamp()) if _targets(rule, names)]
        return None if (last := max(learned, default=ALWAYS)) == ALWAYS else datetime.fromtimestamp(last, moment.tzinfo)

    def problems(self, events: Sequence[Event], moment: datetime) -> list[str]:
        """A sentence for each row of the file that has no effect."""
        names, found = _Names(events), []
        for rule in self._in_force(moment.timestamp()):
            override, targets = rule.override, _targets(rule, names)
            if (where := self._rows.get(override)) is None:
                continue
            if not targets:
                found.append(
                    f'{where}: no event is called "{override.event}". '
                    "Give its whole title, a part of it with its date, or an id from `letout events`"
                )
            elif len(targets) > 1 and not (override.split or rule.partners):
                found.append(f'{where}: {len(targets)} events are called "{override.event}". Give its date or its id')
            elif override.merge_with and not rule.partners:
                found.append(f'{where}: no listing of that day is called "{override.merge_with}". Use its id')
        return found

    def _in_force(self, moment: float) -> list[_Rule]:
        return [rule for rule in self._rules if rule.since <= moment < rule.until]


def listing_ids(event: Event) -> list[str]:
    return list(dict.fromkeys([event.event_id, *(found.words for found in event.evidence if found.field == "listing")]))


class _Names:
    """Events by id, and by title."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._events: dict[tuple[str, ...], list[Event]] = defaultdict(list)
        self._on_day: dict[date, list[Event]] = defaultdict(list)
        for event in events:
            for day in {event.start.date(), service_day(event.start, event.has_time)}:
                self._on_day[day].append(event)
            for name in (event.title, *listing_ids(event)):
                self._events[title_words(name)].append(event)

    def find(self, name: str, listed: When | None = None) -> list[Event]:
        events = self._events.get(title_words(name), [])
        return [event for event in events if listed is None or name in listing_ids(event) or _is_at(event, listed)]

    def named_by(self, override: Override) -> list[Event]:
        """A row copied from the calendar has no date apart: its start then tells which show it means."""
        events = self.find(override.event, override.listed) or self._holding(override.event, override.listed)
        for hint in (override.start, When(override.start.day)) if override.start and override.start.day else ():
            if len(_ids(events)) > 1 and (fitting := [event for event in events if _is_at(event, hint)]):
                return fitting
        return events

    def _holding(self, part: str, listed: When | None) -> list[Event]:
        """A part of a title counts only with a day: alone, it could catch a show that is listed later."""
        if listed is None or listed.day is None:
            return []
        wanted = set(title_words(part))
        on_day = self._on_day.get(listed.day, [])
        return [event for event in on_day if _is_at(event, listed) and wanted <= set(title_words(event.title))]


def _is_at(event: Event, when: When) -> bool:
    on_day = when.day in (None, event.start.date(), service_day(event.start, event.has_time))
    return on_day and when.clock in (None, event.start.time())


def _rule(entry: Entry, names: _Names) -> _Rule:
    override = OVERRIDE.validate_json(entry.text)
    listings = names.named_by(override)
    # A bare title means the show that was coming when the row was written, not the same act's last visit.
    listings = [event for event in listings if _over(event) > entry.added] or listings
    partners = []
    if override.merge_with and listings:
        partners = names.find(override.merge_with, When(service_day(listings[0].start, listings[0].has_time)))
    over = max(map(_over, listings), default=math.inf)
    # A row written, or taken out, after its event was over corrects the record for all time.
    since, until = (ALWAYS if over < moment < math.inf else moment for moment in (entry.added, entry.removed))
    if override.first_seen:
        since = override.first_seen.timestamp()
    return _Rule(override, since, until, _ids(listings), _ids(partners))


def _over(event: Event) -> float:
    return datetime.combine(
        service_day(event.start, event.has_time) + timedelta(days=1), FIRST_HOUR, event.start.tzinfo
    ).timestamp()


def _ids(events: Sequence[Event]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(event.event_id for event in events))


def _targets(rule: _Rule, names: _Names) -> tuple[str, ...]:
    listed = [event for listing in rule.listings for event in names.find(listing)]
    return _ids(listed or names.named_by(rule.override))


def _corrected(event: Event, override: Override, source: str) -> Event:
    if override.start:
        start, has_time = _placed(override.start, event), event.has_time or override.start.clock is not None
        shift, keeps_times = start - event.start, has_time == event.has_time
        # A new date is what a postponed show was waiting for.
        status = "moved" if event.status == "postponed" and shift else event.status
        end, doors = (moment + shift if moment and keeps_times else None for moment in (event.end, event.doors))
        event = replace(event, start=start, has_time=has_time, end=end, doors=doors, status=status)
    if override.end:
        end = _placed(replace(override.end, clock=override.end.clock or time.max), event).replace(microsecond=0)
        event = replace(event, end=end if end > event.start else None)
    if override.status:
        event = replace(event, status=override.status)
    if override.attendance is not None:
        event = replace(event, attendance=override.attendance)
    values = {"start": iso(event.start, event.has_time), "end": event.end and iso(event.end)}
    evidence = {
        name: Evidence(name, source, str(values.get(name, getattr(event, name))))
        for name in ("start", "end", "status", "attendance")
        if getattr(override, name) is not None
    }
    if not evidence:
        return event
    kept = [found for found in event.evidence if found.field not in evidence]
    sources = tuple(dict.fromkeys((*event.sources, source)))
    return replace(event, probability=1.0, sources=sources, evidence=(*kept, *evidence.values()))


def _placed(when: When, event: Event) -> datetime:
    """A day alone keeps the event's time, and a time alone its evening."""
    clock = when.clock or event.start.time()
    day = when.day or service_day(event.start, event.has_time) + timedelta(days=clock < FIRST_HOUR)
    return datetime.combine(day, clock, event.start.tzinfo)
