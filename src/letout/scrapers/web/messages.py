"""Requests, replies, and the limits that they keep to."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from letout.core.errors import SourceError

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Limits:
    silence_s: float = 15  # to connect, and between two bytes
    total_s: float = 60  # for one reply, however steadily it drips
    size: int = 25 * MEGABYTE  # after decompression
    attempts: int = 3
    backoff_s: float = 1  # before the second attempt, and doubled for each further one
    longest_wait_s: float = 60  # that Retry-After or Crawl-delay may ask for
    redirects: int = 8
    interval_s: float = 1  # between two requests to a public host
    private_interval_s: float = 0.02  # and to one on the user's own network


@dataclass(frozen=True)
class Request:
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    payload: object = None  # posted as JSON


@dataclass(frozen=True)
class Reply:
    url: str = field(repr=False)  # after redirects
    status: int
    headers: Mapping[str, str] = field(repr=False)  # with names in lower case
    body: bytes = field(repr=False)
    next_url: str | None = field(default=None, repr=False)  # from the Link header


class DroppedError(SourceError):
    """The connection failed or broke off, which another attempt may mend."""
