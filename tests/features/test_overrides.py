import pytest
from support.nights import venue

from letout.api.catalogue import entry_record, events
from letout.core.errors import InputError

MON, TUE, WED = "2025-06-09T04:00", "2025-06-10T04:00", "2025-06-11T04:00"
TABLE = """start,end,title
2025-05-10 20:00,,Paper Lanterns
2025-06-14 20:00,2025-06-14 22:00,Paper Lanterns
2025-06-15 14:00,,Tumbling Circus
2025-06-15 19:00,,Tumbling Circus
2025-06-16 19:00,,Harbour Quiz
2025-06-16 19:00,,Harbour Quiz - VIP package
2025-06-17 19:00,,Brass Parade
2025-06-17 19:30,,Horns on the Quay
"""


@pytest.fixture
def corrected(tmp_path):
    """The events, as records, once the overrides file holds this text."""
    (tmp_path / "events.csv").write_text(TABLE)
    project = venue(tmp_path, calendars=["events.csv"], overrides="overrides.csv")

    def with_overrides(text, as_of=TUE):
        (tmp_path / "overrides.csv").write_text(text)
        found = events(project, as_of)
        return [entry_record(entry) for entry in found.entries], found.problems

    return with_overrides


@pytest.mark.parametrize(
    ("cell", "start", "end"),
    [
        ("9 pm", "06-14T21:00", "06-14T23:00"),
        ("00:30", "06-15T00:30", "06-15T02:30"),
        ("2025-06-13", "06-13T20:00", "06-13T22:00"),
        ("13 June 2025 18:00", "06-13T18:00", "06-13T20:00"),
    ],
)
def test_when_a_start_is_set_then_the_coming_show_moves_with_its_end(corrected, cell, start, end):
    (past, show, *_), problems = corrected(f"event,start\npaper lanterns,{cell}\n")
    assert (show["start"][5:16], show["end"][5:16], problems) == (start, end, ())
    assert past["start"].startswith("2025-05-10T20:00")
    assert (show["changes"][0]["field"], show["changes"][0]["source"]) == ("start", "overrides.csv")


def test_when_the_source_changes_afterwards_then_the_override_still_outranks_it(corrected, tmp_path):
    overrides = 'event,date,start,status,attendance\nPaper Lanterns,2025-06-14,2025-06-14 21:00,sold out,"1,200"\n'
    corrected(overrides)
    (tmp_path / "events.csv").write_text(TABLE.replace("20:00,2025-06-14 22:00,Paper Lanterns", "20:00,,Lanterns Live"))
    show = corrected(overrides, WED)[0][1]
    assert (show["title"], show["start"][11:16]) == ("Lanterns Live", "21:00")
    assert (show["status"], show["attendance"]) == ("sold_out", 1200)


def test_when_an_override_is_written_and_later_removed_then_it_holds_only_in_between(corrected):
    event_id = corrected("event,status\n", MON)[0][1]["event_id"]
    corrected(f"event,status\n{event_id},cancelled\n", TUE)
    corrected("event,status\n", WED)
    statuses = [corrected("event,status\n", day)[0][1]["status"] for day in (MON, TUE, WED)]
    assert statuses == ["scheduled", "cancelled", "scheduled"]


def test_when_a_past_event_is_overridden_then_every_origin_has_the_correction(corrected):
    overrides = "event,date,attendance\nPaper Lanterns,2025-05-10,900\n"
    corrected(overrides)
    assert corrected(overrides, "2025-05-01")[0][0]["attendance"] == 900


def test_when_a_row_is_copied_from_the_calendar_then_its_start_picks_the_show(corrected):
    found, problems = corrected("start,title,status\n2025-06-15 14:00,Tumbling Circus,cancelled\n")
    assert ([event["status"] for event in found[2:4]], problems) == (["cancelled", "scheduled"], ())


@pytest.mark.parametrize(("name", "said"), [("Tumbling Circus", "2 events are called"), ("Nobody", "no event is")])
def test_when_a_row_names_several_events_or_none_then_it_changes_nothing_and_says_so(corrected, name, said):
    found, (problem,) = corrected(f"event,status\n{name},cancelled\n")
    assert {event["status"] for event in found} == {"scheduled"}
    assert problem.startswith("overrides.csv, row 2")
    assert said in problem


def test_when_a_row_gives_a_part_of_a_title_then_it_needs_the_date(corrected):
    found, (problem,) = corrected("event,date,status\nHorns,2025-06-17,cancelled\nBrass,,cancelled\n")
    assert [event["title"] for event in found if event["status"] == "cancelled"] == ["Horns on the Quay"]
    assert "row 3" in problem


def test_when_a_merge_and_a_split_are_forced_then_they_outrank_the_text(corrected):
    def on(found, day):
        return [len(event["listings"]) for event in found if event["start"].startswith(day)]

    before, _ = corrected("event,split\n", MON)
    after, problems = corrected(
        "event,merge_with,split\nBrass Parade,Horns on the Quay,\nHarbour Quiz - VIP package,,yes\n"
    )
    assert (on(before, "2025-06-16"), on(before, "2025-06-17")) == ([2], [1, 1])
    assert (on(after, "2025-06-16"), on(after, "2025-06-17"), problems) == ([1, 1], [2], ())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("event,status\nBrass Parade,maybe not\n", "row 2.*not a known status"),
        ("event,start\nBrass Parade,soonish\n", "row 2.*time of day"),
        ("event,remark\nBrass Parade,rang them\n", "row 2: changes nothing"),
        ("event,status\n,cancelled\n", "row 2: names no event"),
        ("who,status\nBrass Parade,cancelled\n", 'no "event" column'),
    ],
)
def test_when_the_file_is_wrong_then_one_message_names_the_row(corrected, text, said):
    with pytest.raises(InputError, match=said):
        corrected(text)
