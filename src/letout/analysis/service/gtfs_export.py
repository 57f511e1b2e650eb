"""The agency's feed with the extra trips added."""

import csv
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import IO

from letout.analysis.service.results import Departure
from letout.core.clock import service_day
from letout.readers.gtfs import day_start, read_feed
from letout.readers.gtfs.files import Member, cell_text, feed_files
from letout.store.files import replacing

Row = dict[str, str]
TIMES = ("arrival_time", "departure_time")
# These tie a trip to one vehicle's day, or to a number that the public knows.
NOT_COPIED = {"block_id": "", "trip_short_name": ""}
DATES_HEADER = ["service_id", "date", "exception_type"]


def write_gtfs(path: Path, source: Path, departures: Sequence[Departure]) -> None:
    """Each extra vehicle repeats the regular trip nearest to it in time, on a service that runs for that one date."""
    with feed_files(source) as files, replacing(path) as draft:
        added = _extra_rows(source, files, departures) if departures else {}
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
            for name in sorted({*files, *added}):
                with out.open(name, "w", force_zip64=True) as written:
                    _copy(files.get(name), added.get(name, []), written)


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


def _lines(member: Member) -> Iterator[str]:
    with member.open("rb") as file:
        yield from io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")


def _header(member: Member | None) -> list[str]:
    rows = csv.reader(filter(str.strip, _lines(member)) if member else ())
    return [cell_text(name).lower() for name in next(rows, [])]


def _of_trips(member: Member, trip_ids: set[str]) -> dict[str, list[Row]]:
    header, found = _header(member), defaultdict(list)
    # Parsing only the lines that hold an id is several times quicker on a large feed.
    holds_id = re.compile("|".join(re.escape(trip_id.split('"')[0]) for trip_id in trip_ids)).search
    for cells in csv.reader(filter(holds_id, _lines(member)), skipinitialspace=True):
        row = dict(zip(header, map(cell_text, cells), strict=False))
        if row.get("trip_id") in trip_ids:
            found[row["trip_id"]].append(row)
    return found


def _copy(member: Member | None, more: Sequence[Row], written: IO[bytes]) -> None:
    """The agency's bytes as they are, and then the added rows."""
    block = b""
    if member:
        with member.open("rb") as file:
            for block in iter(partial(file.read, 1 << 20), b""):
                written.write(block)
    if more:
        header, text = _header(member), io.StringIO()
        writer = csv.DictWriter(text, header or DATES_HEADER, extrasaction="ignore", lineterminator="\n")
        if block and not block.endswith(b"\n"):
            text.write("\n")
        if not header:
            writer.writeheader()
        writer.writerows(more)
        written.write(text.getvalue().encode(errors="surrogateescape"))


def _seconds(text: str) -> int:
    return sum(int(part) * size for part, size in zip(text.split(":"), (3600, 60, 1), strict=False))


def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
