"""Counts by zone, and posts placed in zones."""

from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.errors import InputError
from letout.core.series import Counts
from letout.readers.counts import COUNT_NAMES, SITE_NAMES, CountsFile
from letout.readers.numbers import read_numbers
from letout.readers.polygons import Zones, zone_key
from letout.readers.posts import TEXT_NAMES, posts_in
from letout.readers.records import Record, read_records
from letout.readers.slots import regular_counts
from letout.readers.tables import Table, read_table, table_from_frame
from letout.readers.timing import TIME_NAMES, timed

ZONE_NAMES = ("zone", "zone id", "PULocationID", "district", *SITE_NAMES)
LONGITUDE_NAMES, LATITUDE_NAMES = ("longitude", "lon", "lng"), ("latitude", "lat")
MAX_CELLS = 20_000_000


def read_zone_counts(path: Path, zone: ZoneInfo, day_first: bool | None = None) -> dict[str, Counts]:
    """From a table with a row for each zone and slot. All the zones' series have the same slots."""
    rows = timed(read_table(path, (*TIME_NAMES, *COUNT_NAMES, *ZONE_NAMES)), zone, day_first)
    table, column = rows.table, CountsFile(rows, zone).column(None, ())
    names = table.text(zone_column := table.require(*ZONE_NAMES))
    table.refuse((names == "").to_numpy(bool), zone_column, "is blank. Name the zone, or remove the row")
    values = read_numbers(table, column, "ask")
    table.refuse(values < 0, column, "is negative. Correct it, or leave it blank if it was not measured")
    spellings, written = pd.factorize(names)
    merged, keys = pd.factorize(np.array([zone_key(name) for name in written], object))
    moments = pd.DataFrame({"wall": rows.times.wall, "offset": np.nan_to_num(rows.times.offset, nan=0.5)})
    # A time comes twice for a zone when the clocks go back.
    moments["pass"] = moments.groupby(["wall", "offset", merged[spellings]]).cumcount()
    slots = moments.groupby(list(moments), sort=False).ngroup().to_numpy()
    # A message about a slot names the last row that has it.
    last = np.zeros(slots.max() + 1, int)
    last[slots] = np.arange(len(slots))
    check_cells(len(last), len(keys))
    matrix = np.full((len(keys), len(last)), np.nan)
    matrix[merged[spellings], slots] = values
    shared, times = Table(table.name, table.cells[[column]]).rows(last), rows.times[last]
    return {key: regular_counts(shared, times, own, zone) for key, own in zip(keys, matrix, strict=True)}


def check_cells(slots: int, zones: int) -> None:
    if slots * zones > MAX_CELLS:
        raise InputError(f"{zones:,} zones over {slots:,} slots make over {MAX_CELLS:,} cells. Use a shorter period")


def read_placed_posts(path: Path, zones: Zones, zone: ZoneInfo, day_first: bool | None = None) -> pd.DataFrame:
    """The `time`, `zone` (its id) and `text` of the posts that lie in a zone. From JSON Lines, or a table."""
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        found = [(post, record) for where, record in read_records(path) for post in posts_in(record, zone, where)]
        table = table_from_frame(pd.DataFrame([_place(record) for _, record in found]), str(path))
        times, texts = np.array([post.created_at for post, _ in found]), [post.text for post, _ in found]
    else:
        table = read_table(path, ("created_at", *TIME_NAMES, *TEXT_NAMES, *ZONE_NAMES))
        if created := table.find("created_at"):
            table = Table(table.name, table.cells.rename(columns={created: "timestamp"}))
        rows = timed(table, zone, day_first)
        table, times = rows.table, rows.times.utc(zone)
        texts = table.text(table.require("text", *TEXT_NAMES)).tolist()
    positions = np.array([zones.positions.get(zone_key(name), -1) for name in table.text(table.find(*ZONE_NAMES))], int)
    columns = [column for names in (LONGITUDE_NAMES, LATITUDE_NAMES) if (column := table.find(*names))]
    if len(columns) == 2:
        degrees = np.column_stack([read_numbers(table, column) for column in columns])
        positions = np.where(positions < 0, zones.locate(degrees), positions)
    if not (positions >= 0).any():
        raise InputError(f"{path}: no post lies in a zone. Give each a zone, or a latitude and longitude")
    posts = {"time": pd.to_datetime(times, utc=True), "zone": np.array(zones.ids)[positions], "text": texts}
    return pd.DataFrame(posts)[positions >= 0]


def _place(record: Record) -> dict[str, str]:
    """X writes a post's place as a GeoJSON point, under `coordinates` or `geo`."""
    point: object = record.get("coordinates") or record.get("geo")
    while isinstance(point, dict):
        point = point.get("coordinates")
    place = dict(zip(("longitude", "latitude"), point, strict=False)) if isinstance(point, list) else {}
    plain = {name: value for name, value in record.items() if isinstance(value, str | int | float)}
    return {name: str(value) for name, value in (place | plain).items()}
