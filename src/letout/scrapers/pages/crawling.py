"""Follows a calendar over its pages, within a budget."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from letout.core.errors import SourceError
from letout.core.records import Event
from letout.core.settings.sources import Selectors
from letout.scrapers.pages.listings import alike, completed, distinct
from letout.scrapers.pages.reading import Page, read_page

Fetch = Callable[[str], tuple[str | bytes, str]]
ReadFeed = Callable[[str], list[Event]]

NEEDS_JAVASCRIPT = (
    "the page's HTML holds no events, so JavaScript probably fills it in, and letout runs none. Use the venue's"
    " iCalendar feed or ticketing API, the address of its calendar page, or a copy saved from a browser"
)
# A month grid links to the next month for ever. A summer break is shorter than this.
_EMPTY_PAGES = 3
_FAILED_DETAILS = 3


@dataclass(slots=True)
class Crawl:
    events: list[Event]
    partial: bool = False  # events may be missing, so the absence of one proves nothing
    notes: list[str] = field(default_factory=list)


def crawl(
    html: str | bytes,
    url: str | None,
    zone: ZoneInfo,
    now: datetime,
    *,
    fetch: Fetch | None,
    read_feed: ReadFeed | None = None,
    selectors: Selectors | None = None,
    budget: int = 30,
) -> Crawl:
    """The events of the calendar that starts with a page. The budget counts that page, and every request after it.

    `fetch` gives a page's body and final address. It and `read_feed` raise SourceError. Without it nothing is followed.
    """
    first = read_page(html, url, zone, now, selectors)
    result = Crawl(list(first.events))
    if fetch is not None:
        crawler = _Crawler(result, fetch, zone, now, budget - 1, {url or ""})
        if read_feed and not selectors:
            crawler.read_feeds(first.feeds, read_feed)
        details = crawler.read_list(first, selectors)
        crawler.read_details(details)
    if first.needs_javascript and not result.events:
        raise SourceError("; ".join([NEEDS_JAVASCRIPT, *result.notes]))
    if result.partial and not result.events:
        raise SourceError("; ".join(result.notes))
    return result


@dataclass(slots=True)
class _Crawler:
    result: Crawl
    fetch: Fetch
    zone: ZoneInfo
    now: datetime
    requests_left: int
    seen: set[str]

    def read_feeds(self, addresses: list[str], read_feed: ReadFeed) -> None:
        for address in addresses:
            if not self._spend():
                return
            try:
                self.result.events = distinct([*read_feed(address), *self.result.events])
            except SourceError as error:
                self._fall_short(f"the calendar's feed could not be read: {error}")

    def read_list(self, page: Page, selectors: Selectors | None) -> list[str]:
        """Reads the pages after the first, and returns the detail links of them all."""
        details, listed = list(page.detail_links), list(page.events)
        known = _contents(page)
        empty = 0
        while page.next_links and page.next_links[0] not in self.seen and empty < _EMPTY_PAGES and self._spend():
            following = self._read(page.next_links[0], selectors, "a further page of the calendar")
            if following is None:
                break
            page = following
            if page.needs_javascript and not (page.next_links or page.detail_links):
                self._fall_short("a further page of the calendar holds no events in its HTML")
            found = _contents(page)
            empty = empty + 1 if found <= known else 0
            known |= found
            listed += page.events
            details += page.detail_links if page.events or not listed else []
        self.result.events = distinct([*self.result.events, *listed])
        return list(dict.fromkeys(details))

    def read_details(self, addresses: list[str]) -> None:
        events = self.result.events
        untimed = {event.url for event in events if not event.has_time}
        wanted = [address for address in addresses if address not in self.seen and (not events or address in untimed)]
        only_source, failures = not events, 0
        for done, address in enumerate(wanted):
            if self.requests_left <= 0 and not only_source:
                # These events are known to exist, so the result is whole.
                self.result.notes.append(
                    f"{len(wanted) - done} later events lack a time: raise max_pages to read their pages"
                )
                break
            if failures == _FAILED_DETAILS or not self._spend():
                break
            page = self._read(address, None, "an event's page")
            failures = failures + 1 if page is None else 0
            if page and only_source:
                events = [*events, *(replace(event, url=event.url or address) for event in page.events)]
            elif page:
                events = [
                    new
                    for event in events
                    for new in (_detailed(event, page.events) if event.url == address else [event])
                ]
        self.result.events = distinct(events)

    def _read(self, address: str, selectors: Selectors | None, what: str) -> Page | None:
        self.seen.add(address)
        try:
            body, final = self.fetch(address)
            self.seen.add(final)
            return read_page(body, final, self.zone, self.now, selectors)
        except SourceError as error:
            self._fall_short(f"{what} could not be read: {error}")
            return None

    def _spend(self) -> bool:
        if self.requests_left <= 0:
            self._fall_short("the calendar has more pages than max_pages allows: raise it to read them all")
        self.requests_left -= 1
        return self.requests_left >= 0

    def _fall_short(self, note: str) -> None:
        self.result.partial = True
        if note not in self.result.notes:
            self.result.notes.append(note)


def _contents(page: Page) -> set[str]:
    return {f"{event.start} {event.title}" for event in page.events} or set(page.detail_links)


def _detailed(event: Event, found: list[Event]) -> list[Event]:
    """A listing without a time, as its own page tells it: with a time, or as each performance of a run."""
    if event.has_time:
        return [event]
    first, last = event.start.date(), (event.end or event.start).date()
    during = [one for one in found if first <= one.start.date() <= last]
    own = [one for one in during if alike(one.title, event.title)] or (during if len(found) == 1 else [])
    if len(own) > 1:
        event = replace(event, end=None)
    return [completed(replace(event, start=one.start) if len(own) > 1 else event, one) for one in own] or [event]
