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

    id: str
    name: str
    unit: str = "people"
    counts: FilePath | None = None
    capacity: float | None = Field(None, gt=0)
    usual_attendance: float | None = Field(
        None, gt=0, description="How many attend the usual event here, to size one whose attendance is given."
    )
    conditions: FilePath | None = None
    added_events: FilePath | None = None
    service: ServiceSettings | None = None


class Settings(Section):
    timezone: str
    country: str | None = None
    subdivision: str | None = None
    sites: dict[str, Site] = Field(min_length=1)
    text: TextSettings = TextSettings()
    nightly: NightlySettings = NightlySettings()
    infill: InfillSettings = InfillSettings()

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
