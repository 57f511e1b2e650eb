"""The size and let-out of past events, read from the demand that habit does not account for."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from letout.forecasting.shapes import ARRIVALS, LETOUTS, TICKS_PER_HOUR, WIDTHS, Crowds, Windows

CANDIDATE_LETOUTS = np.repeat(LETOUTS, len(WIDTHS))
CANDIDATE_WIDTHS = np.tile(np.arange(len(WIDTHS)), len(LETOUTS))
# No crowd follows its template exactly.
MISFIT = 0.15
SHARING_ROUNDS = 2
PEAK_HOURS = 0.5


@dataclass(frozen=True, eq=False)
class Measured:
    crowds: Crowds
    curves: np.ndarray  # as fitted, by event and cell
    excess: np.ndarray  # the event's share of what was seen, by event and cell; zero where nothing was measured
    error: np.ndarray  # the standard error of its size
    clarity: np.ndarray  # from 0, where no let-out shows, to 1

    def __getitem__(self, rows: np.ndarray) -> "Measured":
        crowds = Crowds(*(values[rows] for values in vars(self.crowds).values()))
        return Measured(crowds, self.curves[rows], self.excess[rows], self.error[rows], self.clarity[rows])


def measure(
    windows: Windows, excess: np.ndarray, sigma: np.ndarray, lengths: np.ndarray, sizes: np.ndarray, arrival: int
) -> Measured:
    """`excess` and `sigma` are by cell of the grid. `lengths` and `sizes` are what each event was expected to have."""
    seen = np.nan_to_num(excess[windows.cells])
    counted, noise = np.isfinite(excess[windows.cells]), sigma[windows.cells] ** 2
    # The misfit spreads around a peak, or else the quiet slots beside it would decide its size.
    near = maximum_filter1d(np.maximum(seen, 0), 1 + 2 * max(1, round(PEAK_HOURS / windows.grid.cell_hours)), axis=1)
    precision = counted / (noise + (MISFIT * near) ** 2)
    vague = Crowds(sizes, np.full(len(sizes), 0.2), lengths, np.full(len(sizes), len(WIDTHS) - 2))
    expected = windows.curves(vague, arrival)[:, 0].astype(float)
    curves = expected
    for _ in range(SHARING_ROUNDS):
        claim = curves + 0.3 * expected + 1e-9
        share = claim / windows.summed(claim)[windows.cells]
        crowds = _best_fit(windows, seen * share, precision, lengths, arrival)
        curves = windows.curves(crowds, arrival)[:, 0].astype(float)
        if (share > 0.999).all():
            break
    # A crowd of another shape is fitted only in part, so its size comes from all that was seen under the curve.
    under = counted & (curves > 0.03 * curves.max(axis=1, keepdims=True))
    whole = np.clip(((seen * share * under).sum(axis=1) + 1e-9) / ((curves * under).sum(axis=1) + 1e-9), 0.6, 1.8)
    crowds, curves = replace(crowds, size=crowds.size * whole), curves * whole[:, None]
    leaving = windows.letouts(crowds.letout[:, None], crowds.width[:, None])[:, 0]
    error = 1.5 / np.sqrt((counted / noise * leaving**2).sum(axis=1) + 1e-18)
    clarity = crowds.size**2 / (crowds.size**2 + (4 * error) ** 2)
    shared = 1 - (share * curves).sum(axis=1) / (curves.sum(axis=1) + 1e-9)
    return Measured(crowds, curves, seen * share, np.hypot(error, 0.4 * shared * crowds.size), clarity * (1 - shared))


def _best_fit(windows: Windows, seen: np.ndarray, precision: np.ndarray, lengths: np.ndarray, arrival: int) -> Crowds:
    """Non-negative least squares on the arrival and each candidate let-out; the most probable candidate wins."""
    coming = windows.arrivals(arrival) * (windows.grid.per_day > 1)
    weighted = precision * seen
    aa, ar = (precision * coming**2).sum(axis=1)[:, None] + 1e-18, (weighted * coming).sum(axis=1)[:, None]
    ab, bb, br = np.empty((3, len(seen), len(CANDIDATE_LETOUTS)))
    phases, members = np.unique(windows.ticks[:, 0] * (windows.grid.per_day > 1), return_inverse=True)
    for phase in range(len(phases)):
        rows = np.flatnonzero(members == phase)
        going = windows[rows[:1]].letouts(CANDIDATE_LETOUTS[None], CANDIDATE_WIDTHS[None])[0].T.astype(float)
        ab[rows], bb[rows], br[rows] = (
            (precision * coming)[rows] @ going,
            precision[rows] @ going**2,
            weighted[rows] @ going,
        )
    bb += 1e-18
    # A little ridge keeps the two apart where they overlap.
    aa *= 1.02
    going = np.maximum((br - ab * ar / aa) / (bb - ab * ab / aa), 0)
    arriving = np.maximum((ar - ab * going) / aa, 0)
    going = np.maximum((br - ab * arriving) / bb, 0)
    # Neighbouring slots share their noise, so they hold less evidence than their number suggests.
    evidence = (arriving * ar + going * br) * min(1, (windows.grid.cell_hours / 0.5) ** 0.5) / 3
    prior = -2.5 * np.log1p(((CANDIDATE_LETOUTS - lengths[:, None]) / 2.5) ** 2) - 0.6 * abs(CANDIDATE_WIDTHS - 1)
    best = np.arange(len(seen)), (evidence + prior).argmax(axis=1)
    size = arriving[best] + going[best]
    return Crowds(size, arriving[best] / (size + 1e-9), CANDIDATE_LETOUTS[best[1]], CANDIDATE_WIDTHS[best[1]])


def best_arrival(windows: Windows, measured: Measured, arrival: int) -> int:
    """The arrival that best fits the site's events, around their starts."""
    if (measured.crowds.size * measured.crowds.arriving).sum() == 0:
        return arrival
    going = measured.curves - (measured.crowds.size * measured.crowds.arriving)[:, None] * windows.arrivals(arrival)
    rest = (measured.excess - np.maximum(going, 0)) * (windows.ticks < TICKS_PER_HOUR)
    gains = [
        max((rest * shape).sum(), 0) ** 2 / (shape**2).sum() for shape in map(windows.arrivals, range(len(ARRIVALS)))
    ]
    return int(np.argmax(gains))
