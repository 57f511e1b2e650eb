"""Plans that need no queue: cabs by slot, departures by day, and the extra demand alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import ceil

import numpy as np

from letout.analysis.service.lines import Line
from letout.analysis.service.nights import Night
from letout.analysis.service.results import Departure, EventPlan
from letout.core.settings.service import ServiceSettings

# The thin tails of a crowd are left to ordinary supply.
TAIL = 0.1


def plan_demand(night: Night) -> list[EventPlan]:
    return _by_event(night, ((which, row) for _, which, row in _slots(night, night.crowds.sum(axis=0).mean(axis=0))))


def plan_cabs(night: Night, service: ServiceSettings) -> list[EventPlan]:
    """For each slot, the cabs that cover its extra pickups at the chosen confidence."""
    wanted = np.round(_at_confidence(night, service)).astype(int)
    minutes = night.forecast.step.total_seconds() / 60
    trips = max(1, minutes / (service.round_trip_minutes or minutes))
    most = None if service.spare_vehicles is None else int(service.spare_vehicles * trips)
    rows = [
        (which, replace(row, vehicles=int(wanted[slot] if most is None else min(wanted[slot], most))))
        for slot, which, row in _slots(night, wanted)
    ]
    warning = None
    if most is not None and wanted.max() > most:
        warning = f"Too few spare cabs: the plan needs {ceil(wanted.max() / trips)} and has {service.spare_vehicles}."
    return _by_event(night, rows, warning)


def plan_days(night: Night, lines: Sequence[Line], service: ServiceSettings) -> list[EventPlan]:
    """Daily counts cannot say when a crowd comes, so they cannot say what room regular service will have for it."""
    people = _at_confidence(night, service) * (service.riders_per_count or 1)
    rows = []
    for slot, which, row in _slots(night, people):
        for line in lines:
            line.require(row.time.date())
            loads = people[slot] * max(line.share, line.arrival_share) / line.load
            if loads > service.min_load:
                share = (row.extra_demand or 0) * line.share
                row_of_line = replace(row, route=line.route, direction=line.direction, extra_demand=share)
                rows.append((which, replace(row_of_line, vehicles=ceil(loads))))
    return _by_event(night, rows, _daily_shortage([row for _, row in rows], lines))


def _daily_shortage(rows: Sequence[Departure], lines: Sequence[Line]) -> str | None:
    """With no times, a fleet is surely too small only if it would be so running all day."""
    needs: dict[tuple[object, str], float] = {}
    spares = {}
    for line in (line for line in lines if line.spare is not None):
        pool = "" if line.shares_fleet else f" on {line.name}"
        spares[pool] = line.spare or 0
        trips = max(1, 24 * 60 // line.round_trip_minutes) if line.round_trip_minutes else 1
        for row in (row for row in rows if (row.route, row.direction) == (line.route, line.direction)):
            needs[row.time, pool] = needs.get((row.time, pool), 0) + (row.vehicles or 0) / trips
    lacks = [
        f"the plan needs at least {ceil(need)}{pool} and has {spares[pool]}"
        for (_, pool), need in needs.items()
        if need > spares[pool]
    ]
    return f"Too few spare vehicles: {'; '.join(lacks)}." if lacks else None


def _at_confidence(night: Night, service: ServiceSettings) -> np.ndarray:
    return np.quantile(night.crowds.sum(axis=0), service.confidence, axis=0, method="inverted_cdf")


def _slots(night: Night, amounts: np.ndarray) -> Iterator[tuple[int, int, Departure]]:
    """Each slot that matters, the event behind it, and a row with its expected extra demand."""
    expected = night.crowds.sum(axis=0).mean(axis=0)
    causes = [night.cause(start, end) for start, end in zip(night.edges[:-1], night.edges[1:], strict=True)]
    for slot, (which, phase) in enumerate(causes):
        peak = max(amount for amount, cause in zip(amounts, causes, strict=True) if cause[0] == which)
        if amounts[slot] >= max(1, TAIL * peak):
            yield (
                slot,
                which,
                Departure(night.local(night.edges[slot]), phase, None, extra_demand=float(expected[slot])),
            )


def _by_event(night: Night, rows: Iterable[tuple[int, Departure]], warning: str | None = None) -> list[EventPlan]:
    rows = list(rows)
    plans = []
    for which, impact in enumerate(night.impacts):
        own = tuple(row for cause, row in rows if cause == which)
        warnings = (warning,) if warning and own else ()
        plans.append(EventPlan(impact.event, impact.extra, impact.letout, own, warnings=warnings))
    return plans
