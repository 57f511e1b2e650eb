"""Settings that say where a site is, and how its trips and zones are read."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from letout.core.clock import zone_named
from letout.core.settings.base import FilePath, OneOrMany, Section

DEFAULT_RADIUS_M = 300.0
MINUTES_A_DAY = 1440

Longitude = Annotated[float, Field(ge=-180, le=180)]
Latitude = Annotated[float, Field(ge=-90, le=90)]
NumberOrText = Annotated[str, BeforeValidator(lambda given: str(given) if isinstance(given, int) else given)]


class ZoneFile(Section):
    """A file of polygons, written alone or as a table with options."""

    path: FilePath = Field(description="GeoJSON, a shapefile, or a zipped shapefile.")
    id: str | None = Field(None, description="The property that holds each zone's id. Default: guessed.")
    name: str | None = Field(None, description="The property that holds each zone's name. Default: guessed.")
    crs: NumberOrText | None = Field(None, description='The coordinate system, such as "EPSG:2263".')

    @model_validator(mode="before")
    @classmethod
    def _from_bare_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given


class TripColumns(Section):
    """The columns of a trip table whose headers letout does not know."""

    pickup_time: str | None = Field(None, description="When the trip began.")
    pickup_longitude: str | None = Field(None, description="Where it began, in degrees east.")
    pickup_latitude: str | None = Field(None, description="Where it began, in degrees north.")
    pickup_zone: str | None = Field(None, description="The zone or station where it began.")
    dropoff_time: str | None = Field(None, description="When it ended.")
    dropoff_longitude: str | None = Field(None, description="Where it ended, in degrees east.")
    dropoff_latitude: str | None = Field(None, description="Where it ended, in degrees north.")
    dropoff_zone: str | None = Field(None, description="The zone or station where it ended.")
    polyline: str | None = Field(None, description="Its path, as [[longitude, latitude], ...] every 15 seconds.")
    timezone: str | None = Field(None, description="The zone of times that have no offset. Default: the project's.")

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        return name and zone_named(name).key


class InfillSettings(Section):
    """A table of counts by zone for `letout infill`. Without one, the sites are the zones."""

    counts: FilePath | None = Field(None, description="A table of time, zone and count.")
    zone_file: ZoneFile | None = Field(None, description="The zones' polygons, measured or not.")
    posts: FilePath | None = Field(None, description="Posts, each with a zone or a latitude and longitude.")


class PlaceSettings(Section):
    latitude: Latitude | None = Field(None, description="The site's centre, in degrees north.")
    longitude: Longitude | None = Field(None, description="The site's centre, in degrees east.")
    radius_m: float | None = Field(None, gt=0, description="Trips within this many metres count. Default: 300.")
    box: tuple[Longitude, Latitude, Longitude, Latitude] | None = Field(
        None, description="Trips within [west, south, east, north] count."
    )
    polygon: ZoneFile | Annotated[tuple[tuple[Longitude, Latitude], ...], Field(min_length=3)] | None = Field(
        None, description="Trips within this outline count: a file, or [[longitude, latitude], ...]."
    )
    zones: OneOrMany[NumberOrText] = Field((), description="Trips in these zones or stations count.")
    zone_file: ZoneFile | None = Field(None, description="The zones' polygons.")
    trips: OneOrMany[FilePath] = Field((), description="Trip files, folders or patterns, in place of `counts`.")
    trip_columns: TripColumns = Field(TripColumns(), description="The trip files' columns, where they are unusual.")
    slot_minutes: int = Field(30, gt=0, description="The length of the slots that trips are counted in.")

    @property
    def has_place(self) -> bool:
        return bool(self.box or self.polygon or self.zones) or None not in (self.latitude, self.longitude)

    @field_validator("slot_minutes")
    @classmethod
    def _divides_a_day(cls, minutes: int) -> int:
        if (60 if minutes < 60 else MINUTES_A_DAY) % minutes or (minutes > 60 and minutes % 60):
            raise ValueError("must divide an hour, or be whole hours that divide a day: 5, 15, 30, 60 or 1440, say")
        return minutes

    @model_validator(mode="after")
    def _one_outline(self) -> Self:
        outlines = [key for key in ("radius_m", "box", "polygon") if getattr(self, key) is not None]
        if len(outlines) > 1:
            raise ValueError(f"has both {outlines[0]} and {outlines[1]}: keep one")
        if self.box and not (self.box[0] < self.box[2] and self.box[1] < self.box[3]):
            raise ValueError("box must be [west, south, east, north], with west below east and south below north")
        return self
