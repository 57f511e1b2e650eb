"""The title, venue, link, status and description of a card."""

import re
from collections import Counter
from dataclasses import replace

from letout.core.records import Event, Status
from letout.nlp.status import bare_title, listing_status, stated_status
from letout.scrapers.pages.cards import Card
from letout.scrapers.pages.document import Document, starting_in
from letout.scrapers.pages.listings import MAX_DESCRIPTION, alike
from letout.scrapers.pages.names import STRONG, Name, Names
from letout.scrapers.pages.nodes import HEADINGS
from letout.scrapers.pages.vocabulary import is_furniture, is_no_event

_VENUE_HINT = re.compile(r"\b(?:venue|location|column (?:where|place|room|stage|ground))\b")
_NOT_ITS_NAME = re.compile(r"\b(?:address|street|city|map|icon|label)\b")
_VENUE_LABEL = re.compile(r"(?im)(?:^|\| )(?:venue|location|where|place)(?::\s|\n)([^\n|]{3,80})")
_VERSUS = re.compile(r"(?im)^(?:vs?\.?|versus|at|@)$")
_NOT_THE_EVENTS_PAGE = re.compile(
    r"\.(?:ics|jpe?g|png|pdf)\b|\bical|calendar/(?:render|event)|share|/maps|intent/|/(?:category|tag|venue)/", re.I
)
_OF_A_LIST = re.compile(r"\b(?:events|shows|concerts|gigs|calendar|schedule|fixtures|what.s on|welcome)\b", re.I)
_BADGE_LENGTH = 60


def titles_of(document: Document, names: Names, cards: list[Card], subject: Name | None) -> list[Name | None]:
    """The titles of one list. A card takes its title from where most of the others have theirs."""
    titles = [
        (card.alone and _nearest_title(names, card, subject)) or names.best(card.start, card.end) for card in cards
    ]
    shapes = Counter(title.node.shape for title in titles if title and title.score >= STRONG)
    usual = next((shape for shape, count in shapes.items() if count > 1 and count * 2 > len(cards)), None)
    for index, (card, title) in enumerate(zip(cards, titles, strict=True)):
        if usual and not card.alone and (title is None or title.node.shape != usual):
            alike_placed = (name for name in names.within(card.start, card.end) if name.node.shape == usual)
            title = next((name for name in alike_placed if not is_no_event(name.text)), title)
        if title and not any(node.tag in HEADINGS for node in title.node.lineage(3)):
            title = _matchup(document, names, card) or title
        titles[index] = title
    return titles


def page_subject(document: Document, names: Names) -> Name | None:
    """The main heading of a page that is about one thing, known by being in the page's title too."""
    titles = [document.first("//meta[@property='og:title']/@content"), document.first("//title/text()")]
    site = document.first("//meta[@property='og:site_name']/@content")
    for heading in document.headings:
        name = names.best(heading.start, heading.end) if heading.tag == "h1" else None
        is_the_site = name and site and alike(name.text, site) and len(name.text) <= len(site)
        if (
            name
            and not is_the_site
            and not _OF_A_LIST.search(name.text)
            and any(alike(name.text, re.split(r" [|–—-] ", title)[0]) for title in titles)
        ):
            return name
    return None


def _nearest_title(names: Names, card: Card, subject: Name | None) -> Name | None:
    """For a listing with no neighbours: the heading beside its date, or else the page's own."""
    date = card.mentions[0]
    above = names.best(max(card.start, date.start - 150), date.end + 1)
    if above and above.score >= STRONG:
        return above
    below = next((n for n in names.within(date.end, min(card.end, date.end + 60)) if n.score >= STRONG), None)
    if below and (subject is None or below.node.tag == "a" or below is subject):
        return below
    return subject


def _matchup(document: Document, names: Names, card: Card) -> Name | None:
    """Joins two teams that stand either side of a "vs"."""
    versus = _VERSUS.search(document.text, card.start, card.end)
    after = [n for n in names.within(versus.end(), min(card.end, versus.end() + 3)) if n.score > -1] if versus else []
    if not versus or not after:
        return None
    before = [name for name in names.within(card.start, versus.start()) if name.end == versus.start() - 1]
    is_pair = (
        before
        and (before[0].node.tag == after[0].node.tag)
        and (versus[0][0] in "vV" or before[0].node.shape == after[0].node.shape)
    )
    if not is_pair and versus[0][0] not in "vV" and names.best(card.start, card.end) is not after[0]:
        return None
    return replace(after[0], text=f"{before[0].text if is_pair else ''} {versus[0].lower()} {after[0].text}".strip())


def described(document: Document, card: Card, title: Name, event: Event) -> Event:
    """The event with all that its card says besides the time."""
    text = document.text[card.start : min(card.end, card.start + 4 * MAX_DESCRIPTION)]
    lines = [
        line for line in dict.fromkeys(text.split("\n")) if line and title.text not in line[: len(title.text) + 40]
    ]
    venue = _venue(document, card, title)
    dated = {document.text[slice(*document.line_at(m.start))][: _BADGE_LENGTH + 1] for m in card.mentions[:20]}
    description = "\n".join(line for line in lines if line != venue and line not in dated and not is_furniture(line))
    heading = document.text[slice(*document.line_at(title.start))][:300]
    return replace(
        event,
        title=bare_title(title.text),
        venue=venue,
        url=_link(document, card, title),
        status=status_of(heading, description, lines),
        description=description[:MAX_DESCRIPTION],
    )


def status_of(title: str, description: str, badges: list[str]) -> Status:
    """The status in a title, at the head of a description, or in a short line that holds little else."""
    notices = [listing_status(title, description)]
    for badge in badges:
        notice = stated_status(badge) if len(badge) <= _BADGE_LENGTH else None
        if notice and (is_furniture(badge[: notice.start]) or (notice.end == len(badge) and notice.words[0].isupper())):
            notices.append(notice)
    stated = {notice.status for notice in notices if notice}
    precedence: tuple[Status, ...] = ("cancelled", "postponed", "moved", "sold_out")
    return next((status for status in precedence if status in stated), "scheduled")


def _venue(document: Document, card: Card, title: Name) -> str | None:
    for node in starting_in(document.nodes, card.start, card.end):
        if (
            _VENUE_HINT.search(node.hints)
            and not _NOT_ITS_NAME.search(node.hints)
            and not node.start <= title.start < node.end
        ):
            named = next((child for child in node.children if re.search(r"\b(?:title|name)\b", child.hints)), node)
            for line in document.text[named.start : named.end].split("\n")[:2]:
                venue = re.sub(r"(?i)^(?:at |@ ?|(?:venue|location):? )|\(map\)$", "", line).strip(" ,|-")
                if 2 < len(venue) <= 80 and not is_furniture(venue):
                    return venue
    labelled = _VENUE_LABEL.search(document.text, card.start, card.end)
    return labelled[1].strip() if labelled and not is_furniture(labelled[1]) else None


def _link(document: Document, card: Card, title: Name) -> str | None:
    around = [node for node in title.node.lineage() if node.tag == "a"]
    if title.node.tag == "h1" and card.alone and not around:
        return document.absolute(document.url)
    inside = [*starting_in(document.links, title.start, title.end), *starting_in(document.links, card.start, card.end)]
    addresses = (document.absolute(node.element.get("href")) for node in (*around, *inside[:20]))
    return next((address for address in addresses if address and not _NOT_THE_EVENTS_PAGE.search(address)), None)
