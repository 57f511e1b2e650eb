"""A zone's offsets for long arrays. pandas asks the zone about every element; this asks about every day."""

from collections.abc import Callable
from datetime import datetime, timedelta, tzinfo

import numpy as np
import pandas as pd

_DAY_SECONDS = 86400
_EPOCH = datetime(1970, 1, 1)


def wall_clock(utc: np.ndarray, zone: tzinfo) -> np.ndarray:
    """What the zone's clocks showed at these naive UTC moments."""
    return utc + _offsets(utc, lambda seconds: datetime.fromtimestamp(seconds, zone))


def in_utc(wall: np.ndarray, zone: tzinfo, fold: int = 0) -> np.ndarray:
    """When the clocks showed these times. While they change, `fold` picks the offset from before (0) or after (1)."""
    return wall - _offsets(wall, lambda seconds: (_EPOCH + timedelta(0, seconds)).replace(tzinfo=zone, fold=fold))


def zoned(utc: np.ndarray, zone: tzinfo) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(utc.astype("datetime64[ns]"), tz="UTC", name="time").tz_convert(zone)


def _offsets(moments: np.ndarray, aware: Callable[[int], datetime]) -> np.ndarray:
    def at(seconds: np.ndarray) -> np.ndarray:
        return np.array(
            [(aware(second).utcoffset() or timedelta()).total_seconds() for second in seconds.tolist()], int
        )

    seconds = np.where(np.isnat(moments), 0, moments.astype("datetime64[s]").astype(int))
    codes, days = pd.factorize(seconds // _DAY_SECONDS)
    midnights = np.union1d(days, days + 1)
    at_start, at_end = at(midnights * _DAY_SECONDS)[np.searchsorted(midnights, [days, days + 1])]
    offsets, changing = at_start[codes], (at_start != at_end)[codes]
    offsets[changing] = at(seconds[changing])
    return offsets.astype("timedelta64[s]")
