"""A project made of DataFrames, for work in a notebook."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
from platformdirs import user_cache_path

from letout.api.project import Project
from letout.core.errors import InputError
from letout.core.records import Event
from letout.core.settings import Site
from letout.core.settings.loading import checked_settings
from letout.features.known import Calendar, History
from letout.nlp.understand import Understander
from letout.readers.conditions import read_conditions
from letout.readers.counts import counts_from_frame
from letout.readers.events import events_from_frame
from letout.readers.weather import weather_from_frame
from letout.store.listings import new_id
from letout.store.root import Store

NEED_A_SETTINGS_FILE = ("calendars", "posts", "overrides", "added_events", "trips")


@dataclass(frozen=True)
class FramesProject(Project):
    held: History

    def own_history(self, site: Site, now: datetime) -> History:
        return self.held

    def events_at(self, site: Site, now: datetime) -> Sequence[Event]:
        return self.held.calendar_at(now).events

    def require_files(self, job: str) -> None:
        raise InputError(f"{job} reads its sites from files: save the tables, name them in a letout.toml and load it")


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
    for name, table in (("counts", counts), ("events", events), ("weather", weather)):
        if isinstance(table, str | Path):
            raise InputError(f"from_frames: {name} must be a DataFrame. To read files, name them in a letout.toml")
    if unread := [name for name in NEED_A_SETTINGS_FILE if site_settings.get(name)]:
        raise InputError(f"from_frames does not read {unread[0]}: name the site's files in a letout.toml and load it")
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
        read_conditions(place.conditions, zone, place.day_first) if place.conditions else (),
    )
    return FramesProject(settings, store, (place,), history)


def _learned(listing: Event) -> float:
    return listing.first_seen.timestamp() if listing.first_seen else float("-inf")
