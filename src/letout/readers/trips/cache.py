"""Tallies kept in the store, so that a trip file is read again only when it or the site has changed."""

import json
from hashlib import sha256
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from letout.core.settings import Site
from letout.core.settings.places import PlaceSettings, ZoneFile
from letout.readers.trips.coverage import Coverage
from letout.readers.trips.tally import Tally
from letout.store.files import replacing
from letout.store.root import Store

# Tallies of another version are made afresh.
VERSION = 1


class TallyCache:
    """The tallies of one trip file."""

    def __init__(self, store: Store, file: Path, zone: ZoneInfo) -> None:
        self._folder = store.path / "trips" / _digest([str(file.resolve()), file.name])
        self._folder.mkdir(parents=True, exist_ok=True)
        # Taken before the scan, so that a file that grows during it is read again.
        self._stamp, self._zone = _stamp(file), zone
        self.lock = FileLock(self._folder / "lock")

    def get(self, site: Site) -> Tally | None:
        try:
            with pq.ParquetFile(self._path(site)) as saved:
                about = json.loads(saved.schema_arrow.metadata[b"letout"])
                if about["key"] != self._key(site):
                    return None
                table = saved.read(use_threads=False)
        except (OSError, pa.ArrowInvalid):
            return None
        times = pd.to_datetime(table["time"].to_numpy(), utc=True).tz_convert(self._zone)
        trips, ends = pd.Series(table["trips"].to_numpy(), times), table["end"].to_numpy()
        return Tally(
            {end: trips[ends == at] for at, end in enumerate(about["ends"])},
            Coverage([(pd.Timestamp(start), pd.Timestamp(end)) for start, end in about["periods"]], about["by_name"]),
            about["trips"],
            [(end, reason, count) for end, reason, count in about["dropped"]],
            about["fingerprint"],
        )

    def put(self, site: Site, tally: Tally) -> None:
        about = {
            "key": self._key(site),
            "ends": list(tally.counts),
            "periods": [[start.isoformat(), end.isoformat()] for start, end in tally.coverage.periods],
            "by_name": tally.coverage.by_name,
            "trips": tally.trips,
            "dropped": tally.dropped,
            "fingerprint": tally.fingerprint,
        }
        series, none = list(tally.counts.values()), np.zeros(0, np.int64)
        columns = {
            "end": np.repeat(np.arange(len(series)), [len(counts) for counts in series] or 0),
            "time": np.concatenate([none, *(counts.index.as_unit("ns").asi8 for counts in series)]),
            "trips": np.concatenate([none, *series]),
        }
        with replacing(self._path(site)) as draft:
            pq.write_table(pa.table(columns, metadata={"letout": json.dumps(about)}), draft, compression="zstd")

    def _path(self, site: Site) -> Path:
        return self._folder / f"{_digest(site.id)}.parquet"

    def _key(self, site: Site) -> str:
        place = site.model_dump(mode="json", include={*PlaceSettings.model_fields, "day_first"} - {"trips"})
        outlines = [_stamp(file.path) for file in (site.polygon, site.zone_file) if isinstance(file, ZoneFile)]
        return _digest([VERSION, self._stamp, self._zone.key, place, outlines])


def _stamp(path: Path) -> tuple[int, int, int] | None:
    # Copying and unzipping can put back a file's modification time, but not the time of its last change.
    return ((status := path.stat()).st_size, status.st_mtime_ns, status.st_ctime_ns) if path.exists() else None


def _digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
