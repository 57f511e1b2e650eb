"""What to expect of an event before a site has seen any like it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from letout.core.records import EVENT_TYPES
from letout.features.traits import Traits
from letout.forecasting.shapes import Crowds

# By type: a crowd's size against the usual event's, and the hours from its start to its let-out.
BY_TYPE = {
    "concert": (1.1, 3.25),
    "club_night": (1.0, 5.0),
    "sports": (1.1, 2.75),
    "theatre": (0.8, 2.5),
    "comedy": (0.8, 2.25),
    "film": (0.6, 2.25),
    "family": (0.7, 2.0),
    "festival": (1.2, 6.0),
    "conference": (0.7, 6.0),
    "civic": (0.7, 2.75),
    "other": (1.0, 3.0),
}
# How many events of other sites weigh as much as those guesses.
GUESS_WEIGHT = 3


@dataclass(frozen=True, eq=False)
class Prior:
    size: float  # of the usual event, in days of habitual demand
    arriving: float
    type_sizes: np.ndarray
    type_lengths: np.ndarray

    @classmethod
    def generic(cls) -> "Prior":
        sizes, lengths = np.array([BY_TYPE[kind] for kind in EVENT_TYPES]).T
        return cls(0.2, 0.2, sizes, lengths)

    @classmethod
    def borrowed(cls, sites: Sequence[tuple[Traits, Crowds, float]]) -> "Prior":
        """From other sites' past events, their measured crowds and each site's habitual daily demand."""
        guess = cls.generic()
        sites = [site for site in sites if site[1].size.sum() > 0]
        if not sites:
            return guess
        kinds = np.concatenate([traits.type for traits, _, _ in sites])
        sizes = np.concatenate([crowds.size / crowds.size.mean() for _, crowds, _ in sites])
        letouts, arriving = (np.concatenate([getattr(c, part) for _, c, _ in sites]) for part in ("letout", "arriving"))

        def by_type(guessed: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
            total, weight = (np.bincount(kinds, column, len(guessed)) for column in (values * weights, weights))
            return (total + GUESS_WEIGHT * guessed) / (weight + GUESS_WEIGHT)

        return cls(
            float(np.median([crowds.size.mean() / daily for _, crowds, daily in sites])),
            float(np.average(arriving, weights=sizes)),
            by_type(guess.type_sizes, sizes, np.ones(len(sizes))),
            by_type(guess.type_lengths, letouts, sizes),
        )

    def lengths(self, traits: Traits) -> np.ndarray:
        return np.clip(np.where(np.isnan(traits.length), self.type_lengths[traits.type], traits.length), 1, 11)
