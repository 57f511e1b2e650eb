"""A site's plan, of whichever kind its counts and settings allow."""

import re
from dataclasses import replace
from datetime import timedelta

from letout.analysis.service.departures import plan_departures
from letout.analysis.service.lines import lines_of, routes_of
from letout.analysis.service.nights import nights_of
from letout.analysis.service.results import EventPlan, Kind, Plan
from letout.analysis.service.slotwise import plan_cabs, plan_days, plan_demand
from letout.core import words
from letout.core.clock import service_day
from letout.core.errors import InputError
from letout.core.series import DAY
from letout.core.settings import Site
from letout.core.settings.service import ServiceSettings
from letout.forecasting.results import Forecast

LEAVING = timedelta(hours=1)
PEOPLE = re.compile(r"\b(passenger|rider|people|person)", re.IGNORECASE)
CABS = re.compile(r"\b(taxi|taxicab|cab|minicab|pick[- ]?up|drop[- ]?off|ride[- ]?hail(ing)?)s?\b", re.IGNORECASE)
VEHICLES = re.compile(r"\b(car|vehicle|bike|bicycle|scooter)s?\b", re.IGNORECASE)


def plan_service(forecast: Forecast) -> Plan:
    """The extra service for a forecast's events, by its site's settings."""
    site, daily = forecast.site, forecast.step >= DAY
    service = site.service or ServiceSettings()
    missing = _missing_settings(service, daily)
    kind: Kind = "departures" if not missing else "cabs" if _counts_cabs(site, service) else "demand"
    nights = nights_of(forecast)
    events: list[EventPlan] = []
    if kind == "departures":
        _require_people(site, service)
        lines = lines_of(service, forecast.origin.tzinfo)
        notes = _assumptions(forecast, service)
        for line in lines:
            line.require(service_day(forecast.origin, has_time=not daily))
            notes += line.notes
        for night in nights:
            plans, more = (plan_days(night, lines, service), []) if daily else plan_departures(night, lines, service)
            events += plans
            notes += more
    else:
        notes = [_what_to_set(site, service, kind, missing)]
        for night in nights:
            events += plan_cabs(night, service) if kind == "cabs" else plan_demand(night)
    end = forecast.table.index[-1] + forecast.step
    events = [replace(part, cut_short=bool(part.letout and part.letout[2] + LEAVING > end)) for part in events]
    events.sort(key=lambda part: part.event.start)
    return Plan(
        site, forecast.origin, forecast.step, kind, service.confidence, tuple(events), tuple(dict.fromkeys(notes))
    )


def _missing_settings(service: ServiceSettings, daily: bool) -> list[str]:
    routes, missing = routes_of(service), []
    if not all(route.vehicle_load for route in routes):
        missing.append("vehicle_load")
    if not daily and not all(route.gtfs or route.headway_minutes for route in routes):
        missing.append("headway_minutes (or gtfs and stops)")
    return missing


def _names(kind: re.Pattern[str], site: Site) -> bool:
    unit = site.unit.replace("_", " ")
    return bool(kind.search(unit)) and not PEOPLE.search(unit)


def _counts_cabs(site: Site, service: ServiceSettings) -> bool:
    return _names(CABS, site) if service.cabs is None else service.cabs


def _lacks_riders_per_count(site: Site, service: ServiceSettings) -> bool:
    return service.riders_per_count is None and (_counts_cabs(site, service) or _names(VEHICLES, site))


def _require_people(site: Site, service: ServiceSettings) -> None:
    if _lacks_riders_per_count(site, service):
        raise InputError(
            f"[sites.{site.id}.service]: the counts are {site.unit}, and departures carry people. "
            "Set riders_per_count to the people that each count stands for"
        )


def _what_to_set(site: Site, service: ServiceSettings, kind: Kind, missing: list[str]) -> str:
    keys = missing + ["riders_per_count"] * _lacks_riders_per_count(site, service)
    advice = f"To plan extra departures, set {words.listed(keys)} under [sites.{site.id}.service]."
    if kind == "demand":
        return advice
    return (
        f"One count is one cab, not one rider. Each slot has the cabs that cover its extra {site.unit} "
        f"with a chance of {words.percent(service.confidence)}. {advice}"
    )


def _assumptions(forecast: Forecast, service: ServiceSettings) -> list[str]:
    notes = []
    if service.riders_per_count not in (None, 1):
        notes.append(f"Each of the {forecast.site.unit} is taken as {service.riders_per_count:g} riders.")
    if forecast.step >= DAY:
        notes.append("Daily counts cannot time departures. The plan has places for each day's whole extra crowd.")
    elif forecast.step.total_seconds() > 2 * 60 * service.max_wait_minutes:
        notes.append(f"Counts come every {words.span(forecast.step)}, so a shorter rush can mean longer waits.")
    if service.gtfs and not service.routes:
        notes.append("No routes are listed, so anyone is taken to board any departure. List routes with their shares.")
    return notes
