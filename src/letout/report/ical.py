"""The catalogue as an iCalendar file."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import icalendar

from letout.core.records import Event
from letout.core.settings import Site
from letout.core.words import percent
from letout.nlp.cleaning import is_web_address, one_line, plain_text


def to_ical(events: Mapping[str, Sequence[Event]], sites: Mapping[str, Site], now: datetime) -> str:
    """Each site's events, by site id. An event keeps its UID from one export to the next, so calendars update it."""
    calendar = icalendar.Calendar(version="2.0", prodid="-//letout//events//EN")
    calendar.add("x-wr-calname", "Events")
    for site, listed in events.items():
        for event in listed:
            calendar.add_component(_entry(event, sites[site], now))
    return calendar.to_ical().decode()


def _entry(event: Event, site: Site, now: datetime) -> icalendar.Event:
    entry = icalendar.Event()
    entry.add("uid", f"{site.id}-{event.event_id}@letout")
    entry.add("dtstamp", now.astimezone(UTC))
    entry.add("dtstart", event.start.astimezone(UTC) if event.has_time else event.start.date())
    if event.end and event.has_time:
        entry.add("dtend", event.end.astimezone(UTC))
    elif event.end and event.end.date() > event.start.date():
        entry.add("dtend", event.end.date())
    entry.add("summary", one_line(event.title))
    entry.add("location", one_line(event.venue or site.name))
    entry.add("status", "CANCELLED" if not event.goes_ahead else "TENTATIVE" if event.probability < 1 else "CONFIRMED")
    notes = (
        f"Unconfirmed: {percent(event.probability)} likely." if event.probability < 1 else "",
        f"{event.status.replace('_', ' ').capitalize()}." if event.status != "scheduled" else "",
        plain_text(event.description),
    )
    if any(notes):
        entry.add("description", "\n".join(filter(None, notes)))
    if event.type:
        entry.add("categories", [event.type])
    if is_web_address(event.url):
        entry.add("url", event.url)
    return entry
