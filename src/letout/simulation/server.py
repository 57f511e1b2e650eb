"""The simulated city's calendars, posts and weather, served on loopback."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from letout.core.records import Post
from letout.simulation.calendars import calendar_path, published
from letout.simulation.city import City
from letout.simulation.open_meteo import hourly_reply
from letout.simulation.posts import posts_about, status, timeline_page, timeline_path


@dataclass(frozen=True)
class Reply:
    media_type: str
    text: str
    status: HTTPStatus = HTTPStatus.OK
    headers: dict[str, str] = field(default_factory=dict)


class Services:
    """Everything that the city publishes at its present moment."""

    def __init__(self, city: City) -> None:
        self._now = city.now
        self._weather = city.history().known_at(city.now).weather
        self._pages = {"/robots.txt": Reply("text/plain", "User-agent: *\nAllow: /\n")}
        self._timelines: dict[str, list[Post]] = {}
        for truth in city.truth.values():
            self._timelines[timeline_path(truth.site.id)] = posts_about(truth, city.now)
            for venue in truth.venues:
                coming = [s.event for s in truth.shows if s.venue == venue and s.listed and s.event.start >= city.now]
                self._pages[calendar_path(venue)] = Reply(*published(venue, coming))

    def reply(self, url: str, path: str, query: dict[str, str]) -> Reply:
        if path in self._timelines:
            posts = timeline_page(self._timelines[path], query)
            older = f'<{url}{path}?limit={query.get("limit", 20)}&max_id={posts[-1].id}>; rel="next"' if posts else ""
            return _json([status(post, url) for post in posts], headers={"Link": older} if older else {})
        if path in ("/v1/forecast", "/v1/archive"):
            return _json(hourly_reply(self._weather, self._now, query))
        return self._pages.get(path, Reply("text/plain", "Not found", HTTPStatus.NOT_FOUND))


@contextmanager
def serving(city: City, port: int = 0) -> Iterator[str]:
    """Serve the city until the block ends, on a free port by default, and yield its address."""
    services = Services(city)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            target = urlsplit(self.path)
            try:
                reply = services.reply(url, target.path, dict(parse_qsl(target.query)))
            except (KeyError, ValueError) as error:
                reply = _json({"error": True, "reason": f"Bad parameter: {error}"}, status=HTTPStatus.BAD_REQUEST)
            body = reply.text.encode()
            self.send_response(reply.status)
            content = {"Content-Type": f"{reply.media_type}; charset=utf-8", "Content-Length": str(len(body))}
            for name, value in (content | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            """Keep requests out of the demo's output."""

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()


def _json(content: object, **options: Any) -> Reply:
    return Reply("application/json", json.dumps(content), **options)
