"""Clusters of pickups and of drop-offs for each hour of the week, and how hot each is."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from letout.analysis.patterns.comparison import Method, compare_methods
from letout.analysis.patterns.districts import Town, degrees_of
from letout.analysis.patterns.kmeans import Clustering, assigned
from letout.analysis.patterns.rhythm import ANY_WEATHER, WEATHERS, WEEK_HOURS, WEEKDAYS, hour_of_week
from letout.core.progress import tracked
from letout.readers.trips.columns import ENDS

WHOLE_WEEK = -1
LEAST_POINTS, HOUR_POINTS, WEEK_POINTS = 10, 500, 2000
LEAST_RADIUS_M = 100
# A cluster's response to a weather is drawn toward the whole town's, as if by this many trips.
PRIOR_TRIPS = 50

CLUSTER_COLUMNS = [
    *("end", "weekday", "hour", "cluster", "district", "longitude", "latitude", "radius_m"),
    *("weather", "trips_per_hour", "heat"),
]
METHOD_COLUMNS = ["end", "weekday", "hour", "method", "points", "k", "silhouette", "error_m", "noise", "seconds"]


def hourly_clusters(
    trips: pd.DataFrame, town: Town, weather: pd.Series, method: Method
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The clusters by one method, with a row for each weather, and the scores of all methods.

    `weather` has an entry for every hour that the trip files cover. The whole week has no weekday or hour.
    """
    clusters, scores = [], []
    for end in ENDS:
        ends = _Ends(trips, end, town, weather)
        for hour, rows in tracked(list(ends.by_hour()), f"Clustering {end}s"):
            when = (end, None, None) if hour == WHOLE_WEEK else (end, WEEKDAYS[hour // 24], hour % 24)
            # The trips come in random order, so the first are a fair sample.
            fitted = ends.points[rows[: WEEK_POINTS if hour == WHOLE_WEEK else HOUR_POINTS]]
            trials = compare_methods(fitted, np.random.default_rng(hour + 1))
            for name, trial in trials.items():
                found = trial.clustering
                quality = (trial.silhouette, np.sqrt(found.error / len(fitted)), np.mean(found.labels < 0))
                scores.append((*when, name, len(fitted), len(found.centres), *quality, trial.seconds))
            clusters += [(*when, *row) for row in ends.described(hour, rows, trials[method].clustering)]
    table = pd.DataFrame(clusters, columns=CLUSTER_COLUMNS).astype({"hour": "Int64"})
    if len(table):
        table["district"] = town.names_at(table[["longitude", "latitude"]].to_numpy())
        table["heat"] = _heat(table)
    rounding = {"longitude": 6, "latitude": 6, "radius_m": 0, "trips_per_hour": 3, "heat": 0}
    methods = pd.DataFrame(scores, columns=METHOD_COLUMNS).astype({"hour": "Int64"})
    return table.round(rounding), methods.round({"silhouette": 4, "error_m": 1, "noise": 3, "seconds": 5})


class _Ends:
    """The pickups or the drop-offs that have a place, in an hour that the files cover."""

    def __init__(self, trips: pd.DataFrame, end: str, town: Town, weather: pd.Series) -> None:
        covered = weather.index.get_indexer(trips[f"{end}_time"].dt.floor("h"))
        kept = (covered >= 0) & trips[f"{end}_longitude"].notna().to_numpy()
        self.points, self._plane = town.plane.metres(degrees_of(trips, end)[kept]), town.plane
        self._weight = float(trips["weight"].iloc[0])
        week = hour_of_week(weather.index)
        self._hours = week[covered[kept]]
        self._seen = np.bincount(week, minlength=WEEK_HOURS)
        self._counts = np.bincount(self._hours, minlength=WEEK_HOURS)
        kinds = {kind: (weather == kind).to_numpy() for kind in WEATHERS}
        # For each weather: which trips were made in it, and the share of each hour of the week that had it.
        self._weathers = {
            kind: (had[covered[kept]], np.bincount(week, had, WEEK_HOURS) / np.maximum(self._seen, 1))
            for kind, had in kinds.items()
            if had.any()
        }
        self._town_effects = {
            kind: (made.sum() + PRIOR_TRIPS) / (self._counts @ share + PRIOR_TRIPS)
            for kind, (made, share) in self._weathers.items()
        }

    def by_hour(self) -> Iterator[tuple[int, np.ndarray]]:
        by_hour = np.split(np.argsort(self._hours, kind="stable"), np.cumsum(self._counts)[:-1])
        for hour, rows in ((WHOLE_WEEK, np.arange(len(self.points))), *enumerate(by_hour)):
            if len(rows) >= LEAST_POINTS:
                yield hour, rows

    def described(self, hour: int, rows: np.ndarray, clustering: Clustering) -> Iterator[tuple[object, ...]]:
        """A row for each cluster, from the busiest, and each weather. Its district and heat are left blank."""
        k, labels = len(clustering.centres), clustering.labels
        seen = self._seen.sum() if hour == WHOLE_WEEK else self._seen[hour]
        if k and (labels >= 0).all():
            labels = np.concatenate(
                [assigned(self.points[part], clustering.centres).labels for part in np.array_split(rows, 10)]
            )
        rate = self._weight * len(rows) / len(labels) / seen
        rows, labels = rows[: len(labels)][labels >= 0], labels[labels >= 0]
        sizes = np.bincount(labels, minlength=k)
        squares = np.bincount(labels, ((self.points[rows] - clustering.centres[labels]) ** 2).sum(axis=1), k)
        effects = {ANY_WEATHER: np.ones(k)}
        for kind, (made, share) in self._weathers.items():
            found, expected = np.bincount(labels, made[rows], k), np.bincount(labels, share[self._hours[rows]], k)
            effects[kind] = (found + PRIOR_TRIPS * self._town_effects[kind]) / (expected + PRIOR_TRIPS)
        for number, at in enumerate(np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)], 1):
            place = (*self._plane.degrees(clustering.centres[at]), np.sqrt(squares[at] / sizes[at]))
            for kind, effect in effects.items():
                yield (number, None, *place, kind, sizes[at] * rate * effect[at], np.nan)


def _heat(clusters: pd.DataFrame) -> pd.Series:
    """The percentage of the week's hourly clusters, of the same end, that have no more trips for their area."""
    density = clusters["trips_per_hour"] / np.maximum(clusters["radius_m"], LEAST_RADIUS_M) ** 2
    heat = pd.Series(np.nan, clusters.index)
    for _, rows in clusters.groupby("end"):
        usual = rows[rows["weather"] == ANY_WEATHER]
        hourly = usual[usual["hour"].notna()]
        scale = np.sort(density[(hourly if len(hourly) else usual).index])
        heat[rows.index] = 100 * np.searchsorted(scale, density[rows.index], side="right") / len(scale)
    return heat
