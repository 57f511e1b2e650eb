"""Tables of dated conditions, such as closures and strikes."""

from datetime import datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from letout.core.records import Condition
from letout.readers.periods import END_NAMES, read_ends, read_first_seen, with_day_ranges_split
from letout.readers.tables import read_table
from letout.readers.timing import TIME_NAMES, timed

LABEL_NAMES = ("label", "condition", "title", "name", "reason", "cause", "description", "event")
LEAVE_OUT_NAMES = ("leave_out", "exclude", "ignore", "skip")


def read_conditions(source: Path | str | bytes, zone: ZoneInfo, day_first: bool | None = None) -> list[Condition]:
    """A condition without an end lasts to the end of its first day."""
    table = read_table(source, (*TIME_NAMES, *END_NAMES, *LABEL_NAMES, *LEAVE_OUT_NAMES))
    rows = timed(with_day_ranges_split(table), zone, day_first, "start")
    table = rows.table
    return [
        Condition(text, start, end or datetime.combine(start.date() + timedelta(days=1), time(), zone), leave_out, seen)
        for text, start, end, leave_out, seen in zip(
            table.labels(*LABEL_NAMES),
            rows.times.instants(zone).to_pydatetime(),
            read_ends(table, rows.times, zone, day_first),
            table.answers(*LEAVE_OUT_NAMES).tolist(),
            read_first_seen(table, zone, day_first),
            strict=True,
        )
    ]
