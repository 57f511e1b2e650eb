"""An element of a page, with the stretch of the page's text that it covers."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from lxml import etree

MAX_DEPTH = 300
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

by_start = attrgetter("start")


@dataclass(slots=True, eq=False)
class Node:
    element: etree._Element
    tag: str
    hints: str  # the words of its class, id and table column
    parent: "Node | None" = field(repr=False)
    start: int
    end: int = 0
    children: list["Node"] = field(default_factory=list, repr=False)

    def lineage(self, limit: int = MAX_DEPTH) -> Iterator["Node"]:
        """Itself, then its ancestors."""
        node: Node | None = self
        while node is not None and limit:
            yield node
            node, limit = node.parent, limit - 1

    def hinted(self, words: re.Pattern[str], levels: int = 2) -> bool:
        return any(words.search(node.hints) for node in self.lineage(levels))

    def child_at(self, position: int) -> "Node | None":
        index = bisect_right(self.children, position, key=by_start) - 1
        return self.children[index] if index >= 0 and position < self.children[index].end else None

    @property
    def shape(self) -> str:
        """What the same field has in common from one card to the next."""
        return "<".join(node.tag for node in self.lineage(4)) + " " + " ".join(self.hints.split()[:5])
