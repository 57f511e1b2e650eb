"""Any file or URL as a calendar. Each reader is imported only when its form turns up."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from letout.core.errors import InputError, SourceError
from letout.core.records import Event
from letout.core.settings import Site
from letout.core.settings.base import is_url
from letout.core.settings.sources import CalendarSource
from letout.core.words import counted
from letout.readers.raw import decoded, read_bytes
from letout.scrapers.calendars.calendar import Calendar
from letout.scrapers.calendars.services.paging import Area, first_url, read_replies, service_at, service_of
from letout.scrapers.calendars.sniffing import form_of
from letout.scrapers.documents import naming, parsed_json
from letout.scrapers.secrets import Secrets
from letout.scrapers.web import Client, Limits, Reply, Visit
from letout.scrapers.web.messages import MEGABYTE
from letout.scrapers.web.robots import ForbiddenError

# After this many, the rest of a feed's pages are not tried.
FAILED_ITEMS = 3
_TEXTS = ("title", "description", "venue", "url", "category", "uid")


def fetch_calendar(
    source: CalendarSource, zone: ZoneInfo, now: datetime, client: Client | None = None, site: Site | None = None
) -> Calendar:
    """Every event of a source, past ones too. Given the site, a service's events far from it are left out."""
    with naming(source.url) as name:
        if is_url(source.url):
            visit = (client or Client()).visit(source.url, source.token_env, source.obey_robots)
            calendar = _struck(_Reading(source, name, zone, now, site, visit).of_url(), visit.secrets)
        else:
            calendar = _Reading(source, name, zone, now, site, None).of_body(read_bytes(Path(source.url)), None)
    return replace(calendar, events=_finished(calendar, source, name))


