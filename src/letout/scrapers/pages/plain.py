"""The general reader: events from what a page shows, with no markup and no selector to go by."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

from letout.core.records import Event
from letout.scrapers.pages.card_finder import CardFinder
from letout.scrapers.pages.cards import Card
from letout.scrapers.pages.dates import Mention
from letout.scrapers.pages.document import Document, starting_in
from letout.scrapers.pages.fields import described, page_subject, status_of, titles_of
from letout.scrapers.pages.listings import blank_event, timed
from letout.scrapers.pages.names import STRONG, Name, Names
from letout.scrapers.pages.news import is_calendar, is_elsewhere, setting_of
from letout.scrapers.pages.timeline import Timeline
from letout.scrapers.pages.times import Showing, showings
from letout.scrapers.pages.years import last_day, listed_days, on_or_after, resolve, resolve_list

_BEGINS_OR_ENDS = re.compile(
    r"\b(?:(?P<begins>begins|starts?|opens)|(?P<ends>ends?|closes|until|through))(?: date)?:?\s\Z", re.I
)


class Shown(NamedTuple):
    """An event, with the list that it stands in and the words of its card."""

    event: Event
    shape: str
    text: str


class _List(NamedTuple):
    cards: list[Card]
    titles: list[Name]
    events: list[Event]
    sources: list[Card]  # the card of each event


class PlainReader:
    def __init__(self, document: Document, zone: ZoneInfo, today: date) -> None:
        self._document, self._zone, self._today = document, zone, today
        self._timeline = Timeline(document, zone, today)
        self._names = Names(document, self._timeline)
        self.subject = page_subject(document, self._names)

    def read(self) -> list[Shown]:
        """Dates inside sentences count only on a page that lists no others."""
        shown = self._read(self._timeline.listed)
        if not shown and len(self._timeline.with_prose) > len(self._timeline.listed):
            return [one for one in self._read(self._timeline.with_prose) if one.event.start.date() >= self._today]
        return shown

    def _read(self, mentions: list[Mention]) -> list[Shown]:
        document = self._document
        lists: defaultdict[str, list[Card]] = defaultdict(list)
        for card in CardFinder(document, self._timeline, self._names, self.subject).find(mentions):
            if not is_elsewhere(document, card):
                lists[card.shape].append(card)
        read = [one for cards in lists.values() if (one := self._read_list(cards)).events]
        sure = {id(one) for one in read if is_calendar(document, one.cards, one.events, self._today)}
        usual = {one.titles[0].node.shape for one in read if id(one) in sure and len(one.cards) > 1}
        shown = [
            (card.start, Shown(event, card.shape, document.text[card.start : min(card.end, card.start + 600)]))
            for one in read
            if id(one) in sure or (usual and self._is_odd_one_out(one, usual))
            for card, event in zip(one.sources, one.events, strict=True)
        ]
        return [one for _, one in sorted(shown, key=lambda pair: pair[0])]

    def _read_list(self, cards: list[Card]) -> _List:
        titles = titles_of(self._document, self._names, cards, self.subject)
        titled = [(replace(c, mentions=self._own_dates(c, t)), t) for c, t in zip(cards, titles, strict=True) if t]
        days = resolve_list([card.mentions[0] for card, _ in titled], self._today)
        read = _List([card for card, _ in titled], [title for _, title in titled], [], [])
        for (card, title), day in zip(titled, days, strict=True):
            for event in self._events(card, title, day) if day else ():
                read.events.append(event)
                read.sources.append(card)
        return read

    def _is_odd_one_out(self, one: _List, usual: set[str]) -> bool:
        """Whether a single card on a calendar page is a featured event, or only differs in how its date is set."""
        title, is_ahead = one.titles[0], one.events[0].start.date() >= self._today
        is_titled = title.node.shape in usual or (is_ahead and title.score >= STRONG and title is not self.subject)
        return len(one.cards) == 1 and is_titled and setting_of(self._document, one.cards[0]) != "news"

    def _own_dates(self, card: Card, title: Name) -> list[Mention]:
        """A card's performances if it lists them, and otherwise its one date."""
        outside = [m for m in card.mentions if not title.start <= m.start < title.end]
        in_title = [m for m in card.mentions if title.start <= m.start < title.end]
        # An event announced in a post has its time in the title, and the day of posting below it.
        is_announced = any(map(self._time_beside, in_title)) and not any(map(self._time_beside, outside))
        mentions = in_title if is_announced or not outside else outside
        if len(mentions) == 1:
            return mentions
        alike: defaultdict[str, list[Mention]] = defaultdict(list)
        for mention in mentions:
            if mention.end > mention.start:
                alike[self._document.owner(mention.start, mention.end).shape].append(mention)
        longest = max(alike.values(), key=len, default=[])
        times = [self._time_beside(mention) for mention in longest]
        are_several = len({mention.first[:2] for mention in longest}) > 1 or (all(times) and len(set(times)) > 1)
        if are_several and not any(map(self._label, longest)):
            return longest
        labelled = {self._label(mention): mention for mention in mentions}
        first = labelled.get("begins") or min(mentions, key=lambda m: (self._label(m) == "ends", self._words_beside(m)))
        same = [mention for mention in mentions if mention.first[:2] == first.first[:2]]
        year = next((mention.first.year for mention in same if mention.first.year), None)
        last = next((mention.last for mention in same if mention.last), None)
        if (closing := labelled.get("ends", first)) is not first:
            last = closing.first
        moment = next((mention.moment for mention in same if mention.moment), None)
        return [replace(first, first=first.first._replace(year=year), last=last, moment=moment)]

    def _label(self, mention: Mention) -> str | None:
        found = _BEGINS_OR_ENDS.search(self._document.text, max(0, mention.start - 14), mention.start)
        return found.lastgroup if found else None

    def _words_beside(self, mention: Mention) -> bool:
        start, end = self._document.line_at(mention.start)
        return end - start - (mention.end - mention.start) > 30

    def _time_beside(self, mention: Mention) -> object:
        clocks = starting_in(self._timeline.clocks, mention.start, mention.end + 8)
        return clocks[0].time if clocks else None

    def _events(self, card: Card, title: Name, first: date) -> Iterator[Event]:
        if card.alone and title is self.subject:
            card = replace(card, start=min(card.start, title.start))
        template = described(self._document, card, title, blank_event("", first, self._zone))
        several = len(card.mentions) > 1
        stretches = self._stretches(card) if several else [(card.start, card.end)]
        shared = self._showings(card.start, stretches[0][0]) if several else []
        for mention, (start, end) in zip(card.mentions, stretches, strict=True):
            day = first if mention is card.mentions[0] else self._later_day(mention, first)
            if day is None:
                continue
            times = self._showings(start, end, mention if card.alone else None) or shared
            if not times and mention.moment:
                times = [Showing(mention.moment.time())]
            status = template.status
            if several:
                lines = self._document.text[max(start, mention.end) : min(end, mention.end + 80)].split("\n")
                above = self._document.text[card.start : stretches[0][0]][-600:].split("\n")
                status = status_of(title.text, "", [*lines, *above])
            last = last_day(mention, day)
            for one in listed_days(mention, day):
                blank = blank_event("", one, self._zone, last)
                yield from timed(replace(template, start=blank.start, end=blank.end, status=status), times)

    def _later_day(self, mention: Mention, first: date) -> date | None:
        following = on_or_after(mention.first, first)
        return following if following and (following - first).days < 300 else resolve(mention.first, self._today)

    def _stretches(self, card: Card) -> Sequence[tuple[int, int]]:
        """The part of a card that belongs to each of its performances."""
        starts, floor = [], card.start
        for mention in card.mentions:
            line_start = self._document.line_at(mention.start)[0]
            starts.append(line_start if line_start >= floor else mention.start)
            floor = mention.end
        return list(zip(starts, [*starts[1:], card.end], strict=True))

    def _showings(self, start: int, end: int, near: Mention | None = None) -> list[Showing]:
        clocks = self._timeline.clocks
        if near and (close := showings(starting_in(clocks, max(start, near.start - 40), min(end, near.end + 150)))):
            return close
        return showings(starting_in(clocks, start, end))
