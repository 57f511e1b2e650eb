"""Settings for calendars, posts and weather."""

from typing import Any, Literal

from pydantic import model_validator

from letout.core.settings.base import FilePath, Location, OneOrMany, Section


class Source(Section):
    """A file or URL, written alone or as a table with options."""

    url: Location

    @model_validator(mode="before")
    @classmethod
    def _from_bare_location(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given


class Selectors(Section):
    """CSS selectors that override the general page reader. All but `event` apply inside each event's element."""

    event: str
    title: str | None = None
    date: str | None = None
    time: str | None = None
    doors: str | None = None
    venue: str | None = None
    description: str | None = None
    link: str | None = None


class CalendarSource(Source):
    venue: str | None = None
    selectors: Selectors | None = None


class SourceSettings(Section):
    calendars: OneOrMany[CalendarSource] = ()
    posts: OneOrMany[Source] = ()
    weather: Literal["open-meteo"] | FilePath | None = None
    overrides: FilePath | None = None
