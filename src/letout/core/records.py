"""Events, posts and conditions, as every layer passes them on."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

EventType = Literal[
    "concert", "club_night", "sports", "theatre", "comedy", "film", "family", "festival", "conference", "civic", "other"
]
EVENT_TYPES: tuple[EventType, ...] = get_args(EventType)

Status = Literal["scheduled", "sold_out", "moved", "postponed", "cancelled", "withdrawn"]
STATUSES: tuple[Status, ...] = get_args(Status)

Cue = Literal["sold_out", "show_added", "free"]
CUES: tuple[Cue, ...] = get_args(Cue)


@dataclass(frozen=True, slots=True)
class Evidence:
    """The words in a source that gave one field of an event its value."""

    field: str
    source: str
    words: str


@dataclass(frozen=True, slots=True)
class Event:
    """One listing in one source or, once merged, one crowd. All times are zone-aware."""

    title: str
    start: datetime
    has_time: bool = True  # when only the day is known, `start` is its local midnight
    end: datetime | None = None
    doors: datetime | None = None
    description: str = ""
    venue: str | None = None
    url: str | None = None
    status: Status = "scheduled"
    attendance: float | None = None
    category: str | None = None  # the source's own words for the kind of event
    uid: str | None = None  # the source's own identifier
    first_seen: datetime | None = None  # None counts as always known

    event_id: str = ""
    sources: tuple[str, ...] = ()
    type: EventType | None = None
    type_confidence: float | None = None
    performers: tuple[str, ...] = ()
    cues: tuple[Cue, ...] = ()
    probability: float = 1.0  # under 1 while only strangers' posts speak of it
    mentions: tuple[str, ...] = ()  # the text of the posts about it
    evidence: tuple[Evidence, ...] = ()

    @property
    def goes_ahead(self) -> bool:
        return self.status not in ("postponed", "cancelled", "withdrawn")


@dataclass(frozen=True, slots=True)
class Post:
    """A social post. Of its author only the handle is kept, to tell a venue's own word from a stranger's."""

    id: str
    created_at: datetime
    text: str
    url: str | None = None
    author: str | None = None
    source: str = ""


@dataclass(frozen=True, slots=True)
class Condition:
    """A dated circumstance such as a closure or a strike: a cause of demand, or time to leave out."""

    label: str
    start: datetime
    end: datetime  # exclusive
    leave_out: bool = False
    first_seen: datetime | None = None
