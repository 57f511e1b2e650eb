"""The additive model: demand = habitual + weather + each event's size times its shape."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from letout.core.errors import LetoutError
from letout.features.known import Known
from letout.features.traits import INFERRED, Traits, traits_of
from letout.forecasting.background import Background, BackgroundModel, Record
from letout.forecasting.crowds import CrowdModel, Drawer, Draws
from letout.forecasting.inferring import inferred_starts
from letout.forecasting.measuring import best_arrival
from letout.forecasting.memory import Memory
from letout.forecasting.priors import Prior
from letout.forecasting.shapes import USUAL_ARRIVAL

# With fewer past events than this, a site learns from inferred ones too, and borrows from this many other sites.
ENOUGH_EVENTS, LENDERS = 12, 4


@dataclass(frozen=True, eq=False)
class Additive:
    background: BackgroundModel
    prior: Prior
    inferred: np.ndarray  # the starts of events that only the counts show
    arrival: int
    crowds: CrowdModel

    @classmethod
    def fit(cls, record: Record) -> "Additive":
        memory, inferred = _remembered(record)
        if len(listed := traits_of(record.known.calendar)) and _few_are_past(listed, memory.background):
            traits = traits_of(record.known.calendar, inferred)
            memory = Memory(memory.background, traits, _borrowed(record.known), memory.arrival)
        return cls(memory.background.model, memory.prior, np.array(inferred), memory.arrival, CrowdModel.fit(memory))


class Reading:
    """A record as the additive model reads it."""

    def __init__(self, record: Record, model: Additive) -> None:
        self.record, self.model, self.grid = record, model, record.grid
        self.traits = traits_of(record.known.calendar, tuple(model.inferred.tolist()))
        self.background = Background(record, model.background, self.traits.start)

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.background, _teaching(self.traits, self.background), self.model.prior, self.model.arrival)

    @cached_property
    def drawer(self) -> Drawer:
        return Drawer(self.memory, self.model.crowds)

    @cached_property
    def learnable_counts(self) -> np.ndarray:
        """By cell, and blank around inferred events: they were picked for being spikes, which would bias a lesson."""
        counts, inferred = self.background.counts, self.traits.start[self.traits.event == INFERRED]
        if _few_are_past(self.traits, self.background):
            return counts.ravel()
        return np.where(self.record.near_events(inferred, 2, 8), np.nan, counts).ravel()

    def last_seen(self, days: np.ndarray, gap: int) -> np.ndarray:
        """For each day, the last whose counts are in hand when it is forecast `gap` days ahead."""
        return np.clip(days - gap, -1, self.background.last_day)

    def events_reaching(self, days: np.ndarray) -> Traits:
        windows = self.record.windows(self.traits.start)
        reaches = np.isin(windows.cells[:, [0, -1]] // self.grid.per_day, days).any(axis=1)
        return self.traits[np.flatnonzero(self.record.holds(self.traits.start))[reaches]]

    def draw(self, traits: Traits, gap: int, draws: int) -> Draws:
        days = self.grid.cells_at(traits.start) // self.grid.per_day
        return self.drawer.draw(traits, self.last_seen(days, gap), draws)


def _few_are_past(traits: Traits, background: Background) -> bool:
    days = traits.day[traits.event != INFERRED] - background.grid.first_day
    return bool(((days >= 0) & (days <= background.last_day)).sum() < ENOUGH_EVENTS)


def _teaching(traits: Traits, background: Background) -> Traits:
    return traits if _few_are_past(traits, background) else traits[traits.event != INFERRED]


def _remembered(record: Record) -> tuple[Memory, tuple[float, ...]]:
    """Habit is read from the cells without crowds, and crowds from what habit leaves, so each is found in turn."""
    prior = Prior.generic()
    inferred = inferred_starts(record, traits_of(record.known.calendar), prior)
    traits = traits_of(record.known.calendar, inferred)
    background = Background(record, BackgroundModel.first_guess(record, traits.start), traits.start)
    memory = Memory(background, _teaching(traits, background), prior, USUAL_ARRIVAL)
    for _ in range(2):
        arrival = best_arrival(memory.windows, memory.measured, memory.arrival)
        background = Background(record, background.refined(memory.footprint()), traits.start)
        memory = Memory(background, _teaching(traits, background), prior, arrival)
    return memory, inferred


def _borrowed(known: Known) -> Prior:
    lessons = []
    for other in islice(known.others(), LENDERS):
        try:
            memory, _ = _remembered(Record(other, other.origin))
        except LetoutError:
            continue
        listed = memory.traits.event != INFERRED
        lessons.append((memory.traits[listed], memory.measured[listed].crowds, memory.daily_demand))
    return Prior.borrowed(lessons)
