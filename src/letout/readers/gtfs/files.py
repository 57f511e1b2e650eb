"""The files of a feed, zipped or in a folder."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from letout.core.errors import InputError

MAX_FILE_BYTES = 2 * 1024**3

Member = Path | zipfile.Path


@contextmanager
def feed_files(path: Path) -> Iterator[dict[str, Member]]:
    """The feed's files by name. Zipping its folder, and not its files, is common enough to accept."""
    if path.is_dir():
        members = {member: member.stat().st_size for member in path.glob("*.*") if member.is_file()}
        yield _checked(path, {member.name.lower(): (member, size) for member, size in members.items()})
        return
    try:
        with zipfile.ZipFile(path) as archive:
            entries = [(zipfile.Path(archive, info.filename), info) for info in archive.infolist() if not info.is_dir()]
            folder = next((member.parent.at for member, _ in entries if member.name.lower() == "stops.txt"), "")
            beside = {m.name.lower(): (m, info.file_size) for m, info in entries if m.parent.at == folder}
            yield _checked(path, dict(beside))
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Set gtfs to the agency's feed, as a zip file or a folder") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{path}: this is not a whole zip file ({error}). Download the GTFS feed again") from None


def _checked(path: Path, members: dict[str, tuple[Member, int]]) -> dict[str, Member]:
    for name, (_, size) in members.items():
        if size > MAX_FILE_BYTES:
            raise InputError(f"{path}: {name} is over the limit of 2 GB. Cut the feed down to the site's routes")
    return {name: member for name, (member, _) in members.items()}


class Table:
    """One file of a feed. Columns are categories, as a large feed repeats few values many times."""

    def __init__(
        self, feed: Path, files: dict[str, Member], name: str, required: Sequence[str], optional: Sequence[str] = ()
    ) -> None:
        self.where = f"{feed}: {name}"
        wanted = (*required, *optional)
        rows = self._read(files[name], wanted) if name in files else pd.DataFrame(columns=required)
        for column in required:
            if column not in rows:
                raise InputError(f"{self.where} has no {column} column. GTFS files are comma-separated, header first")
        columns = {column: _stripped(rows[column]) if column in rows else _blank(rows.index) for column in wanted}
        self.rows = pd.DataFrame(columns, index=rows.index)
        self.rows = self.rows[(self.rows != "").any(axis=1)]

    def _read(self, member: Member, wanted: Sequence[str]) -> pd.DataFrame:
        try:
            with member.open("rb") as file:
                rows = pd.read_csv(
                    file,
                    dtype="category",
                    usecols=lambda column: column.strip().lower() in wanted,
                    index_col=False,
                    na_filter=False,
                    skipinitialspace=True,
                    encoding="utf-8-sig",
                    encoding_errors="replace",
                )
        except pd.errors.EmptyDataError:
            return pd.DataFrame(columns=wanted)
        except ValueError as error:
            raise InputError(f"{self.where} is not a CSV file: {error}") from None
        rows = rows.rename(columns=lambda column: column.strip().lower())
        return rows.loc[:, ~rows.columns.duplicated()]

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


def _stripped(cells: pd.Series) -> pd.Series:
    cells = cells.astype("category")
    codes, values = pd.factorize(pd.Series([*map(str.strip, cells.cat.categories), ""], dtype=object))
    return pd.Series(pd.Categorical.from_codes(codes[cells.cat.codes], values), index=cells.index)


def _blank(index: pd.Index) -> pd.Series:
    return pd.Series(pd.Categorical([""]).repeat(len(index)), index=index)
