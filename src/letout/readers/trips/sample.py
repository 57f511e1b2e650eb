"""Trip files as a sample that fits in memory, beside exact totals by time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from letout.core.errors import InputError
from letout.core.progress import tracked
from letout.core.settings import Site
from letout.readers.trips.columns import ENDS
from letout.readers.trips.coverage import Period, file_coverage, within
from letout.readers.trips.places import Matcher, Place, place_in
from letout.readers.trips.scan import Batch, Layout, TripFile, open_trips
from letout.readers.trips.times import to_instants

GRAIN = pd.Timedelta(minutes=15)
SAMPLE_TRIPS = 1_000_000
LEAST_FOR_A_SITE = 20_000


class Drawn:
    """The trips with the lowest hashes: a fair sample that does not depend on their order."""

    def __init__(self, most: int) -> None:
        self.offered, self._most = 0, most
        self._parts: list[pd.DataFrame] = []
        self._bar = np.uint64(2**64 - 1)

    def add(self, trips: pd.DataFrame, stands_for: int | None = None) -> None:
        self.offered += len(trips) if stands_for is None else stands_for
        self._parts.append(trips[trips["draw"] <= self._bar])
        if sum(map(len, self._parts)) > 1.5 * self._most:
            self._parts = [self.trips()]
            self._bar = self._parts[0]["draw"].max()

    def trips(self) -> pd.DataFrame:
        """Each with its `weight`: how many trips it stands for."""
        kept = pd.concat(self._parts, ignore_index=True).sort_values("draw").head(self._most)
        return kept.assign(weight=self.offered / max(len(kept), 1))


@dataclass
class TripSample:
    """Trips have a time, longitude, latitude and zone for each end. Times are on the local wall clock, to GRAIN."""

    everywhere: Drawn
    at_sites: dict[str, Drawn] = field(default_factory=dict)  # with the flags from_site and to_site
    pickups: list[pd.Series] = field(default_factory=list)  # all of each file's, by time
    periods: list[Period] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    has_paths: bool = True
    has_instants: bool = False  # rather than only readings of a wall clock
    notes: list[str] = field(default_factory=list)


def sample_trips(paths: Sequence[Path], layout: Layout, sites: Sequence[Site], most: int = SAMPLE_TRIPS) -> TripSample:
    sample = TripSample(Drawn(most))
    seen: dict[int, Path] = {}
    for path in tracked(paths, "Reading trips"):
        with open_trips(path, layout) as file:
            _add_file(sample, file, layout.zone, sites, most, seen)
    if not sample.files:
        raise InputError(f"{paths[0]}: holds no trips with a time and a location")
    return sample


def _add_file(
    sample: TripSample, file: TripFile, zone: ZoneInfo, sites: Sequence[Site], most: int, seen: dict[int, Path]
) -> None:
    places: dict[str, Place] = {}
    for site in sites:
        try:
            places[site.id] = place_in(file, site)
        except InputError as error:
            sample.notes.append(str(error))
    each = max(LEAST_FOR_A_SITE, most // max(len(sites), 1))
    everywhere, at_sites = Drawn(most), {name: Drawn(each) for name in places}
    matcher, steps = Matcher(list(places.values())), Counter[int]()
    total = untimed = checksum = 0
    for batch in file.batches(points=True, zones=True):
        trips, usable = _frame(batch)
        total, untimed = total + len(trips), untimed + int((~batch.ends["pickup"].timed).sum())
        checksum += int((trips["draw"].to_numpy()[usable] >> 24).sum())
        steps.update(trips["pickup_time"][usable].value_counts().to_dict())
        everywhere.add(trips[usable])
        hits = {end: dict(matcher.matches(ends)) for end, ends in batch.ends.items()}
        for at, drawn in enumerate(at_sites.values()):
            leaving, coming = (hits.get(end, {}).get(at, np.zeros(0, int)) for end in ENDS)
            rows = np.union1d(leaving, coming)
            rows = rows[usable[rows]]
            drawn.add(trips.iloc[rows].assign(from_site=np.isin(rows, leaving), to_site=np.isin(rows, coming)))
    file.check_times(total, untimed)
    if file.has_points and not steps:
        file.check_points()
    if steps and seen.setdefault(checksum, file.path) != file.path:
        sample.notes.append(f"{file.path.name} was left out: it has the same trips as {seen[checksum].name}")
        return
    pickups = pd.Series(list(steps.values()), _on_wall(np.array(list(steps)), file.clock("pickup"), zone)).sort_index()
    periods = file_coverage(file.path.name, pickups, GRAIN).periods
    pickups = pickups[within(pickups.index, periods)]
    if lost := total + file.broken_rows() - int(pickups.sum()):
        sample.notes.append(f"{file.path.name}: {lost:,} left out for no time, no location or a stray date")
    if not periods:
        return

    def merge(drawn: Drawn, into: Drawn) -> None:
        trips = drawn.trips()
        for end in ENDS:
            clock = file.clock(end if end in file.ends else "pickup")
            trips[f"{end}_time"] = _on_wall(trips[f"{end}_time"].to_numpy(), clock, zone)
        trips = trips[within(pd.DatetimeIndex(trips["pickup_time"]), periods)]
        into.add(trips, round(trips["weight"].sum()))

    merge(everywhere, sample.everywhere)
    for name, drawn in at_sites.items():
        merge(drawn, sample.at_sites.setdefault(name, Drawn(each)))
    sample.pickups.append(pickups)
    sample.periods += periods
    sample.files.append(file.path)
    sample.has_paths &= file.has_paths
    sample.has_instants |= file.has_instants


def _frame(batch: Batch) -> tuple[pd.DataFrame, np.ndarray]:
    """The batch's trips, with times in steps of GRAIN; and which have a start time and a location."""
    columns, located = {}, False
    for end in ENDS:
        ends, recorded = batch.ends.get(end, batch.ends["pickup"]), end in batch.ends
        placed = ends.on_globe & ~ends.at_zero & recorded
        columns[f"{end}_time"] = np.where(ends.timed & recorded, ends.seconds, 0)
        columns[f"{end}_longitude"] = np.where(placed, ends.longitude, np.nan).round(6)
        columns[f"{end}_latitude"] = np.where(placed, ends.latitude, np.nan).round(6)
        columns[f"{end}_zone"] = pd.Categorical.from_codes(np.where(recorded, ends.zone, -1), ends.zone_keys)
        located = located | placed | (ends.zone >= 0) & recorded
    trips = pd.DataFrame(columns)
    trips["draw"] = pd.util.hash_pandas_object(trips, index=False)
    for end in ENDS:
        trips[f"{end}_time"] //= int(GRAIN.total_seconds())
        # pandas joins columns that are all null cell by cell, so no zone is "".
        zones = trips[f"{end}_zone"].cat
        trips[f"{end}_zone"] = pd.Series(np.array([*zones.categories, ""], object)[zones.codes], dtype=object)
    return trips, batch.ends["pickup"].timed & located


def _on_wall(steps: np.ndarray, clock: ZoneInfo, zone: ZoneInfo) -> pd.DatetimeIndex:
    codes, distinct = pd.factorize(steps)
    wall = pd.to_datetime(distinct.astype(np.int64) * GRAIN.value)
    return to_instants(wall, clock, zone).tz_localize(None).where(distinct > 0)[codes]


def trajectories(paths: Sequence[Path], layout: Layout) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of all the points of all the trips, in degrees, and for each the number of its trip."""
    for path in paths:
        with open_trips(path, layout) as file:
            for batch in file.batches(points=False, zones=False, paths=True):
                points = pc.list_flatten(batch.paths)
                whole = pc.fill_null(pc.equal(pc.list_value_length(points), 2), False)
                degrees = pc.list_flatten(points.filter(whole)).to_numpy(zero_copy_only=False)
                yield degrees.reshape(-1, 2), pc.list_parent_indices(batch.paths).filter(whole).to_numpy()
