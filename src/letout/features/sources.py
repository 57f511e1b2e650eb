"""A site's sources as the catalogue knows them, and which of them are in trouble."""

import os
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from letout.core import words
from letout.core.settings import Site
from letout.core.settings.base import is_url
from letout.core.settings.sources import CalendarSource, Source
from letout.scrapers.secrets import source_name
from letout.store.sources import Ledger, source_state


@dataclass(frozen=True)
class Feed:
    """One source of one site."""

    kind: Literal["calendar", "posts", "weather"]
    source: Source
    key: str  # in the store
    name: str  # for people

    @property
    def remote(self) -> bool:
        return self.kind == "weather" or is_url(self.source.url)


@dataclass(frozen=True)
class Trouble:
    """A source whose latest reading failed, so that its last good copy stands in."""

    site: str
    source: str
    problem: str
    last_good: datetime | None

    def describe(self, now: datetime) -> str:
        problem = (self.problem if self.source in self.problem else f"{self.source}: {self.problem}").rstrip(". ")
        if self.last_good is None:
            return f"{problem}. There is no earlier copy to use."
        age = words.span(max(now - self.last_good, timedelta(0)))
        return f"{problem}. Using the last good copy, of {words.when(self.last_good, year=True)}, {age} old."


def feeds(site: Site, ledger: Ledger) -> list[Feed]:
    sources: list[Source] = [*site.calendars, *site.posts]
    file_names = [Path(source.url).name for source in sources]
    found: dict[str, Feed] = {}
    for source, file_name in zip(sources, file_names, strict=True):
        if is_url(source.url):
            place = name = source_name(source.url)
        else:
            # Relative, so that a project and its store can be moved together.
            place = os.path.relpath(source.url, ledger.store.path)
            name = file_name if file_names.count(file_name) == 1 else source.url
        kind: Literal["calendar", "posts"] = "calendar" if isinstance(source, CalendarSource) else "posts"
        key = f"{kind} {place}"
        # One address may be named twice, with other selectors or venues.
        while key in found and found[key].source != source:
            key += "+"
        found[key] = Feed(kind, source, key, name)
    weather = [Feed("weather", Source(url="open-meteo"), "weather", "Open-Meteo")] * (site.weather == "open-meteo")
    return [*found.values(), *weather]


def troubles(site: Site, ledger: Ledger) -> list[Trouble]:
    found = []
    for feed in feeds(site, ledger):
        state = source_state(ledger, feed.key)
        if state.problem and state.failed_at and (state.failed_at <= ledger.now or not feed.remote):
            found.append(Trouble(site.id, feed.name, state.problem, state.read_at))
        elif state.read_at is None:
            found.append(Trouble(site.id, feed.name, "it has not been fetched yet: `letout run` fetches it", None))
    return found
