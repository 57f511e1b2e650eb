"""Dates, years and times as they are printed."""

from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.pages import ZONE, listed, page


def cards(*whens):
    return "".join(f'<div class="event"><h3>Act {n}x</h3><p>{when}</p></div>' for n, when in enumerate(whens))


def starts(*whens, **options):
    return [line.partition(" Act")[0] for line in listed(cards(*whens), **options)]


@pytest.mark.parametrize(
    ("printed", "start", "doors", "end"),
    [
        ("Doors 7pm, show 8pm", "20:00", "19:00", None),
        ("7pm doors 8pm show", "20:00", "19:00", None),
        ("Show: 8:00 P.M. | Doors open at 7:00 P.M.", "20:00", "19:00", None),
        ("8:00 PM (Doors 7:00 PM)", "20:00", "19:00", None),
        ("8pm Doors 7pm", "20:00", "19:00", None),
        ("Doors 7 / Show 8", "20:00", "19:00", None),
        ("Doors @ 6:30, music @ 7:30", "19:30", "18:30", None),
        ("7/8pm", "20:00", "19:00", None),
        ("Doors 7pm", "19:00", "19:00", None),
        ("Doors<br>7pm<br>Show<br>8pm", "20:00", "19:00", None),
        ("7-9pm", "19:00", None, "08 21:00"),
        ("11-2pm", "11:00", None, "08 14:00"),
        ("10pm – 2am", "22:00", None, "09 02:00"),
        ("19:30 - 22:00", "19:30", None, "08 22:00"),
        ("19.30", "19:30", None, None),
        ("20h30", "20:30", None, None),
        ("at noon", "12:00", None, None),
        ("9pm to midnight", "21:00", None, "09 00:00"),
        ("7p", "19:00", None, None),
        ("7:00 PM CT", "20:00", None, None),
        ("Box office 5pm-9pm. Starts 7:30pm", "19:30", None, None),
        ("Doors 7pm, curfew 11pm", "19:00", "19:00", "08 23:00"),
        ("Doors 11pm, show 12:30am", "00:30", "23:00", None),
        ("$10.30, 21+, 8pm", "20:00", None, None),
        ("$15 at the door<br>8pm", "20:00", None, None),
    ],
)
def test_when_times_are_printed_then_doors_show_and_end_are_told_apart(printed, start, doors, end):
    [event] = page(cards(f"May 8, {printed}")).events
    assert f"{event.start:%H:%M}" == start
    assert (event.doors and f"{event.doors:%H:%M}", event.end and f"{event.end:%d %H:%M}") == (doors, end)


def test_when_a_night_has_two_shows_then_each_is_an_event():
    assert starts("May 8, 7 & 9:30pm") == ["2026-05-08 19:00", "2026-05-08 21:30"]


@pytest.mark.parametrize(
    ("printed", "first", "last"),
    [
        ("May 8-10", "2026-05-08", "2026-05-10"),
        ("8 – 10 May 2027", "2027-05-08", "2027-05-10"),
        ("Fri 8 - Sun 10 May", "2026-05-08", "2026-05-10"),
        ("May 8 & 9", "2026-05-08", "2026-05-09"),
        ("May 30 to June 2", "2026-05-30", "2026-06-02"),
        ("May 30 - 2 June", "2026-05-30", "2026-06-02"),
        ("Dec 28 – Jan 3, 2027", "2026-12-28", "2027-01-03"),
        ("05/30/2026 - 06/02/2026", "2026-05-30", "2026-06-02"),
        ("Jan 10 - Jun 14", "2026-01-10", "2026-06-14"),
    ],
)
def test_when_a_range_is_printed_then_one_event_runs_through_it(printed, first, last):
    [event] = page(cards(printed)).events
    assert (str(event.start.date()), str(event.end.date())) == (first, last)


def test_when_separate_days_are_listed_then_each_is_an_event():
    assert starts("May 8, 15 & 22 at 7pm") == ["2026-05-08 19:00", "2026-05-15 19:00", "2026-05-22 19:00"]


def test_when_several_lines_hold_only_dotted_digits_then_they_are_dates():
    assert starts("05.08", "05.09", "06.13") == ["2026-05-08", "2026-05-09", "2026-06-13"]
    assert starts("10.15", "11.30", "12.15") == []


def test_when_a_show_was_rescheduled_then_its_old_date_is_passed_over():
    assert starts("<s>May 2</s> June 8", "Rescheduled from May 3<br>June 9") == ["2026-06-08", "2026-06-09"]


def test_when_a_list_runs_past_new_year_then_the_year_turns():
    assert starts("Apr 28", "Sep 1", "Dec 31", "Jan 2", "Apr 20")[::2] == ["2026-04-28", "2026-12-31", "2027-04-20"]


def test_when_a_weekday_is_printed_then_it_settles_the_year():
    assert starts("Saturday, May 8") == ["2027-05-08"]


def test_when_a_stale_page_names_weekdays_then_its_events_stay_in_the_past():
    assert starts("Sat June 8", "Sat June 15", "Sun July 7") == ["2024-06-08", "2024-06-15", "2024-07-07"]


@pytest.mark.parametrize(
    ("zone", "whens", "first"),
    [
        ("America/Chicago", ["06/07/2026"], "2026-06-07"),
        ("Europe/London", ["06/07/2026"], "2026-07-06"),
        ("Australia/Melbourne", ["06.07.26"], "2026-07-06"),
        ("America/Toronto", ["06/07/2026", "25/07/2026"], "2026-07-06"),
        ("America/Toronto", ["Mon 06/07/2026"], "2026-07-06"),
    ],
)
def test_when_digits_are_ambiguous_then_the_page_or_else_the_place_decides(zone, whens, first):
    assert starts(*whens, zone=zone)[0] == first


@pytest.mark.parametrize(
    ("language", "printed"),
    [
        ("de", "Fr. 8. Mai 2026, Einlass 19 Uhr, Beginn 20 Uhr"),
        ("de", "Fr 08.05. 20:00"),
        ("fr-CA", "vendredi 8 mai à 20 h"),
        ("es", "viernes, 8 de mayo de 2026, 20:00"),
    ],
)
def test_when_a_page_declares_a_language_then_its_dates_are_read(language, printed):
    assert starts(printed, language=language) == ["2026-05-08 20:00"]


@given(
    st.datetimes(datetime(2026, 5, 2), datetime(2027, 1, 20)).map(lambda d: d.replace(second=0, microsecond=0, fold=0)),
    st.sampled_from(
        ["%B %d, %Y", "%a %d %b", "%A, %b. %d", "%Y-%m-%d", "%m/%d/%y", "%d %B %Y", "%b<br>%d", "%a %m/%d"]
    ),
    st.sampled_from([" ", ", ", " at ", " @ ", " | ", "<br>", " - "]),
    st.sampled_from(["%I:%M %p", "%I:%M%p", "%I.%M%p", "%H:%M"]),
)
def test_when_any_moment_is_printed_in_a_usual_way_then_it_is_read_back(moment, day, joint, clock):
    later = moment.replace(hour=20) + timedelta(days=1)
    events = page(cards(*(one.strftime(day + joint + clock) for one in (moment, later)))).events
    assert [event.start for event in events] == [moment.replace(tzinfo=ZONE), later.replace(tzinfo=ZONE)]
