"""Settings for planning extra service."""

import re
from datetime import time
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from letout.core.settings.base import FilePath, OneOrMany, Section

SHARE_ROUNDING = 0.02


def _clock_time(given: Any) -> Any:
    """Timetables write 5:30 for 05:30 and 24:30 for 00:30."""
    if isinstance(given, str) and (match := re.fullmatch(r"([0-2]?\d)[:.]([0-5]\d)(?::00)?", given.strip())):
        return time(int(match[1]) % 24, int(match[2]))
    if isinstance(given, time):
        return given
    raise ValueError(f'"{given}" is not a time of day: write it as "23:45"')


ClockTime = Annotated[time, BeforeValidator(_clock_time)]


class LineSettings(Section):
    """What can be set for a whole site, and again for one route."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    vehicle_load: float | None = Field(
        default=None, ge=1, description="People from this site that one departure can take."
    )
    gtfs: FilePath | None = Field(default=None, description="A GTFS feed, as a zip file or a folder.")
    stops: OneOrMany[str] = Field(default=(), description="The site's stops or stations in the feed, by id or name.")
    headway_minutes: float | None = Field(
        default=None, ge=0.5, description="Minutes between regular departures, with no feed."
    )
    first_departure: ClockTime | None = Field(default=None, description="When the headway starts. Default: 04:00.")
    last_departure: ClockTime | None = Field(
        default=None, description="The last regular departure. Default: it runs all night."
    )
    round_trip_minutes: float | None = Field(
        default=None, gt=0, description="Minutes until a vehicle can leave again. Default: each leaves once a night."
    )
    spare_vehicles: int | None = Field(
        default=None, ge=0, description="Vehicles free for extra service. Default: no limit."
    )

    @model_validator(mode="after")
    def _one_timetable(self) -> Self:
        if self.gtfs and self.headway_minutes:
            raise ValueError("gtfs and headway_minutes both give the regular service: keep one")
        return self


class RouteSettings(LineSettings):
    """One route in one direction."""

    route: str = Field(description="Its name; with a feed, its route_id, short name or long name.")
    direction: str = Field(
        default="", description="Its name; with a feed, a direction_id or a headsign. Default: both."
    )
    share: float = Field(ge=0, le=1, description="Its share of the site's demand.")
    arrival_share: float | None = Field(
        default=None, ge=0, le=1, description="Its share of the crowds on their way to an event. Default: share."
    )


class ServiceSettings(LineSettings):
    confidence: float = Field(
        default=0.9, gt=0, lt=1, description="The chance that a night's plan keeps every wait in limit."
    )
    max_wait_minutes: int = Field(default=15, ge=1, le=240, description="The longest that anyone should wait.")
    min_load: float = Field(
        default=0.25,
        ge=0,
        le=1,
        description="No departure is added in a gap of the timetable for less than this share of a vehicle's load.",
    )
    cabs: bool | None = Field(
        default=None, description="Whether each count is a cab. Default: read from the site's unit."
    )
    riders_per_count: float | None = Field(
        default=None, gt=0, description="People for each count. Needed to plan departures from counts of cabs or cars."
    )
    routes: OneOrMany[RouteSettings] = Field(
        default=(), max_length=50, description="Default: one route takes all the demand."
    )

    @field_validator("routes")
    @classmethod
    def _shares_fit(cls, routes: tuple[RouteSettings, ...]) -> tuple[RouteSettings, ...]:
        names = [(route.route, route.direction) for route in routes]
        for route, direction in names:
            if sum(other == route and way in (direction, "") for other, way in names) > 1:
                raise ValueError(f'route "{route}" is listed twice: give each entry its own direction')
        for key in ("share", "arrival_share"):
            total = sum(getattr(route, key) or 0 for route in routes)
            if total > 1 + SHARE_ROUNDING:
                raise ValueError(f"the routes' {key} values add up to {total:g}: make them 1 or less")
        return routes
