"""The catalogue as a schema.org graph of events, venues, performers and sources."""

import json
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from letout.core.clock import iso
from letout.core.records import Event, EventType, Status
from letout.core.settings import Site
from letout.nlp.cleaning import folded, is_web_address, one_line, plain_text

Node = dict[str, Any]

CLASSES: dict[EventType | None, str] = {
    "concert": "MusicEvent",
    "club_night": "DanceEvent",
    "sports": "SportsEvent",
    "theatre": "TheaterEvent",
    "comedy": "ComedyEvent",
    "film": "ScreeningEvent",
    "family": "ChildrensEvent",
    "festival": "Festival",
    "conference": "BusinessEvent",
}
STATUSES: dict[Status, str] = {
    "moved": "EventRescheduled",
    "postponed": "EventPostponed",
    "cancelled": "EventCancelled",
    "withdrawn": "EventCancelled",
}


def to_jsonld(events: Mapping[str, Sequence[Event]], sites: Mapping[str, Site]) -> str:
    """Each site's events, by site id. A venue, a performer or a source is one node, however many events share it."""
    graph: dict[str, Node] = {}
    for site, listed in events.items():
        for event in listed:
            _add_event(graph, event, sites[site])
    context = ["https://schema.org", {"probability": "urn:letout:probability"}]
    text = json.dumps({"@context": context, "@graph": list(graph.values())}, ensure_ascii=False, indent=1)
    # The file may be pasted into a <script> element.
    return text.replace("<", "\\u003c") + "\n"


def _add(graph: dict[str, Node], key: Sequence[str], kind: str, **properties: Any) -> Node:
    identifier = ":".join(("urn:letout", *(quote(part, safe="") for part in key)))
    known = {name: value for name, value in properties.items() if value not in (None, "", [])}
    graph.setdefault(identifier, {"@id": identifier, "@type": kind, **known})
    return {"@id": identifier}


def _add_event(graph: dict[str, Node], event: Event, site: Site) -> None:
    venue = one_line(event.venue or site.name)
    geo = {"@type": "GeoCoordinates", "latitude": site.latitude, "longitude": site.longitude}
    is_located = site.latitude is not None and folded(venue) == folded(site.name)
    act = "SportsTeam" if event.type == "sports" else "PerformingGroup"
    _add(
        graph,
        ("event", site.id, event.event_id),
        CLASSES.get(event.type, "Event"),
        name=one_line(event.title),
        startDate=iso(event.start, event.has_time),
        endDate=iso(event.end) if event.end else None,
        doorTime=iso(event.doors) if event.doors else None,
        description=plain_text(event.description),
        url=event.url if is_web_address(event.url) else None,
        keywords=event.type,
        eventStatus=f"https://schema.org/{STATUSES.get(event.status, 'EventScheduled')}",
        offers={"@type": "Offer", "availability": "https://schema.org/SoldOut"} if "sold_out" in event.cues else None,
        isAccessibleForFree=True if "free" in event.cues else None,
        probability=event.probability,
        location=_add(graph, ("venue", site.id, folded(venue)), "Place", name=venue, geo=geo if is_located else None),
        performer=[_add(graph, ("performer", folded(name)), act, name=name) for name in event.performers],
        subjectOf=[_add_source(graph, source) for source in event.sources],
    )


def _add_source(graph: dict[str, Node], source: str) -> Node:
    if is_web_address(source):
        return _add(graph, ("source", source), "CreativeWork", name=source, url=source)
    # An export is for sharing, and the folders of a local file are nobody else's business.
    name = source.replace("\\", "/").rpartition("/")[2]
    return _add(graph, ("source", name), "CreativeWork", name=name)
