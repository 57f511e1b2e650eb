"""One table of everything known about each cell: past counts, holidays, weather, and events with their text."""

from dataclasses import dataclass

import numpy as np

from letout.core.records import CUES
from letout.features.traits import Traits
from letout.forecasting.additive import Reading
from letout.forecasting.crowds import Draws
from letout.forecasting.lags import lags
from letout.forecasting.likeness import WAYS
from letout.forecasting.measuring import MISFIT
from letout.forecasting.shapes import TICKS_PER_HOUR

TEXT_AXES = 4
NORMAL_90 = 1.2816
EVENT_COLUMNS = (
    "hours_from_start",
    "hours_from_letout",
    "start_hour",
    "type",
    "expected_size",
    "performer_history",
    "mentions",
    "post_text",
    *CUES,
    *(f"text_{axis + 1}" for axis in range(TEXT_AXES)),
)


@dataclass(frozen=True, eq=False)
class Fused:
    """A row for each cell of some days."""

    cells: np.ndarray
    columns: dict[str, np.ndarray]
    habitual: np.ndarray
    weather: np.ndarray
    quantiles: np.ndarray  # the additive model's own, a row for each of q10, q50 and q90
    scale: np.ndarray  # how wrong it expects to be
    in_event: np.ndarray
    per_day: int
    gap: np.ndarray  # days since the last counts

    def matrix(self) -> np.ndarray:
        return np.array(list(self.columns.values()), np.float32).T


def text_axes(traits: Traits) -> np.ndarray:
    """The directions in which the site's listings differ most."""
    axes = np.zeros((TEXT_AXES, traits.text.shape[1]))
    if traits.text.size:
        found = np.linalg.eigh(traits.text.T @ traits.text)[1].T[::-1][:TEXT_AXES]
        axes[: len(found)] = found
    return axes


def fuse(reading: Reading, days: np.ndarray, gap: int, draws: Draws | None, axes: np.ndarray, forecast: bool) -> Fused:
    """`forecast` says whether each day's own weather may be used."""
    background, grid, last = reading.background, reading.grid, reading.last_seen(days, gap)
    habitual, factor = background.habitual(days, last), background.weather_ahead(days, last, forecast)
    shape, cells = habitual.shape, (days[:, None] * grid.per_day + np.arange(grid.per_day)).ravel()
    calendar = reading.record.days
    by_day = {
        "hour": grid.day_start + np.arange(grid.per_day) * grid.cell_hours,
        "weekday": days[:, None] % 7,
        "day_of_year": calendar.of_year[days, None],
        "days_from_holiday": np.nan_to_num(calendar.from_holiday[days, None], nan=9),
        "weather_factor": factor,
        "habitual": habitual / background.habits.levels[last, 2:3],
        **lags(background, days, last),
    }
    columns = {name: np.broadcast_to(values, shape).ravel() for name, values in by_day.items()}
    base, noise = (habitual * factor).ravel(), background.model.noise
    mean, low, middle, high, lookalike, described = _events(draws, cells, grid.size, axes)
    sigma = np.sqrt(noise.sigma(base) ** 2 + middle * (noise.counting + MISFIT**2 * middle))
    below, above = (np.hypot(reach, NORMAL_90 * sigma) for reach in (middle - low, high - middle))
    # Noise smears a crowd that may or may not be there, which draws the median towards the mean.
    centre = base + middle + (mean - middle) * sigma**2 / (sigma**2 + (high - low) ** 2 / 4)
    scale = (below + above) / (2 * NORMAL_90)
    columns |= {
        "event_mean": (base + mean - centre) / scale,
        "event_low": (middle - low) / scale,
        "event_high": (high - middle) / scale,
        "event_share": mean / (mean + base + noise.floor),
        "lookalike": (lookalike - middle) / scale,
        **dict(zip(EVENT_COLUMNS, described, strict=True)),
    }
    hours = columns["hours_from_start"]
    return Fused(
        cells,
        columns,
        habitual.ravel(),
        base - habitual.ravel(),
        np.array([np.maximum(centre - below, 0), centre, base + middle + above]),
        scale,
        (hours + grid.cell_hours > -1) & (hours < 6),
        grid.per_day,
        np.repeat(days - last, grid.per_day),
    )


def _events(draws: Draws | None, cells: np.ndarray, size: int, axes: np.ndarray) -> tuple[np.ndarray, ...]:
    """All events' summed demand in each cell, and the description of the one that matters most there."""
    summary, described = np.zeros((5, len(cells))), np.full((len(EVENT_COLUMNS), len(cells)), np.nan)
    if draws is None:
        return *summary, described
    row_of = np.full(size, len(cells))
    row_of[cells] = np.arange(len(cells))
    rows = row_of[draws.windows.cells]
    reached, places = np.unique(rows, return_inverse=True)
    total = np.zeros((len(reached), draws.curves.shape[1]), np.float32)
    for place, curve in zip(places.reshape(rows.shape), draws.curves, strict=True):
        total[place] += curve.T
    total.sort(axis=1)
    points = (np.array([0.1, 0.5, 0.9]) * total.shape[1]).astype(int)
    inside = reached < len(cells)
    summary[:4, reached[inside]] = np.vstack([total.mean(axis=1), total[:, points].T])[:, inside]
    summary[4] = np.bincount(rows.ravel(), draws.lookalike.ravel(), len(cells) + 1)[:-1]

    traits, hours = draws.traits, draws.windows.ticks / TICKS_PER_HOUR
    text = traits.text @ axes.T if traits.text.shape[1] == axes.shape[1] else np.zeros((len(traits), TEXT_AXES))
    ways = list(WAYS)
    by_event = [
        traits.clock,
        traits.type,
        np.median(draws.crowds.size, axis=1),
        draws.alike[ways.index("names")].max(axis=1, initial=0),
        traits.mentions,
        (draws.alike[ways.index("posts")] * draws.chances).sum(axis=1),
        *traits.cues.T,
        *text.T,
    ]
    values = np.array(
        [
            hours,
            hours - np.median(draws.crowds.letout, axis=1, keepdims=True),
            *(np.broadcast_to(v[:, None], hours.shape) for v in by_event),
        ]
    ).reshape(len(EVENT_COLUMNS), -1)
    # Later writes win, so the largest crowd describes a cell.
    order = np.argsort((draws.curves.mean(axis=1) - 1e-3 * abs(hours - 2.5)).ravel())
    order = order[(rows.ravel()[order] < len(cells)) & (hours.ravel()[order] < 9)]
    described[:, rows.ravel()[order]] = values[:, order]
    return *summary, described
