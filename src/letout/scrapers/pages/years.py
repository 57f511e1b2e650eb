"""The year of a date printed without one."""

from collections.abc import Sequence
from datetime import date
from itertools import accumulate, pairwise

from letout.scrapers.pages.dates import Day, Mention

# Calendars look ahead, so a day in the past is this many times less likely than one as far in the future.
_PAST = 3
# In days ahead. A wrong weekday outweighs a year, but no more: pages have typing errors too.
_WRONG_WEEKDAY = 1300
_IMPOSSIBLE = 10**6
# In years: the age of an abandoned page whose weekdays still give it away.
_STALEST = 4


def resolve(day: Day, today: date, last: Day | None = None) -> date | None:
    """The likeliest date for one day on its own, or for the first day of a run."""

    def cost(year: int) -> int:
        return _distance(day, last, year, today) + _WRONG_WEEKDAY * _is_wrong(day, year)

    return day.in_year(day.year or min(range(today.year - 1, today.year + 2), key=cost))


def resolve_list(mentions: Sequence[Mention], today: date) -> list[date | None]:
    """The dates of a list. While it runs in order, each year follows from the one before."""
    days = [mention.first for mention in mentions]
    steps = [(b.month - a.month) * 31 + b.day - a.day for a, b in pairwise(days)]
    new_years = [0, *accumulate(step < -150 for step in steps)]
    if len(days) < 3 or any(-150 <= step < -31 for step in steps) or new_years[-1] > 1 + len(days) // 40:
        return [resolve(mention.first, today, mention.last) for mention in mentions]

    def cost(first: int) -> float:
        return sum(
            _distance(one.first, one.last, first + later, today) / len(days)
            + _WRONG_WEEKDAY * _is_wrong(one.first, first + later)
            for one, later in zip(mentions, new_years, strict=True)
        )

    first = min(range(today.year - _STALEST, today.year + 2), key=cost)
    return [
        resolve(day, today) if day.year or _is_wrong(day, first + later) else day.in_year(first + later)
        for day, later in zip(days, new_years, strict=True)
    ]


def last_day(mention: Mention, first: date) -> date | None:
    """Where a range that begins on `first` ends."""
    return on_or_after(mention.last, first) if mention.last else None


def listed_days(mention: Mention, first: date) -> list[date]:
    return list(filter(None, [first, *(on_or_after(other, first) for other in mention.others)]))


def on_or_after(day: Day, first: date) -> date | None:
    """The date of a later day in a range or a list."""
    found = day.in_year(day.year or first.year + ((day.month, day.day) < (first.month, first.day)))
    return found if found and found >= first else None


def _distance(day: Day, last: Day | None, year: int, today: date) -> int:
    found = day.in_year(year)
    if found is None or day.year not in (None, year):
        return _IMPOSSIBLE
    end = (last and on_or_after(last, found)) or found
    return max(0, (found - today).days, _PAST * (today - end).days)


def _is_wrong(day: Day, year: int) -> bool:
    found = day.in_year(year)
    return found is None or day.weekday not in (None, found.weekday())
