"""The reading of one source: redirects, retries, robots.txt and conditional requests."""

import re
from base64 import b64encode
from contextlib import suppress
from dataclasses import replace
from http.client import responses
from string import punctuation
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

from letout.core.errors import SourceError
from letout.scrapers.secrets import Secrets, from_environment
from letout.scrapers.web.addresses import Guard
from letout.scrapers.web.cache import conditions
from letout.scrapers.web.messages import DroppedError, Reply, Request
from letout.scrapers.web.pacing import rest_asked

if TYPE_CHECKING:
    from letout.scrapers.web.client import Client

PORTS = {"http": 80, "https": 443}
REDIRECTS = (301, 302, 303, 307, 308)
PASSING_FAILURES = (408, 429, 500, 502, 503, 504)
# After any other failure a post may have arrived, and must not be sent twice.
NOT_RECEIVED = (429, 503)
ADVICE = {401: "check the key or token", 403: "it refuses this reader or its key", 404: "check the address"}
_REASON = re.compile(rb'"(?:reason|detail|faultstring|message|error)" *: *"([ !#-\[\]-~]{1,200})"')


class Address(NamedTuple):
    url: str  # without a user name and password
    origin: str
    host: str
    user: str | None


class Visit:
    """For one thread. Its errors never quote a URL: the caller knows the source's name."""

    def __init__(self, client: "Client", url: str, token_env: str | None, obey_robots: bool) -> None:
        from letout.scrapers.web.transport import Transport

        self._client, self._obey_robots = client, obey_robots
        self.secrets = Secrets()
        self.home = _address(self.secrets.filled(url))
        self._guard = Guard(self.home.host, client.network)
        self._transport = Transport(client.limits)
        self._login: dict[str, str] = {}
        if token_env:
            self._login["Authorization"] = f"Bearer {self.secrets.add(from_environment(token_env))}"
        elif self.home.user:
            self._login["Authorization"] = f"Basic {self.secrets.add(b64encode(self.home.user.encode()).decode())}"

    def get(self, url: str) -> Reply:
        """A page or file, if robots.txt allows it, and from the cache if it has not changed."""
        return self._successful(self._followed(url, robots=self._obey_robots, cached=True))

    def call(self, url: str) -> Reply:
        """A reply from a documented API, which its own terms govern and robots.txt does not."""
        reply = self._successful(self._followed(url))
        return replace(reply, body=self.secrets.struck_bytes(reply.body))

    def post(self, payload: object) -> None:
        self._successful(self._attempted(self.home, Request(self.home.url, self._login, payload)))

    def _followed(self, url: str, robots: bool = False, cached: bool = False) -> Reply:
        for _ in range(self._client.limits.redirects + 1):
            address = _address(url)
            self._guard.route(address.host)
            delay_s = self._client.robots.delay_for(address.url, address.origin, self._followed) if robots else 0
            reply = self._fetched(address, delay_s, cached)
            if reply.status not in REDIRECTS or "location" not in reply.headers:
                return reply
            with suppress(ValueError):
                # Headers are read as Latin-1, so this gives back the bytes that the server meant.
                url = urljoin(address.url, quote(reply.headers["location"], punctuation, "latin-1"))
        raise SourceError(f"too many redirects: it loops, or has over {self._client.limits.redirects}")

    def _fetched(self, address: Address, delay_s: float, cached: bool) -> Reply:
        cache = self._client.cache if cached else None
        kept = cache.recall(address.url) if cache else None
        headers = conditions(kept) if kept else {}
        if address.origin in (self.home.origin, self.home.origin.replace("http:", "https:")):
            headers |= self._login
        reply = self._attempted(address, Request(address.url, headers), delay_s)
        if kept and reply.status == 304:
            return kept
        if cache and reply.status == 200 and not reply.next_url and self.secrets.struck_bytes(reply.body) == reply.body:
            cache.keep(reply)
        return reply

    def _attempted(self, address: Address, request: Request, delay_s: float = 0) -> Reply:
        limits, pacer, route = self._client.limits, self._client.pacer, self._guard.route(address.host)
        # Ports on the user's own machine are separate services.
        server = address.origin if route.private else address.host
        interval_s = max(limits.private_interval_s if route.private else limits.interval_s, delay_s)
        retried = PASSING_FAILURES if request.payload is None else NOT_RECEIVED
        attempt = 0
        while True:
            attempt += 1
            pacer.wait(server, interval_s)
            asked = None
            try:
                reply = self._transport.exchange(request, route)
            except DroppedError:
                if attempt == limits.attempts or request.payload is not None:
                    raise
            else:
                asked = rest_asked(reply)
                pacer.rest(server, asked or 0)
                if attempt == limits.attempts or reply.status not in retried or (asked or 0) > limits.longest_wait_s:
                    return reply
            if asked is None:
                pacer.rest(server, limits.backoff_s * 2 ** (attempt - 1))

    def _successful(self, reply: Reply) -> Reply:
        if 200 <= reply.status < 300:
            return reply
        problem = f"the server answered {reply.status} {responses.get(reply.status, '')}".strip()
        if "json" in reply.headers.get("content-type", "") and (reason := _REASON.search(reply.body)):
            problem += f' ("{self.secrets.struck(reason[1].decode())}")'
        asked = rest_asked(reply)
        advice = f"it asks to be left alone for {asked:,.0f} s" if asked else ADVICE.get(reply.status)
        raise SourceError(f"{problem}: {advice}" if advice else problem)


def _address(url: str) -> Address:
    url = re.sub(r"^webcals?:", "https:", url.strip(), flags=re.I)
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme not in PORTS:
            raise SourceError("only http, https and webcal addresses are read")
        # Rebuilt from plain characters, so that no other parser can see another host in it.
        host = (parts.hostname or "").encode("idna").decode()
        if re.fullmatch(r"[\w.:-]+", host):
            port = "" if parts.port in (None, PORTS[parts.scheme]) else f":{parts.port}"
            server = (f"[{host}]" if ":" in host else host) + port
            user = unquote(f"{parts.username}:{parts.password or ''}") if parts.username else None
            return Address(
                parts._replace(netloc=server, fragment="").geturl(), f"{parts.scheme}://{server}", host, user
            )
    raise SourceError("the address is not a valid URL")
