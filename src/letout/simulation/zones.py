"""A simulated town of square zones, whose sudden crowds are spoken of in posts."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from scipy.ndimage import gaussian_filter

from letout.core.geography import Plane
from letout.readers.polygons import Zones
from letout.store.files import write_text
from letout.store.tables import write_csv

ZONE_M = 800
CROWD_TALK = (
    *("Huge crowd pouring out of the show", "The concert just ended and the street is packed"),
    *(
        "Game over, thousands of fans heading home",
        "Encore finished, long queue for cabs",
        "Packed gig letting out now",
    ),
)
SMALL_TALK = (
    *("Best coffee I have had all week", "Walking the dog round the park", "Trying the new noodle place"),
    *("Working late on a report again", "What a lovely sky", "Finished a good book", "Need a haircut soon"),
)
ENDINGS = ("", "!", " tonight", ", honestly", " over here", " lol")


@dataclass(frozen=True, eq=False)
class ZonedTown:
    zones: Zones
    counts: pd.DataFrame  # a row for each half hour, a column for each zone
    posts: pd.DataFrame  # time, zone, text

    def write(self, folder: Path, unmeasured: tuple[str, ...] = ()) -> None:
        """Write counts.csv, zones.geojson and posts.csv."""
        rows = self.counts.drop(columns=list(unmeasured)).melt(var_name="zone", value_name="count", ignore_index=False)
        write_csv(folder / "counts.csv", rows.reset_index())
        write_csv(folder / "posts.csv", self.posts)
        features = [
            {"type": "Feature", "properties": {"id": zone, "name": name}, "geometry": shape.__geo_interface__}
            for zone, name, shape in zip(self.zones.ids, self.zones.names, self.zones.shapes, strict=True)
        ]
        write_text(folder / "zones.geojson", json.dumps({"type": "FeatureCollection", "features": features}))


def simulate_zones(seed: int = 0, side: int = 6, days: int = 56) -> ZonedTown:
    """Every zone has a crowd about twice a week, which nothing but posts foretells. Most posts are small talk."""
    random = np.random.default_rng(seed)
    slots = pd.date_range("2025-01-06", periods=48 * days, freq="30min", tz="America/New_York", name="time")
    hours, count = (slots.hour + slots.minute / 60).to_numpy()[:, None], side * side

    def smooth(shape: tuple[int, ...], widths: tuple[float, ...]) -> np.ndarray:
        field = gaussian_filter(random.normal(size=shape), widths)
        return ((field - field.mean()) / field.std()).reshape(*shape[:-2], count)

    levels = 30 * np.exp(0.4 * smooth((side, side), (1.5, 1.5)) + random.normal(0, 0.1, count))
    day = 1 + 0.6 * np.cos((hours - 17 - 2 * smooth((side, side), (2, 2))) * np.pi / 12)
    expected = levels * day * np.exp(0.15 * smooth((len(slots), side, side), (4, 1.2, 1.2)))
    crowds = (random.random(expected.shape) < 0.025) * (hours >= 18) * random.uniform(60, 240, expected.shape)
    expected += 0.3 * crowds + 0.5 * np.roll(crowds, 1, axis=0) + 0.2 * np.roll(crowds, 2, axis=0)
    ids = tuple(str(number) for number in range(1, count + 1))
    posts = []
    for phrases, rates in ((CROWD_TALK, crowds / 40), (SMALL_TALK, np.broadcast_to(0.15 * day, expected.shape))):
        slot, zone = np.divmod(np.repeat(np.arange(expected.size), random.poisson(rates).ravel()), count)
        texts = np.char.add(random.choice(phrases, len(slot)), random.choice(ENDINGS, len(slot)))
        times = slots[slot] + pd.to_timedelta(random.integers(1800, size=len(slot)), unit="s")
        posts.append(pd.DataFrame({"time": times, "zone": np.array(ids)[zone], "text": texts}))
    east, north = np.array(np.divmod(np.arange(count), side)) * ZONE_M
    squares = shapely.transform(shapely.box(east, north, east + ZONE_M, north + ZONE_M), Plane(-74.0, 40.7).degrees)
    return ZonedTown(
        Zones(ids, tuple(f"Square {zone}" for zone in ids), squares),
        pd.DataFrame(random.poisson(expected), slots, list(ids), float),
        pd.concat(posts).sort_values("time", ignore_index=True),
    )
