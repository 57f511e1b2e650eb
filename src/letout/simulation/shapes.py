"""How a crowd leaves: the share that has gone by each hour from the let-out, whose median is at zero."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy.special import ndtr

Shape = Literal["bell", "skewed", "two_humped", "flat"]


def _bell(hours: np.ndarray) -> np.ndarray:
    return ndtr(hours / 0.4)


def _skewed(hours: np.ndarray) -> np.ndarray:
    """A rush for the doors, then a long tail."""
    return ndtr(np.log(np.maximum(1 + hours / 0.6, 1e-9)) / 0.8)


def _two_humped(hours: np.ndarray) -> np.ndarray:
    """Half leave before the encore, and half after a drink."""
    return (ndtr((hours + 0.75) / 0.25) + ndtr((hours - 0.75) / 0.25)) / 2


def _flat(hours: np.ndarray) -> np.ndarray:
    return np.clip(0.5 + hours / 3, 0, 1)


SHAPES: dict[Shape, Callable[[np.ndarray], np.ndarray]] = {
    "bell": _bell,
    "skewed": _skewed,
    "two_humped": _two_humped,
    "flat": _flat,
}
# Every shape is all but complete within these hours of the let-out.
EARLIEST, LATEST = -2.0, 8.0
