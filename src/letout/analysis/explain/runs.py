"""Finding the runs of slots that ordinary noise cannot account for."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import convolve1d

from letout.analysis.explain.hindsight import Hindsight
from letout.analysis.explain.scatter import surprises

BLUR_HOURS = 0.5
BRIDGED_HOURS = 1
# In standard deviations: where a run ends, and what it must reach. A day has many more slots in which to be unlucky.
EDGE, STRONG = 1.0, 4.0
DAILY_EDGE, DAILY_STRONG = 2.0, 3.3
# Of habitual demand. A very steady series strays significantly by amounts that nobody would notice.
LEAST_SHARE = 0.05
# Where hardly anybody comes, one party is many standard deviations.
FEWEST_PEOPLE = 6


def unusual_runs(view: Hindsight, period: slice) -> list[slice]:
    """Surges and slumps that touch the period, each one whole, in order of time."""
    hours, measured = view.grid.cell_hours, ~np.isnan(view.observed)
    edge, strong = (DAILY_EDGE, DAILY_STRONG) if view.grid.per_day == 1 else (EDGE, STRONG)
    surprise = np.nan_to_num(surprises(view.observed, view.habitual, view.noise))
    reach = int(2 * BLUR_HOURS / hours)
    blur = np.exp(-0.5 * (np.arange(-reach, reach + 1) * hours / BLUR_HOURS) ** 2)
    blurred = convolve1d(surprise, blur, mode="constant") / view.scatter.of_sum(blur)

    found = []
    for sign in (1, -1):
        # A slot on the other side of habit may lie inside a run, but not at its end.
        beyond = (sign * blurred > edge) & (sign * surprise > 0)
        for run in _runs(beyond, int(BRIDGED_HOURS / hours)):
            if run.stop <= period.start or run.start >= period.stop:
                continue
            whole = sign * surprise[run].sum() / view.scatter.of_sum(measured[run] * 1.0)
            excess = sign * np.nansum(view.observed[run] - view.habitual[run])
            strength = max(whole, (sign * blurred[run]).max())
            least = max(LEAST_SHARE * view.habitual[run].sum(), FEWEST_PEOPLE * min(view.noise.counting, 1))
            if strength >= strong and excess > least:
                found.append(run)
    return list(_apart(sorted(found, key=lambda run: run.start)))


def _runs(marked: np.ndarray, bridged: int) -> Iterator[slice]:
    places = np.flatnonzero(marked)
    firsts, lasts = np.diff(places, prepend=-np.inf) > bridged + 1, np.diff(places, append=np.inf) > bridged + 1
    return map(slice, places[firsts].tolist(), (places[lasts] + 1).tolist())


def _apart(runs: list[slice]) -> Iterator[slice]:
    """A brief run inside the bridged gap of an opposite one is already counted there."""
    taken = 0
    for run in runs:
        if run.start >= taken:
            taken = run.stop
            yield run
