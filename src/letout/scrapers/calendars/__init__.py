"""Calendars of every kind, read into events."""

from letout.scrapers.calendars.calendar import Calendar
from letout.scrapers.calendars.fetching import fetch_calendar

__all__ = ["Calendar", "fetch_calendar"]
