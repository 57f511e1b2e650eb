"""Listings and posts for the tests of text, around Monday 7 March 2016 in New York."""

from datetime import datetime
from itertools import count
from zoneinfo import ZoneInfo

from letout.core.records import Event, Post

ZONE = ZoneInfo("America/New_York")
_numbers = count()


def at(moment):
    return datetime.fromisoformat(f"2016-{moment}").replace(tzinfo=ZONE)


def listing(title, start="03-11 20:00", source="venue", **fields):
    fields = {"event_id": f"e{next(_numbers):04}", "sources": (source,), **fields}
    return Event(title, at(start), " " in start, **fields)


def post(text, author=None, written="03-07 12:00"):
    return Post(str(next(_numbers)), at(written), text, author=author, source="timeline")
