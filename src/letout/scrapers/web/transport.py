"""One request and its reply, held to checked addresses, a total time and a size."""

import logging
import socket
import threading
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from importlib.metadata import version
from typing import Any
from urllib.parse import urljoin

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.cookies import RequestsCookieJar, extract_cookies_to_jar
from urllib3.connection import HTTPConnection, HTTPSConnection

from letout.core.errors import SourceError
from letout.scrapers.web.addresses import Route
from letout.scrapers.web.messages import MEGABYTE, DroppedError, Limits, Reply, Request

USER_AGENT = f"letout/{version('letout')} (reads event calendars for transit planning)"
HEADERS = {"User-Agent": USER_AGENT, "Accept": "*/*", "Accept-Encoding": "gzip, deflate", "Connection": "close"}
CHUNK = 65_536


class _Line:
    """The sockets of one exchange. When time is up they are shut, which ends a read at any stage."""

    def __init__(self, addresses: tuple[str, ...] | None, closing: ExitStack) -> None:
        self.addresses = addresses  # None when connecting to the user's proxy
        self.expired = False
        self._closing = closing
        self._sockets: list[socket.socket] = []

    def connect(self, host: str, port: int, timeout: float) -> socket.socket:
        failure: OSError = TimeoutError()
        for address in (host,) if self.addresses is None else self.addresses:
            if self.expired:
                break
            try:
                connected = socket.create_connection((address, port), timeout)
            except OSError as error:
                failure = error
                continue
            # TLS takes over the socket that it is given, so a duplicate is watched.
            self._sockets.append(self._closing.enter_context(connected.dup()))
            if self.expired:
                self.expire()
            return connected
        raise failure

    def expire(self) -> None:
        self.expired = True
        for watched in self._sockets:
            with suppress(OSError):
                watched.shutdown(socket.SHUT_RDWR)


_line: ContextVar[_Line | None] = ContextVar("line", default=None)

# urllib3 logs whole URLs, keys and all.
for _logger in ("urllib3.connection", "urllib3.connectionpool", "urllib3.response", "urllib3.util.retry"):
    logging.getLogger(_logger).addFilter(lambda _: _line.get() is None)


def _new_conn(connection: Any) -> socket.socket:
    line = _line.get()
    assert line is not None
    return line.connect(connection.host, connection.port, connection.timeout)


class _PlainConnection(HTTPConnection):
    _new_conn = _new_conn


class _SecureConnection(HTTPSConnection):
    _new_conn = _new_conn


class _Adapter(HTTPAdapter):
    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)
        pool.ConnectionCls = _SecureConnection if pool.scheme == "https" else _PlainConnection
        return pool


class Transport:
    """Sends the requests of one visit, which share its cookies. It follows no redirect and reads no .netrc."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._cookies = RequestsCookieJar()

    def exchange(self, request: Request, route: Route) -> Reply:
        with ExitStack() as closing:
            options = _environment(request.url, route)
            line = _Line(None if options["proxies"] else route.addresses, closing)
            if line.addresses == ():
                raise SourceError("the server's name was not found: check the address and the network")
            closing.callback(_line.reset, _line.set(line))
            watch = threading.Timer(self._limits.total_s, line.expire)
            watch.daemon = True
            watch.start()
            closing.callback(watch.cancel)
            try:
                reply = self._send(request, options, closing)
                if not line.expired:
                    return reply
            except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
                failure = self._explained(error)
            # Raised out here so that it keeps no hold on the library's error, which quotes the URL.
            if line.expired:
                raise SourceError(f"timed out: the reply took over {self._limits.total_s:g} s")
            raise failure

    def _send(self, request: Request, options: Mapping[str, Any], closing: ExitStack) -> Reply:
        method, headers = "GET" if request.payload is None else "POST", {**HEADERS, **request.headers}
        prepared = requests.Request(method, request.url, headers, json=request.payload, cookies=self._cookies).prepare()
        adapter = _Adapter()
        closing.callback(adapter.close)
        response = closing.enter_context(adapter.send(prepared, timeout=self._limits.silence_s, **options))
        extract_cookies_to_jar(self._cookies, prepared, response.raw)
        following = response.links.get("next", {}).get("url")
        return Reply(
            request.url,
            response.status_code,
            {name.lower(): value for name, value in response.headers.items()},
            b"" if response.is_redirect else self._body(response),
            urljoin(request.url, following) if following else None,
        )

    def _body(self, response: requests.Response) -> bytes:
        too_large = SourceError(f"the reply is too large: the limit is {self._limits.size / MEGABYTE:g} MB")
        if (response.raw.length_remaining or 0) > self._limits.size:
            raise too_large
        body = bytearray()
        for chunk in response.raw.stream(CHUNK, decode_content=True):
            body += chunk
            if len(body) > self._limits.size:
                raise too_large
        return bytes(body)

    def _explained(self, error: BaseException) -> SourceError:
        causes = [error]
        while cause := causes[-1].__cause__ or causes[-1].__context__:
            causes.append(cause)
        if any(isinstance(cause, TimeoutError) for cause in causes):
            return SourceError(f"timed out: the server was silent for {self._limits.silence_s:g} s")
        if isinstance(error, requests.exceptions.SSLError):
            return SourceError("no secure connection: the server's certificate or its TLS was not accepted")
        if isinstance(error, requests.exceptions.ProxyError):
            return DroppedError("the proxy could not be reached, or refused")
        if isinstance(error, ValueError):
            return SourceError("the address or its token holds characters that cannot be sent")
        if isinstance(error, requests.ConnectionError):
            return DroppedError("the server could not be reached, or hung up")
        return DroppedError("the reply was cut short or garbled")


def _environment(url: str, route: Route) -> dict[str, Any]:
    """The user's certificates and proxy. A host on their own network is reached directly."""
    with requests.Session() as session:
        options: dict[str, Any] = dict(session.merge_environment_settings(url, {}, True, True, None))
    if route.private or not requests.utils.select_proxy(url, options["proxies"]):
        options["proxies"] = {}
    return options
