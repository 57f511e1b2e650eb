"""When a post says that its event is: days and times of day put together, and on-sale dates set aside."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import NamedTuple

from letout.core.clock import service_day
from letout.nlp.clocks import BLANK, EVENING, Clock, named_clocks
from letout.nlp.days import Day

# What leads to a day that is not the event's.
_ON_SALE = re.compile(
    r"\b(?:on[- ]?sale|pre-?sales?|sale (?:starts|begins|opens|ends)|(?:tickets?|tix) (?:\w+ ){0,2}?"
    r"(?:drop|go live|released?|out|available(?= from))|deadline|(?:register|rsvp|enter|book|buy|apply) (?:by|before)"
    r"|(?:registration|entries|ballot) (?:opens?|closes?)|(?:just )?announced(?= ¦+:)|throwback|flashback"
    r"|(?:contest|competition|giveaway|offer|voting) (?:closes|ends)|prices (?:go up|rise|increase)"
    r"|(?:store|shop|office|street|road)s? (?:is |are |will be )?(?:open|close)[sd]?)\b"
    r"(?:[ ,:@(¦-]|\b(?:on|at|from|this|is|to|the|general|public|starts?|starting|begins|opens|and"
    r"|has|been|moved|postponed)\b)*",
    re.I,
)
_SALE_AFTER = re.compile(
    r"(?:['’]s)? (?:pre-?sale|on-?sale)\b|,? (?:tickets|tix) (?:go|are|will be) on[- ]?sale\b", re.I
)
_AND = re.compile(r",? ?(?:&|\+|and) ?(?:at )?|, ", re.I)


class When(NamedTuple):
    start: datetime
    has_time: bool
    doors: datetime | None
    end: datetime | None
    words: str
    named: Day

    @property
    def day(self) -> date:
        return service_day(self.start, self.has_time)


def blanked(text: str, spans: Iterable[Day | Clock]) -> str:
    for span in spans:
        text = text[: span.start] + BLANK * (span.end - span.start) + text[span.end :]
    return text


class Schedule(NamedTuple):
    times: list[When]  # in the text's order, past ones too
    clocks: list[Clock]  # those of the event
    rest: str  # the text with all days and times blanked out


def schedule(text: str, days: Sequence[Day], written: datetime) -> Schedule:
    undated = blanked(text, days)
    clocks = list(named_clocks(undated, text))
    rest = blanked(undated, clocks)
    if not (days or clocks):
        return Schedule([], [], rest)
    sales = [found.span() for found in _ON_SALE.finditer(rest)]

    def is_of_event(span: Day | Clock) -> bool:
        is_sale = any(start <= span.start < end for start, end in sales)
        opens_clause = not re.search(r"\w", re.split(r"[.!?;]", rest[: span.start][-40:])[-1])
        after = _SALE_AFTER.match(rest, span.end)
        return not is_sale and not (after and (opens_clause or "tickets" not in after[0].lower()))

    days, clocks = [day for day in days if is_of_event(day) and not day.is_past], list(filter(is_of_event, clocks))
    times = [_when(text, day, show, written) for day in days for show in _shows(text, _clocks_of(day, days, clocks))]
    return Schedule(list({when.start: when for when in times[::-1]}.values())[::-1], clocks, rest)


def _clocks_of(day: Day, days: Sequence[Day], clocks: Sequence[Clock]) -> Sequence[Clock]:
    """In "Fri 8pm, Sat 2pm" each day has its own time; in "3/11 + 3/12, 8pm" they share one."""
    if not clocks:
        return clocks
    if clocks[0].start < days[0].start and clocks[-1].start < days[-1].start:
        floor = max((other.start for other in days if other.start < day.start), default=-1)
        return [clock for clock in clocks if floor < clock.start < day.start] or clocks
    ceiling = min((other.start for other in days if other.start > day.start), default=clocks[-1].end)
    return [clock for clock in clocks if day.start < clock.start < ceiling] or clocks


def _shows(text: str, clocks: Sequence[Clock]) -> list[Sequence[Clock]]:
    """The clocks of each show in a day: "2pm & 8pm" are two."""
    if len(clocks) > 1 and all(_AND.fullmatch(text, first.end, second.start) for first, second in pairwise(clocks)):
        return [[clock] for clock in clocks]
    return [clocks]


def starting_clock(clocks: Sequence[Clock]) -> Clock | None:
    by_role = {clock.role: clock for clock in reversed(clocks)}
    return by_role.get("show") or by_role.get("plain") or by_role.get("doors")


def on_day(day: date, clock: Clock, written: datetime) -> datetime:
    return datetime.combine(day, clock.time, clock.zone or written.tzinfo).astimezone(written.tzinfo)


def on_the_day_written(text: str, clocks: Sequence[Clock], written: datetime) -> When:
    when = _when(text, Day(written.date(), 0, 0), clocks, written)
    return when._replace(start=when.start + timedelta(1)) if written - when.start > timedelta(hours=12) else when


def _when(text: str, day: Day, clocks: Sequence[Clock], written: datetime) -> When:
    words = text[day.start : day.end]
    clock = starting_clock(clocks)
    if clock is None:
        return When(datetime.combine(day.date, time(), written.tzinfo), False, None, None, words, day)
    doors, end = (next((on_day(day.date, c, written) for c in clocks if c.role == r), None) for r in ("doors", "end"))
    start = on_day(day.date, clock, written)
    clock_words = text[clock.start : clock.end]
    follows_evening = EVENING.search(text[day.start : day.end + 9] + clock_words) or (doors and doors > start)
    # Written at 00:10, "tonight at 00:30" is twenty minutes off.
    is_imminent = timedelta(0) <= start - written < timedelta(hours=4)
    if clock.time.hour < 5 and follows_evening and not is_imminent:
        start += timedelta(1)
    # The doors open in the hours before the start, and the end comes in those after it, whatever their dates.
    doors = start - gap if doors and (gap := (start - doors) % timedelta(1)) < timedelta(hours=12) else None
    end = start + gap if end and (gap := (end - start) % timedelta(1)) else None
    return When(start, True, doors, end, f"{words} {clock_words}", day)
