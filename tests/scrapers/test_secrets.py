import logging
import traceback

import pytest
from support.nights import venue
from support.pages import NOW
from support.server import Answer, Raw, serving
from support.sources import KEY, ONE_SHOW, client, entry, fetched, ical, rss, ticketmaster_event, ticketmaster_page

from letout.api.nightly import Runner, scrape_sources
from letout.core.errors import SourceError
from letout.scrapers.secrets import source_name

PADDED = "x" * 30 + KEY
ECHOES = {
    "refusal": Answer({"fault": {"faultstring": f"Invalid ApiKey {KEY}"}}, 401),
    "failure": Answer(KEY, 500),
    "hang-up": Raw([]),
    "garbage": Raw([f"{KEY}\r\n\r\n".encode()]),
    "bad header": Raw([f"HTTP/1.1 200 OK\r\n{KEY}\r\n\r\n".encode()]),
    "loop": Answer(status=302, headers={"Location": f"/?apikey={KEY}"}),
    "text": f"no such key {KEY}\n",
    "table": f"start,title\n{PADDED},Bees\n",
    "bad date": ical(entry(f"DTSTART:{PADDED}")),
    "calendar": Answer(ical(entry("DTSTART:20260508", f"URL:https://hall.example/?k={KEY}")), headers={"ETag": "1"}),
    "page": '<div><h3><a href="">Bees</a></h3><p>May 8, 8pm</p></div>' + f'<a rel="next" href="/2?apikey={KEY}">2</a>',
    "feed": rss(f"<title>Bees, May 8</title><guid>{KEY}</guid>"),
    "service": ticketmaster_page([ticketmaster_event(1, info=KEY)]),
}


@pytest.mark.parametrize("written", [KEY, "${HALL_KEY}"])
@pytest.mark.parametrize("reply", ECHOES.values(), ids=ECHOES)
def test_when_a_server_echoes_the_key_then_no_result_error_log_or_file_holds_it(
    tmp_path, caplog, monkeypatch, reply, written
):
    monkeypatch.setenv("HALL_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    with serving({"/": reply}) as server:
        try:
            told = repr(fetched(server.url(f"/?apikey={written}"), client(tmp_path)))
        except SourceError as error:
            told = "".join(traceback.format_exception(error))
    assert server.asked("/")[0].query == {"apikey": KEY}
    kept = "".join(path.name + path.read_text() for path in tmp_path.iterdir())
    assert KEY[:6].lower() not in (told + caplog.text + kept).lower()


@pytest.mark.parametrize(
    "url",
    [
        f"https://hall.example/a?apikey={KEY}&city=York",
        f"https://hall.example/a?token={KEY}",
        f"https://anna:{KEY}@hall.example/a",
        f"https://anna:p/{KEY}@hall.example/a",
        f"https://hall.example/private-{KEY}/basic.ics",
        f"https://[hall.example/a?client_id={KEY}",
    ],
)
def test_when_a_url_holds_a_key_then_the_sources_name_does_not(url):
    assert KEY not in source_name(url)
    assert "hall.example" in source_name(url)


def test_when_a_key_is_renewed_then_the_name_stays_but_private_addresses_differ():
    assert source_name("https://hall.example/?apikey=one") == source_name("https://hall.example/?apikey=two")
    assert source_name(f"https://hall.example/{KEY}1.ics") != source_name(f"https://hall.example/{KEY}2.ics")
    plain = "https://hall.example/whats-on-this-season-2026?keyword=jazz"
    assert source_name(plain) == plain


@pytest.mark.parametrize(("user", "options"), [("", {"token_env": "HALL_KEY"}), ("anna:${HALL_KEY}@", {})])
def test_when_a_source_redirects_to_another_server_then_its_login_stays_behind(monkeypatch, user, options):
    monkeypatch.setenv("HALL_KEY", KEY)
    with serving({"/": ONE_SHOW}) as other, serving({"/": Answer("", 302, {"Location": other.url()})}) as home:
        assert fetched(home.url(host=f"{user}hall.example"), **options).events
    assert home.asked("/")[0].headers["Authorization"].startswith("Basic " if user else f"Bearer {KEY}")
    assert not any("Authorization" in request.headers for request in other.requests)


@pytest.mark.parametrize(("name", "shown"), [("HALL_KEY", "HALL_KEY is not set"), (KEY, "that the settings name")])
def test_when_a_variable_is_unset_then_it_is_named_unless_it_looks_like_the_key(name, shown):
    with serving({}) as server, pytest.raises(SourceError, match=shown):
        fetched(server.url(), token_env=name)


def test_when_a_project_is_scraped_and_then_refused_then_no_stored_file_holds_the_key(tmp_path):
    with serving({"/": [ECHOES["calendar"], ECHOES["refusal"]]}) as server:
        project = venue(tmp_path, calendars=[server.url(f"/?apikey={KEY}")])
        for day in (1, 2):
            scrape_sources(project, NOW.replace(day=day), client(tmp_path / "store" / "web"), Runner())
    stored = b"".join(path.read_bytes() for path in (tmp_path / "store").rglob("*") if path.is_file())
    assert b"Bees" in stored and b"Invalid ApiKey ***" in stored
    assert KEY.encode() not in stored
