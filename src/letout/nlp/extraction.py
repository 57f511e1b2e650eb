"""What each of many posts or listings says, read one by one with nothing merged."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from letout.core.records import Cue, EventType, Post, Status
from letout.core.settings import Site
from letout.core.settings.text import TextSettings
from letout.nlp.cleaning import one_line, opening
from letout.nlp.days import dated_days, writes_day_first
from letout.nlp.embeddings import Encoder
from letout.nlp.event_types import Described, Typer
from letout.nlp.posts import PostReader, Reading
from letout.nlp.status import listing_status, stated_cues
from letout.nlp.titles import performers, read_title


@dataclass(frozen=True, slots=True)
class Extracted:
    is_event: bool
    title: str | None = None
    type: EventType | None = None
    type_confidence: float | None = None
    start: datetime | None = None
    has_time: bool = False
    doors: datetime | None = None
    end: datetime | None = None
    venue: str | None = None
    site: str | None = None
    status: Status | None = None
    dates: tuple[date, ...] = ()
    performers: tuple[str, ...] = ()
    cues: tuple[Cue, ...] = ()


def extracted(
    texts: Sequence[Post | Described], zone: ZoneInfo, settings: TextSettings, sites: Sequence[Site], cache: Path | None
) -> list[Extracted]:
    posts = list(dict.fromkeys(text for text in texts if isinstance(text, Post)))
    readings = dict(zip(posts, PostReader(sites, zone, settings.ner, cache).read(posts), strict=True))
    events: dict[Post | Described, Described] = {post: r.described for post, r in readings.items() if r.is_event}
    for listing in (text for text in texts if isinstance(text, Described)):
        events[listing] = listing._replace(title=read_title(listing.title, (listing.venue.split(",")[0],)).name)
    typer = Typer(settings, Encoder(settings.encoder, cache))
    types = dict(zip(events, typer.types(list(events.values())), strict=True))
    answers = []
    for text in texts:
        kind, confidence = types[text][:2] if text in types else (None, None)
        if isinstance(text, Post):
            answers.append(_of_post(readings[text], kind, confidence))
        else:
            answers.append(_of_listing(text, events[text].title, kind, confidence, zone))
    return answers


def _of_post(reading: Reading, kind: EventType | None, confidence: float | None) -> Extracted:
    when = reading.when if reading.is_event or reading.clocks or reading.notice else None
    return Extracted(
        is_event=reading.is_event,
        title=reading.title,
        type=kind,
        type_confidence=confidence,
        start=when.start if when else None,
        has_time=bool(when and when.has_time),
        doors=when.doors if when else None,
        end=when.end if when else None,
        venue=reading.venue,
        site=reading.site,
        status=reading.notice.status if reading.notice else "scheduled" if reading.is_event else None,
        dates=reading.dates,
        performers=reading.performers,
        cues=tuple(reading.cues),
    )


def _of_listing(
    listing: Described, name: str, kind: EventType | None, confidence: float | None, zone: ZoneInfo
) -> Extracted:
    notice = listing_status(listing.title, listing.description)
    return Extracted(
        is_event=read_title(listing.title).ticket != "extra",
        title=one_line(listing.title) or None,
        type=kind,
        type_confidence=confidence,
        venue=one_line(listing.venue) or None,
        status=notice.status if notice else "scheduled",
        dates=tuple(dated_days(f"{listing.title}\n{opening(listing.description)}", writes_day_first(zone))),
        performers=performers(name, kind == "sports"),
        cues=tuple(stated_cues(listing.title)),
    )
