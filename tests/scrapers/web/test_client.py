import gzip
import itertools
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from support.server import Answer, Raw, serving
from support.sources import client

from letout.core.errors import SourceError
from letout.scrapers.web import pacing

OK = b"HTTP/1.1 200 OK\r\n"
CUT = Raw([OK + b"Content-Length: 100\r\n\r\nhalf"])


@pytest.fixture
def waits(monkeypatch):
    """The client's pauses, which pass on a clock of their own."""
    slept = []
    monkeypatch.setattr(pacing, "time", SimpleNamespace(sleep=slept.append, monotonic=lambda: sum(slept)))
    return slept


def get(server, path="/", using=None, **options):
    return (using or client()).visit(server.url(path), **options).get(server.url(path))


def redirect(location):
    return Answer(status=302, headers={"Location": location})


def test_when_a_page_is_fetched_then_the_client_says_who_it_is():
    with serving({"/": "hello"}) as server:
        assert get(server).body == b"hello"
    assert [request.path for request in server.requests] == ["/robots.txt", "/"]
    assert all(request.headers["User-Agent"].startswith("letout/") for request in server.requests)


def test_when_the_server_answers_429_then_the_client_waits_as_asked(waits):
    with serving({"/": [Answer(status=429, headers={"Retry-After": 7}), "hello"]}) as server:
        assert get(server).body == b"hello"
    assert waits == [7]


