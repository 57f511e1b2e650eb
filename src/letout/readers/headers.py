"""Column names, and the search for the row that holds them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, zip_longest
from typing import NamedTuple

ROWS_SEARCHED = 100

_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}")


def key(name: object) -> str:
    """A name without its case, accents, spaces and punctuation: "Start Time" and "start_time" are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", str(name)).casefold())


def keys(name: object) -> tuple[str, str]:
    """A column's key, and its key without a remark in brackets."""
    return key(name), key(re.sub(r"[(\[].*", "", str(name)))


class Header(NamedTuple):
    likeness: tuple[int, bool, int]  # expected names, freedom from dates, filled cells
    position: int


def find_header(rows: Sequence[Sequence[object]], expected: Collection[str]) -> Header:
    """The row most like a header, below any titles and notes."""
    wanted = set(map(key, expected))

    def likeness(row: Sequence[object]) -> tuple[int, bool, int]:
        cells = [text[:100] for cell in row if (text := str(cell).strip())]
        if 0 < sum(cell.endswith(":") for cell in cells) < len(cells):  # "Site:", "Arena", "Start:", "May"
            cells = [cell for cell in cells if not cell.endswith(":")]
        dated = any(map(_DATE.match, cells))
        known = {name for cell in cells if (name := keys(cell)[1]) in wanted}
        return len(known), bool(cells) and not dated, len(cells)

    headers = (Header(likeness(row), position) for position, row in enumerate(rows[:ROWS_SEARCHED]))
    return max(headers, key=lambda header: header.likeness, default=Header((0, False, 0), 0))


def header_names(rows: Sequence[Sequence[str]], position: int) -> tuple[list[str], int]:
    """The columns' names, and the header's last row. "Arena" merged above "In" and "Out" joins both."""
    for last in range(max(position, 1), min(position + 2, len(rows))):
        upper, lower = ([cell.strip() for cell in row] for row in rows[last - 1 : last + 1])
        named = list(filter(None, lower))
        if len(set(named)) < len(named) and all(name[0].isalpha() for name in named):
            padded = upper + [""] * (len(lower) - len(upper))
            groups: Iterable[str] = accumulate(padded, lambda before, cell: cell or before)
            joined = [f"{group} {name}".strip() for group, name in zip_longest(groups, lower, fillvalue="")]
            if len(set(joined)) == len(joined) and (last == position or "" in upper):
                return distinct_names(joined), last
    return distinct_names(rows[position]), position


def distinct_names(header: Sequence[object]) -> list[str]:
    """Names for every column, blank and repeated ones too."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = " ".join(str(cell).split()) or f"column {position}"
        names[f"{name} (column {position})" if name in names else name] = None
    return list(names)
