"""Which event a post is about, and the events that only posts tell of."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from hashlib import blake2b

from letout.core.clock import service_day
from letout.core.records import Event, Evidence, Post
from letout.nlp.cleaning import folded
from letout.nlp.days import Day
from letout.nlp.lineups import on_one_day
from letout.nlp.posts import Reading
from letout.nlp.schedule import When, starting_clock
from letout.nlp.titles import FILLER, place_words, shared_words
from letout.nlp.trust import agreed_time, confidence, heeding, source_of

# A post that names an act and no day is about its next event, if that is this near.
LOOK_AHEAD = timedelta(days=180)
# A venue holds one crowd at a time.
SAME_CROWD = timedelta(hours=3)
_NEWS = re.compile(
    r"\b(?:announc\w+|surprise|secret|just added|new show|new date|returns?|extra|one night only)\b", re.I
)
_THIS_WEEKEND = re.compile(r"\bthis weekend\b", re.I)
_WHOLE_DAY = re.compile(r"\b(?:all|both|shows|performances|games|events|concerts)\b", re.I)


@dataclass(eq=False)
class Subject:
    """An event, and the posts about it."""

    event: Event
    is_listed: bool = True
    readings: dict[Post, Reading] = field(default_factory=dict)
    announced: list[tuple[Reading, When]] = field(default_factory=list)  # only if no calendar lists it

    def __post_init__(self) -> None:
        self.day = service_day(self.event.start, self.event.has_time)
        self.acts = [words for act in self.event.performers or [self.event.title] if (words := _name_words(act))]
        self.tags = {folded(act).replace(" ", "") for act in self.event.performers}

    def named_by(self, reading: Reading) -> int:
        """How many of its acts the post names. A team goes by its last word too: "Nets"."""
        is_match = self.event.type == "sports"
        return len(self.tags & reading.words) + sum(
            shared_words(frozenset(act), reading.words) >= 0.75 * len(act) or (is_match and act[-1] in reading.words)
            for act in self.acts
        )


def _name_words(name: str) -> list[str]:
    return [word for word in folded(name).split() if word not in FILLER]


class Subjects:
    def __init__(self, events: Sequence[Event]) -> None:
        self.all: list[Subject] = []
        self._by_day: dict[date, list[Subject]] = defaultdict(list)
        self._by_word: dict[str, list[Subject]] = defaultdict(list)
        for event in events:
            self.add(Subject(event))

    def add(self, subject: Subject) -> None:
        self.all.append(subject)
        self._by_day[subject.day].append(subject)
        for word in {*subject.tags, *(word for act in subject.acts for word in act)}:
            named = self._by_word[word]
            named.insert(bisect_left(named, subject.day, key=lambda other: other.day), subject)

    def on(self, when: When, reading: Reading) -> list[Subject]:
        """The events of that day that the post is about: by name, or else by being all that is on."""
        there = [subject for subject in self._by_day.get(when.day, ()) if _is_there(subject, reading)]
        best = max((subject.named_by(reading) for subject in there), default=0)
        if best:
            named = [subject for subject in there if subject.named_by(reading) == best]
            return _at_the_time([s for s in named if not _is_another_show(s, reading, when)], when, reading)
        has_act = reading.performers and not _is_a_cause(reading.performers[0], reading.text)
        if not (reading.site and reading.is_event) or (has_act and (reading.notice or _NEWS.search(reading.text))):
            return []
        there = [subject for subject in there if not _is_next_door(subject, reading)]
        if has_act:
            # Posts name a player or the support act, which the calendar does not.
            there = [subject for subject in there if subject.event.goes_ahead and subject.is_listed]
        if when.has_time and not reading.notice:
            there = [s for s in there if not s.event.has_time or abs(s.event.start - when.start) < SAME_CROWD]
        chosen = _at_the_time(there, when, reading)
        is_unclear = reading.notice and len(chosen) > 1 and not _WHOLE_DAY.search(reading.text)
        return [] if is_unclear else chosen

    def next_named(self, reading: Reading) -> list[Subject]:
        """The next event of the act that a post names."""
        today = service_day(reading.written)
        near: dict[Subject, None] = {}
        for word in sorted(reading.words & self._by_word.keys()):
            named = self._by_word[word]
            first, last = (bisect_left(named, day, key=lambda s: s.day) for day in (today, today + LOOK_AHEAD))
            near |= dict.fromkeys(named[first:last])
        scored = [(score, s) for s in near if _is_there(s, reading) and (score := s.named_by(reading))]
        return [min(scored, key=lambda pair: (-pair[0], pair[1].event.start))[1]] if scored else []


def _is_a_cause(name: str, text: str) -> bool:
    """Such as "cancelled due to Storm Jonas"."""
    return bool(re.search(rf"(?i)(?:due to|because of|owing to)\b.*{re.escape(name)}", text))


def _is_another_show(subject: Subject, reading: Reading, when: When) -> bool:
    """Whether the post announces several shows that day, and this unlisted event is another of them."""
    starts = {other.start for other in reading.coming}
    return not subject.is_listed and subject.event.start != when.start and subject.event.start in starts


def _is_next_door(subject: Subject, reading: Reading) -> bool:
    """Whether the event is at another of the site's venues than the one that the post names in full."""
    said, listed = place_words(reading.alias or ""), place_words(subject.event.venue or "")
    return len(said) > 1 and len(listed) > 1 and not (said <= listed or listed <= said)


def _is_there(subject: Subject, reading: Reading) -> bool:
    if reading.site or not reading.other_hall:
        return True
    said, listed = place_words(reading.venue or ""), place_words(subject.event.venue or "")
    return bool(listed) and (said <= listed or listed <= said)


