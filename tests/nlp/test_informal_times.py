import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.texts import at

from letout.nlp.days import named_days
from letout.nlp.schedule import schedule

MONDAY = at("03-07 12:00")


def days(text, written=MONDAY, day_first=False):
    return [
        f"{day.date:%m-%d}" if day.date.year == 2016 else str(day.date) for day in named_days(text, written, day_first)
    ]


def times(text, written=MONDAY):
    return schedule(text, named_days(text, written), written).times


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tonight!", ["03-07"]),
        ("c u tmrw", ["03-08"]),
        ("#tonight", ["03-07"]),
        ("last night's show", ["03-06"]),
        ("the day after tomorrow", ["03-09"]),
        ("3 days ago", ["03-04"]),
        ("two weeks from today", ["03-21"]),
        ("this Friday", ["03-11"]),
        ("next Fri 8pm", ["03-18"]),
        ("Thursday next week", ["03-17"]),
        ("last Monday", ["02-29"]),
        ("we went on Saturday", ["03-05"]),
        ("the show was moved to Saturday", ["03-12"]),
        ("3/11 + 3/12", ["03-11", "03-12"]),
        ("3/11 & 3/12/16", ["03-11", "03-12"]),
        ("3/11-3/13", ["03-11", "03-12", "03-13"]),
        ("March 11 & 12", ["03-11", "03-12"]),
        ("March 11-13", ["03-11", "03-12", "03-13"]),
        ("11–13 March", ["03-11", "03-12", "03-13"]),
        ("March 30 - April 1", ["03-30", "03-31", "04-01"]),
        ("March 1 to June 1", ["03-01", "06-01"]),
        ("Fri-Sun", ["03-11", "03-12", "03-13"]),
        ("Friday, March 18th, 8 pm", ["03-18"]),
        ("March 18, 7:30", ["03-18"]),
        ("March 18, 7-10pm", ["03-18"]),
        ("March 18 - 19+", ["03-18"]),
        ("the 2nd of June", ["06-02"]),
        ("Friday the 13th", ["05-13"]),
        ("see you on the 28th!", ["03-28"]),
        ("tickets for Jan 20", ["2017-01-20"]),
        ("we played on December 12", ["2015-12-12"]),
        ("13 July '85", ["1985-07-13"]),
        ("2016-04-02", ["04-02"]),
        ("25/3", ["03-25"]),
        ("March 18 (Fri)", ["03-18"]),
        ("May 5-6, Thu-Fri", ["05-05", "05-06"]),
        ("tonight (Mon) and Tues", ["03-07", "03-08"]),
        ("friday night or sat?", ["03-11", "03-12"]),
        ("a week on Friday", ["03-18"]),
        ("the first of April", ["04-01"]),
        ("see us on 3.19 at 9pm", ["03-19"]),
        ("join us on New Year's Eve", ["12-31"]),
    ],
)
def test_when_text_names_days_then_they_are_counted_from_its_own_time(text, expected):
    assert days(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "100M views",
        "it's ON",
        "up at 7am",
        "I sat in the sun",
        "you may 2nd guess it",
        "open 24/7",
        "1/2 price drinks",
        "rated 9/10",
        "won 3-1",
        "$3.11",
        "version 3.11.2",
        "on the 3rd floor",
        "Saturday Night Live",
        "USA Today says",
        "every Monday and Friday",
        "March 2016",
        "February 30",
        "haven't slept in 3 days",
    ],
)
def test_when_text_only_looks_like_a_date_then_no_day_is_named(text):
    assert days(text) == []


def test_when_people_write_the_day_first_then_numbers_are_read_so_unless_a_weekday_disagrees():
    assert days("4/5", day_first=True) == ["05-04"]
    assert days("Fri 3/11", day_first=True) == ["03-11"]


