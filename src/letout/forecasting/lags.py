"""What past counts add to the fused table."""

import numpy as np

from letout.forecasting.background import Background
from letout.forecasting.habitual import decayed, smoothed

WEEKS_BEFORE = 7 * np.arange(1, 8)


def lags(background: Background, days: np.ndarray, last: np.ndarray) -> dict[str, np.ndarray]:
    """How demand has departed from habit: lately, fading with the age of the counts, and in earlier years."""
    expected, clear, calendar = background.expected, background.clear, background.record.days
    surprise = smoothed(clear * np.clip((background.without_crowds - expected) / background.sigma, -6, 12), 0.5)
    weight = smoothed(clear, 0.5)
    age, seen = (days - last - 1)[:, None], np.maximum(last, 0)
    levels = np.log(background.habits.levels[seen])
    per_day = background.grid.per_day
    last_cell = (seen + 1) * per_day - 1 - (clear[seen, ::-1] > 0).argmax(axis=1)
    closing = surprise.take(last_cell[:, None] - np.arange(max(1, per_day // 8)), mode="clip")
    same_weekday = np.maximum(last - (last - days) % 7, 0)

    def years(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        usable = ((rows >= 0) & (rows <= last[:, None]))[..., None] * 0.75 ** np.arange(rows.shape[1])[:, None]
        rows = np.clip(rows, 0, len(surprise) - 1)
        mean = (surprise[rows] * usable).sum(axis=1) / ((weight[rows] * usable).sum(axis=1) + 0.5)
        return mean, (surprise[rows[:, :2]] * (usable[:, :2] > 0)).min(axis=1)

    weekday_years, both_years = years(calendar.same_weekday[days])
    daily = np.cumsum([np.append(0, values.mean(axis=1)) for values in (surprise, weight)], axis=1)
    around = calendar.same_date[days]
    first, after = (np.clip(around + offset, 0, seen[:, None] + 1) for offset in (-3, 4))
    total, mass = (daily[:, after] - daily[:, first]).sum(axis=2, keepdims=True)
    season = total / (mass + 3)
    rises = _rises(background, days, calendar.same_weekday[days, :3])
    usual_rise = np.median(rises, axis=1)
    return {
        "level_last_day": (levels[:, :1] - levels[:, 2:3]) * 0.6**age,
        "level_last_days": (levels[:, 1:2] - levels[:, 2:3]) * 0.85**age,
        "level_last_weeks": levels[:, 2:3] - levels[:, 3:],
        "last_hours": closing.mean(axis=1, keepdims=True) * 0.3**age,
        "yesterday": surprise[seen] * 0.6**age,
        "last_week": surprise[same_weekday] * 0.95**age,
        "last_days": decayed(surprise, 4)[seen] / (decayed(weight, 4)[seen] + 1) * 0.9**age,
        "last_months": decayed(surprise, 30)[seen] / (decayed(weight, 30)[seen] + 3),
        "shape": background.habits.shape[seen],
        "earlier_years": weekday_years,
        "earlier_years_day": weekday_years.mean(axis=1, keepdims=True),
        "both_last_years": both_years,
        "earlier_years_date": years(calendar.same_date[days])[0],
        "earlier_years_season": season,
        "usual_rise": usual_rise,
        "usual_rise_day": usual_rise.mean(axis=1, keepdims=True),
        "last_years_rise": rises[:, 0],
    }


def _rises(background: Background, days: np.ndarray, like: np.ndarray) -> np.ndarray:
    """By day, earlier year and cell: the like day against the weeks before it.

    Unlike a surprise, it is not clipped, and does not fade as a fair of several days raises the level.
    """

    def demand(rows: np.ndarray) -> np.ndarray:
        rows = np.clip(rows, 0, len(background.clear) - 1)
        expected = background.expected[rows]
        return expected + background.clear[rows] * (background.without_crowds[rows] - expected)

    weekday = like - (like - days[:, None]) % 7
    before = np.median(demand(weekday[..., None] - WEEKS_BEFORE), axis=2)
    rises = smoothed((demand(like) - before) / background.model.noise.sigma(before), 0.5)
    # A year that the counts do not reach repeats the one after it.
    for year, reached in enumerate((weekday >= WEEKS_BEFORE[-1]).T):
        rises[~reached, year] = rises[~reached, year - 1] if year else 0
    return rises
