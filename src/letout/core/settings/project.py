"""The top of letout.toml, and its sites."""

from typing import Any
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationInfo, field_validator

from letout.core.clock import zone_named
from letout.core.settings.base import FilePath, Section
from letout.core.settings.operation import NightlySettings
from letout.core.settings.places import InfillSettings, PlaceSettings
from letout.core.settings.regions import country_code, subdivision_code
from letout.core.settings.service import ServiceSettings
from letout.core.settings.sources import SourceSettings
from letout.core.settings.tables import TableSettings
from letout.core.settings.text import TextSettings, VenueSettings


class Site(PlaceSettings, TableSettings, SourceSettings, VenueSettings):
    """One demand series, and the sources of the events near it."""

    id: str = Field(description="The site's key in [sites.KEY], which names it in outputs and --site. Not set by hand.")
    name: str = Field(min_length=1, description="What the briefing calls the site. Default: its key.")
    unit: str = Field("people", description='What is counted, such as "station entries" or "taxi pickups".')
    counts: FilePath | None = Field(None, description="A table of time and count, as CSV, Excel or Parquet.")
    capacity: float | None = Field(None, gt=0, description="The most that the site can pass or count in one slot.")
    usual_attendance: float | None = Field(
        None, gt=0, description="How many attend the usual event here, to size one whose attendance is given."
    )
    conditions: FilePath | None = Field(None, description="A table of closures, strikes and other dated conditions.")
    added_events: FilePath | None = Field(None, description="A table of past events that no calendar lists.")
    service: ServiceSettings | None = Field(None, description="The regular service, which `letout plan` adds to.")


class Settings(Section):
    timezone: str = Field(description='The sites\' local time, as an IANA name such as "America/New_York".')
    country: str | None = Field(None, description="Whose public holidays to learn, by ISO code or name.")
    subdivision: str | None = Field(None, description="The state or region, for its own holidays. Needs `country`.")
    sites: dict[str, Site] = Field(min_length=1, description="A table for each series of counts, as [sites.KEY].")
    text: TextSettings = Field(TextSettings(), description="The models that read listings and posts.")
    nightly: NightlySettings = Field(NightlySettings(), description="How `letout run` and `letout schedule` work.")
    infill: InfillSettings = Field(InfillSettings(), description="The zones and posts for `letout infill`.")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        return zone_named(name).key

    @field_validator("country")
    @classmethod
    def _known_country(cls, name: str | None) -> str | None:
        return country_code(name) if name else None

    @field_validator("subdivision")
    @classmethod
    def _known_subdivision(cls, name: str | None, info: ValidationInfo) -> str | None:
        return subdivision_code(name, info.data.get("country")) if name else None

    @field_validator("sites", mode="before")
    @classmethod
    def _name_sites_by_key(cls, sites: Any) -> Any:
        if not isinstance(sites, dict):
            return sites
        return {
            key: {"name": key, **site, "id": key} if isinstance(site, dict) else site for key, site in sites.items()
        }
