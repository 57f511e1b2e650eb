"""The year of a date printed without one."""

from collections.abc import Sequence
from datetime import date
from itertools import accumulate, pairwise

from letout.scrapers.pages.dates import Day

# Calendars look ahead, so a day in the past is this many times less likely than one as far in the future.
_PAST = 3
# In days ahead. A wrong weekday outweighs a year, but no more: pages have typing errors too.
_WRONG_WEEKDAY = 1300
_IMPOSSIBLE = 10**6


def resolve(day: Day, today: date) -> date | None:
    """The likeliest date for one day on its own."""
    return day.in_year(day.year or min(_years(today), key=lambda year: _cost(day, year, today)))


def resolve_list(days: Sequence[Day], today: date) -> list[date | None]:
    """The dates of a list. While it runs in order, each year follows from the one before."""
    steps = [(b.month - a.month) * 31 + b.day - a.day for a, b in pairwise(days)]
    new_years = [0, *accumulate(step < -150 for step in steps)]
    if len(days) < 3 or any(-150 <= step < -31 for step in steps) or new_years[-1] > 1 + len(days) // 40:
        return [resolve(day, today) for day in days]

    def cost(first: int) -> int:
        return sum(_cost(day, first + later, today) for day, later in zip(days, new_years, strict=True))

    first = min(_years(today), key=cost)
    dates = [day.in_year(day.year or first + later) for day, later in zip(days, new_years, strict=True)]
    return [
        found if found and day.weekday in (None, found.weekday()) else resolve(day, today)
        for day, found in zip(days, dates, strict=True)
    ]


def on_or_after(day: Day, first: date) -> date | None:
    """The date of a later day in a range or a list."""
    found = day.in_year(day.year or first.year + ((day.month, day.day) < (first.month, first.day)))
    return found if found and found >= first else None


def _years(today: date) -> range:
    return range(today.year - 1, today.year + 2)


def _cost(day: Day, year: int, today: date) -> int:
    found = day.in_year(year)
    if found is None or day.year not in (None, year):
        return _IMPOSSIBLE
    ahead = (found - today).days
    return max(ahead, -_PAST * ahead) + _WRONG_WEEKDAY * (day.weekday not in (None, found.weekday()))
