"""One reading of one calendar."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from letout.core.records import Event

Kind = Literal["table", "iCalendar", "page", "feed", "Ticketmaster", "SeatGeek", "MLB"]


@dataclass(frozen=True)
class Calendar:
    kind: Kind
    events: list[Event]
    partial: bool = False  # the source holds more than was read
    failed: bool = False  # and that is because some of it could not be read
    notes: tuple[str, ...] = ()
    lists_until: date | None = None  # where the source stops short of its later events

    def would_list(self, day: date) -> bool:
        """Whether an event on that day that is missing here has really left the source."""
        # A feed holds only its latest items.
        if self.partial or self.kind == "feed" or not self.events:
            return False
        return self.lists_until is None or day <= self.lists_until
