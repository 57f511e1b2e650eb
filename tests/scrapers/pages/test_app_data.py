import html
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.pages import lines, listed, page

SHOW = {"title": "Bees", "startDate": "2026-05-09T00:00:00.000Z"}
STATE = json.dumps({"props": {"events": [SHOW]}})


def app(data):
    return f'<div id="root"></div><script type="application/json">{json.dumps(data)}</script><script></script>'


@pytest.mark.parametrize(
    "body",
    [
        f'<script id="__NEXT_DATA__" type="application/json">{STATE}</script>',
        f'<script>var a = {{"b": c}}; window.__STATE__ = {STATE};</script>',
        f"<script>new Calendar(el, {{view: 'month', events: {json.dumps([SHOW])}}})</script>",
        f"<script>window.state = JSON.parse({json.dumps(STATE)})</script>",
        f"<script>self.rows.push([1,{json.dumps(f'5:{STATE}')}])</script>",
        f'<div data-page="{html.escape(STATE)}"></div>',
        f'<div data-events="{html.escape(json.dumps([SHOW]))}"></div>',
    ],
)
def test_when_events_are_only_in_the_pages_data_then_they_are_read(body):
    assert listed(body) == ["2026-05-08 20:00 Bees"]


@pytest.mark.parametrize(
    "data",
    [
        {"shows": [{"name": "Bees", "date": "2026-05-08", "time": "8:00 PM"}]},
        {"shows": [{"event_name": "Bees", "event_date": "2026-05-08T00:00:00Z", "start_time": "20:00:00"}]},
        {"shows": [{"name": "Bees", "date": "May 8, 2026", "showTime": "8pm"}]},
        {"upcomingEvents": {"edges": [{"node": {"title": "Bees", "starts_at": 1778284800}}]}},
        {"events": [{"name": {"text": "Bees"}, "start": {"timezone": "EST", "utc": "2026-05-09T00:00:00Z"}}]},
        {"events": [{"title": "Bees", "scheduling": {"config": {"startDate": "2026-05-09T00:00:00Z"}}}]},
        {"cache": {"7": {"__typename": "Event", "title": "Bees", "start": "2026-05-08 20:00:00"}}},
        {"items": [{"title": "Bees", "startDate": 1778284800123, "venue": {"name": "Hall"}}]},
    ],
)
def test_when_a_record_names_its_fields_another_way_then_it_reads_the_same(data):
    assert listed(app(data)) == ["2026-05-08 20:00 Bees"]


def test_when_a_record_has_more_fields_then_they_are_kept():
    more = {"doors": "7pm", "venue": {"name": "Hall"}, "url": "/bees", "status": "CANCELED"}
    (event,) = page(app({"events": [SHOW | more | {"presale": SHOW | {"title": "Members"}}]})).events
    assert (event.doors.hour, event.venue, event.status) == (19, "Hall", "cancelled")
    assert event.url == "https://hall.example/bees"


@pytest.mark.parametrize(
    "data",
    [
        {"items": [SHOW]},
        {"eventsPage": {"posts": [SHOW], "banner": SHOW, "presales": [SHOW]}},
        {"events": [SHOW | {"type": "news"}, SHOW | {"dateTBA": True}, {"title": "Bees", "createdAt": "2026-05-08"}]},
        {"trackingEvents": [SHOW]},
    ],
)
def test_when_dated_records_are_not_events_then_none_is_invented(data):
    read = page(app(data))
    assert (read.events, read.needs_javascript) == ([], True)


def test_when_a_page_shows_its_events_then_its_data_is_left_alone():
    assert listed("<div><h3>Owls</h3><p>May 9, 8pm</p></div>" + app({"events": [SHOW]})) == ["2026-05-09 20:00 Owls"]


@settings(max_examples=200)
@given(
    st.recursive(
        st.sampled_from([None, True, 2e9, 1e400, "", "Bees", "\ud800", "2026-05-08", "2026-13-01", "25:61", STATE]),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(st.sampled_from(["title", "start", "end", "doors", "time", "when", "utc"]), inner)
        ),
    )
)
def test_when_the_data_has_any_shape_then_whatever_is_read_is_sound(data):
    events = page(app({"events": data})).events
    assert all(line.encode() and event.title for line, event in zip(lines(events), events, strict=True))
    assert all(event.end is None or event.end > event.start for event in events)
