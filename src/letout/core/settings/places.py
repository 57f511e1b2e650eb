"""Settings that say where a site is."""

from pydantic import Field

from letout.core.settings.base import Location, OneOrMany, Section


class PlaceSettings(Section):
    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    radius_m: float | None = Field(None, gt=0)
    trips: OneOrMany[Location] = ()
