"""Time the iCalendar reader against icalendar with recurring-ical-events, on real files.

Usage: python benchmarks/calendars.py DATA_FOLDER

Both unroll every series to a year ahead. letout also turns markup into text and looks for notices of cancellation.
Times are CPU seconds, the least of three rounds.
"""

import re
import sys
import time
import timeit
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

from letout.scrapers.calendars.ical import read_ical

ZONE = ZoneInfo("America/New_York")
NOW = datetime(2026, 5, 1, tzinfo=ZONE)


def with_letout(text: str) -> object:
    return read_ical(text, ZONE, NOW)


def with_peer(text: str) -> object:
    return recurring_ical_events.of(icalendar.Calendar.from_ical(text)).between(2000, NOW + timedelta(days=366))


def seconds(read: Callable[[str], object], texts: list[str]) -> float:
    return min(timeit.repeat(lambda: [*map(read, texts)], timer=time.process_time, repeat=3, number=1))


def made_up(entries: int) -> str:
    entry = "BEGIN:VEVENT\nUID:{0}\nSUMMARY:Act {0}\nDTSTART:20260508T200000\nRRULE:FREQ=WEEKLY;COUNT=4\nEND:VEVENT\n"
    return f"BEGIN:VCALENDAR\n{''.join(map(entry.format, range(entries)))}END:VCALENDAR\n"


def main() -> None:
    files = sorted(Path(sys.argv[1]).glob("ical/*.ics")) if sys.argv[1:] else []
    if not files:
        sys.exit(__doc__)
    # icalendar refuses a whole file for one such line.
    texts = [re.sub(r"REFRESH-INTERVAL.*\n", "", path.read_text(encoding="utf-8")) for path in files]
    ours, theirs = seconds(with_letout, texts), seconds(with_peer, texts)
    print(f"{len(files)} files: letout {ours:.2f} s, the peer {theirs:.2f} s, {theirs / ours:.1f} times letout's")
    small, large = (seconds(with_letout, [made_up(entries)]) for entries in (1000, 10_000))
    print(f"10,000 series take {large / small:.1f} times as long as 1,000")


if __name__ == "__main__":
    main()
