"""Which listing in a new reading of a source is which in the last one."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from letout.core.clock import service_day
from letout.core.records import Event

# Past this many pairs in one group, listings are paired in order of time instead of being compared.
MOST_PAIRS = 40_000

Key = Callable[[Event], Hashable | None]
Test = Callable[[Event, Event], bool]


def match(old: Sequence[Event], new: Sequence[Event], may_move: Callable[[Event], bool]) -> dict[int, Event]:
    """The old listing for each position in `new` that has one.

    `may_move` says whether an old listing can turn up on another day. Last week's quiz, dropping off a page as next
    month's is added, cannot.
    """
    own_ids, own_links = _unique(old, new, lambda event: event.uid), _unique(old, new, lambda event: event.url)

    def moved(before: Event, after: Event) -> bool:
        return not _told_apart(before, after) and (_day(before) == _day(after) or may_move(before))

    def renamed(before: Event, after: Event) -> bool:
        return not _told_apart(before, after) and before.venue == after.venue and before.goes_ahead

    steps: list[tuple[Key, Test]] = [
        (own_ids, _always),
        (lambda event: (event.title, event.start, event.venue, event.description), _always),
        (lambda event: (title_words(event.title), event.start), _always),
        (own_links, moved),
        (lambda event: title_words(event.title), moved),
        (_day, lambda before, after: moved(before, after) and _one_title_in_other(before, after)),
        (lambda event: event.start if event.has_time else None, renamed),
        (lambda event: True, lambda before, after: moved(before, after) and _one_title_in_other(before, after)),
    ]
    found: dict[int, Event] = {}
    left = dict(enumerate(old))
    for key, test in steps:
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for position, event in left.items():
            groups[key(event)][0].append(position)
        for position, event in enumerate(new):
            if position not in found:
                groups[key(event)][1].append(position)
        groups.pop(None, None)
        for olds, news in groups.values():
            for before, after in _nearest_first(olds, news, old, new):
                if before in left and after not in found and test(old[before], new[after]):
                    found[after] = left.pop(before)
    return found


def title_words(title: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", title.casefold())) or (title,)


def _nearest_first(
    olds: list[int], news: list[int], old: Sequence[Event], new: Sequence[Event]
) -> list[tuple[int, int]]:
    if len(olds) * len(news) > MOST_PAIRS:
        in_order = sorted(olds, key=lambda i: old[i].start), sorted(news, key=lambda j: new[j].start)
        return list(zip(*in_order, strict=False))
    pairs = [(i, j) for i in olds for j in news]
    return sorted(pairs, key=lambda pair: abs(old[pair[0]].start - new[pair[1]].start))


def _unique(old: Sequence[Event], new: Sequence[Event], key: Key) -> Key:
    """The key, but only where it names one listing: a venue's home page is no event's own link."""
    shared = {value for events in (old, new) for value, count in Counter(map(key, events)).items() if count > 1}
    return lambda event: None if key(event) in shared else key(event)


def _always(before: Event, after: Event) -> bool:
    return True


def _told_apart(before: Event, after: Event) -> bool:
    return bool(before.uid and after.uid and before.uid != after.uid)


def _day(event: Event) -> Hashable:
    return service_day(event.start, event.has_time)


def _one_title_in_other(before: Event, after: Event) -> bool:
    first, second = set(title_words(before.title)), set(title_words(after.title))
    return first <= second or second <= first
