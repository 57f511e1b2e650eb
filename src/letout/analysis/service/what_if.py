"""A calendar as it might be. The catalogue is never touched."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from letout.core import words
from letout.core.errors import InputError
from letout.core.records import Event
from letout.features.known import Calendar, Known


def find_event(name: str, events: Sequence[Event], end: datetime) -> Event:
    """The one event with this id, or else this title, or else these words in its title. Those before `end` win."""
    wanted = name.strip().casefold()
    tests: tuple[Callable[[Event], bool], ...] = (
        lambda event: event.event_id.casefold() == wanted,
        lambda event: event.title.casefold() == wanted,
        lambda event: wanted in event.title.casefold(),
    )
    found = next(filter(None, ([event for event in events if test(event)] for test in tests)), [])
    found = [event for event in found if event.start < end] or found
    if len(found) == 1:
        return found[0]
    choices = "; ".join(f"{e.event_id} ({e.title}, {words.when(e.start, e.has_time)})" for e in (found or events)[:8])
    if found:
        raise InputError(f'"{name}" fits {len(found)} coming events. Name one by its id: {choices}')
    raise InputError(f'no coming event is called "{name}"' + (f". The next are {choices}" if choices else ""))


def moved(event: Event, start: datetime, has_time: bool) -> Event:
    """The event at another start, of the same length. Given only a day, it keeps its time of day."""
    if event.has_time and not has_time:
        start, has_time = datetime.combine(start.date(), event.start.timetz()), True
    shift = start.replace(tzinfo=None) - event.start.replace(tzinfo=None)
    end, doors = (
        moment + shift if moment and has_time == event.has_time else None for moment in (event.end, event.doors)
    )
    return replace(event, start=start, has_time=has_time, end=end, doors=doors, status="moved")


def supposing(known: Known, added: Calendar, changed: Mapping[str, Event]) -> Known:
    """What would be known with these events added, and those of these ids replaced."""
    calendar = known.calendar
    events = [changed.get(event.event_id, event) for event in (*calendar.events, *added.events)]
    order = sorted(range(len(events)), key=lambda row: events[row].start)
    vectors, posts = calendar.vectors, calendar.post_vectors
    if added.events:
        vectors = np.vstack((vectors, added.vectors)) if calendar.events else added.vectors
        posts = None if posts is None else np.pad(posts, ((0, len(added.events)), (0, 0)))
    supposed = Calendar(tuple(events[row] for row in order), vectors[order], None if posts is None else posts[order])
    return replace(known, calendar=supposed)
