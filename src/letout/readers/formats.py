"""Delimited text, workbooks and Parquet as cells, indexed by the row numbers that a spreadsheet shows."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from functools import cache
from itertools import islice, zip_longest

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from letout.core.errors import InputError
from letout.readers.headers import ROWS_SEARCHED, distinct_names, find_header, header_names, key
from letout.readers.raw import MAX_BYTES, check_size, decoded

MAX_CELLS = 100_000_000
MAX_WORKBOOK_CELLS = 20_000_000
MAX_COLUMNS = 5_000

TEXT = pd.ArrowDtype(pa.string())
SHEET = "sheet"

_SEPARATORS = ",;\t|"
_HEAD_CHARACTERS = 100_000
_BATCH_ROWS = 5_000
_LAST_ROW = "\x1e"


def read_cells(data: bytes, name: str, expected: Collection[str]) -> pd.DataFrame:
    """The format is told by the content, as names mislead."""
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        if data.startswith(b"PK\x03\x04"):
            data = _only_file(data, name)
        check_size(name, len(data))
        if data.startswith(b"PAR1"):
            return _parquet(data, name)
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _workbook(data, name, expected)
        return _delimited(decoded(data), name, expected)
    except (
        OSError,
        EOFError,
        NotImplementedError,
        zlib.error,
        zipfile.BadZipFile,
        csv.Error,
        pa.ArrowException,
    ) as error:
        raise InputError(f"{name}: is damaged ({error}). Save it again as CSV, Excel or Parquet") from None
    except CalamineError as error:
        raise InputError(f"{name}: is not a readable workbook ({error}). Save it again as Excel or CSV") from None


def frame_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame's columns, and its index if that says anything."""
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    return frame.set_axis(distinct_names(frame.columns), axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))


