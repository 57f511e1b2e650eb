"""The time zones that calendars name: IANA's, Windows', Outlook's labels, and their own definitions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache
from io import StringIO
from zoneinfo import ZoneInfo

from letout.scrapers.calendars.ical.components import Component, Property

_MOMENT = re.compile(r"\d{4}-?\d\d-?\d\d(?P<time>[T ]\d\d:?\d\d(?::?\d\d)?(?:Z|[+-]\d\d:?\d\d)?)?Z?")
_LABEL = re.compile(r"\(?(?:UTC|GMT) ?(?:([+-])([01]?\d)(?:[:.]?([0-5]\d))?)?(?:\)|$)(.*)")
_CHANGE_OF_CLOCKS = re.compile(
    r"(?:(?:FREQ=YEARLY|INTERVAL=1|BYDAY=[+-]?[1-5][A-Z]{2}|BYMONTH=(?:1[0-2]|0?[1-9])|UNTIL=(?:19|20)\w++|WKST=\w++);?)++"
)
_DEFINING = ("RDATE", "TZOFFSETFROM", "TZOFFSETTO")
MOST_ZONES = 200
MOST_DEFINITIONS = 20


class Zones:
    def __init__(self, calendar: Component, local: ZoneInfo, year: int) -> None:
        self._local = local
        self._seasons = datetime(year, 1, 15), datetime(year, 7, 15)
        self._defined = {child.text("TZID"): child for child in calendar.children if child.name == "VTIMEZONE"}
        self._definitions_left = MOST_DEFINITIONS
        self._found: dict[str, tzinfo | None] = {}
        stated = self._named(calendar.text("X-WR-TIMEZONE"))
        # Many exporters state UTC only because nobody chose a zone.
        self.stated = stated if stated and stated.tzname(self._seasons[0]) != "UTC" else None

    def moment(self, found: Property) -> date:
        """A day, or a time in the zone that it was written in."""
        value = found.value.strip().upper()
        form = _MOMENT.fullmatch(value)
        if form is None:
            raise ValueError(f'"{value[:40]}" is not a date such as 20260131T193000')
        if not form["time"] or (found.parameter("VALUE").upper() == "DATE" and "T000000" in value):
            return date.fromisoformat(value.replace("-", "")[:8])
        moment = datetime.fromisoformat(value)
        if moment.tzinfo:
            return moment
        name = found.parameter("TZID").strip()
        zone = self._named(name) if name else self.stated or self._local
        if zone is None:
            raise ValueError(f'its time zone "{name[:60]}" is unknown')
        return moment.replace(tzinfo=zone)

    def _named(self, name: str) -> tzinfo | None:
        if name and name not in self._found and len(self._found) < MOST_ZONES:
            self._found[name] = next(filter(None, self._readings(name)), None)
        return self._found.get(name)

    def _readings(self, name: str) -> Iterator[tzinfo | None]:
        # "EST" on a July show means the local clock, and not a fixed offset.
        if name != "UTC" and name in map(self._local.tzname, self._seasons):
            yield self._local
        # Some exporters put a path first: /mozilla.org/20050126_1/America/New_York.
        parts = name.replace(" ", "_").split("/")
        yield from (_iana("/".join(parts[-count:])) for count in (3, 2, 1))
        yield _windows_zones().get(name.casefold())
        if name in self._defined and self._definitions_left:
            self._definitions_left -= 1
            yield _from_definition(self._defined[name])
        yield self._from_label(name)
        yield _windows_zones().get(re.sub(r"( daylight| standard)?( time.*)?$", "", name.casefold()) + " standard time")

    def _from_label(self, name: str) -> tzinfo | None:
        """Outlook's "(UTC+10:00) Canberra, Melbourne, Sydney" gives a zone's winter offset and some of its places."""
        label = _LABEL.match(name)
        if label is None:
            return None
        sign, hours, minutes, places = label.groups()
        offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0)) * (-1 if sign == "-" else 1)
        zones = [("local", self._local), *_windows_zones().items()]
        alike = [
            (key, z) for key, z in zones if min(z.utcoffset(day) or timedelta() for day in self._seasons) == offset
        ]
        places = places.strip().casefold()
        by_city = (zone for _, zone in alike if zone.key.rpartition("/")[2].replace("_", " ").casefold() in places)
        by_region = (zone for key, zone in alike if places.startswith(key.replace(" standard time", " time")))
        local = (zone for key, zone in alike if key == "local" and places)
        return next(by_city, None) or next(by_region, None) or next(local, timezone(offset) if offset else UTC)


def _iana(name: str) -> ZoneInfo | None:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name)
    return None


@cache
def _windows_zones() -> dict[str, ZoneInfo]:
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

    return {name.casefold(): zone for name, key in WINDOWS_TO_OLSON.items() if (zone := _iana(key))}


def _from_definition(definition: Component) -> tzinfo | None:
    from dateutil.tz import tzical

    lines = ["BEGIN:VTIMEZONE", "TZID:defined"]
    for season in definition.children[-20:]:
        # dateutil counts from the first year for each time, and with any other rule could count for hours.
        start, rule = season.text("DTSTART"), season.text("RRULE").rstrip(";")
        if rule and not _CHANGE_OF_CLOCKS.fullmatch(rule):
            return None
        settings = [f"DTSTART:{max(start[:4], '1970')}{start[4:]}"]
        settings += [f"RRULE:{rule}{'' if 'UNTIL' in rule else ';UNTIL=21000101T000000'}"] if rule else []
        settings += (f"{name}:{found.value}" for name in _DEFINING if (found := season.first(name)))
        lines += [f"BEGIN:{season.name}", *settings, f"END:{season.name}"]
    with suppress(ValueError, TypeError, IndexError, OverflowError):
        return tzical(StringIO("\n".join([*lines, "END:VTIMEZONE"]))).get()
    return None
