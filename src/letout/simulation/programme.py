"""What is on at each simulated venue, and the crowd that each event really draws."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from zlib import crc32

import numpy as np

from letout.core.clock import service_day
from letout.core.records import Event
from letout.simulation.cast import CONCERT, Billing, Genre, Venue

WEEKDAY_SHARES = np.array([0.08, 0.10, 0.12, 0.15, 0.21, 0.22, 0.12])
CANCELLED_SHARE = 0.02


@dataclass(frozen=True)
class Show:
    """An event with the truth that its listing leaves out."""

    event: Event
    venue: Venue
    crowd: float  # zero if it is cancelled
    letout: datetime
    announced: datetime
    cancelled: datetime | None = None
    listed: bool = True  # False when only posts speak of it

    def as_known(self, moment: datetime) -> Event:
        return replace(self.event, status="cancelled") if self.cancelled and self.cancelled <= moment else self.event


def programme(venue: Venue, first: date, last: date, now: datetime, random: np.random.Generator) -> list[Show]:
    shows = []
    for offset in range((last - first).days + 1):
        day = first + timedelta(offset)
        if random.random() >= venue.events_a_week * WEEKDAY_SHARES[day.weekday()]:
            continue
        genre = venue.genres[random.integers(len(venue.genres))]
        act, billing = (
            genre.acts[random.integers(len(genre.acts))],
            genre.billings[random.integers(len(genre.billings))],
        )
        show = _show(venue, genre, act, billing, _at(day, random.choice(genre.starts), now), random)
        notice = show.event.start - timedelta(days=3)
        shows.append(_cancel(show, notice) if random.random() < CANCELLED_SHARE and show.event.start < now else show)
    return shows


def with_surprises(shows: list[Show], venue: Venue, now: datetime, random: np.random.Generator) -> list[Show]:
    """Add tomorrow's concert, which no calendar lists, and the next day's, which only a post calls off."""
    days = [service_day(now) + timedelta(ahead) for ahead in (1, 2)]
    headline = CONCERT.billings[0]
    secret = _show(venue, CONCERT, "The Unlisted Llamas", headline, _at(days[0], 20, now), random)
    doomed = _show(venue, CONCERT, "Vanishing Accordion", headline, _at(days[1], 19.5, now), random)
    told = now - timedelta(hours=20)
    return [
        *(show for show in shows if show.venue != venue or show.event.start.date() not in days),
        replace(secret, event=replace(secret.event, first_seen=told), announced=told, listed=False),
        _cancel(doomed, now - timedelta(hours=10)),
    ]


def _at(day: date, hour: float, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo) + timedelta(hours=float(hour))


def _show(venue: Venue, genre: Genre, act: str, billing: Billing, start: datetime, random: np.random.Generator) -> Show:
    fame = 0.8 + 0.4 * crc32(act.encode()) / 2**32
    announced = (start - timedelta(days=int(random.integers(30, 60)))).replace(hour=10, minute=0)
    event = Event(
        f"{act}: {billing.subtitle}",
        start,
        description=f"{genre.blurb} {billing.blurb} A simulated event.",
        venue=venue.name,
        first_seen=announced,
        event_id=f"{venue.slug}-{start:%Y%m%d}",
        type=genre.type,
        performers=(act,),
    )
    crowd = venue.crowd * genre.draw * billing.draw * fame * random.lognormal(0, 0.12)
    minutes = round(60 * (genre.hours + billing.extra_hours + random.normal(0, 0.15)))
    letout = datetime.fromtimestamp(start.timestamp() + 60 * minutes, start.tzinfo)
    return Show(event, venue, crowd, letout, announced)


def _cancel(show: Show, moment: datetime) -> Show:
    return replace(show, crowd=0.0, cancelled=moment)
