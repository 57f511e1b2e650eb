"""A scripted HTTP server on loopback."""

import json
import threading
from collections.abc import Iterable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Answer:
    body: object = ""  # text, bytes, or anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """Bytes sent just as they are, status line and all, with a pause after each piece."""

    pieces: Iterable[bytes]
    pause_s: float = 0


@dataclass
class Asked:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes


class Server(ThreadingHTTPServer):
    """Each route gives a body, an Answer, a Raw, a function of the request, or a list of those whose last repeats."""

    request_queue_size = 64

    def __init__(self, routes, host):
        super().__init__((host, 0), Handler)
        self.routes, self.requests, self.closing = routes, [], threading.Event()

    def url(self, path="/", host=None):
        return f"http://{host or self.server_address[0]}:{self.server_port}{path}"

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def answer(self, request):
        self.requests.append(request)
        route = self.routes.get(request.path, Answer(status=404))
        if isinstance(route, list):
            route = route[min(len(self.asked(request.path)), len(route)) - 1]
        route = route(request) if callable(route) else route
        return route if isinstance(route, Answer | Raw) else Answer(route)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.answer(Asked(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body))
        with suppress(ConnectionError):
            self.send_raw(answer) if isinstance(answer, Raw) else self.send_answer(answer)

    do_POST = do_GET

    def send_raw(self, raw):
        for piece in raw.pieces:
            self.wfile.write(piece)
            if self.server.closing.wait(raw.pause_s):
                break

    def send_answer(self, answer):
        body, headers = answer.body, {}
        if not isinstance(body, str | bytes):
            body, headers = json.dumps(body), {"Content-Type": "application/json"}
        body = body.encode() if isinstance(body, str) else body
        self.send_response(answer.status)
        for name, value in {"Content-Length": len(body), **headers, **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(routes, host="127.0.0.1", tls=None):
    with Server(routes, host) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
