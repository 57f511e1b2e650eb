"""A seeded, simulated city whose truth is known."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import holidays
import numpy as np
import pandas as pd

from letout.core.clock import local_time, zone_named
from letout.core.errors import InputError
from letout.core.series import DAY, HOUR, Counts
from letout.core.settings import Site
from letout.features.known import History
from letout.simulation.cast import district, venues_of
from letout.simulation.demand import Timeline, slot_truth
from letout.simulation.listings import Listings
from letout.simulation.programme import programme, with_surprises
from letout.simulation.project import write_project
from letout.simulation.shapes import SHAPES, Shape
from letout.simulation.truth import SiteTruth
from letout.simulation.weather import true_weather, weather_effect, weather_table

COUNTRY = "US"
DAYS_AHEAD = 21


@dataclass(frozen=True, eq=False)
class City:
    zone: ZoneInfo
    now: datetime
    step: pd.Timedelta
    truth: dict[str, SiteTruth]
    weather: pd.DataFrame  # observations and forecasts up to the present, in WEATHER_COLUMNS

    @property
    def sites(self) -> tuple[str, ...]:
        return tuple(self.truth)

    def history(self, site: str | None = None) -> History:
        """What is on record at present about a site, the first by default."""
        truth = self.truth[site or self.sites[0]]
        counts = Counts(truth.slots["count"], self.step, follows_clock=self.step > HOUR).before(self.now)
        return History(truth.site, self.zone, counts, Listings(truth.shows), self.weather, COUNTRY)

    def write(self, folder: str | Path, url: str | None = None) -> Path:
        """Write a project and return its letout.toml. Given the address of `serving`, it reads its sources there."""
        return write_project(self, Path(folder), url)


def simulate_city(
    seed: int = 0,
    *,
    sites: int = 3,
    days: int = 365,
    step: str | timedelta = "30min",
    now: str | datetime | None = "2025-06-12T04:00",
    shape: Shape = "bell",
    timezone: str = "America/New_York",
) -> City:
    """A city with `days` of history before `now`, which is the real present if None."""
    zone, slot = zone_named(timezone), pd.Timedelta(step)
    if sites < 1 or days < 1:
        raise InputError("a simulated city needs at least one site and one day of history")
    if slot < pd.Timedelta(minutes=5) or DAY % slot:
        raise InputError(f'a step of "{step}" cannot be simulated: use one of 5 minutes or more that divides a day')
    if shape not in SHAPES:
        raise InputError(f'unknown crowd shape "{shape}": choose from {", ".join(SHAPES)}')
    present = local_time(now, zone)
    first, last = present.date() - timedelta(days), present.date() + timedelta(DAYS_AHEAD)
    midnights = _on_the_clock(pd.date_range(first, last + timedelta(2)), zone)
    if slot > HOUR:
        edges = _on_the_clock(pd.date_range(first, last + timedelta(2), freq=slot), zone)
    else:
        edges = pd.date_range(midnights[0], midnights[-1], freq=slot)
    timeline = Timeline(midnights, edges)

    skies = np.random.default_rng([seed, 0])
    weather = true_weather(midnights, skies)
    days_off = holidays.country_holidays(COUNTRY)
    holiday = np.array([day in days_off for day in midnights.date])

    truth = {}
    for number in range(sites):
        random, venues = np.random.default_rng([seed, 1, number]), venues_of(number)
        shows = [show for venue in venues for show in programme(venue, first, last, present, random)]
        if number == 0:
            shows = with_surprises(shows, venues[0], present, random)
        shows.sort(key=lambda show: show.event.start)
        crowds = {show.event.event_id: timeline.crowd(show, shape) for show in shows}
        slots = slot_truth(timeline, list(crowds.values()), weather_effect(weather), holiday, random)
        site = _site(number)
        truth[site.id] = SiteTruth(site, venues, tuple(shows), slots, crowds)
    return City(zone, present, slot, truth, weather_table(weather, pd.Timestamp(present), skies))


def _on_the_clock(times: pd.DatetimeIndex, zone: ZoneInfo) -> pd.DatetimeIndex:
    return times.tz_localize(zone, ambiguous=np.ones(len(times), bool), nonexistent="shift_forward")


def _site(number: int) -> Site:
    name = district(number)
    # Open sea, so that no real place is meant; sites lie a few kilometres apart.
    row, column = divmod(number, 10)
    place = {"latitude": round(39 + 0.03 * row, 2), "longitude": round(-70 + 0.04 * column, 2)}
    site = {"id": name.lower().replace(" ", "_"), "name": f"{name} (simulated)", "unit": "riders"}
    return Site.model_validate(site | place)
