"""Reports that spread hours or dates across their columns, as a row for each count."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from letout.readers.headers import key
from letout.readers.spellings import parse_day
from letout.readers.tables import Table

_CLOCK_HEADER = re.compile(r"(?i)\d\d?(?::\d\d| ?[ap]m\b)|(?:[01]\d|2[0-3])[0134][05] ?[-–] ?\d{4}$")
_HOUR_HEADER = re.compile(r"(?:he?|hr|hour)?(\d\d?)(?:h|00)?")
_FEWEST_ACROSS = 4


def with_a_row_for_each_slot(table: Table) -> Table:
    names = list(table.cells)
    if len(clocks := [name for name in names if _CLOCK_HEADER.match(name)]) >= _FEWEST_ACROSS:
        return _unrolled(table, "time", dict(zip(clocks, clocks, strict=True)), by_row=True)
    hours = {name: int(hour[1]) for name in names if (hour := _HOUR_HEADER.fullmatch(key(name)))}
    # Stations are numbered too, so bare numbers must be a whole day's.
    if sorted(hours.values()) in (list(range(24)), list(range(1, 25))) and not table.find("time", "hour", "timestamp"):
        return _unrolled(table, "time", {name: str(hour) for name, hour in hours.items()}, by_row=True)
    dates = [name for name in names if parse_day(day := name.removesuffix(" 00:00:00"), True) or parse_day(day, False)]
    if len(dates) >= _FEWEST_ACROSS:
        return _unrolled(table, "date", dict(zip(dates, dates, strict=True)), by_row=False)
    return table


def _unrolled(table: Table, meaning: str, across: dict[str, str], by_row: bool) -> Table:
    """`across` has what each column's header means. `by_row` is whether time runs along the rows first."""
    kept = table.cells[[name for name in table.cells if name not in across and key(name) not in (meaning, "count")]]
    cells = pd.concat(kept.assign(**{meaning: text, "count": table.text(name)}) for name, text in across.items())
    order = np.arange(len(cells)).reshape(len(across), -1)
    return replace(table, cells=cells.iloc[(order.T if by_row else order).ravel()])
