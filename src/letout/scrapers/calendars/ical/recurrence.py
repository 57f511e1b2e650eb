"""The dates on which a repeating entry falls."""

import math
import time as timers
from collections.abc import Iterator
from datetime import MAXYEAR, date, datetime, time, timedelta, tzinfo

from letout.core.errors import SourceError
from letout.scrapers.calendars.ical.components import Component, Property
from letout.scrapers.calendars.ical.zones import Zones

# How far past today, or past its own start, a rule is followed.
ENDLESS_RULES = timedelta(days=366)
ENDING_RULES = timedelta(days=3660)
MOST_IN_A_SERIES = 20_000
MOST_IN_A_CALENDAR = 200_000
MOST_IN_A_DAY = 288
LONGEST_SEARCH_S = 10
FREQUENCIES = ("YEARLY", "MONTHLY", "WEEKLY", "DAILY", "HOURLY")
# Dates fall on the same weekdays every 400 years.
CYCLE_YEARS = 400
_PARTS = ("FREQ", "INTERVAL", "COUNT", "WKST", "BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYMONTH", "BYSETPOS")
_TIME_PARTS = ("BYHOUR", "BYMINUTE", "BYSECOND")


class Recurrences:
    """Expands the series of one calendar, within one budget."""

    def __init__(self, zones: Zones, today: date) -> None:
        self._zones, self._today = zones, today
        self._left = MOST_IN_A_CALENDAR
        self._seconds_left: float = LONGEST_SEARCH_S

    def starts(self, entry: Component, first: date) -> list[date]:
        """Every start, in the first one's zone, so that a weekly 19:00 stays 19:00 when the clocks change."""
        zone = first.tzinfo if isinstance(first, datetime) else None
        starts = {first, *(_like(first, added) for added in self._listed(entry, "RDATE"))}
        for rule in entry.every("RRULE"):
            found = self._expanded(rule.value, first)
            starts.update(moment.replace(tzinfo=zone) if zone else moment.date() for moment in found)
        excluded = {slot(first, moment) for moment in self._listed(entry, "EXDATE")}
        return sorted(s for s in starts if slot(first, s) not in excluded and _day(s) not in excluded)

    def _listed(self, entry: Component, name: str) -> Iterator[date]:
        for found in entry.every(name):
            for value in filter(None, found.value.split(",")):
                self.spend(1)
                yield self._zones.moment(found._replace(value=value.partition("/")[0]))

    def _expanded(self, rule: str, first: date) -> list[datetime]:
        from dateutil.rrule import rrulestr

        parts = {name.strip(): value.strip() for name, _, value in (p.partition("=") for p in rule.upper().split(";"))}
        _check(parts)
        reach = ENDING_RULES if parts.get("UNTIL") or parts.get("COUNT") else ENDLESS_RULES
        last = datetime.combine(max(self._today, _day(first)) + reach, time.max)
        zone = first.tzinfo if isinstance(first, datetime) else None
        if parts.get("UNTIL"):
            last = min(last, self._until(parts["UNTIL"], zone))
        start = first.replace(tzinfo=None) if isinstance(first, datetime) else datetime.combine(first, time())
        # dateutil looks for a date that never comes, such as 30 February, until the year 9999: start it near there.
        shift = (MAXYEAR - 1 - max(last, start).year) // CYCLE_YEARS * CYCLE_YEARS
        known = ";".join(f"{name}={parts[name]}" for name in (*_PARTS, *_TIME_PARTS) if parts.get(name))
        began, found = timers.thread_time(), []
        try:
            for shifted in rrulestr(known, dtstart=start.replace(year=start.year + shift)):
                moment = shifted.replace(year=shifted.year - shift)
                if moment > last:
                    break
                found.append(moment)
                if len(found) > MOST_IN_A_SERIES:
                    raise OverflowError(f"it repeats over {MOST_IN_A_SERIES:,} times")
        except (ValueError, TypeError, IndexError):
            raise ValueError(f'its rule "{rule[:80]}" is not valid') from None
        finally:
            self.spend(len(found), timers.thread_time() - began)
        return found

    def _until(self, value: str, zone: tzinfo | None) -> datetime:
        until = self._zones.moment(Property(value, ""))
        if not isinstance(until, datetime) or until.year == MAXYEAR:
            return datetime.combine(_day(until), time.max)
        return (until.astimezone(zone) if zone and value.endswith("Z") else until).replace(tzinfo=None)

    def spend(self, dates: int, seconds: float = 0) -> None:
        self._left -= dates
        self._seconds_left -= seconds
        if self._left < 0:
            raise SourceError(f"its entries repeat over {MOST_IN_A_CALENDAR:,} times in all: export a shorter period")
        if self._seconds_left < 0:
            raise SourceError(f"its repeat rules take over {LONGEST_SEARCH_S} s to follow: export a shorter period")


def slot(first: date, moment: date) -> date:
    """How an exception or a changed instance names a member of the series: by wall-clock time, or by day."""
    if isinstance(first, datetime) and isinstance(moment, datetime):
        return moment.astimezone(first.tzinfo).replace(tzinfo=None)
    return _day(moment)


def _check(parts: dict[str, str]) -> None:
    if parts.get("FREQ") not in FREQUENCIES:
        raise ValueError("it must repeat yearly, monthly, weekly, daily or hourly")
    if not (parts.get("INTERVAL") or "1").lstrip("0").isdigit() or len(parts.get("INTERVAL", "")) > 4:
        raise ValueError("its INTERVAL must be from 1 to 9999")
    if math.prod(parts.get(name, "").count(",") + 1 for name in _TIME_PARTS) > MOST_IN_A_DAY:
        raise ValueError(f"it names over {MOST_IN_A_DAY} times of day")
    # Searching these for a date that never comes would take minutes.
    positions = parts["BYSETPOS"].count(",") + 1 if parts.get("BYSETPOS") else 0
    if positions > (0 if parts["FREQ"] in ("DAILY", "HOURLY") else 12):
        raise ValueError("BYSETPOS is read only in weekly, monthly and yearly rules, with up to 12 positions")


def _like(first: date, moment: date) -> date:
    if not isinstance(first, datetime):
        return _day(moment)
    return moment.astimezone(first.tzinfo) if isinstance(moment, datetime) else datetime.combine(moment, first.timetz())


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment
