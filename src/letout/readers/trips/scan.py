"""A trip file, streamed through DuckDB as arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

import duckdb
import numpy as np
import pyarrow as pa

from letout.core.errors import InputError
from letout.core.settings.places import TripColumns
from letout.readers.headers import key
from letout.readers.polygons import zone_key
from letout.readers.tables import BLANKS, listed
from letout.readers.trips.columns import ENDS, find_columns, named_columns
from letout.readers.trips.formats import Rows, open_rows, quoted
from letout.readers.trips.times import TimeColumn, time_column, written

BATCH_ROWS = 120_000
POLYLINE_SECONDS = 15
# Times outside 1990-2099 come from clocks that were never set.
EARLIEST, LATEST = 631_152_000, 4_102_444_800
UTC = ZoneInfo("UTC")


@dataclass(frozen=True)
class Layout:
    """What the settings say of how trip files are written."""

    zone: ZoneInfo
    columns: TripColumns
    day_first: bool | None = None


@dataclass(frozen=True, eq=False)
class Ends:
    """The pickups or the drop-offs of a batch of trips."""

    seconds: np.ndarray  # since 1970, on the clock of this end
    longitude: np.ndarray  # NaN where there is none
    latitude: np.ndarray
    zone: np.ndarray  # positions in `zone_keys`; -1 where there is none
    zone_keys: list[str]

    @property
    def timed(self) -> np.ndarray:
        return (self.seconds >= EARLIEST) & (self.seconds < LATEST)

    @property
    def at_zero(self) -> np.ndarray:
        return (self.longitude == 0) | (self.latitude == 0)

    @property
    def on_globe(self) -> np.ndarray:
        return (np.abs(self.longitude) <= 180) & (np.abs(self.latitude) <= 90)


@dataclass(frozen=True, eq=False)
class Batch:
    ends: dict[str, Ends]
    paths: pa.Array | None  # lists of [longitude, latitude]


@contextmanager
def open_trips(path: Path, layout: Layout) -> Iterator["TripFile"]:
    config = {
        "preserve_insertion_order": False,
        "memory_limit": "1GB",
        "temp_directory": "",
        "autoinstall_known_extensions": False,
    }
    try:
        with duckdb.connect(config=config) as connection:  # type: ignore[arg-type]
            connection.execute(f"SET TimeZone = {quoted(layout.columns.timezone or layout.zone.key)}")
            connection.execute("SET enable_progress_bar = false; SET streaming_buffer_size = '32MB'")
            yield TripFile(path, open_rows(connection, path, layout.columns), layout)
    except (duckdb.Error, OSError, EOFError) as error:
        raise InputError(f"{path}: cannot be read as trips: {str(error).splitlines()[0]}") from None


class TripFile:
    def __init__(self, path: Path, rows: Rows, layout: Layout) -> None:
        self.path, self._rows, self._layout = path, rows, layout
        self._at = find_columns(rows.headers, layout.columns)
        self.has_paths = "polyline" in self._at
        self.has_points = self._has_points("pickup")
        self.has_zones = "pickup_zone" in self._at
        self._check_columns()
        self._times = {end: self._time(end) for end in ENDS if f"{end}_time" in self._at}
        if self.has_paths and "dropoff" not in self._times:
            start = self._times["pickup"]
            lasted = f"{POLYLINE_SECONDS} * greatest(len(path) - 1, 0)"
            self._times["dropoff"] = TimeColumn(f"{start.seconds} + {lasted}", start.instants)
        self.has_instants = self._times["pickup"].instants
        self.has_clock = self._times["pickup"].has_clock
        self.ends = [end for end in self._times if self._has_points(end) or f"{end}_zone" in self._at]

    def clock(self, end: str) -> ZoneInfo:
        """The zone whose wall clock the seconds of this end count on."""
        if self._times[end].instants:
            return UTC
        return ZoneInfo(self._layout.columns.timezone or self._layout.zone.key)

    def batches(self, points: bool, zones: bool, paths: bool = False) -> Iterator[Batch]:
        """Every trip, in no set order. Only the columns asked for are parsed."""
        fields = {"path": "path"} if paths and self.has_paths else {}
        for end in self.ends:
            fields[f"{end}_seconds"] = f"coalesce({self._times[end].seconds}, 0)"
            if points and self._has_points(end):
                fields |= {f"{end}_{axis}": self._degrees(end, axis) for axis in ("longitude", "latitude")}
            if zones and f"{end}_zone" in self._at:
                fields[f"{end}_zone"] = self._column(f"{end}_zone")
        selected = self._with_paths().select(", ".join(f"{sql} AS {name}" for name, sql in fields.items()))
        for batch in selected.to_arrow_reader(BATCH_ROWS):
            yield Batch({end: _ends(batch, end) for end in self.ends}, batch["path"] if "path" in fields else None)

    def broken_rows(self) -> int:
        """How many rows the scan could not split into fields."""
        return self._rows.broken()

    def check_times(self, trips: int, unread: int) -> None:
        """A few unreadable times are dropped, but most of them mean the wrong column or spelling."""
        if 2 * unread > trips:
            text = f"CAST({self._column('pickup_time')} AS VARCHAR)"
            seconds = f"coalesce({self._times['pickup'].seconds}, 0)"
            bad = self._rows.all.filter(f"trim({text}) <> '' AND {seconds} NOT BETWEEN {EARLIEST} AND {LATEST}")
            if example := bad.select(text).limit(1).fetchall():
                raise InputError(
                    f'{self.path}, {self._header("pickup_time")}: "{example[0][0][:60]}" is not a time from 1990 '
                    "to 2099. Write times as 2016-03-10 19:30:00, or name another column as pickup_time"
                )

    def check_points(self) -> None:
        """For a file in which no trip has a place: blank coordinates are dropped, but others are a mistake."""
        for axis, most in (("longitude", 180), ("latitude", 90)):
            role = f"pickup_{axis}" if f"pickup_{axis}" in self._at else "polyline"
            text = f"CAST({self._column(role)} AS VARCHAR)"
            bad = f"regexp_matches({text}, '[1-9]') AND abs({self._degrees('pickup', axis)}) > {most}"
            if example := self._with_paths().filter(bad).select(text).limit(1).fetchall():
                raise InputError(
                    f'{self.path}, {self._header(role)}: "{example[0][0][:60]}" is not a {axis}. '
                    "Write coordinates in degrees, such as -73.9754"
                )

    def _with_paths(self) -> duckdb.DuckDBPyRelation:
        if not self.has_paths:
            return self._rows.all
        return self._rows.all.select(f"*, TRY_CAST({self._column('polyline')} AS DOUBLE[][]) AS path")

    def _header(self, role: str) -> str:
        return self._rows.headers[self._at[role]].strip()

    def _check_columns(self) -> None:
        headers = self._rows.headers
        for header in named_columns(self._layout.columns).values():
            if key(header) not in map(key, headers):
                raise InputError(f'{self.path}: has no column "{header}". Its columns are {listed(headers, 30)}')
        if "pickup_time" not in self._at and key("time_period_start") in map(key, headers):
            raise InputError(f"{self.path}: is a TIDES table, which is counted already. Name it as a site's counts")
        if "pickup_time" not in self._at:
            missing = "pickup_time"
        elif not (self.has_points or self.has_zones):
            missing = "pickup_longitude and pickup_latitude, or pickup_zone"
        else:
            return
        raise InputError(
            f"{self.path}: found no column for {missing}, among {listed(headers, 30)}. "
            f"Name yours in the site's trip_columns, or with --column {missing.split()[0]}=HEADER"
        )

    def _has_points(self, end: str) -> bool:
        return self.has_paths or {f"{end}_longitude", f"{end}_latitude"} <= self._at.keys()

    def _column(self, role: str) -> str:
        return f"c{self._at[role]}"

    def _time(self, end: str) -> TimeColumn:
        column = self._column(f"{end}_time")
        day = next((role for role in (f"{end}_date", "pickup_date") if role in self._at), None)
        if day and any(":" in text[:3] for text in written(self._rows, column)[:1]):
            column = f"concat(regexp_replace(CAST({self._column(day)} AS VARCHAR), '[ T]00:00.*', ''), ' ', {column})"
        return time_column(self._rows, column, self._layout.day_first, f"{self.path}, {self._header(f'{end}_time')}")

    def _degrees(self, end: str, axis: str) -> str:
        if f"{end}_{axis}" not in self._at:
            return f"coalesce(path[{1 if end == 'pickup' else -1}][{1 if axis == 'longitude' else 2}], 'NaN')"
        column = self._column(f"{end}_{axis}")
        retyped = f"translate(CAST({column} AS VARCHAR), ',−\u00a0', '.-')"
        return f"coalesce(TRY_CAST({column} AS DOUBLE), TRY_CAST({retyped} AS DOUBLE), 'NaN')"


def _ends(batch: pa.RecordBatch, end: str) -> Ends:
    def degrees(name: str) -> np.ndarray:
        return batch[name].to_numpy() if name in batch.column_names else np.broadcast_to(np.nan, len(batch))

    codes: dict[str, int] = {}
    zone = np.broadcast_to(-1, len(batch))
    if f"{end}_zone" in batch.column_names:
        encoded = batch[f"{end}_zone"].dictionary_encode(null_encoding="encode")
        names = ["" if value is None else zone_key(value) for value in encoded.dictionary.to_pylist()]
        known = [-1 if name in BLANKS else codes.setdefault(name, len(codes)) for name in names]
        zone = np.array(known, int)[encoded.indices.to_numpy()]
    seconds = batch[f"{end}_seconds"].to_numpy()
    return Ends(seconds, degrees(f"{end}_longitude"), degrees(f"{end}_latitude"), zone, list(codes))