@pytest.mark.parametrize(
    ("text", "start", "doors", "end"),
    [
        ("next Fri 8pm", "03-18 20:00", None, None),
        ("tonight, doors 7 / show 8", "03-07 20:00", "03-07 19:00", None),
        ("tonight doors 7/show 8", "03-07 20:00", "03-07 19:00", None),
        ("Friday: 7pm doors, 8:30 show", "03-11 20:30", "03-11 19:00", None),
        ("tomorrow 7-10pm", "03-08 19:00", None, "03-08 22:00"),
        ("tomorrow 11-2pm", "03-08 11:00", None, "03-08 14:00"),
        ("Friday 10pm-2am", "03-11 22:00", None, "03-12 02:00"),
        ("tonight at 00:30", "03-08 00:30", None, None),
        ("Friday night, on at 12:30am", "03-12 00:30", None, None),
        ("Friday, doors 11pm, show 00:30", "03-12 00:30", "03-11 23:00", None),
        ("Friday night, doors 00:30, show 1am", "03-12 01:00", "03-12 00:30", None),
        ("Friday night 1am-3am", "03-12 01:00", None, "03-12 03:00"),
        ("Friday at midnight", "03-12 00:00", None, None),
        ("tomorrow morning at 9", "03-08 09:00", None, None),
        ("tomorrow at half past seven", "03-08 19:30", None, None),
        ("Friday at eight, at one of our bars", "03-11 20:00", None, None),
        ("12.45 kick off Saturday", "03-12 12:45", None, None),
        ("Thursday evening 6.30-8.30", "03-10 18:30", None, "03-10 20:30"),
        ("2016-05-11T19:30", "05-11 19:30", None, None),
        ("tonight at 10", "03-07 22:00", None, None),
        ("Saturday 15H30", "03-12 15:30", None, None),
        ("Saturday 730pm", "03-12 19:30", None, None),
        ("tonight 5pm PT", "03-07 20:00", None, None),
        ("tonight's show is pushed to 9", "03-07 21:00", None, None),
        ("Midnight Oil, Friday at 8", "03-11 20:00", None, None),
        ("Friday, tickets $25, ages 18+, at 610 W 56th St, 8pm", "03-11 20:00", None, None),
        ("On sale Friday at 10am: Muse, June 4 at 8pm", "06-04 20:00", None, None),
        ("Muse, June 4, 8pm. Tickets go on sale this Fri 3/11 at noon", "06-04 20:00", None, None),
    ],
)
def test_when_a_post_gives_times_then_they_join_the_events_day(text, start, doors, end):
    (when,) = times(text)
    assert (when.start, when.doors, when.end) == tuple(moment and at(moment) for moment in (start, doors, end))


def test_when_each_day_has_its_own_time_then_each_keeps_it():
    assert [when.start for when in times("Fri 8pm, Sat 2pm")] == [at("03-11 20:00"), at("03-12 14:00")]
    assert [when.start for when in times("Sat 2pm & 8pm")] == [at("03-12 14:00"), at("03-12 20:00")]
    assert [when.start for when in times("3/11 + 3/12, 8pm")] == [at("03-11 20:00"), at("03-12 20:00")]


def test_when_written_after_midnight_then_tonight_follows_the_tense():
    assert days("tonight was great", at("03-08 01:00")) == ["03-07"]
    assert days("see you tonight", at("03-08 01:00")) == ["03-08"]


PIECES = "Fri sat tonight next March may 3/11 31 0 29 feb 8pm 12:30 24 - to at doors show , the 13th 2016 midnight"


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=4), max_size=12), st.sampled_from([" ", ""]))
def test_when_text_is_a_jumble_then_every_time_found_is_in_order(pieces, gap):
    text = gap.join(pieces)
    assert all(0 <= day.start < day.end <= len(text) for day in named_days(text, MONDAY))
    assert all(when.end is None or when.end > when.start for when in times(text))
    assert all(when.doors is None or when.doors <= when.start for when in times(text))


@given(st.dates(at("03-08").date(), at("10-01").date()), st.sampled_from(["%B %d", "%a %d %b", "%m/%d/%Y", "%Y-%m-%d"]))
def test_when_a_coming_day_is_spelled_any_usual_way_then_it_is_read_back(day, spelling):
    assert [found.date for found in named_days(f"Tickets for {day:{spelling}}!", MONDAY)] == [day]
