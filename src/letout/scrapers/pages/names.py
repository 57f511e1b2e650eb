"""The stretches of a page that could be an event's title, each with a score."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from letout.nlp.cleaning import folded
from letout.scrapers.pages.document import Document, starting_in
from letout.scrapers.pages.nodes import HEADINGS, Node, by_start
from letout.scrapers.pages.timeline import Timeline, overwritten
from letout.scrapers.pages.vocabulary import is_furniture

# From this score up, the markup itself says "title": a heading, or a class such as "event-name".
STRONG = 2.5
# A heading of stock words, such as "Free", is a title only where the other cards of its list have theirs.
STOCK = -20.0
# Up to this score a text is a caption, a room or a button.
FAINT = -1.1
_LONGEST = 250

_TITLE_HINT = re.compile(
    r"\b(?:\w*title|\w*name|headlin\w+|artists?|performers?|band|opponent|matchup|heading"
    r"|column (?:event|show|act|what|concert|production|film|fixture|match|game|programm?e?))\b"
)
_OTHER_HINT = re.compile(
    r"\b(?:venue|location|place|room|address|city|support\w*|openers?"
    r"|present\w+|promot\w+|sub ?(?:title|head\w*)|tagline"
    r"|pre ?(?:title|header)|eyebrow|kicker|categor\w+|genres?|tags?|price|cost|ages?|status|badge|author|organi[sz]er"
    r"|series|(?:day|month) ?name|column (?:where|tv|result|type|notes?))\b"
)
_MINOR_HINT = re.compile(r"\b(?:desc\w*|excerpt|btn|button|cta|label|tickets?|meta|share|caption)\b")
_LARGE_HINT = re.compile(r"\b(?:\w*bold|text (?:xl|lg|large))\b")
_ROOM = re.compile(
    r"(?:[\w'’]+ ){1,2}(?:room|stage|hall|theat(?:re|er)|auditorium|studio|arena|stadium|cent(?:re|er))", re.I
)
_TITLE_LABEL = re.compile(r"(?:event|title|what|who|artist): ", re.I)
_SEPARATOR = re.compile(r"\0+| [|•·⎮]+ ")
_AROUND_A_CLOCK = re.compile(
    r"(?:\b(?:doors?|gates?|show(?:time)?|starts?|music|kick[- ]?off|time|date|when)(?: (?:opens?|time|starts))?:? ?)?"
    r"(?:\b(?:at|from|on|to|until) |@ ?)?\0+(?: (?:doors|show(?:time)?|start)\b)?",
    re.I,
)
_PRICE = re.compile(r"[\s,(–—-]*(?:[$£€]\d|\b(?:18|19|21)\+).*")
_EDGES = " \0-–—:|•·,;/@~*>«»→"
_BILLING = re.compile(
    r"^(?:with|w/|feat(?:uring|\.)|ft\.|plus|\+|special guests?|presented by|hosted by|by) |\bpresents?[:.…]*$", re.I
)
_PLACE_LABEL = re.compile(r"(?:venue|location|where|place|room):?\s", re.I)


@dataclass(slots=True, eq=False)
class Name:
    start: int
    end: int
    text: str
    score: float
    node: Node


class Names:
    def __init__(self, document: Document, timeline: Timeline) -> None:
        self._document, self._timeline = document, timeline
        self._text = overwritten(overwritten(document.text, timeline.printed), timeline.clocks)
        self.all = sorted([*self._from_lines(), *self._from_images()], key=by_start)
        counts = Counter(name.text for name in self.all)
        pictured = {folded(name.text) for name in self.all if name.node.tag == "img"}
        everywhere = max(4, len(timeline.listed) / 2)
        for name in self.all:
            name.score -= 1.2 * (counts[name.text] >= everywhere)
            name.score += 0.8 * (bool(pictured) and name.node.tag != "img" and folded(name.text) in pictured)

    def within(self, start: int, end: int) -> Sequence[Name]:
        return starting_in(self.all, start, end)

    def best(self, start: int, end: int) -> Name | None:
        """The likeliest title in a stretch; of near equals, the first."""
        names = self.within(start, end)
        top = max((name.score for name in names), default=0)
        return next((name for name in names if name.score >= top - 0.05 and name.score > -3), None)

    def strength(self, start: int, end: int) -> float:
        name = self.best(start, end)
        return name.score if name else -10

    def _from_lines(self) -> Iterator[Name]:
        document = self._document
        for line in re.finditer(r".+", document.text):
            start, end = line.span()
            owner = document.owner(start, end)
            inline = [node for node in starting_in(document.nodes, start, end) if start < node.end <= end]
            inline = [node for node in inline[:40] if node.start < node.end and (node.start, node.end) != (start, end)]
            asides = [node for node in inline if self._is_aside(node, owner)]
            whole = self._name(start, end, owner, asides)
            if whole:
                yield whole
            for node in inline:
                if node.tag in ("a", "b", "strong") or _kind(node.hints) > 0:
                    part = self._name(node.start, node.end, document.owner(node.start, node.end), [])
                    if part and whole and (whole.score >= STRONG and _kind(node.hints) <= 0):
                        whole.score = max(whole.score, part.score)
                    elif part and not (whole and whole.score >= STRONG and part.score <= whole.score):
                        yield part

    def _is_aside(self, node: Node, line: Node) -> bool:
        """Whether part of a line is a venue, a price or a button, to be cut from its title."""
        if starting_in(self._timeline.printed, node.start, node.end):
            return False
        is_button = node.tag == "a" and line.tag not in HEADINGS and is_furniture(self._text[node.start : node.end])
        return is_button or _kind(node.hints) < 0

    def _name(self, start: int, end: int, owner: Node, asides: list[Node]) -> Name | None:
        text = self._text[start : min(end, start + _LONGEST)]
        for aside in asides:
            text = text[: aside.start - start] + "\0" * (aside.end - aside.start) + text[aside.end - start :]
        words, score = _wording(text[:_LONGEST]), self._markup_score(start, end, owner)
        if not words:
            is_stock_title = score >= STRONG and "\0" not in text
            return Name(start, end, text, STOCK, owner) if is_stock_title else None
        if score >= STRONG and not asides and self._has_time_as_a_word(start, text):
            words = self._document.text[start : start + len(text)]
            for clock in starting_in(self._timeline.clocks, start, end):
                clock.role = "other"
        is_sentence = end - start > 140 or (words[-1] in ".!" and words.count(" ") > 7)
        is_place = _PLACE_LABEL.match(self._text, start) or _PLACE_LABEL.fullmatch(
            self._text[self._document.line_at(max(0, start - 1))[0] : start][:12]
        )
        score -= 2 * is_sentence + 2.4 * bool(_BILLING.search(words)) + 2.9 * bool(is_place) + words[0].islower() * 0.1
        score -= 1.5 * bool(score < STRONG and _ROOM.fullmatch(words))
        if text.startswith("@ "):
            words = f"at {words}"  # an away game
        if label := _TITLE_LABEL.match(words):
            words, score = words[label.end() :], score + 2
        return Name(start, end, words, score, owner)

    def _has_time_as_a_word(self, start: int, text: str) -> bool:
        """As in "4th of July Party" and "Live at 9AM: The Tour", when the listing's date is on another line."""
        inner = re.search(r"\w (\0+):? \w|^(\0+) \w", text)
        if inner is None:
            return False
        first, last = (start + offset for offset in inner.span(inner.lastindex or 0))
        if inner[2] and " of " not in self._document.text[first:last].lower():
            return False
        owner, listed, end = self._document.owner(first, last), self._timeline.listed, start + len(text)
        is_dated = starting_in(listed, start - 60, start) or starting_in(listed, end, end + 60)
        return bool(is_dated) and owner.end - owner.start >= len(text)

    def _markup_score(self, start: int, end: int, owner: Node) -> float:
        heading = link = bold = kind = 0.0
        for height, node in enumerate(owner.lineage(6)):
            is_wider = node.end - node.start > end - start + 3
            if node.tag in HEADINGS:
                heading = 3.6 - 0.1 * int(node.tag[1])
            elif node.tag == "a":
                link = -6 if node.element.get("href") == "/" else 0.3 if is_wider else 1
            elif node.tag in ("b", "strong") or (not is_wider and _LARGE_HINT.search(node.hints)):
                bold = 1.1
            elif node.tag in ("button", "label", "th") and not is_wider:
                kind = kind or -1
            is_card = node.end - node.start > end - start + 200 or (
                height and is_wider and starting_in(self._timeline.printed, node.start, node.end)
            )
            if is_card and node.tag not in HEADINGS:
                break
            own = _kind(node.hints)
            if not kind or (own <= -2.9 and not is_wider):
                kind = own * (0.5 if is_wider and height else 1)
        return heading + link + (0 if heading else bold) + (kind / 2 if heading and kind > 0 else kind)

    def _from_images(self) -> Iterator[Name]:
        for node in self._document.nodes:
            if node.tag == "img" and (words := _wording(" ".join(node.element.get("alt", "").split())[:_LONGEST])):
                holder = next((above for above in node.lineage() if above.end > above.start), node)
                if not re.search(r"(?i)\b(?:icon|logo|image|photo|calendar|clock)\b|\.(?:jpe?g|png)", words):
                    position = min(node.start, holder.end - 1)
                    yield Name(position, position, words, -1, node)


@lru_cache(maxsize=10_000)
def _kind(hints: str) -> float:
    if _OTHER_HINT.search(hints):
        return -2.9
    return 2.6 if _TITLE_HINT.search(hints) else -1.5 if _MINOR_HINT.search(hints) else 0


@lru_cache(maxsize=10_000)
def _wording(line: str) -> str:
    """The first part of a line that is neither a date, a time, a price nor a stock phrase."""
    parts = _SEPARATOR.split(_AROUND_A_CLOCK.sub("\0", line)) if "\0" in line else [line]
    for part in parts:
        words = (
            (_PRICE.sub("", part) if "\0" in line else part)
            .strip(_EDGES)
            .removesuffix("(")
            .removeprefix(")")
            .strip(_EDGES)
        )
        if words and not is_furniture(words):
            return words
    return ""
