"""The simulated city's invented places and acts, and what their words mean for a crowd."""

from dataclasses import dataclass
from typing import Literal

from letout.core.records import EventType

Publishing = Literal["html", "jsonld", "ical"]


@dataclass(frozen=True)
class Billing:
    """Words in a listing that scale its crowd and lengthen or shorten its night."""

    subtitle: str
    blurb: str
    draw: float
    extra_hours: float


@dataclass(frozen=True)
class Genre:
    type: EventType
    blurb: str
    draw: float
    hours: float
    starts: tuple[float, ...]  # hours on the local clock
    acts: tuple[str, ...]
    billings: tuple[Billing, ...]


@dataclass(frozen=True)
class Venue:
    name: str
    genres: tuple[Genre, ...]
    crowd: float  # the extra demand of an ordinary event
    events_a_week: float
    publishing: Publishing

    @property
    def slug(self) -> str:
        return self.name.lower().replace(" ", "-")

    @property
    def account(self) -> str:
        return self.slug.replace("-", "_")


CONCERT = Genre(
    "concert",
    "Live music: a rock band in concert.",
    1.0,
    3.0,
    (19.0, 19.5, 20.0),
    (
        "The Placeholder Pelicans",
        "Velvet Spreadsheet",
        "Marmalade Algorithm",
        "The Imaginary Turnstiles",
        "Neon Teapot Quartet",
        "Synthetic Walrus",
        "The Fictional Ferrets",
        "Cardboard Comet Club",
    ),
    (
        Billing("Farewell World Tour", "The chart-topping headliners play all their greatest hits.", 1.7, 0.75),
        Billing("New Album Tour", "Songs from the new record, with a support act.", 1.0, 0.0),
        Billing("Acoustic Session", "A short, intimate, seated acoustic set.", 0.45, -1.0),
    ),
)
SPORTS = Genre(
    "sports",
    "Home basketball game.",
    1.1,
    2.5,
    (13.0, 19.0, 19.5),
    tuple(
        f"Simville Sprockets vs. {visitors}"
        for visitors in ("Mockport Marmots", "Fauxford Flamingos", "Dummydale Dynamos", "Pretendia Puffins")
    ),
    (
        Billing("Championship Playoff", "The rivals meet in a decisive playoff match.", 1.6, 0.5),
        Billing("League Game", "A regular season match.", 1.0, 0.0),
        Billing("Preseason Friendly", "An exhibition match for the reserves.", 0.5, -0.5),
    ),
)
COMEDY = Genre(
    "comedy",
    "An evening of stand-up comedy.",
    0.7,
    2.0,
    (19.5, 20.0),
    ("Professor Punchline", "The Hypothetical Hecklers", "Auntie Anecdote", "Captain Nonsequitur"),
    (
        Billing("Television Special", "The star comedian records a show for television.", 1.5, 0.5),
        Billing("Work in Progress", "A short try-out of new jokes.", 0.6, -0.5),
    ),
)
THEATRE = Genre(
    "theatre",
    "A stage play at the theatre.",
    0.8,
    2.5,
    (14.0, 19.5),
    ("The Importance of Being Simulated", "Waiting for the Night Tram", "A Midwinter Timetable"),
    (
        Billing("Gala Premiere", "Opening night of the full production, with two intervals.", 1.4, 0.75),
        Billing("Preview", "A preview performance with no interval.", 0.7, -0.5),
    ),
)
CLUB_NIGHT = Genre(
    "club_night",
    "DJs play house and techno at a late dance party.",
    0.9,
    4.0,
    (21.0, 22.0),
    ("DJ Lorem Ipsum", "DJ Random Seed", "Null Island Soundsystem"),
    (
        Billing("All Night Long", "An extended set by the superstar DJ.", 1.4, 1.0),
        Billing("Residents Night", "The local residents warm up the floor.", 0.6, -0.5),
    ),
)

# Each site's venues: name, genres, crowd and events a week. Further sites repeat these under other names.
LAYOUTS = (
    (("Arena", (CONCERT, SPORTS), 900.0, 2.2), ("Playhouse", (THEATRE, COMEDY), 350.0, 1.3)),
    (("Ballroom", (CONCERT, CLUB_NIGHT), 600.0, 2.0), ("Cellar", (COMEDY,), 250.0, 0.9)),
    (("Fieldhouse", (SPORTS, CONCERT), 1200.0, 1.8),),
)
DISTRICTS = ("Mockingham", "Fauxbridge", "Shamrow", "Figment", "Makebelieve", "Phantom", "Whimsy", "Notional")
PUBLISHING: tuple[Publishing, ...] = ("html", "jsonld", "ical")


def district(number: int) -> str:
    rounds, place = divmod(number, len(DISTRICTS))
    return f"{DISTRICTS[place]} {rounds + 1}" if rounds else DISTRICTS[place]


def venues_of(number: int) -> tuple[Venue, ...]:
    return tuple(
        Venue(f"{district(number)} {kind}", genres, crowd, rate, PUBLISHING[(2 * number + place) % len(PUBLISHING)])
        for place, (kind, genres, crowd, rate) in enumerate(LAYOUTS[number % len(LAYOUTS)])
    )
