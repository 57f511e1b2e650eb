"""What a post says: whether it announces an event, and whose, where and when."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from zoneinfo import ZoneInfo

from letout.core.clock import service_day
from letout.core.records import Cue, Post
from letout.core.settings import Site
from letout.nlp.cleaning import LINK, folded, plain_text
from letout.nlp.clocks import BLANK, Clock
from letout.nlp.days import named_days, writes_day_first
from letout.nlp.event_types import Described
from letout.nlp.models import answers
from letout.nlp.schedule import When, on_the_day_written, schedule
from letout.nlp.status import Notice, stated_cues, stated_status

LONGEST_POST = 2000
# An announcement needs a day to come, and this many points.
POINTS_NEEDED = 4
POINTS = {"venue": 3, "hall": 3, "at": 1, "event": 3, "outing": 1, "act": 0.5, "clock": 1, "broadcast": -2}
POINTS |= {"cue": 1, "happening": 1, "fixture": 2}
MOST_NAMES_ASKED = 3
FURTHEST_AHEAD = timedelta(days=550)
_MAY_NAME_A_PLACE = re.compile(
    r"(?:\b[Aa][Tt]|@) |arena|stadium|theat|hall|cent(?:er|re)|ballroom|museum|coliseum", re.I
)
_FIXTURE = re.compile(r" ?(?:vs?\.?|versus|takes? on|hosts?|face|against)(?: the)? ", re.I)


class Mark(NamedTuple):
    label: str
    start: int
    end: int
    name: str = ""


@dataclass(frozen=True, eq=False)
class Reading:
    post: Post
    text: str
    written: datetime
    dates: tuple[date, ...]
    times: tuple[When, ...]  # of the event, without on-sale dates
    clocks: tuple[Clock, ...]
    notice: Notice | None
    cues: dict[Cue, str] = field(default_factory=dict)
    is_event: bool = False
    venue: str | None = None
    site: str | None = None  # the id of the configured site that it names, or whose account wrote it
    alias: str | None = None  # the configured name that it uses
    is_official: bool = False
    other_hall: Mark | None = None  # a venue that is not configured
    performers: tuple[str, ...] = ()
    title: str | None = None
    marks: Sequence[Mark] = ()
    part: slice | None = None  # of a list of events, the item that is meant

    @cached_property
    def coming(self) -> list[When]:
        today = service_day(self.written)
        return [when for when in self.times if timedelta(0) <= when.start.date() - today <= FURTHEST_AHEAD]

    @cached_property
    def new_time(self) -> When | None:
        """The day that a moved or postponed event goes to."""
        if self.notice is None or self.notice.status not in ("moved", "postponed"):
            return None
        rest = self.text[self.notice.start :]
        to = re.search(r"(?i)\b(?:to|until|till?|(?<=rescheduled )for|new date|now)\b", rest)
        return next((when for when in self.coming if to and when.named.start > self.notice.start + to.start()), None)

    @property
    def when(self) -> When | None:
        """The event's time: the new one if it has moved. Without a day, "doors 7 / show 8" is of today."""
        if self.new_time or self.coming or self.times:
            return self.new_time or next(iter(self.coming), None)
        is_timetable = not self.dates and any(clock.role in ("doors", "show") for clock in self.clocks)
        return on_the_day_written(self.text, self.clocks, self.written) if is_timetable else None

    @property
    def described(self) -> Described:
        return Described(self.title or "", self.text, self.venue or "", is_post=True)

    @cached_property
    def words(self) -> frozenset[str]:
        text = self.text[self.part] if self.part else self.text
        return frozenset(folded(re.sub(r"['’]s\b", "", text)).split()) | frozenset(folded(text).split())

    def has(self, *labels: str) -> bool:
        return any(mark.label in labels for mark in self.marks)


