"""What every source shares: its name in errors, its URL's query, and replies in JSON."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from letout.core.errors import InputError, SourceError
from letout.core.settings.base import is_url
from letout.readers.raw import decoded
from letout.scrapers.secrets import source_name

MOST_OBJECTS = 1_000_000


@contextmanager
def naming(location: str) -> Iterator[str]:
    """Yield the source's name and put it in errors. What a server sends is never the user's bad input."""
    name = source_name(location)
    try:
        yield name
    except (SourceError, InputError) as error:
        message = str(error) if str(error).startswith(name) else f"{name}: {error}"
        raise (SourceError if is_url(location) else type(error))(message) from None


def parsed_json(body: bytes) -> Any:
    if body.count(b"{") + body.count(b"[") > MOST_OBJECTS:
        raise SourceError(f"the JSON is over the limit of {MOST_OBJECTS:,} objects and lists")
    try:
        return json.loads(decoded(body))
    except RecursionError:
        raise SourceError("the JSON is nested too deep") from None
    except ValueError:
        raise SourceError("it is not valid JSON, or is cut short") from None


def query_of(url: str) -> dict[str, str]:
    """The parameters. The services take a repeated one as a list with commas."""
    query: dict[str, str] = {}
    for name, value in parse_qsl(urlsplit(url).query):
        query[name] = f"{query[name]},{value}" if name in query else value
    return query


def with_query(url: str, query: dict[str, str]) -> str:
    return urlsplit(url)._replace(query=urlencode(query, safe=":,*")).geturl()
