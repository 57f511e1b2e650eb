"""A briefing's facts, put in the order and the words in which they are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from letout.analysis.service import actions
from letout.analysis.service.lines import line_name
from letout.analysis.service.results import Departure, EventPlan
from letout.core import words
from letout.core.clock import service_day
from letout.core.series import DAY
from letout.report.briefing.curve import Curve, letout_curve
from letout.report.briefing.outlook import Crowd, Outlook
from letout.report.briefing.records import Briefing
from letout.report.briefing.site_chart import site_chart
from letout.report.page import render_page

# What stays open on a long page. Actions fold away only once there are twice as many.
OPEN_ACTIONS = 6
OPEN_SITES = 3
# Counts normally lag by up to a day.
OLD_COUNTS = timedelta(days=2)


@dataclass(frozen=True, eq=False)
class EventView:
    anchor: str
    outlook: Outlook
    crowd: Crowd
    part: EventPlan | None
    curve: Curve | None

    @property
    def day(self) -> date:
        return service_day(self.crowd.event.start, self.crowd.event.has_time)

    @property
    def needs_action(self) -> bool:
        return self.part is not None and actions.needs_action(self.part)

    @property
    def needs_service(self) -> bool:
        return self.part is not None and bool(self.part.vehicles or self.risks)

    @property
    def service(self) -> str:
        plan = self.outlook.plan
        return actions.describe_service(plan, self.part) if plan and self.part else ""

    @property
    def risks(self) -> list[str]:
        return actions.describe_risks(self.part) if self.part else []

    @property
    def timetable(self) -> dict[str, list[Departure]]:
        """The extra vehicles, under each route's name."""
        lines: dict[str, list[Departure]] = {}
        for departure in self.part.departures if self.part else ():
            if departure.vehicles:
                name = line_name(departure.route, departure.direction)
                lines.setdefault(name[:1].upper() + name[1:], []).append(departure)
        return dict(sorted(lines.items()))


def render_briefing(briefing: Briefing) -> str:
    sites = [(outlook, _events(number, outlook)) for number, outlook in enumerate(briefing.outlooks, start=1)]
    events = [view for _, views in sites for view in views]
    to_do = sorted((view for view in events if view.needs_action), key=lambda v: (v.day, v.crowd.event.start))
    shown = len(to_do) if len(to_do) <= 2 * OPEN_ACTIONS else OPEN_ACTIONS
    heading = "What-if" if briefing.supposing else "Event briefing"
    return render_page(
        "briefing.html",
        f"{heading}, {words.day(briefing.issued, year=True)}",
        heading=heading,
        briefing=briefing,
        summary=_summary(briefing, events, to_do),
        first_actions=to_do[:shown],
        later_actions=[(day, list(views)) for day, views in groupby(to_do[shown:], key=lambda view: view.day)],
        sites=sites,
        many_sites=len(sites) > OPEN_SITES,
        old_counts=[outlook for outlook in briefing.outlooks if _counts_are_old(briefing, outlook)],
        unset=[outlook for outlook in briefing.outlooks if outlook.plan and outlook.plan.kind == "demand"],
        uses_open_meteo=any(outlook.site.weather == "open-meteo" for outlook in briefing.outlooks),
        site_chart=site_chart,
        one_day=DAY,
    )


def _events(number: int, outlook: Outlook) -> list[EventView]:
    parts = {part.event: part for part in outlook.plan.events} if outlook.plan else {}
    views = []
    for order, crowd in enumerate(sorted(outlook.crowds, key=lambda crowd: crowd.event.start), start=1):
        part = parts.get(crowd.event)
        views.append(EventView(f"event-{number}-{order}", outlook, crowd, part, letout_curve(outlook, crowd, part)))
    return views


def _counts_are_old(briefing: Briefing, outlook: Outlook) -> bool:
    return bool(briefing.issued - outlook.counts_end >= OLD_COUNTS)


def _summary(briefing: Briefing, events: Sequence[EventView], to_do: Sequence[EventView]) -> str:
    if not briefing.outlooks:
        return "No site could be forecast."
    ahead = max(len(outlook.table) * outlook.step for outlook in briefing.outlooks)
    days = max(1, round(ahead / DAY))
    period = f"in the next {words.counted(days, 'day').removeprefix('1 ')}"
    sites = f" at {words.counted(len(briefing.outlooks), 'site')}" if len(briefing.outlooks) > 1 else ""
    if not events:
        return f"No events are listed{sites} {period}."
    listed = f"{words.counted(len(events), 'event')}{sites} {period}."
    served = [view for view in to_do if view.needs_service]
    if served:
        risky = sum(bool(view.risks) for view in served)
        which = f"{len(served):,}" if len(served) < len(events) else "All" if len(events) > 1 else "It"
        need = f"{which} need{'s' * (len(served) == 1)} extra service"
        return f"{listed} {need}" + (f", {risky:,} of them with a warning." if risky else ".")
    if not to_do and all(view.outlook.plan and view.outlook.plan.kind != "demand" for view in events):
        return f"{listed} Regular service is enough."
    largest = max(events, key=lambda view: view.crowd.extra.middle)
    return f"{listed} The largest crowd is on {words.day(largest.day)}." if len(events) > 1 else listed
