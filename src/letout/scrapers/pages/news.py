"""Tells a calendar from the other dated things on a site: news, reviews, notices and other venues' events."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise

from letout.core.records import Event
from letout.scrapers.pages.cards import Card
from letout.scrapers.pages.document import Document
from letout.scrapers.pages.nodes import by_start
from letout.scrapers.pages.vocabulary import TICKETS

_NEWS_HINT = re.compile(
    r"\b(?:news|blog|press|tweets?|comments?|reviews?|testimonials?|(?:recent|latest) (?:posts|entries))\b"
)
_EVENT_HINT = re.compile(
    r"\b(?:\w*events?\w*|shows|gigs?|concerts?|calendar|schedule|fixtures?"
    r"|performances?|tour|what ?s ?on|agenda|games?)\b"
)
_NEWS_HEADING = re.compile(
    r"(?:[\w']+ ){0,2}(?:news|blog|press(?: releases)?|posts|stories|articles|reviews|comments|hours|updates|archives)"
)
_ELSEWHERE_HEADING = re.compile(
    r"(?:related|similar|recommended) \w+|you (?:may|might)(?: also)? (?:like|enjoy|be interested)"
)
_BYLINE = re.compile(
    r"\b(?:posted (?:by|in|on)|\d+ comments?|min(?:ute)? read|continue reading"
    r"|read (?:the )?(?:full )?(?:article|story|post))\b",
    re.I,
)
_HEADINGS_BACK = 200


def is_calendar(document: Document, cards: Sequence[Card], events: Sequence[Event], today: date) -> bool:
    """Whether the cards of one list announce events."""
    texts = [document.text[card.start : card.end] for card in cards]
    is_timed = sum(event.has_time for event in events) * 3 >= len(events)
    # Posts have neither tickets nor an end.
    is_billed = _half(map(TICKETS.search, texts)) or all(event.has_time and event.end for event in events)
    is_ahead = any((event.end or event.start).date() > today for event in events)
    steps = [later.start < earlier.start for earlier, later in pairwise(events) if later.start != earlier.start]
    is_newest_first = bool(steps) and _half(steps)
    setting = "news" if _half(map(_BYLINE.search, texts)) else setting_of(document, cards[0])
    if setting == "news":
        return (
            is_ahead
            and not is_newest_first
            and ((is_timed and is_billed) or (len(cards) > 2 and (is_timed or is_billed)))
        )
    is_vouched_for = is_billed or setting == "events"
    if len(cards) == 1:
        return is_timed + is_ahead + is_vouched_for > 1
    return is_vouched_for or (is_ahead and is_timed) or (not is_newest_first and (is_ahead or is_timed))


def is_elsewhere(document: Document, card: Card) -> bool:
    """Whether a card stands under a heading such as "You may also like"."""
    return any(_ELSEWHERE_HEADING.match(heading) for heading in _headings_over(document, card, 12))


def setting_of(document: Document, card: Card) -> str | None:
    """What the nearest heading or class around a list calls it."""
    headings = _headings_over(document, card, _HEADINGS_BACK)
    if headings and _NEWS_HEADING.fullmatch(headings[0]) and not _EVENT_HINT.search(headings[0]):
        return "news"
    mention = card.mentions[0]
    names = [
        node.hints for node in document.owner(mention.start, mention.end).lineage() if node.tag not in ("body", "html")
    ]
    for words in (*names, *headings, document.first("//title/text()").lower()):
        if _EVENT_HINT.search(words):
            return "events"
        if _NEWS_HINT.search(words):
            return "news"
    return None


def _headings_over(document: Document, card: Card, most: int) -> list[str]:
    """The headings of the sections that hold a card, nearest first."""
    position = card.mentions[0].start if card.alone else card.start - 1
    index = bisect_right(document.headings, position, key=by_start)
    found, level = [], "h7"
    for heading in reversed(document.headings[max(0, index - most) : index]):
        holder = next((node for node in heading.lineage() if node.end > heading.end + 30), heading)
        if heading.tag < level and holder.end > card.mentions[0].start:
            found.append(document.words(heading).lower()[:80])
            level = heading.tag
    return found


def _half(truths: Iterable[object]) -> bool:
    counted = [bool(truth) for truth in truths]
    return sum(counted) * 2 >= len(counted)
