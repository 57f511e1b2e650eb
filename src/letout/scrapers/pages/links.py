"""The links of a calendar that lead to more of it: next pages, events' own pages, and feeds."""

import re
from collections.abc import Iterable
from datetime import date
from urllib.parse import parse_qs, quote, urlsplit

from lxml import etree

from letout.core.records import Event
from letout.scrapers.pages.document import Document

_NEXT_WORDS = re.compile(
    r"\W*(?:(?:go to )?next(?: (?:page|month|week|events|shows|\d+))?|(?:load|show|view|see) more(?: events| shows)"
    r"|load more|more (?:events|shows)|later(?: events)?|suivante?|weiter|siguiente|volgende)\W*|[›»>→]",
    re.I,
)
_NEXT_CLASS = re.compile(r"(?:^|[\s_-])next(?:$|[\s_-])", re.I)
_NOT_A_PAGE_OF_THE_LIST = re.compile(r"carousel|slide|swiper|slick|gallery|disabled", re.I)
_FEED = re.compile(r"^webcals?:|\.ics(?:$|\?)|[?&](?:ical=1|format=ical)|/ical/?$", re.I)
_WHOLE_CALENDAR = re.compile(r"subscribe|feed|export events|all events|full (?:calendar|schedule)|season", re.I)
_EVENT_PATH = re.compile(
    r"/(?:events?|shows?|concerts?|gigs?|whats-on|performances?|productions?|e|tm-event)/(?:detail/)?([^/?]+)", re.I
)
_LISTING_SLUG = re.compile(
    r"categor\w+|tags?|page|list|month|week|day|today|calendar|past|archives?|feed|search|all|[\d-]{4,10}"
)
_MOST_FEEDS = 3


def same_site(one: str, other: str) -> bool:
    first, second = ((urlsplit(address).hostname or "").removeprefix("www.") for address in (one, other))
    return first == second


def next_links(document: Document, chosen: Iterable[etree._Element] | None) -> list[str]:
    if chosen is None:
        links = list(filter(_leads_on, document.tree.iter("a", "link")))
    else:
        links = [link for element in chosen for link in element.iter("a", "link")]
    return _own(document, (document.absolute(link.get("href")) for link in links))[:1]


def _leads_on(link: etree._Element) -> bool:
    parent = link.getparent()
    classes = f"{link.get('class', '')} {parent.get('class', '') if parent is not None else ''}"
    if _NOT_A_PAGE_OF_THE_LIST.search(classes):
        return False
    if "next" in link.get("rel", "").lower().split() or _NEXT_CLASS.search(classes):
        return True
    words = " ".join("".join(link.itertext()).split()) if len(link) < 4 else ""
    return any(
        len(label) < 40 and _NEXT_WORDS.fullmatch(label)
        for label in (words, link.get("aria-label", ""), link.get("title", ""))
    )


def detail_links(document: Document, events: list[Event], today: date) -> list[str]:
    """The pages of coming events that lack a time or, on a page with no dates at all, links that look like events'."""
    if events:
        lacking = [event for event in events if not event.has_time and (event.end or event.start).date() >= today]
        return _own(document, (event.url for event in sorted(lacking, key=lambda event: event.start)))
    addresses = _own(document, (document.absolute(link.element.get("href")) for link in document.links))
    paths = ((address, _EVENT_PATH.search(urlsplit(address).path)) for address in addresses)
    return [
        address
        for address, path in paths
        if path and not _LISTING_SLUG.fullmatch(path[1]) and not _FEED.search(address)
    ]


def feeds(document: Document) -> list[str]:
    """Feeds of the whole calendar. An "add to calendar" link under each event is not one."""
    advertised: list[str] = []
    linked: list[str] = []
    for link in document.tree.iter("a", "link"):
        href = link.get("href", "").strip()
        if link.get("type", "").lower() == "text/calendar" and link.tag == "link":
            advertised.append(href)
        elif _FEED.search(href) and "cid=" not in href:
            is_whole = href.lower().startswith("webcal") or _WHOLE_CALENDAR.search("".join(link.itertext()))
            (advertised if is_whole else linked).append(href)
    for frame in document.tree.iter("iframe"):
        address = urlsplit(document.absolute(frame.get("src")) or "")
        if address.hostname in ("calendar.google.com", "www.google.com") and address.path.startswith("/calendar"):
            calendars = parse_qs(address.query).get("src", [])
            advertised += (
                f"https://calendar.google.com/calendar/ical/{quote(name, safe='')}/public/basic.ics"
                for name in calendars
                if "@" in name and "#" not in name
            )
    found = list(dict.fromkeys(filter(None, map(document.absolute, advertised or linked))))
    return found if len(found) <= (_MOST_FEEDS if advertised else 1) else []


def _own(document: Document, addresses: Iterable[str | None]) -> list[str]:
    here = document.absolute(document.url)
    return [
        address
        for address in dict.fromkeys(addresses)
        if here and address and address != here and same_site(address, here)
    ]
