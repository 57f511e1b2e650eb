"""Saved posts: plain JSON Lines, and the forms of X, Reddit, Mastodon and Bluesky.

A repost counts as the post that it repeats, with that post's author and time.
"""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from hashlib import sha256
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from letout.core.clock import local_time
from letout.core.errors import InputError
from letout.core.records import Post
from letout.readers.records import MISSHAPEN, Record, read_records

LONGEST_TEXT = 40_000
TEXT_NAMES = ("full_text", "text", "content", "body", "message")
TIME_NAMES = ("created_at", "createdat", "created_utc", "timestamp", "time", "date")
# Where each platform's reply, or a recording of one, holds its posts.
CONTAINERS = ("feed", "statuses", "posts", "tweets", "children", "data", "tweet", "post", "body")
DEEPEST = 8

_MARKUP = re.compile(r"(<br ?/?>|</p>)|<[^<>]*>")
_UNPAIRED = re.compile("[\ud800-\udfff\0]")


def read_posts(path: Path, zone: ZoneInfo) -> list[Post]:
    return distinct_posts(post for where, record in read_records(path) for post in posts_in(record, zone, where))


def distinct_posts(posts: Iterable[Post]) -> list[Post]:
    return list({(post.id, post.text): post for post in posts}.values())


def posts_in(record: Record, zone: ZoneInfo, where: str) -> list[Post]:
    """The posts in one object of a file or reply. A time without an offset is local."""
    try:
        return list(_posts(record, zone, {}, DEEPEST))
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except MISSHAPEN:
        raise InputError(f"{where}: is not a post. Give it id, created_at and text") from None


def _posts(given: Record, zone: ZoneInfo, handles: dict[str, str], depth: int) -> Iterator[Post]:
    if not depth:
        raise InputError(f"holds posts nested over {DEEPEST} deep. Write one post on each line")
    record = {re.sub(r"[ -]", "_", name.strip().lower()): value for name, value in given.items()}
    if original := record.get("retweeted_status") or record.get("reblog"):
        yield from _posts(original, zone, handles, depth - 1)
    elif "record" in record and "uri" in record:
        yield _bluesky(record, zone)
    elif "account" in record and "content" in record:
        yield from [_mastodon(record, zone)] if record.get("visibility") not in ("private", "direct") else ()
    elif "created_utc" in record and ("title" in record or "body" in record):
        yield _reddit(record, zone)
    elif any(isinstance(record.get(name), str) for name in TEXT_NAMES) or record.get("text", ...) is None:
        yield _plain_or_x(record, zone, handles)
    elif container := next((name for name in CONTAINERS if isinstance(record.get(name), dict | list)), None):
        handles = {user["id"]: user["username"] for user in record.get("includes", {}).get("users", ())}
        for inner in record[container] if isinstance(record[container], list) else [record[container]]:
            yield from _posts(inner, zone, handles, depth - 1)
    # Replies that hold no post: X's empty page, error and deletion notice.
    elif not (record.keys() & {"meta", "errors", "delete"}):
        raise InputError('has no "text". A post needs id, created_at and text')


def _plain_or_x(record: Record, zone: ZoneInfo, handles: dict[str, str]) -> Post:
    whole = record.get("extended_tweet") or record.get("note_tweet") or record
    text = _first(whole, TEXT_NAMES) or ""
    created_at = _moment(_first(record, TIME_NAMES), zone)
    identity = _first(record, ("id_str", "id"))
    if identity is None:
        identity = sha256(f"{created_at.timestamp()} {text}".encode(errors="replace")).hexdigest()[:16]
    author = _first(record, ("author", "user", "username", "handle")) or handles.get(record.get("author_id", ""))
    if isinstance(author, dict):
        author = _first(author, ("screen_name", "username", "handle"))
    url = _first(record, ("url", "link"))
    if record.keys() & {"id_str", "author_id", "edit_history_tweet_ids"}:
        text, url = html.unescape(text), f"https://x.com/{author or 'i'}/status/{identity}"
    return _post(identity, created_at, text, url, author)


def _mastodon(status: Record, zone: ZoneInfo) -> Post:
    # Servers reduce every post to paragraphs, line breaks, links and spans.
    text = html.unescape(_MARKUP.sub(lambda tag: "\n" if tag[1] else "", status["content"]))
    text = f"{status.get('spoiler_text') or ''}\n{text}".strip()
    return _post(status["id"], _moment(status["created_at"], zone), text, status.get("url"), status["account"]["acct"])


def _bluesky(post: Record, zone: ZoneInfo) -> Post:
    # The author's app writes createdAt, so it can lie in the future.
    created_at = min(_moment(stamp, zone) for stamp in (post["record"]["createdAt"], post.get("indexedat")) if stamp)
    handle = post["author"]["handle"]
    url = f"https://bsky.app/profile/{handle}/post/{post['uri'].rpartition('/')[2]}"
    return _post(post["uri"], created_at, post["record"].get("text", ""), url, handle)


def _reddit(thing: Record, zone: ZoneInfo) -> Post:
    parts = (thing.get(part) for part in ("title", "selftext", "body"))
    text = html.unescape("\n".join(part for part in parts if part and part not in ("[removed]", "[deleted]")))
    url = f"https://www.reddit.com{thing['permalink']}" if thing.get("permalink") else None
    return _post(thing["id"], _moment(thing["created_utc"], zone), text, url, thing.get("author"))


def _post(identity: object, created_at: datetime, text: str, url: object, author: object) -> Post:
    link = _storable(url) if isinstance(url, str) and url.startswith(("http://", "https://")) else None
    handle = _storable(str(author)).removeprefix("@") if author else None
    return Post(_storable(str(identity)), created_at, _storable(text), link, handle)


def _storable(text: str) -> str:
    """An export that cuts a post in the middle of an emoji leaves half of it, which nothing can encode."""
    return _UNPAIRED.sub("", text[:LONGEST_TEXT])


def _first(record: Record, names: Iterable[str]) -> Any:
    return next((record[name] for name in names if record.get(name) not in (None, "")), None)


def _moment(stamp: object, zone: ZoneInfo) -> datetime:
    if stamp is None:
        raise InputError('has no "created_at". Add when it was posted, such as 2016-03-03T19:00:00-05:00')
    text = str(stamp).strip()
    for parse in (_from_epoch, _from_iso, _from_x, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            if 1970 <= moment.year < 2200:
                return local_time(moment, zone)
    raise InputError(f'"{text[:40]}" is not a time. Write created_at as 2016-03-03T19:00:00-05:00')


def _from_epoch(text: str) -> datetime:
    """Seconds or milliseconds since 1970. A smaller number is more likely a date, as in 20160303."""
    number = float(text)
    if not 1e8 < number < 1e13:
        raise ValueError(text)
    return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)


def _from_iso(text: str) -> datetime:
    return datetime.fromisoformat(text.upper().replace(" UTC", "Z").replace("/", "-"))


def _from_x(text: str) -> datetime:
    return datetime.strptime(text, "%a %b %d %H:%M:%S %z %Y")
