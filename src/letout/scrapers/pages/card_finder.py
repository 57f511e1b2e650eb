"""Divides a page into listings: cards, rows, runs of paragraphs, and the items under a day.

Each date climbs the tree and gathers what it meets, until it meets a date of another listing.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from letout.scrapers.pages.cards import Card
from letout.scrapers.pages.dates import Mention
from letout.scrapers.pages.days import DaySplitter
from letout.scrapers.pages.document import Document, starting_in
from letout.scrapers.pages.names import FAINT, STOCK, STRONG, Name, Names
from letout.scrapers.pages.nodes import HEADINGS, Node
from letout.scrapers.pages.timeline import Timeline

# A listing that stands alone reaches no further than this from its date, in characters.
_REACH = 3000


class CardFinder:
    def __init__(self, document: Document, timeline: Timeline, names: Names, subject: Name | None) -> None:
        self._document, self._timeline, self._names, self._subject = document, timeline, names, subject
        self._days = DaySplitter(document, timeline, names)
        self._cards: list[Card] = []

    def find(self, mentions: list[Mention]) -> list[Card]:
        self._cards = []
        cells = self._timeline.cells
        for node, mention in cells:
            self._cards += self._days.items(Card(node.start, node.end, [mention], "grid"), is_day=True)
        in_grid = {m for cell in cells for m in starting_in(mentions, cell.node.start, cell.node.end)}
        outside = [mention for mention in mentions if mention not in in_grid]
        if outside and (last := self._climb(self._document.root, outside)):
            self._keep(self._alone(last))
        return sorted(self._cards, key=lambda card: card.start)

    def _climb(self, node: Node, mentions: list[Mention]) -> Card | None:
        """The one listing that an element holds. If it holds several, keeps them and returns None."""
        parts: list[Card] = []
        lists: list[Node] = []
        kept = len(self._cards)
        for child, group in groupby(mentions, key=lambda mention: _holder(node, mention)):
            if child is None:
                parts += (Card(m.start, m.end, [m], self._document.owner(m.start, m.end).shape) for m in group)
            elif part := self._climb(child, list(group)):
                parts.append(part)
            else:
                lists.append(child)
        if lists and len(parts) == 1 and self._is_card_with_a_list(node, parts[0], lists[0], self._cards[kept:]):
            del self._cards[kept:]
            lists = []
            mentions = parts[0].mentions
        if len(parts) > 1 or lists:
            parts = self._whole_lines(node, parts)
        if not lists and (len(parts) == 1 or self._is_one_listing(node, parts)):
            return Card(node.start, node.end, mentions, parts[0].shape)
        self._divide(node, parts, lists)
        return None

    def _is_card_with_a_list(self, node: Node, part: Card, inner: Node, cards: list[Card]) -> bool:
        """Whether the dates below a card's own, such as the rest of a tour, are only its description."""
        if part.end > inner.start or self._names.strength(node.start, inner.start) < STRONG:
            return False
        beside = (node.parent.child_at(position) for position in (node.start - 2, node.end + 1) if node.parent)
        is_among_cards = any(other and (other.tag, other.hints) == (node.tag, node.hints) for other in beside)
        is_a_day = len({mention.first[:2] for mention in part.mentions}) == 1 and not part.mentions[0].last
        return is_among_cards and is_a_day and all(self._names.strength(x.start, x.end) < 1 for x in cards)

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
        if opening * 2 > len(parts) or (self._days.is_heading(parts[0].mentions[0]) and above[-1].score < STRONG):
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
        self._cards += self._days.items(card, self._days.is_heading(card.mentions[0])) if is_one_day else [card]


def _holder(node: Node, mention: Mention) -> Node | None:
    child = node.child_at(mention.start)
    return child if child and mention.end <= child.end else None
