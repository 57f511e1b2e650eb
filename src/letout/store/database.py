"""The store's SQLite file. Times are seconds since 1970."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from filelock import FileLock

from letout.core.errors import InputError, LetoutError
from letout.store.root import Store

VERSION = 1
WAIT_SECONDS = 120

# `read_at` and `seen` follow the caller's clock, which --as-of sets. `written` is the real time.
SCHEMA = """
CREATE TABLE sources (
    site TEXT, source TEXT, read_at REAL, written REAL, fingerprint TEXT, failed_at REAL, problem TEXT,
    PRIMARY KEY (site, source)
);
CREATE TABLE versions (
    number INTEGER PRIMARY KEY, site TEXT, source TEXT, event_id TEXT, seen REAL, read_at REAL, written REAL,
    listing TEXT
);
CREATE INDEX versions_of_source ON versions (site, source);
CREATE TABLE posts (
    site TEXT, source TEXT, id TEXT, created_at REAL, seen REAL, written REAL, text TEXT, url TEXT, author TEXT,
    PRIMARY KEY (site, source, id)
);
CREATE TABLE entries (site TEXT, file TEXT, entry TEXT, added REAL, removed REAL, written REAL);
CREATE INDEX entries_of_file ON entries (site, file);
CREATE TABLE forecasts (site TEXT, origin REAL, slots BLOB, PRIMARY KEY (site, origin));
CREATE TABLE models (site TEXT PRIMARY KEY, basis TEXT, model BLOB);
CREATE TABLE notes (site TEXT, topic TEXT, note TEXT, PRIMARY KEY (site, topic));
"""


@contextmanager
def reading(store: Store) -> Iterator[sqlite3.Connection]:
    path = store.path / "catalogue.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)) as database:
            if _version(database) == 0:
                _create(database, store)
            if (found := _version(database)) != VERSION:
                raise InputError(
                    f"{path}: this catalogue has version {found}, and this letout reads version {VERSION}. "
                    "Upgrade letout, or name another store with --store"
                )
            yield database
    except sqlite3.DatabaseError as error:
        raise LetoutError(f"{path}: {error}") from None


@contextmanager
def writing(store: Store) -> Iterator[sqlite3.Connection]:
    """One transaction, with no other writer. Unless it ends well, nothing of it is kept."""
    with reading(store) as database:
        database.execute("BEGIN IMMEDIATE")
        yield database
        database.execute("COMMIT")


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _create(database: sqlite3.Connection, store: Store) -> None:
    # SQLite does not wait for its turn to change the journal mode.
    with FileLock(store.path / "catalogue.lock"):
        if _version(database) == 0:
            database.execute("PRAGMA journal_mode = WAL")
            database.executescript(f"BEGIN IMMEDIATE; {SCHEMA} PRAGMA user_version = {VERSION}; COMMIT;")
