"""Posts, each with when it became known."""

from collections.abc import Sequence
from datetime import datetime

from letout.core.records import Post
from letout.store.database import reading, writing
from letout.store.sources import Ledger, note_reading, real_time, source_state


def record_posts(ledger: Ledger, source: str, posts: Sequence[Post], fingerprint: str | None = None) -> None:
    """A feed's posts are added to the earlier ones. A file's, which comes with a fingerprint, replace them."""
    # An archive, and a feed's backlog, were there to be read from the moment of each post.
    watched = fingerprint is None and source_state(ledger, source).read_at is not None
    rows = []
    for post in posts:
        created = post.created_at.timestamp()
        seen = max(created, ledger.now.timestamp()) if watched else created
        rows.append((ledger.site, source, post.id, created, seen, real_time(), post.text, post.url, post.author))
    with writing(ledger.store) as database:
        if fingerprint is not None:
            database.execute("DELETE FROM posts WHERE site = ? AND source = ?", (ledger.site, source))
        database.executemany("INSERT OR IGNORE INTO posts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        note_reading(database, ledger, source, fingerprint)


def stored_posts(ledger: Ledger, source: str, name: str) -> list[tuple[float, Post]]:
    """Each post, after the time from which it was known."""
    with reading(ledger.store) as database:
        rows = database.execute(
            f"SELECT max(created_at, {ledger.dated('seen')}), id, created_at, text, url, author FROM posts "
            "WHERE site = ? AND source = ? ORDER BY created_at, id",
            (ledger.site, source),
        )
        return [
            (seen, Post(post_id, ledger.moment(created), text, url, author, name))
            for seen, post_id, created, text, url, author in rows
        ]


def newest_post(ledger: Ledger, source: str) -> datetime | None:
    with reading(ledger.store) as database:
        query = "SELECT max(created_at) FROM posts WHERE site = ? AND source = ? AND created_at <= ?"
        (created,) = database.execute(query, (ledger.site, source, ledger.now.timestamp())).fetchone()
    return None if created is None else ledger.moment(created)
