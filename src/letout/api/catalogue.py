"""The catalogue's events, with their sources and changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import pairwise
from pathlib import Path

import numpy as np

from letout.api.project import Project
from letout.core.clock import iso, local_time
from letout.core.errors import InputError
from letout.core.records import Event
from letout.features.calendar import Listed
from letout.features.loading import load_catalogue
from letout.features.overrides import listing_ids
from letout.features.sources import troubles
from letout.nlp.discovery import Kind, discover_types
from letout.store.files import write_text
from letout.store.sources import Ledger

WATCHED = ("title", "start", "end", "doors", "venue", "status", "attendance")


@dataclass(frozen=True)
class Change:
    """One field of an event that a source, or the overrides file, has changed."""

    seen: datetime | None  # None for a post's, and for a correction that holds for all time
    source: str
    field: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class CatalogueEntry:
    site: str
    event: Event
    listings: tuple[Event, ...]  # as each source has it
    changes: tuple[Change, ...]


@dataclass(frozen=True)
class EventList:
    entries: tuple[CatalogueEntry, ...]
    problems: tuple[str, ...]  # a sentence for each stale source, and each override that has no effect


def events(
    project: Project,
    as_of: str | date | None = None,
    first_day: str | date | None = None,
    last_day: str | date | None = None,
) -> EventList:
    """Each site's events as they stood at a moment, past and cancelled ones too. Nothing is fetched."""
    project.require_files("the catalogue")
    now = local_time(as_of, project.settings.zone)
    first = local_time(first_day, project.settings.zone).date() if first_day else date.min
    last = local_time(last_day, project.settings.zone).date() if last_day else date.max
    entries: list[CatalogueEntry] = []
    idle: list[str] = []
    for site in project.sites:
        catalogue = load_catalogue(project.settings, site, project.store, now)
        by_id = {listed.versions[0].event_id: listed for listed in catalogue.listed}
        uncorrected = {event.event_id: event for event in catalogue.uncorrected_at(now)}
        for event in catalogue.events_at(now):
            if not first <= event.start.date() <= last:
                continue
            members = [by_id[listing] for listing in listing_ids(event) if listing in by_id]
            changes = sorted((c for listed in members for c in _changes(listed, now)), key=lambda c: c.seen or now)
            listings = tuple(filter(None, (listed.at(now.timestamp()) for listed in members)))
            changes += _posted_changes(listings, uncorrected[event.event_id])
            if site.overrides:
                since = catalogue.overrides.since(event, now)
                changes += _differences(uncorrected[event.event_id], event, since, site.overrides.name)
            entries.append(CatalogueEntry(site.id, event, listings, tuple(changes)))
        idle += catalogue.overrides.problems(catalogue.events_at(now), now)
    return EventList(tuple(entries), (*source_troubles(project, now), *idle))


def source_troubles(project: Project, as_of: str | date | None = None) -> list[str]:
    """A sentence for each source whose latest reading failed, or that was never read."""
    now = local_time(as_of, project.settings.zone)
    found = (trouble for site in project.sites for trouble in troubles(site, Ledger(project.store, site.id, now)))
    return [f"{trouble.site}: {trouble.describe(now)}" for trouble in found]


def event_kinds(project: Project, as_of: str | date | None = None) -> list[Kind]:
    """The kinds of event that the catalogue holds, found by clustering their text."""
    now = local_time(as_of, project.settings.zone)
    calendars = [load_catalogue(project.settings, site, project.store, now).calendar_at(now) for site in project.sites]
    vectors = [calendar.vectors for calendar in calendars if calendar.events]
    listed = [event for calendar in calendars for event in calendar.events]
    return discover_types(listed, np.vstack(vectors)) if vectors else []


def export_events(
    project: Project, entries: Sequence[CatalogueEntry], path: str | Path, as_of: str | date | None = None
) -> Path:
    """Write iCalendar if the name ends in .ics, and schema.org JSON-LD if it ends in .jsonld or .json."""
    from letout.report.ical import to_ical
    from letout.report.jsonld import to_jsonld

    path, sites = Path(path), project.settings.sites
    by_site: dict[str, list[Event]] = {}
    for entry in entries:
        by_site.setdefault(entry.site, []).append(entry.event)
    if path.suffix.lower() == ".ics":
        write_text(path, to_ical(by_site, sites, local_time(as_of, project.settings.zone)))
    elif path.suffix.lower() in (".jsonld", ".json"):
        write_text(path, to_jsonld(by_site, sites))
    else:
        raise InputError(f'cannot export "{path.name}": end the name in .ics or .jsonld')
    return path


def entry_record(entry: CatalogueEntry) -> dict[str, object]:
    """What `events --json` prints."""
    event = entry.event
    return {
        "site": entry.site,
        "event_id": event.event_id,
        **{name: _shown(event, name) for name in WATCHED},
        "attendance": event.attendance,
        "type": event.type,
        "performers": event.performers,
        "cues": event.cues,
        "confirmed": event.probability == 1,
        "probability": round(event.probability, 3),
        "url": event.url,
        "first_seen": event.first_seen and iso(event.first_seen),
        "sources": event.sources,
        "listings": [
            {
                "id": listing.event_id,
                "source": listing.sources[0],
                **{n: _shown(listing, n) for n in ("title", "start")},
            }
            for listing in entry.listings
        ],
        "changes": [vars(change) | {"seen": change.seen and iso(change.seen)} for change in entry.changes],
        "evidence": [
            {"field": found.field, "source": found.source, "words": found.words}
            for found in event.evidence
            if found.field != "listing"
        ],
    }


def _changes(listed: Listed, now: datetime) -> Iterator[Change]:
    known = [(v.read_at, v.listing) for v in listed.versions if v.listing and v.seen <= now.timestamp()]
    for (_, before), (read_at, after) in pairwise(known):
        yield from _differences(before, after, datetime.fromtimestamp(read_at, now.tzinfo), listed.source)


def _posted_changes(listings: Sequence[Event], event: Event) -> Iterator[Change]:
    """Where a post has overruled the calendars."""
    calendars = {source for listing in listings for source in listing.sources}
    posted = {found.field: found.source for found in event.evidence if found.source not in calendars}
    for change in _differences(listings[0], event, None, "") if listings else ():
        if change.field in posted:
            yield replace(change, source=posted[change.field])


def _differences(before: Event, after: Event, seen: datetime | None, source: str) -> list[Change]:
    values = ((name, _shown(before, name), _shown(after, name)) for name in WATCHED)
    return [Change(seen, source, name, old, new) for name, old, new in values if old != new]


def _shown(event: Event, name: str) -> str | None:
    value = getattr(event, name)
    if isinstance(value, datetime):
        return iso(value, event.has_time or name != "start")
    return f"{value:.0f}" if isinstance(value, int | float) else value