class PostReader:
    """Patterns read every post, spaCy those that may matter, and the NER model only announcements still unclear."""

    def __init__(self, sites: Sequence[Site], zone: ZoneInfo, ner: str, cache: Path | None) -> None:
        self._zone, self._day_first, self._ner, self._cache = zone, writes_day_first(zone), ner, cache
        self._accounts = {_handle(account): site for site in sites for account in site.accounts}
        self._sites = {f"@{handle.split('@')[0].split('.')[0]}": site for handle, site in self._accounts.items()}
        self._sites |= {name: site for site in sites for name in (site.name, *site.aliases) if folded(name)}
        stems = {folded(name).removeprefix("the ")[:4] for name in self._sites}
        self._may_name_a_site = re.compile("|".join(map(re.escape, sorted(stems))) or "(?!)", re.I)

    def read(self, posts: Sequence[Post]) -> list[Reading]:
        skimmed = [self._skim(post) for post in posts]
        readings = [reading for reading, _ in skimmed]
        screened = {at: rest for at, (reading, rest) in enumerate(skimmed) if self._may_matter(reading)}
        marks = dict(
            zip(screened, self._ask("phrases", json.dumps(sorted(self._sites)), screened.values()), strict=True)
        )
        for at in screened:
            readings[at] = self._marked(readings[at], marks[at])
        # Asking about the name alone is several times quicker, and one answer serves every post that holds it.
        unclear = {
            (at, mark): screened[at][mark.start : mark.end]
            for at in screened
            for mark in _unclear(readings[at], marks[at])
        }
        kinds = dict(zip(unclear, self._ask("entities", self._ner, unclear.values()), strict=True))
        for at in {at for at, _ in unclear}:
            known = [
                _as_recognised(mark, unclear[at, mark], kinds[at, mark]) if (at, mark) in kinds else mark
                for mark in marks[at]
            ]
            readings[at] = self._marked(readings[at], known)
        return readings

    def _ask(self, task: str, model: str, texts: Iterable[str]) -> list[list[Mark]]:
        replies = answers(task, model, list(texts), self._cache)
        return [[Mark(*mark) for mark in json.loads(reply)] for reply in replies]

    def _skim(self, post: Post) -> tuple[Reading, str]:
        text = LINK.sub("", plain_text(normalize("NFC", post.text[: 10 * LONGEST_POST])))[:LONGEST_POST].strip()
        written = post.created_at.astimezone(self._zone)
        days = named_days(text, written, self._day_first)
        times, clocks, rest = schedule(text, days, written)
        dates = tuple(sorted({day.date for day in days if not day.is_implied}))
        reading = Reading(post, text, written, dates, tuple(times), tuple(clocks), stated_status(text))
        # One mark and spaces keep the offsets, and cost the models a single token.
        return reading, re.sub(f"{BLANK}+", lambda blanks: BLANK.ljust(len(blanks[0])), rest)

    def _speaks_for(self, post: Post) -> Site | None:
        return self._accounts.get(_handle(post.author or ""))

    def _may_matter(self, reading: Reading) -> bool:
        return bool(
            reading.coming
            or reading.notice
            or self._speaks_for(reading.post)
            or _MAY_NAME_A_PLACE.search(reading.text)
            or self._may_name_a_site.search(reading.text)
        )

    def _marked(self, reading: Reading, marks: Sequence[Mark]) -> Reading:
        text, first = reading.text, {mark.label: mark for mark in reversed(marks)}
        speaker = self._speaks_for(reading.post)
        named = self._sites[first["venue"].name] if "venue" in first else None
        halls = [mark for mark in marks if mark.label == "hall"]
        hall = next(
            (mark for mark in halls if re.search(r"(?i)(?:at|@) (?:the )?$", text[: mark.start])), first.get("hall")
        )
        site = named or (speaker if hall is None or reading.notice else None)
        acts, cues = _acts(text, marks), stated_cues(text)
        others: dict[str, object] = {"clock": reading.clocks, "day": reading.coming, "venue": site, "cue": cues}
        others["fixture"] = _is_fixture(text, acts) and "at" in first
        is_event = _is_event(reading, {*first, *(sign for sign, is_there in others.items() if is_there)})
        place = hall or (first.get("at") if is_event or reading.dates else None)
        title, performers = billing(text, acts if is_event else ())
        if is_event and not title and (happening := first.get("happening")):
            title = text[happening.start].upper() + text[happening.start + 1 : happening.end]
        return replace(
            reading,
            cues=cues,
            is_event=is_event,
            dates=tuple(sorted({*reading.dates, *(when.named.date for when in reading.times if is_event)})),
            venue=site.name if site else text[place.start : place.end] if place else None,
            site=site.id if site else None,
            alias=first["venue"].name if named else None,
            is_official=site is not None and site is speaker,
            other_hall=hall,
            performers=performers,
            title=title,
            marks=marks,
        )


def billing(text: str, acts: Sequence[Mark]) -> tuple[str | None, tuple[str, ...]]:
    """The title and the performers of an event with these acts."""
    performers = tuple(dict.fromkeys(text[act.start : act.end] for act in acts))
    return " vs ".join(performers[: 1 + _is_fixture(text, acts)]) or None, performers


def _is_fixture(text: str, acts: Sequence[Mark]) -> bool:
    return len(acts) > 1 and bool(_FIXTURE.fullmatch(text, acts[0].end, acts[1].start))


def _handle(account: str) -> str:
    return account.strip().removeprefix("@").casefold()


def _is_event(reading: Reading, signs: set[str]) -> bool:
    has_place = bool(signs & {"venue", "hall"})
    points = sum(POINTS.get(sign, 0) for sign in signs - {"hall" if "venue" in signs else ""})
    if reading.notice:
        return points >= POINTS_NEEDED or (bool(signs & {"event", "outing"}) and bool(signs & {"act", "day"}))
    is_billed = has_place and bool(signs & {"act", "entity"}) and "broadcast" not in signs
    return bool(reading.coming) and (points >= POINTS_NEEDED or is_billed)


def _acts(text: str, marks: Sequence[Mark]) -> list[Mark]:
    """Names placed as acts are, or else those that the NER model knows, or else the first of several words."""
    for label in "act", "entity":
        if acts := [mark for mark in marks if mark.label == label]:
            return acts
    names = [mark for mark in marks if mark.label == "name" and " " in text[mark.start : mark.end]]
    return names[:1]


def _unclear(reading: Reading, marks: Sequence[Mark]) -> list[Mark]:
    """The names in an announcement that may be its venue or its act, where the patterns found none."""
    if not reading.is_event:
        return []
    places = [] if reading.site or reading.other_hall else [mark for mark in marks if mark.label == "at"]
    names = [] if any(mark.label == "act" for mark in marks) else [mark for mark in marks if mark.label == "name"]
    return places[:1] + names[:MOST_NAMES_ASKED]


def _as_recognised(mark: Mark, name: str, entities: Sequence[Mark]) -> Mark:
    kinds = {entity.label for entity in entities}
    if mark.label == "at":
        # "Mad at Kanye West" names no place, but many a club goes by a surname.
        return mark._replace(label="entity") if kinds == {"PER"} and " " in name else mark
    return mark._replace(label="entity") if kinds - {"LOC"} else mark._replace(label="location" if kinds else "name")
