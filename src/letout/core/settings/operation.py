"""Settings for the nightly run."""

from pydantic import Field

from letout.core.settings.base import Section


class NightlySettings(Section):
    days: int = Field(7, ge=1, le=14)
