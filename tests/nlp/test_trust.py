from dataclasses import replace
from datetime import timedelta

import pytest
from support.texts import at, listing, post

from letout.core.settings import load_settings
from letout.nlp.understand import Understander
from letout.simulation.city import simulate_city
from letout.simulation.posts import posts_about

VENUE = "BarclaysCenter"
FANS = (
    "Going to see Tame Impala at Barclays Center on Friday, doors 7 / show 8",
    "Tame Impala play Barclays Center on March 11. Can't wait!",
    "got tickets to see tame impala at barclays center this fri",
)
RUMOURS = (
    "Muse on Friday is cancelled",
    "ugh, Muse cancelled their Barclays Center show",
    "Friday's Muse gig is called off",
)


def by_strangers(texts):
    return [post(text, f"fan{number}") for number, text in enumerate(texts)]


def test_when_strangers_announce_an_unlisted_event_then_its_probability_grows_and_its_id_stays(understander):
    posts = by_strangers(FANS)
    (one,), (two,), (three,) = (understander.events([], posts[:count]) for count in (1, 2, 3))
    assert 0 < one.probability < two.probability < three.probability < 1
    assert one.event_id == three.event_id
    assert (three.title, three.type, three.start, three.doors) == (
        "Tame Impala",
        "concert",
        at("03-11 20:00"),
        at("03-11 19:00"),
    )
    assert len(three.mentions) == 3
    assert understander.vectors([three])[1].any()


def test_when_one_voice_is_repeated_then_it_counts_once(understander):
    echoes = [post(FANS[0], "fan"), post(FANS[1], "fan"), post(f"RT @fan: {FANS[0]}", "another")]
    assert understander.events([], echoes)[0].probability == understander.events([], echoes[:1])[0].probability


def test_when_the_venue_announces_two_nights_then_both_are_certain(understander):
    events = understander.events([], [post("Just announced: The Who, 6/3 + 6/4, 8pm. On sale Friday at 10am.", VENUE)])
    assert [(e.title, e.start, e.probability) for e in events] == [("The Who", at(f"06-0{d} 20:00"), 1) for d in (3, 4)]


def test_when_the_venue_announces_a_matinee_and_an_evening_then_they_are_two_events(understander):
    posts = [post("Disney On Ice is coming to Barclays Center! Saturday 2pm & 7pm", VENUE)]
    matinee, evening = understander.events([], posts)
    assert (matinee.title, matinee.start, evening.start) == ("Disney On Ice", at("03-12 14:00"), at("03-12 19:00"))
    assert matinee.event_id != evening.event_id


def test_when_an_event_has_no_act_then_it_goes_by_its_kind(understander):
    (event,) = understander.events([], [post("Housing rally outside Barclays Center, Saturday at noon", "fan")])
    assert (event.title, event.type, event.performers) == ("Housing rally", "civic", ())


@pytest.mark.parametrize(
    "text",
    [
        "Going to see Tame Impala at Madison Square Garden on Friday",
        "Interview with Jane Fraser at Barclays on Friday",
        "Meeting Mum at Terminal 5 on Friday, her flight lands at 8pm",
        "Saw Tame Impala at Barclays Center on Friday and it was great",
        "Tame Impala at Barclays Center: tickets on sale Friday",
    ],
)
def test_when_a_post_announces_nothing_here_then_no_event_is_added(understander, text):
    assert understander.events([], [post(text, "fan")]) == []


def test_when_posts_speak_of_a_listed_event_then_they_are_its_mentions_and_no_second_crowd(understander):
    texts = [
        "Nets game Friday at Barclays!",
        "Going to see Brook Lopez play at Barclays Center on Friday",
        "Nice weather",
    ]
    (event,) = understander.events([listing("Brooklyn Nets vs. Chicago Bulls")], by_strangers(texts))
    assert (event.mentions, event.probability) == (tuple(texts[:2]), 1)


