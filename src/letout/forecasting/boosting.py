"""LightGBM's corrections to the additive model's quantiles."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import lightgbm
import numpy as np

from letout.forecasting.fusion import Fused
from letout.forecasting.protocol import QUANTILES

FEWEST_ROWS = 400
# One thread each gives the same trees on every machine, and does not stall when the cores are shared.
SETTINGS = {
    "objective": "quantile",
    "learning_rate": 0.1,
    "num_leaves": 18,
    "feature_fraction": 0.35,
    "max_bin": 63,
    "boost_from_average": False,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
ROUNDS = (70, 110, 70)


@dataclass(frozen=True, eq=False)
class Corrections:
    trees: tuple[str, ...] = ()  # LightGBM's text for each quantile; none when history is too short

    @classmethod
    def fit(
        cls, fused: Fused, actual: np.ndarray, train: np.ndarray, held_back: np.ndarray, weights: np.ndarray
    ) -> "Corrections":
        if train.sum() < FEWEST_ROWS or not held_back.any():
            return cls()
        matrix = fused.matrix()
        # A leaf must span several days, whatever the step.
        leaf = int(np.clip(2 * fused.per_day, 20, 400))

        def grown(level: float, rounds: int, base: np.ndarray) -> str:
            errors, settings = (actual - base) / fused.scale, {**SETTINGS, "alpha": level, "min_data_in_leaf": leaf}
            learned = lightgbm.Dataset(matrix[train], errors[train], weight=weights[train], params=settings)
            judged = learned.create_valid(matrix[held_back], errors[held_back], weight=weights[held_back])
            stop = lightgbm.early_stopping(30, verbose=False)
            return lightgbm.train(settings, learned, rounds, [judged], callbacks=[stop]).model_to_string()

        with ThreadPoolExecutor() as pool:
            return cls(tuple(pool.map(grown, QUANTILES.values(), ROUNDS, fused.quantiles)))

    def quantiles(self, fused: Fused) -> np.ndarray:
        if not self.trees:
            return np.sort(fused.quantiles, axis=0)
        matrix = np.ascontiguousarray(fused.matrix())
        corrections = np.array([booster.predict(matrix, num_threads=1) for booster in self._boosters])
        return np.maximum(np.sort(fused.quantiles + fused.scale * corrections, axis=0), 0)

    @cached_property
    def _boosters(self) -> list[lightgbm.Booster]:
        return [lightgbm.Booster(model_str=text) for text in self.trees]
