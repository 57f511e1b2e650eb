"""A weather table's measures, and how far it covers the counts."""

from datetime import date

import pandas as pd

from letout.analysis.inputs.findings import Findings, dates
from letout.core import words
from letout.core.series import WEATHER_MEASURES

ENOUGH_COVERAGE = 0.9


def examine_weather(table: pd.DataFrame, counts: tuple[date, date] | None = None) -> Findings:
    """`counts` is their first and last day."""
    measures = table[list(WEATHER_MEASURES)].dropna(axis=1, how="all").dropna(how="all")
    if measures.empty:
        return Findings("no values", ["every value is blank, so the forecast goes without weather"])
    days = set(table.loc[measures.index, "time"].dt.date)
    # The extremes show at a glance whether the units were taken rightly.
    ranges = (f"{name} {values.min():z.1f} to {values.max():z.1f}" for name, values in measures.items())
    found = Findings(
        f"{words.counted(len(days), 'day')}, {dates(min(days), max(days))}; {', '.join(ranges)}",
        days=(min(days), max(days)),
    )
    if counts:
        wanted = (counts[1] - counts[0]).days + 1
        covered = sum(counts[0] <= day <= counts[1] for day in days)
        if covered < ENOUGH_COVERAGE * wanted:
            found.warnings.append(f"covers {covered:,} of the {words.counted(wanted, 'day')} that the counts span")
    return found
