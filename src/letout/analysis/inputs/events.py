"""A calendar's span and doubtful starts, and how far a site's calendars cover its counts."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from letout.analysis.inputs.findings import Findings, dates
from letout.core import words
from letout.core.records import Event

SMALL_HOURS = range(6)
# Venues go dark for a summer, so only a longer silence suggests that listings are missing.
UNCOVERED = timedelta(days=120)


def examine_events(events: Sequence[Event], now: datetime, daily: bool = False) -> Findings:
    if not events:
        return Findings("no events", ["lists no events"])
    days = [event.start.date() for event in events]
    coming = sum(day >= now.date() for day in days)
    off = sum(not event.goes_ahead for event in events)
    found = Findings(
        f"{words.counted(len(events), 'event')}, {dates(min(days), max(days))}, {coming:,} to come"
        + (f", {off:,} called off" if off else ""),
        days=(min(days), max(days)),
    )
    listings = Counter((event.start, event.title.casefold()) for event in events)
    timed = [event for event in events if event.has_time]
    doubts = {
        "starting before noon and none after it, so that pm may be missing": (
            timed if len(timed) > 1 and all(event.start.hour < 12 for event in timed) else []
        ),
        "starting before 06:00, which may be UTC or lack its pm": [
            event for event in timed if event.start.hour in SMALL_HOURS
        ],
        "with no time of day, which makes the let-out less sure": [
            event for event in events if not event.has_time and not daily
        ],
        "sharing a start and title with another, and merged with it": [
            event for event in events if listings[event.start, event.title.casefold()] > 1
        ],
    }
    for doubt, doubtful in doubts.items():
        if doubtful:
            first = doubtful[0]
            example = f'"{first.title[:60]}" on {words.when(first.start, first.has_time, year=True)}'
            found.warnings.append(f"{words.counted(len(doubtful), 'event')} {doubt}; the first is {example}")
    return found


def coverage_warnings(
    calendars: Sequence[tuple[date, date]], counts: tuple[date, date] | None, now: datetime
) -> list[str]:
    """`calendars` and `counts` are first and last days."""
    first, last = min(days[0] for days in calendars), max(days[1] for days in calendars)
    warnings = []
    if last < now.date():
        warnings.append(f"no event is listed after {last}, so the forecast will hold none")
    if counts and (first > counts[1] or last < counts[0]):
        warnings.append("no listed event falls within the counts, so past event nights are inferred from their spikes")
    elif counts and first - counts[0] > UNCOVERED:
        warnings.append(f"the counts start on {counts[0]} and the listings on {first}: earlier events are unknown")
    return warnings
