"""iCalendar (RFC 5545). Entries are read one by one, so that a fault in one costs no other."""

from letout.scrapers.calendars.ical.events import read_ical

__all__ = ["read_ical"]
