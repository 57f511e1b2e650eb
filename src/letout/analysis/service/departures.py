"""One night's extra departures on every route."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil

import numpy as np

from letout.analysis.service.fleet import Fleet, away
from letout.analysis.service.late import late_finish
from letout.analysis.service.lines import Line
from letout.analysis.service.nights import Night
from letout.analysis.service.results import Departure, EventPlan
from letout.analysis.service.runs import Run, run_of, ticks_of
from letout.analysis.service.search import fewest_departures, shortest_waits
from letout.core import words
from letout.core.clock import service_day
from letout.core.settings.service import ServiceSettings


def plan_departures(night: Night, lines: Sequence[Line], service: ServiceSettings) -> tuple[list[EventPlan], list[str]]:
    """Each event's plan, and notes on the night."""
    ticks, patience = ticks_of(night, service.max_wait_minutes)
    runs = [run_of(night, line, service, ticks, patience) for line in lines]
    required = paths_required(service.confidence, len(night.total))
    wanted = _schedules(runs, required)
    lacks = _lacks(runs, wanted)
    extras = _retimed(runs, _schedules(runs, required, wanted) if lacks else wanted, required)
    served = _served(runs, extras)

    departures = defaultdict(list)
    for run, extra in zip(runs, extras, strict=True):
        for tick in np.flatnonzero(extra).tolist():
            which, phase = night.cause(ticks[max(tick - patience, 0)], ticks[tick + 1])
            moment, line = night.local(ticks[tick + 1]), run.line
            departure = Departure(
                moment, phase, int(extra[tick]), line.route, line.direction, None, line.pattern(moment)
            )
            departures[which].append(departure)

    shortages = (_shortage(lacks, served.mean(), service),) if served.sum() < required else ()
    main = int(np.argmax([impact.extra.middle for impact in night.impacts]))
    without = _served(runs, [extra * 0 for extra in extras])
    plans = []
    for which, impact in enumerate(night.impacts):
        crowd = night.crowds[which] * (service.riders_per_count or 1)
        late = (
            late_finish(night, impact, crowd * run.line.share, run.line, run.regular, service.min_load * run.line.load)
            for run in runs
        )
        plans.append(
            EventPlan(
                impact.event,
                impact.extra,
                impact.letout,
                tuple(sorted(departures[which], key=lambda departure: departure.time.timestamp())),
                float(served.mean()),
                float(without.mean()),
                _most_away(runs, extras, range(len(runs))),
                tuple(filter(None, late)),
                shortages if departures[which] or which == main else (),
            )
        )
    return plans, _notes(night, runs, ticks)


def paths_required(confidence: float, paths: int) -> int:
    return ceil(round(confidence * paths, 6))


def _schedules(runs: Sequence[Run], required: int, wanted: Sequence[np.ndarray] | None = None) -> list[np.ndarray]:
    """With no limit on vehicles or, given what was `wanted` then, within the spare ones.

    A night is served only if every route is, so each is planned on the paths that those before it serve.
    """
    paths = np.arange(runs[0].queue.paths)
    extras: list[np.ndarray] = []
    for run in runs:
        queue = run.queue.on(paths)
        extras.append(fewest_departures(queue, required, None if wanted is None else _fleet(runs, wanted, extras)))
        served = queue.under(extras[-1]).served
        if served.sum() >= required:
            paths = paths[served]
    return extras


def _retimed(runs: Sequence[Run], planned: Sequence[np.ndarray], required: int) -> list[np.ndarray]:
    """Once every route is planned, the paths served beyond those required can be given up for shorter queues."""
    extras, reached = list(planned), _served(runs, planned).sum() >= required
    served = np.array([run.queue.under(extra).served | (not reached) for run, extra in zip(runs, extras, strict=True)])
    for this, run in enumerate(runs):
        others = [i for pool in _pools(runs) if this in pool for i in pool if i != this]
        out = sum((away(extras[i], runs[i].round_trip) for i in others), np.zeros(run.queue.ticks, int))
        fleet = None if run.line.spare is None else Fleet(run.line.spare - out, run.round_trip)
        paths = np.flatnonzero(np.delete(served, this, axis=0).all(axis=0))
        extras[this] = shortest_waits(run.queue.on(paths), extras[this], required, fleet)
        served[this] = run.queue.under(extras[this]).served | (not reached)
    return extras


def _fleet(runs: Sequence[Run], wanted: Sequence[np.ndarray], planned: Sequence[np.ndarray]) -> Fleet | None:
    """What the next route may use: what earlier ones leave, and no more than its fair part while others still wait."""
    this = len(planned)
    pool = next((pool for pool in _pools(runs) if this in pool), None)
    if pool is None:
        return None
    spare = runs[this].line.spare or 0
    idle = np.full(runs[this].queue.ticks, spare) - sum(away(planned[i], runs[i].round_trip) for i in pool if i < this)
    if this != pool[-1]:
        fair = round(spare * _most_away(runs, wanted, [this]) / max(_most_away(runs, wanted, pool), 1))
        idle = np.minimum(idle, max(fair, 1))
    return Fleet(idle, runs[this].round_trip)


def _pools(runs: Sequence[Run]) -> list[list[int]]:
    limited = [i for i, run in enumerate(runs) if run.line.spare is not None]
    shared = [i for i in limited if runs[i].line.shares_fleet]
    return [pool for pool in (shared, *([i] for i in limited if i not in shared)) if pool]


def _lacks(runs: Sequence[Run], wanted: Sequence[np.ndarray]) -> list[str]:
    lacks = []
    for pool in _pools(runs):
        line, needed = runs[pool[0]].line, _most_away(runs, wanted, pool)
        if needed > (line.spare or 0):
            where = "" if line.shares_fleet else f" on {line.name}"
            lacks.append(f"the plan needs {needed}{where} and has {line.spare}")
    return lacks


def _shortage(lacks: Sequence[str], chance: float, service: ServiceSettings) -> str:
    return (
        f"Too few spare vehicles: {'; '.join(lacks)}. The chance that nobody waits over "
        f"{words.counted(service.max_wait_minutes, 'minute')} is {words.chance(chance)}, "
        f"not {words.percent(service.confidence)}."
    )


def _served(runs: Sequence[Run], extras: Sequence[np.ndarray]) -> np.ndarray:
    return np.all([run.queue.under(extra).served for run, extra in zip(runs, extras, strict=True)], axis=0)


def _most_away(runs: Sequence[Run], extras: Sequence[np.ndarray], among: Sequence[int]) -> int:
    return int(np.sum([away(extras[i], runs[i].round_trip) for i in among], axis=0).max())


def _notes(night: Night, runs: Sequence[Run], ticks: np.ndarray) -> list[str]:
    notes = []
    for run in runs:
        on = f" on {run.line.name}" if run.line.name else ""
        if not run.queue.regular.any():
            day = words.day(service_day(night.local(ticks[0])))
            notes.append(f"There is no regular service{on} in the hours of the events of {day}.")
        if run.crowded:
            notes.append(f"Ordinary demand alone can overfill regular service{on}, and the plan makes up for that too.")
    return notes
