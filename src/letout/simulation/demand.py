"""A simulated site's demand, part by part."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from letout.simulation.programme import Show
from letout.simulation.shapes import EARLIEST, LATEST, SHAPES, Shape

HOLIDAY_EFFECT = -0.35
# Counts are Poisson about a rate that itself varies by this share from hour to hour.
HOURLY_NOISE = 0.06
GRAIN = "5min"


class Timeline:
    """The slots of a city, and the finer grid on which its background demand is laid out."""

    def __init__(self, days: pd.DatetimeIndex, edges: pd.DatetimeIndex) -> None:
        self.slots = edges[:-1].rename("time")
        self.edges = _hours(edges)
        grains = pd.date_range(edges[0], edges[-1], freq=GRAIN)
        self._grain_edges = _hours(grains)
        self._day = days.searchsorted(grains[:-1], side="right") - 1
        self._rhythm = _rhythm(grains[:-1]) * np.diff(self._grain_edges)

    def background(self, daily_level: np.ndarray) -> np.ndarray:
        """Each slot's demand under the weekly rhythm, given the busiest hour's demand for each day."""
        so_far = np.concatenate([[0], np.cumsum(self._rhythm * daily_level[self._day])])
        return np.diff(np.interp(self.edges, self._grain_edges, so_far))

    def crowd(self, show: Show, shape: Shape) -> pd.Series:
        """The show's extra demand, in the slots that it touches."""
        letout = show.letout.timestamp() / 3600
        first, last = np.searchsorted(self.edges, [letout + EARLIEST, letout + LATEST])
        first = max(first - 1, 0)
        earliest = show.event.start.timestamp() / 3600
        hours = np.maximum(self.edges[first : last + 1], earliest) - letout
        shares = np.diff(SHAPES[shape](hours))
        return pd.Series(show.crowd * shares / shares.sum(), self.slots[first:last])


def slot_truth(
    timeline: Timeline,
    crowds: Sequence[pd.Series],
    weather_effect: np.ndarray,
    holiday: np.ndarray,
    random: np.random.Generator,
) -> pd.DataFrame:
    season = np.sin(2 * np.pi * (np.arange(len(holiday)) / 365.25 + random.random()))
    level = random.uniform(90, 160) * (1 + 0.06 * season)
    holiday_level = level * HOLIDAY_EFFECT * holiday
    events = np.zeros(len(timeline.slots))
    for crowd in crowds:
        first = timeline.slots.get_loc(crowd.index[0])
        events[first : first + len(crowd)] += crowd.to_numpy()
    parts = {
        "habitual": timeline.background(level),
        "holiday": timeline.background(holiday_level),
        "weather": timeline.background((level + holiday_level) * weather_effect),
        "events": events,
    }
    expected = np.sum(list(parts.values()), axis=0)
    steadiness = np.diff(timeline.edges) / HOURLY_NOISE**2
    count = random.poisson(expected * random.gamma(steadiness, 1 / steadiness))
    return pd.DataFrame({**parts, "expected": expected, "count": count.astype(float)}, index=timeline.slots)


def _hours(moments: pd.DatetimeIndex) -> np.ndarray:
    return moments.as_unit("s").asi8 / 3600


def _rhythm(moments: pd.DatetimeIndex) -> np.ndarray:
    """Two rush hours on weekdays, a slow afternoon at weekends, and late nights on Friday and Saturday."""
    clock = moments.tz_localize(None) - pd.Timedelta(hours=4)
    hour, weekday = clock.hour.to_numpy() + clock.minute.to_numpy() / 60 + 4, clock.weekday.to_numpy()

    def hump(at: float, width: float) -> np.ndarray:
        return np.exp(-0.5 * ((hour - at) / width) ** 2)

    working = 0.7 * hump(8.5, 1.2) + 0.35 * hump(13, 3) + 0.8 * hump(18, 2)
    nightlife = np.where((weekday == 4) | (weekday == 5), 0.5, 0.15) * hump(23, 1.8)
    return 0.06 + np.where(weekday < 5, working, 0.6 * hump(15, 3.5)) + nightlife
