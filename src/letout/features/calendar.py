"""A site's events as they stood at any moment."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path

from letout.core.records import Event
from letout.core.settings import Settings, Site
from letout.features.known import Calendar
from letout.features.overrides import Overrides
from letout.features.sources import feeds
from letout.nlp.understand import Understander
from letout.readers.events import read_events
from letout.store.entries import track_entries
from letout.store.listings import ALWAYS, Version, new_id, versions
from letout.store.posts import stored_posts
from letout.store.sources import Ledger

# How long an added event that has no end is taken to last: from its start, and from its day's midnight.
EVENING, WHOLE_DAY = timedelta(hours=6), timedelta(hours=28)


@dataclass(frozen=True)
class Listed:
    """One listing through time."""

    source: str
    versions: Sequence[Version]

    def at(self, moment: float) -> Event | None:
        listing = next((version.listing for version in reversed(self.versions) if version.seen <= moment), None)
        if listing is None or (listing.first_seen and listing.first_seen.timestamp() > moment):
            return None
        seen = min(version.seen for version in self.versions if version.listing)
        found = None if seen == ALWAYS else datetime.fromtimestamp(seen, listing.start.tzinfo)
        return replace(listing, sources=(self.source,), first_seen=listing.first_seen or found)

    def moments(self) -> Iterator[float]:
        for version in self.versions:
            yield version.seen
            if version.listing and version.listing.first_seen:
                yield version.listing.first_seen.timestamp()


class Catalogue:
    """The listings, posts and overrides of one site, read from the store once."""

    def __init__(self, settings: Settings, site: Site, ledger: Ledger) -> None:
        sources = feeds(site, ledger)
        self.listed = [
            Listed(feed.name, history)
            for feed in sources
            if feed.kind == "calendar"
            for history in versions(ledger, feed.key).values()
        ]
        if site.added_events:
            self.listed += _added_events(site.added_events, settings, site, ledger)
        self._posts = [
            post for feed in sources if feed.kind == "posts" for post in stored_posts(ledger, feed.key, feed.name)
        ]
        every_version = [version.listing for listed in self.listed for version in listed.versions if version.listing]
        self.overrides = Overrides(settings, site, ledger, every_version)
        self._moments = sorted(
            {
                ALWAYS,
                *(moment for listed in self.listed for moment in listed.moments()),
                *(seen for seen, _ in self._posts),
                *self.overrides.moments(),
            }
        )
        self._understander = Understander(settings, site, ledger.store)
        self._uncorrected = lru_cache(maxsize=2)(self._merged)
        self._calendars = lru_cache(maxsize=2)(self._with_vectors)
        self._last = Calendar()

    def events_at(self, moment: datetime) -> tuple[Event, ...]:
        return self._events(self._last_learned(moment))

    def uncorrected_at(self, moment: datetime) -> list[Event]:
        """Before the overrides have set any time, status or attendance."""
        return self._uncorrected(self._last_learned(moment))

    def calendar_at(self, moment: datetime) -> Calendar:
        return self._calendars(self._last_learned(moment))

    def _last_learned(self, moment: datetime) -> float:
        return self._moments[bisect_right(self._moments, moment.timestamp()) - 1]

    def _events(self, moment: float) -> tuple[Event, ...]:
        return self.overrides.applied(self._uncorrected(moment), moment)

    def _merged(self, moment: float) -> list[Event]:
        listings = [listing for listed in self.listed if (listing := listed.at(moment))]
        listings.sort(key=lambda listing: listing.first_seen.timestamp() if listing.first_seen else ALWAYS)
        posts = [post for seen, post in self._posts if seen <= moment]
        return self._understander.events(listings, posts, *self.overrides.groups(moment))

    def _with_vectors(self, moment: float) -> Calendar:
        events = self._events(moment)
        # Most posts are about no event, and leave the calendar as it was.
        if events != self._last.events:
            self._last = Calendar(events, *self._understander.vectors(events))
        return self._last


def _added_events(path: Path, settings: Settings, site: Site, ledger: Ledger) -> list[Listed]:
    """They were found by looking at the counts, so no forecast may know of one before it was over and added."""
    events = read_events(path, settings.zone, site.day_first)
    keys = [f"{event.start.isoformat()} {event.title}" for event in events]
    entries = track_entries(ledger, "added_events", keys)
    added = {entry.text: entry.added for entry in entries if entry.removed == math.inf}
    taken: set[str] = set()
    listed = []
    for key, event in zip(keys, events, strict=True):
        end = event.end or event.start + (EVENING if event.has_time else WHOLE_DAY)
        seen = max(end.timestamp(), event.first_seen.timestamp() if event.first_seen else added[key])
        listing = replace(event, event_id=new_id(event, path.name, taken), first_seen=None)
        listed.append(Listed(path.name, [Version(listing.event_id, seen, seen, listing)]))
    return listed
