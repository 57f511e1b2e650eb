"""An event's let-out curve, laid out for plain SVG: hundreds of them cost nothing to open or to print."""

from dataclasses import dataclass
from datetime import datetime
from math import ceil, floor, log10

import numpy as np

from letout.analysis.service.results import EventPlan
from letout.core import words
from letout.core.series import DAY
from letout.report.briefing.outlook import Crowd, Outlook

LEFT, RIGHT, TOP, BOTTOM = 4, 356, 20, 112
VISIBLE = 0.02  # of the peak
HOUR = 3600


@dataclass(frozen=True)
class Curve:
    band: str  # this and the next two are SVG points
    likely: str
    late: str
    scale: float  # the demand at the top line
    hours: list[tuple[int, str]]
    departures: list[int]
    start: int | None
    last_departure: int | None


def letout_curve(outlook: Outlook, crowd: Crowd, part: EventPlan | None) -> Curve | None:
    table = crowd.curve
    peak = table.to_numpy().max(initial=0)
    if outlook.step >= DAY or peak <= 0:
        return None
    step = outlook.step.total_seconds()
    middles = np.array([slot.timestamp() for slot in table.index]) + step / 2
    planned = part.departures if part and outlook.plan and outlook.plan.kind == "departures" else ()
    departures = [departure.time.timestamp() for departure in planned]
    visible = [*middles[table.max(axis=1) >= VISIBLE * peak], *departures]
    starts = crowd.event.start.timestamp()
    if crowd.event.has_time and starts >= outlook.table.index[0].timestamp():
        visible.append(starts)
    first, last = min(visible) - max(step, HOUR / 2), max(visible) + max(step, HOUR / 2)
    shown = (first <= middles) & (middles <= last)
    scale = _round_above(peak)

    def across(moment: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * (moment - first) / (last - first))

    def mark(moment: float) -> int | None:
        return across(moment) if first <= moment <= last else None

    def points(column: str) -> list[str]:
        heights = BOTTOM - (BOTTOM - TOP) * table[column].to_numpy()[shown] / scale
        return [f"{across(moment)},{height:.0f}" for moment, height in zip(middles[shown], heights, strict=True)]

    on_the_hour = table.index[0].timestamp() - 60 * table.index[0].minute
    every = HOUR * ceil((last - first) / HOUR / 7)
    hours = on_the_hour + every * np.arange(ceil((first - on_the_hour) / every), (last - on_the_hour) / every)
    closes = [case.last_departure.timestamp() for case in part.late_finishes] if part else []
    return Curve(
        " ".join(points("high") + points("low")[::-1]),
        " ".join(points("likely")),
        " ".join(points("late")),
        scale,
        [
            (across(hour), words.clock(datetime.fromtimestamp(hour, table.index.tz)))
            for hour in hours
            if LEFT + 12 < across(hour) < RIGHT - 12
        ],
        sorted({across(departure) for departure in departures}),
        mark(starts) if crowd.event.has_time else None,
        mark(min(closes)) if closes else None,
    )


def _round_above(value: float) -> float:
    unit = max(10 ** floor(log10(value)) / 2, 1)
    return float(ceil(value / unit) * unit)
