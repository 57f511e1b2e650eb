"""What really happens at a simulated site."""

from dataclasses import dataclass

import pandas as pd

from letout.core.settings import Site
from letout.simulation.cast import Venue
from letout.simulation.programme import Show


@dataclass(frozen=True, eq=False)
class SiteTruth:
    """From the first day of history until three weeks after the present."""

    site: Site
    venues: tuple[Venue, ...]
    shows: tuple[Show, ...]
    slots: pd.DataFrame  # habitual + holiday + weather + events = expected, and the count drawn from it
    crowds: dict[str, pd.Series]  # each event's extra demand by slot, under its id

    @property
    def events(self) -> pd.DataFrame:
        """A row for each event, indexed by its id. `peak` is its own demand in its busiest slot."""
        rows = [
            {
                "title": show.event.title,
                "venue": show.venue.name,
                "type": show.event.type,
                "start": show.event.start,
                "letout": show.letout,
                "extra": show.crowd,
                "peak": self.crowds[show.event.event_id].max(),
                "cancelled": show.cancelled is not None,
                "listed": show.listed,
            }
            for show in self.shows
        ]
        return pd.DataFrame(rows, index=pd.Index([show.event.event_id for show in self.shows], name="event_id"))
