"""A calendar as arrays: what can be said of each crowd before it gathers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from datetime import timedelta
from functools import lru_cache
from math import log
from zlib import crc32

import numpy as np

from letout.core.records import CUES, EVENT_TYPES, Event
from letout.features.grid import wall_hours
from letout.features.known import Calendar

WORD_DIMENSIONS = 256
WORDING_LETTERS = 300
EVENING = 19.5
LONGEST_RUN = timedelta(days=31)
INFERRED = -1


@dataclass(frozen=True, eq=False)
class Traits:
    """A row for each day of each event that goes ahead, in order of start."""

    event: np.ndarray  # its place in the calendar, or INFERRED
    start: np.ndarray  # in wall-clock hours
    timed: np.ndarray  # false where the hour is a guess
    length: np.ndarray  # listed hours, or NaN
    type: np.ndarray
    venue: np.ndarray
    headliner: np.ndarray  # a code for the act or home team
    text: np.ndarray  # unit vectors, without what all of the site's listings share
    names: np.ndarray  # unit vectors of performers and title words, the rare ones counting most
    wording: np.ndarray  # the same of how the description opens, for the one word that an embedding would blur
    posts: np.ndarray
    mentions: np.ndarray
    cues: np.ndarray
    attendance: np.ndarray
    probability: np.ndarray
    seed: np.ndarray  # so that an event's draws do not change with the rest of the calendar

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: np.ndarray | slice) -> "Traits":
        return Traits(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def day(self) -> np.ndarray:
        return (self.start - 4) // 24

    @property
    def clock(self) -> np.ndarray:
        """Hours after the midnight before its service day, so from 4 to 28."""
        return self.start - 24 * self.day


@lru_cache(maxsize=4)
def traits_of(calendar: Calendar, inferred: tuple[float, ...] = ()) -> Traits:
    """The listed events, and nameless ones at the `inferred` starts."""
    guesses = _usual_hours(calendar.events)
    days = [(n, day) for n, event in enumerate(calendar.events) if event.goes_ahead for day in _days_of(event)]
    places, events = np.array([n for n, _ in days], int), [event for _, event in days]
    timed = np.array([_has_hour(event) for event in events], bool)
    starts = np.array([wall_hours(event.start) for event in events])
    starts = np.where(timed, starts, starts // 24 * 24 + [guesses.get(event.type, guesses[None]) for event in events])
    ends = np.array([wall_hours(event.end) if event.end and _has_hour(event) else np.nan for event in events])

    def column(listed: object, unknown: float, dtype: type = float) -> np.ndarray:
        values: np.ndarray = np.asarray(listed, dtype)
        return np.concatenate([values, np.full((len(inferred), *values.shape[1:]), unknown, dtype)])

    posts = np.zeros((len(calendar.events), 0)) if calendar.post_vectors is None else calendar.post_vectors
    traits = Traits(
        event=column(places, INFERRED, int),
        start=np.concatenate([starts, inferred]),
        timed=column(timed, True, bool),
        length=column(np.where((ends > starts) & (ends < starts + 16), ends - starts, np.nan), np.nan),
        type=column([EVENT_TYPES.index(event.type or "other") for event in events], EVENT_TYPES.index("other"), int),
        venue=column([_code((event.venue or "").casefold()) for event in events], 0, int),
        headliner=column([_code(_headliner(event)) for event in events], 0, int),
        text=column(
            _distinctive(calendar.vectors[places] if calendar.vectors.size else posts[places, :0]), 0, np.float32
        ),
        names=column(
            _word_vectors([_words(e.title) | {*map(str.casefold, e.performers)} for e in events]), 0, np.float32
        ),
        wording=column(_word_vectors([_words(e.description[:WORDING_LETTERS]) for e in events]), 0, np.float32),
        posts=column(posts[places], 0, np.float32),
        mentions=column([len(event.mentions) for event in events], 0),
        cues=column(np.reshape([[_has_cue(event, cue) for cue in CUES] for event in events], (-1, len(CUES))), 0),
        attendance=column([np.nan if event.attendance is None else event.attendance for event in events], np.nan),
        probability=column([event.probability for event in events], 1),
        seed=column([_code(f"{event.title}{event.start.date()}") for event in events], 0, int),
    )
    return traits[np.argsort(traits.start, kind="stable")]


def _has_hour(event: Event) -> bool:
    """Calendars write midnight when they do not know the hour; only clubs open then."""
    return event.has_time and (wall_hours(event.start) % 24 > 0 or event.type == "club_night")


def _headliner(event: Event) -> str:
    name = event.performers[0] if event.performers else event.title
    return " ".join(re.findall(r"\w+", name.casefold())[:3])


def _has_cue(event: Event, cue: str) -> bool:
    return cue in event.cues or event.status == cue


def _days_of(event: Event) -> Iterator[Event]:
    """A fair gathers a crowd on each of its days. A listing for a whole season says nothing of any one day."""
    span = event.end - event.start if event.end else timedelta(0)
    if not timedelta(hours=24) < span <= LONGEST_RUN:
        yield event
        return
    for day in range(-(-span // timedelta(days=1))):
        start = event.start + timedelta(days=day)
        yield replace(event, start=start, end=start + span % timedelta(days=1))


def _usual_hours(events: tuple[Event, ...]) -> dict[str | None, float]:
    hours: dict[str | None, Counter[float]] = {None: Counter({EVENING: 1})}
    for event in filter(_has_hour, events):
        for kind in {None, event.type}:
            hours.setdefault(kind, Counter())[round(wall_hours(event.start) % 24, 2)] += 2
    return {kind: counted.most_common(1)[0][0] for kind, counted in hours.items()}


def _code(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def _distinctive(vectors: np.ndarray) -> np.ndarray:
    return _unit(vectors - vectors.sum(axis=0) / (len(vectors) + 5))


@lru_cache(maxsize=8192)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w\w+", text.casefold()))


def _word_vectors(texts: list[frozenset[str]]) -> np.ndarray:
    """Hashed, so that no vocabulary is kept."""
    uses = Counter(word for words in texts for word in words)
    places = {word: divmod(_code(word) % (2 * WORD_DIMENSIONS), WORD_DIMENSIONS) for word in uses}
    vectors = [[0.0] * WORD_DIMENSIONS for _ in texts]
    for vector, words in zip(vectors, texts, strict=True):
        for word in sorted(words):
            sign, place = places[word]
            vector[place] += (2 * sign - 1) * log((len(texts) + 3) / (uses[word] + 1))
    return _unit(np.reshape(vectors, (len(texts), WORD_DIMENSIONS)))
