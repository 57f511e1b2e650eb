"""What people were saying while a hotspot with no known cause went on."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from letout.analysis.explain.results import Explanation, Hotspot
from letout.core.records import Post
from letout.nlp.cleaning import folded

# A crowd leaves hours after the start, and talks of it for a while.
BEFORE, AFTER = timedelta(hours=8), timedelta(hours=2)
SHOWN = 5


def with_posts(explanation: Explanation, posts: Sequence[Post]) -> Explanation:
    """`posts` are from the site's own sources."""
    site, ordered = explanation.site, sorted(posts, key=lambda post: post.created_at)
    names = [f" {name} " for name in map(folded, (site.name, *site.aliases)) if name]
    tags = [f" {name.replace(' ', '')} " for name in names]

    def chosen(hotspot: Hotspot) -> tuple[Post, ...]:
        """Those that name the place come first, then the nearest in time. A repeated text is shown once."""
        first, last = (
            bisect_left(ordered, moment, key=lambda post: post.created_at)
            for moment in (hotspot.start - BEFORE, hotspot.end + AFTER)
        )
        texts = {f" {folded(post.text) or post.text} ": post for post in reversed(ordered[first:last])}

        def remoteness(text: str) -> tuple[bool, timedelta, datetime]:
            then = texts[text].created_at
            apart = max(hotspot.start - then, then - hotspot.end, timedelta(0))
            return not any(name in text for name in (*names, *tags)), apart, then

        return tuple(texts[text] for text in sorted(texts, key=remoteness)[:SHOWN])

    hotspots = [replace(one, posts=chosen(one)) if one.lacks_cause else one for one in explanation.hotspots]
    return replace(explanation, hotspots=tuple(hotspots))
