"""The phrases and example titles that stand for each type of event."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from letout.core.records import EVENT_TYPES, EventType
from letout.nlp.cleaning import folded

# Sources file comedy under "Arts & Theatre" and raves under "Music", so the narrower label decides.
NARROWEST_FIRST: tuple[EventType, ...] = (
    "comedy", "film", "family", "sports", "festival", "club_night", "concert", "theatre", "conference", "civic", "other"
)  # fmt: skip


class Phrase(NamedTuple):
    type: EventType
    list: str  # the vocabulary's list that holds it
    words: str


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))


def priors() -> list[float]:
    return [_vocabulary()[kind]["prior"] for kind in EVENT_TYPES]


def example_titles() -> list[tuple[str, EventType]]:
    return [(title.strip(), kind) for kind in EVENT_TYPES for title in _vocabulary()[kind]["titles"].split("|")]


@cache
def _index(lists: tuple[str, ...]) -> dict[str, list[tuple[list[str], Phrase]]]:
    """Phrases by their first word, the longest first."""
    index = defaultdict(list)
    for kind in EVENT_TYPES:
        for name in lists:
            for phrase in filter(None, map(folded, _vocabulary()[kind][name].split(","))):
                for spelling in (phrase, f"{phrase}s") if len(phrase) > 1 else (phrase,):
                    index[spelling.split()[0]].append((spelling.split(), Phrase(kind, name, phrase)))
    return {word: sorted(entries, key=lambda entry: -len(entry[0])) for word, entries in index.items()}


def phrases_in(text: str, *lists: str) -> Iterator[Phrase]:
    """The phrases of those lists in a text. "Film festival" is not also "festival"."""
    words, index, taken = folded(text).split(), _index(lists), 0
    for at, word in enumerate(words):
        for spelling, phrase in index.get(word, ()) if at >= taken else ():
            if words[at : at + len(spelling)] == spelling:
                taken = at + len(spelling)
                yield phrase
                break


@lru_cache(maxsize=4096)
def types_of_category(category: str) -> tuple[EventType, ...]:
    """The types that a source's own label names, such as "Arts & Theatre" or schema.org's "MusicEvent"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", category)
    if (name := folded(spaced).replace(" ", "_")) in EVENT_TYPES:
        return (name,)
    named = {phrase.type for phrase in phrases_in(re.sub(r"(?i)family[- ]friendly", "", spaced), "categories", "words")}
    return tuple(kind for kind in NARROWEST_FIRST if kind in named)