def _only_file(data: bytes, name: str) -> bytes:
    """What a zip of one file holds. Workbooks are zips of several."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    _check_unpacked(archive, name)
    parts = [part for part in archive.infolist() if not part.is_dir() and not part.filename.startswith("__MACOSX")]
    if any(part.flag_bits & 1 for part in parts):
        raise InputError(f"{name}: has a password. Unpack it first")
    return archive.read(parts[0]) if len(parts) == 1 else data


def _check_unpacked(archive: zipfile.ZipFile, name: str) -> None:
    check_size(name, sum(part.file_size for part in archive.infolist()))


def _parquet(data: bytes, name: str) -> pd.DataFrame:
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    check_size(name, file.metadata.num_rows * file.metadata.num_columns, MAX_CELLS, "cells")
    groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
    check_size(name, sum(group.total_byte_size for group in groups))
    # A text that many rows share is stored once, and is only measured that way.
    texts = [column.name for column in file.schema_arrow if column.type in (pa.string(), pa.large_string())]
    shared = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read(texts)
    chunks = (chunk for column in shared.columns for chunk in column.chunks)
    check_size(name, sum(pc.sum(pc.binary_length(c.dictionary).take(c.indices), min_count=0).as_py() for c in chunks))
    return frame_cells(file.read().to_pandas())


def _workbook(data: bytes, name: str, expected: Collection[str]) -> pd.DataFrame:
    """The sheet with the best header, and every other with one like it, such as a sheet for each year."""
    if data.startswith(b"PK"):
        _check_workbook(zipfile.ZipFile(io.BytesIO(data)), name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = []
    for sheet in book.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
            content = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            _check_extent(name, (content.total_height + 1) * (content.total_width + 1))
            rows = content.to_python(skip_empty_area=False)
            header = find_header(rows, expected)
            if len(rows) > header.position:
                sheets.append((header.likeness, sheet.name, _sheet_cells(rows, header.position)))
    if not sheets:
        return pd.DataFrame()
    _, _, best = max(sheets, key=lambda sheet: (sheet[0][0], sheet[2].size))
    spellings = {key(column): column for column in best.columns}
    alike = {
        title: cells.set_axis(distinct_names([spellings.get(key(column), column) for column in cells]), axis=1)
        for _, title, cells in sheets
        if _alike(list(map(key, cells)), list(map(key, best)))
    }
    if len(alike) == 1:
        return best
    return pd.concat(
        cells.assign(**{SHEET: title}).rename(index=lambda row, title=title: f'{row} of sheet "{title}"')
        for title, cells in alike.items()
    )


def _alike(header: list[str], other: list[str]) -> bool:
    """The same columns in any order, or with more added at the right."""
    shared = min(len(header), len(other))
    return set(header) == set(other) or (shared > 1 and set(header[:shared]) == set(other[:shared]))


def _check_workbook(archive: zipfile.ZipFile, name: str) -> None:
    """A sheet is read as a whole rectangle, so one stray value in a far corner would fill the memory."""
    _check_unpacked(archive, name)
    cells = 0
    for part in archive.namelist():
        if part.startswith("xl/worksheets/"):
            width = height = 0
            for cell in re.finditer(rb'<c [^>]{0,40}?r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', archive.read(part)):
                width, height = max(width, _column_number(cell[1])), max(height, int(cell[2]))
            cells += width * height
    _check_extent(name, cells)


def _check_extent(name: str, cells: int) -> None:
    check_size(name, cells, MAX_WORKBOOK_CELLS, "cells between its first and its furthest value")


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _sheet_cells(rows: Sequence[Sequence[object]], header: int) -> pd.DataFrame:
    names, header = header_names([list(map(as_text, row)) for row in rows[: header + 2]], header)
    cells = pd.DataFrame(rows[header + 1 :], columns=names, index=range(header + 2, len(rows) + 1), dtype=object)
    return cells.where(cells != "").infer_objects()


def as_text(cell: object) -> str:
    """A typed cell as a person would have typed it."""
    if isinstance(cell, timedelta):
        return "{:02.0f}:{:02.0f}".format(*divmod(cell.total_seconds() / 60, 60))
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _delimited(text: str, name: str, expected: Collection[str]) -> pd.DataFrame:
    text = text.rstrip("\0\x1a")
    if not text.strip():
        return pd.DataFrame()
    if "\0" in text:
        raise InputError(f"{name}: is not a table. Save it as CSV (UTF-8), Excel or Parquet")
    if re.match(r'\s*\[?\s*\{\s*"', text[:100]):
        raise InputError(f"{name}: is JSON, not a table. Download or save it as CSV, Excel or Parquet")
    heads = {mark: list(islice(_rows(text[:_HEAD_CHARACTERS], mark), ROWS_SEARCHED)) for mark in _SEPARATORS}
    headers = {mark: find_header(rows, expected) for mark, rows in heads.items()}
    separator = max(headers, key=lambda mark: headers[mark].likeness)
    names, position = header_names(heads[separator], headers[separator].position)
    check_size(name, len(names), MAX_COLUMNS, "columns")
    check_size(name, len(names) * (text.count("\n") or text.count("\r")), MAX_CELLS, "cells")
    body = _even_rows(text, separator, names, position) or _uneven_rows(text, separator, names, position, name)
    cells = body.to_pandas(types_mapper=pd.ArrowDtype)
    return cells.set_axis(pd.RangeIndex(position + 1, position + 1 + len(cells))).iloc[1:]


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_BYTES)
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _even_rows(text: str, separator: str, names: list[str], header: int) -> pa.Table | None:
    """The rows from the header on. Arrow is ten times as fast, but needs rows of one length and tidy quotes."""
    head = io.StringIO(text[:_HEAD_CHARACTERS], newline="")
    list(islice(csv.reader(head, delimiter=separator, skipinitialspace=True), header))
    text = text[head.tell() :]
    if text.count('"') % 2 or f'{separator} "' in text:
        return None
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None


def _uneven_rows(text: str, separator: str, names: list[str], header: int, name: str) -> pa.Table:
    rows = islice(_rows(f"{text}\n{_LAST_ROW}", separator), header, None)
    batches, number, closed = [], header, False
    while batch := list(islice(rows, _BATCH_ROWS)):
        for row in batch:
            number += 1
            if len(row) > len(names) and "".join(row[len(names) :]).strip():
                raise InputError(
                    f"{name}, row {number}: has {len(row)} cells, and the header has {len(names)}. "
                    f'Put quotes around any value that holds "{separator}"'
                )
        if closed := batch[-1] == [_LAST_ROW]:
            batch.pop()
        columns = [pa.array(cells, pa.string()) for cells in islice(zip_longest(*batch), len(names))]
        columns += [pa.nulls(len(batch), pa.string())] * (len(names) - len(columns))
        batches.append(pa.table(columns, names))
    if not closed:
        raise InputError(f'{name}, row {number}: a quote (") is never closed. Close it, or remove it')
    return pa.concat_tables(batches)
