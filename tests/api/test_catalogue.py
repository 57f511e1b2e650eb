import json
from datetime import datetime, timedelta

import pytest
from support.nights import ical, venue
from support.server import Answer, serving

from letout.api.catalogue import entry_record, events, source_troubles
from letout.api.nightly import Runner, scrape_sources
from letout.api.project import load
from letout.core.clock import iso, local_time
from letout.core.errors import InputError
from letout.scrapers.web import Client, Limits

MON, TUE, WED = "2025-06-09T04:00", "2025-06-10T04:00", "2025-06-11T04:00"
LANTERNS = ("1", "Paper Lanterns", "20250614T200000")
QUIZ = ("2", "Harbour Quiz", "20250615T190000")
PAST = ("3", "Spring Fair", "20250501T120000")
TABLE = "start,title\n2025-05-10 20:00,Old Friends\n2025-06-14 20:00,Paper Lanterns\n2025-06-15 19:00,Harbour Quiz\n"


def scrape(project, as_of):
    scrape_sources(project, local_time(as_of, project.settings.zone), Client(limits=Limits(attempts=1)), Runner())


def listed(project, as_of):
    return {entry.event.title: entry_record(entry) for entry in events(project, as_of).entries}


def history(project, as_of):
    return project.history(project.sites[0], local_time(as_of, project.settings.zone))


@pytest.fixture
def hall(tmp_path):
    """A project whose calendar is on a server, read once on Monday."""
    with serving({"/hall.ics": ical(LANTERNS, QUIZ, PAST)}) as server:
        project = venue(tmp_path, calendars=[server.url("/hall.ics")])
        scrape(project, MON)
        yield project, server.routes


@pytest.fixture
def own(tmp_path):
    """A project whose calendar is the user's own table, read once on Monday."""
    (tmp_path / "events.csv").write_text(TABLE)
    project = venue(tmp_path, calendars=["events.csv"])
    listed(project, MON)
    return project, tmp_path / "events.csv"


def test_when_a_show_is_moved_and_renamed_then_it_keeps_its_id_and_its_past(hall):
    project, routes = hall
    routes["/hall.ics"] = ical(("1", "Lanterns Unplugged", "20250616T210000"), QUIZ, PAST)
    scrape(project, TUE)
    before, after = listed(project, MON)["Paper Lanterns"], listed(project, TUE)["Lanterns Unplugged"]
    assert (before["start"], before["changes"]) == ("2025-06-14T20:00:00-04:00", [])
    assert (after["event_id"], after["first_seen"]) == (before["event_id"], "2025-06-09T04:00:00-04:00")
    assert [(change["field"], change["after"], change["seen"][:10]) for change in after["changes"]] == [
        ("title", "Lanterns Unplugged", "2025-06-10"),
        ("start", "2025-06-16T21:00:00-04:00", "2025-06-10"),
    ]


def test_when_asked_before_the_first_reading_then_only_what_was_already_past_is_known(hall):
    assert list(listed(hall[0], "2025-04-01")) == ["Spring Fair"]


def test_when_events_leave_a_healthy_source_then_only_the_coming_one_is_withdrawn_until_it_returns(hall):
    project, routes = hall
    routes["/hall.ics"] = ical(QUIZ)
    scrape(project, TUE)
    routes["/hall.ics"] = ical(LANTERNS, QUIZ)
    scrape(project, WED)
    statuses = {title: event["status"] for title, event in listed(project, TUE).items()}
    assert statuses == {"Spring Fair": "scheduled", "Paper Lanterns": "withdrawn", "Harbour Quiz": "scheduled"}
    assert listed(project, WED)["Paper Lanterns"]["status"] == "scheduled"


@pytest.mark.parametrize("answer", [Answer(status=404), ical(), "<html><p>Back soon</p></html>"])
def test_when_a_source_fails_or_is_suddenly_empty_then_its_last_good_copy_stands_with_its_age(hall, answer):
    project, routes = hall
    before = listed(project, MON)
    routes["/hall.ics"] = answer
    scrape(project, WED)
    assert listed(project, WED) == before
    assert "2 days old" in source_troubles(project, WED)[0]
    assert source_troubles(project, TUE) == []
    routes["/hall.ics"] = ical(LANTERNS, QUIZ)
    scrape(project, WED)
    assert source_troubles(project, WED) == []


