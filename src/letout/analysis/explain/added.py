"""Priors for the events that an analyst added to account for a hotspot."""

from datetime import timedelta

import numpy as np

from letout.analysis.explain.scene import Scene

MARGIN, USUAL_LENGTH = timedelta(hours=2), timedelta(hours=5)
LARGEST_SHARE = 1.2


def with_added_events_trusted(scene: Scene, priors: dict[int, np.ndarray], left: np.ndarray) -> dict[int, np.ndarray]:
    """Such an event may be unlike any that the calendar lists, so half its draws are shares of its hours' demand.

    `priors` holds draws by row of the listed events, and `left` is the excess that other influences leave, by bin.
    """
    view, trusted = scene.view, dict(priors)
    file, slots = view.record.known.site.added_events, view.slots[scene.slots]
    for row, draws in priors.items():
        event = view.event(row)
        if file is None or file.name not in event.sources:
            continue
        usual = USUAL_LENGTH if event.has_time else timedelta(days=1)
        first, last = event.start - MARGIN, (event.end or event.start + usual) + MARGIN
        day = view.grid.cells_at(view.listed.start[row]) // view.grid.per_day
        # A daily slot, or a day of a long festival, belongs to the row of that day alone.
        during = view.days[scene.slots] == day
        if view.grid.per_day > 1:
            during |= last - first < timedelta(days=1)
            during &= (slots + view.record.known.counts.step > first) & (slots < last)
        others = sum(other.mean(axis=0) for number, other in priors.items() if number != row)
        own = np.maximum(left - others, 0) * (scene.binned(during) > 0)
        trusted[row] = draws.copy()
        trusted[row][::2] = np.linspace(0, LARGEST_SHARE, len(draws[::2]))[:, None] * own
    return trusted
