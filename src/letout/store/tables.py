"""Output tables as CSV."""

from datetime import date, datetime
from pathlib import Path

import pandas as pd

from letout.core.clock import iso
from letout.store.files import write_text

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Times become ISO 8601, `date` values days, and text that a spreadsheet would run gets a leading quote."""
    text = table.apply(_written) if len(table) else table
    write_text(path, text.to_csv(index=False, lineterminator="\n"))


def _written(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_float_dtype(column):
        return column
    codes, values = pd.factorize(column)
    cells = pd.array([*map(_cell, values), None], dtype=object)
    return pd.Series(cells[codes], index=column.index)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, datetime):
        return iso(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS):
        return f"'{value}"
    return value
