"""Reading one calendar, with no settings and no store."""

import os
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from letout.core.clock import iso, local_time, zone_named
from letout.core.errors import InputError, SourceError
from letout.core.records import Event
from letout.core.settings.base import is_url
from letout.core.settings.sources import CalendarSource
from letout.scrapers.calendars import Calendar, fetch_calendar
from letout.scrapers.secrets import source_name
from letout.scrapers.web import Client


def scrape(source: str | Path, timezone: str, as_of: str | date | None = None, **options: Any) -> Calendar:
    """Every event in a file or at a URL, past ones too.

    `as_of` places the dates that have no year. The options are those of a calendar in the settings.
    """
    zone, client, location = zone_named(timezone), Client(), str(source).strip()
    if is_url(location):
        try:
            client.visit(location)
        except SourceError as error:
            raise InputError(f"{source_name(location)}: {error}") from None
    elif not os.path.exists(os.path.expanduser(location)):  # noqa: PTH110, PTH111 (pathlib raises on some names)
        name = source_name(f"https://{location}").removeprefix("https://") if "?" in location else location
        raise InputError(f"{name}: no such file. Check the path or, for a web address, begin it with https://")
    try:
        calendar = CalendarSource(url=location, **options)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])) from None
    return fetch_calendar(calendar, zone, local_time(as_of, zone), client)


def scraped_fields(event: Event) -> dict[str, str | None]:
    """An event as `scrape --json` writes it. One that lasts whole days ends on its last day."""
    end = event.end if event.has_time or not event.end else event.end - timedelta(seconds=1)
    return {
        "title": event.title,
        "start": iso(event.start, event.has_time),
        "doors": iso(event.doors) if event.doors else None,
        "end": iso(end, event.has_time) if end else None,
        "venue": event.venue,
        "status": event.status,
        "url": event.url,
        "description": event.description or None,
        "category": event.category,
        "uid": event.uid,
    }