def _at_the_time(subjects: list[Subject], when: When, reading: Reading) -> list[Subject]:
    """Of a matinee and an evening show, the one that is meant, if the post tells."""
    if len(subjects) < 2:
        return subjects
    is_moved = reading.notice and reading.notice.status in ("moved", "postponed")
    old = [c for c in reading.clocks if not (is_moved and reading.notice and c.start >= reading.notice.start)]
    if when.has_time and (starting_clock(old) or is_moved):
        return [min(subjects, key=lambda subject: abs(subject.event.start - when.start))]
    if re.search(r"(?i)matinee|afternoon|morning", reading.text):
        return [subject for subject in subjects if 4 <= subject.event.start.hour < 17]
    if re.search(r"(?i)night|nite|evening", reading.text):
        return [subject for subject in subjects if not 4 <= subject.event.start.hour < 17]
    return subjects


def with_posts(
    events: Sequence[Event], readings: Sequence[Reading], typed: Callable[[list[Event]], list[Event]]
) -> list[Event]:
    """The events with what posts say of them, and those that only posts announce, which `typed` gives a type."""
    subjects = Subjects(events)
    # Announcements come first, so that a post with less to say finds its event whenever it was written.
    for reading in sorted(readings, key=lambda r: (not _can_add(r), r.written, r.post.id)):
        times = [when for when in reading.coming if when is not reading.new_time]
        if not times and (reading.new_time or not reading.dates):
            for subject in _undated(subjects, reading):
                subject.readings[reading.post] = reading
        for when in times:
            _attach(subjects, on_one_day(reading, when), when)
    unlisted = [subject for subject in subjects.all if not subject.is_listed]
    for subject, event in zip(unlisted, typed([_announced(subject) for subject in unlisted]), strict=True):
        subject.event = event
    return [_heeded(subject, subjects) if subject.readings else subject.event for subject in subjects.all]


def _attach(subjects: Subjects, reading: Reading, when: When) -> None:
    found = subjects.on(when, reading)
    if not found and _is_small_talk(reading):
        # "Get your Muse tickets, prices rise on Monday" is of the show that is listed.
        found = [subject for subject in subjects.next_named(reading) if subject.is_listed and _bills(subject, reading)]
        is_billed = reading.has("act", "happening") or reading.part or when.doors
        if not (found or is_billed):
            return
    if not found and _can_add(reading):
        found = [Subject(_unlisted(reading, when), is_listed=False)]
        subjects.add(found[0])
    for subject in found:
        subject.readings.setdefault(reading.post, reading)
        if not subject.is_listed and _can_add(reading):
            subject.announced.append((reading, when))


def _is_small_talk(reading: Reading) -> bool:
    """Whether the venue's account writes without naming the venue, or saying that it has news."""
    return reading.is_official and not (reading.alias or reading.notice or reading.cues or _NEWS.search(reading.text))


def _bills(subject: Subject, reading: Reading) -> bool:
    listed = frozenset(folded(" ".join((subject.event.title, *subject.event.performers))).split())
    return bool(reading.performers) and all(listed.issuperset(_name_words(act)) for act in reading.performers)


def _undated(subjects: Subjects, reading: Reading) -> list[Subject]:
    if not (reading.site or reading.is_event or reading.cues):
        return []
    found = subjects.next_named(reading)
    if found or not (reading.is_official and reading.notice):
        return found
    # "Show pushed to 9" is of today's.
    moments = [reading.written] if reading.clocks and not reading.performers else []
    if _THIS_WEEKEND.search(reading.text):
        weekday = reading.written.weekday()
        moments = [reading.written + timedelta(day - weekday) for day in (5, 6) if day >= weekday]
    days = (When(moment, False, None, None, "", Day(moment.date(), 0, 0)) for moment in moments)
    return [subject for day in days for subject in subjects.on(day, reading)]


def _heeded(subject: Subject, subjects: Subjects) -> Event:
    readings = sorted(subject.readings.values(), key=lambda reading: reading.written)
    moves = [(reading, reading.new_time) for reading in readings if reading.is_official and reading.new_time]
    relisted = [s.event for r, when in moves for s in subjects.on(when, r) if s is not subject and s.named_by(r)]
    return heeding(subject.event, readings, relisted)


def _can_add(reading: Reading) -> bool:
    is_on = reading.notice is None or reading.notice.status == "sold_out"
    return bool(reading.is_event and reading.site and reading.title and is_on)


def _unlisted(reading: Reading, when: When) -> Event:
    assert reading.title
    key = f"{reading.site} {when.day} {' '.join(_name_words(reading.title))}"
    key += "+" * sum(other.day == when.day and other.start < when.start for other in reading.coming)
    return Event(
        reading.title,
        when.start,
        when.has_time,
        description=reading.text,
        venue=reading.venue,
        url=reading.post.url,
        first_seen=reading.written,
        event_id=f"post-{blake2b(key.encode(), digest_size=5).hexdigest()}",
        performers=reading.performers,
        evidence=(Evidence("title", source_of(reading), reading.text[:200]),),
    )


def _announced(subject: Subject) -> Event:
    reading, when = agreed_time(subject.announced)
    return replace(
        subject.event,
        start=when.start,
        has_time=when.has_time,
        doors=when.doors,
        end=when.end,
        probability=confidence([reading for reading, _ in subject.announced]),
        evidence=(*subject.event.evidence, Evidence("start", source_of(reading), when.words)),
    )
