"""Numbers as people write them: 1,234.5 and 1.234,5 and 1 234."""

import re
import unicodedata
from typing import Literal

import numpy as np
import pandas as pd

from letout.readers.tables import BLANKS, Table

Unclear = Literal["decimal", "thousands", "ask"]

_TIDY = str.maketrans("−–", "--", " '’")
_WRITTEN = {
    point: re.compile(
        rf"[-+]?(?:(?:\d+(?:[{point}]\d*)?|[{point}]\d+)(?:e[-+]?\d+)?"
        rf"|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}(?:[{point}]\d*)?)"
    )
    for point, group in (".,", ",.")
}
_SPREADSHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
_NOT_MEASURED = BLANKS | {"missing", "nodata", "m", "x", "*", "tba", "tbc", "tbd", "unknown"} | _SPREADSHEET_ERRORS


def read_numbers(table: Table, column: str, unclear: Unclear = "decimal", decimal: str | None = None) -> np.ndarray:
    """A column as floats, NaN where blank.

    The decimal mark is the one that the column shows. If it shows none, `unclear` says how to take 1.234 or 1,234.
    """
    cells = table.cells[column]
    if cells.dtype.kind in "iuf":
        numbers = cells.to_numpy(float, na_value=np.nan)
    else:
        codes, values = pd.factorize(table.text(column))
        written = [_tidied(value) for value in values.tolist()]
        blank = np.array([value in _NOT_MEASURED for value in written], bool)
        readings = {point: np.array([_number(value, point) for value in written], float) for point in ".,"}
        point = decimal or _decimal_mark(readings, written, unclear)
        if point is None:
            fix = 'Set decimal = "." or decimal = "," for the site, to say which is the decimal mark'
            table.refuse((readings["."] != readings[","])[codes] & ~blank[codes], column, f"reads two ways. {fix}")
        numbers = readings[point or "."][codes]
        table.refuse(np.isnan(numbers) & ~blank[codes], column, "is not a number. Correct it, or leave it blank")
    table.refuse(np.isinf(numbers), column, "is too large. Correct it, or leave it blank")
    return numbers


def holds_numbers(table: Table, column: str) -> bool:
    """Whether most of a column's first values are numbers."""
    spread = np.linspace(0, len(table) - 1, min(len(table), 200), dtype=int)
    sample = table.only(column).rows(spread).text(column).tolist()
    written = [value for cell in sample if (value := _tidied(cell)) not in _NOT_MEASURED]
    return 2 * sum(any(form.fullmatch(value) for form in _WRITTEN.values()) for value in written) > len(written)


def _tidied(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).translate(_TIDY).casefold()


def _number(written: str, point: str) -> float:
    if not _WRITTEN[point].fullmatch(written):
        return np.nan
    return float(written.replace("," if point == "." else ".", "").replace(",", "."))


def _decimal_mark(readings: dict[str, np.ndarray], written: list[str], unclear: Unclear) -> str | None:
    readable = {point: np.isfinite(numbers) for point, numbers in readings.items()}
    if readable["."].sum() != readable[","].sum():
        return max(readable, key=lambda point: readable[point].sum())
    twofold = readable["."] & readable[","] & (readings["."] != readings[","])
    if not twofold.any():
        return "."
    mark, other = ".," if "." in written[int(np.argmax(twofold))] else ",."
    plain = readings["."][readable["."] & ~twofold]
    if unclear == "decimal" or (unclear == "ask" and (plain >= 1000).any() and mark == "."):
        return mark
    # Counts are whole, unless every one has three decimals.
    all_round = not (readings[mark][twofold] % 1).any()
    return other if unclear == "thousands" or len(plain) or (mark == "," and not all_round) else None
