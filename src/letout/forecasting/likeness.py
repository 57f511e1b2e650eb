"""The ways in which two events can be alike. Each is a covariance, so each can be a level of the hierarchy."""

import numpy as np

from letout.features.traits import INFERRED, Traits

# For each way: the share of variance that it is expected to explain, and its expected weight in choosing a let-out.
WAYS = {
    "site": (0.7, -1.0),
    "type": (0.07, 1.5),
    "venue": (0.12, 1.5),
    "text": (0.07, 1.5),
    "close text": (0.12, 1.0),
    "headliner": (0.12, 2.5),
    "names": (0.12, 1.0),
    "wording": (0.05, 0.5),
    "run of nights": (0.07, 1.5),
    "start": (0.07, 1.5),
    "same start": (0.015, 0.5),
    "weekday": (0.02, 0.3),
    "weekend and start": (0.035, 0.7),
    "season": (0.025, 0.2),
    "period": (0.05, 0.7),
    "type and period": (0.02, 0.3),
    "level of demand": (0.12, 0.3),
    "cues": (0.02, 0.0),
    "posts": (0.02, 0.0),
    "inferred": (0.5, 1.0),
}
VARIANCE_SHARES, LETOUT_WEIGHTS = np.array(list(WAYS.values())).T


def likeness(a: Traits, a_levels: np.ndarray, b: Traits, b_levels: np.ndarray) -> np.ndarray:
    """By way, row of `a` and row of `b`. The levels are of habitual demand when each event came."""

    def same(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left[:, None] == right

    def apart(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return abs(left.astype(np.float32)[:, None] - right.astype(np.float32))

    def turn(traits: Traits) -> np.ndarray:
        angle = traits.day * (2 * np.pi / 365.25)
        return np.column_stack([np.cos(angle), np.sin(angle)]).astype(np.float32)

    def signals(traits: Traits) -> np.ndarray:
        return np.column_stack([traits.cues, np.log1p(traits.mentions) / 2]).astype(np.float32)

    def free_next_day(traits: Traits) -> np.ndarray:
        return (traits.day + (traits.clock > 17)) % 7 >= 5

    text, names = a.text @ b.text.T, a.names @ b.names.T
    days, hours, kind = apart(a.day, b.day), apart(a.clock, b.clock), same(a.type, b.type)
    start, period, close = np.exp(-(hours**2) / 8), np.exp(-days / 240), text * text * text
    ways: tuple[np.ndarray | int, ...] = (
        1,
        kind,
        same(a.venue, b.venue),
        text,
        close,
        same(a.headliner, b.headliner) & (a.event != INFERRED)[:, None],
        names * names,
        a.wording @ b.wording.T,
        np.exp(-days / 4) * (0.2 + 0.8 * names * names),
        start,
        np.exp(-3 * hours),
        same(a.day % 7, b.day % 7),
        same(free_next_day(a), free_next_day(b)) * start,
        np.exp(3 * (turn(a) @ turn(b).T - 1)),
        period,
        period * kind,
        np.exp(-2 * apart(np.log(a_levels), np.log(b_levels)) ** 2),
        signals(a) @ signals(b).T,
        a.posts @ b.posts.T,
        same(a.event == INFERRED, b.event == INFERRED),
    )
    stacked = np.empty((len(WAYS), len(a), len(b)), np.float32)
    for layer, way in zip(stacked, ways, strict=True):
        layer[:] = way
    return stacked


def kinship(alike: np.ndarray) -> np.ndarray:
    """Weights for pooling events of one kind."""
    ways = list(WAYS)
    kind, text, headliner = (alike[ways.index(way)] for way in ("type", "close text", "headliner"))
    return 0.1 * kind + np.maximum(text, headliner)


def self_likeness(traits: Traits, levels: np.ndarray) -> np.ndarray:
    """By way and event. It is found in blocks, as the whole square would be wasted."""
    blocks = (slice(first, first + 64) for first in range(0, max(len(traits), 1), 64))
    return np.hstack([np.diagonal(likeness(traits[b], levels[b], traits[b], levels[b]), 0, 1, 2) for b in blocks])
