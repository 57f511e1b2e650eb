"""The fitted model applied to coming slots."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from letout.features.known import Known
from letout.forecasting.additive import Reading
from letout.forecasting.background import Record
from letout.forecasting.crowds import Draws
from letout.forecasting.fusion import fuse
from letout.forecasting.measuring import MISFIT
from letout.forecasting.paths import PATHS, matched
from letout.forecasting.shapes import Crowds
from letout.forecasting.sharing import posterior
from letout.forecasting.training import Fitted


@dataclass(frozen=True, eq=False)
class Futures:
    reading: Reading
    slots: pd.DatetimeIndex
    cells: np.ndarray
    table: pd.DataFrame
    paths: np.ndarray
    draws: Draws | None
    event_factor: np.ndarray  # by path and slot: what the correction and the noise did to the events' demand

    def crowd(self, event: int) -> tuple[np.ndarray, np.ndarray]:
        """The slots that one of the drawn events reaches, and its demand in them on each path."""
        assert self.draws is not None
        slots, curves = _on_slots(self.draws, event, self.cells)
        return slots, curves * self.event_factor[:, slots]


def futures(model: Fitted, known: Known, slots: pd.DatetimeIndex) -> Futures:
    reading = Reading(Record(known, slots[-1]), model.additive)
    grid, noise = reading.grid, model.additive.background.noise
    cells = grid.cells(slots)
    days = np.arange(cells.min() // grid.per_day, cells.max() // grid.per_day + 1)
    events = reading.events_reaching(days)
    draws = _given_counts(reading, reading.draw(events, 1, PATHS)) if len(events) else None
    fused, rows = fuse(reading, days, 1, draws, model.axes, forecast=True), cells - days[0] * grid.per_day
    quantiles = model.calibration.applied(model.corrections.quantiles(fused), fused)[:, rows]
    habitual, weather = fused.habitual[rows], fused.weather[rows]

    crowds = np.zeros((PATHS, len(slots)))
    if draws:
        for event in range(len(events)):
            reached, curves = _on_slots(draws, event, cells)
            crowds[:, reached] += curves
    base, ordinary = habitual + weather, noise.sigma(habitual + weather) ** 2
    sigma = np.sqrt(ordinary + crowds * (noise.counting + MISFIT**2 * crowds))
    paths = matched(base + crowds + sigma * model.texture.noise(len(slots), grid.per_day), quantiles)

    # The correction goes to each part in proportion to how uncertain that part was.
    mean, expected = paths.mean(axis=0), crowds.mean(axis=0)
    doubt = crowds.var(axis=0)
    from_events = np.clip(
        expected + (mean - base - expected) * doubt / (doubt + ordinary), 0, np.minimum(mean, 3 * expected)
    )
    weather = (mean - from_events) * weather / np.maximum(base, 1e-12)
    columns = (mean, *quantiles, mean - from_events - weather, weather, from_events)
    table = pd.DataFrame(
        np.column_stack(columns), slots, ["mean", "q10", "q50", "q90", "habitual", "weather", "events"]
    )
    strayed = paths / np.maximum(base + crowds, 1e-12)
    factor = strayed * from_events / np.maximum((crowds * strayed).mean(axis=0), 1e-12)
    return Futures(reading, slots, cells, table, paths, draws, factor)


def _on_slots(draws: Draws, event: int, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    offsets = cells - draws.windows.cells[event, 0]
    slots = np.flatnonzero((offsets >= 0) & (offsets < draws.curves.shape[2]))
    return slots, draws.curves[event][:, offsets[slots]]


def _given_counts(reading: Reading, draws: Draws) -> Draws:
    """An event in progress keeps only the futures that agree with its counts so far."""
    background = reading.background
    begun = np.isfinite(background.counts.ravel()[draws.windows.cells]) & (draws.windows.ticks >= 0)
    if not begun.any():
        return draws
    # Doubled, because the evening's noise lasts and is not new evidence in every slot.
    chosen = posterior(draws, background.excess.ravel(), 2 * background.sigma.ravel(), PATHS)
    crowds = Crowds(*(np.take_along_axis(values, chosen, axis=1) for values in vars(draws.crowds).values()))
    return replace(draws, crowds=crowds, curves=np.take_along_axis(draws.curves, chosen[..., None], axis=1))
