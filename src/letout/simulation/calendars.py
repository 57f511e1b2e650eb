"""A simulated venue's calendar, in the form that it publishes."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from html import escape

import icalendar

from letout.core.clock import iso
from letout.core.records import Event
from letout.simulation.cast import Venue


def calendar_path(venue: Venue) -> str:
    return f"/venues/{venue.slug}/" + ("events.ics" if venue.publishing == "ical" else "events")


def published(venue: Venue, events: Sequence[Event]) -> tuple[str, str]:
    """The media type and the text."""
    if venue.publishing == "ical":
        return "text/calendar", _icalendar(events)
    body = _json_ld(events) if venue.publishing == "jsonld" else _cards(events)
    name = escape(f"{venue.name} (simulated)")
    return "text/html", (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{name}</title></head>\n'
        f"<body><header><h1>{name}</h1></header>\n<main>\n{body}\n</main>\n"
        "<footer>This venue and its acts are invented.</footer></body></html>\n"
    )


def clock_words(moment: datetime) -> str:
    return f"{moment.hour % 12 or 12}:{moment:%M} {'PM' if moment.hour >= 12 else 'AM'}"


def _cards(events: Sequence[Event]) -> str:
    return "\n".join(
        f'<article class="event"><h2>{escape(event.title)}</h2>'
        f'<p class="when">{event.start:%A, %B} {event.start.day}, {event.start.year} at {clock_words(event.start)}</p>'
        f'<p class="description">{escape(event.description)}</p></article>'
        for event in events
    )


def _json_ld(events: Sequence[Event]) -> str:
    items = [
        {
            "@context": "https://schema.org",
            "@type": "Event",
            "name": event.title,
            "startDate": iso(event.start),
            "description": event.description,
            "location": {"@type": "Place", "name": event.venue},
        }
        for event in events
    ]
    return f'<script type="application/ld+json">{json.dumps(items)}</script>'


def _icalendar(events: Sequence[Event]) -> str:
    calendar = icalendar.Calendar(version="2.0", prodid="-//letout//simulated city//EN")
    for event in events:
        entry = icalendar.Event(uid=event.event_id, summary=event.title)
        entry.add("dtstamp", (event.first_seen or event.start).astimezone(UTC))
        entry.add("dtstart", event.start.astimezone(UTC))
        entry.add("description", event.description)
        entry.add("location", event.venue)
        calendar.add_component(entry)
    return str(calendar.to_ical().decode())
