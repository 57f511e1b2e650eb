"""The events that share one day heading or one cell of a month grid."""

import re
from dataclasses import replace
from itertools import groupby, pairwise

from letout.scrapers.pages.cards import Card
from letout.scrapers.pages.dates import Mention
from letout.scrapers.pages.document import Document, starting_in
from letout.scrapers.pages.names import STRONG, Name, Names
from letout.scrapers.pages.nodes import HEADINGS, Node
from letout.scrapers.pages.timeline import Timeline

_DAY_HEADING_HINT = re.compile(r"\b(?:header|heading|group|separator|divider)\b")
_ITEM_HINT = re.compile(r"\b(?:events?|item|card|row|entry|listing)\b")


class DaySplitter:
    def __init__(self, document: Document, timeline: Timeline, names: Names) -> None:
        self._document, self._timeline, self._names = document, timeline, names

    def is_heading(self, mention: Mention) -> bool:
        owner = self._document.owner(mention.start, mention.end)
        snug = [node for node in owner.lineage(4) if node.end - node.start < mention.end - mention.start + 15]
        return any(
            node.tag in HEADINGS | {"dt", "th", "caption"} or _DAY_HEADING_HINT.search(node.hints) for node in snug
        )

    def items(self, card: Card, is_day: bool) -> list[Card]:
        """Splits a day into its events, if it has several titles alike, each with a time or an element of its own."""
        best = self._names.best(card.start, card.end)
        if best is None:
            return [card]
        peers = [
            n
            for n in self._names.within(card.start, card.end)
            if n.node.shape == best.node.shape and n.score > best.score - 1.5
        ]
        if len(peers) < 2:
            return [card]
        common = self._document.owner(peers[0].start, peers[-1].end)
        heads = [next(group) for _, group in groupby(peers, key=lambda name: self._item_start(common, name))]
        starts = [max(card.start, self._item_start(common, name)) for name in heads]
        clocks = starting_in(self._timeline.clocks, card.mentions[0].end, card.end)
        if clocks and clocks[0].start < starts[0] and clocks[-1].start < starts[-1]:
            starts = [self._clock_above(floor, start) for floor, start in pairwise([card.start, *starts])]
        items = [replace(card, start=a, end=b, alone=False) for a, b in pairwise([*starts, card.end])]
        timed = sum(
            any(c.role != "other" for c in starting_in(self._timeline.clocks, x.start, x.end)[:1]) for x in items
        )
        holders = [common.child_at(name.start) for name in heads]
        is_boxed = all(x and (x.tag in ("li", "article", "tr", "dd") or _ITEM_HINT.search(x.hints)) for x in holders)
        is_linked = card.shape == "grid" and best.score >= 1
        is_wrapped = best.score >= STRONG and all(x and x.tag not in HEADINGS | {"a", "p"} for x in holders)
        pages = {link.element.get("href") for x in heads for link in starting_in(self._document.links, x.start, x.end)}
        are_cards = is_wrapped and (is_day or len(pages) == len(items))
        is_list = timed * 2 > len(items) or are_cards or (is_day and (is_boxed or is_linked))
        return items if len(items) > 1 and is_list else [card]

    def _item_start(self, common: Node, name: Name) -> int:
        holder = common.child_at(name.start)
        return min(holder.start if holder else name.start, self._document.line_at(name.start)[0])

    def _clock_above(self, floor: int, start: int) -> int:
        clocks = starting_in(self._timeline.clocks, floor, start)
        return self._document.line_at(clocks[-1].start)[0] if clocks else start
