from datetime import datetime
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from letout.core.errors import InputError
from letout.readers.conditions import read_conditions
from letout.readers.events import events_from_frame, read_events

ZONE = ZoneInfo("America/New_York")


def at(day, hour=0, minute=0):
    return datetime(2024, 8, day, hour, minute, tzinfo=ZONE)


def read(text, day_first=None):
    return read_events(text.encode(), ZONE, day_first)


@pytest.mark.parametrize(
    "start",
    [
        *("2024-08-15 19:30", "2024-08-15T23:30:00Z", "2024-08-15 19:30-04:00", "2024/8/15 7:30PM", "8/15/24 7:30p"),
        *("Thursday, August 15th, 2024 at 7:30 p.m.", "15 Aug 2024, 7.30pm", "Aug 15, 2024 - 7:30 PM EST"),
        *("15.08.2024 19.30 Uhr", "15 août 2024 à 19h30", "7:30pm 15/08/2024", "7:30 pm, Thu 15 August 2024"),
        *("Thu Aug 15 19:30:00 2024", "Thu, 15 Aug 2024 23:30:00 GMT", "20240815T233000Z", "45519.8125", "1723764600"),
        *("8/15/2024 7:30\u202fPM", "2024-08-15 7:30-10pm", "2024-08-15 19:30-22:00", "Aug 15 2024 @ 7:30pm ET"),
    ],
)
def test_when_a_start_is_typed_as_people_do_then_it_is_understood(start):
    (event,) = read(f'start,title\n"{start}",Show')
    assert (event.start, event.has_time) == (at(15, 19, 30), True)


@pytest.mark.parametrize(
    ("clock", "start", "end"),
    [
        ("8pm", at(15, 20), None),
        ("12 PM", at(15, 12), None),
        ("noon", at(15, 12), None),
        ("midnight", at(16), None),
        ("1930", at(15, 19, 30), None),
        ("11-2pm", at(15, 11), at(15, 14)),
        ("22:00-04:00", at(15, 22), at(16, 4)),
        ("9pm till late", at(15, 21), None),
        ("Doors 7pm / Show 8pm", at(15, 20), None),
        ("8pm (doors 7pm)", at(15, 20), None),
    ],
)
def test_when_the_time_has_its_own_column_then_it_joins_the_date(clock, start, end):
    event, _ = read(f"Date,Time,Event\n2024-08-15,{clock},Show\n2024-08-16,TBA,Other")
    assert (event.start, event.end, event.has_time) == (start, end, True)


@pytest.mark.parametrize(
    "text", ["start,title\n2024-08-15,A", "date,time,title\n2024-08-15,TBC,A", "start,title\n2024-08-15 00:00:00,A"]
)
def test_when_only_the_day_is_given_then_the_event_has_no_time(text):
    (event,) = read(text)
    assert (event.start, event.has_time) == (at(15), False)


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("2024-08-15 23:00", "1am", at(16, 1)),
        ("2024-08-15 19:00", "2024-08-15 22:00", at(15, 22)),
        ("2024-08-15", "2024-08-17", at(18)),
        ("2024-08-15 19:00", "2024-08-15", None),
        ("2024-08-15 19:00", "", None),
    ],
)
def test_when_an_end_is_given_then_it_follows_the_start(start, end, expected):
    assert read(f"start,end,title\n{start},{end},Show")[0].end == expected


def test_when_an_end_column_mixes_moments_and_times_of_day_then_each_is_read():
    events = read("start,end,title\n2024-08-15 19:00,2024-08-15 22:00,A\n2024-08-16 19:00,11pm,B")
    assert [event.end for event in events] == [at(15, 22), at(16, 23)]


def test_when_columns_have_usual_names_then_every_field_is_kept():
    (event,) = read(
        "Subject;Start Date;Start Time;Doors;Location;Category;Status;Expected attendance;Link;Notes;first_seen\n"
        "Total;15/08/2024;8 PM;7 PM;Hall;Indie Rock;SOLD OUT;c. 18.000;https://example.org;Loud;01/08/2024"
    )
    assert (event.title, event.start, event.doors, event.first_seen) == ("Total", at(15, 20), at(15, 19), at(1))
    assert (event.venue, event.category, event.type, event.status) == ("Hall", "Indie Rock", None, "sold_out")
    assert (event.attendance, event.url, event.description) == (18000, "https://example.org", "Loud")


