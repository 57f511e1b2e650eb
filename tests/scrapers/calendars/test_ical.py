from datetime import date, datetime, timedelta

import icalendar
import pytest
import recurring_ical_events
from hypothesis import given
from hypothesis import strategies as st
from support.pages import NOW, ZONE, lines
from support.sources import entry, ical

from letout.core.errors import SourceError
from letout.scrapers.calendars.ical import read_ical

FRIDAYS = ("DTSTART;TZID=America/New_York:20260508T200000", "DURATION:PT2H", "RRULE:FREQ=WEEKLY;COUNT=3")


def read(*parts):
    return read_ical(ical(*parts), ZONE, NOW)


def starts(*parts):
    return sorted(line.removeprefix("2026-") for line in lines(read(*parts).events))


def own_zone(name, autumn="BYDAY=-1SU;BYMONTH=10"):
    seasons = [("STANDARD", "+0200", "+0100", autumn), ("DAYLIGHT", "+0100", "+0200", "BYDAY=-1SU;BYMONTH=3")]
    season = "BEGIN:{0}\nDTSTART:16010101T030000\nTZOFFSETFROM:{1}\nTZOFFSETTO:{2}\nRRULE:FREQ=YEARLY;{3}\nEND:{0}"
    return "\n".join([f"BEGIN:VTIMEZONE\nTZID:{name}", *(season.format(*one) for one in seasons), "END:VTIMEZONE"])


def test_when_an_entry_is_folded_and_escaped_then_its_fields_are_plain():
    (event,) = read(
        entry(
            "DTSTART:20260509T000000Z",
            "DTEND:20260509T023000Z",
            r"DESCRIPTION:<b>Songs</b>\, and sto" + "\r\n ries",
            r"LOCATION:The Hall\, 5 Main St\, York",
            "URL:javascript:alert(1)",
            "BEGIN:VALARM\r\nDESCRIPTION:Reminder\r\nEND:VALARM",
        )
    ).events
    assert (f"{event.start:%d %H:%M}", f"{event.end:%d %H:%M}") == ("08 20:00", "08 22:30")
    assert (event.description, event.venue, event.url, event.uid) == ("Songs, and stories", "The Hall", None, "a")


@pytest.mark.parametrize(
    "start",
    [
        ":20260508T200000",
        ";TZID=EST:20260508T200000",
        ";TZID=America/Chicago:20260508T190000",
        ";TZID=/mozilla.org/20050126_1/America/Chicago:20260508T190000",
        ";TZID=Pacific Standard Time:20260508T170000",
        ';TZID="(UTC-08:00) Pacific Time (US & Canada)":20260508T170000',
        ";TZID=(UTC+01:00) Amsterdam, Berlin:20260509T020000",
        ";TZID=Customized Time Zone:20260509T020000",
    ],
)
def test_when_a_zone_is_named_in_any_way_then_the_instant_is_the_same(start):
    assert starts(own_zone("Customized Time Zone"), entry(f"DTSTART{start}")) == ["05-08 20:00 Bees"]


def test_when_a_series_crosses_a_change_of_clocks_then_it_keeps_its_local_time():
    weekly = entry("DTSTART:20260307T010000Z", "RRULE:FREQ=WEEKLY;UNTIL=20260314T000000Z")
    assert starts("X-WR-TIMEZONE:America/New_York", weekly) == ["03-06 20:00 Bees", "03-13 20:00 Bees"]


@pytest.mark.parametrize("exception", ["EXDATE:20260516T000000Z", "EXDATE;VALUE=DATE:20260515"])
def test_when_dates_are_taken_out_and_added_then_the_series_follows(exception):
    series = entry(*FRIDAYS, exception, "RDATE;VALUE=DATE:20260601")
    assert starts(series) == ["05-08 20:00 Bees", "05-22 20:00 Bees", "06-01 20:00 Bees"]


def test_when_instances_are_moved_and_cancelled_then_they_keep_their_identity():
    moved = entry("RECURRENCE-ID:20260516T000000Z", "DTSTART:20260516T190000")
    cancelled = entry("RECURRENCE-ID:20260522T200000", "STATUS:CANCELLED")
    events = read(moved, entry(*FRIDAYS), cancelled).events
    assert [event.uid for event in events] == [event.uid for event in read(entry(*FRIDAYS)).events]
    assert [(f"{event.start:%d %H}", event.end.hour, event.status) for event in events] == [
        ("08 20", 22, "scheduled"),
        ("16 19", 21, "scheduled"),
        ("22 20", 22, "cancelled"),
    ]


