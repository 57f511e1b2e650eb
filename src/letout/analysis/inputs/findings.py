"""What `check` has to say about one input."""

from dataclasses import dataclass, field
from datetime import date


@dataclass
class Findings:
    summary: str = ""
    warnings: list[str] = field(default_factory=list)  # worth a look, but forecasts can be made
    errors: list[str] = field(default_factory=list)  # must be mended first
    days: tuple[date, date] | None = None  # the first and last that it covers


def dates(first: date, last: date) -> str:
    return f"{first:%Y-%m-%d} to {last:%Y-%m-%d}"
