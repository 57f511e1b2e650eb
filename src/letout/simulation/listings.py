"""A simulated site's calendar at any moment, as if it had been read and understood without fault."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from zlib import crc32

import numpy as np

from letout.features.known import Calendar
from letout.simulation.programme import Show

DIMENSIONS = 64


class Listings:
    def __init__(self, shows: Sequence[Show]) -> None:
        self._shows = shows
        self._vectors = word_vectors([f"{show.event.title} {show.event.description}" for show in shows])
        self._news = sorted(moment for show in shows for moment in (show.announced, show.cancelled) if moment)
        self._calendars: dict[int, Calendar] = {}

    def __call__(self, moment: datetime) -> Calendar:
        heard = bisect_right(self._news, moment)
        if heard not in self._calendars:
            rows = [row for row, show in enumerate(self._shows) if show.announced <= moment]
            events = tuple(self._shows[row].as_known(moment) for row in rows)
            self._calendars[heard] = Calendar(events, self._vectors[rows])
        return self._calendars[heard]


def word_vectors(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors of hashed words: texts that share words lie close, and no model is loaded."""
    vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
    for row, text in enumerate(texts):
        for word in set(re.findall(r"\w+", text.casefold())):
            sign, column = divmod(crc32(word.encode()) % (2 * DIMENSIONS), DIMENSIONS)
            vectors[row, column] += 2 * sign - 1
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
