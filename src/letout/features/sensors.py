"""Stretches in which a counter had stopped."""

import numpy as np

SHORTEST_HOURS = 3
# A working counter all but never misses this many people in a row.
MISSED = 60


def dead_cells(counts: np.ndarray, usual: np.ndarray, cell_hours: float) -> np.ndarray:
    """Runs of zeros where many people were expected, and days of one repeated value. Both arrays are flat."""
    cells = np.flatnonzero(~np.isnan(counts))
    values = counts[cells]
    firsts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    lengths = np.diff(firsts, append=len(values))
    expected = usual[cells]
    silent = (values[firsts] == 0) & (lengths * cell_hours >= SHORTEST_HOURS)
    stuck = (values[firsts] > 0) & (lengths * cell_hours >= 24) & (lengths >= 7)
    if stuck.any():
        stuck &= np.maximum.reduceat(expected, firsts) > 2 * np.minimum.reduceat(expected, firsts)
    dead = np.zeros(len(counts), bool)
    dead[cells] = np.repeat((silent | stuck) & (np.add.reduceat(expected, firsts) >= MISSED), lengths)
    return dead
