"""The ways in which two events can be alike. Each is a covariance, so each can be a level of the hierarchy."""

import numpy as np

from letout.features.traits import INFERRED, Traits

# For each way: the variance of size that it is expected to explain, and its expected weight in choosing a let-out.
WAYS = {
    "site": (0.1, -1.0),
    "type": (0.01, 1.5),
    "venue": (0.02, 1.5),
    "text": (0.01, 1.5),
    "close text": (0.02, 1.0),
    "names": (0.02, 1.0),
    "run of nights": (0.01, 1.5),
    "start": (0.01, 1.5),
    "same start": (0.002, 0.5),
    "weekday": (0.003, 0.3),
    "weekend and start": (0.005, 0.7),
    "season": (0.004, 0.2),
    "period": (0.008, 0.7),
    "type and period": (0.003, 0.3),
    "level of demand": (0.02, 0.3),
    "cues": (0.003, 0.0),
    "posts": (0.003, 0.0),
    "inferred": (0.02, 1.0),
}
SIZE_VARIANCES, LETOUT_WEIGHTS = np.array(list(WAYS.values())).T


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
    ways = (
        1,
        kind,
        same(a.venue, b.venue),
        text,
        close,
        names * names,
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
