"""From listings and posts to one list of events."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from letout.core.records import Event, Post
from letout.core.settings import Settings, Site
from letout.nlp.cleaning import boilerplate, one_line, opening
from letout.nlp.embeddings import embed
from letout.nlp.status import listing_status
from letout.store.root import Store


class Understander:
    def __init__(self, settings: Settings, site: Site, store: Store) -> None:
        self._encoder = settings.text.encoder
        self._cache = store.path / "cache"

    def events(
        self,
        listings: Sequence[Event],
        posts: Sequence[Post] = (),
        merges: Sequence[Collection[str]] = (),
        splits: Collection[str] = (),
    ) -> list[Event]:
        events = []
        for listing in listings:
            notice = listing_status(listing.title, listing.description) if listing.status == "scheduled" else None
            events.append(replace(listing, status=notice.status) if notice else listing)
        return sorted(events, key=lambda event: event.start)

    def vectors(self, events: Sequence[Event]) -> tuple[np.ndarray, np.ndarray | None]:
        common = boilerplate((event.title, event.description) for event in events)
        texts = [f"{one_line(event.title)}. {opening(event.description, common)}".strip() for event in events]
        return embed(texts, self._encoder, self._cache), None
