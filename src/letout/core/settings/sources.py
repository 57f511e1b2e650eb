"""Settings for calendars, posts and weather."""

from typing import Any, Literal

from pydantic import Field, model_validator

from letout.core.settings.base import FilePath, Location, OneOrMany, Section


class Source(Section):
    """A file or URL, written alone or as a table with options."""

    url: Location = Field(repr=False, description="A file or URL. In a URL, ${NAME} is that environment variable.")
    token_env: str | None = Field(None, description="The environment variable that holds the server's bearer token.")
    max_pages: int = Field(30, ge=1, le=1000, description="The most pages to fetch in one reading.")
    obey_robots: bool = Field(True, description="Turn this off only for a site whose owner has agreed.")

    @model_validator(mode="before")
    @classmethod
    def _from_bare_location(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given


class Selectors(Section):
    """CSS selectors that override the general page reader. All but `event` and `next` apply inside each event."""

    event: str = Field(description="Each event's element.")
    title: str | None = Field(None, description="Its title.")
    date: str | None = Field(None, description="Its date.")
    time: str | None = Field(None, description="Its start time.")
    doors: str | None = Field(None, description="When its doors open.")
    venue: str | None = Field(None, description="Its venue.")
    description: str | None = Field(None, description="Its description.")
    link: str | None = Field(None, description="The link to its own page.")
    status: str | None = Field(None, description="Its badge, such as Cancelled or Sold out.")
    next: str | None = Field(None, description="The link to the calendar's next page.")


class CalendarSource(Source):
    venue: str | None = Field(None, description="The venue of the events that name none.")
    only_venues: OneOrMany[str] = Field((), description="Keep only events whose venue holds one of these names.")
    within_m: float = Field(2000, gt=0, description="Drop a service's events that are further than this from the site.")
    selectors: Selectors | None = Field(None, description="CSS selectors that override the general page reader.")


class SourceSettings(Section):
    calendars: OneOrMany[CalendarSource] = Field((), description="Tables, iCalendar, pages, feeds and ticketing APIs.")
    posts: OneOrMany[Source] = Field((), description="Mastodon and Bluesky addresses, and files of saved posts.")
    weather: Literal["open-meteo"] | FilePath | None = Field(None, description='A weather file, or "open-meteo".')
    weather_url: str | None = Field(None, repr=False, description="Your own Open-Meteo server, in place of theirs.")
    overrides: FilePath | None = Field(None, description="A table of corrections that outrank every source.")
