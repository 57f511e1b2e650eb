"""Real feeds and recorded replies. The expected values were read from the files themselves."""

import re
from collections import Counter
from datetime import date, datetime
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events

from letout.api.scraping import scrape
from letout.core.clock import iso

EAST, WEST, BERLIN = "America/New_York", "America/Los_Angeles", "Europe/Berlin"
CALENDARS = {
    "ical/Office-2012-owa.ics": ("Australia/Sydney", 90, "2020-10-28T13:30:00+11:00", {}),
    "ical/american_music_theatre.ics": (EAST, 30, "2026-03-26T18:00:00-04:00", {}),
    "ical/big_easy_petaluma.ics": (WEST, 30, "2026-03-10T18:30:00-07:00", {}),
    "ical/davis_bike_club_gcal.ics": (WEST, 1651, "2023-10-01T09:00:00-07:00", {"cancelled": 17}),
    "ical/eventful_many.ics": (WEST, 15, "2008-07-03T15:00:00-07:00", {}),
    "ical/exchange_whole_day_moved_recurrence.ics": (BERLIN, 51, "2026-02-19", {}),
    "ical/fablab_cottbus.ics": (BERLIN, 140, "2016-12-03T14:00:00+01:00", {}),
    "ical/luther_burbank_center.ics": (WEST, 30, "2026-04-04T20:00:00-07:00", {"postponed": 1}),
    "ical/montclair_athletics.ics": (EAST, 185, "2026-02-25T19:00:00-05:00", {"postponed": 2, "cancelled": 1}),
    "ical/toronto_events_tockify.ics": (EAST, 2962, "2026-02-22T13:00:00-05:00", {}),
    "rss/community_calendar_montclair.xml": (EAST, 100, "2026-08-22T11:15:00-04:00", {}),
    "rss/royal_room.xml": (WEST, 49, "2026-04-22T19:30:00-07:00", {}),
    "api/seatgeek_2023.json": (EAST, 7, "2023-12-09", {}),
    "api/ticketmaster_mexico_2023.json": ("America/Mexico_City", 20, "2022-10-19T20:30:00-05:00", {"cancelled": 3}),
    "api/ticketmaster_nyc_2017.json": (EAST, 100, "2017-12-09T16:30:00-05:00", {"cancelled": 5}),
    "api/mlb_postseason_2022.json": (EAST, 8, "2022-10-11T13:07:00-04:00", {"postponed": 1}),
    "api/mlb_team_season_2025.json": (EAST, 194, "2025-02-22T13:05:00-05:00", {"cancelled": 1, "postponed": 1}),
}


def read(real_data, name):
    return scrape(real_data / name, CALENDARS[name][0], "2026-05-01")


@pytest.mark.parametrize("name", CALENDARS)
def test_when_a_real_calendar_is_read_then_its_count_first_start_and_statuses_are_right(real_data, name):
    calendar = read(real_data, name)
    first, called_off = calendar.events[0], Counter(event.status for event in calendar.events if not event.goes_ahead)
    assert (len(calendar.events), iso(first.start, first.has_time), called_off) == CALENDARS[name][1:]
    assert not calendar.failed
    assert not any(re.search(r"&#?\w+;|</\w+>|\\[n,]", event.title + event.description) for event in calendar.events)


# The other library takes Outlook's label for Sydney to mean no zone at all.
@pytest.mark.parametrize("name", [name for name in CALENDARS if name.startswith("ical") and "Office" not in name])
def test_when_a_real_ical_is_read_then_every_start_agrees_with_another_library(real_data, name):
    zone, until = ZoneInfo(CALENDARS[name][0]), date(2027, 5, 1)
    parsed = icalendar.Calendar.from_ical(re.sub(rb"REFRESH-INTERVAL.*\n", b"", (real_data / name).read_bytes()))
    starts = (entry["DTSTART"].dt for entry in recurring_ical_events.of(parsed).between(2000, until))
    theirs = [
        iso(s.replace(tzinfo=s.tzinfo or zone).astimezone(zone)) if isinstance(s, datetime) else str(s) for s in starts
    ]
    ours = [iso(event.start, event.has_time) for event in read(real_data, name).events if event.start.date() < until]
    assert sorted(ours) == sorted(theirs)


def test_when_a_real_feed_has_a_start_field_then_every_start_is_that_field(real_data):
    written = re.findall(r"start_date><!\[CDATA\[([^]]+)", (real_data / "rss/royal_room.xml").read_text("utf-8"))
    events = read(real_data, "rss/royal_room.xml").events
    assert [f"{event.start:%Y-%m-%d %H:%M:%S}" for event in events] == sorted(written)
    assert {event.doors and f"{event.doors:%H:%M}" for event in events if f"{event.start:%m%d%H}" == "051019"} == {
        "18:30"
    }


def test_when_real_titles_hold_the_date_and_venue_then_they_are_taken_apart(real_data):
    name = "rss/community_calendar_montclair.xml"
    text = re.sub(r"&(?:amp|#\d+|quot|apos);", "", (real_data / name).read_text("utf-8"))
    written = re.findall(r"<title>.* — \w{3} (\w{3} \d+)(?:, (\d+:\d\d [AP]M))?", text)
    events = read(real_data, name).events
    assert Counter(written) == Counter(
        (f"{e.start:%b} {e.start.day}", f"{e.start:%I:%M %p}".lstrip("0") * e.has_time) for e in events
    )
    assert not any(re.search(r"\d [AP]M", event.title) for event in events)
    assert sum(event.venue is None for event in events) == 13


def test_when_a_real_feed_has_only_dates_of_posting_then_it_gives_no_event(real_data):
    calendar = scrape(real_data / "rss/visit_seattle.xml", WEST)
    assert (calendar.events, calendar.notes) == ([], ("left out 3 items with no date but that of posting",))


def test_when_seatgeek_makes_up_a_time_then_only_the_day_is_kept(real_data):
    calendar = read(real_data, "api/seatgeek_2023.json")
    assert {iso(event.start, event.has_time) for event in calendar.events} == {"2023-12-09"}
    assert "left out 3 with no date yet" in calendar.notes


def test_when_a_game_is_rained_out_then_both_of_its_days_are_listed(real_data):
    games = [game for game in read(real_data, "api/mlb_team_season_2025.json").events if "777464" in game.uid]
    assert [(f"{game.start:%d %H:%M}", game.status) for game in games] == [
        ("18 18:40", "postponed"),
        ("19 18:10", "scheduled"),
    ]
