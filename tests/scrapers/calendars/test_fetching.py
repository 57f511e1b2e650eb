import json
from datetime import date

import pytest
from support.pages import lines
from support.server import Answer, serving
from support.sources import ONE_SHOW, entry, fetched, ical, rss, ticketmaster_event, ticketmaster_page

from letout.api.scraping import scrape
from letout.core.errors import InputError, SourceError

FORMS = {
    "table": "start,title\n2026-05-08 20:00,Café\n",
    "iCalendar": ical(entry("DTSTART:20260508T200000", title="Café")),
    "feed": rss("<title>Café, May 8, 8pm</title>"),
    "page": "<div><h3>Café</h3><p>May 8, 8pm</p></div>",
    "Ticketmaster": json.dumps(ticketmaster_page([ticketmaster_event(1, name="Café")]), ensure_ascii=False),
}
SITE = {
    "/": '<link rel="alternate" type="text/calendar" href="/all.ics">'
    '<div><h3><a href="/event/owls">Owls</a></h3><p>May 9</p></div>'
    '<div><h3><a href="/event/wrens">Wrens</a></h3><p>May 10, 7pm</p></div><a rel="next" href="/2">Next</a>',
    "/2": "<div><h3>Moths</h3><p>June 1, 9pm</p></div>",
    "/event/owls": "<title>Owls | Hall</title><h1>Owls</h1><p>May 9, doors 7pm, show 8pm</p>",
    "/all.ics": ONE_SHOW,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", FORMS)
def test_when_a_calendar_is_mislabelled_then_its_content_tells_its_kind(kind, encoding):
    with serving({"/a.txt": Answer(FORMS[kind].encode(encoding), headers={"Content-Type": "text/plain"})}) as server:
        calendar = fetched(server.url("/a.txt"))
    assert (calendar.kind, lines(calendar.events)) == (kind, ["2026-05-08 20:00 Café"])


def test_when_a_header_names_a_pages_encoding_then_it_is_used():
    page = Answer(FORMS["page"].replace("Café", "Пчёлы").encode("koi8-r"))
    page.headers["Content-Type"] = "text/html; charset=KOI8-R"
    with serving({"/": page}) as server:
        assert fetched(server.url()).events[0].title == "Пчёлы"


def test_when_a_site_has_a_feed_pages_and_details_then_each_is_read_once():
    with serving(SITE) as server:
        calendar = fetched(server.url())
    assert lines(calendar.events) == [
        "2026-05-08 20:00 Bees",
        "2026-05-09 20:00 Owls",
        "2026-05-10 19:00 Wrens",
        "2026-06-01 21:00 Moths",
    ]
    assert [request.path for request in server.requests] == ["/robots.txt", "/", "/all.ics", "/2", "/event/owls"]
    assert calendar.would_list(date(2026, 7, 1))


@pytest.mark.parametrize(
    ("change", "failed"), [({"/2": Answer(status=500)}, True), ({"/robots.txt": "User-agent: *\nDisallow: /2"}, False)]
)
def test_when_a_further_page_is_not_read_then_nothing_is_withdrawn(change, failed):
    with serving(SITE | change) as server:
        calendar = fetched(server.url())
    assert (len(calendar.events), calendar.failed, calendar.would_list(date(2026, 6, 1))) == (3, failed, False)


def test_when_a_saved_page_has_links_then_none_is_followed(tmp_path):
    with serving(SITE) as server:
        (tmp_path / "saved.html").write_text(f'<base href="{server.url()}">{SITE["/"]}')
        assert lines(fetched(tmp_path / "saved.html").events) == ["2026-05-09 Owls", "2026-05-10 19:00 Wrens"]
    assert not server.requests


def test_when_venues_are_named_then_only_theirs_are_kept(tmp_path):
    shows = (entry("DTSTART:20260508", f"LOCATION:{venue}", uid=venue) for venue in ("Big Hall", "Barn", ""))
    (tmp_path / "a.ics").write_text(ical(*shows))
    calendar = scrape(tmp_path / "a.ics", "America/New_York", venue="Small Hall", only_venues="hall")
    assert [event.venue for event in calendar.events] == ["Big Hall", "Small Hall"]


@pytest.mark.parametrize(("body", "cause"), [("", "is empty"), ('{"a": 1}', "not a list of events"), ('{"a', "JSON")])
def test_when_a_body_is_no_calendar_then_a_server_has_failed_but_a_file_is_bad_input(tmp_path, body, cause):
    with serving({"/": body}) as server, pytest.raises(SourceError, match=cause):
        fetched(server.url())
    (tmp_path / "saved.html").write_text(body)
    with pytest.raises(InputError, match=cause):
        fetched(tmp_path / "saved.html")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("hall.example/events", "begin it with https://"),
        ("x" * 5000, "no such file"),
        ("", "no such file"),
        ("ftp://hall.example/a.ics", "only http, https and webcal"),
        ("https://hall example/", "not a valid URL"),
        ("https://hall.example/?key=${HALL_KEY}", "HALL_KEY is not set"),
    ],
    ids=lambda text: text[:20],
)
def test_when_a_source_is_mistyped_then_it_is_bad_input(source, cause):
    with pytest.raises(InputError, match=cause):
        scrape(source, "America/New_York")


def test_when_the_command_writes_json_then_each_line_is_an_event(letout):
    with serving(SITE) as server:
        done = letout("scrape", server.url(), "--timezone", "America/New_York", "--as-of", "2026-05-01", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout.splitlines()[1]) == {
        "title": "Owls",
        "start": "2026-05-09T20:00:00-04:00",
        "doors": "2026-05-09T19:00:00-04:00",
        "status": "scheduled",
        "url": server.url("/event/owls"),
        **dict.fromkeys(["end", "venue", "description", "category", "uid"]),
    }


def test_when_javascript_fills_a_page_then_the_command_says_so_and_lists_nothing(letout):
    with serving({"/": '<div id="root"></div><script src="/app.js"></script>'}) as server:
        done = letout("scrape", server.url(), "--timezone", "America/New_York")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (3, "", 1)
    assert "JavaScript" in done.stderr
