"""The files of a feed, zipped or in a folder."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import pandas as pd
from pandas.api.types import union_categoricals

from letout.core.errors import InputError

MAX_BYTES = 3 * 1024**3
ENCRYPTED = 1
ROWS_AT_ONCE = 500_000

Member = Path | zipfile.Path


@contextmanager
def feed_files(path: Path) -> Iterator[dict[str, Member]]:
    """The feed's files by name. Zipping its folder, and not its files, is common enough to accept."""
    if path.is_dir():
        files = [file for file in path.glob("*.*") if file.suffix.lower() in (".txt", ".geojson")]
        _check_size(path, sum(file.stat().st_size for file in files))
        yield {file.name.lower(): file for file in files}
        return
    if not path.exists():
        raise InputError(f"{path}: no such file. Download the agency's feed, and set gtfs to its zip file or folder")
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(info.file_size for info in archive.infolist()))
            if any(info.flag_bits & ENCRYPTED for info in archive.infolist()):
                raise InputError(f"{path} has a password. Unzip it, and set gtfs to the folder")
            names = {name: PurePosixPath(name) for name in archive.namelist() if not name.endswith("/")}
            folder = next((name.parent for name in names.values() if name.name.lower() == "stops.txt"), None)
            yield {name.name.lower(): zipfile.Path(archive, at) for at, name in names.items() if name.parent == folder}
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{path}: this is not a whole zip file ({error}). Download the GTFS feed again") from None


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of 3 GB unzipped. Cut the feed down to the site's routes")


class Table:
    """One file of a feed. Columns are categories, as a large feed repeats few values many times."""

    def __init__(
        self, feed: Path, files: dict[str, Member], name: str, required: Sequence[str], optional: Sequence[str] = ()
    ) -> None:
        self.where = f"{feed}: {name}"
        wanted = (*required, *optional)
        read = self._read(files[name], wanted) if name in files else None
        for column in required:
            if read is not None and column not in read:
                raise InputError(f"{self.where} has no {column} column. GTFS files are comma-separated, header first")
        read = read or {}
        blank = pd.Categorical([""]).repeat(max(map(len, read.values()), default=0))
        rows = pd.DataFrame({column: read.get(column, blank) for column in wanted})
        self.rows = rows[(rows != "").any(axis=1)]

    def _read(self, member: Member, wanted: Sequence[str]) -> dict[str, pd.Categorical] | None:
        """None for an empty file. It is read as text, and in parts, so that an id such as 007 keeps its zeros."""
        parts = defaultdict(list)
        try:
            with member.open("rb") as file:
                for rows in pd.read_csv(
                    file,
                    dtype=object,
                    usecols=lambda column: cell_text(column).lower() in wanted,
                    chunksize=ROWS_AT_ONCE,
                    index_col=False,
                    na_filter=False,
                    skipinitialspace=True,
                    encoding="utf-8-sig",
                    encoding_errors="replace",
                ):
                    for name, column in {cell_text(column).lower(): column for column in rows}.items():
                        parts[name].append(_stripped(rows[column]))
        except pd.errors.EmptyDataError:
            return None
        except ValueError as error:
            raise InputError(f"{self.where} is not a CSV file: {error}") from None
        return {name: union_categoricals(cells) for name, cells in parts.items()}

    def text(self) -> pd.DataFrame:
        return self.rows.astype(object)

    def seconds(self, column: str, blank: bool = False) -> pd.Series:
        parts = self._values(column).str.extract(r"^(\d{1,3}):([0-5]\d)(?::([0-5]\d))?$").astype(float)
        return self._parsed(column, parts[0] * 3600 + parts[1] * 60 + parts[2].fillna(0), "a time like 25:10:00", blank)

    def numbers(self, column: str, least: int = 0, most: int = 2**31 - 1) -> pd.Series:
        values = pd.to_numeric(self._values(column), errors="coerce")
        wanted = f"a number from {least}" + (f" to {most}" if most < 2**31 - 1 else "")
        return self._parsed(column, values.where(values.between(least, most)), wanted)

    def dates(self, column: str, blank: bool = False) -> pd.Series:
        """Dates as the numbers that GTFS writes, since feeds that never expire end in the year 9999."""
        values = self._values(column)
        valid = values.str.fullmatch(r"[1-9]\d{3}(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])").astype(bool)
        return self._parsed(column, values.where(valid).astype(float), "a date like 20250612", blank)

    def _values(self, column: str) -> pd.Series:
        return pd.Series(self.rows[column].cat.categories, dtype=object)

    def _parsed(self, column: str, values: pd.Series, wanted: str, blank: bool = False) -> pd.Series:
        cells = self.rows[column]
        parsed = pd.Series(values.to_numpy(float)[cells.cat.codes], index=cells.index)
        bad = parsed.isna() & ((cells != "") | (not blank))
        if bad.any():
            row = bad.idxmax()
            raise InputError(f'{self.where}, row {row + 2}: {column} is "{cells[row]}". Write {wanted}')
        return parsed


def cell_text(cell: str) -> str:
    """A cell ends at a NUL, as pandas 2 has it."""
    return cell.partition("\0")[0].strip()


def _stripped(cells: pd.Series) -> pd.Categorical:
    rows, distinct = pd.factorize(cells)
    codes, values = pd.factorize(pd.Series([*map(cell_text, distinct), ""], dtype=object))
    return pd.Categorical.from_codes(codes[rows], values)
