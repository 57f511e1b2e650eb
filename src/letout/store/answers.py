"""What language models have answered, kept by model and text so that nothing is asked twice."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path

from letout.core.errors import LetoutError

FILE = "answers.sqlite"


def recall(folder: Path, model: str, texts: Sequence[str]) -> dict[str, bytes]:
    if not (folder / FILE).exists():
        return {}
    with _database(folder) as database:
        rows = ((t, database.execute("SELECT answer FROM answers WHERE key = ?", (_key(model, t),))) for t in texts)
        return {text: answer for text, found in rows for (answer,) in found}


def remember(folder: Path, model: str, answers: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with _database(folder) as database:
        rows = [(_key(model, text), answer) for text, answer in answers.items()]
        database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", rows)


def _key(model: str, text: str) -> bytes:
    return blake2b(f"{model}\0{text}".encode(errors="replace"), digest_size=16).digest()


@contextmanager
def _database(folder: Path) -> Iterator[sqlite3.Connection]:
    """One transaction, which waits for any other process's and is undone if this one is killed."""
    try:
        with closing(sqlite3.connect(folder / FILE, timeout=120)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer BLOB NOT NULL)")
            database.execute("BEGIN")
            yield database
    except sqlite3.DatabaseError as error:
        raise LetoutError(f"{folder / FILE}: {error}. It is only a cache: if it is damaged, delete it") from None
