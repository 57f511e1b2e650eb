"""How issued forecasts did against the counts that came later, and whether that is drifting."""

from dataclasses import dataclass

import pandas as pd
from scipy.special import bdtr

from letout.core import words
from letout.core.clock import SERVICE_DAY_START
from letout.core.series import Counts

COLUMNS = ("day", "slots", "actual", "mean", "mae", "coverage")
RECENT_DAYS, EARLIER_DAYS = 7, 56
FEWEST_DAYS = 5
ERROR_GROWTH = 1.5
# The band is meant to hold 80%. Misses come in runs, so a week's share strays further than chance alone would say.
LOW_COVERAGE, HIGH_COVERAGE, RIGHT_COVERAGE = 0.65, 0.97, 0.8
RARE = 0.02


@dataclass(frozen=True)
class TrackRecord:
    days: int
    mae: float
    mean_count: float
    coverage: float
    drift: str | None


def daily_scores(issued: pd.DataFrame, counts: Counts) -> pd.DataFrame:
    """A row for each service day, scoring each slot's last forecast. Late and revised counts simply rescore it."""
    last = issued.drop_duplicates("time", keep="last").set_index("time").sort_index()
    actual = counts.values.reindex(last.index)
    slots = pd.DataFrame(
        {
            "actual": actual,
            "mean": last["mean"],
            "mae": (actual - last["q50"]).abs(),
            "coverage": actual.between(last["q10"], last["q90"]),
        }
    ).dropna()
    days = slots.groupby((slots.index.tz_localize(None) - SERVICE_DAY_START * (not counts.daily)).date)
    table = days.agg({"actual": "sum", "mean": "sum", "mae": "mean", "coverage": "mean"}).assign(slots=days.size())
    return table.rename_axis("day").reset_index()[list(COLUMNS)]


def track_record(scores: pd.DataFrame) -> TrackRecord | None:
    """The last scored days, against those before them."""
    if scores.empty:
        return None
    recent, earlier = scores.iloc[-RECENT_DAYS:], scores.iloc[-RECENT_DAYS - EARLIER_DAYS : -RECENT_DAYS]
    drift = " ".join(filter(None, (_error_drift(recent, earlier), _coverage_drift(recent, earlier))))
    return TrackRecord(len(recent), _mean(recent, "mae"), _level(recent), _mean(recent, "coverage"), drift or None)


def _error_drift(recent: pd.DataFrame, earlier: pd.DataFrame) -> str | None:
    if len(earlier) < FEWEST_DAYS:
        return None
    now, then = _mean(recent, "mae"), _mean(earlier, "mae")
    # One big night is no drift: the typical day must be worse too.
    if now <= ERROR_GROWTH * then or recent["mae"].median() <= ERROR_GROWTH * earlier["mae"].median():
        return None
    return f"The error has grown from {words.number(then, 1)} to {words.number(now, 1)} a slot."


def _coverage_drift(recent: pd.DataFrame, earlier: pd.DataFrame) -> str | None:
    coverage, slots = _mean(recent, "coverage"), int(recent["slots"].sum())
    held = f"The 80% band held {words.percent(coverage)} of slots"
    if coverage < LOW_COVERAGE and len(recent) > 2 and bdtr(round(coverage * slots), slots, RIGHT_COVERAGE) < RARE:
        return f"{held}, so the ranges are too narrow or off centre."
    was_right = len(earlier) >= FEWEST_DAYS and _mean(earlier, "coverage") < (RIGHT_COVERAGE + HIGH_COVERAGE) / 2
    if coverage > HIGH_COVERAGE and was_right and RIGHT_COVERAGE**slots < RARE:
        return f"{held}, so the ranges have become too wide."
    return None


def _mean(scores: pd.DataFrame, column: str) -> float:
    return float((scores[column] * scores["slots"]).sum() / scores["slots"].sum())


def _level(scores: pd.DataFrame) -> float:
    return float(scores["actual"].sum() / scores["slots"].sum())
