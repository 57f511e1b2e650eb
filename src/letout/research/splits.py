"""Which days a benchmark trains, validates and tests on."""

from dataclasses import dataclass
from datetime import date, timedelta

from letout.core.clock import SERVICE_DAY_START
from letout.core.errors import InputError
from letout.core.series import DAY, Counts

TEST_DAYS = 170
TRAINING_DAYS = 3 * 365
LEAST_HISTORY = timedelta(days=21)


@dataclass(frozen=True)
class Split:
    """Only the test days bind every model. The paper's methods and the exported table use the other two dates."""

    train_from: date
    validate_from: date
    first_day: date
    last_day: date

    @property
    def days(self) -> int:
        return (self.last_day - self.first_day).days + 1


def choose_split(
    name: str,
    counts: Counts,
    first_day: date | None = None,
    last_day: date | None = None,
    train_from: date | None = None,
    validate_from: date | None = None,
) -> Split:
    """By default the test is the last 170 whole nights, or the last quarter of a shorter series."""
    measured = counts.values.dropna().index.tz_localize(None)
    if measured.empty:
        raise InputError(f"{name} has no counts to test on")
    start = measured[0].date()
    end = (measured[-1] + counts.step - DAY - (timedelta(0) if counts.daily else SERVICE_DAY_START)).date()
    last_day = last_day or end
    first_day = first_day or last_day - timedelta(max(1, min(TEST_DAYS, (last_day - start).days // 4)) - 1)
    if not start + LEAST_HISTORY <= first_day <= last_day <= measured[-1].date():
        raise InputError(
            f"{name} cannot be tested from {first_day} to {last_day}: its counts run from {start} to "
            f"{measured[-1].date()}. Choose days in order within them, after {LEAST_HISTORY.days} days of history"
        )
    train_from = train_from or max(start, first_day - timedelta(TRAINING_DAYS))
    validate_from = validate_from or first_day - (first_day - train_from) // 5
    if not train_from < validate_from < first_day:
        raise InputError(
            f"{name}: training (from {train_from}), validation (from {validate_from}) and the test (from {first_day}) "
            "must begin in that order"
        )
    return Split(train_from, validate_from, first_day, last_day)
