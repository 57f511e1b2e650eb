"""Every name resolves, by a stub, to one of the tests' own loopback servers."""

import socket

import pytest
from support.pages import lines
from support.server import Answer, serving
from support.sources import ONE_SHOW, PRIVATE, PUBLIC, client, fetched, rss, unknown

from letout.core.errors import SourceError
from letout.scrapers.web.addresses import Guard, Network, is_public

CARD = "<div><h3>Owls</h3><p>May 9, 8pm</p></div>"


@pytest.fixture
def private():
    with socket.socket() as probe:
        try:
            probe.bind((PRIVATE, 0))
        except OSError:
            pytest.skip("this system has only one loopback address")
    with serving({"/": ONE_SHOW}, PRIVATE) as server:
        yield server


def test_when_an_address_is_not_on_the_internet_then_it_is_not_public():
    ipv4 = ["127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.7", "100.64.0.1", "0.0.0.0", "224.0.0.1"]
    ipv6 = ["::1", "::", "fe80::1", "fc00::1", "::ffff:10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::1"]
    assert not any(map(is_public, ipv4 + ipv6))
    assert all(map(is_public, ["93.184.215.14", "::ffff:93.184.215.14", "2606:2800::1"]))


def test_when_the_user_names_a_private_host_then_it_is_read(private):
    assert lines(fetched(private.url(host="calendar.internal")).events) == ["2026-05-08 20:00 Bees"]


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
@pytest.mark.parametrize("host", [PRIVATE, "calendar.internal", f"hall.example@{PRIVATE}"])
def test_when_a_public_site_redirects_to_a_private_address_then_it_is_not_followed(private, path, host):
    moved = Answer(status=302, headers={"Location": private.url(host=host)})
    with serving({path: moved}) as server, pytest.raises(SourceError, match="a private address"):
        fetched(server.url(host="hall.example"))
    assert not private.requests


def test_when_a_public_page_links_to_a_private_feed_then_only_the_page_is_read(private):
    with serving({"/": f'<link rel="alternate" type="text/calendar" href="{private.url()}">{CARD}'}) as server:
        calendar = fetched(server.url(host="hall.example"))
    assert (lines(calendar.events), private.requests) == (["2026-05-09 20:00 Owls"], [])
    assert "a private address" in calendar.notes[0]


def test_when_a_name_turns_private_between_requests_then_its_first_address_is_kept():
    answers = iter([[PUBLIC]])
    with serving({"/": Answer(status=302, headers={"Location": "/b"}), "/b": ONE_SHOW}) as server:
        assert fetched(server.url(host="hall.example"), client(resolve=lambda _: next(answers))).events


def test_when_a_name_has_a_private_address_too_then_only_the_public_one_is_used():
    guard = Guard("hall.example", Network(lambda _: [PRIVATE, PUBLIC], PUBLIC.__eq__))
    assert guard.route("hall.example").addresses == (PUBLIC,)


def test_when_a_site_leads_to_a_local_file_then_it_is_not_opened(tmp_path):
    (secret := tmp_path / "secret.ics").write_text(ONE_SHOW)
    routes = {
        "/moved": Answer(status=302, headers={"Location": secret.as_uri()}),
        "/page": f'<link rel="alternate" type="text/calendar" href="{secret.as_uri()}">{CARD}',
        "/feed": rss("<title>Owls, May 9, 8pm</title><description>&file;</description>").replace(
            "<rss", f'<!DOCTYPE rss [<!ENTITY file SYSTEM "{secret.as_uri()}">]><rss'
        ),
    }
    with serving(routes) as server:
        with pytest.raises(SourceError, match="only http, https and webcal"):
            fetched(server.url("/moved"))
        assert all("Bees" not in repr(fetched(server.url(path))) for path in ("/page", "/feed"))


def test_when_a_name_is_unknown_then_the_message_says_so():
    with pytest.raises(SourceError, match="name was not found"):
        fetched("https://hall.example/", client(resolve=unknown))


def test_when_the_user_has_a_proxy_then_only_public_hosts_go_through_it(private, monkeypatch):
    with serving({"/": ONE_SHOW}) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url())
        assert fetched("http://hall.example/", client(resolve=unknown)).events
        assert fetched(private.url()).events
    assert {request.headers["Host"] for request in proxy.requests} == {"hall.example"}
