"""All that is on disk about a site, with no use of the network."""

from datetime import datetime
from pathlib import Path

import pandas as pd

from letout.core.series import Counts
from letout.core.settings import Settings, Site
from letout.features.calendar import Catalogue
from letout.features.intake import read_files
from letout.features.known import History
from letout.readers.conditions import read_conditions
from letout.readers.counts import read_counts
from letout.readers.weather import read_weather
from letout.store.root import Store
from letout.store.sources import Ledger
from letout.store.weather import stored_weather


def load_history(settings: Settings, site: Site, store: Store, now: datetime) -> History:
    """The site's own files are read into the catalogue on the way, so this works on an empty store."""
    return history_with(load_catalogue(settings, site, store, now), settings, site, store)


def load_catalogue(settings: Settings, site: Site, store: Store, now: datetime, keep_going: bool = False) -> Catalogue:
    """With `keep_going`, the last good copy stands in for a calendar file that can no longer be read."""
    ledger = Ledger(store, site.id, now.astimezone(settings.zone))
    read_files(settings, site, ledger, keep_going)
    return Catalogue(settings, site, ledger)


def history_with(catalogue: Catalogue, settings: Settings, site: Site, store: Store) -> History:
    zone = settings.zone
    return History(
        site,
        zone,
        _counts(settings, site, store),
        catalogue.calendar_at,
        _weather(settings, site, store),
        settings.country,
        settings.subdivision,
        read_conditions(site.conditions, zone, site.day_first) if site.conditions else (),
    )


def _counts(settings: Settings, site: Site, store: Store) -> Counts:
    if site.trips and not site.counts:
        from letout.readers.trips import site_counts

        return site_counts(settings, site, store)
    return read_counts(site, settings.zone)


def _weather(settings: Settings, site: Site, store: Store) -> pd.DataFrame | None:
    if isinstance(site.weather, Path):
        return read_weather(site.weather, settings.zone, site.day_first)
    return stored_weather(store, site) if site.weather else None
