"""The client: what all threads share."""

from pathlib import Path

from letout.core.errors import SourceError
from letout.scrapers.web.addresses import Network
from letout.scrapers.web.cache import ReplyCache
from letout.scrapers.web.messages import Limits
from letout.scrapers.web.pacing import Pacer
from letout.scrapers.web.robots import Robots
from letout.scrapers.web.visit import Visit


class Client:
    """A polite HTTP client. Share one between threads, so that they keep to each host's rate together."""

    def __init__(self, cache: Path | None = None, limits: Limits | None = None, network: Network | None = None) -> None:
        self.limits, self.network = limits or Limits(), network or Network()
        self.cache = ReplyCache(cache) if cache else None
        self.pacer = Pacer(self.limits.longest_wait_s)
        self.robots = Robots()

    def visit(self, url: str, token_env: str | None = None, obey_robots: bool = True) -> Visit:
        """Begin reading at a URL that the user gave, whose host alone may be private."""
        return Visit(self, url, token_env, obey_robots)

    def post(self, url: str, payload: object) -> None:
        """Send JSON to a webhook. Its whole address is a secret, so an error does not give it."""
        try:
            self.visit(url).post(payload)
        except SourceError as error:
            raise SourceError(f"the webhook: {error}") from None
