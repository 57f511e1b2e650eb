"""Reading events out of posts, and typing listings."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from letout.api.project import Project
from letout.core.clock import iso, zone_named
from letout.core.errors import InputError
from letout.core.records import Post
from letout.core.settings.text import TextSettings
from letout.nlp.event_types import Described
from letout.nlp.extraction import Extracted, extracted
from letout.readers.posts import posts_in, read_records

Record = dict[str, Any]


def extract(
    source: str | Path | Iterable[Mapping[str, Any]], timezone: str | None = None, project: Project | None = None
) -> list[Record]:
    """A record for each post (`id, created_at, text`) or listing (`id, title`, optionally `description, venue`).

    `source` is a JSON Lines file, or the records themselves. A project adds its venues, example titles and cache.
    """
    if timezone is not None:
        zone = zone_named(timezone)
    elif project is not None:
        zone = project.settings.zone
    else:
        raise InputError('"tonight" depends on the time zone: give one, such as --timezone America/New_York')
    if isinstance(source, str | Path):
        records = read_records(Path(source))
    else:
        records = [(f"record {number}", dict(record)) for number, record in enumerate(source, 1)]
    items = [item for where, record in records for item in _items(record, zone, where)]
    answers = extracted(
        [text for _, text in items],
        zone,
        project.settings.text if project else TextSettings(),
        project.sites if project else (),
        project.store.path / "cache" if project else None,
    )
    return [_record(identifier, answer) for (identifier, _), answer in zip(items, answers, strict=True)]


def _items(record: Record, zone: ZoneInfo, where: str) -> list[tuple[Any, Post | Described]]:
    fields = {str(name).strip().lower(): value for name, value in record.items()}
    if "title" not in fields or fields.keys() & {"text", "created_utc"}:
        posts = posts_in(record, zone, where)
        return [(fields.get("id", post.id) if len(posts) == 1 else post.id, post) for post in posts]
    fields.setdefault("category", fields.get("type"))
    words = [fields.get(name) for name in ("title", "description", "venue", "category")]
    if words[0] is None or any(isinstance(value, dict | list) for value in words[:3]):
        raise InputError(f'{where}: a listing needs text in "title", and text or null in "description" and "venue"')
    title, description, venue, category = ("" if value is None else str(value) for value in words)
    return [(fields.get("id"), Described(title, description, venue, category))]


def _record(identifier: Any, answer: Extracted) -> Record:
    return {
        "id": identifier,
        "is_event": answer.is_event,
        "title": answer.title,
        "type": answer.type,
        "start": iso(answer.start, answer.has_time) if answer.start else None,
        "venue": answer.venue,
        "status": answer.status,
        "dates": [day.isoformat() for day in answer.dates],
        "type_confidence": answer.type_confidence,
        "doors": iso(answer.doors) if answer.doors else None,
        "end": iso(answer.end) if answer.end else None,
        "site": answer.site,
        "performers": list(answer.performers),
        "cues": list(answer.cues),
    }
