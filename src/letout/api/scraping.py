"""Reading one calendar, with no settings and no store."""

from datetime import date, timedelta
from pathlib import Path

from letout.core.clock import iso, local_time, zone_named
from letout.core.errors import InputError
from letout.core.records import Event
from letout.core.settings.sources import CalendarSource
from letout.scrapers.calendars import Calendar, fetch_calendar
from letout.scrapers.secrets import source_name


def scrape(source: str | Path | CalendarSource, timezone: str, as_of: str | date | None = None) -> Calendar:
    """Every event in a file or at a URL, past ones too. `as_of` places the dates that have no year."""
    zone = zone_named(timezone)
    if not isinstance(source, CalendarSource):
        source = CalendarSource(url=str(source).strip())
    if "://" not in source.url and not Path(source.url).exists():
        name = source_name(f"https://{source.url}").removeprefix("https://") if "?" in source.url else source.url
        raise InputError(f"{name}: no such file. Check the path or, for a web address, begin it with https://")
    return fetch_calendar(source, zone, local_time(as_of, zone))


def scraped_fields(event: Event) -> dict[str, str | None]:
    """An event as `scrape --json` writes it. One that lasts whole days ends on its last day."""
    end = event.end and iso(event.end if event.has_time else event.end - timedelta(seconds=1), event.has_time)
    return {
        "title": event.title,
        "start": iso(event.start, event.has_time),
        "doors": event.doors and iso(event.doors),
        "end": end,
        "venue": event.venue,
        "status": event.status,
        "url": event.url,
        "description": event.description or None,
        "category": event.category,
        "uid": event.uid,
    }
