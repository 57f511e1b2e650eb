"""What was read from each input of each site, and what is wrong with it."""

from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path

from letout.analysis.inputs.counts import examine_counts
from letout.analysis.inputs.events import coverage_warnings, examine_events
from letout.analysis.inputs.findings import Findings, dates
from letout.analysis.inputs.weather import examine_weather
from letout.analysis.service.lines import lines_of
from letout.api.project import Project
from letout.core import words
from letout.core.clock import local_time
from letout.core.errors import InputError, SourceError
from letout.core.progress import tracked
from letout.core.series import Counts
from letout.core.settings import Site
from letout.core.settings.base import is_url
from letout.core.settings.sources import CalendarSource, Source
from letout.readers.conditions import read_conditions
from letout.readers.counts import count_columns, read_counts
from letout.readers.events import read_events
from letout.readers.gtfs import FeedTimetable
from letout.readers.overrides import read_overrides
from letout.readers.weather import read_weather
from letout.scrapers.calendars import fetch_calendar
from letout.scrapers.posts import fetch_posts
from letout.scrapers.secrets import source_name
from letout.scrapers.weather import fetch_weather
from letout.scrapers.web import Client


@dataclass(frozen=True)
class InputCheck:
    """One input of one site."""

    site: str
    setting: str  # the key that names it, such as "counts"
    name: str
    summary: str  # what was read
    warnings: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    unreachable: bool = False  # the errors are a server's, not the user's


def check(project: Project, as_of: str | date | None = None) -> list[InputCheck]:
    """Read every input, remote ones too, going on past bad ones. The catalogue is left as it is."""
    project.require_files("a check")
    now, client = local_time(as_of, project.settings.zone), Client()
    return [found for site in tracked(project.sites, "Checking") for found in _SiteCheck(project, site, now, client)]


class _SiteCheck:
    def __init__(self, project: Project, site: Site, now: datetime, client: Client) -> None:
        self.project, self.site, self.now, self.client = project, site, now, client
        self.zone = project.settings.zone
        self.daily = False
        self.days: dict[str, list[tuple[date, date]]] = {}  # what each setting's inputs cover

    def __iter__(self) -> Iterator[InputCheck]:
        site = self.site
        if site.trips and not site.counts:
            yield self._checked("trips", ", ".join(path.name for path in site.trips), self._trips)
        else:
            yield self._checked("counts", site.counts or "", self._counts)
        for calendar in site.calendars:
            yield self._checked("calendars", calendar.url, partial(self._calendar, calendar))
        if gaps := self._calendar_gaps():
            yield InputCheck(site.id, "calendars", "", "", tuple(gaps))
        for source in site.posts:
            yield self._checked("posts", source.url, partial(self._posts, source))
        if site.weather:
            yield self._checked("weather", site.weather, self._weather)
        for setting, read, noun in (
            ("conditions", read_conditions, "condition"),
            ("added_events", read_events, "event"),
            ("overrides", read_overrides, "override"),
        ):
            if path := getattr(site, setting):
                yield self._checked(setting, path, partial(self._rows, read, path, noun))
        if site.service:
            yield self._checked("service", site.service.gtfs or "", self._service)

    @property
    def _count_days(self) -> tuple[date, date] | None:
        return next(iter(self.days.get("counts") or self.days.get("trips") or ()), None)

    def _checked(self, setting: str, location: Path | str, examine: Callable[[], Findings]) -> InputCheck:
        name = source_name(str(location)) if is_url(str(location)) else Path(location).name
        try:
            found = examine()
        except (InputError, SourceError) as error:
            remote = is_url(str(location)) or location == "open-meteo"
            unreachable = remote and isinstance(error, SourceError)
            return InputCheck(self.site.id, setting, name, "", errors=(str(error),), unreachable=unreachable)
        if found.days:
            self.days.setdefault(setting, []).append(found.days)
        errors = tuple(f"{name}: {error}" if name else error for error in found.errors)
        return InputCheck(self.site.id, setting, name, found.summary, tuple(found.warnings), errors)

    def _series(self, counts: Counts) -> Findings:
        self.daily = counts.daily
        return examine_counts(counts, self.now, self.site.unit)

    def _counts(self) -> Findings:
        found = self._series(read_counts(self.site, self.zone))
        columns = " + ".join(f'"{column}"' for column in count_columns(self.site, self.zone))
        found.summary = f"column {columns}, {found.summary}".rstrip(", ")
        return found

    def _trips(self) -> Findings:
        from letout.readers.trips import count_sites, site_counts

        settings, store = self.project.settings, self.project.store
        found = self._series(site_counts(settings, self.site, store))
        dropped = count_sites(settings, [self.site], store).dropped.groupby("reason")["trips"].sum()
        found.warnings += [f"{words.counted(int(trips), 'record')} dropped: {why}" for why, trips in dropped.items()]
        return found

    def _calendar(self, source: CalendarSource) -> Findings:
        calendar = fetch_calendar(source, self.zone, self.now, self.client, self.site)
        found = examine_events(calendar.events, self.now, self.daily)
        found.summary = f"{calendar.kind}, {found.summary}"
        found.warnings += calendar.notes
        return found

    def _calendar_gaps(self) -> list[str]:
        if not self.site.calendars:
            return [] if self.site.posts else ["none is set, so the forecast will hold no events"]
        spans = self.days.get("calendars")
        return coverage_warnings(spans, self._count_days, self.now) if spans else []

    def _posts(self, source: Source) -> Findings:
        days = [post.created_at.date() for post in fetch_posts(source, self.zone, self.client).posts]
        if not days:
            return Findings("no posts", ["holds no posts"])
        return Findings(f"{words.counted(len(days), 'post')}, {dates(min(days), max(days))}")

    def _weather(self) -> Findings:
        if isinstance(self.site.weather, Path):
            return examine_weather(read_weather(self.site.weather, self.zone, self.site.day_first), self._count_days)
        return examine_weather(fetch_weather(self.site, self.zone, self.now, self.client))

    def _rows(self, read: Callable[..., Sized], path: Path, noun: str) -> Findings:
        return Findings(words.counted(len(read(path, self.zone, self.site.day_first)), noun))

    def _service(self) -> Findings:
        lines = lines_of(self.site.service, self.zone) if self.site.service else []
        for line in lines:
            if isinstance(line.timetable, FeedTimetable):
                line.timetable.require(self.now.date())
        return Findings(words.counted(len(lines), "route"))
