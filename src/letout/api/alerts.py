"""What has changed since the last run, and the webhook that says so."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from html import escape
from typing import Any

from letout.analysis.service.actions import Action, action_changes, actions
from letout.api.project import Project
from letout.api.site_night import SiteNight
from letout.core import words
from letout.core.clock import iso, service_day
from letout.core.records import Event
from letout.core.settings.base import is_url
from letout.report.briefing import Change
from letout.scrapers.secrets import from_environment
from letout.scrapers.web import Client
from letout.store.notes import recall_notes, save_notes

BRIEFED, ALERTED, FAILING = "events as last briefed", "actions as last alerted", "failures as last alerted"
MOST_LINES = 40
WHOLE_RUN = ""


@dataclass(frozen=True)
class Problem:
    site: str  # its id, or WHOLE_RUN
    subject: str  # a source's name, or what could not be done: it stays the same while the words vary
    text: str

    @property
    def line(self) -> str:
        return self.text if self.site == WHOLE_RUN else f"{self.site}: {self.text}"


def event_changes(project: Project, nights: Sequence[SiteNight], now: datetime) -> list[Change] | None:
    """Of the events in the days forecast. None if no site was briefed before."""
    briefed = recall_notes(project.store, BRIEFED)
    until = now + timedelta(days=project.settings.nightly.days)
    compared = [night for night in nights if night.outlook.site.id in briefed and not night.replay]
    changes = [
        Change(night.outlook.site.name, text)
        for night in compared
        for text in _changes(briefed[night.outlook.site.id], night.coming, now, until)
    ]
    return changes if compared else None


def note_briefed(project: Project, nights: Sequence[SiteNight]) -> None:
    notes = {
        night.outlook.site.id: {event.event_id: _summary(event) for event in night.coming}
        for night in nights
        if not night.replay
    }
    save_notes(project.store, BRIEFED, notes)


class Alert:
    """The actions that differ from those last alerted, and the failures not yet told of today."""

    def __init__(
        self, project: Project, nights: Sequence[SiteNight], problems: Sequence[Problem], now: datetime
    ) -> None:
        self._project, self._problems, self._now = project, problems, now
        live = [night.outlook for night in nights if not night.replay]
        self._actions = {outlook.site.id: actions(outlook.plan) for outlook in live if outlook.plan}
        alerted, failing = (recall_notes(project.store, topic) for topic in (ALERTED, FAILING))
        self.changes = {
            site: lines
            for site, current in self._actions.items()
            if (lines := action_changes([Action(**old) for old in alerted.get(site, ())], current, now))
        }
        self._failing: dict[str, list[str]] = {outlook.site.id: [] for outlook in live}
        if live:
            self._failing[WHOLE_RUN] = []
        for problem in problems:
            self._failing.setdefault(problem.site, []).append(f"{service_day(now)} {problem.subject}")
        self._fails_anew = any(set(keys) - set(failing.get(site, ())) for site, keys in self._failing.items())

    @property
    def lines(self) -> list[str]:
        sites = self._project.settings.sites
        return [
            f"{sites[site].name}: {line}" if len(sites) > 1 else line
            for site, lines in self.changes.items()
            for line in lines
        ]

    def send(self, client: Client) -> None:
        """An alert counts as given only once the webhook has taken it, so one that fails is sent again."""
        webhook, store = self._project.settings.nightly.webhook, self._project.store
        if webhook and (self.changes or self._fails_anew):
            client.post(webhook if is_url(webhook) else from_environment(webhook[2:-1]), self._payload())
        save_notes(store, ALERTED, {site: list(map(asdict, self._actions[site])) for site in self.changes})
        save_notes(store, FAILING, self._failing)

    def _payload(self) -> dict[str, object]:
        lines = [*(f"Failed: {problem.line}" for problem in self._problems), *self.lines]
        if len(lines) > MOST_LINES:
            lines[MOST_LINES:] = [f"And {len(lines) - MOST_LINES} more: see the briefing."]
        return {
            # Chat services show this field, and would take a title's <!channel> or <link> for markup.
            "text": escape("\n".join(lines), quote=False),
            "issued": iso(self._now),
            "changes": self.lines,
            "actions": [asdict(action) for current in self._actions.values() for action in current],
            "failures": [{"site": problem.site or None, "problem": problem.text} for problem in self._problems],
        }


def _summary(event: Event) -> dict[str, Any]:
    return {"title": event.title, "start": iso(event.start), "has_time": event.has_time, "status": event.status}


def _changes(before: Mapping[str, Any], events: Sequence[Event], now: datetime, until: datetime) -> Iterator[str]:
    def matters(start: datetime, has_time: bool) -> bool:
        return service_day(start, has_time) >= service_day(now) and start < until

    for event in events:
        when, in_view = words.when(event.start, event.has_time), matters(event.start, event.has_time)
        if (old := before.get(event.event_id)) is None:
            if in_view and event.goes_ahead:
                yield f"Newly listed: {event.title}, {when}."
            continue
        start = datetime.fromisoformat(old["start"])
        if not in_view and not matters(start, old["has_time"]):
            continue
        if old["start"] != iso(event.start):
            yield f"{event.title} has moved from {words.when(start, old['has_time'])} to {when}."
        if old["title"] != event.title:
            yield f"{old['title']}, {when}, is now called {event.title}."
        if old["status"] != event.status:
            yield f"{event.title}, {when}, is now {event.status.replace('_', ' ')}."
    kept = {event.event_id for event in events}
    for event_id, old in before.items():
        if event_id not in kept and matters(start := datetime.fromisoformat(old["start"]), old["has_time"]):
            yield f"No longer listed as an event of its own: {old['title']}, {words.when(start, old['has_time'])}."
