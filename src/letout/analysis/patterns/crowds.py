"""Where a venue's crowds come from and go to, against ordinary nights (after Calabrese et al. 2010)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from letout.core.clock import SERVICE_DAY_START
from letout.core.records import Event
from letout.core.series import DAY, HOUR

ALL_TRIPS, ELSEWHERE = "all trips", "elsewhere"
COLUMNS = [
    *("site", "type", "events", "direction", "district"),
    *("trips", "ordinary_trips", "extra_trips", "share", "ordinary_share"),
]
# For each direction: the flag of its trips, the end at the venue, and the far end.
DIRECTIONS = {"from": ("to_site", "dropoff", "pickup"), "to": ("from_site", "pickup", "dropoff")}
SAME_WEEKDAYS = [7 * weeks for weeks in range(-8, 9) if weeks]
NEARBY_DAYS = [days for days in range(-7, 8) if days]

Window = tuple[pd.Timestamp, pd.Timestamp]


def crowds(site: str, trips: pd.DataFrame, events: Sequence[Event], hours: pd.DatetimeIndex) -> list[tuple]:
    """Rows of COLUMNS, with trips for each event; and under the type "all trips", trips a day at any time."""
    windows = [(event.type or "other", _windows(event)) for event in events if event.goes_ahead]
    busy = np.array([(own["from"][0], own["to"][1]) for _, own in windows], "datetime64[ns]").reshape(-1, 2)
    covered = set(hours)
    # Beyond the calendar's first and last days, events are unknown, not absent.
    days = sorted(pd.Timestamp(event.start.date()) for event in events)

    def is_covered(window: Window) -> bool:
        return window[0].floor("h") in covered and window[1].ceil("h") - HOUR in covered

    def is_ordinary(window: Window) -> bool:
        listed = days[0] <= window[0] < days[-1] + DAY
        return listed and is_covered(window) and not ((busy[:, 0] < window[1]) & (busy[:, 1] > window[0])).any()

    def ordinary_windows(window: Window) -> list[Window]:
        for shifts in (SAME_WEEKDAYS, NEARBY_DAYS):
            if found := list(filter(is_ordinary, ((window[0] + n * DAY, window[1] + n * DAY) for n in shifts))):
                return found
        return []

    rows = []
    for direction, (flag, near, far) in DIRECTIONS.items():
        chosen = trips[trips[flag] & trips[f"{near}_time"].notna()].sort_values(f"{near}_time")
        codes, names = pd.factorize(chosen[f"{far}_district"].fillna(ELSEWHERE), sort=True)
        far_ends = _FarEnds(pd.DatetimeIndex(chosen[f"{near}_time"]), codes, chosen["weight"].to_numpy(), len(names))
        by_type = defaultdict(list)
        for kind, own in windows:
            if is_covered(own[direction]):
                by_type[kind].append((far_ends.mean([own[direction]]), far_ends.mean(ordinary_windows(own[direction]))))
        for kind, nights in sorted(by_type.items()):
            compared = [night for night in nights if not np.isnan(night[1]).any()] or nights
            on_event_nights, ordinary = np.mean(compared, axis=0)
            rows += [
                (site, kind, len(compared), direction, *row) for row in _compared(names, on_event_nights, ordinary)
            ]
        daily = far_ends.mean([(hours[0], hours[-1] + DAY)]) * 24 / len(hours)
        rows += [(site, ALL_TRIPS, 0, direction, *row) for row in _compared(names, daily, daily * np.nan)]
    return rows


class _FarEnds:
    def __init__(self, times: pd.DatetimeIndex, districts: np.ndarray, weights: np.ndarray, count: int) -> None:
        self._times, self._districts, self._weights, self._count = times, districts, weights, count

    def mean(self, windows: Sequence[Window]) -> np.ndarray:
        """The trips of each district in the mean window; NaN without any."""
        spans = [slice(*self._times.searchsorted(list(window))) for window in windows]
        totals = [np.bincount(self._districts[span], self._weights[span], self._count) for span in spans]
        return np.mean(totals, axis=0) if totals else np.full(self._count, np.nan)


def _windows(event: Event) -> dict[str, Window]:
    """When its crowd comes and when it leaves, on the wall clock."""
    start = pd.Timestamp(event.start.replace(tzinfo=None)).floor("15min")
    if not event.has_time:
        return dict.fromkeys(DIRECTIONS, (start + SERVICE_DAY_START, start + SERVICE_DAY_START + DAY))
    leaving = (start + HOUR, start + 6 * HOUR)
    if event.end and pd.Timedelta(0) < (length := event.end - event.start) < DAY:
        leaving = (start + max(length - HOUR, length / 2), start + length + 1.5 * HOUR)
    return {"from": (start - 2 * HOUR, start + HOUR / 2), "to": leaving}


def _compared(names: pd.Index, trips: np.ndarray, ordinary: np.ndarray) -> Iterator[tuple]:
    shares = [values / (values.sum() or np.nan) for values in (trips, ordinary)]
    for at in np.argsort(-trips, kind="stable"):
        if trips[at] or ordinary[at] > 0:
            amounts = np.round([trips[at], ordinary[at], trips[at] - ordinary[at]], 2)
            yield (names[at], *amounts, round(shares[0][at], 4), round(shares[1][at], 4))
