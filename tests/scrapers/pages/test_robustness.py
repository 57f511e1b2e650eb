import json
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.pages import NOW, URL, ZONE, assert_sound, lines, listed, page

from letout.core.clock import local_time
from letout.core.errors import SourceError
from letout.core.settings.sources import Selectors
from letout.scrapers.pages import read_page
from letout.scrapers.pages.document import MAX_CHARACTERS
from letout.scrapers.pages.nodes import MAX_DEPTH

WORDS = (
    "May;8;31;Feb 29;Fri;2026;May 2026;0000-00-00;9999-12-31;5/14;13.13.13;7pm;24:00;0:00;noon;doors;ends;-;&;,;vs;"
    "Bees;Owls;Sold out;$5;İ;\0;<br>;<hr>;</p>;<td>;<img alt=Moths>;May 8-10;"
    "Dec 31, 11pm;Sat 9;o5;<time datetime=2026-05-08T20:00Z>"
)
TAGS = [
    "div",
    "p",
    "h1",
    "h3",
    "li",
    "tr",
    "td",
    "table",
    "span",
    "b",
    "a href=//[",
    "a href=/e",
    "div class=date",
    "footer",
]
fragments = st.recursive(
    st.lists(st.sampled_from(WORDS.split(";")) | st.text(max_size=3), max_size=5).map(" ".join),
    lambda inner: st.tuples(st.sampled_from(TAGS), st.lists(inner, max_size=5)).map(
        lambda pair: f"<{pair[0]}>{''.join(pair[1])}</{pair[0].split()[0]}>"
    ),
    max_leaves=25,
)
KEYS = ["name", "startDate", "endDate", "doorTime", "location", "offers", "url", "subEvent", "eventStatus", "@id"]
values = st.recursive(
    st.sampled_from(
        [None, 1, "", "Bees", "\ud800", "2026-05-08", "2026-05-09T01:00Z", "0001-01-01T00:00+14:00", "19:00"]
    ),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS), inner).map(lambda item: {"@type": "Event", "name": "Owls", **item})
    ),
)


@settings(max_examples=400)
@given(fragments)
def test_when_html_is_scrambled_then_whatever_is_read_is_sound(body):
    assert_sound(page(body).events)
    assert_sound(page(f"<p>No events</p>{body}", selectors=Selectors(event="div, li", date="b", time="span")).events)


@settings(max_examples=200)
@given(values)
def test_when_json_ld_has_any_shape_then_whatever_is_read_is_sound(data):
    assert_sound(page(f'<script type="application/ld+json">{json.dumps(data)}</script>').events)


@given(st.binary(max_size=200))
def test_when_bytes_are_not_a_page_then_there_are_no_events(data):
    assert read_page(data, URL, ZONE, NOW).events == []


@pytest.mark.parametrize(
    ("encoding", "head"), [("utf-8", ""), ("utf-16", ""), ("cp1252", '<meta charset="windows-1252">')]
)
def test_when_a_page_is_saved_in_any_encoding_then_accents_survive(encoding, head):
    html = f"{head}<div><h3>Café Noël</h3><p>May 8, 8pm</p></div>".encode(encoding)
    assert lines(read_page(html, None, ZONE, NOW).events) == ["2026-05-08 20:00 Café Noël"]


def test_when_nesting_is_just_within_the_limit_then_the_page_is_read():
    assert listed("<div>" * (MAX_DEPTH - 4) + "<h3>Bees</h3><p>May 8, 8pm</p>") == ["2026-05-08 20:00 Bees"]


@pytest.mark.parametrize(("unit", "times"), [("<div>", 5000), ("<br>", 300_001), (" ", MAX_CHARACTERS)])
def test_when_a_page_is_past_a_limit_then_it_is_refused(unit, times):
    with pytest.raises(SourceError, match="limit"):
        page(unit * times)


def test_when_saved_venue_pages_are_read_then_nearly_every_listed_day_is_found(real_data):
    missed = total = 0
    for path in sorted(real_data.glob("pages/*/truth.json")):
        truth = json.loads(path.read_text(encoding="utf-8"))
        zone = ZoneInfo(truth["timezone"])
        read = read_page(path.with_name("page.html").read_bytes(), truth["url"], zone, local_time(truth["as_of"], zone))
        days = {local_time(event["start"], zone).date() for event in truth["events"]}
        missed += len(days - {event.start.date() for event in read.events})
        total += len(days)
    assert missed < total / 100
