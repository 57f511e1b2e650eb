"""When each of a site's sources was last read, and what has gone wrong since."""

import sqlite3
import time
from dataclasses import dataclass
from datetime import datetime

from letout.store.database import reading, writing
from letout.store.root import Store


@dataclass(frozen=True)
class Ledger:
    """One site's part of the store, opened at a moment."""

    store: Store
    site: str
    now: datetime

    def dated(self, column: str) -> str:
        """SQL for a time on the caller's clock. What a rehearsal of the future learned is known from its real time."""
        return column if self.now.timestamp() > time.time() else f"min({column}, written)"

    def moment(self, seconds: float) -> datetime:
        return datetime.fromtimestamp(seconds, self.now.tzinfo)


@dataclass(frozen=True)
class SourceState:
    read_at: datetime | None = None  # the last good reading
    fingerprint: str | None = None  # of a local file, at that reading
    failed_at: datetime | None = None
    problem: str | None = None  # why the latest reading failed


def real_time() -> int:
    return int(time.time())


def source_state(ledger: Ledger, source: str) -> SourceState:
    with reading(ledger.store) as database:
        row = database.execute(
            f"SELECT {ledger.dated('read_at')}, fingerprint, failed_at, problem FROM sources "
            "WHERE site = ? AND source = ?",
            (ledger.site, source),
        ).fetchone()
    if row is None:
        return SourceState()
    read_at, failed_at = (None if seconds is None else ledger.moment(seconds) for seconds in (row[0], row[2]))
    return SourceState(read_at, row[1], failed_at, row[3])


def note_reading(database: sqlite3.Connection, ledger: Ledger, source: str, fingerprint: str | None = None) -> None:
    database.execute(
        "INSERT INTO sources VALUES (?, ?, ?, ?, ?, NULL, NULL) ON CONFLICT DO UPDATE SET "
        f"read_at = max(coalesce({ledger.dated('read_at')}, excluded.read_at), excluded.read_at), "
        "written = excluded.written, fingerprint = excluded.fingerprint, failed_at = NULL, problem = NULL",
        (ledger.site, source, ledger.now.timestamp(), real_time(), fingerprint),
    )


def note_failure(ledger: Ledger, source: str, problem: str) -> None:
    with writing(ledger.store) as database:
        database.execute(
            "INSERT INTO sources (site, source, failed_at, problem) VALUES (?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET failed_at = excluded.failed_at, problem = excluded.problem",
            (ledger.site, source, ledger.now.timestamp(), problem),
        )
