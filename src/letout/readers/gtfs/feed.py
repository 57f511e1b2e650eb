"""A feed's tables, checked and kept for the other sites that use it."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.clock import zone_named
from letout.core.errors import InputError
from letout.readers.gtfs.files import Member, Table, feed_files

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
REQUIRED_FILES = ("stops.txt", "agency.txt", "routes.txt", "trips.txt", "stop_times.txt")
NOT_AVAILABLE = "1"  # of pickup_type and drop_off_type


@dataclass(frozen=True, eq=False)
class Feed:
    """Dates are numbers such as 20250612, and times are seconds into a service day."""

    path: Path
    zone: ZoneInfo
    stops: pd.DataFrame
    trips: pd.DataFrame  # indexed by trip_id, with its route's names
    stop_times: pd.DataFrame  # trip_id, stop_id, sequence, arrival, departure, boards, alights
    frequencies: pd.DataFrame  # trip_id, start, end, headway
    calendar: pd.DataFrame  # service_id, start, end, and a flag for each weekday
    exceptions: pd.DataFrame  # service_id, date, added
    valid: tuple[float, float]  # what feed_info.txt says; infinite where it is silent


def read_feed(path: Path) -> Feed:
    files = sorted(path.glob("*.*")) if path.is_dir() else [path] if path.exists() else []
    return _read_feed(path, tuple((file.stat().st_mtime_ns, file.stat().st_size) for file in files))


@lru_cache(maxsize=4)
def _read_feed(path: Path, _version: tuple[tuple[int, int], ...]) -> Feed:
    with feed_files(path) as files:
        for name in REQUIRED_FILES:
            if name not in files:
                raise InputError(f"{path} has no {name}, so it is not a whole GTFS feed. Download it again")
        if "calendar.txt" not in files and "calendar_dates.txt" not in files:
            raise InputError(f"{path} has neither calendar.txt nor calendar_dates.txt. Download the feed again")
        trips = _trips(path, files)
        return Feed(
            path,
            _zone(path, files),
            Table(path, files, "stops.txt", ["stop_id"], ["stop_name", "stop_code", "parent_station"]).text(),
            trips,
            _stop_times(path, files, trips.index),
            _frequencies(path, files, trips.index),
            _calendar(path, files),
            _exceptions(path, files),
            _valid(path, files),
        )


def _zone(path: Path, files: dict[str, Member]) -> ZoneInfo:
    agencies = Table(path, files, "agency.txt", ["agency_timezone"])
    try:
        return zone_named(next(iter(agencies.rows["agency_timezone"]), ""))
    except InputError as error:
        raise InputError(f"{agencies.where}: {error}") from None


def _trips(path: Path, files: dict[str, Member]) -> pd.DataFrame:
    routes = Table(path, files, "routes.txt", ["route_id"], ["route_short_name", "route_long_name"]).text()
    trips = Table(path, files, "trips.txt", ["trip_id", "route_id", "service_id"], ["direction_id", "trip_headsign"])
    named = trips.text().merge(routes, on="route_id", how="left").drop_duplicates("trip_id")
    return named.where(named.notna(), "").set_index("trip_id")


def _stop_times(path: Path, files: dict[str, Member], trip_ids: pd.Index) -> pd.DataFrame:
    required = ["trip_id", "stop_id", "stop_sequence", "departure_time"]
    table = Table(path, files, "stop_times.txt", required, ["arrival_time", "pickup_type", "drop_off_type"])
    _require_trips(table, trip_ids)
    return table.rows[["trip_id", "stop_id"]].assign(
        sequence=table.numbers("stop_sequence").astype(np.int32),
        arrival=table.seconds("arrival_time", blank=True).astype(np.float32),
        departure=table.seconds("departure_time", blank=True).astype(np.float32),
        boards=table.rows["pickup_type"] != NOT_AVAILABLE,
        alights=table.rows["drop_off_type"] != NOT_AVAILABLE,
    )


def _require_trips(table: Table, trip_ids: pd.Index) -> None:
    if (unknown := ~table.rows["trip_id"].isin(trip_ids)).any():
        row = unknown.idxmax()
        trip = table.rows["trip_id"][row]
        raise InputError(f'{table.where}, row {row + 2}: trip "{trip}" is not in trips.txt. Add it, or drop the row')


def _frequencies(path: Path, files: dict[str, Member], trip_ids: pd.Index) -> pd.DataFrame:
    table = Table(path, files, "frequencies.txt", ["trip_id", "start_time", "end_time", "headway_secs"])
    _require_trips(table, trip_ids)
    return table.text()[["trip_id"]].assign(
        start=table.seconds("start_time"), end=table.seconds("end_time"), headway=table.numbers("headway_secs", least=1)
    )


def _calendar(path: Path, files: dict[str, Member]) -> pd.DataFrame:
    table = Table(path, files, "calendar.txt", ["service_id", "start_date", "end_date", *WEEKDAYS])
    runs = {weekday: table.numbers(weekday, most=1) == 1 for weekday in WEEKDAYS}
    return table.text()[["service_id"]].assign(start=table.dates("start_date"), end=table.dates("end_date"), **runs)


def _exceptions(path: Path, files: dict[str, Member]) -> pd.DataFrame:
    table = Table(path, files, "calendar_dates.txt", ["service_id", "date", "exception_type"])
    added = table.numbers("exception_type", least=1, most=2) == 1
    return table.text()[["service_id"]].assign(date=table.dates("date"), added=added)


def _valid(path: Path, files: dict[str, Member]) -> tuple[float, float]:
    table = Table(path, files, "feed_info.txt", [], ["feed_start_date", "feed_end_date"])
    start, end = (table.dates(column, blank=True).dropna() for column in ("feed_start_date", "feed_end_date"))
    return min(start, default=-np.inf), max(end, default=np.inf)
