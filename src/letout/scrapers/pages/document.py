"""A page as its reader sees it: one text, a line for each block, and the stretch of it that each element covers."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Protocol, TypeVar
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml import etree

from letout.core.errors import SourceError
from letout.scrapers.pages.nodes import HEADINGS, MAX_DEPTH, Node, by_start
from letout.scrapers.pages.writer import Writer, hint_words

MAX_CHARACTERS = 20_000_000
MAX_ELEMENTS = 300_000


class Stretch(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


S = TypeVar("S", bound=Stretch)


def starting_in(stretches: Sequence[S], start: int, end: int) -> Sequence[S]:
    """Those of a sorted sequence that start in [start, end)."""
    return stretches[bisect_left(stretches, start, key=by_start) : bisect_left(stretches, end, key=by_start)]


class Document:
    def __init__(self, html: str | bytes, url: str | None) -> None:
        self.tree = _parse(html)
        self.language = (self.tree.get("lang") or "").lower()
        self.url = url or self.first("//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
        self.base = self.url
        self.base = self.absolute(self.first("//base/@href")) or self.url

        writer = Writer()
        self.root = writer.write(self.tree, None)
        self.text = "".join(writer.parts) + "\n"
        self.nodes = writer.nodes
        self.breaks = writer.breaks
        self.links = [node for node in self.nodes if node.tag == "a" and node.element.get("href")]
        self.headings = [node for node in self.nodes if node.tag in HEADINGS and node.end > node.start]
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", self.text))]
        for table in (node for node in self.nodes if node.tag == "table"):
            self._label_columns(table)

    def first(self, xpath: str) -> str:
        return next((str(found).strip() for found in self.tree.xpath(xpath)), "")

    def absolute(self, href: str | None) -> str | None:
        """The web address that a link leads to, or None if it leads anywhere else."""
        if not href or href.startswith("#"):
            return None
        try:
            address = urldefrag(urljoin(self.base, re.sub(r"(?i)^webcals?:", "https:", href.strip()))).url
            parts = urlsplit(address)
        except ValueError:
            return None
        return address if parts.scheme in ("http", "https") and parts.hostname else None

    def words(self, stretch: Stretch) -> str:
        return " ".join(self.text[stretch.start : stretch.end].split())

    def line_at(self, position: int) -> tuple[int, int]:
        index = min(bisect_right(self._line_starts, position), len(self._line_starts) - 1)
        return self._line_starts[index - 1], self._line_starts[index] - 1

    def owner(self, start: int, end: int) -> Node:
        """The innermost element that covers a stretch of the text."""
        node = self.nodes[max(0, bisect_right(self.nodes, start, key=by_start) - 1)]
        while node.parent and node.end < max(end, start + 1):
            node = node.parent
        return node

    def _label_columns(self, table: Node) -> None:
        rows = [row for part in table.children for row in ([part] if part.tag == "tr" else part.children)]
        header = next((row for row in rows[:3] if len(row.children) > 1), None)
        if header is None or any(cell.end - cell.start > 25 for cell in header.children):
            return
        labels = [self.words(cell) for cell in header.children]
        if any(character.isdigit() for character in "".join(labels)):
            return
        for row in rows:
            # A cell that spans rows is missing from the left of those below it.
            for cell, label in zip(reversed(row.children), reversed(labels), strict=False):
                if len(row.children) > 1:
                    cell.hints = f"column {hint_words(label)} {cell.hints}"


def _parse(html: str | bytes) -> etree._Element:
    if len(html) > MAX_CHARACTERS:
        raise SourceError(f"the page is over the limit of {MAX_CHARACTERS // 1_000_000} MB")
    if isinstance(html, bytes):
        from bs4 import UnicodeDammit

        html = UnicodeDammit(html, user_encodings=["utf-8"], is_html=True).unicode_markup or ""
    # Browsers read on past a stray closing tag of the page; libxml2 does not.
    markup = re.sub(r"</(?:html|body|HTML|BODY)>", "", html).encode(errors="replace")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    tree = etree.fromstring(markup, parser) if markup.strip() else None
    if tree is None:
        return etree.Element("html")
    if tree.xpath("count(//*)") > MAX_ELEMENTS:
        raise SourceError(f"the page is over the limit of {MAX_ELEMENTS:,} elements")
    if tree.xpath(f"boolean({'/*' * (MAX_DEPTH + 1)})"):
        raise SourceError(f"the page is nested deeper than the limit of {MAX_DEPTH} elements")
    return tree
