"""The type of an event: its source's category, or else what its words, their meaning and its venue suggest."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from letout.core.records import EVENT_TYPES, EventType
from letout.core.settings.text import TextSettings
from letout.nlp.cleaning import LINK, folded, opening
from letout.nlp.embeddings import Encoder
from letout.nlp.vocabulary import example_titles, phrases_in, priors, types_of_category

# Each kind of evidence adds this much to the log odds of a type.
TITLE_WEIGHTS = {"words": 3.5, "hints": 1.2}
DESCRIPTION_WEIGHTS = {"words": 1.5, "hints": 0.5}
VENUE_WEIGHTS = {"venues": 3.0}
# Cinemas and comedy clubs hold little else, while a music hall has its comedians.
SINGLE_PURPOSE = {"film": 1.5, "comedy": 1.5, "concert": -1.0}
TITLE_MEANING, DESCRIPTION_MEANING = 4.5, 4.5
TWO_TEAMS, YEAR_OF_RELEASE, TOURING_PRODUCTION = 2.0, 3.0, 3.0
# A bare name at an arena is an act: a match nearly always says that it is one.
NO_WORD_OF_SPORT = -1.5
# Halls of these names hold all kinds of things, but seldom a match or a rave.
STAGE = re.compile(r"\b(?:theat(?:re|er)|opera)\b", re.I)
ON_A_STAGE = {"theatre": 1.0, "film": 1.0, "comedy": 1.0}
# A venue's other events count for little until it has about this many.
EVENTS_TO_KNOW_A_VENUE = 8
RIDGE = 1.0
# A title this near to a user's example takes its type.
LIKE_AN_EXAMPLE = 0.8
WORDS_OF_A_DESCRIPTION = 12

_TEAMS = re.compile(r"\w\.? (?:vs?\.?|versus) \w", re.I)
# In a post, bands and teams play too.
_PLAYING = re.compile(r"(?<!\ba )(?<!the )(?<!new )\bplays?\b", re.I)
_TOURING = re.compile(r"\((?:touring|national tour)\)", re.I)
_RELEASED = re.compile(r"\((?:19\d\d|20[012]\d)\)")


class Described(NamedTuple):
    title: str
    description: str = ""
    venue: str = ""
    category: str = ""
    # The description is a post, whose words tell as much as a title's and whose drift tells little.
    is_post: bool = False


class Typed(NamedTuple):
    type: EventType
    confidence: float
    words: str


class Typer:
    def __init__(self, settings: TextSettings, encoder: Encoder) -> None:
        self._encoder = encoder
        self._corrections = [(title, kind) for kind, titles in settings.type_examples.items() for title in titles]

    def types(self, events: Sequence[Described]) -> list[Typed]:
        """A type for each event. Events at one venue inform each other: a bare name at a cinema is a film."""
        distinct = list(dict.fromkeys(events))
        typed = {event: stated for event in distinct if (stated := self._stated(event))}
        if unknown := [event for event in distinct if event not in typed]:
            titles = self._encoder([event.title for event in unknown])
            odds = self._log_odds(unknown, titles)
            chances = _given_venues(odds, [event.venue for event in unknown])
            for event, best, chance in zip(unknown, chances.argmax(axis=1), chances.max(axis=1), strict=True):
                kind = EVENT_TYPES[best]
                typed[event] = Typed(kind, round(float(chance), 2), _words(event)[1].get(kind, event.title))
            typed |= self._like_corrections(unknown, titles)
        return [typed[event] for event in events]

    def _stated(self, event: Described) -> Typed | None:
        if event.category and (named := types_of_category(event.category)):
            return Typed(named[0], 1.0, event.category)
        for example, kind in sorted(self._corrections, key=lambda pair: -len(pair[0])):
            if f" {folded(example)} " in f" {folded(event.title)} ":
                return Typed(kind, 1.0, example)
        return None

    def _like_corrections(self, events: Sequence[Described], titles: np.ndarray) -> dict[Described, Typed]:
        if not self._corrections:
            return {}
        likeness = titles @ self._encoder([title for title, _ in self._corrections]).T
        return {
            event: Typed(self._corrections[row.argmax()][1], round(float(row.max()), 2), event.title)
            for event, row in zip(events, likeness, strict=True)
            if row.max() >= LIKE_AN_EXAMPLE
        }

    def _log_odds(self, events: Sequence[Described], titles: np.ndarray) -> np.ndarray:
        odds = np.array([_words(event)[0] for event in events]) + priors()
        odds += TITLE_MEANING * self._meaning(titles) * [[bool(event.title)] for event in events]
        openings = ["" if event.is_post else opening(event.description) for event in events]
        if told := [at for at, text in enumerate(openings) if text.count(" ") >= WORDS_OF_A_DESCRIPTION]:
            odds[told] += DESCRIPTION_MEANING * self._meaning(self._encoder([openings[at] for at in told]))
        return odds

    def _meaning(self, vectors: np.ndarray) -> np.ndarray:
        centre, weights = self._regression
        return (vectors - centre) @ weights

    @cached_property
    def _regression(self) -> tuple[np.ndarray, np.ndarray]:
        """A ridge regression of types on the vectors of the example titles."""
        titles, kinds = zip(*example_titles(), *self._corrections, strict=True)
        vectors = self._encoder(titles).astype(float)
        centre = vectors.mean(axis=0)
        vectors -= centre
        labels = np.equal.outer(kinds, EVENT_TYPES).astype(float)
        return centre, vectors.T @ np.linalg.solve(vectors @ vectors.T + RIDGE * np.eye(len(titles)), labels)


@lru_cache(maxsize=50_000)
def _words(event: Described) -> tuple[list[float], dict[EventType, str]]:
    """The log odds that an event's phrases give each type, and the first phrase for each."""
    odds = dict.fromkeys(EVENT_TYPES, 0.0)
    first: dict[EventType, str] = {}
    # A link's path often names the section of the site: /movies/, /comedy/.
    description = (
        "" if event.is_post else " ".join([opening(event.description), *LINK.findall(event.description[:2000])])
    )
    title = _PLAYING.sub("", event.description.replace(event.venue, "")) if event.is_post else event.title
    place = event.venue.split(",")[0]
    speaks_of_sport = False
    for text, weights in (title, TITLE_WEIGHTS), (description, DESCRIPTION_WEIGHTS), (place, VENUE_WEIGHTS):
        repeats: dict[EventType, int] = defaultdict(int)
        for phrase in sorted(set(phrases_in(text, *weights)), key=lambda phrase: (-weights[phrase.list], phrase)):
            repeats[phrase.type] += 1
            odds[phrase.type] += weights[phrase.list] / repeats[phrase.type]
            odds[phrase.type] += SINGLE_PURPOSE.get(phrase.type, 0.0) if phrase.list == "venues" else 0.0
            first.setdefault(phrase.type, phrase.words)
            # A stadium, unlike a rink, has its concerts.
            speaks_of_sport |= phrase.type == "sports" and phrase.words != "stadium"
    odds["sports"] += TWO_TEAMS if _TEAMS.search(title) else 0.0 if speaks_of_sport else NO_WORD_OF_SPORT
    odds["film"] += YEAR_OF_RELEASE * bool(_RELEASED.search(event.title))
    odds["theatre"] += TOURING_PRODUCTION * bool(_TOURING.search(event.title))
    staged = ON_A_STAGE if STAGE.search(place) else {}
    return [value + staged.get(kind, 0.0) for kind, value in odds.items()], first


def _given_venues(odds: np.ndarray, venues: Sequence[str]) -> np.ndarray:
    """Each event's chances, with the mix of types at its venue estimated by expectation-maximisation."""
    alone = _normalised(np.exp(odds - odds.max(axis=1, keepdims=True)))
    names, place = np.unique([folded(venue.split(",")[0]) for venue in venues], return_inverse=True)
    usual = _normalised(np.exp([priors()]))
    chances = alone
    for _ in range(5):
        totals = np.zeros((len(names), len(EVENT_TYPES)))
        np.add.at(totals, place, chances)
        others = (totals[place] - chances) * (names[place] != "")[:, None]
        mix = _normalised(others + EVENTS_TO_KNOW_A_VENUE * usual)
        # The floor lets plain words win at a venue that has never held their type.
        chances = _normalised(alone * (mix / usual + 0.25))
    return chances


def _normalised(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(axis=1, keepdims=True)
