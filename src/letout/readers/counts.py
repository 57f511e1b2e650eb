"""A site's counts: from a file of its own, or from one with a column or rows for each site."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.errors import InputError
from letout.core.series import Counts
from letout.core.settings import Site
from letout.core.settings.tables import TableSettings
from letout.readers.formats import SHEET
from letout.readers.headers import key, keys
from letout.readers.layouts import with_a_row_for_each_slot
from letout.readers.numbers import holds_numbers, read_numbers
from letout.readers.slots import RepeatedTimeError, regular_counts
from letout.readers.tables import Table, listed, read_table, table_from_frame
from letout.readers.times import SlotEnds, Times
from letout.readers.timing import TIME_NAMES, TimedTable, timed

COUNT_NAMES = (
    *("count", "counts", "demand", "pickups", "total_entries", "entries", "boardings", "ridership", "riders", "rides"),
    *("passengers", "pedestrians", "footfall", "visitors", "people", "trips", "volume", "hourly counts", "total count"),
    *("value", "y", "anzahl", "total volume"),
)
SITE_NAMES = (
    *("site", "site id", "site name", "stop_id", "stop", "stop name", "station", "station id", "station name"),
    *("sensor", "sensor id", "sensor name", "counter", "location", "location id", "location name", "zone", "zone id"),
    *("unique_id", "station complex", "station complex id"),
)


def read_counts(site: Site, zone: ZoneInfo) -> Counts:
    return _file(site, zone).counts(site, (site.id, site.name))


def count_columns(site: Site, zone: ZoneInfo) -> list[str]:
    """The columns that the site's counts are read from."""
    return _file(site, zone).columns(site, (site.id, site.name))


def counts_from_frame(frame: pd.DataFrame | pd.Series, zone: ZoneInfo, site: Site | None = None) -> Counts:
    settings, table = site or TableSettings(), with_a_row_for_each_slot(table_from_frame(frame, "counts"))
    return CountsFile(timed(table, zone, settings.day_first), zone).counts(
        settings, (site.id, site.name) if site else ()
    )


def _file(site: Site, zone: ZoneInfo) -> "CountsFile":
    """The site's file, parsed once for all the sites that share it, and again when it changes."""
    if site.counts is None:
        raise InputError(f'site "{site.id}" has no counts. Name a file in its settings: counts = "counts.csv"')
    status = site.counts.stat() if site.counts.is_file() else None
    version = status and (status.st_ino, status.st_size, status.st_mtime_ns)
    return _parsed(site.counts, version, zone, site.day_first)