def test_when_an_earlier_time_is_replayed_then_neither_past_nor_present_changes(hall):
    project, routes = hall
    routes["/hall.ics"] = ical(QUIZ, ("4", "Late Addition", "20250617T200000"))
    scrape(project, WED)
    before = [listed(project, day) for day in (MON, TUE, WED)]
    scrape(project, TUE)
    assert [listed(project, day) for day in (MON, TUE, WED)] == before
    assert "Late Addition" not in before[1]


def test_when_the_future_was_rehearsed_then_the_present_still_reads_its_sources(hall):
    project, routes = hall
    soon = f"{datetime.now().year + 1}0601T200000"
    routes["/hall.ics"] = ical(("5", "Rehearsed", soon))
    scrape(project, iso(datetime.now() + timedelta(days=30)))
    routes["/hall.ics"] = ical(("5", "Rehearsed", soon), ("6", "Brand New", soon))
    scrape(project, None)
    assert {"Rehearsed", "Brand New"} <= listed(project, None).keys()


def test_when_a_source_was_never_fetched_then_that_is_said(tmp_path):
    project = venue(tmp_path, calendars=["https://hall.example/events?apikey=hunter2hunter2"])
    (problem,) = events(project, MON).problems
    assert "not been fetched" in problem
    assert "hunter2" not in problem


def test_when_a_forecast_lacks_a_calendar_that_was_never_fetched_then_the_command_says_so(tmp_path, letout):
    with serving({}) as server:
        venue(tmp_path, calendars=[server.url("/hall.ics")])
        done = letout("forecast", "--as-of", MON, "--days", 1)
    assert (done.returncode, server.requests) == (0, [])
    assert "`letout run` fetches it" in done.stderr


def test_when_the_users_file_is_first_read_then_its_events_were_always_known(own):
    assert len(listed(own[0], "2020-01-01")) == 3


def test_when_a_row_gives_its_first_seen_then_it_is_hidden_before(own):
    project, table = own
    table.write_text("start,title,first_seen\n2025-06-14 20:00,Paper Lanterns,2025-06-10 12:00\n")
    assert "Paper Lanterns" not in listed(project, MON)
    assert "Paper Lanterns" in listed(project, WED)


@pytest.mark.parametrize("as_of", ["2025-06-01T04:00", MON, TUE])
def test_when_the_users_file_is_edited_then_it_takes_effect_at_once_and_from_then_on(own, as_of):
    project, table = own
    table.write_text("start,title\n2025-06-14 21:00,Paper Lanterns\n2025-06-20 19:00,Brass Parade\n")
    for moment in (as_of, WED):
        assert {title: (e["start"][11:16], e["status"]) for title, e in listed(project, moment).items()} == {
            "Paper Lanterns": ("21:00", "scheduled"),
            "Harbour Quiz": ("19:00", "withdrawn"),
            "Brass Parade": ("19:00", "scheduled"),
        }


def test_when_a_past_row_is_corrected_then_earlier_origins_have_the_correction(own):
    project, table = own
    table.write_text(TABLE.replace("05-10 20:00", "05-10 18:00"))
    listed(project, TUE)
    assert listed(project, "2025-05-10T04:00")["Old Friends"]["start"] == "2025-05-10T18:00:00-04:00"


def test_when_an_export_of_coming_events_rolls_on_then_those_that_took_place_are_kept(own):
    project, table = own
    table.write_text("start,title\n2025-07-20 19:00,Brass Parade\n")
    assert list(listed(project, "2025-07-01")) == ["Paper Lanterns", "Harbour Quiz", "Brass Parade"]


def test_when_the_users_file_is_emptied_then_nothing_is_lost(own):
    project, table = own
    table.write_text("start,title\n")
    found = events(project, TUE)
    assert [entry.event.status for entry in found.entries] == ["scheduled"] * 3
    assert "lists nothing now" in found.problems[0]


def test_when_the_users_file_is_broken_then_the_row_is_named(own):
    project, table = own
    table.write_text(TABLE + "some day,Broken\n")
    with pytest.raises(InputError, match="row 5"):
        events(project, TUE)