def test_when_strangers_say_that_a_listed_event_is_off_then_it_is_flagged_but_stands(understander):
    (one,), (three,) = (understander.events([listing("Muse")], by_strangers(RUMOURS[:count])) for count in (1, 3))
    assert (one.status, one.probability, three.status) == ("scheduled", 1, "scheduled")
    assert "unconfirmed_status" in [found.field for found in one.evidence]
    assert 0 < three.probability < 0.7


def test_when_a_lookalike_account_cancels_then_it_is_a_stranger(understander):
    (event,) = understander.events([listing("Muse")], [post(RUMOURS[0], "barclayscenter@elsewhere.example")])
    assert event.goes_ahead


@pytest.mark.parametrize(
    ("text", "status", "start"),
    [
        ("Tonight's show has been cancelled due to Storm Jonas.", "cancelled", "03-11 20:00"),
        ("Unfortunately Muse is cancelled. Refunds at point of purchase.", "cancelled", "03-11 20:00"),
        ("Tonight's Muse concert is postponed. New date soon.", "postponed", "03-11 20:00"),
        ("Show pushed to 9", "moved", "03-11 21:00"),
        ("Tonight's show has moved from 8pm to 9:30pm", "moved", "03-11 21:30"),
        ("Muse has been rescheduled to April 2", "moved", "04-02 20:00"),
        ("Muse has been moved from March 11 to March 14 at 7pm", "moved", "03-14 19:00"),
        ("Tonight's Muse show has moved to the Beacon Theatre", "withdrawn", "03-11 20:00"),
        ("Muse tonight is SOLD OUT", "sold_out", "03-11 20:00"),
        ("Tonight's show is not cancelled!", "scheduled", "03-11 20:00"),
        ("Tonight's Wilco show is cancelled", "scheduled", "03-11 20:00"),
        ("Tomorrow's show is cancelled", "scheduled", "03-11 20:00"),
        ("Tonight's after party is cancelled", "scheduled", "03-11 20:00"),
        ("Muse have had to pull out of tonight's show", "cancelled", "03-11 20:00"),
        ("All events on Friday and Saturday are cancelled due to the storm", "cancelled", "03-11 20:00"),
        ("Tonight's show will now start at 9pm", "moved", "03-11 21:00"),
        ("Doors for Muse are delayed until 7:30 tonight", "moved", "03-11 20:00"),
        ("Support act Wolf Alice has cancelled tonight. Muse will play a longer set.", "scheduled", "03-11 20:00"),
        ("Parking for tonight's Muse show is sold out", "scheduled", "03-11 20:00"),
        ("Win tickets to Muse! Contest closes Sunday at midnight.", "scheduled", "03-11 20:00"),
        ("Muse tickets make a fine gift for Sunday", "scheduled", "03-11 20:00"),
        ("Throwback Thursday: Prince at Barclays Center", "scheduled", "03-11 20:00"),
    ],
)
def test_when_the_venue_posts_a_change_then_it_overrides_the_calendar(understander, text, status, start):
    (event,) = understander.events([listing("Muse")], [post(text, VENUE, "03-11 10:00")])
    assert (event.status, event.start) == (status, at(start))


def test_when_the_venue_cancels_the_weekend_then_saturday_and_sunday_are_off(understander):
    shows = [listing("Circus", f"03-{day} 19:00") for day in (10, 12, 13, 14)]
    events = understander.events(shows, [post("All events this weekend are cancelled", VENUE)])
    assert [event.goes_ahead for event in events] == [True, False, False, True]


