"""SPADE (Zaki 2001), for sequences of single items."""

from collections.abc import Mapping

import numpy as np

from letout.core.errors import InputError

LONGEST = 5
MOST_PATTERNS = 200_000

Pattern = tuple[int, ...]


def frequent_sequences(
    sequences: Mapping[Pattern, float], least: float, longest: int = LONGEST
) -> dict[Pattern, float]:
    """The patterns held, in order and with gaps allowed, by at least `least` sequences. Each comes with its count."""
    weights = np.array(list(sequences.values()), float)
    items = np.array([item for sequence in sequences for item in sequence], int)
    # An occurrence is a position in all the sequences laid end to end, so it names both a sequence and a time.
    owners = np.repeat(np.arange(len(sequences)), [len(sequence) for sequence in sequences] or 0)
    sequence_ends = np.searchsorted(owners, owners, side="right")
    found: dict[Pattern, float] = {}

    def grow(prefix: Pattern, occurrences: np.ndarray) -> None:
        """Mine one equivalence class, given in order the id-lists of its possible members."""
        members = []
        by_item = np.argsort(items[occurrences], kind="stable")
        ordered = occurrences[by_item]
        first = np.r_[True, (np.diff(items[ordered]) != 0) | (np.diff(owners[ordered]) != 0)]
        earliest = ordered[first]
        present, starts = np.unique(items[earliest], return_index=True)
        supports = np.add.reduceat(weights[owners[earliest]], starts)
        stops = np.r_[starts[1:], len(earliest)]
        for at in np.flatnonzero(supports >= least):
            found[pattern := (*prefix, int(present[at]))] = float(supports[at])
            members.append((pattern, earliest[starts[at] : stops[at]]))
        if len(found) > MOST_PATTERNS:
            raise InputError(f"over {MOST_PATTERNS:,} sequences are frequent: raise --min-support")
        if len(prefix) + 1 == longest:
            return
        frequent = occurrences[np.isin(items[occurrences], present[supports >= least])]
        for pattern, ends in members:
            # The temporal join: what the other members hold later in the same sequence.
            low, high = np.searchsorted(frequent, ends, "right"), np.searchsorted(frequent, sequence_ends[ends])
            lengths = high - low
            if weights[owners[ends[lengths > 0]]].sum() >= least and lengths.any():
                grow(pattern, frequent[np.repeat(high - np.cumsum(lengths), lengths) + np.arange(lengths.sum())])

    if len(items):
        grow((), np.arange(len(items)))
    return found
