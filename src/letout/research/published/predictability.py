"""Zhao, Khryashchev, Freire, Silva and Vo (2016): the limit of predictability, and Markov and LZW predictors."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import ceil, log2
from typing import Protocol

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.stats import entropy

from letout.features.known import Known
from letout.forecasting.protocol import QUANTILES
from letout.research.bands import forecast_table
from letout.research.grid import Grid

LEVELS = 10
MARKOV_ORDER = 3
ENTROPY_SLOTS = 4096
HISTORY_DAYS = 365


class Predictor(Protocol):
    def see(self, level: int) -> None: ...

    def followers(self) -> Counter[int]:
        """How often each level has followed the present context."""


class Markov:
    """The context is the last three levels, or fewer where those are new."""

    def __init__(self) -> None:
        self._after: defaultdict[tuple[int, ...], Counter[int]] = defaultdict(Counter)
        self._context: tuple[int, ...] = ()

    def see(self, level: int) -> None:
        for first in range(len(self._context) + 1):
            self._after[self._context[first:]][level] += 1
        self._context = (*self._context, level)[-MARKOV_ORDER:]

    def followers(self) -> Counter[int]:
        contexts = (self._context[first:] for first in range(len(self._context)))
        return next((self._after[context] for context in contexts if self._after[context]), self._after[()])


class Lzw(Markov):
    """The context is the phrase being read, in a dictionary that grows by one level at each new phrase."""

    def see(self, level: int) -> None:
        seen = self._after[self._context]
        self._context = (*self._context, level) if seen[level] or not self._context else (level,)
        seen[level] += 1
        if seen is not self._after[()]:
            self._after[()][level] += 1


class SequenceModel:
    """A predictor for each time of day, reading that slot day after day, so that tomorrow is its next symbol."""

    predictor: Callable[[], Predictor]

    def fit(self, known: Known) -> None:
        self._width = level_width(Grid.of(known, HISTORY_DAYS).past)

    def predict(self, known: Known, slots: pd.DatetimeIndex) -> pd.DataFrame:
        grid = Grid.of(known, HISTORY_DAYS, slots)
        levels = _levels(grid.filled(), self._width)
        forecast = np.zeros((len(grid.future), 1 + len(QUANTILES)))
        for first in range(min(grid.day, len(forecast))):
            predictor = self.predictor()
            for level in levels[(len(levels) + first) % grid.day :: grid.day] or levels[-1:]:
                predictor.see(level)
            for row in range(first, len(forecast), grid.day):
                seen = predictor.followers()
                counts = np.array(list(seen.elements())) * self._width
                forecast[row] = counts.mean(), *np.quantile(counts, list(QUANTILES.values()))
                predictor.see(seen.most_common(1)[0][0])
        forecast = grid.at(slots, forecast)
        return forecast_table(slots, forecast[:, 0], forecast[:, 1:])


class MarkovModel(SequenceModel):
    predictor = Markov


class LzwModel(SequenceModel):
    predictor = Lzw


def predictability(counts: pd.Series) -> dict[str, float]:
    """How often the next slot's level could at best be named, by three entropies, and how often the predictors do."""
    recent = counts.dropna().iloc[-ENTROPY_SLOTS:]
    width = level_width(recent)
    levels = _levels(recent, width)
    shares = list(Counter(levels).values())
    entropies = {"random": log2(len(shares)), "shannon": entropy(shares, base=2), "real": lempel_ziv_entropy(levels)}
    return (
        {"slots": len(levels), "level_width": width, "levels": len(shares)}
        | {f"{name}_entropy": bits for name, bits in entropies.items()}
        | {f"{name}_limit": fano_limit(bits, len(shares)) for name, bits in entropies.items()}
        | {"markov_accuracy": accuracy(Markov(), levels), "lzw_accuracy": accuracy(Lzw(), levels)}
    )


def level_width(counts: pd.Series) -> int:
    return max(1, ceil(counts.quantile(0.99) / LEVELS))


def lempel_ziv_entropy(levels: Sequence[int]) -> float:
    """Bits a slot, from the length of the shortest run at each position that has not occurred before it."""
    text = "".join(map(chr, np.unique(levels, return_inverse=True)[1]))
    total = length = 0
    for position in range(len(text)):
        length = max(length - 1, 0)
        while position + length < len(text) and text.find(text[position : position + length + 1], 0, position) >= 0:
            length += 1
        total += length + 1
    return len(text) * log2(len(text)) / total


def fano_limit(bits: float, levels: int) -> float:
    """The highest share of right guesses that Fano's inequality allows."""
    if levels == 1 or bits >= log2(levels) - 1e-9:
        return 1 / levels
    return float(brentq(lambda p: entropy([p, 1 - p], base=2) + (1 - p) * log2(levels - 1) - bits, 1 / levels, 1))


def accuracy(predictor: Predictor, levels: Sequence[int]) -> float:
    right = 0
    for level in levels:
        right += [level] == [guess for guess, _ in predictor.followers().most_common(1)]
        predictor.see(level)
    return right / len(levels)


def _levels(counts: pd.Series, width: int) -> list[int]:
    return list(np.rint(counts.to_numpy() / width).astype(int).tolist())
