"""The forecast and the plan under a calendar that is only supposed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from math import inf
from pathlib import Path

from letout.analysis.service.planner import plan_service
from letout.analysis.service.results import Plan
from letout.analysis.service.what_if import find_event, moved, supposing
from letout.api.forecasting import write_forecasts
from letout.api.planning import fitted_at, write_plans
from letout.api.project import Project
from letout.api.sites import OnFailure, each_site
from letout.core import words
from letout.core.clock import local_time, service_day, zone_named
from letout.core.errors import InputError
from letout.core.records import Event
from letout.core.settings import Site
from letout.features.known import Calendar, Known
from letout.forecasting.results import Forecast
from letout.nlp.understand import Understander
from letout.report.briefing import Briefing, outlook, render_briefing
from letout.store.files import write_text

Start = str | date


@dataclass(frozen=True, eq=False)
class WhatIf:
    supposed: tuple[str, ...]  # a sentence for each change
    forecasts: tuple[Forecast, ...]
    plans: tuple[Plan, ...]
    real_plans: tuple[Plan, ...]  # the same sites' with no change


def what_if(
    project: Project,
    as_of: str | date | None = None,
    days: int = 7,
    *,
    add: Mapping[str, Start] | None = None,
    move: Mapping[str, Start] | None = None,
    cancel: Sequence[str] = (),
    attendance: Mapping[str, float] | None = None,
    on_failure: OnFailure | None = None,
) -> WhatIf:
    """Forecast and plan with some events changed, leaving the catalogue alone.

    `add` maps titles to starts. The others name an event by its event_id, its title or a part of its title.
    """
    now = local_time(as_of, project.settings.zone)
    if add and len(project.sites) > 1:
        raise InputError(f"say where the added event is with --site: {', '.join(site.id for site in project.sites)}")
    listed = [
        Event(title, *_start(start, now), event_id=f"what-if-{number}")
        for number, (title, start) in enumerate((add or {}).items(), start=1)
    ]
    added = _understood(project, listed)
    changes = _Changes(_coming(project, now), added.events, now, days)
    for name, start in (move or {}).items():
        changes.move(name, start)
    for name, people in (attendance or {}).items():
        changes.expect(name, people)
    for name in [cancel] if isinstance(cancel, str) else cancel:
        changes.cancel(name)

    def of_site(site: Site) -> tuple[Forecast, Plan, Plan]:
        known, model = fitted_at(project, site, now)
        supposed = supposing(known, added, changes.events)
        _require_attendance_scale(known, supposed, changes.attended)
        forecast = model.forecast(supposed, days)
        return forecast, plan_service(forecast), plan_service(model.forecast(known, days))

    forecasts, plans, real_plans = zip(*each_site(project, of_site, "Planning", on_failure), strict=True)
    return WhatIf(tuple(changes.sentences), forecasts, plans, real_plans)


def write_what_if(result: WhatIf, out: str | Path) -> list[Path]:
    """Write the forecast's and the plan's files, and what_if.html."""
    outlooks = [outlook(forecast, plan) for forecast, plan in zip(result.forecasts, result.plans, strict=True)]
    page = Path(out, "what_if.html")
    write_text(page, render_briefing(Briefing(result.forecasts[0].origin, outlooks, supposing=result.supposed)))
    return [*write_forecasts(result.forecasts, out), *write_plans(result.plans, out), page]


class _Changes:
    def __init__(self, coming: Sequence[Event], added: Sequence[Event], now: datetime, days: int) -> None:
        self._named, self._now, self._end = [*coming, *added], now, now + timedelta(days)
        self.events: dict[str, Event] = {}
        self.attended: set[str] = set()
        self.sentences: list[str] = []
        for event in added:
            self._change(event, f"{event.title} is added on {_when(event)}.", event)

    def move(self, name: str, start: Start) -> None:
        event = self._find(name)
        # A time alone keeps the day.
        if isinstance(start, str) and re.fullmatch(r"\d\d?:\d\d", start.strip()):
            start = f"{event.start.date()}T{start.strip():0>5}"
        new = moved(event, *_start(start, self._now))
        self._change(new, f"{event.title} moves from {_when(event)} to {_when(new)}.", event, new)

    def expect(self, name: str, people: float) -> None:
        if not 0 <= people < inf:
            raise InputError(f'the attendance of "{name}" is {people}: give a number of people')
        event = self._find(name)
        self.attended.add(event.event_id)
        self._change(replace(event, attendance=people), f"{words.number(people)} people attend {event.title}.", event)

    def cancel(self, name: str) -> None:
        event = self._find(name)
        self._change(replace(event, status="cancelled"), f"{event.title} on {_when(event)} is cancelled.", event)

    def _find(self, name: str) -> Event:
        event = find_event(name, self._named, self._end)
        return self.events.get(event.event_id, event)

    def _change(self, event: Event, sentence: str, *versions: Event) -> None:
        if all(version.start >= self._end for version in versions):
            raise InputError(
                f"{event.title} on {_when(event)} is after the forecast ends: raise --days, or give a later --as-of"
            )
        self.events[event.event_id] = event
        self.sentences.append(sentence)


def _start(given: Start, now: datetime) -> tuple[datetime, bool]:
    has_time = ":" in given if isinstance(given, str) else isinstance(given, datetime)
    start = local_time(given, zone_named(str(now.tzinfo)))
    if service_day(start, has_time) < service_day(now):
        raise InputError(f"{given} is in the past: give a later start, or an earlier --as-of")
    return start, has_time


def _when(event: Event) -> str:
    return words.when(event.start, event.has_time)


def _coming(project: Project, now: datetime) -> list[Event]:
    """An event that two sites list is still one event."""
    events = {
        event.event_id: event
        for site in project.sites
        for event in project.events_at(site, now)
        if service_day(event.end or event.start, event.has_time) >= service_day(now)
    }
    return sorted(events.values(), key=lambda event: event.start)


def _understood(project: Project, listed: Sequence[Event]) -> Calendar:
    if not listed:
        return Calendar()
    understander = Understander(project.settings, project.sites[0], project.store)
    events = understander.events(listed, splits=[event.event_id for event in listed])
    return Calendar(tuple(events), understander.vectors(events)[0])


def _require_attendance_scale(known: Known, supposed: Known, attended: set[str]) -> None:
    """Counts hold only some of a crowd, so an attendance means something only beside others."""
    asked = any(event.event_id in attended for event in supposed.calendar.events)
    if asked and not known.site.usual_attendance and sum(bool(e.attendance) for e in known.calendar.events) < 2:
        raise InputError(
            f"[sites.{known.site.id}]: its events give no attendance to compare this one with. "
            "Set usual_attendance to the people at a typical event"
        )
