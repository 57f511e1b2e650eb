"""The spaCy pipeline that marks a post's venues, names and talk of events. It runs in the child process."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from rapidfuzz import process
from rapidfuzz.distance import OSA
from spacy.matcher import Matcher, PhraseMatcher
from spacy.tokens import Doc, Span, Token
from spacy.util import compile_infix_regex, filter_spans

from letout.nlp.cleaning import folded

LISTS = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
WORDS = {name: [phrase.strip() for phrase in listed.split(",")] for name, listed in LISTS.items()}
CUES = ("event", "outing", "broadcast", "business")
HALLS, NOT_NAMES, OPENERS = (frozenset(WORDS[name]) for name in ("halls", "not_names", "openers"))
JOINERS = frozenset({"of", "the", "and", "&", "on", "de", "la", "-", "'s", "’s", "+", "n"})
LEADS_TO_A_PLACE = frozenset(
    {"at", "@", "to", "outside", "near", "from", "in", "plays", "playing", "play", "headlines"}
)
SEPARATORS = frozenset({",", "|", "-", "–", "—", "/", ":", "•", "¦"})
LONGEST_NAME = 7

Mark = tuple[str, int, int, str]  # a label, where it starts and ends, and the configured name that it stands for


class Phrases:
    def __init__(self, venues: Iterable[str]) -> None:
        self._nlp = spacy.blank("en")
        infixes = [*self._nlp.Defaults.infixes, r"[¦|!?()]+", r"(?<=\w)[#@]"]
        self._nlp.tokenizer.infix_finditer = compile_infix_regex(infixes).finditer
        self._phrases = PhraseMatcher(self._nlp.vocab, attr="LOWER")
        for label in (*CUES, "before_act", "after_act", "happening"):
            self._phrases.add(label, [self._nlp.make_doc(phrase) for phrase in WORDS[label]])
        self._venues = {_squashed(name): name for name in venues}
        self._short = {short: name for name in self._venues.values() if (short := _short_form(name))}
        self._names = PhraseMatcher(self._nlp.vocab, attr="LOWER")
        for spelling, name in (self._short | {name: name for name in self._venues.values()}).items():
            self._names.add(name, [self._nlp.make_doc(re.sub(r"(?i)^the ", "", spelling))])
        self._shapes = Matcher(self._nlp.vocab)
        self._shapes.add("hall", [[{"LOWER": {"IN": sorted(HALLS)}}]])
        self._shapes.add("at", [[{"LOWER": {"IN": ["at", "@"]}}, {"LOWER": "the", "OP": "?"}]], greedy="LONGEST")

    def __call__(self, texts: list[str]) -> list[bytes]:
        return [json.dumps(list(self._marks(doc))).encode() for doc in self._nlp.pipe(texts)]

    def _marks(self, doc: Doc) -> Iterator[Mark]:
        phrases = self._phrases(doc, as_spans=True)
        cues = filter_spans(span for span in phrases if span.label_ in CUES)
        places = filter_spans(self._places(doc))
        own = filter_spans(self._own(doc, places, {cue.label_ for cue in cues}))
        places = [place for place in places if not any(_overlap(place, venue) for venue in own)]
        halls = [*own, *(place for place in places if place.label_ == "hall")]
        yield from (("venue", span.start_char, span.end_char, span.label_) for span in own)
        for span in (*places, *(cue for cue in cues if not any(_overlap(cue, hall) for hall in halls))):
            yield span.label_, span.start_char, span.end_char, ""
        for span in filter_spans(span for span in phrases if span.label_ == "happening"):
            if not any(_overlap(span, hall) for hall in halls):
                yield "happening", doc[span.start - _is_qualified(span)].idx, span.end_char, ""
        before = {span.end for span in phrases if span.label_ == "before_act"}
        after = {span.start for span in phrases if span.label_ == "after_act"}
        names = list(_names(doc, {token.i for span in (*own, *places) for token in span}))
        acts = [name for name in names if name.start in before or name.end in after]
        acts = acts or [act for hall in halls if (act := _uncapitalised_act(hall, before))]
        yield from (("act", act.start_char, act.end_char, "") for act in acts)
        yield from (("name", name.start_char, name.end_char, "") for name in names)

    def _places(self, doc: Doc) -> Iterator[Span]:
        """A "hall" ends in a word such as Arena; an "at" is any other name after "at"."""
        for shape in self._shapes(doc, as_spans=True):
            if shape.label_ == "at":
                end = _name_end(doc, shape.end, frozenset({"of", "the", "'s", "’s", "&"}))
                if end > shape.end and not any(token.lower_ in HALLS for token in doc[shape.end + 1 : end]):
                    # "At the Forum" is a name, though "at the Mall" may not be.
                    is_hall = end == shape.end + 1 and doc[shape.end].lower_ in WORDS["lone_halls"]
                    yield Span(doc, shape.end, end, "hall" if is_hall else "at")
            elif (start := _hall_start(shape[0])) is not None:
                end = shape.end
                if end + 1 < len(doc) and doc[end].lower_ in ("of", "for"):
                    tail = _name_end(doc, end + 1 + (doc[end + 1].lower_ == "the"), frozenset())
                    end = (
                        tail if doc[tail - 1].lower_ in ("art", "arts", "music", "blues", "science", "history") else end
                    )
                yield Span(doc, start, end, "hall")

    def _own(self, doc: Doc, places: list[Span], cues: set[str]) -> Iterator[Span]:
        """Mentions of the configured venues, each labelled with its name."""
        if not self._venues:
            return
        for span in self._names(doc, as_spans=True):
            is_whole = _squashed(span.text) in self._venues and len(span) > 1
            is_part = any(_overlap(span, p) and p.label_ == "hall" and p.end > span.end for p in places)
            if (
                ("event" in cues or "business" not in cues)
                if is_whole
                else not is_part and _means_the_venue(span, cues)
            ):
                yield span
        tags = [doc[token.i : token.i + 1] for token in doc if len(token) > 3 and _is_tag(token)]
        for span in (*places, *tags):
            spelling = _squashed(span.text)
            slips = 0 if len(spelling) < 8 else 1 if len(spelling) < 14 else 2
            near = process.extractOne(spelling, list(self._venues), scorer=OSA.distance, score_cutoff=slips)
            # Terminal 4 is no slip for Terminal 5.
            if near and re.findall(r"\d+", near[0]) == re.findall(r"\d+", spelling):
                name = self._venues[near[0]]
                if "event" in cues or ("business" not in cues and (" " in name or name.startswith("@") or cues)):
                    yield Span(doc, span.start, span.end, name)


def _squashed(name: str) -> str:
    return folded(name).removeprefix("the ").replace("centre", "center").replace("theatre", "theater").replace(" ", "")


def _short_form(name: str) -> str | None:
    """People say "Wrigley" for Wrigley Field."""
    *words, last = name.split() or [""]
    return " ".join(words) if last.lower() in HALLS and len(_squashed("".join(words))) > 4 else None


def _means_the_venue(span: Span, cues: set[str]) -> bool:
    """One word, such as "Barclays", may be a bank: it must be a place that people go to for an event."""
    before = [token.lower_ for token in span.doc[max(0, span.start - 2) : span.start] if token.lower_ != "the"]
    after = span.doc[span.end : span.end + 1].text.lower()
    if after in WORDS["business"] or after in ("premier", "center", "centre"):
        return False
    is_place = bool(before) and before[-1] in LEADS_TO_A_PLACE
    return is_place and ("event" in cues or ("outing" in cues and "business" not in cues))


def _is_qualified(happening: Span) -> bool:
    """Whether the word before belongs to its name, as in "climate march"."""
    return happening.start > 0 and (word := happening[0].nbor(-1)).is_alpha and not word.is_stop


def _is_tag(token: Token) -> bool:
    return token.text.startswith("@") or (token.i > 0 and token.nbor(-1).text == "#") or not token.text[1:].islower()


def _overlap(first: Span, second: Span) -> bool:
    return bool(first.start < second.end and second.start < first.end)


def _is_name_word(token: Token) -> bool:
    if not token.text[0].isupper():
        return bool(token.text[0].isdigit() and any(letter.isupper() for letter in token.text))
    before = token.nbor(-1).text if token.i else "."
    if token.lower_ in OPENERS:
        return token.is_title and (before.islower() or before == "The")
    return token.lower_ not in NOT_NAMES and before != "#"


def _name_end(doc: Doc, start: int, joiners: frozenset[str], taken: frozenset[int] | set[int] = frozenset()) -> int:
    end = start
    for token in doc[start : start + LONGEST_NAME]:
        if token.i in taken:
            break
        if _is_name_word(token) or (token.is_digit and token.i == end > start):
            end = token.i + 1
        elif end == start or token.lower_ not in joiners or (token.text == "-" and token.whitespace_):
            break
    return end


def _hall_start(head: Token) -> int | None:
    """Where the name that ends in this word starts. One in lower case counts only after "at"."""
    doc, start = head.doc, head.i
    while start > max(0, head.i - 5) and (_is_name_word(doc[start - 1]) or doc[start - 1].text in ("'s", "’s")):
        start -= 1
    while start < head.i and not _is_name_word(doc[start]):
        start += 1
    if start < head.i and (first := _before_of(doc, start)) is not None:
        start = first
    if start == head.i and head.lower_ in WORDS["plain_halls"]:
        while start > max(0, head.i - 3) and doc[start - 1].is_alpha and not doc[start - 1].is_stop:
            start -= 1
    before = [token.lower_ for token in doc[max(0, start - 2) : start] if token.lower_ != "the"]
    is_led_to = bool(before) and before[-1] in ("at", "@")
    is_sure = head.lower_ in WORDS["plain_halls"] and _is_name_word(doc[start])
    is_likely = bool(before) and before[-1] in LEADS_TO_A_PLACE and head.text[0].isupper()
    is_an_item = (
        bool(before) and before[-1] in SEPARATORS and head.text[0].isupper() and head.lower_ in WORDS["lone_halls"]
    )
    return start if start < head.i and (is_led_to or is_sure or is_likely or is_an_item) else None


def _before_of(doc: Doc, start: int) -> int | None:
    """The earlier start of a name such as "at the Princess of Wales Theatre"."""
    first = start - 2
    is_joined = first > 0 and doc[start - 1].lower_ == "of" and _is_name_word(doc[first])
    return first if is_joined and doc[first - 1].lower_ in ("at", "@", "the") else None


def _names(doc: Doc, taken: set[int]) -> Iterator[Span]:
    """Runs of capitalised words outside the venues."""
    at = 0
    while at < len(doc):
        end = _name_end(doc, at, JOINERS, taken)
        # A sentence's first word has its capital anyway.
        start = at - (at > 0 and doc[at - 1].text in ("The", "THE"))
        if end > at and not (end == start + 1 and doc[at].is_stop):
            yield doc[start:end]
        at = max(end, at + 1)


def _uncapitalised_act(hall: Span, openings: set[int]) -> Span | None:
    """The words between "see" and the venue, as in "going to see the national at terminal 5"."""
    doc = hall.doc
    end = hall.start - 1 - (hall.start > 1 and doc[hall.start - 1].lower_ == "the")
    start = max((at for at in openings if end - 4 <= at < end), default=None)
    if start is None or doc[end].lower_ not in ("at", "@"):
        return None
    words = [token for token in doc[start:end] if token.lower_ not in JOINERS]
    is_name = words and all(word.is_alpha and not word.is_stop and word.lower_ not in NOT_NAMES for word in words)
    return doc[start:end] if is_name else None
