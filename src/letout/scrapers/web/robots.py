"""What each site's robots.txt allows, asked once for all threads."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from letout.core.errors import SourceError
from letout.scrapers.web.messages import Reply

AGENT = "letout"
LIFE_S = 3600
# RFC 9309 lets a crawler stop reading here.
LONGEST = 512_000


class ForbiddenError(SourceError):
    """The site asks programs not to read the address."""


class Robots:
    def __init__(self) -> None:
        self._rules: dict[str, tuple[float, Any]] = {}
        self._turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._lock = threading.Lock()

    def delay_for(self, url: str, origin: str, fetch: Callable[[str], Reply]) -> float:
        """The site's Crawl-delay, if it allows the URL at all."""
        with self._lock:
            turn = self._turns[origin]
        with turn:
            if origin not in self._rules or self._rules[origin][0] < time.monotonic():
                self._rules[origin] = time.monotonic() + LIFE_S, _rules_in(fetch(f"{origin}/robots.txt"))
            rules = self._rules[origin][1]
        if not rules.can_fetch(url, AGENT):
            raise ForbiddenError("robots.txt forbids reading it. If the site's owner agrees, set obey_robots = false")
        return float(rules.crawl_delay(AGENT) or 0)


def _rules_in(reply: Reply) -> Any:
    """By RFC 9309, a missing file allows everything and a failing server nothing."""
    from protego import Protego

    if reply.status >= 500 or reply.status == 429:
        raise SourceError(f"the server answered {reply.status} for robots.txt, so nothing on it may be read for now")
    return Protego.parse(reply.body[:LONGEST].decode("utf-8-sig", errors="replace") if reply.status == 200 else "")
