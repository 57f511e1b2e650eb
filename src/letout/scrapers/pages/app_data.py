"""Events in the JSON that a page hands to its own scripts, read into schema.org properties. No script is run."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from lxml import etree

from letout.scrapers.pages.markup import Item

# Keys are compared in lower case, without punctuation or a leading "event".
TITLE = ("title", "name", "headline", "headliner", "summary")
START = ("startdatetime", "startsat", "startat", "startdate", "start", "starttime", "dtstart", "datetime", "showdate")
DAY = ("date", "localdate", "day")
CLOCK = ("showtime", "starttime", "localtime", "time")
END = ("enddatetime", "endsat", "endat", "enddate", "end", "endtime", "dtend")
DOORS = ("doors", "doortime", "doorstime", "doorsopen", "doorsat")
VENUE = ("venue", "venuename", "location")
# Where a record keeps the rest of its fields, and where a field keeps its value.
PARTS = ("attributes", "fields", "acf", "structuredcontent", "scheduling", "schedule", "config", "dates", "when")
VALUES = ("utc", "datetime", "iso", "local", "date", "localdate", "name", "title", "rendered", "text", "code", "value")
DEEPEST = 30
MOST_OBJECTS = 300_000
# What is not JSON may have JSON inside it, which is looked for only this hard.
MOST_ATTEMPTS, MOST_REREADS = 200, 4

_OF_EVENTS = re.compile(r"event|shows?$|gigs?$|concert|performance|screening|fixture|games?$|matches|calendar|agenda")
_OF_OTHER_THINGS = re.compile(
    r"news|blog|article|posts?$|promo|banner|alert|announce|sale|ticket|offer|hours|related|track|analytic|cookie"
)
_OPENING = re.compile(r'[=(:,]\s*(?=\{\s*"|\[\s*\{\s*"|"(?:[^"\\]{0,80}\\"))')
_INNER_OPENING = re.compile(r'(?:\A|[:\n])(?=\{"|\[[{"])')
_FULL_DATE = re.compile(r"20\d\d-\d\d-\d\d|[A-Z].{0,20}\b20\d\d\b")
_DECODER = json.JSONDecoder(strict=False)


def app_items(tree: etree._Element) -> Iterator[Item]:
    for script in tree.iter("script"):
        text = script.text or ""
        if "ld+json" not in script.get("type", "").lower():
            for label, value in _values_in(f"={text}", _OPENING):
                yield from _items(value, _is_of_events(label or script.get("id", ""), False), 0)
    for attribute in tree.xpath("//@*[starts-with(., '{\"') or starts-with(., '[{\"')]"):
        for _, value in _values_in(f"={attribute}", _OPENING):
            yield from _items(value, _is_of_events(attribute.attrname, False), 0)


def _values_in(code: str, opening: re.Pattern[str]) -> Iterator[tuple[str, Any]]:
    """Each JSON value in a script, after the name that it is given there."""
    if code.count("{") + code.count("[") > MOST_OBJECTS:
        return
    position, failures, wasted = 0, 0, 0
    while failures < MOST_ATTEMPTS and wasted < MOST_REREADS * len(code) and (found := opening.search(code, position)):
        try:
            value, position = _DECODER.raw_decode(code, found.end())
        except (ValueError, RecursionError) as error:
            position, failures = found.end() + 1, failures + 1
            wasted += getattr(error, "pos", len(code)) - found.end()
            continue
        yield "".join(re.findall(r"\w+", code[max(0, found.start() - 40) : found.start()])[-1:]), value


def _items(value: Any, of_events: bool, depth: int) -> Iterator[Item]:
    if depth > DEEPEST:
        return
    if isinstance(value, str):
        # JSON is often passed as a string, to JSON.parse or in a stream of rows.
        for _, inner in _values_in(value, _INNER_OPENING) if '{"' in value else ():
            yield from _items(inner, of_events, depth + 1)
    elif isinstance(value, list):
        for inner in value:
            yield from _items(inner, of_events, depth + 1)
    elif isinstance(value, dict):
        if item := _item(_fields(value), of_events):
            yield item
            return
        for key, inner in value.items():
            if not _OF_OTHER_THINGS.search(key.lower()) or not isinstance(inner, list) or "event" in key.lower():
                yield from _items(inner, _is_of_events(key, of_events), depth + 1)


def _is_of_events(name: str, otherwise: bool) -> bool:
    return not _OF_OTHER_THINGS.search(name.lower()) and (otherwise or bool(_OF_EVENTS.search(name.lower())))


def _fields(record: Item, depth: int = 0) -> Item:
    fields = {re.sub(r"^event(?=.)|[\W_]", "", key.lower()): value for key, value in record.items()}
    for part in [fields[name] for name in PARTS if isinstance(fields.get(name), dict) and depth < 2]:
        fields = _fields(part, depth + 1) | fields
    return fields


def _item(fields: Item, of_events: bool) -> Item | None:
    """A record is an event if it has a title and a start, and its place, its type or its venue says that it is one."""
    title = _text(fields, TITLE)
    start = title and _stamp(fields, (*START, *DAY))
    if not start or any(fields.get(flag) is True for flag in ("scheduletbd", "datetbd", "datetba", "draft", "isdraft")):
        return None
    kind = _text(fields, ("typename", "type", "posttype"))
    if not _is_of_events(kind, of_events or bool(_text(fields, ("venue", "venuename", *DOORS)))):
        return None
    clocks = {"doors": _text(fields, DOORS), "show": _text(fields, CLOCK)}
    said = ", ".join(f"{label} {clock}" for label, clock in clocks.items() if re.match(r"\d\d?(?!\d)", clock))
    status = _text(fields, ("status",)) + "cancelled" * any(fields.get(f) is True for f in ("cancelled", "canceled"))
    is_day = fields.get("allday") is True or (said and start[10:16] == "T00:00")
    return {
        "name": title,
        "startdate": start[:10] if is_day else start,
        "enddate": None if is_day else _stamp(fields, END),
        "doortime": _stamp(fields, DOORS),
        "location": _text(fields, VENUE),
        "description": _text(fields, ("description", "excerpt")),
        "url": _text(fields, ("url", "fullurl", "permalink", "link")),
        "eventstatus": status,
        "offers": {"availability": "soldout" * (fields.get("soldout") is True or "sold" in status.lower())},
        "@text": said,
    }


def _values(fields: Item, names: tuple[str, ...]) -> Iterator[Any]:
    for name in names:
        value = fields.get(name)
        yield from map(_fields(value).get, VALUES) if isinstance(value, dict) else [value]


def _text(fields: Item, names: tuple[str, ...]) -> str:
    return next((value.strip() for value in _values(fields, names) if isinstance(value, str) and value.strip()), "")


def _stamp(fields: Item, names: tuple[str, ...]) -> str:
    """The first value that is a date with its year, or seconds or milliseconds since 1970."""
    for value in _values(fields, names):
        if isinstance(value, str) and _FULL_DATE.match(value):
            return value
        with suppress(TypeError):
            if 1e9 < value < 4e9 or 1e12 < value < 4e12:
                return datetime.fromtimestamp(value // (1000 if value > 1e12 else 1), UTC).isoformat()
    return ""
