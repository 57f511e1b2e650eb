"""Tables of dated conditions, such as closures and strikes."""

from datetime import datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.records import Condition
from letout.readers.headers import key
from letout.readers.periods import END_NAMES, read_ends, read_first_seen
from letout.readers.tables import Table, read_table, table_from_frame
from letout.readers.timing import TIME_NAMES, timed

LABEL_NAMES = ("label", "condition", "title", "name", "reason", "cause", "description", "event")
LEAVE_OUT_NAMES = ("leave_out", "exclude", "ignore", "skip")

_YES = ("true", "yes", "y", "1", "x", "t", "ja", "wahr", "oui", "vrai", "si")
_NO = ("false", "no", "n", "0", "", "f", "nein", "falsch", "non", "faux")


def read_conditions(source: Path | str | bytes, zone: ZoneInfo, day_first: bool | None = None) -> list[Condition]:
    """A condition without an end lasts to the end of its first day."""
    return _conditions(read_table(source, (*TIME_NAMES, *END_NAMES, *LABEL_NAMES, *LEAVE_OUT_NAMES)), zone, day_first)


def conditions_from_frame(frame: pd.DataFrame, zone: ZoneInfo, day_first: bool | None = None) -> list[Condition]:
    return _conditions(table_from_frame(frame, "conditions"), zone, day_first) if len(frame) else []


def _conditions(table: Table, zone: ZoneInfo, day_first: bool | None) -> list[Condition]:
    rows = timed(table, zone, day_first, "start")
    table = rows.table
    return [
        Condition(text, start, end or datetime.combine(start.date() + timedelta(days=1), time(), zone), leave_out, seen)
        for text, start, end, leave_out, seen in zip(
            table.labels(*LABEL_NAMES),
            rows.times.instants(zone).to_pydatetime(),
            read_ends(table, rows.times, zone, day_first),
            _left_out(table),
            read_first_seen(table, zone, day_first),
            strict=True,
        )
    ]


def _left_out(table: Table) -> list[bool]:
    answers = [key(text or "") for text in table.texts(*LEAVE_OUT_NAMES)]
    unclear = np.array([answer not in (*_YES, *_NO) for answer in answers], bool)
    table.refuse(unclear, table.find(*LEAVE_OUT_NAMES) or "", "is unclear. Write yes or no")
    return [answer in _YES for answer in answers]
