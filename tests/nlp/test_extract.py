import json

import pytest

from letout.api.extraction import extract
from letout.api.project import Project
from letout.core.errors import InputError

NOON = "2016-03-07T17:00:00Z"


@pytest.fixture
def read(settings, store):
    project = Project(settings, store, tuple(settings.sites.values()))
    return lambda text, written=NOON: extract([{"id": 1, "created_at": written, "text": text}], project=project)[0]


@pytest.mark.parametrize(
    ("text", "site"),
    [
        ("Muse at Barclays Center tonight", "arena"),
        ("Muse tonight @barclayscenter", "arena"),
        ("Muse tonight #BarclaysCenter", "arena"),
        ("Muse at the Barclay's Centre tonight", "arena"),
        ("Muse at Barclys Center tonight", "arena"),
        ("Nets game at Barclays tonight", "arena"),
        ("Barclays shares fell today", None),
        ("Going to open an account at Barclays tomorrow", None),
        ("Barclays Premier League game tonight", None),
        ("Muse concert at Terminal 4 tonight", None),
    ],
)
def test_when_a_post_names_a_venue_then_only_the_configured_one_is_linked(read, text, site):
    assert read(text)["site"] == site


def test_when_a_post_announces_an_event_elsewhere_then_its_fields_are_read(read):
    found = read("Knicks vs Heat at Madison Square Garden tmrw 7:30pm, sold out")
    assert (found["title"], found["type"], found["venue"]) == ("Knicks vs Heat", "sports", "Madison Square Garden")
    assert (found["start"], found["status"]) == ("2016-03-08T19:30:00-05:00", "sold_out")


def test_when_no_pattern_places_the_act_then_the_ner_model_finds_it(read):
    assert read("Hooray! Concert at Barclays Center on Friday, with none other than Adele.")["performers"] == ["Adele"]


@pytest.mark.parametrize(
    ("text", "title", "venue"),
    [
        ("Rangers v Celtic at Ibrox this Sunday", "Rangers vs Celtic", "Ibrox"),
        ("Second show added! Lorde, Madison Square Garden, April 5", "Lorde", "Madison Square Garden"),
        ("Matilda opens at the Princess of Wales Theatre on Nov. 2", "Matilda", "Princess of Wales Theatre"),
        ("Beyonce\u0301 at the Forum Friday at 8pm", "Beyoncé", "Forum"),
        ("Book launch Thursday 6.30-8.30 at Foyles", "Book launch", "Foyles"),
    ],
)
def test_when_a_post_bills_an_event_then_its_title_and_venue_are_told_apart(read, text, title, venue):
    found = read(text)
    assert (found["is_event"], found["title"], found["venue"]) == (True, title, venue)


def test_when_a_listing_names_days_then_only_those_with_a_year_can_be_placed():
    listing = {"title": "Wilco, Friday 11 March 2016", "description": "Tonight! Also March 12.", "type": "concert"}
    assert extract([listing], "UTC")[0]["dates"] == ["2016-03-11"]


def test_when_it_is_already_tomorrow_in_utc_then_tonight_is_still_local(read):
    assert read("pizza tonight", "2016-03-08T01:00:00Z")["dates"] == ["2016-03-07"]


def test_when_the_command_reads_a_file_then_it_prints_a_line_for_each_and_writes_nothing(letout, tmp_path):
    lines = [
        {"id": 7, "created_at": NOON, "text": "100M views yesterday"},
        {"id": "b", "title": "Muse", "type": "Music"},
    ]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    printed = letout("extract", "in.jsonl", "--timezone", "UTC", "--json").stdout.splitlines()
    found = [(line["id"], line["is_event"], line["type"], line["dates"]) for line in map(json.loads, printed)]
    assert found == [(7, False, None, ["2016-03-06"]), ("b", True, "concert", [])]
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_when_input_is_bad_then_the_message_names_the_record_and_the_fix():
    with pytest.raises(InputError, match="--timezone"):
        extract([])
    with pytest.raises(InputError, match=r'record 2.*"title"'):
        extract([{"title": "Muse"}, {"title": None}], "UTC")
