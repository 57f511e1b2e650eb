"""Damaged input gives sound results or one of our own errors."""

import copy
import os
import random
import re
from contextlib import suppress

import pytest
from support.pages import NOW, ZONE, assert_sound
from support.sources import entry, ical, mlb_game, rss, seatgeek_event, ticketmaster_event, ticketmaster_page

from letout.core.errors import LetoutError
from letout.readers.open_meteo import read_hours
from letout.scrapers.calendars.feeds import read_feed
from letout.scrapers.calendars.ical import read_ical
from letout.scrapers.calendars.services.paging import Area, read_replies, service_of
from letout.scrapers.secrets import source_name
from letout.scrapers.web import Client

ROUNDS = int(os.environ.get("LETOUT_FUZZ_ROUNDS", "400"))
ICAL = ical(
    "X-WR-TIMEZONE:Europe/Paris\nBEGIN:VTIMEZONE\nTZID:Own\nBEGIN:STANDARD\nDTSTART:19701025T030000",
    "TZOFFSETFROM:+0200\nTZOFFSETTO:+0100\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10\nEND:STANDARD\nEND:VTIMEZONE",
    entry("DTSTART;TZID=Own:20260508T200000", "DURATION:PT2H", "RRULE:FREQ=WEEKLY;COUNT=3", "EXDATE:20260522T190000Z"),
    entry("RECURRENCE-ID;RANGE=THISANDFUTURE:20260515T190000Z", "DTSTART:20260516", "SEQUENCE:2", "DTEND:20260518"),
    entry("DTSTART;VALUE=DATE:20260508", "RRULE:FREQ=MONTHLY;BYDAY=1MO;UNTIL=20260901", "RDATE:20261001", uid="b"),
)
RSS = rss(
    "<title>Bees</title><ev:startdate>2026-05-09T00:00:00Z</ev:startdate><ev:enddate>2026-05-09T02:00</ev:enddate>",
    "<title>Owls, May 8-10, 8pm</title><link>/a</link><pubDate>Fri, 01 May 2026 10:00:00 +0000</pubDate>",
    "<title>Moths</title><category>jazz</category><description><![CDATA[When: May 9<br>Doors 7pm]]></description>",
)
WORDS = (
    "|0|-1|31|²|99999999999999999999|00010101T000000Z|99991231T235959|20260230|20260308T023000|20260508|0001|9999|"
    '\n|\n |:|;|=|,|"|\\|\0|İ|../..|//[|<|>|&|&#xD800;|&#99999999999;|]]>|<![|<item>|BEGIN|END|VEVENT|DAILY|BYSETPOS|'
    "BYMONTHDAY|BYWEEKNO|BYYEARDAY|BYHOUR|INTERVAL|UNTIL|TZID|Own|UTC|(UTC+19:00)|RDATE|Feb 29|24:00|@|%|${"
)
VALUES = [None, True, 0, -1, 1e400, 10**30, "", "x", "\ud800", "nan", [], [None], {}, "0001-01-01", "9999-12-31T23:59Z"]
PLACE = {"name": "Hall", "location": {"latitude": "40", "longitude": "-73", "lat": 40, "lon": -73}}
REPLIES = [
    ticketmaster_page(
        [
            ticketmaster_event(
                1,
                url="https://a.example",
                info="Hi",
                doorsTimes={"localDate": "2026-05-08", "localTime": "19:00"},
                classifications=[{"genre": {"name": "Rock"}}],
                _embedded={"venues": [PLACE]},
            )
        ]
    ),
    {"events": [seatgeek_event(1, venue=PLACE, type="a", status="a", url="http://a")], "meta": {"page": 1, "total": 1}},
    {"dates": [{"games": [mlb_game(1, description="a"), mlb_game(2, doubleHeader="Y", gameNumber=2)]}]},
]


def damaged_texts(text):
    chance, words = random.Random(0), WORDS.split("|")
    for _ in range(ROUNDS):
        pieces = re.findall(r"\w+|\W", text)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(pieces))
            pieces[at] = chance.choice([chance.choice(words), pieces[at] + chance.choice(words), chance.choice(pieces)])
        yield "".join(pieces)


def damaged_replies(reply):
    chance = random.Random(0)
    for _ in range(ROUNDS):
        damaged = copy.deepcopy(reply)
        for holder, key in chance.sample(list(places(damaged)), chance.randint(1, 2)):
            holder[key] = chance.choice(VALUES)
        yield damaged


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def assert_survives(read, inputs):
    events = []
    for given in inputs:
        with suppress(LetoutError):
            events += read(given)
    assert len(events) > ROUNDS / 10
    assert_sound(events)


def test_when_an_ical_is_damaged_then_whatever_is_read_is_sound():
    assert_survives(lambda text: read_ical(text, ZONE, NOW).events, damaged_texts(ICAL))


def test_when_a_feed_is_damaged_then_whatever_is_read_is_sound():
    assert_survives(lambda text: read_feed(text.encode(), "https://a.example", ZONE, NOW).events, damaged_texts(RSS))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reply", REPLIES, ids=["Ticketmaster", "SeatGeek", "MLB"])
def test_when_a_services_reply_is_damaged_then_whatever_is_read_is_sound(reply):
    def read(damaged):
        service = service_of(damaged)
        return read_replies(service, damaged, ZONE, Area((40, -73), 2000)).events if service else []

    assert_survives(read, damaged_replies(reply))


def test_when_weather_is_damaged_then_whatever_is_read_has_times_and_finite_values():
    hourly = {"time": ["2026-05-01T00:00", "2026-05-01T01:00"], "precipitation": [1, 2]}
    for reply in damaged_replies({"utc_offset_seconds": 0, "hourly": hourly, "hourly_units": {"precipitation": "mm"}}):
        with suppress(LetoutError):
            table = read_hours(reply)
            assert table["time"].notna().all() and not table["precipitation_mm"].abs().eq(1e400).any()


def test_when_a_url_is_damaged_then_it_is_refused_or_its_host_is_plain():
    for url in damaged_texts("https://anna:pw@hall.example:8080/a/b.ics?apikey=one&b=two#c"):
        assert source_name(url)
        with suppress(LetoutError):
            assert re.fullmatch(r"https?://[\w.:\[\]-]+", Client().visit(url).home.origin, re.A)
