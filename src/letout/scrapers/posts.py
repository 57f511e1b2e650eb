"""New posts from Mastodon, Bluesky and saved files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

from letout.core.errors import SourceError
from letout.core.records import Post
from letout.core.settings.base import is_url
from letout.core.settings.sources import Source
from letout.readers.posts import distinct_posts, posts_in, read_posts
from letout.readers.raw import decoded
from letout.readers.records import MISSHAPEN, Record, records_in
from letout.scrapers.documents import naming, parsed_json, query_of, with_query
from letout.scrapers.web import Client, Visit

AUTHOR_FEED = "/xrpc/app.bsky.feed.getAuthorFeed"
BLUESKY_API = "https://public.api.bsky.app"
MASTODON_PAGE, BLUESKY_PAGE = "40", "100"
CLOSED_HOSTS = re.compile(r"(?:^|\.)(?:x|twitter|reddit|facebook|instagram|threads|tiktok)\.com$")

Pages = Iterator[tuple[list[Record], bool]]  # each page's items, and whether another follows


@dataclass(frozen=True)
class Timeline:
    posts: list[Post]
    partial: bool = False  # max_pages ran out before the posts that were already known


def fetch_posts(
    source: Source, zone: ZoneInfo, client: Client | None = None, since: datetime | None = None
) -> Timeline:
    """A timeline's posts from `since` on, or all the posts of a file."""
    with naming(source.url) as name:
        if not is_url(source.url):
            return Timeline([replace(post, source=name) for post in read_posts(Path(source.url), zone)])
        visit = (client or Client()).visit(source.url, source.token_env, source.obey_robots)
        if pages := _pages(visit):
            found = _newest(pages, zone, since, source.max_pages)
        else:
            records = records_in(decoded(visit.secrets.struck_bytes(visit.get(visit.home.url).body)), name)
            found = Timeline([post for where, record in records for post in posts_in(record, zone, where)])
        struck = visit.secrets.struck
        posts = (replace(p, text=struck(p.text), url=p.url and struck(p.url), source=name) for p in found.posts)
        return Timeline(distinct_posts(posts), found.partial)


def _newest(pages: Pages, zone: ZoneInfo, since: datetime | None, max_pages: int) -> Timeline:
    posts: list[Post] = []
    try:
        for number, (items, more) in enumerate(pages, 1):
            found = [(item, post) for item in items for post in posts_in(item, zone, f"page {number}")]
            posts += [post for _, post in found if since is None or post.created_at >= since]
            # Reposts and pinned posts are older than their place in the timeline.
            in_order = [post for item, post in found if not any(map(item.get, ("reason", "reblog", "pinned")))]
            if not (items and more) or (since and in_order and in_order[-1].created_at <= since):
                break
            if number == max_pages:
                return Timeline(posts, partial=since is not None)
    except MISSHAPEN:
        raise SourceError("the reply is not a Mastodon or Bluesky timeline") from None
    return Timeline(posts)


def _pages(visit: Visit) -> Pages | None:
    """The timeline at an address, as a browser shows it or as its API has it."""
    home, path = visit.home, urlsplit(visit.home.url).path.rstrip("/")
    if CLOSED_HOSTS.search(home.host):
        raise SourceError("this service does not let programs read it freely: name a file of saved posts instead")
    if path.endswith(AUTHOR_FEED):
        return _bluesky(visit, home.url)
    if home.host == "bsky.app":
        if not (profile := re.fullmatch(r"/profile/([^/]+)", path)):
            raise SourceError("on Bluesky only accounts are followed: write https://bsky.app/profile/HANDLE")
        return _bluesky(visit, with_query(BLUESKY_API + AUTHOR_FEED, {"actor": unquote(profile[1])}))
    if re.search(r"/api/v1/(?:timelines/tag/[^/]+|accounts/[^/]+/statuses)$", path):
        return _mastodon(visit, home.url)
    if tag := re.fullmatch(r"/tags/([^/.]+)", path):
        return _mastodon(visit, f"{home.origin}/api/v1/timelines/tag/{tag[1]}")
    if account := re.fullmatch(r"/(?:@|users/)([^/]+)", path):
        return _mastodon_account(visit, unquote(account[1]))
    return None


def _mastodon_account(visit: Visit, handle: str) -> Pages:
    accounts = f"{visit.home.origin}/api/v1/accounts"
    account = parsed_json(visit.call(with_query(f"{accounts}/lookup", {"acct": handle})).body)
    yield from _mastodon(visit, f"{accounts}/{account['id']}/statuses")


def _mastodon(visit: Visit, first: str) -> Pages:
    url: str | None = with_query(first, {"limit": MASTODON_PAGE, **query_of(first)})
    seen = set()
    while url and url not in seen:
        seen.add(url)
        reply = visit.call(url)
        url = reply.next_url
        yield parsed_json(reply.body), url is not None


def _bluesky(visit: Visit, url: str) -> Pages:
    query, seen = {"limit": BLUESKY_PAGE, **query_of(url)}, set()
    while query.get("cursor") not in seen:
        seen.add(query.get("cursor"))
        reply = parsed_json(visit.call(with_query(url, query)).body)
        query["cursor"] = reply.get("cursor") or ""
        yield reply["feed"], bool(query["cursor"])
