from datetime import UTC, datetime, timedelta

import pytest
from support.pages import ZONE
from support.server import Answer, serving
from support.sources import client, unknown

from letout.core.errors import SourceError
from letout.core.settings.sources import Source
from letout.scrapers.posts import AUTHOR_FEED, fetch_posts

TAG = "/api/v1/timelines/tag/hall"


def hour(number):
    return datetime(2026, 4, 1, tzinfo=UTC) + timedelta(hours=number)


def toot(number, **more):
    account = {"acct": "hall", "note": "A profile"}
    return {"id": str(number), "created_at": str(hour(number)), "content": "<p>Hi</p>", "account": account, **more}


def skeet(number, **more):
    record = {"text": "Hi", "createdAt": str(hour(number))}
    return {"post": {"uri": f"at://hall/{number}", "author": {"handle": "hall"}, "record": record}, **more}


def timeline(request):
    """Nine posts, newest first, in short pages. As in Mastodon, only an empty page says that it is the last."""
    numbers = range(int(request.query.get("max_id", 10)) - 1, 0, -1)[:3]
    link = {"Link": f'<{request.path}?max_id={numbers[-1]}>; rel="next"'} if numbers else {}
    return Answer([*map(toot, numbers)], headers=link)


def read(url, since=None, using=None, **options):
    return fetch_posts(Source(url=str(url), **options), ZONE, using or client(), since)


def numbers(found):
    return [int(post.id.rpartition("/")[2]) for post in found.posts]


@pytest.mark.parametrize("path", ["/tags/hall", TAG, "/@hall"])
def test_when_a_mastodon_address_is_given_then_its_pages_are_read_to_the_empty_one(path):
    routes = {TAG: timeline, "/api/v1/accounts/lookup": {"id": "7"}, "/api/v1/accounts/7/statuses": timeline}
    with serving(routes) as server:
        found = read(server.url(path))
    assert numbers(found) == list(range(9, 0, -1))
    assert "A profile" not in repr(found)


def test_when_older_posts_are_known_then_only_new_ones_are_fetched():
    with serving({TAG: timeline}) as server:
        assert numbers(read(server.url(TAG), since=hour(5))) == [9, 8, 7, 6, 5]
    assert len(server.requests) == 2


def test_when_the_budget_ends_before_the_known_posts_then_the_newest_are_kept():
    with serving({TAG: timeline}) as server:
        assert numbers(read(server.url(TAG), since=hour(1), max_pages=1)) == [9, 8, 7]


def test_when_bluesky_mixes_in_an_old_repost_then_paging_goes_on():
    pages = [{"feed": [skeet(9), skeet(1, reason={"by": "hall"})], "cursor": "c"}, {"feed": [skeet(8), skeet(2)]}]
    with serving({AUTHOR_FEED: pages}) as server:
        assert numbers(read(server.url(f"{AUTHOR_FEED}?actor=hall"), since=hour(5))) == [9, 8]
    assert server.requests[1].query == {"actor": "hall", "limit": "100", "cursor": "c"}


def test_when_a_cursor_never_advances_then_paging_stops():
    with serving({AUTHOR_FEED: {"feed": [skeet(9)], "cursor": "c"}}) as server:
        assert numbers(read(server.url(AUTHOR_FEED))) == [9]
    assert len(server.requests) == 2


@pytest.mark.parametrize("second", [Answer(status=500), "<html>", {"error": "no"}, [[1]]])
def test_when_a_later_page_fails_then_no_post_is_kept_so_that_no_gap_opens(second):
    with serving({TAG: [timeline, second]}) as server, pytest.raises(SourceError):
        read(server.url(TAG))


@pytest.mark.parametrize(
    ("url", "advice"), [("https://x.com/hall", "saved posts"), ("https://bsky.app/search?q=a", "only accounts")]
)
def test_when_a_service_cannot_be_followed_then_the_message_says_what_can(url, advice):
    with pytest.raises(SourceError, match=advice):
        read(url, using=client(resolve=unknown))


@pytest.mark.parametrize(
    ("name", "count", "first", "author"),
    [
        ("bluesky_getAuthorFeed_2024.json", 30, "2024-11-03 15:17:43", "user25"),
        ("mastodon_account_statuses.json", 5, "2026-08-01 13:52:55", "user0"),
        ("mastodon_search.json", 2, "2026-04-11 21:16:53", "user4"),
        ("mastodon_tag_timeline.json", 1, "2026-08-01 13:55:55", "user0"),
        ("reddit_new_2016.json", 100, "2016-03-01 08:37:38", "user38"),
        ("twitter_v1_tweets.json", 3, "2019-09-04 13:33:12", "user4"),
        ("twitter_v2_tweets.jsonl", 2, "2020-04-13 14:14:01", "user3"),
    ],
)
def test_when_a_recorded_reply_is_read_then_its_posts_are_plain_text(real_data, name, count, first, author):
    posts = read(real_data / "api" / name).posts
    assert (len(posts), str(posts[0].created_at.astimezone(UTC))[:19], posts[0].author) == (count, first, author)
    assert all(post.url and "</" not in post.text and "&amp;" not in post.text for post in posts)
