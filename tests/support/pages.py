"""Reads small pages written for the tests, on Friday 1 May 2026."""

from datetime import datetime
from zoneinfo import ZoneInfo

from letout.scrapers.pages import read_page

ZONE = ZoneInfo("America/New_York")
NOW = datetime(2026, 5, 1, 9, tzinfo=ZONE)
URL = "https://hall.example/events"


def page(body, head="", zone=ZONE, language="en", now=NOW, selectors=None):
    html = f'<!doctype html><html lang="{language}"><head>{head}</head><body>{body}</body></html>'
    return read_page(html, URL, ZoneInfo(str(zone)), now, selectors)


def lines(events):
    """Each event as "2026-05-08 20:00 Title", without the time if it has none."""
    return [f"{event.start:%Y-%m-%d{' %H:%M' * event.has_time}} {event.title}" for event in events]


def listed(body, **options):
    return lines(page(body, **options).events)


def assert_sound(events):
    for event in events:
        assert event.title.strip() and "\0" not in event.title and event.start.tzinfo is ZONE
        assert (event.doors or event.start) <= event.start and (event.end is None or event.end > event.start)
        assert "".join(filter(None, (event.title, event.venue, event.url, event.category, event.uid))).encode()
