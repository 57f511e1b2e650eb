import pytest
from support.pages import lines, listed, page

from letout.core.errors import InputError, SourceError
from letout.core.settings.sources import Selectors

BODY = """<div class="x"><h2>Spring series</h2><i>Bees</i> <u>8 May</u> <q>7:00</q> <s>x</s> <b>8:15</b> <em>Annex</em>
<small>Cancelled</small> <a href="/buy">Buy</a> <a class="own" href="/bees">More</a><p>Songs</p></div>
<div class="x"><i>Announcement soon</i></div><a id="on" href="?p=2">Onward</a>"""


def test_when_selectors_are_given_then_they_decide_every_field():
    fields = {
        "title": "i",
        "date": "u",
        "doors": "q",
        "time": "b",
        "venue": "em",
        "description": "p",
        "status": "small",
    }
    read = page(BODY, selectors=Selectors(event=".x", link="a.own", next="#on", **fields))
    [event] = read.events
    assert (lines([event]), event.doors.hour, event.status) == (["2026-05-08 20:15 Bees"], 19, "cancelled")
    assert (event.venue, event.description, event.url) == ("Annex", "Songs", "https://hall.example/bees")
    assert read.next_links == ["https://hall.example/events?p=2"]


def test_when_only_the_event_is_selected_then_its_day_heading_dates_it():
    body = "<h2>May 8</h2><p class='x'>7pm Bees</p><p class='x'>9pm Owls</p><h2>May 9</h2><p class='x'>Moths</p>"
    assert listed(body, selectors=Selectors(event=".x")) == [
        "2026-05-08 19:00 Bees",
        "2026-05-08 21:00 Owls",
        "2026-05-09 Moths",
    ]


def test_when_a_selector_is_malformed_then_the_message_names_it():
    with pytest.raises(InputError, match=r"selectors\.title"):
        page(BODY, selectors=Selectors(event=".x", title="h2["))


def test_when_the_selector_matches_nothing_then_the_source_fails():
    with pytest.raises(SourceError, match="matches nothing on the page"):
        page(BODY, selectors=Selectors(event=".gone"))
