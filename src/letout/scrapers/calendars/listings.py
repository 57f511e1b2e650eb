"""What every kind of listing has in common: local times, plain text, and a status."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from letout.core.records import Event, Status
from letout.nlp.cleaning import is_web_address, one_line, plain_text
from letout.nlp.status import listing_status
from letout.readers.raw import storable

LONGEST_TITLE = 500
LONGEST_DESCRIPTION = 20_000
YEARS = range(1800, 2300)


def listing(
    title: str,
    start: date,
    zone: ZoneInfo,
    *,
    end: date | None = None,
    doors: datetime | None = None,
    description: str = "",
    venue: str | None = None,
    url: str | None = None,
    status: Status | None = None,
    category: str | None = None,
    uid: str | None = None,
) -> Event:
    """An event from a source's fields. Times without an offset are local, and days may stand for times."""
    title = one_line(title[:LONGEST_TITLE]) or "Untitled"
    description = plain_text(description[:LONGEST_DESCRIPTION])
    venue = one_line((venue or "")[:LONGEST_TITLE])
    link = storable(url or "").strip().replace(" ", "%20")
    if status is None:
        notice = listing_status(title, description)
        status = notice.status if notice else "scheduled"
    begins, ends = localised(start, zone), localised(end, zone) if end and end.year in YEARS else None
    if ends and not isinstance(start, datetime) and ends == begins + timedelta(days=1):
        ends = None
    opens = localised(doors, zone) if doors else None
    return Event(
        title,
        begins,
        has_time=isinstance(start, datetime),
        end=ends if ends and ends > begins else None,
        doors=opens if opens and opens <= begins else None,
        description=description,
        venue=venue if any(map(str.isalnum, venue)) else None,
        url=link if is_web_address(link) else None,
        status=status,
        category=one_line((category or "")[:LONGEST_TITLE]) or None,
        uid=uid and storable(uid),
    )


def localised(moment: date, zone: ZoneInfo) -> datetime:
    if moment.year not in YEARS:
        raise ValueError(f"the year {moment.year} is out of range")
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    # Through UTC, so that a time which the clocks skip becomes one that exists.
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).astimezone(zone)


def left_out(problems: list[str]) -> tuple[str, ...]:
    """One note for all the entries that could not be read."""
    if not problems:
        return ()
    return (f"left out {problems[0]}" + (f", and {len(problems) - 1:,} more" if len(problems) > 1 else ""),)
