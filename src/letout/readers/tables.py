"""A user's table, with the row numbers that its messages name."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from letout.core.errors import InputError
from letout.readers.formats import TEXT, as_text, frame_cells, read_cells
from letout.readers.headers import distinct_names, key, keys
from letout.readers.raw import read_bytes

# What people and programs write for "no value".
BLANKS = frozenset(
    ("", "-", "--", "---", "–", "—", ".", "..", "?", "na", "n/a", "n.a.", "#n/a", "nan", "nat", "<na>", "null", "none")
)
SUMMARY = (
    r"(?i)^(?:#|```|\(\d+ rows|(?:max|min)(?:imum)?$|(?:(?:grand|sub|daily|weekly|monthly|weekday|weekend)[ -]?)?"
    r"(?:totals?|sum|summe|gesamt|totaal|totale|average|mean)\s*(?:[:(].*|for .*|[-/\d ]*)$)|[ -](?:sub)?totals?:?$"
)
_YES = ("true", "yes", "y", "1", "x", "t", "ja", "wahr", "oui", "vrai", "si")
_NO = ("false", "no", "n", "0", "", "f", "nein", "falsch", "non", "faux")
_UNIT = re.compile(r"|[(\[]\D*[)\]]|[^A-Z\s\d]\D{0,11}|[CF]|UTC|(?i:yyyy|dd|mm)[-/.]\D*")


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    cells: pd.DataFrame  # indexed by row number; text, or typed where the format has types

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        columns = list(reversed(self.cells.columns))
        return {keys(column)[1]: column for column in columns} | {key(column): column for column in columns}

    def find(self, *names: str) -> str | None:
        """The column with the first of these names, whatever its case, spacing and remark in brackets."""
        for name in names:
            if column := name if name in self.cells else self._by_key.get(key(name)):
                return column
        return None

    def require(self, *names: str) -> str:
        if column := self.find(*names):
            return column
        raise self.lacks(f'no "{names[0]}" column', f'Name one "{names[0]}" in the header row')

    def text(self, column: str | None) -> pd.Series:
        """A column's trimmed text. Blank cells, and all cells of no column, are empty."""
        if column is None:
            return pd.Series("", self.cells.index, TEXT)
        cells = self.cells[column]
        if cells.dtype != TEXT:
            codes, values = pd.factorize(cells.map(str, na_action="ignore") if _holds_lists(cells) else cells)
            cells = pd.Series(pd.array([*map(as_text, values), ""], TEXT).take(codes), cells.index)
        return cells.fillna("").str.strip()

    def texts(self, *names: str) -> list[str | None]:
        """The cells of an optional column, with None for no value."""
        cells = self.text(self.find(*names)).tolist()
        return [None if cell.casefold() in BLANKS else unicodedata.normalize("NFC", cell) for cell in cells]

    def labels(self, *names: str) -> list[str]:
        """The cells of a column that names every row, each on one line."""
        column = self.require(*names)
        labels = [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in self.text(column).tolist()]
        if "" in labels:
            raise self.error(labels.index(""), f'"{column}" is blank. Fill it in, or remove the row')
        return labels

    def answers(self, *names: str) -> np.ndarray:
        """An optional column of yes and no. A blank is no, and the column's own name is yes."""
        yes, written = (*_YES, *map(key, names)), [key(text or "") for text in self.texts(*names)]
        unclear = np.array([answer not in (*yes, *_NO) for answer in written], bool)
        self.refuse(unclear, self.find(*names) or "", "is unclear. Write yes or no")
        return np.array([answer in yes for answer in written], bool)

    def only(self, column: str) -> "Table":
        """One column, whose rows are quick to choose however wide the table is."""
        return replace(self, cells=self.cells[column].to_frame())

    def rows(self, chosen: np.ndarray) -> "Table":
        """The rows chosen by a mask or by positions."""
        return replace(self, cells=self.cells.iloc[chosen])

    def error(self, position: int, problem: str) -> InputError:
        return InputError(f"{self.name}, row {self.cells.index[position]}: {problem}")

    def refuse(self, wrong: np.ndarray, column: str, problem: str) -> None:
        """Raise for the first wrong row, if there is one, quoting its cell before the problem."""
        if wrong.any():
            position = int(np.argmax(wrong))
            raise self.error(position, f'{column} "{self.text(column).iloc[position][:60]}" {problem}')

    def lacks(self, problem: str, fix: str) -> InputError:
        return InputError(f"{self.name}: has {problem}, only {listed(self.cells.columns)}. {fix}")


def listed(names: Collection[object], most: int = 12) -> str:
    shown = ", ".join(f'"{str(name)[:40]}"' for name in list(names)[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def read_table(source: Path | str | bytes, expected: Collection[str] = (), name: str | None = None) -> Table:
    """Read CSV, Excel or Parquet. The `expected` column names tell the header from titles above it."""
    name = name or ("the table" if isinstance(source, bytes) else str(source))
    cells = read_cells(source if isinstance(source, bytes) else read_bytes(Path(source)), name, expected)
    if cells.columns.empty:
        raise InputError(f"{name}: is empty. Save or download it again")
    return _with_units_in_names(_data_rows(Table(name, cells)))


def table_from_frame(frame: pd.DataFrame | pd.Series, name: str) -> Table:
    return Table(name, frame_cells(pd.DataFrame(frame)))


def _holds_lists(cells: pd.Series) -> bool:
    return cells.dtype == object and not all(map(pd.api.types.is_hashable, cells))


def _data_rows(table: Table) -> Table:
    """Without empty rows, comments, totals and repeats of the header."""
    dropped = np.zeros(len(table), bool)
    unseen = np.arange(len(table))  # rows with nothing in the columns so far
    for column in table.cells:
        cells = table.cells[column].iloc[unseen]
        if cells.dtype.kind in "iufbM":
            unseen = unseen[cells.isna().to_numpy(bool)]
        else:
            text = Table(table.name, cells.to_frame()).text(column)
            odd = (text.str.contains(SUMMARY) | (text == column)).to_numpy(bool)
            dropped[unseen[odd]] = _undated(table.rows(unseen[odd]), column)
            unseen = unseen[(text == "").to_numpy(bool)]
        if not len(unseen):
            break
    dropped[unseen] = True
    return table.rows(~dropped) if dropped.any() else table


def _with_units_in_names(table: Table) -> Table:
    """A row of units under the header joins it, as in "temperature (°F)"."""
    first = [as_text(cell).strip() for cell in table.cells.iloc[0]] if len(table) > 1 else []
    units = ["" if cell.casefold() in BLANKS else cell for cell in first]
    if not units or not all(map(_UNIT.fullmatch, units)):
        return table
    names = [f"{name} ({unit.strip('()[]')})" if unit else name for name, unit in zip(table.cells, units, strict=True)]
    return replace(table, cells=table.cells.iloc[1:].set_axis(distinct_names(names), axis=1).infer_objects())


def _undated(table: Table, label: str) -> np.ndarray:
    """A show may be called "Total" or "#1 Hits", but then its row has a date."""
    undated = np.ones(len(table), bool)
    for column in table.cells.columns.drop(label) if len(table) else ():
        dates = table.text(column).str.contains(r"\d[-/.]\d\d?[-/.]\d\d?(?:\d\d)?\b|[A-Za-z]{3}.*\d\d")
        undated &= ~dates.to_numpy(bool)
    return undated
