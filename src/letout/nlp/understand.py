"""From listings and posts to one list of events."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from letout.core.records import Event, Evidence, Post
from letout.core.settings import Settings, Site
from letout.nlp.cleaning import boilerplate, one_line, opening
from letout.nlp.day_spellings import MONTH
from letout.nlp.days import named_days
from letout.nlp.embeddings import Encoder
from letout.nlp.event_types import Described, Typed, Typer
from letout.nlp.mentions import with_posts
from letout.nlp.merging import Listing, grouped, merged
from letout.nlp.posts import PostReader, Reading
from letout.nlp.status import listing_status, stated_cues
from letout.nlp.titles import Title, performers, place_words, read_title
from letout.store.root import Store

_NEW_VENUE = re.compile(rf"(?i:\b(?:moved|relocated) to (?:the )?(?!{MONTH}))([A-Z][^-–—:|*)\]]+)")


class Understander:
    """Reads one site's text. Keep it between calls: it remembers what it has read."""

    def __init__(self, settings: Settings, site: Site, store: Store) -> None:
        self._site = site
        self._names = (site.name, *site.aliases)
        self._encoder = Encoder(settings.text.encoder, store.path / "cache")
        self._typer = Typer(settings.text, self._encoder)
        self._listings: dict[tuple[Event, Typed], Listing] = {}
        self._reader = PostReader([site], settings.zone, settings.text.ner, store.path / "cache")
        self._readings: dict[Post, Reading] = {}

    def events(
        self,
        listings: Sequence[Event],
        posts: Sequence[Post] = (),
        merges: Sequence[Collection[str]] = (),
        splits: Collection[str] = (),
    ) -> list[Event]:
        """One typed event for each crowd, in order of start, cancelled ones too.

        Each of `merges` holds the ids of listings that are one event. The listings in `splits` stay on their own.
        """
        distinct = list(dict.fromkeys(listings))
        types = self._typer.types([self._described(event) for event in distinct])
        read = [self._listing(event, typed) for event, typed in zip(distinct, types, strict=True)]
        events = [merged(members) for members in grouped(read, merges, splits)]
        if posts:
            unread = [post for post in dict.fromkeys(posts) if post not in self._readings]
            self._readings.update(zip(unread, self._reader.read(unread), strict=True))
            events = with_posts(events, [self._readings[post] for post in dict.fromkeys(posts)], self._typed)
        return sorted(events, key=lambda event: (event.start, event.title, event.event_id))

    def vectors(self, events: Sequence[Event]) -> tuple[np.ndarray, np.ndarray | None]:
        """A unit row for each event's text and, if any event has mentions, the mean row of each one's mentions."""
        common = boilerplate((event.title, event.description) for event in events)
        texts = [f"{self._title(event).name}. {opening(event.description, common)}".strip() for event in events]
        vectors = self._encoder(texts)
        if not len(self._encoder([one_line(text) for event in events for text in event.mentions])):
            return vectors, None
        of_posts = np.zeros_like(vectors)
        for row, event in enumerate(events):
            if event.mentions:
                of_posts[row] = self._encoder([one_line(text) for text in event.mentions]).mean(axis=0)
        return vectors, of_posts

    def _typed(self, unlisted: list[Event]) -> list[Event]:
        types = self._typer.types(
            [Described(event.title, event.description, event.venue or "", is_post=True) for event in unlisted]
        )
        return [
            replace(event, type=typed.type, type_confidence=typed.confidence)
            for event, typed in zip(unlisted, types, strict=True)
        ]

    def _title(self, event: Event) -> Title:
        return read_title(event.title, (*self._names, (event.venue or "").split(",")[0]))

    def _described(self, event: Event) -> Described:
        category = event.type or event.category or ""
        return Described(self._title(event).name, event.description, event.venue or self._site.name, category)

    def _listing(self, event: Event, typed: Typed) -> Listing:
        if (event, typed) not in self._listings:
            title = self._title(event)
            place = place_words(event.venue or "")
            at_site = any(place_words(name) == place for name in self._names)
            self._listings[event, typed] = Listing(_annotated(event, title, typed, self._names), title, place, at_site)
        return self._listings[event, typed]


def _is_here(place: str, event: Event, names: Sequence[str]) -> bool:
    """Whether what follows "moved to" is a time, this venue, or a room that may well be in it."""
    if re.search(r"\d|(?i:room|stage|floor|stairs|indoors)\b", place) or named_days(place, event.start):
        return True
    said = place_words(place)
    return any(known and (known <= said or said <= known) for known in map(place_words, (event.venue or "", *names)))


def _annotated(event: Event, title: Title, typed: Typed, names: Sequence[str]) -> Event:
    """A listing with all that its own words say."""
    source = event.sources[0] if event.sources else ""
    status, words = event.status, str(event.status)
    if event.status == "scheduled" and (notice := listing_status(event.title, event.description)):
        status, words = notice.status, notice.words
    if status == "moved" and (place := _NEW_VENUE.search(event.title)) and not _is_here(place[1], event, names):
        status, words = "withdrawn", place[0]
    cues = stated_cues(event.title)
    if status == "sold_out":
        cues["sold_out"] = words
    evidence = [
        Evidence("type", source, typed.words),
        *([Evidence("status", source, words)] if status != "scheduled" else []),
        *(Evidence("cues", source, cue) for cue in cues.values()),
    ]
    return replace(
        event,
        status=status,
        type=typed.type,
        type_confidence=typed.confidence,
        performers=event.performers or (performers(title.name, typed.type == "sports") if title.words else ()),
        cues=tuple(dict.fromkeys((*event.cues, *cues))),
        evidence=(*event.evidence, *evidence),
    )
