"""JSON-LD, microdata and hCalendar, and how they are joined with what the page shows."""

import json

import pytest
from support.pages import lines, listed, page

from letout.core.clock import iso


def script(data):
    return f'<script type="application/ld+json">{data if isinstance(data, str) else json.dumps(data)}</script>'


def event(name="Bees", start="2026-05-08T20:00:00-04:00", **more):
    return {"@type": "Event", "name": name, "startDate": start, **more}


def cards(*pairs):
    return "".join(f"<div><h3>{title}</h3><p>{when}</p></div>" for title, when in pairs)


def test_when_json_ld_is_full_then_every_field_is_read():
    item = event(
        "Bees &amp; Owls",
        "2026-05-09T00:00:00Z",
        endDate="2026-05-09T03:00:00Z",
        doorTime="19:00",
        location={"@id": "#annex"},
        url="/e/bees",
        description="&lt;p&gt;Songs of the sea&lt;/p&gt;",
        eventStatus="https://schema.org/EventPostponed",
    ) | {"@type": ["MusicEvent"]}
    [read] = page(script({"@graph": [{"@id": "#annex", "name": "The Annex"}, item]})).events
    assert [iso(moment)[8:] for moment in (read.doors, read.start, read.end)] == [
        f"08T{hour}:00:00-04:00" for hour in (19, 20, 23)
    ]
    assert (read.title, read.venue, read.url) == ("Bees & Owls", "The Annex", "https://hall.example/e/bees")
    assert (read.description, read.status, read.category) == ("Songs of the sea", "postponed", "MusicEvent")


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("2026-05-08 20:00:00", "2026-05-08 20:00"),
        ("2026-5-8T20:00-4:00", "2026-05-08 20:00"),
        ("2026-05-08T17:00:00-0700", "2026-05-08 20:00"),
        ("May 8, 2026 8:00 PM", "2026-05-08 20:00"),
        ("Sat May 09 2026 00:00:00 GMT+0000 (Coordinated Universal Time)", "2026-05-08 20:00"),
        ("2026-05-08", "2026-05-08"),
        ("2026-05-08T00:00:00-04:00", "2026-05-08"),
    ],
)
def test_when_a_start_is_written_loosely_then_it_is_read(written, read):
    assert listed(script(event(start=written))) == [f"{read} Bees"]


def test_when_one_block_is_broken_then_the_others_are_read():
    sloppy = '//<![CDATA[\n{"@type": "Event", "name": "Owls", "startDate": "2026-05-09",}\n//]]>'
    assert listed(script('{"@type": "Event", "name') + script(event()) + script(sloppy)) == [
        "2026-05-08 20:00 Bees",
        "2026-05-09 Owls",
    ]


def test_when_an_event_has_parts_then_they_stand_in_its_place():
    assert listed(script(event("Festival", "2026-05-01", subEvent=[event()]))) == ["2026-05-08 20:00 Bees"]


def test_when_every_offer_is_gone_then_it_is_sold_out():
    gone, left = {"availability": "https://schema.org/SoldOut"}, {"availability": "InStock"}
    events = page(script([event(offers=[gone]), event("Owls", offers=[gone, left])])).events
    assert [one.status for one in events] == ["sold_out", "scheduled"]


def test_when_markup_has_only_a_date_then_the_time_comes_from_the_text():
    [read] = page(script(event(start="2026-05-08")) + cards(("Bees", "May 8, doors 7pm, show 8pm"))).events
    assert (read.doors.hour, read.start.hour) == (19, 20)


def test_when_markup_calls_local_time_utc_then_the_page_corrects_it():
    body = script(event(start="2026-05-08T20:00:00+00:00")) + cards(("Bees", "May 8, 8pm"))
    assert listed(body) == ["2026-05-08 20:00 Bees"]


def test_when_markup_covers_part_of_a_list_then_the_rest_is_read_too():
    body = script(event()) + cards(("Bees", "May 8, 8pm"), ("Owls", "May 9, 8pm"))
    assert listed(body) == ["2026-05-08 20:00 Bees", "2026-05-09 20:00 Owls"]


def test_when_microdata_nests_a_place_then_its_name_is_not_the_title():
    [read] = page("""<div itemscope itemtype="https://schema.org/TheaterEvent">
        <div itemprop="location" itemscope itemtype="https://schema.org/Place"><b itemprop="name">The Annex</b></div>
        <a itemprop="url" href="/e/salt"><span itemprop="name">Salt Road</span></a>
        <meta itemprop="startDate" content="2026-05-08"> Curtain at 7:30 pm</div>""").events
    assert (lines([read]), read.venue, read.url) == (
        ["2026-05-08 19:30 Salt Road"],
        "The Annex",
        "https://hall.example/e/salt",
    )


@pytest.mark.parametrize(
    "body",
    [
        """<div class="vevent"><span class="summary">Bees</span><abbr class="dtstart"
        title="20260508T200000">soon</abbr>
        <p class="location vcard"><span class="fn">Annex</span> 1 High St</p></div>""",
        """<div class="vevent"><span class="summary">Bees</span><span class="dtstart"><span class="value-title"
        title="2026-05-08"></span> <span class="value">8pm</span></span><p class="location">Annex</p></div>""",
        """<div class="h-event"><h1 class="p-name">Bees</h1><time class="dt-start" datetime="2026-05-08
        20:00">soon</time>
        <p class="p-location h-card"><span class="p-name">Annex</span></p></div>""",
    ],
)
def test_when_a_page_uses_hcalendar_then_it_is_read(body):
    events = page(body).events
    assert (lines(events), events[0].venue) == (["2026-05-08 20:00 Bees"], "Annex")


def test_when_a_link_is_not_to_the_web_then_it_is_dropped():
    events = page(script([event(url="javascript:alert(1)"), event("Owls", url="file:///etc/passwd")])).events
    assert [one.url for one in events] == [None, None]
