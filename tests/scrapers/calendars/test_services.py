import json
from datetime import datetime, timedelta

import pytest
from support.pages import NOW, ZONE, lines
from support.server import Answer, serving
from support.sources import KEY, fetched, mlb_game, seatgeek_event, ticketmaster_event, ticketmaster_page

from letout.core.errors import SourceError
from letout.core.settings import Site

DISCOVERY = "/discovery/v2/events.json"
HALL = Site(id="hall", name="Hall", latitude=40.68, longitude=-73.97)


@pytest.fixture
def saved(tmp_path):
    def read(reply, site=None):
        (tmp_path / "reply.json").write_text(json.dumps(reply))
        return fetched(tmp_path / "reply.json", site=site)

    return read


def search_of(count):
    """Ticketmaster with one event an hour. As the real one does, it refuses to page past the thousandth."""
    starts = [f"{datetime(2026, 6, 1) + timedelta(hours=n):%Y-%m-%dT%H:%M:%SZ}" for n in range(count)]

    def answer(request):
        size, page = int(request.query["size"]), int(request.query["page"])
        if size * (page + 1) > 1000:
            return Answer({"errors": [{"detail": "Max paging depth exceeded"}]}, 400)
        found = [
            ticketmaster_event(n, at) for n, at in enumerate(starts) if at >= request.query.get("startDateTime", "")
        ]
        return ticketmaster_page(found[page * size : (page + 1) * size], page, size, len(found))

    return answer


def test_when_ticketmaster_has_over_a_thousand_events_then_each_is_read_once(monkeypatch):
    monkeypatch.setenv("TICKETMASTER_API_KEY", KEY)
    with serving({DISCOVERY: search_of(1300)}) as server:
        calendar = fetched(server.url(f"{DISCOVERY}?venueId=V1", host="app.ticketmaster.com"))
    assert ([event.title for event in calendar.events], calendar.partial) == ([f"Act {n}" for n in range(1300)], False)
    assert {(request.query["apikey"], request.query["venueId"]) for request in server.requests} == {(KEY, "V1")}


def test_when_another_host_has_the_same_path_then_it_gets_no_key(monkeypatch):
    monkeypatch.setenv("TICKETMASTER_API_KEY", KEY)
    with serving({DISCOVERY: search_of(0)}) as server:
        assert fetched(server.url(DISCOVERY)).events == []
    assert "apikey" not in server.requests[0].query


def test_when_the_key_is_missing_then_its_variable_is_named():
    with serving({}) as server, pytest.raises(SourceError, match="SEATGEEK_CLIENT_ID is not set"):
        fetched(server.url("/2/events", host="api.seatgeek.com"))


@pytest.mark.parametrize("second", [Answer(status=500), "<html>", {"fault": {}}])
def test_when_a_later_page_fails_then_the_first_is_kept_and_nothing_is_withdrawn(second):
    with serving({DISCOVERY: [search_of(300), second]}) as server:
        calendar = fetched(server.url(DISCOVERY))
    assert (len(calendar.events), calendar.failed, calendar.would_list(NOW.date())) == (199, True, False)
    assert calendar.notes[0].startswith("page 2: ")


@pytest.mark.parametrize(("budget", "count", "partial"), [(30, 250, False), (2, 200, True)])
def test_when_seatgeek_has_pages_then_they_are_read_within_the_budget(budget, count, partial):
    def answer(request):
        size, page = int(request.query["per_page"]), int(request.query["page"])
        events = [*map(seatgeek_event, range(250))][(page - 1) * size : page * size]
        return {"events": events, "meta": {"page": page, "per_page": size, "total": 250}}

    with serving({"/2/events": answer}) as server:
        calendar = fetched(server.url("/2/events"), max_pages=budget)
    assert (len(calendar.events), calendar.partial, calendar.failed) == (count, partial, False)
    assert lines(calendar.events)[0] == "2026-05-08 20:00 Act 0"


def test_when_ticketmaster_gives_doors_flags_and_statuses_then_they_are_read(saved):
    day = {"localDate": "2026-05-10"}
    events = saved(
        ticketmaster_page(
            [
                ticketmaster_event(1, doorsTimes={"dateTime": "2026-05-08T23:00:00Z"}),
                ticketmaster_event(2, dates={"start": day | {"timeTBA": True}, "status": {"code": "canceled"}}),
                ticketmaster_event(3, dates={"start": day | {"localTime": "19:00:00"}, "status": {"code": "offsale"}}),
                ticketmaster_event(4, dates={"start": day | {"dateTBD": True}}),
                ticketmaster_event(5, test=True),
            ]
        )
    ).events
    assert lines(events) == ["2026-05-08 20:00 Act 1", "2026-05-10 Act 2", "2026-05-10 19:00 Act 3"]
    assert [event.status for event in events] == ["scheduled", "cancelled", "scheduled"]
    assert events[0].doors == datetime(2026, 5, 8, 19, tzinfo=ZONE)


def test_when_a_venue_is_far_from_the_site_then_its_events_are_left_out(saved):
    places = [{"lat": 40.69, "lon": -73.97}, {"lat": 40.75, "lon": -73.99}, {"lat": 0, "lon": 0}]
    events = [seatgeek_event(n, venue={"location": place}) for n, place in enumerate(places)]
    assert [event.title for event in saved({"events": events, "meta": {}}, HALL).events] == ["Act 0", "Act 2"]


def test_when_a_teams_schedule_has_no_places_then_a_site_keeps_its_home_games(saved):
    games = [mlb_game(1), mlb_game(2, "Moths"), mlb_game(3, "Bees", "Owls", "Barn Field"), mlb_game(4, teams={})]
    assert [event.start.day for event in saved({"dates": [{"games": games}]}, HALL).events] == [1, 2, 4]


def test_when_mlb_is_asked_without_dates_then_the_coming_season_is_asked_for():
    undecided = mlb_game(9, status={"startTimeTBD": True})
    with serving({"/api/v1/schedule": {"dates": [{"games": [undecided]}]}}) as server:
        assert lines(fetched(server.url("/api/v1/schedule?teamId=1")).events) == ["2026-05-09 Owls at Bees"]
    assert server.requests[0].query.items() >= {"startDate": "2026-04-01", "endDate": "2027-03-27"}.items()
