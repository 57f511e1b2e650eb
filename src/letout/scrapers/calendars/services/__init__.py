"""Ticketing and schedule APIs: a pure parser for each, and one way of paging."""

from letout.scrapers.calendars.services.mlb import MLB
from letout.scrapers.calendars.services.seatgeek import SEATGEEK
from letout.scrapers.calendars.services.ticketmaster import TICKETMASTER

SERVICES = (TICKETMASTER, SEATGEEK, MLB)
