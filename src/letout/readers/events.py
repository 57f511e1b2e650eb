"""Tables of events."""

import re
from dataclasses import replace
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.records import EVENT_TYPES, STATUSES, Event, Status
from letout.readers.headers import key
from letout.readers.numbers import read_numbers
from letout.readers.periods import END_NAMES, read_ends, read_first_seen, read_related, with_day_ranges_split
from letout.readers.raw import check_size
from letout.readers.tables import Table, read_table, table_from_frame
from letout.readers.timing import TIME_NAMES, timed

MAX_EVENTS = 200_000

TITLE_NAMES = (
    *("title", "event title", "event name", "event", "name", "summary", "subject", "show", "headliner", "artist"),
    *("performer", "act", "match", "fixture", "game", "what", "titel", "veranstaltung", "titre", "titulo", "evento"),
    *("opponent", "away team"),
)
DESCRIPTION_NAMES = ("description", "event description", "details", "info", "notes", "text", "beschreibung")
VENUE_NAMES = ("venue", "venue name", "location", "event location", "place", "where", "ort", "lieu")
TYPE_NAMES = ("type", "event type", "category", "categories", "kind", "segment", "genre")
STATUS_NAMES = ("status", "event status", "sales status")
ATTENDANCE_NAMES = ("attendance", "expected attendance", "estimated attendance", "attendees", "crowd", "tickets sold")
URL_NAMES = ("url", "link", "event url", "website", "ticket url")
EVENT_NAMES = (*TIME_NAMES, *END_NAMES, *TITLE_NAMES, *DESCRIPTION_NAMES, *VENUE_NAMES, *TYPE_NAMES, *STATUS_NAMES)

_STATUS_WORDS: dict[Status, str] = {
    "scheduled": r"^(?:not (?:cancel|postpon|sold)|uncancel)",
    "cancelled": r"cancel|called off|^off$|^cxl|abandoned|abgesagt|annul",
    "moved": r"moved|rescheduled|relocated|new date|verlegt",
    "postponed": r"postponed|^ppd|rain(?:ed)? ?out|verschoben|aplazado",
    "withdrawn": r"withdrawn|deleted|removed",
    "sold_out": r"sold ?out|sell ?out|ausverkauft|agotado",
}
_GOES_AHEAD = (
    r"schedul|confirm|sale|active|^(?:on|ok|yes|live|final|open|tb[acd])$|plan|tentative|provisional|publish|announce"
    r"|upcoming|complete|played|finished|past|available|ticket|book|going ahead|approved|pending|free|limited|selling"
    r"|definite|contracted|^(?:\w+ )?hold$|pencil|option"
)


def read_events(
    source: Path | str | bytes, zone: ZoneInfo, day_first: bool | None = None, name: str | None = None
) -> list[Event]:
    """Every row of a CSV, Excel or Parquet table, in its order. `name` stands for bytes in messages."""
    return _events(read_table(source, EVENT_NAMES, name), zone, day_first)


def events_from_frame(frame: pd.DataFrame, zone: ZoneInfo, day_first: bool | None = None) -> list[Event]:
    return _events(table_from_frame(frame, "events"), zone, day_first) if len(frame) else []


def read_statuses(table: Table) -> list[Status | None]:
    """The status column in our own words; None where it is blank."""
    written = table.texts(*STATUS_NAMES)
    statuses = {text: _status(text) for text in set(written) if text}
    unknown = np.array([text is not None and statuses[text] is None for text in written], bool)
    table.refuse(unknown, table.find(*STATUS_NAMES) or "", f"is not a known status. Use one of {', '.join(STATUSES)}")
    return [statuses[text] if text else None for text in written]


def read_attendances(table: Table) -> list[float | None]:
    column = table.find(*ATTENDANCE_NAMES)
    if column is None:
        return [None] * len(table)
    scale = np.ones(len(table), int)
    if table.cells[column].dtype.kind not in "iuf":
        bare = table.text(column).str.replace(r"(?i)^(?:~|c\.|ca\.?|approx\.?|about)|(?:\+|people)$", "", regex=True)
        scale = np.where(bare.str.contains(r"\d ?[kK]$").to_numpy(bool), 1000, 1)
        table = replace(table, cells=bare.mask(scale > 1, bare.str.rstrip("kK")).to_frame(column))
    numbers = read_numbers(table, column, "thousands") * scale
    table.refuse(numbers < 0, column, "is negative. Correct it, or leave it blank")
    return [None if np.isnan(number) else number for number in numbers.tolist()]


def _status(text: str) -> Status | None:
    words = re.sub(r"[\W_]+", " ", text.casefold()).strip()
    stated = (status for status, pattern in _STATUS_WORDS.items() if re.search(pattern, words))
    return next(stated, "scheduled" if re.search(_GOES_AHEAD, words) else None)


def _titles(table: Table) -> list[str]:
    titles = table.labels(*TITLE_NAMES)
    if table.find(*TITLE_NAMES) == table.find("away team") and table.find("home team"):
        return [f"{home} v {away}" for home, away in zip(table.labels("home team"), titles, strict=True)]
    return titles


def _events(table: Table, zone: ZoneInfo, day_first: bool | None) -> list[Event]:
    table.require(*TITLE_NAMES)
    check_size(table.name, len(table), MAX_EVENTS, "events")
    rows = timed(with_day_ranges_split(table), zone, day_first, "start")
    table, starts = rows.table, rows.times
    # Programs write a bare date as its midnight; a whole calendar of midnight shows is far less likely.
    midnights = starts.wall == starts.wall.astype("datetime64[D]")
    if midnights.all() and len(rows.columns) == 1 and (len(table) > 1 or np.isnan(starts.offset).all()):
        starts = replace(starts, has_time=np.zeros(len(table), bool), offset=np.full(len(table), np.nan))
    all_day = midnights & table.answers("all day event", "all day")
    cancelled = table.answers("cancelled", "canceled", "is cancelled")
    categories = table.texts(*TYPE_NAMES)
    types = {key(name): name for name in EVENT_TYPES}
    doors = read_related(table, starts, zone, day_first, ("doors", "doors open", "door time", "doors time"))
    columns = {
        "title": _titles(replace(table, cells=table.cells.drop(columns=list(set(rows.columns))))),
        "start": starts.datetimes(zone),
        "has_time": (starts.has_time & ~all_day).tolist(),
        "end": read_ends(table, starts, zone, day_first),
        "doors": [
            moment if known else None for moment, known in zip(doors.datetimes(zone), doors.has_time, strict=True)
        ],
        "description": [text or "" for text in table.texts(*DESCRIPTION_NAMES)],
        "venue": table.texts(*VENUE_NAMES),
        "url": table.texts(*URL_NAMES),
        "status": [
            "cancelled" if off else status or "scheduled"
            for status, off in zip(read_statuses(table), cancelled, strict=True)
        ],
        "attendance": read_attendances(table),
        "category": categories,
        "type": [types.get(key(category)) for category in categories],
        "uid": table.texts("uid", "event id"),
        "first_seen": read_first_seen(table, zone, day_first),
    }
    return [Event(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]
