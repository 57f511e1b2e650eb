"""What venues and passers-by post about a simulated site, and Mastodon's form of it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from html import escape
from typing import Any

from letout.core.records import Post
from letout.simulation.calendars import clock_words
from letout.simulation.programme import Show
from letout.simulation.truth import SiteTruth

RECENT = timedelta(days=7)
PAGE_LIMIT = 40
CHATTER = (
    "Lovely morning for a walk by the river.",
    "Has anyone seen a blue umbrella? I left it on the tram.",
    "The new bakery on the corner makes a very good rye loaf.",
)


def posts_about(truth: SiteTruth, now: datetime) -> list[Post]:
    """The last week's posts, newest first. Ids grow with time, as Mastodon's do."""
    said = [saying for show in truth.shows for saying in _sayings(show)]
    said += [(now - timedelta(hours=31 * turn + 9), "simulated_neighbour", text) for turn, text in enumerate(CHATTER)]
    return [
        Post(str(int(moment.timestamp()) * 1000 + number), moment, text, author=author)
        for number, (moment, author, text) in enumerate(sorted(s for s in said if now - RECENT <= s[0] <= now))
    ][::-1]


def timeline_path(tag: str) -> str:
    return f"/api/v1/timelines/tag/{tag}"


def timeline_page(posts: Sequence[Post], query: dict[str, str]) -> list[Post]:
    after = max(int(query.get(name, 0)) for name in ("since_id", "min_id"))
    wanted = [post for post in posts if after < int(post.id) < int(query.get("max_id", 2**63))]
    limit = min(int(query.get("limit", 20)), PAGE_LIMIT)
    return wanted[-limit:] if "min_id" in query else wanted[:limit]


def status(post: Post, url: str) -> dict[str, Any]:
    return {
        "id": post.id,
        "created_at": f"{post.created_at.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z",
        "visibility": "public",
        "language": "en",
        "url": f"{url}/@{post.author}/{post.id}",
        "content": f"<p>{escape(post.text)}</p>",
        "spoiler_text": "",
        "reblog": None,
        "account": {"id": post.author, "username": post.author, "acct": post.author},
    }


def _sayings(show: Show) -> Iterator[tuple[datetime, str, str]]:
    event, venue = show.event, show.venue
    act, day = event.performers[0], f"{event.start:%A, %B} {event.start.day}"
    when = f"{day} at {clock_words(event.start)}"
    if show.cancelled:
        yield (
            show.cancelled,
            venue.account,
            f"{act} at {venue.name} on {day} has been cancelled. Refunds are automatic.",
        )
    elif not show.listed:
        yield show.announced, venue.account, f"Just announced: {act} live in concert at {venue.name} on {when}."
        for fan, text in enumerate(
            (f"Got tickets to see {act} at {venue.name} on {when}!", f"{act} play {venue.name} on {day}. Can't wait!"),
            1,
        ):
            yield show.announced + timedelta(hours=fan), f"simulated_fan_{fan}", text
    elif show.crowd > venue.crowd:
        yield event.start - timedelta(days=4), "simulated_fan_3", f"Going to see {act} at {venue.name} on {day}!"