@lru_cache(maxsize=4)
def _parsed(path: Path, version: object, zone: ZoneInfo, day_first: bool | None) -> "CountsFile":
    table = with_a_row_for_each_slot(read_table(path, (*TIME_NAMES, *COUNT_NAMES, *SITE_NAMES)))
    return CountsFile(timed(table, zone, day_first), zone)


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
        own = (f"{a} {b}" for site in site_names for name in COUNT_NAMES for a, b in ((site, name), (name, site)))
        for name in chain(site_names, own, COUNT_NAMES):
            if (column := self.table.find(name)) and column not in self.rows.columns:
                return self._unrivalled(column, name)
        numeric = [column for column in self.table.cells if column not in taken and holds_numbers(self.table, column)]
        if len(numeric) != 1:
            raise self.table.lacks('no "count" column', 'Name one "count", or choose one with count_column')
        return numeric[0]

    def columns(self, settings: TableSettings, site_names: Sequence[str]) -> list[str]:
        return self._columns_named(settings) or [self.column(settings.count_column, site_names)]

    def counts(self, settings: TableSettings, site_names: Sequence[str]) -> Counts:
        """The sum of the chosen stops or sensors, else the rows that name the site, else all."""
        columns, chosen = self.columns(settings, site_names), settings.count_site
        groups = self._site_rows(() if self._columns_named(settings) else chosen, site_names)
        first, *others = (self._series(column, rows, settings) for column in columns for rows in groups)
        for other in others:
            if other.step != first.step or not first.values.index.isin(other.values.index).any():
                raise InputError(f"{self.table.name}: {listed(chosen)} are not counted at the same times. Choose one")
            first = replace(first, values=(first.values + other.values).reindex(first.values.index))
        return first

    def _columns_named(self, settings: TableSettings) -> list[str]:
        """The columns of `count_site`, in a file with a column for each site."""
        found = list(filter(None, map(self.table.find, settings.count_site)))
        return found if len(found) == len(settings.count_site) and not settings.count_column else []

    def _unrivalled(self, column: str, name: str) -> str:
        """Neither "Entries (north)" beside "Entries (south)", nor one of two that are both "Entries"."""
        twins = [other for other in self.table.cells if other != column and keys(other)[1] == key(name)]
        if twins and (key(column) != key(name) or any("(column " in twin for twin in twins)):
            raise InputError(f"{self.table.name}: has counts in {listed([column, *twins])}. Choose with count_column")
        return column

    def _series(self, column: str, rows: np.ndarray, settings: TableSettings) -> Counts:
        table, times = self.table.only(column).rows(rows), self.rows.times[rows]
        values = read_numbers(table, column, "ask", settings.decimal)
        table.refuse(values < 0, column, "is negative. Correct it, or leave it blank if it was not measured")
        if np.isnan(values).all():
            raise InputError(f'{table.name}: "{column}" is blank in every row. Choose another with count_column')
        if settings.time_marks:
            times = (SlotEnds if settings.time_marks == "end" else Times)(**vars(times))
        if settings.add_rows:
            slots = pd.factorize(times.wall.astype(int) + 1j * np.nan_to_num(times.offset))[0]
            firsts = np.unique(slots, return_index=True)[1]
            table, times = table.rows(firsts), times[firsts]
            values = pd.Series(values).groupby(slots).sum(min_count=1).to_numpy()
        try:
            return regular_counts(table, times, values, self.zone)
        except RepeatedTimeError as error:
            raise InputError(f"{error} with add_rows = true. If they are for other sites, set count_site") from None

    @cached_property
    def _groups(self) -> dict[str, dict[str, np.ndarray]]:
        """For each column that names sites, the rows of each name."""
        return self._grouped(filter(None, map(self.table.find, (*SITE_NAMES, SHEET))))

    @cached_property
    def _other_groups(self) -> dict[str, dict[str, np.ndarray]]:
        """Where each time has several rows, any column of words may tell them apart."""
        if 1.5 * len(pd.unique(self.rows.times.wall)) > len(self.table):
            return {}
        others = (column for column in self.table.cells if column not in (*self._groups, *self.rows.columns))
        return self._grouped(column for column in others if not holds_numbers(self.table, column))

    def _grouped(self, columns: Iterable[str]) -> dict[str, dict[str, np.ndarray]]:
        texts = {column: _unmerged(self.table.text(column)) for column in columns}
        return {column: text.groupby(text.array, sort=False).indices for column, text in texts.items()}

    def _rows_named(self, name: str) -> np.ndarray | None:
        rows = _rows_in(self._groups, name)
        return _rows_in(self._other_groups, name) if rows is None else rows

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
        if not (columns := self._groups or self._other_groups):
            return self.table.lacks('no "site" column', "Add one, or remove count_site")
        column, groups = max(columns.items(), key=lambda item: len(item[1]))
        problem = f"has no rows for {listed(names)}" if names else "holds several sites"
        return InputError(
            f'{self.table.name}: {problem}; "{column}" has {listed(groups)}. Choose among them with count_site'
        )


def _unmerged(names: pd.Series) -> pd.Series:
    """Merged cells give a name only in the first of its rows."""
    blank = (names == "").to_numpy(bool)
    if not blank.any() or blank[0] or (~blank[1:] & ~blank[:-1]).any():
        return names
    return names.mask(blank).ffill()


def _rows_in(columns: dict[str, dict[str, np.ndarray]], name: str) -> np.ndarray | None:
    for groups in columns.values():
        if name in groups:
            return groups[name]
        if alike := [rows for written, rows in groups.items() if key(written) == key(name)]:
            return np.sort(np.concatenate(alike))
    return None
