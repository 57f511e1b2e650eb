"""Local time: reading it, writing it, and the service day."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from letout.core.errors import InputError

# A let-out at 00:30 belongs to its evening.
SERVICE_DAY_START = timedelta(hours=4)


def zone_named(name: str) -> ZoneInfo:
    """The IANA zone, in any letter case."""
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        pass
    from difflib import get_close_matches
    from zoneinfo import available_timezones

    zones = {zone.casefold(): zone for zone in sorted(available_timezones())}
    wanted = name.strip().replace(" ", "_").casefold()
    if wanted in zones:
        return ZoneInfo(zones[wanted])
    near = [zone for zone in zones if zone.endswith(f"/{wanted}")] or get_close_matches(wanted, zones, n=1)
    example = zones[near[0]] if near else "America/New_York"
    raise InputError(f'unknown time zone "{name}": use an IANA name, such as "{example}"')


def local_time(moment: str | date | None, zone: ZoneInfo) -> datetime:
    """A user's moment in the zone: now if None, local if it has no offset, midnight if it is a day."""
    if moment is None:
        return datetime.now(zone).replace(microsecond=0)
    if isinstance(moment, str):
        try:
            moment = datetime.fromisoformat(moment.strip().upper())
        except ValueError:
            raise InputError(f'"{moment}" is not a time: write it as 2016-03-10 or 2016-03-10T04:00') from None
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def time_of_day(text: str) -> time:
    try:
        return time.fromisoformat(text.strip().zfill(5))
    except ValueError:
        raise InputError(f'"{text}" is not a time of day: write it as 04:00') from None


def iso(moment: datetime, has_time: bool = True) -> str:
    """The form of every time in our outputs."""
    return moment.isoformat(timespec="seconds") if has_time else moment.date().isoformat()


def service_day(moment: datetime, has_time: bool = True) -> date:
    return (moment.replace(tzinfo=None) - SERVICE_DAY_START).date() if has_time else moment.date()
