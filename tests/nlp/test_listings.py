import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.texts import at, listing

from letout.core.errors import LetoutError
from letout.core.settings import load_settings
from letout.core.settings.text import TextSettings
from letout.nlp.discovery import discover_types
from letout.nlp.embeddings import embed
from letout.nlp.understand import Understander
from letout.readers.events import read_events


@pytest.mark.parametrize(
    ("title", "fields", "kind"),
    [
        ("Brooklyn Nets vs. Chicago Bulls", {}, "sports"),
        ("Vampire Weekend with special guests", {}, "concert"),
        ("Disney On Ice presents Frozen", {}, "family"),
        ("Rear Window (1954)", {}, "film"),
        ("Heat", {"venue": "Rio Cinema"}, "film"),
        ("Late Laughs", {"description": "Five stand-up comedians."}, "comedy"),
        ("King Lear", {}, "theatre"),
        ("Cloud Security Summit", {}, "conference"),
        ("Mayor's budget hearing", {}, "civic"),
        ("Nets vs. Bulls", {"category": "Arts & Theatre, Comedy"}, "comedy"),
        ("Nets vs. Bulls", {"category": "Featured"}, "sports"),
    ],
)
def test_when_a_listing_is_read_then_its_category_or_else_its_words_give_its_type(understander, title, fields, kind):
    (event,) = understander.events([listing(title, **fields)])
    assert event.type == kind
    assert 0 < event.type_confidence <= 1


def test_when_a_user_gives_an_example_then_titles_like_it_take_its_type(settings, store):
    corrected = settings.model_copy(update={"text": TextSettings(type_examples={"club_night": ["Horse Meat"]})})
    events = Understander(corrected, settings.sites["arena"], store).events([listing("Horse Meat: spring edition")])
    assert events[0].type == "club_night"


@pytest.mark.parametrize(
    "other",
    [
        listing("MUSE at Barclays Center [TONIGHT]"),
        listing("Muse: Drones World Tour", "03-11 19:00", "tickets"),
        listing("Muse - Two Day Pass (3/11 + 3/12)", end=at("03-12 23:00")),
        listing("PARKING: Muse", "03-11 17:00", "tickets", venue="Lot C", status="cancelled"),
        listing("Muse VIP Package", "03-11 16:00", "tickets", status="sold_out"),
        listing("Event Parking", "03-11 18:00"),
        listing("Muse", "03-11", "feed"),
        listing("Muse", "03-11 00:00", "feed"),
        listing("Muse", "03-12 01:00", "feed in UTC"),
        listing("Muse", "03-11 21:00", "feed", status="withdrawn"),
    ],
    ids=lambda event: f"{event.title} {event.start:%d %H}",
)
def test_when_a_crowd_is_listed_twice_then_one_event_keeps_the_true_start_and_both_sources(understander, other):
    main = listing("Muse", first_seen=at("01-01"))
    (event,) = understander.events([other, main])
    assert (event.title, event.start, event.end, event.status) == ("Muse", main.start, None, "scheduled")
    assert set(event.sources) == {"venue", *other.sources}
    assert {found.words for found in event.evidence if found.field == "listing"} == {main.event_id, other.event_id}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (listing("Circus", "03-11 15:00"), listing("Circus", "03-11 19:00", "tickets")),
        (listing("Kevin Hart", "03-11 19:00"), listing("Kevin Hart", "03-11 20:30")),
        (listing("Muse"), listing("Muse", "03-12 20:00")),
        (listing("Muse", venue="Terminal 5"), listing("Muse", source="tickets", venue="Beacon Theatre")),
        (listing("Muse"), listing("Muse After Party", "03-11 22:00", "tickets")),
        (listing("Nets vs Bulls"), listing("Nets vs Knicks", source="tickets")),
        (listing("Cubs vs Reds, Game 1", "03-11"), listing("Cubs vs Reds, Game 2", "03-11")),
    ],
    ids=lambda event: event.title,
)
def test_when_listings_are_two_crowds_then_both_stay(understander, first, second):
    assert len(understander.events([first, second])) == 2


def test_when_a_dateless_listing_fits_a_matinee_and_an_evening_then_it_does_not_join_them(understander):
    shows = [listing("Circus", "03-11 15:00"), listing("Circus", "03-11 19:00"), listing("Circus", "03-11", "feed")]
    assert [event.start.hour for event in understander.events(shows)] == [15, 19]


