"""CSV, gzip, Parquet and workbooks as DuckDB rows, with columns named c0, c1 and so on."""

import csv
import glob
import gzip
import io
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import duckdb
import pyarrow as pa

from letout.core.errors import InputError
from letout.core.settings.places import TripColumns
from letout.readers.raw import decoded
from letout.readers.tables import read_table
from letout.readers.trips.columns import find_columns

HEAD_BYTES = 100_000
SPREADSHEET_BYTES = 50_000_000
TITLE_ROWS = 20
SAMPLE_ROWS = 200
MAX_BROKEN_ROWS = 100_000
# Dropping these rows would lose sound trips.
_FILE_FAULTS = {
    "error_type = 'INVALID ENCODING'": "is not UTF-8. Save the file again as CSV (UTF-8)",
    r"regexp_matches(csv_line, '\S\s*\n\s*\S')": "a quotation mark is never closed. Close or remove it",
}


@dataclass(frozen=True)
class Rows:
    headers: list[str]
    all: duckdb.DuckDBPyRelation
    first: duckdb.DuckDBPyRelation
    broken: Callable[[], int] = int  # how many rows the last scan could not split into fields


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def open_rows(connection: duckdb.DuckDBPyConnection, path: Path, named: TripColumns) -> Rows:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if zipped := head.startswith(b"\x1f\x8b"):
        try:
            with gzip.open(path) as unzipped:
                head = unzipped.read(HEAD_BYTES)
        except zlib.error as error:
            raise OSError(error) from None
    location = quoted(glob.escape(str(path)))
    if head.startswith(b"PAR1"):
        return _renamed(connection.sql(f"FROM read_parquet({location}, hive_partitioning = false)"))
    if path.suffix.lower() == ".zip":
        raise InputError(f"{path}: is a zip archive. Unzip it, and name the files inside")
    head = head[: head.rfind(b"\n") + 1 or None] if len(head) == HEAD_BYTES else head
    text = "" if b"\0" in head else decoded(head)
    # A workbook, or text that is not UTF-8: what a spreadsheet saves, and so small enough to hold.
    if b"\0" in head or (text.encode() not in head and path.stat().st_size < SPREADSHEET_BYTES):
        table = read_table(path)
        return _renamed(connection.from_arrow(pa.table({name: table.text(name) for name in table.cells})))
    return _delimited(connection, path, location, text, zipped, named)


def _renamed(rows: duckdb.DuckDBPyRelation) -> Rows:
    numbered = rows.select(", ".join(f"#{at + 1} AS c{at}" for at in range(len(rows.columns))))
    return Rows(rows.columns, numbered, numbered.limit(SAMPLE_ROWS))


def _delimited(
    connection: duckdb.DuckDBPyConnection, path: Path, location: str, head: str, zipped: bool, named: TripColumns
) -> Rows:
    def rows(separator: str) -> list[list[str]]:
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
        return list(islice(reader, TITLE_ROWS + SAMPLE_ROWS))

    heads = {separator: rows(separator) for separator in ",;\t|"}
    candidates = [(mark, at, row) for mark, found in heads.items() for at, row in enumerate(found[:TITLE_ROWS])]
    if not head.strip():
        raise InputError(f"{path}: is empty. It needs a header row, and a row for each trip")
    separator, position, headers = max(
        candidates, key=lambda found: (len(find_columns(found[2], named)), -found[1], len(found[2]))
    )
    # The TLC's rows may have more fields than their header. All beyond the last that we use are ignored.
    names = [f"c{at}" for at in range(max(find_columns(headers, named).values(), default=0) + 1)]
    below = heads[separator][position + 1 : -1] or heads[separator][position + 1 :]
    full = [row for row in below if len(row) >= len(names)]
    sample = {name: pa.array([row[at] for row in full], pa.string()) for at, name in enumerate(names)}
    whole = connection.sql(
        f"""FROM read_csv({location}, auto_detect = false, header = false, skip = {position + 1},
            columns = {dict.fromkeys(names, "VARCHAR")}, delim = {quoted(separator)}, quote = '"', escape = '"',
            compression = '{"gzip" if zipped else "none"}', hive_partitioning = false, strict_mode = false,
            store_rejects = true, rejects_limit = {MAX_BROKEN_ROWS})"""
    )

    def broken() -> int:
        for condition, fault in _FILE_FAULTS.items():
            if line := connection.sql(f"SELECT min(line) FROM reject_errors WHERE {condition}").fetchall()[0][0]:
                raise InputError(f"{path}, line {line}: {fault}")
        return connection.sql("SELECT count(DISTINCT line) FROM reject_errors").fetchall()[0][0]

    return Rows(headers, whole, connection.from_arrow(pa.table(sample)), broken)
