"""Whether demand with no known cause came at the same time in other years."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import binom

from letout.analysis.explain.hindsight import Hindsight
from letout.analysis.explain.influences import Influence
from letout.analysis.explain.scene import Scene
from letout.core.words import listed
from letout.features.grid import EPOCH
from letout.forecasting.background import FOOTPRINT_TICKS

# Another day is alike if it strays this surely, and by this share of the hotspot's own unexplained demand.
SIGMAS, SHARE = 2.5, 0.3
# The most that luck may be able to explain so many years being alike.
BY_CHANCE = 0.01
LEAST_MEASURED = 0.7


class OtherYears:
    def __init__(self, view: Hindsight) -> None:
        self._view, background = view, view.background
        footprints = background.model.footprint.take(view.windows.ticks - FOOTPRINT_TICKS[0], mode="clip")
        self._expected, self._sigma = background.expected.ravel(), background.sigma.ravel()
        self._left = background.excess.ravel() - view.windows.summed(footprints)

    def recurring(self, scene: Scene, unexplained: float) -> Influence | None:
        """What the other years lead one to expect, if most of them had the like and their other weeks did not."""
        view = self._view
        day = int(view.days[scene.run.start])
        measured, strength = self._on_every_day(scene, unexplained)
        found: list[int] = []
        for candidates in self._like_days(day):
            years = [days[measured[days]] for days in candidates if measured[days].any()]
            best = [int(days[strength[days].argmax()]) for days in years]
            alike = sorted(other for other in best if strength[other] >= 1)
            if 2 * len(alike) <= len(years) or len(alike) <= len(found):
                continue
            others = measured & (np.arange(len(measured)) % 7 == day % 7)
            others[[day, *np.concatenate(years)]] = False
            rate = ((strength[others] >= 1).sum() + 0.5) / (others.sum() + 1)
            if binom.sf(len(alike) - 1, len(years), 1 - (1 - rate) ** max(map(len, years))) <= BY_CHANCE:
                found = alike
        return self._influence(scene, day, found) if found else None

    def _on_every_day(self, scene: Scene, unexplained: float) -> tuple[np.ndarray, np.ndarray]:
        """With the hotspot's hours moved to each day: whether they were measured, and from 1 up if they are alike."""
        view, grid = self._view, self._view.grid
        first, length = view.cells[scene.run.start], scene.run.stop - scene.run.start
        cells = first % grid.per_day + np.arange(grid.days)[:, None] * grid.per_day + np.arange(length)
        left = self._left.take(cells, mode="clip")
        counted = np.isfinite(left) & (cells < grid.size)
        left = np.where(counted, left, 0).sum(axis=1) * np.sign(unexplained)
        expected, sigma = (
            (by_cell.take(cells, mode="clip") * counted).sum(axis=1) for by_cell in (self._expected, self._sigma)
        )
        spread = sigma / length * view.scatter.of_sum(np.ones(length))
        wanted = SHARE * abs(unexplained) * self._growth(expected, view.expected[scene.run].sum())
        return counted.mean(axis=1) >= LEAST_MEASURED, left / (np.maximum(SIGMAS * spread, wanted) + 1e-12)

    def _growth(self, then: np.ndarray, now: float) -> np.ndarray:
        floor = self._view.noise.floor
        return np.clip((then + floor) / (now + floor), 0.5, 2)

    def _like_days(self, day: int) -> Iterator[list[np.ndarray]]:
        """Each year's candidates: on the same weekday, on the same date, and within a week, as fairs move about."""
        days = self._view.record.days

        def either_way(earlier: np.ndarray) -> list[np.ndarray]:
            later = [np.flatnonzero(column == day)[:1] for column in earlier.T]
            return [*(np.array([row]) for row in earlier[day] if row >= 0), *later]

        yield (same_weekday := either_way(days.same_weekday))
        yield either_way(days.same_date)
        weeks = [(rows[:, None] + [-7, 0, 7]).ravel() for rows in same_weekday]
        yield [rows[(rows >= 0) & (rows < len(days.names))] for rows in weeks]

    def _influence(self, scene: Scene, day: int, alike: list[int]) -> Influence:
        view = self._view
        cells = view.cells[scene.slots] + (np.array(alike)[:, None] - day) * view.grid.per_day
        growth = self._growth(self._expected.take(cells, mode="clip").sum(axis=1), view.expected[scene.slots].sum())
        curves = np.nan_to_num(self._left.take(cells, mode="clip")) / growth[:, None]
        effect = np.maximum(np.median(curves, axis=0), -view.expected[scene.slots])
        if holiday := view.record.days.names[day]:
            return Influence.of(scene, "holiday", holiday, effect, curves.std(axis=0))
        dates = np.datetime64(EPOCH, "D") + view.grid.first_day + np.array(alike)
        years = listed([str(year) for year in dates.astype("datetime64[Y]")])
        return Influence.of(scene, "recurring", f"Returns every year: also in {years}", effect, curves.std(axis=0))
