"""Text without its markup, its script text and the sentences that a venue puts under every event."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import lru_cache

BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "br", "dd", "div", "dl", "dt", "figcaption", "footer", "header"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "hr", "li", "ol", "p", "pre", "section", "table", "tr", "ul"}
)
UNSEEN = frozenset({"script", "style", "template", "noscript", "title", "svg", "iframe"})
INLINE = frozenset(
    {"a", "b", "i", "u", "s", "em", "strong", "span", "font", "img", "small", "sub", "sup", "td", "th", "center"}
    | {"html", "body", "meta", "link", "time", "wbr"}
)
# Only real tags count, so that "<3" and "<TBA>" stay text.
_TAG = re.compile(rf"<!--|</\w+>|<(?:{'|'.join(sorted({*BLOCKS, *UNSEEN, *INLINE}))})(?:\s*/?>|\s+[\w:-]+\s*=)", re.I)
# html.unescape alone would also read the "&reg" of "?a=1&region=2".
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
# Text lifted from a page's scripts keeps their escapes: "Beyonc\u00e9", "AC\/DC".
_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|([/\"']))")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_NOT_WORD = re.compile(r"[\W_]+")
_SENTENCE_END = re.compile(r"\n| {2,}|(?<=[a-z\d)]{2}[.!?])(?<! vs\.) (?=[A-Z*])")

LINK = re.compile(r"(?:https?://|www\.)\S+|\b(?:t\.co|bit\.ly|pic\.twitter\.com)/\S+", re.I)
_SCRIPT = re.compile(r"[{}]|\bfunction ?\w*\(|\bvar \w+ ?=|\b(?:document|window)\.[a-z]+|\$\(|\);|CDATA|\]\]>")
_SALES_TALK = re.compile(
    r"click ?here|\d{3}[-. ]\d{3}[-.]\d{4}|email ?protected|for (?:more |further )?(?:information|details)|box office"
    r"|tickets? (?:\w+ ){0,4}(?:on sale|available|purchased)|(?:buy|purchase|get|book) (?:your )?tickets"
    r"|subject to change|terms (?:and|&) conditions|privacy policy|all rights reserved|our newsletter"
)
# A sentence found under this many different titles describes the venue, not the event.
TITLES_OF_BOILERPLATE = 4
# Shorter ones, such as "Day game", are labels that tell events apart.
WORDS_OF_BOILERPLATE = 5
# Encoders read only the opening of a text.
OPENING = 600


def plain_text(markup: str) -> str:
    """What a reader would see of HTML or of plain text: a line for each paragraph, and no control codes."""
    text = _INVISIBLE.sub("", _ESCAPE.sub(lambda found: found[2] or chr(int(found[1], 16)), markup))
    # Feeds often escape their markup once more than they should.
    for _ in range(2):
        if _TAG.search(text):
            text = _without_tags(text)
        elif "&" in text:
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    lines = (" ".join(line.split()) for line in _INVISIBLE.sub("", text).splitlines())
    return "\n".join(filter(None, lines))


def one_line(markup: str) -> str:
    return plain_text(markup).replace("\n", " ")


def _without_tags(markup: str) -> str:
    from lxml import etree

    parser = etree.HTMLParser(target=_VisibleText())
    parser.feed(f"<body>{markup}")
    return str(parser.close())


class _VisibleText:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.hidden = 0

    def start(self, tag: str, attributes: object) -> None:
        self._cross(tag, 1)

    def end(self, tag: str) -> None:
        self._cross(tag, -1)

    def _cross(self, tag: str, step: int) -> None:
        self.hidden += step * (tag in UNSEEN)
        self.parts.append("\n" if tag in BLOCKS else " " if tag in ("td", "th") else "")

    def data(self, text: str) -> None:
        if not self.hidden:
            self.parts.append(text)

    def close(self) -> str:
        return "".join(self.parts)


def is_web_address(text: str | None) -> bool:
    return re.fullmatch(r"(?i)https?://[^\s\x00-\x1f]+", text or "") is not None


def folded(text: str) -> str:
    """Lower-case words without accents or punctuation, for comparing names."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text.replace("™", "")) if not unicodedata.combining(c))
    return _NOT_WORD.sub(" ", text.casefold().replace("'", "").replace("’", "")).strip()


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


@lru_cache(maxsize=50_000)
def telling_sentences(description: str) -> tuple[str, ...]:
    """The sentences of a description that are neither script text nor about buying tickets."""
    kept = (s for s in sentences(plain_text(description)[: 5 * OPENING]) if not _SCRIPT.search(s))
    bare = (" ".join(LINK.sub("", s).split()) for s in kept if not _SALES_TALK.search(s.lower()))
    return tuple(dict.fromkeys(filter(None, bare)))


def boilerplate(listings: Iterable[tuple[str, str]]) -> set[str]:
    """The sentences that stand under many different titles, given each listing's title and description."""
    titles = defaultdict(set)
    for title, description in listings:
        for sentence in telling_sentences(description):
            titles[sentence].add(title)
    return {
        sentence
        for sentence, under in titles.items()
        if len(under) >= TITLES_OF_BOILERPLATE and sentence.count(" ") + 1 >= WORDS_OF_BOILERPLATE
    }


def opening(description: str, leave_out: Container[str] = frozenset()) -> str:
    """The start of what a description says about its event."""
    return " ".join(s for s in telling_sentences(description) if s not in leave_out)[:OPENING]
