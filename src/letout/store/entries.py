"""When each row of a planner's file was added to it, and when it was taken out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from letout.store.database import reading, writing
from letout.store.sources import Ledger, real_time


@dataclass(frozen=True)
class Entry:
    text: str
    added: float
    removed: float  # infinite while it is in the file


def track_entries(ledger: Ledger, file: str, present: Sequence[str]) -> list[Entry]:
    """Note the rows that the file holds now. Returns the rows it once held, then those, in the file's order."""
    wanted = dict.fromkeys(present)
    now, key = ledger.now.timestamp(), (ledger.site, file)
    query = (
        f"SELECT entry, {ledger.dated('added')}, coalesce({ledger.dated('removed')}, 1e999) FROM entries "
        "WHERE site = ? AND file = ? ORDER BY rowid"
    )
    with reading(ledger.store) as database:
        entries = [Entry(*row) for row in database.execute(query, key)]
    if _held(entries) != wanted.keys():
        with writing(ledger.store) as database:
            held = _held([Entry(*row) for row in database.execute(query, key)])
            database.executemany(
                "UPDATE entries SET removed = ?, written = ? "
                "WHERE site = ? AND file = ? AND entry = ? AND removed IS NULL",
                [(now, real_time(), *key, text) for text in held - wanted.keys()],
            )
            database.executemany(
                "INSERT INTO entries VALUES (?, ?, ?, ?, NULL, ?)",
                [(*key, text, now, real_time()) for text in wanted if text not in held],
            )
            entries = [Entry(*row) for row in database.execute(query, key)]
    order = {text: position for position, text in enumerate(wanted)}
    return sorted(entries, key=lambda entry: order.get(entry.text, -1) if entry.removed == math.inf else -1)


def _held(entries: list[Entry]) -> set[str]:
    return {entry.text for entry in entries if entry.removed == math.inf}
