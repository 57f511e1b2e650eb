"""The additive model: demand = habitual + weather + each event's size times its shape."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from letout.core.errors import LetoutError
from letout.features.known import Known
from letout.features.traits import INFERRED, Traits, traits_of
from letout.forecasting.background import Background, BackgroundModel, Record
from letout.forecasting.crowds import CrowdModel, Draws, Memory
from letout.forecasting.inferring import inferred_starts
from letout.forecasting.measuring import best_arrival
from letout.forecasting.priors import Prior
from letout.forecasting.shapes import USUAL_ARRIVAL

# With fewer past events than this, a site borrows from this many others.
ENOUGH_EVENTS, LENDERS = 20, 4


@dataclass(frozen=True, eq=False)
class Additive:
    background: BackgroundModel
    prior: Prior
    inferred: np.ndarray  # the starts of events that only the counts show
    arrival: int
    crowds: CrowdModel

    @classmethod
    def fit(cls, record: Record) -> "Additive":
        prior = Prior.generic()
        memory, inferred = _remembered(record, prior)
        if len(traits_of(record.known.calendar)) and (memory.traits.event != INFERRED).sum() < ENOUGH_EVENTS:
            prior = _borrowed(record.known)
            memory, inferred = _remembered(record, prior)
        return cls(memory.background.model, prior, np.array(inferred), memory.arrival, memory.fit())


class Reading:
    """A record as the additive model reads it."""

    def __init__(self, record: Record, model: Additive) -> None:
        self.record, self.model, self.grid = record, model, record.grid
        self.traits = traits_of(record.known.calendar, tuple(model.inferred.tolist()))
        self.background = Background(record, model.background, self.traits.start)

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.background, self.traits, self.model.prior, self.model.arrival)

    def last_seen(self, days: np.ndarray, gap: int) -> np.ndarray:
        """For each day, the last whose counts are in hand when it is forecast `gap` days ahead."""
        return np.clip(days - gap, -1, self.background.last_day)

    def events_reaching(self, days: np.ndarray) -> Traits:
        windows = self.record.windows(self.traits.start)
        reaches = np.isin(windows.cells[:, [0, -1]] // self.grid.per_day, days).any(axis=1)
        return self.traits[np.flatnonzero(self.record.holds(self.traits.start))[reaches]]

    def draw(self, traits: Traits, gap: int, draws: int) -> Draws:
        days = self.grid.cells_at(traits.start) // self.grid.per_day
        return self.memory.draw(self.model.crowds, traits, self.last_seen(days, gap), draws)


def _remembered(record: Record, prior: Prior) -> tuple[Memory, tuple[float, ...]]:
    """Habit is read from the cells without crowds, and crowds from what habit leaves, so each is found in turn."""
    inferred = inferred_starts(record, traits_of(record.known.calendar), prior)
    traits = traits_of(record.known.calendar, inferred)
    background = Background(record, BackgroundModel.first_guess(record, traits.start), traits.start)
    memory = Memory(background, traits, prior, USUAL_ARRIVAL)
    for _ in range(2):
        arrival = best_arrival(memory.windows, memory.measured, memory.arrival)
        background = Background(record, background.refined(memory.footprint()), traits.start)
        memory = Memory(background, traits, prior, arrival)
    return memory, inferred


def _borrowed(known: Known) -> Prior:
    lessons = []
    for other in islice(known.others(), LENDERS):
        try:
            memory, _ = _remembered(Record(other, other.origin), Prior.generic())
        except LetoutError:
            continue
        listed = memory.traits.event != INFERRED
        lessons.append((memory.traits[listed], memory.measured[listed].crowds, memory.daily_demand))
    return Prior.borrowed(lessons)
