"""A plan in plain words, and what has changed in it since the last one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from letout.analysis.service.results import Departure, EventPlan, Plan
from letout.core import words
from letout.core.clock import iso

PHASES = {"arrival": "as they arrive", "letout": "as they leave", "day": "over the day"}
# Sample paths differ from run to run, so smaller changes than these are no news.
NOTABLE_SHARE = 0.25
NOTABLE_SHIFT = timedelta(minutes=45)


@dataclass(frozen=True)
class Action:
    """What one event asks of the agency. `asdict` gives JSON, and `Action(**that)` reads it back."""

    site: str
    event_id: str
    title: str
    start: str  # this and the other times are ISO 8601
    letout: str | None
    extra: int
    vehicles: int | None  # None with no service settings
    first_departure: str | None
    last_departure: str | None
    short_of_vehicles: bool
    misses_last_departure: bool
    text: str  # all of it, as a paragraph
    advice: str = ""  # what to run, alone


def actions(plan: Plan) -> list[Action]:
    return [_action(plan, part) for part in plan.events if needs_action(part)]


def needs_action(part: EventPlan) -> bool:
    return bool(part.departures or part.late_finishes or part.warnings or part.cut_short)


def action_changes(before: Sequence[Action], after: Sequence[Action], now: datetime) -> list[str]:
    """A sentence for each action that is new, gone or really different. The passing of time is no change."""
    # An event that runs for several days has an action for each.
    repeated = {
        name for run in (before, after) for name, n in Counter((a.site, a.event_id) for a in run).items() if n > 1
    }

    def key(action: Action) -> tuple[str, ...]:
        name = (action.site, action.event_id)
        return (*name, action.start[:10]) if name in repeated else name

    old = {key(action): action for action in before}
    changes = []
    for action in after:
        previous = old.pop(key(action), None)
        if previous is None or _differs(previous, action, now):
            changes.append(f"{'Changed' if previous else 'New'}: the plan for {_name(action, now)}. {action.advice}")
    for action in old.values():
        if not _has_come(action.start, now):
            changes.append(f"No longer needed: the plan for {_name(action, now)}.")
    return changes


def describe_event(plan: Plan, part: EventPlan) -> str:
    """The event, its crowd, what to run and what to beware of, as one paragraph."""
    event = part.event
    heading = f"{event.title} ({plan.site.name}, {words.when(event.start, event.has_time)}):"
    return " ".join((heading, describe_crowd(plan, part), describe_service(plan, part), *describe_risks(part))).strip()


def describe_crowd(plan: Plan, part: EventPlan) -> str:
    low, middle, high = map(words.about, (part.extra.low, part.extra.middle, part.extra.high))
    crowd = f"about {middle} more {plan.site.unit} ({low} to {high})"
    if part.letout is None:
        return f"{crowd}."
    early, likely, late = map(words.roughly, part.letout)
    return f"{crowd}, leaving around {likely}" + ("." if early == late else f" ({early} to {late}).")


def describe_service(plan: Plan, part: EventPlan) -> str:
    if plan.kind == "demand":
        return ""
    sentences = [_describe_phase(plan, phase) for phase in by_phase(part.departures)]
    if part.cut_short:
        sentences.append("The forecast ends before this crowd has left, so its plan is not whole yet.")
    return " ".join(sentences) or ("" if part.warnings else "No extra service is needed.")


def _describe_phase(plan: Plan, rows: Sequence[Departure]) -> str:
    total, phase = sum(row.vehicles or 0 for row in rows), rows[0].phase
    if phase == "day":
        verb, noun = ("Have", "extra cab") if plan.kind == "cabs" else ("Run", "extra departure")
        return f"{verb} {words.counted(total, noun)} {PHASES[phase]}."
    if plan.kind == "departures":
        return (
            f"Run {words.counted(total, 'extra departure')} {PHASES[phase]}, {_between(rows[0].time, rows[-1].time)}."
        )
    # Each slot has cabs for its own worst case, so their sum would overstate the crowd.
    busiest = max(rows, key=lambda row: row.vehicles or 0)
    hours = f"{PHASES[phase]}, {_between(rows[0].time, rows[-1].time + plan.step)}"
    if len(rows) == 1:
        return f"Have {words.counted(total, 'extra cab')} {hours}."
    rush = _between(busiest.time, busiest.time + plan.step)
    return f"Have extra cabs {hours}, with {busiest.vehicles:,} in the rush {rush}."


def _between(first: datetime, last: datetime) -> str:
    return f"at {words.clock(first)}" if first == last else f"from {words.clock(first)} to {words.clock(last)}"


def describe_risks(part: EventPlan) -> list[str]:
    if not part.late_finishes:
        return list(part.warnings)
    cases = part.late_finishes
    times = {words.clock(case.last_departure) for case in cases}
    if len(times) == 1 and (len(cases) > 1 or not cases[0].line):
        last = times.pop()
    else:
        last = "; ".join(f"{words.clock(case.last_departure)} on {case.line}" for case in cases)
    return [
        *part.warnings,
        f"Part of the crowd may leave after the last regular departure ({last}): the chance is "
        f"{words.chance(max(case.chance for case in cases))}. With a late finish, around "
        f"{words.roughly(cases[0].letout)}, about {words.about(sum(case.people for case in cases))} people would miss "
        f"it and need {words.counted(sum(case.vehicles for case in cases), 'later departure')}.",
    ]


def by_phase(departures: Sequence[Departure]) -> list[list[Departure]]:
    return [list(run) for _, run in groupby(departures, key=lambda departure: departure.phase)]


def _action(plan: Plan, part: EventPlan) -> Action:
    times = [iso(departure.time, departure.phase != "day") for departure in part.departures if departure.vehicles]
    return Action(
        site=plan.site.id,
        event_id=part.event.event_id,
        title=part.event.title,
        start=iso(part.event.start, part.event.has_time),
        letout=iso(part.letout[1]) if part.letout else None,
        extra=round(part.extra.middle),
        vehicles=None if plan.kind == "demand" else part.vehicles,
        first_departure=times[0] if times else None,
        last_departure=times[-1] if times else None,
        short_of_vehicles=bool(part.warnings),
        misses_last_departure=bool(part.late_finishes),
        text=describe_event(plan, part),
        advice=describe_service(plan, part) or f"Expect {describe_crowd(plan, part)}",
    )


def _differs(old: Action, new: Action, now: datetime) -> bool:
    if old.start != new.start or (old.vehicles is None) != (new.vehicles is None):
        return True
    if new.short_of_vehicles > old.short_of_vehicles or new.misses_last_departure > old.misses_last_departure:
        return True
    if old.letout and new.letout and abs(_time(old.letout, now) - _time(new.letout, now)) >= NOTABLE_SHIFT:
        return True
    was, is_now = (action.extra if action.vehicles is None else action.vehicles for action in (old, new))
    # Once a plan is under way, what is left of it shrinks by itself.
    under_way = _has_come(old.first_departure or old.start, now)
    return (is_now - was if under_way else abs(is_now - was)) > NOTABLE_SHARE * max(was, is_now)


def _name(action: Action, now: datetime) -> str:
    return f"{action.title} on {words.day(_time(action.start, now))}"


def _time(text: str, now: datetime) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)


def _has_come(text: str, now: datetime) -> bool:
    return _time(text, now) <= now
