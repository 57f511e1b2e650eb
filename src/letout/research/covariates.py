"""Events, holidays and weather as columns on a wall-clock grid, the same for every peer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from letout.core.series import DAY, HOUR
from letout.features.grid import EPOCH
from letout.features.holidays import days_of
from letout.features.known import Known

HOURS_BEFORE, HOURS_AFTER = 2, 8
NO_EVENT = -1


@dataclass(frozen=True)
class Nearby:
    """For each time, the event that began last, or that begins soon, or else one listed for that day."""

    row: np.ndarray  # in the calendar, or NO_EVENT
    hours: np.ndarray  # since its start; NaN outside its window, and with no time of day
    today: np.ndarray  # how many events begin on that day
    starts: np.ndarray  # of every event with a time of day, in hours since the epoch

    @classmethod
    def of(cls, known: Known, times: pd.DatetimeIndex) -> "Nearby":
        rows = np.array([row for row, event in enumerate(known.calendar.events) if event.goes_ahead], int)
        events = [known.calendar.events[row] for row in rows]
        starts = _hours(pd.DatetimeIndex([event.start.astimezone(known.zone).replace(tzinfo=None) for event in events]))
        timed = np.array([event.has_time and not known.counts.daily for event in events], bool)
        now = _hours(times)
        first, last = (np.searchsorted(starts // 24, now // 24, side) for side in ("left", "right"))
        of_day = np.where(last > first, np.append(rows, NO_EVENT)[last - 1], NO_EVENT)

        padded = np.concatenate([[-np.inf], starts[timed], [np.inf]])
        latest = np.searchsorted(padded, now, "right") - 1
        chosen = np.where(now - padded[latest] < HOURS_AFTER, latest, latest + 1)
        hours = now - padded[chosen]
        inside = hours >= -HOURS_BEFORE
        row = np.concatenate([[NO_EVENT], rows[timed], [NO_EVENT]])[chosen]
        return cls(np.where(inside, row, of_day), np.where(inside, hours, np.nan), last - first, starts[timed])

    def by_hour(self, times: pd.DatetimeIndex) -> dict[str, np.ndarray]:
        """For each hour around a start, how many events are in that hour."""
        begun = {
            hour: np.searchsorted(self.starts, _hours(times) - hour, "right")
            for hour in range(-HOURS_BEFORE, HOURS_AFTER + 1)
        }
        return {f"event_hour_{hour}": begun[hour] - begun[hour + 1] for hour in range(-HOURS_BEFORE, HOURS_AFTER)}

    def pick(self, values: np.ndarray, blank: object) -> np.ndarray:
        """Each time's event's entry, given one for each event in the calendar."""
        return np.concatenate([values, np.full((1, *values.shape[1:]), blank)])[self.row]


def is_holiday(known: Known, times: pd.DatetimeIndex) -> np.ndarray:
    days = np.asarray((times - EPOCH).days)
    first = int(days.min())
    return days_of(first, int(days.max()) - first + 1, known.country, known.subdivision).holiday[days - first]


def weather_the_day_before(known: Known, times: pd.DatetimeIndex) -> pd.DataFrame:
    """The latest weather that is always observed by a forecast's origin, so that training and testing agree."""
    return known.weather.reindex(times.normalize() - DAY).set_axis(times).astype(float)


def _hours(times: pd.DatetimeIndex) -> np.ndarray:
    return np.asarray((times - EPOCH) / HOUR)
