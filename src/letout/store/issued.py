"""Every forecast that a run has issued."""

import math
import time
from datetime import datetime

import numpy as np
import pandas as pd

from letout.store.database import reading, writing
from letout.store.sources import Ledger

MEASURES = ("mean", "q10", "q50", "q90")
SLOT = np.dtype([("time", "<i8"), *((name, "<f4") for name in MEASURES)])


def keep_forecast(ledger: Ledger, table: pd.DataFrame) -> None:
    slots = np.empty(len(table), SLOT)
    slots["time"] = table.index.as_unit("s").asi8
    for name in MEASURES:
        slots[name] = table[name]
    with writing(ledger.store) as database:
        row = (ledger.site, ledger.now.timestamp(), slots.tobytes())
        database.execute("INSERT OR REPLACE INTO forecasts VALUES (?, ?, ?)", row)


def kept_forecasts(ledger: Ledger, since: datetime | None = None) -> pd.DataFrame:
    """Those issued by now, oldest first: origin, time and MEASURES."""
    with reading(ledger.store) as database:
        rows = database.execute(
            "SELECT origin, slots FROM forecasts WHERE site = ? AND origin BETWEEN ? AND ? ORDER BY origin",
            (ledger.site, since.timestamp() if since else -math.inf, ledger.now.timestamp()),
        ).fetchall()
    table = pd.DataFrame(np.frombuffer(b"".join(slots for _, slots in rows), SLOT))
    origins = np.repeat([int(origin) for origin, _ in rows], [len(slots) // SLOT.itemsize for _, slots in rows])
    table.insert(0, "origin", origins.astype("int64"))
    for name in ("origin", "time"):
        table[name] = pd.to_datetime(table[name], unit="s", utc=True).dt.tz_convert(ledger.now.tzinfo)
    return table.astype(dict.fromkeys(MEASURES, float))


def is_replay(ledger: Ledger) -> bool:
    """Whether a later forecast has been issued. A rehearsal of the future does not make the present a replay."""
    now = ledger.now.timestamp()
    until = math.inf if now > time.time() else time.time()
    with reading(ledger.store) as database:
        query = "SELECT 1 FROM forecasts WHERE site = ? AND origin > ? AND origin <= ?"
        return database.execute(query, (ledger.site, now, until)).fetchone() is not None
