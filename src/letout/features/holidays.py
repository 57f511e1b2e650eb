"""Public holidays, and which days of earlier years a day resembles."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

import numpy as np

from letout.features.grid import EPOCH

YEARS_BACK = 6
FEW_SUBDIVISIONS = 20
NEAR_HOLIDAY = (0, -1, 1, -2, 2, -3, 3)


@dataclass(frozen=True, eq=False)
class Days:
    """A row for each day of a grid."""

    names: tuple[str, ...]  # of the holiday, or empty
    holiday: np.ndarray
    from_holiday: np.ndarray  # days since the nearest one, negative before it; NaN when none is near
    of_year: np.ndarray
    # Rows of the like day in each earlier year, negative before the grid begins.
    same_weekday: np.ndarray  # as far from the same holiday, or else the nearest date on the same weekday
    same_date: np.ndarray


@lru_cache(maxsize=16)
def days_of(first_day: int, days: int, country: str | None, subdivision: str | None) -> Days:
    rows = np.arange(days)
    dates = np.datetime64(EPOCH, "D") + first_day + rows
    first = EPOCH.date() + timedelta(first_day)
    named = {
        (day - first).days: (name, year)
        for year in range(first.year, (first + timedelta(days)).year + 1)
        for day, name in _holidays(country, subdivision, year).items()
    }
    row_of = {key: row for row, key in reversed(named.items())}
    years = np.arange(1, YEARS_BACK + 1)
    months = dates.astype("datetime64[M]")
    earlier = (months[:, None] - 12 * years).astype("datetime64[D]") + (dates - months)[:, None]
    same_date = (earlier - dates[0]).astype(int)
    same_weekday = same_date + (rows[:, None] - same_date + 3) % 7 - 3
    from_holiday = np.full(days, np.nan)
    holidays = np.array(list(named), int)
    before = [row_of.get((name, year - back), -7) for name, year in named.values() for back in years.tolist()]
    then = np.array(before, int).reshape(-1, YEARS_BACK)
    for offset in reversed(NEAR_HOLIDAY):
        inside = (holidays + offset >= 0) & (holidays + offset < days)
        near = holidays[inside] + offset
        from_holiday[near] = offset
        # The days around a holiday on a fixed date keep more of their weekday's habits than of its.
        alike = (then >= 0) & ((abs(offset) <= 1) | ((holidays[:, None] - then) % 7 == 0))
        same_weekday[near] = np.where(alike[inside], then[inside] + offset, same_weekday[near])
    names = tuple(named[row][0] if row in named else "" for row in range(days))
    of_year = (dates - dates.astype("datetime64[Y]")).astype(int)
    return Days(names, from_holiday == 0, from_holiday, of_year, same_weekday, same_date)


@lru_cache(maxsize=256)
def _holidays(country: str | None, subdivision: str | None, year: int) -> dict[date, str]:
    if country is None:
        return {}
    import holidays

    found = holidays.country_holidays(country, subdiv=subdivision, years=year)
    if subdivision or not 0 < len(found.subdivisions) <= FEW_SUBDIVISIONS:
        return dict(sorted(found.items()))
    # In a federation such as Australia or Britain, some of the main holidays are not national ones.
    regional = [holidays.country_holidays(country, subdiv=part, years=year) for part in found.subdivisions]
    common = {
        day: name
        for one in regional
        for day, name in one.items()
        if 2 * sum(day in r for r in regional) > len(regional)
    }
    return dict(sorted({**common, **found}.items()))
