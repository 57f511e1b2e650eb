"""Reads one page. Fetches nothing."""

import re
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from letout.core.records import Event
from letout.core.settings.sources import Selectors
from letout.scrapers.pages import links
from letout.scrapers.pages.app_data import app_items
from letout.scrapers.pages.document import Document
from letout.scrapers.pages.listings import alike, distinct
from letout.scrapers.pages.markup import marked_items
from letout.scrapers.pages.merging import merged
from letout.scrapers.pages.plain import PlainReader
from letout.scrapers.pages.schema import marked_events
from letout.scrapers.pages.selected import SelectedReader, compiled
from letout.scrapers.pages.vocabulary import NO_EVENTS

_RUNS = re.compile(r"|module|\w+/(?:java|ecma)script")


@dataclass(frozen=True, slots=True)
class Page:
    events: list[Event]
    next_links: list[str]
    detail_links: list[str]
    feeds: list[str]
    needs_javascript: bool  # it shows no event, does not say that there are none, and runs scripts or frames


def read_page(
    html: str | bytes, url: str | None, zone: ZoneInfo, now: datetime, selectors: Selectors | None = None
) -> Page:
    """Every event on a page, past ones too, and the links that lead to more. `now` places dates that have no year."""
    document = Document(html, url)
    today = now.astimezone(zone).date()
    is_one_event = False
    if selectors:
        events = distinct(SelectedReader(document, selectors, zone, today).read())
    else:
        reader = PlainReader(document, zone, today)
        marked, shown = marked_events(marked_items(document.tree), document, zone, today), reader.read()
        subject = reader.subject.text if reader.subject else None
        events = distinct(merged(marked, shown, subject))
        if not events:
            events = distinct(merged(marked_events(app_items(document.tree), document, zone, today), [], None))
        is_one_event = bool(subject and events) and all(alike(event.title, subject or "") for event in events)
    chosen_next = compiled("next", selectors.next)(document.tree) if selectors and selectors.next else None
    return Page(
        events=events,
        next_links=[] if is_one_event else links.next_links(document, chosen_next),
        detail_links=links.detail_links(document, events, today),
        feeds=links.feeds(document),
        needs_javascript=not events and not NO_EVENTS.search(document.text) and _runs_code(document),
    )


def _runs_code(document: Document) -> bool:
    return any(_RUNS.fullmatch(element.get("type", "").lower()) for element in document.tree.iter("script", "iframe"))
