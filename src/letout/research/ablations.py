"""Ablations: a site's history with some inputs taken out of every view of it, so that any model can be given them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Flag, auto
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np

from letout.core.records import Event
from letout.core.settings import Settings, Site
from letout.features.known import Calendar, History
from letout.features.loading import load_catalogue, load_history
from letout.nlp.status import without_cues
from letout.nlp.understand import Understander
from letout.store.root import Store


class Inputs(Flag):
    """What a model gets beyond past counts and public holidays."""

    HISTORY = 0
    WEATHER = auto()
    TIMES = auto()
    TYPES = auto()
    TEXT = auto()
    OWN_TEXT = auto()  # without it, each event has another's text
    CUES = auto()
    POSTS = auto()
    ALL = WEATHER | TIMES | TYPES | TEXT | OWN_TEXT | CUES | POSTS


@dataclass(frozen=True)
class Ablation:
    inputs: Inputs
    versus: str | None  # the one that its difference is measured from
    description: str


_TYPES = Inputs.WEATHER | Inputs.TIMES | Inputs.TYPES
ABLATIONS = {
    "history": Ablation(Inputs.HISTORY, None, "past counts and holidays"),
    "weather": Ablation(Inputs.WEATHER, "history", "and weather"),
    "times": Ablation(Inputs.WEATHER | Inputs.TIMES, "weather", "and event times and venues"),
    "types": Ablation(_TYPES, "times", "and event types"),
    "text": Ablation(Inputs.ALL & ~Inputs.POSTS, "types", "and the listings' text"),
    "all": Ablation(Inputs.ALL, "text", "and posts"),
    "shuffled": Ablation(_TYPES | Inputs.TEXT | Inputs.CUES, "types", "types, and another event's text: a placebo"),
    "no-cues": Ablation(Inputs.ALL & ~Inputs.CUES, "all", 'all but cues such as "sold out"'),
}


@dataclass(frozen=True)
class Material:
    """A site's files and catalogue, from which any process can build each of its ablated histories."""

    settings: Settings
    site: Site
    store: Store
    now: datetime

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Material, (self.settings, self.site, self.store, self.now)

    @cached_property
    def whole(self) -> History:
        return load_history(self.settings, self.site, self.store, self.now).until(self.now)

    @cached_property
    def scored_events(self) -> list[Event]:
        """Every listed start counts, even one that merging moved or dropped: letout does not choose its own test."""
        events = self.whole.calendar_at(self.now).events
        called_off = {event.start for event in events if not event.goes_ahead}
        catalogue = load_catalogue(self.settings, self.site, self.store, self.now)
        listings = (listed.at(self.now.timestamp()) for listed in catalogue.listed)
        return [*events, *(listing for listing in listings if listing and listing.start not in called_off)]

    def history(self, inputs: Inputs) -> History:
        history = self.whole
        if self.site.posts and Inputs.POSTS not in inputs:
            # Posts add, move and cancel events, so the calendar is merged again without them.
            unposted = self.site.model_copy(update={"posts": ()})
            catalogue = load_catalogue(self.settings, unposted, self.store, self.now)
            history = replace(history, calendar_at=catalogue.calendar_at)
        return ablated(history, inputs, self.now, Understander(self.settings, self.site, self.store).vectors)


Vectoriser = Callable[[Sequence[Event]], tuple[np.ndarray, np.ndarray | None]]


def ablated(history: History, inputs: Inputs, now: datetime, vectorise: Vectoriser) -> History:
    # A calendar that has not changed stays the same object, as models reuse their work on it.
    @lru_cache(maxsize=2)
    def reduced(calendar: Calendar) -> Calendar:
        if Inputs.TIMES not in inputs or not calendar.events:
            return Calendar()
        if Inputs.TEXT not in inputs:
            events = tuple(_wordless(event, Inputs.TYPES in inputs) for event in calendar.events)
            return Calendar(events, np.ones((len(events), 1), np.float32))
        if Inputs.OWN_TEXT not in inputs:
            calendar = _shuffled(calendar, donors or calendar)
        if Inputs.CUES not in inputs:
            events = tuple(map(_cueless, calendar.events))
            calendar = Calendar(events, *vectorise(events))
        return calendar

    donors = history.calendar_at(now) if Inputs.TEXT in inputs and Inputs.OWN_TEXT not in inputs else None
    return replace(
        history,
        calendar_at=lambda moment: reduced(history.calendar_at(moment)),
        weather=history.weather if Inputs.WEATHER in inputs else None,
    )


def _wordless(event: Event, typed: bool) -> Event:
    return Event(
        "",
        event.start,
        event.has_time,
        event.end,
        event.doors,
        venue=event.venue,
        status="scheduled" if event.goes_ahead else event.status,
        first_seen=event.first_seen,
        event_id=event.event_id,
        type=event.type if typed else None,
        probability=event.probability,
    )


def _shuffled(calendar: Calendar, donors: Calendar) -> Calendar:
    """An event keeps one donor at every origin. Text dealt at random leaks nothing, even if written later."""
    donors = donors if donors.events else calendar
    order = np.random.default_rng(0).permutation(len(donors.events))
    dealt = {event.event_id: row for event, row in zip(donors.events, order, strict=True)}
    rows = [dealt.get(event.event_id, crc32(event.event_id.encode()) % len(order)) for event in calendar.events]
    events = tuple(
        replace(
            _wordless(event, typed=True),
            **{name: getattr(donors.events[row], name) for name in ("title", "description", "performers", "cues")},
        )
        for event, row in zip(calendar.events, rows, strict=True)
    )
    return Calendar(events, donors.vectors[rows])


def _cueless(event: Event) -> Event:
    return replace(
        event,
        title=without_cues(event.title),
        description=without_cues(event.description),
        mentions=tuple(map(without_cues, event.mentions)),
        status="scheduled" if event.status == "sold_out" else event.status,
        cues=(),
        evidence=(),
    )
