"""The kinds of event that a catalogue really holds, found by clustering (after Ding, Qin and Liu 2013)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from letout.core.records import Event, EventType
from letout.nlp.cleaning import boilerplate, folded, opening
from letout.nlp.titles import FILLER, read_title

MOST_KINDS, FEWEST_TITLES = 20, 3
# A kind is new when the vocabulary's best type for it is "other", or holds less than this share of its probability.
WELL_TYPED = 0.5


@dataclass(frozen=True)
class Kind:
    words: tuple[str, ...]  # those that set it apart from the other kinds
    size: int
    type: EventType  # the commonest among its events
    share: float  # how surely its events are of that type
    examples: tuple[str, ...]
    is_new: bool


def discover_types(events: Sequence[Event], vectors: np.ndarray) -> list[Kind]:
    """Clusters of the events, the largest first, given a row of `vectors` for each. A repeated title counts once."""
    rows: dict[str, list[int]] = {}
    for row, event in enumerate(events):
        rows.setdefault(read_title(event.title, (event.venue or "",)).name, []).append(row)
    if len(rows) < 2 * FEWEST_TITLES:
        return []
    titles, firsts = list(rows), [same[0] for same in rows.values()]
    points = vectors[firsts]
    labels = _clusters(points)
    common = boilerplate((event.title, event.description) for event in events)
    texts = [f"{title} {opening(events[row].description, common)}" for title, row in zip(titles, firsts, strict=True)]
    words = [_words(text) for text in texts]
    overall = Counter(word for used in words for word in used)
    kinds = []
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        central = members[np.argsort(-points[members] @ points[members].mean(axis=0), kind="stable")]
        chances: dict[EventType, float] = {}
        for event in (events[firsts[member]] for member in members):
            chances[event.type or "other"] = chances.get(event.type or "other", 0) + (event.type_confidence or 1)
        kind = max(chances, key=chances.__getitem__)
        share = round(chances[kind] / len(members), 2)
        inside = Counter(word for member in members for word in words[member])
        telling = sorted(inside, key=lambda word: (-(inside[word] ** 2) / overall[word], word))[:5]
        size = sum(len(rows[titles[member]]) for member in members)
        examples = tuple(titles[member] for member in central[:3])
        kinds.append(Kind(tuple(telling), size, kind, share, examples, kind == "other" or share < WELL_TYPED))
    return sorted(kinds, key=lambda kind: -kind.size)


def _words(text: str) -> set[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return {word for word in folded(text).split() if word.isalpha() and len(word) > 2} - FILLER - ENGLISH_STOP_WORDS


def _clusters(points: np.ndarray) -> np.ndarray:
    """k-means, with the number of clusters that has the best silhouette."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    most = min(MOST_KINDS, len(np.unique(points, axis=0)) // FEWEST_TITLES)
    # Two clusters of a large catalogue would only tell sport from the rest.
    fewest = max(2, most // 3)
    tried = [KMeans(count, n_init=3, random_state=0).fit_predict(points) for count in range(fewest, most + 1)]
    sample = min(len(points), 2000)
    return max(
        tried,
        key=lambda labels: silhouette_score(points, labels, metric="cosine", sample_size=sample, random_state=0),
        default=np.zeros(len(points), int),
    )
