"""Settings for planning extra service."""

from pydantic import Field

from letout.core.settings.base import Section


class ServiceSettings(Section):
    confidence: float = Field(0.9, gt=0, lt=1)
