"""Divides a page into listings: cards, rows, runs of paragraphs, and the items under a day.

Each date climbs the tree and gathers what it meets, until it meets a date of another listing.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from letout.scrapers.pages.dates import Mention
from letout.scrapers.pages.document import Document, starting_in
from letout.scrapers.pages.names import FAINT, STOCK, STRONG, Name, Names
from letout.scrapers.pages.nodes import HEADINGS, Node
from letout.scrapers.pages.timeline import Timeline

_DAY_HEADING_HINT = re.compile(r"\b(?:header|heading|group|separator|divider)\b")
_ITEM_HINT = re.compile(r"\b(?:events?|item|card|row|entry|listing)\b")
# A listing that stands alone reaches no further than this from its date, in characters.
_REACH = 3000


@dataclass(slots=True)
class Card:
    start: int
    end: int
    mentions: list[Mention]
    shape: str  # shared by the cards of one list
    alone: bool = False


class CardFinder:
    def __init__(self, document: Document, timeline: Timeline, names: Names, subject: Name | None) -> None:
        self._document, self._timeline, self._names, self._subject = document, timeline, names, subject
        self._cards: list[Card] = []

    def find(self, mentions: list[Mention]) -> list[Card]:
        self._cards = []
        cells = self._timeline.cells
        for node, mention in cells:
            self._cards += self._items(Card(node.start, node.end, [mention], "grid"), is_day=True)
        in_grid = {m for cell in cells for m in starting_in(mentions, cell.node.start, cell.node.end)}
        outside = [mention for mention in mentions if mention not in in_grid]
        if outside and (last := self._climb(self._document.root, outside)):
            self._keep(self._alone(last))
        return sorted(self._cards, key=lambda card: card.start)

    def _climb(self, node: Node, mentions: list[Mention]) -> Card | None:
        """The one listing that an element holds. If it holds several, keeps them and returns None."""
        parts: list[Card] = []
        lists: list[Node] = []
        for child, group in groupby(mentions, key=lambda mention: _holder(node, mention)):
            if child is None:
                parts += (Card(m.start, m.end, [m], self._document.owner(m.start, m.end).shape) for m in group)
            elif part := self._climb(child, list(group)):
                parts.append(part)
            else:
                lists.append(child)
        if len(parts) > 1 or lists:
            parts = self._whole_lines(node, parts)
        if not lists and (len(parts) == 1 or self._is_one_listing(node, parts)):
            return Card(node.start, node.end, mentions, parts[0].shape)
        self._divide(node, parts, lists)
        return None

    def _whole_lines(self, node: Node, parts: list[Card]) -> list[Card]:
        """Widens each part to its lines, and joins those that share one, unless they are links side by side."""
        widened: list[Card] = []
        for part in parts:
            start = max(node.start, self._document.line_at(part.start)[0])
            end = min(node.end, self._document.line_at(max(part.start, part.end - 1))[1])
            if self._names.strength(part.start, part.end) > 0 and node.child_at(part.start):
                widened.append(part)
            elif widened and start < widened[-1].end:
                widened[-1].end = end
                widened[-1].mentions += part.mentions
            else:
                widened.append(Card(start, end, list(part.mentions), part.shape))
        return widened

    def _is_one_listing(self, node: Node, parts: list[Card]) -> bool:
        titles = [self._names.best(part.start, part.end) for part in parts]
        if len({title.text for title in titles if title and title.score >= STRONG}) > 1:
            return False
        shapes = Counter(part.shape for part in parts)
        alike = [(part, title) for part, title in zip(parts, titles, strict=True) if shapes[part.shape] > 1]
        if not alike:
            return True
        own = {tuple(n.text for n in self._names.within(part.start, part.end) if n.score > FAINT) for part, _ in alike}
        is_one_day = len({part.mentions[0].first[:2] for part, _ in alike}) == 1
        best = self._names.best(node.start, node.end)
        if is_one_day and best:
            peers = {
                name.text for name in self._names.within(node.start, node.end) if name.node.shape == best.node.shape
            }
            if len(peers) == 1:
                return True
        # Dates with nothing of their own to tell them apart are performances of one production.
        between = [self._names.best(a.end, b.start) for a, b in pairwise(parts)]
        has_titles_between = sum(bool(name and name.score > FAINT) for name in between) * 2 >= len(between)
        is_titled = sum(bool(title and title.score >= 1) for _, title in alike) > 1
        return len(own - {()}) <= bool(self._subject) and not is_titled and not has_titles_between

    def _divide(self, node: Node, parts: list[Card], lists: list[Node]) -> None:
        """Gives each dated part the undated text that belongs with it."""
        walls = sorted(
            [
                (node.start, node.start),
                *((x.start, x.end) for x in parts),
                *((x.start, x.end) for x in lists),
                (node.end, node.end),
            ]
        )
        room = {wall: (before[1], after[0]) for before, wall, after in zip(walls, walls[1:], walls[2:], strict=False)}
        by_shape: defaultdict[str, list[Card]] = defaultdict(list)
        for part in parts:
            by_shape[part.shape].append(part)
        for group in by_shape.values():
            rooms = [room.get((part.start, part.end), (part.start, part.end)) for part in group]
            if len(parts) == 1 or (len(group) == 1 and self._names.strength(group[0].start, group[0].end) >= STRONG):
                self._keep(self._alone(replace(group[0], start=rooms[0][0], end=rooms[0][1])))
                continue
            for card in self._runs(node, group, rooms):
                self._keep(card)

    def _runs(self, node: Node, parts: list[Card], rooms: list[tuple[int, int]]) -> Iterator[Card]:
        names = self._names
        own = [names.strength(part.start, part.end) for part in parts]
        inner = [names.best(part.end, room[1]) for part, room in zip(parts[:-1], rooms, strict=False)]
        outside = [name for name, strength in zip(inner, own, strict=False) if name and name.score > strength + 0.5]
        if len(parts) > 1 and len(outside) * 2 < len(inner):
            for part, room in zip(parts, rooms, strict=True):
                yield replace(part, end=self._trailing_end(node, part, room[1]))
            return
        shape = Counter(name.node.shape for name in outside).most_common(1)[0][0] if outside else None
        starts = [self._start_above(node, part, room[0], shape) for part, room in zip(parts, rooms, strict=True)]
        if not self._titles_lead(parts, rooms, shape):
            starts = [part.start for part in parts]
        for part, room, start, following in zip(parts, rooms, starts, [*starts[1:], node.end], strict=True):
            yield replace(part, start=start, end=max(part.end, min(room[1], following)))

    def _trailing_end(self, node: Node, part: Card, limit: int) -> int:
        """A titled line or row owns what follows it. A card owns only further items of its day."""
        holder = node.child_at(part.start)
        if holder is None or holder.tag in HEADINGS | {"p", "dt", "b", "strong", "span"}:
            return min(limit, part.end + _REACH)
        end = part.end
        for sibling in starting_in(node.children, part.end, limit):
            if sibling.end > sibling.start:
                if sibling.tag != holder.tag or not starting_in(self._timeline.clocks, sibling.start, sibling.end):
                    break
                end = sibling.end
        return end

    def _titles_lead(self, parts: list[Card], rooms: list[tuple[int, int]], shape: str | None) -> bool:
        """In a flat run of titles and dates, whether each title comes before its date."""
        above = [n for n in self._names.within(rooms[0][0], parts[0].start) if shape in (None, n.node.shape)]
        below = [n for n in self._names.within(parts[-1].end, rooms[-1][1]) if shape in (None, n.node.shape)]
        if not above or not below:
            return bool(above)
        opening = sum(self._follows_break(part.start) for part in parts)
        if opening * 2 > len(parts) or (self._is_day_heading(parts[0].mentions[0]) and above[-1].score < STRONG):
            return False
        has_breaks = bisect_left(self._document.breaks, parts[0].end) < bisect_left(
            self._document.breaks, parts[-1].start
        )
        return has_breaks or (above[-1].score >= max(1, below[0].score) and parts[0].start - above[-1].end < 80)

    def _start_above(self, node: Node, part: Card, floor: int, shape: str | None) -> int:
        titles = [name for name in self._names.within(floor, part.start) if shape in (None, name.node.shape)]
        if not titles:
            return part.start
        title = next((name for name in reversed(titles) if self._follows_break(name.start)), titles[-1])
        holder = node.child_at(title.start)
        return max(floor, holder.start if holder else title.start)

    def _follows_break(self, position: int) -> bool:
        breaks = self._document.breaks
        index = bisect_left(breaks, position - 1)
        return index < len(breaks) and breaks[index] <= position

    def _alone(self, card: Card) -> Card:
        """Narrows a listing that has no neighbour to the nearest element with a title in it."""
        first = card.mentions[0]
        start, end = max(card.start, first.start - _REACH), min(card.end, card.mentions[-1].end + _REACH)
        sections = [name.end for name in self._names.within(start, first.start) if name.score <= STOCK / 2]
        if sections and self._names.strength(sections[-1], min(end, first.end + 100)) > FAINT:
            start = sections[-1]
        around = [
            replace(card, start=max(start, node.start), end=min(end, node.end), alone=True)
            for node in self._document.owner(first.start, card.mentions[-1].end).lineage()
        ]
        strengths = [self._names.strength(one.start, one.end) for one in around]
        worded = next((height for height, strength in enumerate(strengths) if strength > FAINT), len(around) - 1)
        linked = next((height for height, strength in enumerate(strengths[: worded + 3]) if strength >= 1), worded)
        card = around[next((height for height, strength in enumerate(strengths) if strength >= STRONG), linked)]
        if "\n" in self._document.text[card.start : card.end]:
            return card
        return replace(card, end=min(end, self._document.line_at(card.end + 1)[1]))

    def _keep(self, card: Card) -> None:
        is_one_day = len({mention.first[:2] for mention in card.mentions}) == 1
        self._cards += self._items(card, self._is_day_heading(card.mentions[0])) if is_one_day else [card]

    def _is_day_heading(self, mention: Mention) -> bool:
        owner = self._document.owner(mention.start, mention.end)
        snug = [node for node in owner.lineage(4) if node.end - node.start < mention.end - mention.start + 15]
        return any(
            node.tag in HEADINGS | {"dt", "th", "caption"} or _DAY_HEADING_HINT.search(node.hints) for node in snug
        )

    def _items(self, card: Card, is_day: bool) -> list[Card]:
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
        is_list = timed * 2 > len(items) or (is_day and (is_boxed or is_linked))
        return items if len(items) > 1 and is_list else [card]

    def _item_start(self, common: Node, name: Name) -> int:
        holder = common.child_at(name.start)
        return min(holder.start if holder else name.start, self._document.line_at(name.start)[0])

    def _clock_above(self, floor: int, start: int) -> int:
        clocks = starting_in(self._timeline.clocks, floor, start)
        return self._document.line_at(clocks[-1].start)[0] if clocks else start


def _holder(node: Node, mention: Mention) -> Node | None:
    child = node.child_at(mention.start)
    return child if child and mention.end <= child.end else None