@dataclass
class _Reading:
    source: CalendarSource
    name: str
    zone: ZoneInfo
    now: datetime
    site: Site | None
    visit: Visit | None  # None for a local file, whose links are never followed
    failures: list[SourceError] = field(default_factory=list)

    def of_url(self) -> Calendar:
        assert self.visit
        if service := service_at(self.visit.home.url):
            url = first_url(service, self.visit, self.now.date())
            return self._of_json(self.visit.call(url).body, url)
        reply = self.visit.get(self.visit.home.url)
        return self.of_body(reply.body, reply)

    def of_body(self, body: bytes, reply: Reply | None) -> Calendar:
        form, url = form_of(body), reply.url if reply else None
        if self.visit and not body.strip():
            raise SourceError("the reply is empty")
        if form == "table":
            from letout.readers.events import read_events

            day_first = self.site.day_first if self.site else None
            return Calendar("table", read_events(self._keyless(body), self.zone, day_first, self.name))
        if len(body) > Limits.size:
            raise InputError(f"it is over the limit of {Limits.size // MEGABYTE} MB: export a shorter period")
        try:
            if form == "page":
                return self._of_page(_html(reply) if reply else body, url)
            if form == "json":
                return self._of_json(body, url)
            return self._of_ical(body) if form == "iCalendar" else self._of_feed(body, url)
        except SourceError as error:
            raise InputError(str(error)) from None

    def _keyless(self, body: bytes) -> bytes:
        return self.visit.secrets.struck_bytes(body) if self.visit else body

    def _of_ical(self, body: bytes) -> Calendar:
        from letout.scrapers.calendars.ical import read_ical

        # A line may be folded in the middle of a character.
        text = decoded(re.sub(rb"\r?\n[ \t](?=[\x80-\xbf])", b"", self._keyless(body)))
        calendar = read_ical(text, self.zone, self.now)
        if calendar.failed and not calendar.events:
            raise SourceError("; ".join(calendar.notes))
        return calendar

    def _of_json(self, body: bytes, url: str | None) -> Calendar:
        reply, visit, site = parsed_json(body), self.visit, self.site
        service = service_of(reply)
        if service is None:
            raise SourceError("this JSON is not a list of events from Ticketmaster, SeatGeek or MLB")
        area = None
        if site:
            centre = None if site.latitude is None or site.longitude is None else (site.latitude, site.longitude)
            area = Area(centre, max(self.source.within_m, site.radius_m or 0))
        fetch = (lambda page: parsed_json(visit.call(page).body)) if visit else None
        return read_replies(service, reply, self.zone, area, url or "", fetch, self.source.max_pages)

    def _of_page(self, html: str | bytes, url: str | None) -> Calendar:
        from letout.scrapers.pages import crawl

        found = crawl(
            html,
            url,
            self.zone,
            self.now,
            fetch=self._linked_page if self.visit else None,
            read_feed=self._linked_ical if self.visit else None,
            selectors=self.source.selectors,
            budget=self.source.max_pages,
        )
        return Calendar("page", found.events, found.partial, found.partial and bool(self.failures), tuple(found.notes))

    def _of_feed(self, body: bytes, url: str | None) -> Calendar:
        from letout.scrapers.calendars.feeds import read_feed
        from letout.scrapers.pages import read_page
        from letout.scrapers.pages.links import same_site
        from letout.scrapers.pages.listings import alike

        feed = read_feed(body, url, self.zone, self.now)
        events, undated = list(feed.events), len(feed.undated)
        linked = [(title, link) for title, link in feed.undated if url and link and same_site(url, link)]
        for title, link in linked[: self.source.max_pages - 1]:
            try:
                page = read_page(*self._linked_page(link), self.zone, self.now)
            except SourceError:
                if len(self.failures) >= FAILED_ITEMS:
                    break
                continue
            own = [replace(event, url=link) for event in page.events if alike(event.title, title)]
            events += own
            undated -= bool(own)
        notes = [f"left out {counted(undated, 'item')} with no date but that of posting"] if undated else []
        notes += [f"an item's page could not be read: {error}" for error in self.failures[:1]]
        partial = bool(self.failures) or len(linked) >= self.source.max_pages
        return Calendar("feed", events, partial, bool(self.failures), tuple(notes))

    def _linked(self, url: str) -> Reply:
        assert self.visit
        try:
            return self.visit.get(url)
        except SourceError as error:
            # The site's own wish is no failure.
            self.failures += [] if isinstance(error, ForbiddenError) else [error]
            raise

    def _linked_page(self, url: str) -> tuple[str | bytes, str]:
        reply = self._linked(url)
        return _html(reply), reply.url

    def _linked_ical(self, url: str) -> list[Event]:
        body = self._linked(url).body
        return self._of_ical(body).events if form_of(body) == "iCalendar" else []


def _html(reply: Reply) -> str | bytes:
    """A page as text if its header names the encoding, which outranks the page's own word."""
    from bs4.dammit import UnicodeDammit

    charset = re.search(r'charset="?([\w-]+)', reply.headers.get("content-type", ""), re.I)
    return (UnicodeDammit(reply.body, [charset[1]], is_html=True).unicode_markup or "") if charset else reply.body


def _struck(calendar: Calendar, secrets: Secrets) -> Calendar:
    # The instances of a series share their texts.
    strike = cache(secrets.struck)

    def struck(event: Event) -> Event:
        texts: dict[str, Any] = {name: strike(text) for name in _TEXTS if (text := getattr(event, name))}
        return replace(event, **texts)

    return replace(calendar, events=[*map(struck, calendar.events)], notes=(*map(strike, calendar.notes),))


def _finished(calendar: Calendar, source: CalendarSource, name: str) -> list[Event]:
    """The wanted events in order of time. A uid that different events share identifies none of them."""
    events = calendar.events if calendar.kind == "table" else dict.fromkeys(calendar.events)
    uses = Counter(event.uid for event in events)
    named = (
        replace(e, venue=e.venue or source.venue, uid=e.uid if uses[e.uid] == 1 else None, sources=(name,))
        for e in events
    )
    wanted = [venue.casefold() for venue in source.only_venues] or [""]
    kept = (event for event in named if any(venue in (event.venue or "").casefold() for venue in wanted))
    return sorted(kept, key=lambda event: event.start.timestamp())
