"""RSS and Atom. An item's own date says when it was posted, so its start is looked for elsewhere."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from email.utils import parsedate_to_datetime
from io import BytesIO
from typing import Any
from urllib.parse import urljoin
from zoneinfo import ZoneInfo

import feedparser

from letout.core.errors import SourceError
from letout.core.records import Event
from letout.nlp.cleaning import one_line
from letout.readers.raw import decoded
from letout.scrapers.calendars.listings import listing
from letout.scrapers.pages.dates import Mention
from letout.scrapers.pages.listings import blank_event, timed
from letout.scrapers.pages.timeline import parse_stamp, read_when
from letout.scrapers.pages.times import Clock, showings
from letout.scrapers.pages.years import last_day, resolve

# Extension fields, without their prefix and punctuation: ev:startdate, xCal:dtstart, mec:startHour and the like.
START = ("startdatetime", "dtstart", "startdate", "eventstartdate", "eventstart", "start", "eventdate", "eventdates")
START_CLOCK = ("starttime", "starthour", "eventstarttime", "eventtime", "eventtimes")
END = ("enddatetime", "dtend", "enddate", "eventenddate", "eventend", "end")
VENUE = ("venue", "venuename", "location", "eventlocation")
LINES_SEARCHED = 8
MOST_ITEMS = 10_000
MOST_TAGS = 300_000

_WHEN_LABEL = re.compile(r"(?:when|(?:event |start )?dates?(?: (?:and|&) time)?) ?: ?", re.I)
_TIME_LABEL = re.compile(r"(?:(?:event |start )?times?|doors|show)\b", re.I)
_LEAD_IN = re.compile(r"(?:[\s,:|@(\[–—-]|\bon\b)+$")
_LEAD_OUT = " ,:|@)]–—-"


@dataclass(frozen=True)
class Feed:
    events: list[Event]
    undated: list[tuple[str, str | None]]  # the title and link of each item that does not say when it happens


def read_feed(body: bytes, url: str | None, zone: ZoneInfo, now: datetime) -> Feed:
    _check(decoded(body))
    try:
        # Given text, feedparser would take it for a file or URL to open.
        parsed = feedparser.parse(BytesIO(body), sanitize_html=False, resolve_relative_uris=False)
    except (ValueError, LookupError, AttributeError, TypeError, OverflowError, AssertionError):
        raise SourceError("the feed is not well-formed XML") from None
    language = parsed.feed.get("language") or ""
    feed = Feed([], [])
    for entry in parsed.entries:
        link, events = None, []
        with suppress(ValueError, OverflowError):
            link = urljoin(url or "", entry["link"]) if entry.get("link") else None
            events = _Item(entry, language, zone, now).events(link)
        feed.events.extend(events)
        feed.undated.extend([] if events else [(one_line(entry.get("title", "")), link)])
    return feed


def _check(text: str) -> None:
    if text.count("<") > MOST_TAGS or len(re.findall(r"<(?:item|entry)\b", text, re.I)) > MOST_ITEMS:
        raise SourceError(f"the feed is over the limit of {MOST_ITEMS:,} items or {MOST_TAGS:,} tags")
    if "<!ENTITY" in text and (text.count("&") > MOST_TAGS or re.search(r"<!ENTITY[^>]{200}", text)):
        raise SourceError("the feed's own XML entities are too long or too many to expand")
    if not re.search(r"</(?:\w+:)?(?:rss|feed|rdf)\s*>|<(?:rss|feed)\b[^<>]*/>", text, re.I):
        raise SourceError("the feed is cut short: it lacks its closing tag")


class _Item:
    def __init__(self, entry: Any, language: str, zone: ZoneInfo, now: datetime) -> None:
        self._entry, self._language, self._zone, self._now = entry, language, zone, now
        # A date without a year is near the day of posting, however much later it is read.
        posted = dict(entry).get("published_parsed") or dict(entry).get("updated_parsed")
        self._posted = date(*posted[:3]) if posted else now.date()
        self._fields: dict[str, str] = {}
        for name, value in _flattened(entry):
            for plain in (name, name.partition("_")[2], "_".join(name.split("_")[2:])):
                self._fields.setdefault(re.sub("[-_]", "", plain), value)

    def events(self, link: str | None) -> list[Event]:
        contents = [content.get("value", "") for content in self._entry.get("content", ())]
        event = listing(
            self._entry.get("title", ""),
            self._now,
            self._zone,
            description=max([self._entry.get("summary", ""), *contents], key=len),
            venue=self._field(VENUE),
            url=link,
            category=", ".join(filter(None, (tag.get("term") for tag in self._entry.get("tags", ())))) or None,
            uid=self._entry.get("id") or None,
        )
        return self._from_fields(event) or self._from_title(event) or self._from_description(event)

    def _field(self, names: tuple[str, ...]) -> str:
        return one_line(next((self._fields[name] for name in names if name in self._fields), "")[:300])

    def _from_fields(self, event: Event) -> list[Event]:
        written, clock = self._field(START), self._field(START_CLOCK)
        start = _stamp(written or clock)
        if not isinstance(start, datetime):
            return self._as_written(event, f"{start or written} {clock}") if written or start else []
        end = _stamp(self._field(END))
        times = listing(event.title, start, self._zone, end=end if isinstance(end, datetime) else None)
        _, clocks = read_when(event.description[:200], self._language, self._zone)
        stated = (other.doors for other in timed(times, showings(clocks)) if other.start == times.start)
        return [replace(event, start=times.start, end=times.end, doors=next(stated, None))]

    def _from_title(self, event: Event) -> list[Event]:
        """As in "Gauge — Thu Aug 27, 7:00 PM — The Cellar", or with the date first."""
        mentions, clocks = read_when(event.title, self._language, self._zone)
        if not mentions:
            return []
        mention = max(mentions, key=lambda one: (any(0 <= c.start - one.end < 8 for c in clocks), one.start))
        beside = [clock for clock in clocks if clock.sure and clock.start >= mention.end]
        before = _LEAD_IN.sub("", event.title[: mention.start])
        after = event.title[max([mention.end, *(clock.end for clock in beside)]) :].lstrip(_LEAD_OUT)
        venue = after.removeprefix("at ") if before and after[:1].isalnum() else None
        named = replace(event, title=before or after or event.title, venue=event.venue or venue)
        return timed(self._on(named, mention), showings(beside) or showings(self._labelled_clocks(event)))

    def _from_description(self, event: Event) -> list[Event]:
        """Only a line that is labelled as the date, or begins with one: news mentions dates too."""
        for line in event.description.split("\n")[:LINES_SEARCHED]:
            label = _WHEN_LABEL.search(line[:300])
            text = line[label.end() if label else 0 :][:200]
            mentions, clocks = read_when(text, self._language, self._zone)
            if mentions and (label or (mentions[0].start == 0 and (showings(clocks) or mentions[0].end == len(text)))):
                return timed(self._on(event, mentions[0]), showings(clocks) or showings(self._labelled_clocks(event)))
        return []

    def _as_written(self, event: Event, text: str) -> list[Event]:
        mentions, clocks = read_when(text, self._language, self._zone)
        return timed(self._on(event, mentions[0]), showings(clocks)) if mentions else []

    def _labelled_clocks(self, event: Event) -> list[Clock]:
        lines = filter(_TIME_LABEL.match, event.description.split("\n")[:LINES_SEARCHED])
        return read_when("\n".join(lines)[:300], self._language, self._zone)[1]

    def _on(self, event: Event, mention: Mention) -> Event:
        day = resolve(mention.first, self._posted)
        if day is None:
            raise ValueError("no such day")
        blank = blank_event(event.title, day, self._zone, last_day(mention, day))
        return replace(event, start=blank.start, has_time=False, end=blank.end)


def _flattened(entry: Any) -> Iterator[tuple[str, str]]:
    """The item's fields, and their attributes: Google's is <gd:when startTime="...">."""
    for name, value in dict(entry).items():
        for inner, text in value.items() if isinstance(value, dict) and name.endswith("when") else [(name, value)]:
            if isinstance(text, str) and text.strip():
                yield inner, text


def _stamp(text: str) -> date | None:
    if found := parse_stamp(text):
        return found[0] if found[1] else found[0].date()
    with suppress(ValueError, OverflowError):
        if re.search(r":\d\d (?:[+-]\d{4}|GMT|UTC?|[ECMP][SD]T)$", text):
            return parsedate_to_datetime(text)
    return None
