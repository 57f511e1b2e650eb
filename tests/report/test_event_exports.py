import json

import icalendar
from support.texts import at, listing

from letout.core.settings import Site
from letout.report.ical import to_ical
from letout.report.jsonld import to_jsonld

SITES = {"arena": Site(id="arena", name="The Arena", latitude=40.68, longitude=-73.97)}
EVENTS = {
    "arena": [
        listing(
            "Muse, live; loud\r\nEND:VEVENT", type="concert", performers=("Muse",), source="/home/someone/events.csv"
        ),
        listing("Muse 1 < 2", "03-12", performers=("MUSE",), probability=0.3, url="javascript:alert(1)"),
        listing("Wilco", "03-13 20:00", "https://example.org/calendar", status="cancelled"),
    ]
}


def test_when_events_are_exported_as_icalendar_then_times_statuses_and_text_survive():
    entries = icalendar.Calendar.from_ical(to_ical(EVENTS, SITES, at("03-07 04:00"))).walk("VEVENT")
    assert [entry.decoded("dtstart") for entry in entries] == [at("03-11 20:00"), at("03-12").date(), at("03-13 20:00")]
    assert [entry["status"] for entry in entries] == ["CONFIRMED", "TENTATIVE", "CANCELLED"]
    assert entries[0]["summary"] == "Muse, live; loud END:VEVENT"
    assert "url" not in entries[1]


def test_when_events_are_exported_as_a_graph_then_they_share_venues_and_performers():
    text = to_jsonld(EVENTS, SITES)
    nodes = {node["@id"]: node for node in json.loads(text)["@graph"]}
    first, second, third = (node for node in nodes.values() if "startDate" in node)
    assert (first["@type"], first["startDate"]) == ("MusicEvent", "2016-03-11T20:00:00-05:00")
    assert (first["performer"], first["location"]) == (second["performer"], second["location"])
    assert nodes[first["location"]["@id"]]["geo"]["latitude"] == 40.68
    assert nodes[third["subjectOf"][0]["@id"]]["url"] == "https://example.org/calendar"
    assert third["eventStatus"] == "https://schema.org/EventCancelled"
    assert not any(unwanted in text for unwanted in ("<", "javascript:", "someone"))
