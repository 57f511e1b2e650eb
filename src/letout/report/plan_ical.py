"""Plans as an iCalendar file, for the people who roster crews."""

from collections.abc import Sequence
from datetime import UTC, timedelta

import icalendar

from letout.analysis.service.actions import PHASES, by_phase, describe_event
from letout.analysis.service.lines import line_name
from letout.analysis.service.results import Departure, EventPlan, Plan
from letout.core import words

SHORTEST = timedelta(minutes=15)


def plans_to_ical(plans: Sequence[Plan]) -> str:
    """An entry for each arrival and each let-out. Its UID stays the same from run to run, so calendars update it."""
    calendar = icalendar.Calendar(version="2.0", prodid="-//letout//service plan//EN")
    calendar.add("x-wr-calname", "Extra service")
    for plan in plans:
        for part in plan.events:
            for rows in by_phase(part.departures):
                calendar.add_component(_entry(plan, part, rows))
    return calendar.to_ical().decode()


def _entry(plan: Plan, part: EventPlan, rows: Sequence[Departure]) -> icalendar.Event:
    first, last, daily = rows[0].time, rows[-1].time, rows[0].phase == "day"
    entry = icalendar.Event()
    entry.add("uid", f"{plan.site.id}-{part.event.event_id}-{part.event.start:%Y%m%d}-{rows[0].phase}@letout")
    entry.add("dtstamp", plan.origin.astimezone(UTC))
    entry.add("sequence", max(0, int(plan.origin.timestamp() // 60)))
    entry.add("dtstart", first.date() if daily else first.astimezone(UTC))
    lasts = SHORTEST if plan.kind == "departures" else plan.step
    entry.add("dtend", last.date() + timedelta(1) if daily else last.astimezone(UTC) + lasts)
    what = {
        "departures": words.counted(sum(row.vehicles or 0 for row in rows), "extra departure"),
        "cabs": "Extra cabs",
        "demand": f"More {plan.site.unit}",
    }
    entry.add("summary", f"{what[plan.kind]} {PHASES[rows[0].phase]}: {part.event.title}")
    entry.add("location", plan.site.name)
    entry.add("description", "\n".join((describe_event(plan, part), "", *map(_line, rows))))
    return entry


def _line(row: Departure) -> str:
    amount = f"about {words.about(row.extra_demand or 0)} more" if row.vehicles is None else f"{row.vehicles} ×"
    where = line_name(row.route, row.direction) or ("" if row.vehicles is None else "vehicle")
    return f"{words.when(row.time, row.phase != 'day')}: {amount} {where}".strip()
