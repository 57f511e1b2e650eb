"""Reading a source into the catalogue. Parsers are imported only when there is something to parse."""

from dataclasses import replace
from datetime import date, timedelta
from hashlib import file_digest, sha256
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from letout.core import words
from letout.core.errors import InputError, LetoutError, SourceError
from letout.core.settings import Settings, Site
from letout.core.settings.sources import CalendarSource
from letout.features.sources import Feed, feeds
from letout.store.listings import Reading, record
from letout.store.posts import newest_post, record_posts
from letout.store.sources import Ledger, note_failure, source_state
from letout.store.weather import record_weather, stored_weather

if TYPE_CHECKING:
    from letout.scrapers.web import Client

# The last days' observations are revised as stations report.
WEATHER_OVERLAP = timedelta(days=7)
WEATHER_BACKLOG = timedelta(days=3 * 366)


def read_files(settings: Settings, site: Site, ledger: Ledger, keep_going: bool = False) -> None:
    """Bring the catalogue up to date with the site's calendars and posts that are files.

    A bad file is an InputError, unless `keep_going` is set and the catalogue has a good copy of it.
    """
    for feed in feeds(site, ledger):
        if feed.remote:
            continue
        state = source_state(ledger, feed.key)
        fingerprint = _fingerprint(feed, settings, site, ledger)
        if fingerprint == state.fingerprint and not state.problem:
            continue
        try:
            _read(feed, settings, site, ledger, None, fingerprint)
        except (InputError, SourceError) as error:
            if state.read_at is None or (isinstance(error, InputError) and not keep_going):
                raise InputError(str(error)) from None
            note_failure(ledger, feed.key, str(error))


def fetch_feed(feed: Feed, settings: Settings, site: Site, ledger: Ledger, client: "Client") -> None:
    """Fetch one remote source. A failure is noted and raised, and leaves the last good copy as it was."""
    read_at = source_state(ledger, feed.key).read_at
    if read_at and ledger.now < read_at:
        # A replay. What the source says today was not known then.
        return
    try:
        _read(feed, settings, site, ledger, client, None)
    except Exception as error:
        # Only our own messages are sure to hold no key.
        problem = str(error) if isinstance(error, LetoutError) else f"it could not be read ({type(error).__name__})"
        note_failure(ledger, feed.key, problem)
        raise SourceError(problem) from None


def _read(
    feed: Feed, settings: Settings, site: Site, ledger: Ledger, client: "Client | None", fingerprint: str | None
) -> None:
    zone, now = settings.zone, ledger.now
    if isinstance(feed.source, CalendarSource):
        from letout.scrapers.calendars import fetch_calendar

        found = fetch_calendar(feed.source, zone, now, client, site)
        reading = Reading(feed.key, feed.name, found.events, found.partial, found.would_list, fingerprint)
        # The user's own table is the whole of what they mean, whichever dates it spans.
        record(
            ledger, replace(reading, would_list=lambda day: True) if fingerprint and found.kind == "table" else reading
        )
        if found.failed:
            raise SourceError(f"{feed.name}: only a part of it could be read. {' '.join(found.notes)}")
    elif feed.kind == "posts":
        from letout.scrapers.posts import fetch_posts

        timeline = fetch_posts(feed.source, zone, client, newest_post(ledger, feed.key))
        record_posts(ledger, feed.key, timeline.posts, fingerprint)
        if timeline.partial:
            # Not raised: a second try would start from the posts just recorded, and hide the gap.
            pages = words.counted(feed.source.max_pages, "page")
            note_failure(ledger, feed.key, f"its new posts fill over {pages}, so some were skipped. Raise max_pages")
    else:
        from letout.scrapers.weather import fetch_weather

        record_weather(ledger, feed.key, site, fetch_weather(site, zone, now, client, _weather_since(site, ledger)))


def _weather_since(site: Site, ledger: Ledger) -> date:
    stored = stored_weather(ledger.store, site)
    observed = () if stored is None else stored.loc[stored["issued"].isna() & (stored["time"] < ledger.now), "time"]
    return (max(observed) - WEATHER_OVERLAP if len(observed) else ledger.now - WEATHER_BACKLOG).date()


def _fingerprint(feed: Feed, settings: Settings, site: Site, ledger: Ledger) -> str:
    """Of all that a file's reading depends on. Empty if it cannot be opened, which its reader will explain."""
    path = Path(feed.source.url)
    # Repeating events are unrolled only so far ahead, so such a file is read afresh each month.
    month = f"{ledger.now:%Y-%m}" if path.suffix.lower() in (".ics", ".ical") else ""
    options = feed.source.model_dump_json(exclude={"url"})
    reader = (version("letout"), settings.timezone, site.day_first, site.latitude, site.longitude, options, month)
    try:
        with path.open("rb") as file:
            return file_digest(file, lambda: sha256(repr(reader).encode())).hexdigest()
    except OSError:
        return ""
