"""A project made of DataFrames, for work in a notebook."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
from platformdirs import user_cache_path

from letout.api.project import Project
from letout.core.records import Event
from letout.core.settings import Site
from letout.core.settings.loading import checked_settings
from letout.features.known import Calendar, History
from letout.nlp.understand import Understander
from letout.readers.counts import counts_from_frame
from letout.readers.events import events_from_frame
from letout.readers.weather import weather_from_frame
from letout.store.listings import new_id
from letout.store.root import Store


@dataclass(frozen=True)
class FramesProject(Project):
    held: History

    def own_history(self, site: Site, now: datetime) -> History:
        return self.held


def from_frames(
    counts: pd.DataFrame | pd.Series,
    events: pd.DataFrame | None = None,
    weather: pd.DataFrame | None = None,
    *,
    timezone: str,
    country: str | None = None,
    subdivision: str | None = None,
    site: str = "site",
    **site_settings: Any,
) -> Project:
    """One site, from tables with the columns of its files. Other keywords are a site's settings, such as `unit`."""
    given = {"timezone": timezone, "country": country, "subdivision": subdivision, "sites": {site: site_settings}}
    settings = checked_settings(given, "from_frames", Path.cwd())
    place, zone, store = settings.sites[site], settings.zone, Store.open(user_cache_path("letout") / "frames")
    taken: set[str] = set()
    listings = [
        replace(listing, event_id=new_id(listing, "events", taken), sources=("events",))
        for listing in ([] if events is None else events_from_frame(events, zone, place.day_first))
    ]
    listings.sort(key=_learned)
    understander = Understander(settings, place, store)

    @lru_cache(maxsize=2)
    def calendar_of(known: int) -> Calendar:
        merged = tuple(understander.events(listings[:known]))
        return Calendar(merged, *understander.vectors(merged))

    history = History(
        place,
        zone,
        counts_from_frame(counts, zone, place),
        lambda moment: calendar_of(bisect_right(listings, moment.timestamp(), key=_learned)),
        None if weather is None else weather_from_frame(weather, zone, place.day_first),
        settings.country,
        settings.subdivision,
    )
    return FramesProject(settings, store, (place,), history)


def _learned(listing: Event) -> float:
    return listing.first_seen.timestamp() if listing.first_seen else float("-inf")
