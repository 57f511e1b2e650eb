"""A page as its reader sees it: one text, a line for each block, and the stretch of it that each element covers."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter
from typing import Protocol, TypeVar
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml import etree

from letout.core.errors import SourceError
from letout.nlp.cleaning import BLOCKS, UNSEEN

MAX_CHARACTERS = 20_000_000
MAX_ELEMENTS = 300_000
MAX_DEPTH = 300

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = BLOCKS | {"td", "th", "body", "main", "caption", "figure", "summary", "details", "center", "form", "button"}
_WITHIN_WORDS = frozenset({"b", "strong", "i", "em", "u", "sup", "sub", "font", "wbr", "mark"})
_SKIPPED = UNSEEN | {"head", "nav", "select", "textarea", "del", "s", "strike"}
_SKIPPED_ROLES = frozenset({"navigation", "contentinfo", "search", "menu", "menubar"})
_FOOTER = re.compile(r"(?:^|\s)(?:(?:site|page|main|global)[-_]?)?footer(?:\s|$)", re.I)
_HIDDEN_CLASS = re.compile(r"(?:^|\s)(?:hide|hidden|is-hidden|d-none|\S*invisible)(?:\s|$)")
_SHOWN_ON_SOME_SCREENS = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
_HIDDEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden")
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200d\u2060\ufeff\ue000-\uf8ff]")
# A hidden badge is not true of its event, but a hidden tab or "show more" panel holds real listings.
_BADGE_LENGTH = 30


class Stretch(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


S = TypeVar("S", bound=Stretch)
by_start = attrgetter("start")


def starting_in(stretches: Sequence[S], start: int, end: int) -> Sequence[S]:
    """Those of a sorted sequence that start in [start, end)."""
    return stretches[bisect_left(stretches, start, key=by_start) : bisect_left(stretches, end, key=by_start)]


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


class Document:
    def __init__(self, html: str | bytes, url: str | None) -> None:
        self.tree = _parse(html)
        self.language = (self.tree.get("lang") or "").lower()
        self.url = url or self.first("//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
        self.base = self.url
        self.base = self.absolute(self.first("//base/@href")) or self.url

        writer = _Writer()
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
                    cell.hints = f"column {_hint_words(label)} {cell.hints}"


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


@lru_cache(maxsize=10_000)
def _hint_words(names: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", names[:300]).lower().replace("field--name", "")
    return " ".join(re.findall(r"[a-z]{2,}", spaced))


class _Writer:
    """Walks the tree once, writing its visible text."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.length = 0
        self.gap = ""  # the space or line break owed before the next text
        self.waiting: list[Node] = []  # elements that have opened since the last text
        self.nodes: list[Node] = []
        self.breaks: list[int] = []  # rules and empty lines

    def write(self, element: etree._Element, parent: Node | None, is_field: bool = False) -> Node:
        tag, get = element.tag, element.get
        hints = _hint_words(f"{get('class', '')} {get('id', '')} {get('itemprop', '')} {get('data-label', '')}")
        node = Node(element, tag, hints, parent, self.length)
        if tag == "hr" or (tag == "br" and self.gap == "\n"):
            self.breaks.append(self.length)
        is_card = tag == "a" and _is_made_of_fields(element)
        is_block = tag in _BLOCKS or is_card or is_field or "-" in tag
        if is_block or (tag == "a" and _is_one_of_a_row(element)):
            self.gap = "\n"
        elif tag not in _WITHIN_WORDS or _opens_a_word(element):
            self.gap = self.gap or " "
        self.nodes.append(node)
        self.waiting.append(node)
        if element.text:
            self._add(element.text)
        for child in element:
            if not self._is_unseen(child):
                node.children.append(self.write(child, node, is_card))
            if child.tail:
                if child.tag not in _WITHIN_WORDS and child.tail[0].isalnum():
                    self.gap = self.gap or " "
                self._add(child.tail)
        node.end = self.length
        if is_block:
            self.gap = "\n"
        return node

    def _add(self, raw: str) -> None:
        words = "" if raw.isspace() else " ".join(_UNPRINTED.sub("", raw).split())
        if not words or raw[0].isspace():
            self.gap = self.gap or " "
        if words:
            start = self.length + len(self.gap)
            for node in self.waiting:
                node.start = node.end = start
            self.waiting.clear()
            self.parts += (self.gap, words)
            self.length = start + len(words)
            self.gap = " " if raw[-1].isspace() else ""

    def _is_unseen(self, element: etree._Element) -> bool:
        tag, get = element.tag, element.get
        if tag in _SKIPPED or not isinstance(tag, str) or get("role") in _SKIPPED_ROLES:
            return True
        classes = get("class", "")
        if tag == "footer" or _is_footer(classes) or _is_footer(get("id", "")):
            return _is_last_of_page(element)
        if _is_hidden(classes, get("style", "")) or get("hidden") is not None:
            return len(element) < 4 and len(" ".join("".join(element.itertext()).split())) <= _BADGE_LENGTH
        return False


@lru_cache(maxsize=10_000)
def _is_footer(names: str) -> bool:
    return bool(_FOOTER.search(names))


@lru_cache(maxsize=10_000)
def _is_hidden(classes: str, style: str) -> bool:
    return bool(
        _HIDDEN_STYLE.search(style) or (_HIDDEN_CLASS.search(classes) and not _SHOWN_ON_SOME_SCREENS.search(classes))
    )


def _opens_a_word(element: etree._Element) -> bool:
    """As the second of <b>May</b><b>8</b> does. Editors also cut words in two like that."""
    before, text = element.getprevious(), element.text or ""
    return before is not None and not before.tail and (text[:1].isdigit() or text[:2].istitle())


def _is_made_of_fields(link: etree._Element) -> bool:
    """Whether a link is a card of inline elements, which a style sheet sets on lines of their own."""
    if len(link) < 2 or (link.text or "").strip() or any((child.tail or "").strip() for child in link):
        return False
    return link.getparent().tag not in HEADINGS


def _is_one_of_a_row(link: etree._Element) -> bool:
    before = link.getprevious()
    return before is not None and before.tag == "a" and not (before.tail or "").strip() and len(before.text or "") > 15


def _is_last_of_page(footer: etree._Element) -> bool:
    """Whether a footer is the page's own, and not that of a card."""
    for holder in footer.iterancestors():
        if holder.tag in ("body", "html"):
            break
        if holder.tag in ("article", "li", "main") or re.search("event|card|item", holder.get("class", "")[:40]):
            return False
    return True
