"""The agency's feed with the extra trips added."""

import csv
import io
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import IO

from letout.analysis.service.results import Departure
from letout.core.clock import service_day
from letout.readers.gtfs import day_start, read_feed
from letout.readers.gtfs.files import Member, feed_files
from letout.store.files import replacing

Row = dict[str, str]
TIMES = ("arrival_time", "departure_time")
# These tie a trip to one vehicle's day, or to a number that the public knows.
NOT_COPIED = {"block_id": "", "trip_short_name": ""}
DATES_HEADER = ["service_id", "date", "exception_type"]


def write_gtfs(path: Path, source: Path, departures: Sequence[Departure]) -> None:
    """Each extra vehicle repeats the regular trip nearest to it in time, on a service that runs for that one date."""
    with (
        feed_files(source) as files,
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as out,
    ):
        added = _extra_rows(source, files, departures)
        for name in sorted({*files, *added}):
            with out.open(name, "w", force_zip64=True) as written:
                if name in added:
                    _append(written, _rows(files[name]) if name in files else iter(()), added[name])
                else:
                    with files[name].open("rb") as original:
                        shutil.copyfileobj(original, written)


def _extra_rows(source: Path, files: dict[str, Member], departures: Sequence[Departure]) -> dict[str, list[Row]]:
    feed = read_feed(source)
    copied = {departure.pattern.trip_id for departure in departures if departure.pattern}
    trips, calls = (_of_trips(files[name], copied) for name in ("trips.txt", "stop_times.txt"))
    taken = {*feed.trips.index, *feed.calendar["service_id"], *feed.exceptions["service_id"]}
    prefix = "letout"
    while any(name.startswith(f"{prefix}-") for name in taken):
        prefix += "+"

    added: dict[str, list[Row]] = defaultdict(list)
    days = set()
    for departure in departures:
        if departure.pattern is None:
            continue
        trip, stops = trips[departure.pattern.trip_id][0], calls[departure.pattern.trip_id]
        sets_out = min(_seconds(stop[key]) for stop in stops for key in TIMES if stop.get(key))
        day = service_day(departure.time.astimezone(feed.zone))
        while (shift := departure.time.timestamp() - day_start(day, feed.zone) - departure.pattern.seconds) < -sets_out:
            day -= timedelta(1)
        days.add(day)
        for _ in range(departure.vehicles or 0):
            name = {"trip_id": f"{prefix}-{day:%Y%m%d}-{len(added['trips.txt']) + 1}"}
            added["trips.txt"].append(trip | NOT_COPIED | name | {"service_id": f"{prefix}-{day:%Y%m%d}"})
            for stop in stops:
                times = {key: _clock(_seconds(stop[key]) + round(shift)) for key in TIMES if stop.get(key)}
                added["stop_times.txt"].append(stop | name | times)
    for day in sorted(days):
        added["calendar_dates.txt"].append(
            dict(zip(DATES_HEADER, (f"{prefix}-{day:%Y%m%d}", f"{day:%Y%m%d}", "1"), strict=True))
        )
    return added


def _rows(member: Member) -> Iterator[list[str]]:
    with member.open("rb") as file:
        text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape", newline="")
        yield from (row for row in csv.reader(text, skipinitialspace=True) if any(row))


def _header(rows: Iterator[list[str]]) -> list[str]:
    return [name.strip().lower() for name in next(rows, [])]


def _of_trips(member: Member, trip_ids: set[str]) -> dict[str, list[Row]]:
    rows = _rows(member)
    header = _header(rows)
    column, found = header.index("trip_id"), defaultdict(list)
    for row in rows:
        if len(row) > column and row[column].strip() in trip_ids:
            found[row[column].strip()].append(dict(zip(header, map(str.strip, row), strict=False)))
    return found


def _append(written: IO[bytes], rows: Iterator[list[str]], more: Iterable[Row]) -> None:
    header = _header(rows) or DATES_HEADER
    with io.TextIOWrapper(written, encoding="utf-8", errors="surrogateescape", newline="") as text:
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)
        writer.writerows([row.get(name, "") for name in header] for row in more)


def _seconds(text: str) -> int:
    return sum(int(part) * size for part, size in zip(text.split(":"), (3600, 60, 1), strict=False))


def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