@pytest.mark.parametrize("wait", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_when_the_wait_asked_is_long_then_the_host_is_left_alone(waits, wait):
    shared = client()
    with serving({"/": Answer(status=429, headers={"Retry-After": wait})}) as server:
        for _ in range(2):
            with pytest.raises(SourceError, match="left alone"):
                get(server, using=shared)
    assert (len(server.asked("/")), waits) == (1, [])


def test_when_mastodons_allowance_is_used_up_then_no_further_request_is_sent():
    spent, shared = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": "2100-01-01T00:00:00.000Z"}, client()
    with serving({"/": Answer("hello", headers=spent)}) as server:
        assert get(server, using=shared).body == b"hello"
        with pytest.raises(SourceError, match="left alone"):
            get(server, using=shared)


def test_when_500_persists_then_three_attempts_are_made_with_growing_pauses(waits):
    with serving({"/": Answer(status=500)}) as server, pytest.raises(SourceError, match="answered 500"):
        get(server, using=client(backoff_s=1))
    assert (len(server.asked("/")), waits) == (3, [1, 2])


@pytest.mark.parametrize("failure", [Answer(status=500), Answer(status=429), CUT, Raw([])])
def test_when_a_failure_passes_then_the_next_attempt_is_used(failure):
    with serving({"/": [failure, "hello"]}) as server:
        assert get(server).body == b"hello"


def test_when_a_page_is_missing_then_it_is_asked_for_once():
    with serving({}) as server, pytest.raises(SourceError, match="404 Not Found: check the address"):
        get(server)
    assert len(server.asked("/")) == 1


@pytest.mark.parametrize(
    "reply",
    [
        CUT,
        Raw([OK + b"Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"]),
        Answer(b"not gzip", headers={"Content-Encoding": "gzip"}),
    ],
)
def test_when_a_reply_is_always_cut_then_no_part_of_it_is_used(reply):
    with serving({"/": reply}) as server, pytest.raises(SourceError, match="cut short"):
        get(server)


@pytest.mark.parametrize("sent", [b"", OK + b"Content-Length: 100\r\n\r\nhalf"])
def test_when_a_reply_stalls_then_it_times_out(sent):
    with serving({"/": Raw([sent], pause_s=600)}) as server, pytest.raises(SourceError, match="silent for"):
        get(server, using=client(silence_s=0.2), obey_robots=False)


@pytest.mark.parametrize("opening", [OK + b"\r\n", OK + b"X-Slow: "])
def test_when_a_reply_drips_for_ever_then_it_times_out(opening):
    drip = Raw(itertools.chain([opening], itertools.repeat(b"x")), pause_s=0.01)
    with serving({"/": drip}) as server, pytest.raises(SourceError, match="took over"):
        get(server, using=client(total_s=0.3), obey_robots=False)


@pytest.mark.parametrize(
    "reply",
    [
        Raw([OK + b"Content-Length: 99999999999\r\n\r\n"], pause_s=600),
        Raw(itertools.chain([OK + b"\r\n"], itertools.repeat(b"x" * 100_000))),
        Answer(gzip.compress(bytes(26_000_000), 1), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["declared", "endless", "compressed"],
)
def test_when_a_page_is_oversized_then_it_is_refused_once(reply):
    with serving({"/": reply}) as server, pytest.raises(SourceError, match="the limit is 25 MB"):
        get(server)
    assert len(server.asked("/")) == 1


def test_when_redirects_loop_then_the_client_gives_up():
    with serving({"/": redirect("/b"), "/b": redirect("/")}) as server, pytest.raises(SourceError, match="redirects"):
        get(server)
    assert len(server.requests) == 10


def test_when_a_redirect_has_accents_and_a_cookie_then_both_arrive():
    moved = Raw(["HTTP/1.1 302 Found\r\nLocation: /café\r\nSet-Cookie: seen=1\r\n\r\n".encode()])
    with serving({"/": moved, "/caf%C3%A9": lambda request: request.headers["Cookie"]}) as server:
        assert get(server).body == b"seen=1"


def test_when_robots_txt_forbids_a_path_then_it_is_not_asked_for_even_by_redirect():
    routes = {"/robots.txt": "User-agent: letout\nDisallow: /staff", "/": redirect("/staff"), "/staff": "hello"}
    with serving(routes) as server:
        with pytest.raises(SourceError, match="obey_robots"):
            get(server)
        assert not server.asked("/staff")
        assert get(server, obey_robots=False).body == b"hello"


def test_when_robots_txt_fails_then_nothing_is_read():
    with serving({"/robots.txt": Answer(status=503)}) as server, pytest.raises(SourceError, match="503 for robots"):
        get(server)
    assert not server.asked("/")


@pytest.mark.parametrize(("robots", "pause"), [("", 1), ("User-agent: *\nCrawl-delay: 5", 5)])
def test_when_threads_share_a_host_then_they_keep_to_one_rate(waits, robots, pause):
    shared = client(interval_s=1)
    with serving({"/robots.txt": robots, "/": "hello"}) as server, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: get(server, using=shared), range(4)))
    assert (len(server.asked("/robots.txt")), waits) == (1, [pause] * 4)


@pytest.mark.parametrize(
    ("validator", "condition"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
def test_when_a_page_has_not_changed_then_a_later_run_uses_its_copy(tmp_path, validator, condition):
    replies = [Answer("old", headers={validator: "one"}), Answer(status=304), Answer("new", headers={validator: "two"})]
    with serving({"/": [*replies, Answer(status=304)]}) as server:
        assert [get(server, using=client(tmp_path)).body for _ in range(4)] == [b"old", b"old", b"new", b"new"]
    assert [request.headers[condition] for request in server.asked("/")] == [None, "one", "one", "two"]


def test_when_the_copy_is_damaged_then_the_page_is_fetched_whole(tmp_path):
    with serving({"/": Answer("hello", headers={"ETag": "one"})}) as server:
        get(server, using=client(tmp_path))
        (copy,) = tmp_path.glob("*.reply")
        copy.write_bytes(copy.read_bytes()[:-2])
        assert get(server, using=client(tmp_path)).body == b"hello"
    assert "If-None-Match" not in server.requests[-1].headers


@pytest.mark.parametrize(("status", "posts"), [(500, 1), (503, 3)])
def test_when_a_webhook_fails_then_it_is_repeated_only_if_it_cannot_have_arrived(status, posts):
    with serving({"/hook": Answer(status=status)}) as server, pytest.raises(SourceError, match=r"^the webhook: the"):
        client().post(server.url("/hook"), {"text": "hello"})
    assert [request.body for request in server.requests] == [b'{"text": "hello"}'] * posts
