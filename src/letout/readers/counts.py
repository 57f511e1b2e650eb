"""A site's counts: from a file of its own, or from one with a column or rows for each site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.errors import InputError
from letout.core.series import Counts
from letout.core.settings import Site
from letout.readers.formats import SHEET
from letout.readers.headers import key
from letout.readers.numbers import holds_numbers, read_numbers
from letout.readers.slots import regular_counts
from letout.readers.tables import Table, listed, read_table, table_from_frame
from letout.readers.timing import DAY_NAMES, MOMENT_NAMES, TIME_NAMES, TimedTable, timed

COUNT_NAMES = (
    *("count", "counts", "demand", "pickups", "total_entries", "entries", "boardings", "ridership", "riders", "rides"),
    *("passengers", "pedestrians", "footfall", "visitors", "people", "trips", "volume", "hourly counts", "total count"),
    *("value", "y", "anzahl"),
)
SITE_NAMES = (
    *("site", "site id", "site name", "stop_id", "stop", "stop name", "station", "station id", "station name"),
    *("sensor", "sensor id", "sensor name", "counter", "location", "location id", "location name", "zone", "zone id"),
    "unique_id",
)


def read_counts(site: Site, zone: ZoneInfo) -> Counts:
    return _file(site, zone).counts(count_column(site, zone), site.count_site, (site.id, site.name), site.decimal)


def count_column(site: Site, zone: ZoneInfo) -> str:
    """The column that the site's counts are read from."""
    return _file(site, zone).column(site.count_column, (site.id, site.name))


def counts_from_frame(
    frame: pd.DataFrame | pd.Series,
    zone: ZoneInfo,
    count_column: str | None = None,
    site: str | None = None,
    day_first: bool | None = None,
) -> Counts:
    """Counts from a DataFrame or Series. `site` picks a column, or rows, from a table of many sites."""
    file = CountsFile(timed(table_from_frame(frame, "counts"), zone, day_first), zone)
    names = (site,) if site else ()
    return file.counts(file.column(count_column, names), (), names)


def _file(site: Site, zone: ZoneInfo) -> "CountsFile":
    """The site's file, parsed once for all the sites that share it, and again when it changes."""
    if site.counts is None:
        raise InputError(f'site "{site.id}" has no counts. Name a file in its settings: counts = "counts.csv"')
    status = site.counts.stat() if site.counts.is_file() else None
    version = status and (status.st_ino, status.st_size, status.st_mtime_ns)
    return _parsed(site.counts, version, zone, site.day_first)


@lru_cache(maxsize=4)
def _parsed(path: Path, version: object, zone: ZoneInfo, day_first: bool | None) -> "CountsFile":
    table = _with_a_row_for_each_slot(read_table(path, (*TIME_NAMES, *COUNT_NAMES, *SITE_NAMES)))
    return CountsFile(timed(table, zone, day_first), zone)


def _with_a_row_for_each_slot(table: Table) -> Table:
    """Traffic reports have a row for each day and a column for each hour."""
    slots = [column for column in table.cells if re.match(r"(?i)\d\d?(?::\d\d| ?[ap]m\b)", column)]
    if len(slots) < 4:
        return table
    kept = list(dict.fromkeys(filter(None, map(table.find, (*MOMENT_NAMES, *DAY_NAMES, *SITE_NAMES, SHEET)))))
    cells = pd.concat(table.cells[kept].assign(time=slot, count=table.text(slot)) for slot in slots)
    return replace(table, cells=cells.iloc[np.arange(len(cells)).reshape(len(slots), -1).T.ravel()])


@dataclass(frozen=True, eq=False)
class CountsFile:
    rows: TimedTable
    zone: ZoneInfo

    @property
    def table(self) -> Table:
        return self.rows.table

    def column(self, chosen: str | None, site_names: Sequence[str]) -> str:
        """The column chosen, else the site's own, else one with a usual name, else the only one with numbers."""
        if not len(self.table):
            raise InputError(f"{self.table.name}: has no rows of counts below its header. Add them")
        if chosen:
            if column := self.table.find(chosen):
                return column
            raise self.table.lacks(f'no "{chosen}" column', "Set count_column to one of them")
        taken = {*self.rows.columns, *map(self.table.find, SITE_NAMES)}
        for column in map(self.table.find, (*site_names, *COUNT_NAMES)):
            if column and column not in self.rows.columns:
                return column
        numeric = [column for column in self.table.cells if column not in taken and holds_numbers(self.table, column)]
        if len(numeric) != 1:
            raise self.table.lacks('no "count" column', 'Name one "count", or choose one with count_column')
        return numeric[0]

    def counts(
        self, column: str, chosen: Sequence[str], site_names: Sequence[str], decimal: str | None = None
    ) -> Counts:
        """The sum of the `chosen` stops' or sensors' rows, else the rows that name the site, else all."""
        first, *others = (self._series(column, rows, decimal) for rows in self._site_rows(chosen, site_names))
        for other in others:
            if other.step != first.step or not first.values.index.isin(other.values.index).any():
                raise InputError(f"{self.table.name}: {listed(chosen)} are not counted at the same times. Choose one")
            first = replace(first, values=(first.values + other.values).reindex(first.values.index))
        return first

    def _series(self, column: str, rows: np.ndarray, decimal: str | None) -> Counts:
        table = Table(self.table.name, self.table.cells[[column]]).rows(rows)
        values = read_numbers(table, column, "ask", decimal)
        table.refuse(values < 0, column, "is negative. Correct it, or leave it blank if it was not measured")
        if np.isnan(values).all():
            raise InputError(f'{table.name}: "{column}" is blank in every row. Choose another with count_column')
        return regular_counts(table, self.rows.times[rows], values, self.zone)

    @cached_property
    def _groups(self) -> dict[str, dict[str, np.ndarray]]:
        """For each column that may name sites, the rows of each name."""
        columns = dict.fromkeys(filter(None, map(self.table.find, (*SITE_NAMES, SHEET))))
        texts = {column: self.table.text(column) for column in columns}
        return {column: text.groupby(text, sort=False).indices for column, text in texts.items()}

    def _rows_named(self, name: str) -> np.ndarray | None:
        for groups in self._groups.values():
            if name in groups:
                return groups[name]
            if alike := [rows for written, rows in groups.items() if key(written) == key(name)]:
                return np.sort(np.concatenate(alike))
        return None

    def _site_rows(self, chosen: Sequence[str], site_names: Sequence[str]) -> list[np.ndarray]:
        if chosen:
            found = [rows for name in chosen if (rows := self._rows_named(name)) is not None]
            if len(found) == len(chosen):
                return found
            raise self._no_rows([name for name in chosen if self._rows_named(name) is None])
        for name in site_names:
            if (rows := self._rows_named(name)) is not None:
                return [rows]
        # What `letout count` writes names sites as the settings do, so another name there is another site.
        counted = site_names and {"site", "pickups", "dropoffs"} <= set(self.table.cells)
        if counted or any(len(groups) > 1 for column, groups in self._groups.items() if column != SHEET):
            raise self._no_rows(site_names[:1])
        return [np.arange(len(self.table))]

    def _no_rows(self, names: Sequence[str]) -> InputError:
        if not self._groups:
            return self.table.lacks('no "site" column', "Add one, or remove count_site")
        column, groups = max(self._groups.items(), key=lambda item: len(item[1]))
        problem = f"has no rows for {listed(names)}" if names else "holds several sites"
        return InputError(
            f'{self.table.name}: {problem}; "{column}" has {listed(groups)}. Choose among them with count_site'
        )
