"""One pass over one trip file, for all the sites that it is counted for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.series import DAY
from letout.readers.trips.coverage import Coverage, file_coverage, within
from letout.readers.trips.places import Area, Matcher, Place
from letout.readers.trips.scan import Ends, TripFile
from letout.readers.trips.times import to_instants

NO_TIME, AT_ZERO, NO_PLACE = "no readable time", "0,0 coordinates", "no location"


@dataclass(frozen=True, eq=False)
class Tally:
    """What one file holds for one site."""

    counts: dict[str, pd.Series]  # for each end that the file records: trips by instant, in steps of a few minutes
    coverage: Coverage
    trips: int  # in the whole file, as are the next two
    dropped: list[tuple[str, str, int]]  # end, reason, trips
    fingerprint: str  # the same for the same trips, in any order or format


class _Histogram:
    """Counts whole numbers, in memory that grows with how many differ."""

    def __init__(self) -> None:
        self._values: np.ndarray = np.zeros(0, np.int32)
        self._counts: np.ndarray = np.zeros(0)
        self._waiting: list[np.ndarray] = []
        self._size = 0

    def add(self, values: np.ndarray) -> None:
        self._waiting.append(values)
        self._size += len(values)
        if self._size > 50_000 + 4 * len(self._values):
            self.totals()

    def totals(self) -> tuple[np.ndarray, np.ndarray]:
        values, counts = np.unique(np.concatenate([self._values[:0], *self._waiting]), return_counts=True)
        self._values, merged = np.unique(np.concatenate([self._values, values]), return_inverse=True)
        self._counts = np.bincount(merged, np.concatenate([self._counts, counts]))
        self._waiting, self._size = [], 0
        return self._values, self._counts.astype(np.int64)


class _EndCounter:
    """The pickups or the drop-offs of a file, for places of one kind: all areas, or all zones."""

    def __init__(self, places: Sequence[Place], grain: pd.Timedelta) -> None:
        self.dropped: Counter[str] = Counter()
        self.anywhere, self.by_place = _Histogram(), [_Histogram() for _ in places]
        self.checksum = 0
        self._matcher, self.by_point = Matcher(places), isinstance(places[0], Area)
        self._seconds = int(grain.total_seconds())

    def add(self, ends: Ends) -> None:
        timed = ends.timed
        usable = timed & (ends.on_globe if self.by_point else ends.zone >= 0)
        timed_count, placed_count = np.count_nonzero(timed), np.count_nonzero(usable)
        if self.by_point:
            usable &= ~ends.at_zero
        self.dropped[NO_TIME] += len(timed) - int(timed_count)
        self.dropped[NO_PLACE] += int(timed_count - placed_count)
        self.dropped[AT_ZERO] += int(placed_count - np.count_nonzero(usable))
        steps = (ends.seconds // self._seconds).astype(np.int32)
        self.anywhere.add(steps[usable])
        self.checksum += int(ends.seconds.sum(where=timed)) + self._place_checksum(ends, usable)
        for at, rows in self._matcher.matches(ends):
            self.by_place[at].add(steps[rows[usable[rows]]])

    def _place_checksum(self, ends: Ends, usable: np.ndarray) -> int:
        if self.by_point:
            return int(((ends.longitude + ends.latitude)[usable] * 1e5 + 0.123).astype(np.int64).sum())
        return int(np.array([crc32(key.encode()) for key in ends.zone_keys], np.int64)[ends.zone[usable]].sum())


def tally_file(file: TripFile, places: Sequence[Place], zone: ZoneInfo, grain: pd.Timedelta) -> list[Tally]:
    kinds: dict[bool, list[int]] = {}
    for at, place in enumerate(places):
        kinds.setdefault(isinstance(place, Area), []).append(at)
    counters = {
        kind: {end: _EndCounter([places[at] for at in members], grain) for end in file.ends}
        for kind, members in kinds.items()
    }
    trips = 0
    for batch in file.batches(points=True in kinds, zones=False in kinds):
        trips += len(batch.ends["pickup"].seconds)
        for by_end in counters.values():
            for end, counter in by_end.items():
                counter.add(batch.ends[end])
    tallies: dict[int, Tally] = {}
    for kind, members in kinds.items():
        tallies.update(zip(members, _tallies(file, counters[kind], trips, zone, grain), strict=True))
    return [tallies[at] for at in range(len(places))]


def _tallies(
    file: TripFile, counters: dict[str, _EndCounter], trips: int, zone: ZoneInfo, grain: pd.Timedelta
) -> list[Tally]:
    file.check_times(trips, counters["pickup"].dropped[NO_TIME])
    broken = file.broken_rows()
    if counters["pickup"].by_point and not len(counters["pickup"].anywhere.totals()[0]):
        file.check_points()
    dropped = [("both", "broken row", broken)]
    coverage = Coverage([])
    counts: list[dict[str, pd.Series]] = [{} for _ in counters["pickup"].by_place]
    for end, counter in counters.items():
        dropped += [(end, reason, count) for reason, count in counter.dropped.items()]
        steps, anywhere = counter.anywhere.totals()
        if not len(steps):
            continue
        wall = pd.to_datetime(steps.astype(np.int64) * grain.value)
        first, second = (to_instants(wall, file.clock(end), zone, summer) for summer in (True, False))
        local = first.tz_localize(None)
        if not coverage.periods:
            coverage = file_coverage(file.path.name, pd.Series(anywhere, local).sort_index(), grain)
        # A trip that began in the file's last minutes ends after them.
        covered = within(local, [(start, stop + DAY * int(end == "dropoff")) for start, stop in coverage.periods])
        outside = "outside the file's month" if coverage.by_name else "far from the file's other dates"
        dropped.append((end, outside, int(anywhere[~covered].sum())))
        instants, repeated = first.append(second), first != second
        for by_end, histogram in zip(counts, counter.by_place, strict=True):
            own, found = histogram.totals()
            here = np.bincount(np.searchsorted(steps, own), found, len(steps)).astype(np.int64) * covered
            # A wall clock cannot tell apart the two passes of autumn's repeated hour, so they share its trips.
            later = here // 2 * repeated
            shared = np.concatenate([here - later, later])
            by_end[end] = pd.Series(shared[shared > 0], instants[shared > 0])
    fingerprint = "-".join(str(counter.checksum) for counter in counters.values())
    return [
        Tally(by_end, coverage, trips + broken, [row for row in dropped if row[2]], fingerprint) for by_end in counts
    ]
