"""JSON-LD, microdata and hCalendar, each read into schema.org properties with lower-case names."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

Item = dict[str, Any]

_EVENT_TYPE = re.compile(r"(?:Event|Festival|EventSeries|Hackathon|CourseInstance)$", re.I)
_NOT_A_GATHERING = re.compile(r"(?:Publication|Broadcast|OnDemand|Delivery|Sale)Event$")
_MAX_NESTING = 30
_HCALENDAR = {
    "name": ("summary", "p-name"),
    "startdate": ("dtstart", "dt-start"),
    "enddate": ("dtend", "dt-end"),
    "location": ("location", "p-location"),
    "description": ("description", "p-description", "p-summary", "e-content"),
    "url": ("url", "u-url"),
    "eventstatus": ("status",),
}
_HCALENDAR_PROPERTY = {name: key for key, names in _HCALENDAR.items() for name in names}
_HCALENDAR_ROOTS = frozenset({"vevent", "h-event"})


def marked_items(tree: etree._Element) -> Iterator[Item]:
    """The events in a page's markup. An event that lists its parts gives way to them."""
    blocks = [_json(script.text or "") for script in tree.iter("script") if "ld+json" in script.get("type", "").lower()]
    things = list(_things(blocks, 0))
    named = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str) and "name" in thing}
    scopes = [
        _microdata(scope) for scope in tree.xpath("//*[@itemtype]") if _EVENT_TYPE.search(scope.get("itemtype").strip())
    ]
    for item in (*filter(_is_event, things), *scopes):
        if not any(
            isinstance(part, dict) and part.get("startdate")
            for part in listed(item.get("subevent") or item.get("subevents"))
        ):
            place = item.get("location")
            yield item | {"location": named.get(str(place.get("@id")), place)} if isinstance(place, dict) else item
    for element in tree.xpath("//*[contains(@class, 'vevent') or contains(@class, 'h-event')]"):
        if _HCALENDAR_ROOTS & _classes(element):
            yield _hcalendar(element)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _json(block: str) -> Any:
    """One block, so that a broken one loses no other. Templates often leave wrappers and trailing commas."""
    opening = re.search(r"\{|(?<!CDATA)\[\s*\{", block)
    body = block[opening.start() :] if opening else ""
    decoder = json.JSONDecoder(
        strict=False, object_hook=lambda item: {key.lower(): value for key, value in item.items()}
    )
    for attempt in (body, re.sub(r",(?=\s*[}\]])", "", body)):
        try:
            return decoder.raw_decode(attempt)[0]
        except (ValueError, RecursionError):
            continue
    return None


def _things(value: Any, depth: int) -> Iterator[Item]:
    if isinstance(value, dict):
        yield value
        value = [inner for key, inner in value.items() if key != "superevent"]
    if isinstance(value, list) and depth < _MAX_NESTING:
        for inner in value:
            if isinstance(inner, dict | list):
                yield from _things(inner, depth + 1)


def _is_event(thing: Item) -> bool:
    kinds = [kind for kind in listed(thing.get("@type")) if isinstance(kind, str)]
    return any(_EVENT_TYPE.search(kind) and not _NOT_A_GATHERING.search(kind) for kind in kinds)


def _microdata(scope: etree._Element, depth: int = 0) -> Item:
    item: Item = {"@type": scope.get("itemtype", "").strip()}
    pending = list(reversed(scope))
    while pending:
        element = pending.pop()
        is_scope = element.get("itemscope") is not None
        for name in element.get("itemprop", "").lower().split()[:4]:
            if not item.get(name):
                item[name] = _microdata(element, depth + 1) if is_scope and depth < 2 else _value(element, name)
        if not is_scope:
            pending += reversed(element)
    return item | {"@text": _text(scope)}


def _hcalendar(root: etree._Element) -> Item:
    item: Item = {"@text": _text(root)}
    pending = list(reversed(root))
    while pending:
        element = pending.pop()
        classes = _classes(element)
        for key in {_HCALENDAR_PROPERTY[name] for name in classes if name in _HCALENDAR_PROPERTY} - item.keys():
            item[key] = _hcalendar_value(element, key)
        if not classes & {*_HCALENDAR_ROOTS, "vcard", "h-card"}:
            pending += reversed(element)
    return item


def _hcalendar_value(element: etree._Element, key: str) -> str:
    inner = [child for child in element.iterdescendants() if _classes(child) & {"value", "value-title", "fn", "p-name"}]
    if key.endswith("date"):
        return " ".join(part.get("title") or _value(part, key) for part in inner or [element])
    return _value(inner[0] if inner and key == "location" else element, key)


def _value(element: etree._Element, name: str) -> str:
    link = element.get("href") if name in ("url", "eventstatus", "availability") else None
    return str(element.get("content") or element.get("datetime") or link or _text(element))


def _text(element: etree._Element) -> str:
    words: list[str] = []
    for text in element.itertext():
        words += text.split()
        if len(words) > 400:
            break
    return " ".join(words)


def _classes(element: etree._Element) -> set[str]:
    return set(element.get("class", "").split())
