"""Crowds that may come out after the last departure."""

from datetime import datetime, time, timedelta
from math import ceil

import numpy as np

from letout.analysis.service.lines import CLOSED, Line
from letout.analysis.service.nights import Night, day_of
from letout.analysis.service.results import LateFinish
from letout.forecasting.results import Impact

# A smaller chance than this is no warning, and the late-finish case is as rare as this.
RARE = 0.05
SMALL_HOURS = (time(1), time(6))


def late_finish(
    night: Night, impact: Impact, people: np.ndarray, line: Line, regular: np.ndarray, handful: float
) -> LateFinish | None:
    """`people` is the event's crowd on this line, by path and slot."""
    closure = _closure(night, impact, regular)
    if closure is None or impact.letout is None:
        return None
    closes, opens = closure
    starts, ends = night.edges[:-1], night.edges[1:]
    closed = np.clip(np.minimum(ends, opens) - np.maximum(starts, closes), 0, None) / (ends - starts)
    stranded = people @ closed
    chance = float(np.mean(stranded > max(handful, 1)))
    if chance < RARE:
        return None
    late = float(np.quantile(stranded, 1 - RARE, method="higher"))
    return LateFinish(line.name, night.local(closes), chance, impact.letout[2], late, ceil(late / line.load))


def _closure(night: Night, impact: Impact, regular: np.ndarray) -> tuple[float, float] | None:
    """The longest break in service that reaches into the small hours after the event, if the route closes at all."""
    morning = day_of(impact) + timedelta(1)
    early, late = (datetime.combine(morning, hour, night.forecast.origin.tzinfo).timestamp() for hour in SMALL_HOURS)
    starts, ends = regular, np.append(regular[1:], np.inf)
    gaps = np.where((starts < late) & (ends > early), ends - starts, 0)
    if not len(gaps) or gaps.max() < CLOSED:
        return None
    closes, opens = starts[gaps.argmax()], ends[gaps.argmax()]
    ran_that_day = night.local(closes).date() >= day_of(impact)
    return (closes, opens) if ran_that_day else None
