"""Prior draws of crowds that leave as this site's past crowds really did.

A forecast gives every let-out one smooth hump. A crowd that leaves in two waves, or trails off for hours, would then be
explained only in part. So hindsight counts each past crowd whole, and gives the same hierarchy those sizes and times.
"""

from dataclasses import replace

import numpy as np

from letout.features.traits import Traits
from letout.forecasting.additive import Reading
from letout.forecasting.crowds import CrowdModel, Drawer
from letout.forecasting.memory import Memory
from letout.forecasting.shapes import TICKS_PER_HOUR, Crowds

DRAWS = 400
# Hours around the let-out in which demand counts as the crowd leaving.
EARLIEST, LATEST = -2.5, 3.5
OFFSETS = np.arange(-4 * TICKS_PER_HOUR, 5 * TICKS_PER_HOUR + 1)


class OwnShapes:
    def __init__(self, reading: Reading, remembered: Traits) -> None:
        self._reading, model = reading, reading.model
        memory = Memory(reading.background, remembered, model.prior, model.arrival)
        self._gone = _remeasure(memory) if reading.grid.per_day > 1 and len(memory.traits) else None
        self._drawer = Drawer(memory, CrowdModel.fit(memory))

    def curves(self, traits: Traits) -> np.ndarray:
        """By event, draw and cell of its window. Each event is foreseen from those before its day."""
        grid = self._reading.grid
        draws = self._drawer.draw(
            traits, self._reading.last_seen(grid.cells_at(traits.start) // grid.per_day, 1), DRAWS
        )
        if self._gone is None:
            return draws.curves
        crowds, windows = draws.crowds, draws.windows
        luck = [np.random.default_rng([seed, 1]).random(DRAWS) for seed in traits.seed]
        like = np.array([np.searchsorted(np.cumsum(row), at) for row, at in zip(draws.chances, luck, strict=True)])
        edges = np.column_stack([windows.ticks, windows.ticks[:, -1] + round(grid.cell_hours * TICKS_PER_HOUR)])
        offsets = edges[:, None] - np.rint(crowds.letout * TICKS_PER_HOUR).astype(int)[..., None] - OFFSETS[0]
        past = np.minimum(like, len(self._gone) - 1)[..., None]
        leaving = np.diff(self._gone[past, np.clip(offsets, 0, len(OFFSETS) - 1)])
        arriving, share = windows.arrivals(self._reading.model.arrival)[:, None], crowds.arriving[..., None]
        own = crowds.size[..., None] * (share * arriving + (1 - share) * leaving)
        # A draw that is like no past event keeps the smooth hump.
        return np.where((like < len(self._gone))[..., None], own.astype(np.float32), draws.curves)


def _remeasure(memory: Memory) -> np.ndarray:
    """Put whole crowds into the memory. Returns the share of each that had left by each of OFFSETS from its let-out."""
    measured, windows, cell_hours = memory.measured, memory.windows, memory.background.grid.cell_hours
    coming = measured.crowds.size * measured.crowds.arriving
    arrival = coming[:, None] * windows.arrivals(memory.arrival)
    hours, letout = windows.ticks / TICKS_PER_HOUR + cell_hours / 2, measured.crowds.letout
    sigma = memory.background.sigma.ravel()[windows.cells]
    for _ in range(2):
        since = hours - letout[:, None]
        near = (since > EARLIEST - cell_hours / 2) & (since < LATEST + cell_hours / 2) & (hours > -cell_hours / 2)
        going = (measured.excess - arrival) * near
        # Where little stands out from the noise, the fitted hump still gives the shape.
        shape = np.maximum(going - 0.5 * sigma, 0) + 0.05 * np.maximum(measured.curves - arrival, 0) + 1e-9 * near
        gone = np.cumsum(np.pad(shape, ((0, 0), (1, 0))), axis=1) / (shape.sum(axis=1, keepdims=True) + 1e-18)
        edges = np.column_stack([hours - cell_hours / 2, hours[:, -1] + cell_hours / 2])
        letout = np.array([np.interp(0.5, *row) for row in zip(gone, edges, strict=True)])
    size = coming + np.maximum(going.sum(axis=1), 0)
    error = np.hypot(measured.error, np.sqrt((near * sigma**2).sum(axis=1)))
    memory.unit *= (size.sum() + memory.unit) / (measured.crowds.size.sum() + memory.unit)
    whole = Crowds(size, coming / (size + 1e-9), letout, measured.crowds.width)
    memory.measured = replace(measured, crowds=whole, error=error)
    rows = zip(letout, edges, gone, strict=True)
    return np.array([np.interp(middle + OFFSETS / TICKS_PER_HOUR, *row) for middle, *row in rows], np.float32)
