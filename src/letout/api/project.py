"""Settings, their store and the chosen sites: what every public function works on."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from math import cos, hypot, inf, radians
from pathlib import Path

from letout.core.errors import InputError, LetoutError
from letout.core.records import Event
from letout.core.settings import Settings, Site, load_settings
from letout.features.known import History
from letout.features.loading import load_catalogue, load_history
from letout.store.root import Store


@dataclass(frozen=True)
class Project:
    settings: Settings
    store: Store
    sites: tuple[Site, ...]

    def history(self, site: Site, now: datetime) -> History:
        return replace(self.own_history(site, now), others=lambda: self.other_histories(site, now))

    def own_history(self, site: Site, now: datetime) -> History:
        return load_history(self.settings, site, self.store, now)

    def events_at(self, site: Site, now: datetime) -> Sequence[Event]:
        return load_catalogue(self.settings, site, self.store, now).events_at(now)

    def require_files(self, job: str) -> None:
        """For a job that a project of DataFrames cannot do."""

    def other_histories(self, site: Site, now: datetime) -> Iterator[History]:
        """Those in the same unit first, then the nearest. A site that cannot be read has nothing to lend."""
        others = [other for other in self.settings.sites.values() if other.id != site.id and other.calendars]
        for other in sorted(others, key=lambda other: (other.unit != site.unit, _degrees_apart(site, other))):
            with suppress(LetoutError):
                yield self.own_history(other, now)


def load(
    config: str | Path = "letout.toml", store: str | Path = ".letout", sites: str | Sequence[str] | None = None
) -> Project:
    """Open a letout.toml, with all its sites or only those named."""
    settings, names = load_settings(Path(config)), [sites] if isinstance(sites, str) else sites
    for name in names or ():
        if name not in settings.sites:
            raise InputError(f'{config} has no site "{name}": choose from {", ".join(settings.sites)}')
    chosen = tuple(site for site in settings.sites.values() if not names or site.id in names)
    return Project(settings, Store.open(Path(store)), chosen)


def _degrees_apart(one: Site, other: Site) -> float:
    if one.latitude is None or one.longitude is None or other.latitude is None or other.longitude is None:
        return inf
    return hypot(one.latitude - other.latitude, (one.longitude - other.longitude) * cos(radians(one.latitude)))
