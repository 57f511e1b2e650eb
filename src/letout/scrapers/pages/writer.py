"""Writes out the text of a page that a visitor sees, without its navigation and its footer."""

import re
from functools import lru_cache

from lxml import etree

from letout.nlp.cleaning import BLOCKS, UNSEEN
from letout.scrapers.pages.nodes import HEADINGS, Node

_BLOCKS = BLOCKS | {"td", "th", "body", "main", "caption", "figure", "summary", "details", "center", "form", "button"}
_WITHIN_WORDS = frozenset({"b", "strong", "i", "em", "u", "sup", "sub", "font", "wbr", "mark"})
_SKIPPED = UNSEEN | {"head", "nav", "select", "textarea", "del", "s", "strike"}
_SKIPPED_ROLES = frozenset({"navigation", "contentinfo", "search", "menu", "menubar"})
_FOOTER = re.compile(r"(?:^|\s)(?:(?:site|page|main|global)[-_]?)?footer(?:\s|$)", re.I)
_HIDDEN_CLASS = re.compile(r"(?:^|\s)(?:hide|hidden|is-hidden|d-none|\S*invisible)(?:\s|$)")
_SHOWN_ON_SOME_SCREENS = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
_HIDDEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden")
# Joiners matter inside emoji and Persian words. Site builders also use them to fill empty paragraphs.
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ue000-\uf8ff]|(?<![^\x00-\xff])[\u200c\u200d]")
# A hidden badge is not true of its event, but a hidden tab or "show more" panel holds real listings.
_BADGE_LENGTH = 30


@lru_cache(maxsize=10_000)
def hint_words(names: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", names[:300]).lower().replace("field--name", "")
    return " ".join(re.findall(r"[a-z]{2,}", spaced))


class Writer:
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
        hints = hint_words(f"{get('class', '')} {get('id', '')} {get('itemprop', '')} {get('data-label', '')}")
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
        for number, line in enumerate((element.text or "").splitlines() if tag == "pre" else [element.text]):
            if line:
                self.gap = "\n" if number else self.gap
                self._add(line)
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
