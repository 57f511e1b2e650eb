"""What a briefing is made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from letout.report.briefing.outlook import Outlook

MINOR = 0.15  # of a hotspot's excess


@dataclass(frozen=True)
class Change:
    """Something that differs from the last run: an event added, moved or cancelled, or a new plan."""

    site: str  # its name
    text: str


@dataclass(frozen=True)
class StaleSource:
    """A source that could not be read, so that its last good copy was used."""

    site: str  # its name
    name: str  # with no key in it
    problem: str
    last_good: datetime | None = None


@dataclass(frozen=True)
class Failure:
    """A site, or one step for it, that could not be done."""

    site: str  # its name
    problem: str


@dataclass(frozen=True)
class Score:
    """How a site's recent forecasts did against the counts that came later."""

    site: str  # its name
    days: int
    mae: float  # of the median, by slot
    mean_count: float  # by slot, to give the error a scale
    coverage: float  # the share of slots inside the 80% band
    drift: str | None = None  # a sentence, if the error or the coverage has drifted


@dataclass(frozen=True)
class RecentHotspot:
    site: str  # its name
    start: datetime
    end: datetime
    excess: float  # negative for a slump
    causes: Sequence[tuple[str, float]] = ()  # each one's label and amount

    @property
    def main_causes(self) -> list[tuple[str, float]]:
        """Those that a planner would notice, with a run of nights under one label."""
        amounts: dict[str, float] = {}
        for label, amount in self.causes:
            amounts[label] = amounts.get(label, 0) + amount
        return [(label, amount) for label, amount in amounts.items() if abs(amount) >= MINOR * abs(self.excess)]


@dataclass(frozen=True)
class Briefing:
    issued: datetime  # the forecasts' origin, in local time
    outlooks: Sequence[Outlook]
    changes: Sequence[Change] | None = None  # None on a first run
    scores: Sequence[Score] = ()
    stale_sources: Sequence[StaleSource] = ()
    failures: Sequence[Failure] = ()
    hotspots: Sequence[RecentHotspot] = ()
    supposing: Sequence[str] = ()  # the changes tried, if this is a what-if
    good_for: timedelta = timedelta(hours=26)  # the next nightly run is overdue by then
