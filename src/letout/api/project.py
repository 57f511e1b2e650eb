"""Settings, their store and the chosen sites: what every public function works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from letout.core.errors import InputError
from letout.core.settings import Settings, Site, load_settings
from letout.features.known import History
from letout.features.loading import load_history
from letout.store.root import Store


@dataclass(frozen=True)
class Project:
    settings: Settings
    store: Store
    sites: tuple[Site, ...]

    def history(self, site: Site, now: datetime) -> History:
        return load_history(self.settings, site, self.store, now)


def load(
    config: str | Path = "letout.toml", store: str | Path = ".letout", sites: Sequence[str] | None = None
) -> Project:
    """Open a letout.toml, with all its sites or only those named."""
    settings = load_settings(Path(config))
    for name in sites or ():
        if name not in settings.sites:
            raise InputError(f'{config} has no site "{name}": choose from {", ".join(settings.sites)}')
    chosen = tuple(site for site in settings.sites.values() if not sites or site.id in sites)
    return Project(settings, Store.open(Path(store)), chosen)
