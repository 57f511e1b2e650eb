"""What posts may do to the list of events. The venue's own account is believed; strangers only add up."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from letout.core.clock import service_day
from letout.core.records import Cue, Event, Evidence
from letout.nlp.cleaning import folded
from letout.nlp.posts import Reading
from letout.nlp.schedule import When, on_day, starting_clock

# Each independent stranger who announces an event leaves this share of the doubt about it.
DOUBT_LEFT, MOST_FROM_STRANGERS = 0.7, 0.95
# From the second on, each one who says that a listed event is off leaves this share of its probability.
FAITH_LEFT, LEAST_FOR_A_LISTING = 0.8, 0.3
STRANGERS_FOR_A_CUE = 2
_BACK_ON = re.compile(r"\b(?:back on|still on|(?:is|are|will be) going ahead|(?:will|to) go ahead|reinstated)\b", re.I)
_NOT_THE_MESSAGE = re.compile(r"^(?:RT )?(?:@[\w.@-]+:? ?)+")


def voices(readings: Iterable[Reading]) -> int:
    """How many independent people speak. An author counts once, and so does a text, however often it is reposted."""
    authors: set[str] = set()
    texts: set[str] = set()
    count = 0
    for reading in readings:
        text = folded(_NOT_THE_MESSAGE.sub("", reading.text))
        author = (reading.post.author or "").casefold() or text
        count += author not in authors and text not in texts
        authors.add(author)
        texts.add(text)
    return count


def source_of(reading: Reading) -> str:
    return reading.post.url or reading.post.source or "posts"


def confidence(announcements: Sequence[Reading]) -> float:
    """The probability of an event that only these posts announce."""
    if any(reading.is_official for reading in announcements):
        return 1.0
    return round(min(1 - DOUBT_LEFT ** voices(announcements), MOST_FROM_STRANGERS), 3)


def agreed_time(said: Sequence[tuple[Reading, When]]) -> tuple[Reading, When]:
    """The venue's last word on the time, or else the commonest."""
    votes = Counter(when.start for _, when in said)
    return max(
        said,
        key=lambda pair: (
            pair[1].has_time,
            pair[0].written.timestamp() if pair[0].is_official else 0,
            votes[pair[1].start],
        ),
    )


def heeding(event: Event, readings: Sequence[Reading], relisted: Sequence[Event]) -> Event:
    """The event after the posts about it, oldest first. `relisted` are the other events of the same name."""
    for reading in readings:
        if reading.is_official:
            event = _on_the_venues_word(event, reading, relisted)
    last_word = max((r.written for r in readings if r.is_official and _BACK_ON.search(r.text)), default=None)
    rumours = [r for r in readings if not r.is_official and r.notice and (last_word is None or r.written > last_word)]
    event = _with_cues(_with_rumours(event, rumours), readings)
    # Posts from the night itself would tell the model of the crowd that it is meant to foresee.
    until = event.start if event.has_time else event.start + timedelta(hours=18)
    return replace(
        event,
        mentions=tuple(reading.text for reading in readings if reading.written < until),
        sources=tuple(dict.fromkeys((*event.sources, *(reading.post.source or "posts" for reading in readings)))),
    )


def _on_the_venues_word(event: Event, reading: Reading, relisted: Sequence[Event]) -> Event:
    notice = reading.notice
    if notice is None:
        if not event.goes_ahead and event.status != "withdrawn" and (found := _BACK_ON.search(reading.text)):
            return _noted(replace(event, status="scheduled"), "status", reading, found[0])
        return event
    if notice.status == "sold_out" and not event.goes_ahead:
        return event
    event = _noted(event, "status", reading, notice.words)
    if notice.status not in ("moved", "postponed"):
        return replace(event, status=notice.status)
    if reading.other_hall and re.search(r"(?i)\bto (?:the )?$", reading.text[notice.start : reading.other_hall.start]):
        return replace(event, status="withdrawn")
    start = _new_start(event, reading)
    if start is None:
        is_off = notice.status == "postponed" or (notice.words.lower().endswith("scheduled") and not reading.new_time)
        return replace(event, status="postponed" if is_off else "moved")
    if start.date() != event.start.date() and any(other.start.date() == start.date() for other in relisted):
        return replace(event, status="postponed")
    has_time = event.has_time or bool(reading.clocks)
    end = event.end + (start - event.start) if event.end and event.has_time == has_time else None
    doors = event.doors if start == event.start else None
    moved = replace(event, status="moved", start=start, has_time=has_time, end=end, doors=doors)
    return _noted(moved, "start", reading, reading.text[notice.start :][:80])


def _new_start(event: Event, reading: Reading) -> datetime | None:
    assert reading.notice
    clock = starting_clock([clock for clock in reading.clocks if clock.start >= reading.notice.start])
    day = reading.new_time.start.date() if reading.new_time else service_day(event.start, event.has_time)
    if clock is None:
        return datetime.combine(day, event.start.timetz()) if reading.new_time else None
    start = on_day(reading.new_time.day if reading.new_time else day, clock, reading.written) + timedelta(
        clock.time.hour < 4
    )
    # Doors that open late, but still before the start, leave it where it is.
    return max(start, event.start) if clock.role == "doors" and start.date() == event.start.date() else start


def _with_rumours(event: Event, rumours: Sequence[Reading]) -> Event:
    changes = [(r, r.notice) for r in rumours if r.notice and r.notice.status not in ("sold_out", event.status)]
    if not changes or not event.goes_ahead:
        return event
    flags = (Evidence("unconfirmed_status", source_of(reading), notice.words) for reading, notice in changes)
    doubters = voices(reading for reading, notice in changes if notice.status != "moved" or reading.new_time)
    if event.probability < 1:
        probability = event.probability * DOUBT_LEFT**doubters
    else:
        probability = max(FAITH_LEFT ** max(doubters - 1, 0), LEAST_FOR_A_LISTING)
    return replace(event, probability=round(probability, 3), evidence=tuple(dict.fromkeys((*event.evidence, *flags))))


def _with_cues(event: Event, readings: Sequence[Reading]) -> Event:
    saying: dict[Cue, list[Reading]] = defaultdict(list)
    for reading in readings:
        for cue in reading.cues:
            saying[cue].append(reading)
    for cue, said in saying.items():
        if cue not in event.cues and (any(r.is_official for r in said) or voices(said) >= STRANGERS_FOR_A_CUE):
            evidence = Evidence("cues", source_of(said[0]), said[0].cues[cue])
            event = replace(event, cues=(*event.cues, cue), evidence=(*event.evidence, evidence))
    return event


def _noted(event: Event, field: str, reading: Reading, words: str) -> Event:
    others = (found for found in event.evidence if found.field != field)
    return replace(event, evidence=(*others, Evidence(field, source_of(reading), words)))
