"""How often each host is asked, across all threads."""

import math
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from letout.core.errors import SourceError
from letout.scrapers.web.messages import Reply


@dataclass
class _Host:
    turn: threading.Lock = field(default_factory=threading.Lock)
    last_asked: float = -math.inf
    resting_until: float = -math.inf


class Pacer:
    def __init__(self, longest_wait_s: float) -> None:
        self._longest_wait_s = longest_wait_s
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._lock = threading.Lock()

    def wait(self, name: str, interval_s: float) -> None:
        with self._lock:
            host = self._hosts[name]
        with host.turn:
            while (left := max(host.last_asked + interval_s, host.resting_until) - time.monotonic()) > 0:
                if left > self._longest_wait_s:
                    raise SourceError(f"the server asks to be left alone for {left:,.0f} s: try again later")
                time.sleep(left)
            host.last_asked = time.monotonic()

    def rest(self, name: str, seconds: float) -> None:
        with self._lock:
            host = self._hosts[name]
            host.resting_until = max(host.resting_until, time.monotonic() + seconds)


def rest_asked(reply: Reply) -> float | None:
    """The seconds that a reply asks us to wait, by Retry-After or by Mastodon's rate-limit headers."""
    asked = reply.headers.get("retry-after", "").strip() if reply.status in (429, 503) else ""
    with suppress(ValueError, OverflowError):
        if asked:
            return float(asked) if asked[0].isdigit() else _seconds_until(parsedate_to_datetime(asked))
        if reply.headers.get("x-ratelimit-remaining") == "0":
            return _seconds_until(datetime.fromisoformat(reply.headers.get("x-ratelimit-reset", "")))
    return None


def _seconds_until(moment: datetime) -> float:
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