@pytest.mark.parametrize(
    ("text", "author", "expected"),
    [
        ("Coming up: 3/18 Wilco, 3/19 Lorde. Tickets at the link", VENUE, [("Wilco", 18), ("Lorde", 19)]),
        ("Fri 3/18 - Wilco, 8pm\nSat 3/19 - Lorde w/ Mitski, 7pm\nTix in bio", VENUE, [("Wilco", 18), ("Lorde", 19)]),
        ("Wilco, March 18. Doors 7pm. Tickets here", VENUE, [("Wilco", 18)]),
        ("Wilco tour: 3/18 Barclays Center, 3/19 TD Garden, 3/21 Montreal", "fan", [("Wilco", 18)]),
        ("Wilco at Terminal 5 on 3/18, Lorde at Terminal 5 on 3/19. Got tix!", "fan", [("Wilco", 18), ("Lorde", 19)]),
        ("Wilco at Barclays Center on March 18, and again March 19", "fan", [("Wilco", 18), ("Wilco", 19)]),
    ],
)
def test_when_a_post_lists_days_then_each_keeps_its_own_act_and_venue(understander, text, author, expected):
    assert [(event.title, event.start.day) for event in understander.events([], [post(text, author)])] == expected


def test_when_the_venue_cancels_the_matinee_then_the_evening_show_stays(understander):
    shows = [listing("Circus", "03-11 14:00"), listing("Circus", "03-11 19:00")]
    events = understander.events(shows, [post("Friday's Circus matinee is cancelled", VENUE)])
    assert [event.goes_ahead for event in events] == [False, True]


def test_when_the_venue_takes_a_cancellation_back_then_its_last_word_counts(understander):
    posts = [post("Good news: Muse on Friday is back on!", VENUE, "03-08 09:00"), post(RUMOURS[0], VENUE)]
    assert understander.events([listing("Muse")], posts)[0].status == "scheduled"


def test_when_the_calendar_already_lists_the_new_date_then_there_is_one_crowd(understander):
    shows = [listing("Muse"), listing("Muse", "04-02 20:00")]
    events = understander.events(shows, [post("Friday's Muse show is postponed to April 2", VENUE)])
    assert [event.start for event in events if event.goes_ahead] == [at("04-02 20:00")]


def test_when_a_second_show_is_added_then_it_is_an_event_with_that_cue(understander):
    announcement = post("Muse on March 11 is sold out! Second show added: March 12", VENUE)
    first, second = understander.events([listing("Muse")], [announcement])
    assert "sold_out" in first.cues
    assert ("show_added" in second.cues, second.status, second.start.date()) == (True, "scheduled", at("03-12").date())


def test_when_posts_were_read_before_then_they_leave_no_trace_on_a_call_without_them(understander):
    muse = listing("Muse")
    before = understander.events([muse])
    understander.events([muse], [post(RUMOURS[0], VENUE)])
    assert understander.events([muse]) == before


@pytest.mark.parametrize(
    "text",
    [
        "Friday's Muse show is cancelled, Saturday goes ahead",
        "Muse: Saturday is still on, Friday is cancelled",
        "Muse on March 11 has been cancelled. Tickets are valid for March 12.",
    ],
)
def test_when_a_notice_names_two_days_then_it_cancels_only_the_one_in_its_clause(understander, text):
    events = understander.events([listing("Muse"), listing("Muse", "03-12 20:00")], [post(text, VENUE)])
    assert [event.goes_ahead for event in events] == [False, True]


def test_when_a_simulated_city_posts_then_exactly_the_shows_that_go_ahead_are_expected(store, tmp_path):
    city = simulate_city(sites=1, days=60)
    settings = load_settings(city.write(tmp_path))
    (site,) = settings.sites.values()
    shows = [show for show in city.truth[site.id].shows if city.now < show.event.start < city.now + timedelta(7)]
    listings = [replace(show.event, status="scheduled") for show in shows if show.listed]
    events = Understander(settings, site, store).events(listings, posts_about(city.truth[site.id], city.now))
    assert not all(show.listed for show in shows)
    assert any(show.cancelled for show in shows)
    assert {event.start for event in events if event.goes_ahead and event.probability == 1} == {
        show.event.start for show in shows if not show.cancelled
    }