def test_when_nothing_was_learned_between_two_moments_then_the_calendar_is_the_same_object(hall):
    calendar_at = history(hall[0], WED).calendar_at
    early, tuesday, wednesday = (
        calendar_at(local_time(day, hall[0].settings.zone)) for day in ("2025-06-01", TUE, WED)
    )
    assert tuesday is wednesday
    assert (len(early.vectors), len(tuesday.vectors)) == (1, 3)


def test_when_an_event_is_added_in_hindsight_then_it_informs_no_origin_before_its_end_or_its_adding(tmp_path):
    rows = "2025-05-10 20:00,Street Fair,2025-05-01\n2025-05-20 20:00,Parade,\n"
    (tmp_path / "added.csv").write_text(f"start,title,first_seen\n{rows}")
    project = venue(tmp_path, added_events="added.csv")
    assert list(listed(project, TUE)) == ["Street Fair", "Parade"]
    assert list(listed(project, MON)) == ["Street Fair"]
    assert list(listed(project, "2025-05-10T21:00")) == []


def test_when_posts_arrive_later_then_an_earlier_moment_does_not_have_them(tmp_path):
    def post(number, created, act):
        text = f"Just announced: {act} at Copper Hall on Sat June 21, doors 7 / show 8"
        return json.dumps({"id": number, "created_at": created, "author": "copperhall", "text": text}) + "\n"

    first, second = post("1", "2025-06-08T12:00Z", "Tin Robots"), post("2", "2025-06-09T12:00Z", "Glass Owls")
    with serving({"/posts.jsonl": [first, first + second.replace("Sat June 21", "Sun June 22")]}) as server:
        project = venue(tmp_path, name="Copper Hall", accounts=["copperhall"], posts=[server.url("/posts.jsonl")])
        scrape(project, MON)
        scrape(project, WED)
    assert [len(listed(project, day)) for day in ("2025-06-07", TUE, WED)] == [0, 1, 2]


def test_when_the_venue_posts_a_cancellation_then_it_is_among_the_events_changes(tmp_path):
    text = "Paper Lanterns on June 14 at Copper Hall is cancelled"
    post = {"id": "1", "created_at": "2025-06-09T12:00Z", "author": "copperhall", "text": text}
    (tmp_path / "posts.jsonl").write_text(json.dumps(post))
    (tmp_path / "events.csv").write_text(TABLE)
    project = venue(tmp_path, name="Copper Hall", accounts="copperhall", calendars="events.csv", posts="posts.jsonl")
    assert listed(project, MON)["Paper Lanterns"]["changes"] == []
    (change,) = listed(project, TUE)["Paper Lanterns"]["changes"]
    assert (change["source"], change["before"], change["after"]) == ("posts.jsonl", "scheduled", "cancelled")


def test_when_events_is_run_with_json_then_it_prints_only_records_and_exports_to_out(own, letout, tmp_path):
    done = letout("events", "--store", "store", "--as-of", TUE, "--from", "2025-06-01", "--json", "--export", "ical")
    assert done.returncode == 0, done.stderr
    assert [json.loads(line)["title"] for line in done.stdout.splitlines()] == ["Paper Lanterns", "Harbour Quiz"]
    assert (tmp_path / "out" / "events.ics").read_text().count("BEGIN:VEVENT") == 2


def test_when_new_posts_outrun_max_pages_then_the_gap_is_reported_for_that_run(tmp_path):
    def page(day, **headers):
        post = {"id": day, "created_at": f"2025-06-{day}T12:00Z", "content": "Hello", "account": {"acct": "hall"}}
        return Answer([post], headers=headers)

    path = "/api/v1/timelines/tag/hall"
    with serving({path: page("07")}) as server:
        venue(tmp_path)
        config = tmp_path / "letout.toml"
        config.write_text(config.read_text() + f'posts = [{{ url = "{server.url(path)}", max_pages = 1 }}]')
        project = load(config, tmp_path / "store")
        scrape(project, MON)
        server.routes[path] = page("09", Link=f'<{path}?max_id=09>; rel="next"')
        scrape(project, TUE)
        (problem,) = source_troubles(project, TUE)
        scrape(project, WED)
    assert "Raise max_pages" in problem
    assert source_troubles(project, WED) == []
