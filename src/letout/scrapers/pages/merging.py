"""Joins what a page's markup says with what the page shows."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date, timedelta

from letout.core.records import Event
from letout.scrapers.pages.listings import alike, completed, timed
from letout.scrapers.pages.plain import Shown
from letout.scrapers.pages.schema import Marked

_MOST_COMPARED = 200
# The most events that stand beside another on its own page.
_SIDEBAR = 8
# Markup with a night's own dates often ends it "the next day".
_NIGHT = timedelta(days=2)


def merged(marked: list[Marked], shown: list[Shown], subject: str | None) -> list[Event]:
    """The marked events, completed from their cards, then the cards that the markup left out."""
    if not marked:
        own = [card.event for card in shown if card.event.title == subject and card.event.has_time]
        is_detail = subject and _is_about(subject, own, len(shown)) and len(shown) - len(own) <= _SIDEBAR
        return own if is_detail else [card.event for card in shown]
    by_day: defaultdict[date, list[Shown]] = defaultdict(list)
    for card in shown:
        by_day[card.event.start.date()].append(card)
    events: list[Event] = []
    used: set[int] = set()
    for one in marked:
        days = dict.fromkeys([one.event.start.date(), one.written.date()])
        near = [card for day in days for card in by_day[day][:_MOST_COMPARED]]
        cards = [card for card in near if alike(card.event.title, one.event.title)]
        cards = cards or [card for card in near if alike(card.text, one.event.title)]
        cards = cards or [card for card in near if card.event.has_time and card.event.start == one.event.start][:1]
        cards.sort(key=lambda card: (not _agrees(one, card.event), id(card) in used, not card.event.has_time))
        used.update(
            id(card) for card in cards if card is cards[0] or not card.event.has_time or _agrees(one, card.event)
        )
        events += _completed(one, cards[0].event if cards else None)
    if subject and len(marked) < 3 and _is_about(subject, events, len(shown)):
        others = [
            card for card in shown if card.event.title == subject and card.event.has_time and id(card) not in used
        ]
        return events + [card.event for card in others if len(others) > 1]
    return events + _left_out(events, shown, used)


def _is_about(subject: str, events: list[Event], cards: int) -> bool:
    """Whether this is one event's own page, on which other dates are asides. A festival's page lists its parts."""
    own = [event for event in events if alike(event.title, subject)]
    is_run = any(event.end and event.end - event.start > _NIGHT for event in own)
    return bool(own) and not (is_run and cards > _SIDEBAR)


def _agrees(marked: Marked, card: Event) -> bool:
    return marked.event.start in (card.start, card.doors) or marked.written == card.start.replace(tzinfo=None)


def _completed(marked: Marked, card: Event | None) -> list[Event]:
    event = marked.event
    if card and card.has_time:
        # Many sites write the local time and call it UTC. The page itself shows which they meant.
        shift = marked.written - event.start.replace(tzinfo=None)
        if event.has_time and shift and event.start + shift in (card.start, card.doors):
            event = replace(event, start=event.start + shift, end=event.end and event.end + shift, doors=None)
        if not event.has_time and event.end and event.end - event.start < _NIGHT and card.start.hour >= 20:
            event = replace(event, end=None)
    if card and card.start.date() == event.start.date():
        event = completed(event, card)
    if not event.has_time:
        return timed(event, marked.said)
    for said in marked.said[:1]:
        if said.doors is not None and event.doors is None and event.start.time() in (said.start, said.doors):
            told = timed(replace(event, end=None), [said])[0]
            event = replace(event, doors=told.doors)
    return [event]


def _left_out(events: list[Event], shown: list[Shown], used: set[int]) -> list[Event]:
    """Unmarked cards count if they stand in a list, and are not further days of a marked run."""
    sizes = Counter(card.shape for card in shown)
    matched = {card.shape for card in shown if id(card) in used}
    runs = [event for event in events if event.end and event.end.date() > event.start.date()][:_MOST_COMPARED]
    return [
        card.event
        for card in shown
        if id(card) not in used
        and (card.shape in matched or sizes[card.shape] > len(events))
        and not any(
            run.start.date() <= card.event.start.date() <= (run.end or run.start).date()
            and not card.event.has_time
            and alike(run.title, card.event.title)
            for run in runs
        )
    ]
