"""The catalogue's events, with their sources and changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise

from letout.api.project import Project
from letout.core.clock import iso, local_time
from letout.core.records import Event
from letout.features.calendar import Listed
from letout.features.loading import load_catalogue
from letout.features.overrides import listing_ids
from letout.features.sources import Trouble, troubles
from letout.store.sources import Ledger

WATCHED = ("title", "start", "end", "doors", "venue", "status", "attendance")


@dataclass(frozen=True)
class Change:
    """One field of an event that a source, or the overrides file, has changed."""

    seen: datetime | None  # None for a correction that holds for all time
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
    troubles: tuple[Trouble, ...]  # sources whose last good copy stands in
    idle_overrides: tuple[str, ...]  # a sentence for each row that has no effect


def events(project: Project, as_of: str | date | None = None) -> EventList:
    """Each site's events as they stood at a moment, past and cancelled ones too. Nothing is fetched."""
    now = local_time(as_of, project.settings.zone)
    entries: list[CatalogueEntry] = []
    failing: list[Trouble] = []
    idle: list[str] = []
    for site in project.sites:
        catalogue = load_catalogue(project.settings, site, project.store, now)
        by_id = {listed.versions[0].event_id: listed for listed in catalogue.listed}
        uncorrected = {event.event_id: event for event in catalogue.uncorrected_at(now)}
        for event in catalogue.events_at(now):
            members = [by_id[listing] for listing in listing_ids(event) if listing in by_id]
            changes = sorted((c for listed in members for c in _changes(listed, now)), key=lambda c: c.seen or now)
            if site.overrides:
                since = catalogue.overrides.since(event, now)
                changes += _differences(uncorrected[event.event_id], event, since, site.overrides.name)
            listings = tuple(filter(None, (listed.at(now.timestamp()) for listed in members)))
            entries.append(CatalogueEntry(site.id, event, listings, tuple(changes)))
        failing += troubles(site, Ledger(project.store, site.id, now))
        idle += catalogue.overrides.problems(catalogue.events_at(now), now)
    return EventList(tuple(entries), tuple(failing), tuple(idle))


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


def _differences(before: Event, after: Event, seen: datetime | None, source: str) -> list[Change]:
    values = ((name, _shown(before, name), _shown(after, name)) for name in WATCHED)
    return [Change(seen, source, name, old, new) for name, old, new in values if old != new]


def _shown(event: Event, name: str) -> str | None:
    value = getattr(event, name)
    if isinstance(value, datetime):
        return iso(value, event.has_time or name != "start")
    return f"{value:.0f}" if isinstance(value, int | float) else value