def test_when_a_change_holds_from_then_on_then_later_instances_move_too():
    change = entry("RECURRENCE-ID;RANGE=THISANDFUTURE:20260515T200000", "DTSTART:20260515T210000", title="Owls")
    assert starts(entry(*FRIDAYS), change) == ["05-08 20:00 Bees", "05-15 21:00 Owls", "05-22 21:00 Owls"]


def test_when_an_entry_is_revised_then_only_the_revision_counts():
    assert starts(entry("DTSTART:20260509", "SEQUENCE:1"), entry("DTSTART:20260508")) == ["05-09 Bees"]


def test_when_a_rule_never_ends_then_it_is_followed_for_a_year():
    assert read(entry("DTSTART:20260430", "RRULE:FREQ=DAILY")).events[-1].start.date() == date(2027, 5, 2)


def test_when_a_rule_names_a_day_that_never_comes_then_only_its_start_is_listed():
    assert starts(entry("DTSTART:20260508", "RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30")) == ["05-08 Bees"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("DTSTART:soon", "is not a date"),
        ("DTEND:20260508", "no DTSTART"),
        ("DTSTART;TZID=Atlantis:20260508T200000", '"Atlantis" is unknown'),
        ("DTSTART;TZID=Never:20260508T200000", '"Never" is unknown'),
        ("DTSTART:20260508\nRRULE:FREQ=SECONDLY", "must repeat"),
        ("DTSTART:20260508\nRRULE:FREQ=DAILY;INTERVAL=0", "INTERVAL"),
        ("DTSTART:20260508\nRRULE:FREQ=DAILY;BYSETPOS=2", "BYSETPOS"),
        (f"DTSTART:20260508\nRRULE:FREQ=DAILY;BYHOUR={'1,' * 20}2;BYMINUTE={'1,' * 20}2", "over 288 times of day"),
        ("DTSTART:19000508\nRRULE:FREQ=DAILY", "over 20,000 times"),
    ],
)
def test_when_one_entry_is_bad_then_the_others_are_read_and_nothing_is_withdrawn(fault, cause):
    calendar = read(entry(fault, uid="b"), entry("DTSTART:20260508"), own_zone("Never", "BYDAY=6SU;BYMONTH=2"))
    assert (lines(calendar.events), calendar.would_list(date(2026, 6, 1))) == (["2026-05-08 Bees"], False)
    assert "line 3" in calendar.notes[0] and cause in calendar.notes[0]


def test_when_a_file_is_cut_short_then_it_is_refused():
    with pytest.raises(SourceError, match="cut short"):
        read_ical(ical(entry("DTSTART:20260508"))[:-10], ZONE, NOW)


@given(
    start=st.datetimes(datetime(2025, 1, 1), datetime(2026, 12, 31)),
    frequency=st.sampled_from(["DAILY", "WEEKLY", "WEEKLY;BYDAY=TU,SA;WKST=SU", "MONTHLY", "MONTHLY;BYDAY=-1FR"]),
    interval=st.integers(1, 3),
    days=st.integers(1, 200),
    skipped=st.integers(0, 14),
    zone=st.sampled_from(["America/New_York", "Europe/London", "Australia/Sydney"]),
)
def test_when_any_series_is_unrolled_then_it_agrees_with_another_library(
    start, frequency, interval, days, skipped, zone
):
    start = start.replace(hour=max(start.hour, 4))
    text = ical(
        entry(
            f"DTSTART;TZID={zone}:{start:%Y%m%dT%H%M%S}",
            f"RRULE:FREQ={frequency};INTERVAL={interval};UNTIL={start + timedelta(days):%Y%m%dT%H%M%S}Z",
            f"EXDATE;TZID={zone}:{start + timedelta(skipped):%Y%m%dT%H%M%S}",
        )
    )
    theirs = recurring_ical_events.of(icalendar.Calendar.from_ical(text)).between(2024, 2028)
    ours = read_ical(text, ZONE, NOW).events
    assert [event.start.timestamp() for event in ours] == sorted(one["DTSTART"].dt.timestamp() for one in theirs)
