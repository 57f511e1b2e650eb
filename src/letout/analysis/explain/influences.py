"""What the additive model expects of weather, holidays and conditions around a hotspot, and how sure it is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from letout.analysis.explain.results import Kind
from letout.analysis.explain.scene import Scene
from letout.forecasting.weather_effect import TERMS

# How far an effect may be from what is expected: as a share of that effect, and of habitual demand.
OF_EFFECT = 0.5
HOLIDAY_OF_HABIT, CONDITION_OF_HABIT = 0.25, 0.5
LASTS_HOURS = 8
OPPOSITES = {"warmth": "cold", "wind": "calm"}


@dataclass(frozen=True, eq=False)
class Influence:
    """A cause that may add demand or take it away, with its normal prior by bin."""

    kind: Kind
    label: str
    mean: np.ndarray
    covariance: np.ndarray

    @classmethod
    def of(cls, scene: Scene, kind: Kind, label: str, effect: np.ndarray, doubt: np.ndarray | float = 0) -> "Influence":
        """`effect` and any further `doubt` are by slot of the scene."""
        spread = scene.binned(np.hypot(OF_EFFECT * effect, doubt))
        return cls(kind, label, scene.binned(effect), scene.wandering(spread, LASTS_HOURS))


def influences(scene: Scene) -> Iterator[Influence]:
    yield from _weather(scene)
    yield from _holidays(scene)
    yield from _conditions(scene)


def _weather(scene: Scene) -> Iterator[Influence]:
    view, days = scene.view, scene.view.days[scene.run]
    effect = view.expected[scene.slots] - view.with_conditions[scene.slots]
    if not effect.any():
        return
    terms = view.with_conditions[scene.run] @ view.record.weather[days]
    effects = terms * view.background.model.weather
    leading = int(np.argmax(effects * np.sign(effects.sum())))
    name = TERMS[leading] if terms[leading] >= 0 else OPPOSITES.get(TERMS[leading], TERMS[leading])
    yield Influence.of(scene, "weather", f"Weather: {name}", effect)


def _holidays(scene: Scene) -> Iterator[Influence]:
    view, slots = scene.view, scene.slots
    names, days = np.array(view.record.days.names), view.days[slots]
    # A holiday begins at midnight, and lasts through its own night.
    dates = (view.grid.hours(view.cells[slots]) // 24).astype(int) - view.grid.first_day
    by_day, by_date = names[days], names.take(dates, mode="clip")
    by_slot = np.where(by_day == "", by_date, by_day)
    effect = view.with_holidays[slots] - view.habitual[slots]
    for name in filter(None, dict.fromkeys(by_slot.tolist())):
        held = by_slot == name
        yield Influence.of(scene, "holiday", name, held * effect, held * HOLIDAY_OF_HABIT * view.habitual[slots])


def _conditions(scene: Scene) -> Iterator[Influence]:
    view = scene.view
    demand = view.with_holidays[scene.slots]
    for label, (held, factor) in view.conditions.items():
        if (here := held[scene.slots]).any():
            effect = here * demand * (factor - 1)
            yield Influence.of(scene, "condition", label, effect, here * CONDITION_OF_HABIT * demand)
            demand = demand + effect