def test_when_overrides_force_a_merge_or_a_split_then_they_win(understander):
    muse, again, secret = listing("Muse"), listing("Muse", source="tickets"), listing("Secret headliner")
    assert len(understander.events([muse, secret], merges=[(muse.event_id, secret.event_id)])) == 1
    assert len(understander.events([muse, again], splits=[again.event_id])) == 2


def test_when_a_second_source_appears_then_the_event_keeps_its_id_and_hears_its_cancellation(understander):
    old = listing("Muse: Drones World Tour", first_seen=at("01-01"))
    (event,) = understander.events([listing("CANCELLED: Muse", source="tickets", first_seen=at("02-01")), old])
    assert (event.event_id, event.status, event.first_seen) == (old.event_id, "cancelled", at("01-01"))
    assert ("status", "tickets", "CANCELLED") in [(found.field, found.source, found.words) for found in event.evidence]


def test_when_a_title_says_that_the_show_moved_elsewhere_then_it_draws_no_crowd_here(understander):
    titles = ["Muse - MOVED TO Brooklyn Steel", "Wilco (moved to Barclays Center)", "Lorde - Moved to Friday"]
    events = understander.events([listing(title) for title in titles])
    assert {event.performers[0]: event.goes_ahead for event in events} == {"Muse": False, "Wilco": True, "Lorde": True}


TANGLE = [
    listing(title, start, source)
    for title in ("Muse", "Muse parking", "Circus")
    for start, source in (
        ("03-11", "feed"),
        ("03-11 19:00", "venue"),
        ("03-11 20:00", "tickets"),
        ("03-11 21:30", "venue"),
    )
]


@given(st.permutations(TANGLE))
def test_when_listings_come_in_any_order_then_the_events_are_the_same(understander, shuffled):
    assert understander.events(shuffled) == understander.events(TANGLE)


def test_when_texts_are_cached_then_no_model_is_loaded(store, settings):
    first = embed(["Muse", "Wilco"], settings.text.encoder, store.path)
    script = (
        "import sys, pathlib, subprocess; subprocess.Popen = None\n"
        "from letout.nlp.understand import Encoder\n"
        f"print(Encoder({settings.text.encoder!r}, pathlib.Path({str(store.path)!r}))(['Wilco'])[0, 0])\n"
        "assert not {'torch', 'spacy'} & set(sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert float(printed) == pytest.approx(first[1, 0])
    assert np.linalg.norm(first, axis=1) == pytest.approx(1, abs=1e-4)


def test_when_a_model_cannot_be_loaded_then_one_message_says_what_to_do(tmp_path):
    with pytest.raises(LetoutError, match="name a folder"):
        embed(["Muse"], str(tmp_path), None)


def test_when_a_catalogue_holds_a_kind_that_the_vocabulary_lacks_then_discovery_names_it(understander):
    yoga = [f"{style} yoga class" for style in ("Hot", "Sunrise", "Gentle", "Power", "Rooftop")]
    games = [f"Brooklyn Nets vs. {team}" for team in ("Bulls", "Heat", "Celtics", "Lakers", "Suns", "Hawks")]
    events = understander.events([listing(title, f"04-{day:02} 19:00") for day, title in enumerate(yoga + games, 1)])
    kinds = discover_types(events, understander.vectors(events)[0])
    assert [(kind.size, kind.type, kind.is_new) for kind in kinds] == [(6, "sports", False), (5, "other", True)]
    assert "yoga" in kinds[1].words


@pytest.mark.parametrize(
    ("name", "day", "count"), [("terminal5", "03-11", 1), ("terminal5", "03-23", 1), ("barclays", "02-27", 3)]
)
def test_when_real_calendars_repeat_a_title_then_only_duplicates_merge(real_data, store, name, day, count):
    settings = load_settings(real_data / "sites" / name / "letout.toml")
    listings = read_events(real_data / "sites" / name / "events.csv", settings.zone)
    of_the_day = [event for event in listings if event.start.date() == at(day).date()]
    assert len(of_the_day) > 1
    assert len(Understander(settings, settings.sites[name], store).events(of_the_day)) == count