@pytest.mark.parametrize(
    ("written", "status"),
    [("CANCELED", "cancelled"), ("Off sale", "scheduled"), ("Rescheduled", "moved"), ("ppd.", "postponed")],
)
def test_when_a_status_is_in_other_words_then_it_becomes_ours(written, status):
    assert read(f"start,title,status\n2024-08-15,A,{written}")[0].status == status


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start,title\n03/04/2024,A", "row 2: .*day_first"),
        ("start,title\n2024-08-15,A\nnext Friday,B", 'row 3: start "next Friday" is not a date'),
        ("start,title\n2024-08-15,A\n,B", "row 3: .*no date"),
        ("start,title\n2024-08-15,", 'row 2: "title" is blank'),
        ("start,venue\n2024-08-15,Hall", 'no "title" column'),
        ("title,venue\nA,Hall", 'no "start" column'),
        ("start,title,status\n2024-08-15,A,hmm", "row 2: .*known status"),
        ("start,end,title\n2024-08-15 20:00,2024-08-12 22:00,A", "row 2: ends before it starts"),
        ("start,title\n2024-08-15 20:00 IST,A", "row 2"),
        ("date,time,title\n2024-08-15,8pm,A\n2024-08-16,7:30,B", 'row 3: time "7:30" .*am or pm'),
    ],
)
def test_when_a_row_is_bad_then_the_message_names_it(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_when_one_column_shows_the_order_of_day_and_month_then_the_others_follow():
    assert read("start,title,first_seen\n08/02/2024,A,07/25/2024")[0].start == at(2)
    assert read("start,title\n02/08/2024,A", day_first=True)[0].start == at(2)


def test_when_events_come_as_a_frame_then_its_types_are_used():
    starts = pd.to_datetime(["2024-08-15 00:00", "2024-08-16 23:30"], utc=True)
    events = events_from_frame(
        pd.DataFrame({"start": starts, "title": ["A", 1975], "type": ["Club night", None]}), ZONE
    )
    assert [(e.start, e.title, e.type) for e in events] == [
        (at(14, 20), "A", "club_night"),
        (at(16, 19, 30), "1975", None),
    ]


def test_when_conditions_name_days_then_the_last_is_included():
    closure, strike = read_conditions(
        b"From,To,Reason,Exclude\n2024-08-01,2024-08-03,Closure,Yes\n2024-08-09,,Strike,", ZONE
    )
    assert (closure.label, closure.start, closure.end, closure.leave_out) == ("Closure", at(1), at(4), True)
    assert (strike.end, strike.leave_out) == (at(10), False)


@pytest.mark.parametrize(
    "text",
    [
        "Date,KO,Home Team,Away Team,End\n15/08/2024,19:30,Reds,Blues,ca. 22:00",
        "Date,Doors,Show,Curfew,Artist\n15/08/2024,18:00,19:30,22:00,Reds v Blues",
        "Event Date,Event End Time,Event Start Time,Event Name\n15/08/2024,22:00,19:30,Reds v Blues",
        "Date,Time,End,Event\nAUGUST 2024,,,\n15/08/2024,19.3,22,Reds v Blues",
        "start,end,title,timezone\n2024-08-15 16:30,19:00,Reds v Blues,America/Los_Angeles",
    ],
)
def test_when_a_venue_keeps_its_own_diary_then_times_and_title_are_found(text):
    (event,) = read(text)
    assert (event.title, event.start, event.end) == ("Reds v Blues", at(15, 19, 30), at(15, 22))


@pytest.mark.parametrize(
    "days", ["15-17 August 2024", "Aug 15-17, 2024", "15 Aug – 17 Aug 2024", "2024-08-15 to 2024-08-17"]
)
def test_when_a_date_is_a_range_then_the_event_spans_it(days):
    festival, show = read(f'Date,Event\n"{days}",Festival\n2024-08-20,Show')
    assert (festival.start, festival.end, show.end) == (at(15), at(18), None)


def test_when_a_spreadsheet_wrote_an_attendance_with_an_exponent_then_its_point_is_decimal():
    assert read("start,title,attendance\n2024-08-15,A,9.000E+03")[0].attendance == 9000


def test_when_a_table_has_too_many_events_then_it_is_refused():
    with pytest.raises(InputError, match="200,000 events"):
        read("start,title\n" + "2024-08-15,A\n" * 200_001)


def test_when_columns_of_yes_and_no_qualify_an_event_then_they_count():
    fair, show = read(
        "Subject,Start Date,Start Time,End Date,End Time,All day event,Cancelled,Attendance\n"
        "Fair,8/15/2024,12:00 AM,8/16/2024,12:00 AM,True,no,2.5k\nShow,8/16/2024,7:00 PM,,,False,yes,800"
    )
    assert (fair.has_time, fair.end, fair.status, fair.attendance) == (False, at(16), "scheduled", 2500)
    assert (show.has_time, show.status, show.attendance) == (True, "cancelled", 800)
