from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from letout.core.records import Event
from letout.store.identity import match

START = datetime(2025, 6, 14, 20, tzinfo=UTC)
SHOW = Event("Paper Lanterns", START)
HOUR, WEEK = timedelta(hours=1), timedelta(weeks=1)


def coming(event):
    return True


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (SHOW, replace(SHOW, start=START + WEEK)),
        (SHOW, replace(SHOW, title="An Evening of Strings")),
        (SHOW, replace(SHOW, title="SOLD OUT: Paper Lanterns", start=START + HOUR)),
        (SHOW, replace(SHOW, title="Paper Lanterns (new date)", start=START + WEEK)),
        (replace(SHOW, uid="7"), Event("Another Name", START + WEEK, uid="7")),
        (replace(SHOW, url="https://hall.example/7"), Event("Another", START + WEEK, url="https://hall.example/7")),
        (replace(SHOW, uid="made up anew"), replace(SHOW, uid="at each reading")),
    ],
)
def test_when_a_listing_is_moved_or_renamed_then_it_is_the_same(before, after):
    assert match([before], [after], coming) == {0: before}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (Event("Foxes vs Bulls", START), Event("Foxes vs Bucks", START + WEEK)),
        (replace(SHOW, uid="7"), replace(SHOW, uid="8", start=START + WEEK)),
        (replace(SHOW, venue="Attic"), Event("Quiz", START, venue="Cellar")),
    ],
)
def test_when_another_event_takes_its_place_then_it_is_not_the_same(before, after):
    assert match([before], [after], coming) == {}


def test_when_a_weekly_show_rolls_on_then_the_past_night_has_not_moved():
    nights = [replace(SHOW, start=START + week * WEEK) for week in range(3)]
    assert match(nights[:2], nights[1:], lambda event: event.start > START) == {0: nights[1]}


def test_when_matinee_and_evening_both_shift_then_each_keeps_its_own():
    old = [replace(SHOW, start=START - 6 * HOUR), SHOW]
    new = [replace(event, start=event.start + HOUR) for event in reversed(old)]
    assert match(old, new, coming) == {0: old[1], 1: old[0]}


listings = st.lists(
    st.builds(
        Event,
        st.sampled_from(["Quiz", "Quiz night", "Jazz", "!!!"]),
        st.integers(0, 60).map(lambda hours: START + hours * HOUR),
        uid=st.sampled_from([None, "1", "2"]),
    ),
    max_size=8,
)


@given(listings, listings)
def test_when_any_two_readings_are_matched_then_no_listing_is_used_twice(old, new):
    found = match(old, new, coming)
    assert len({id(event) for event in found.values()}) == len(found)


@given(listings, st.randoms())
def test_when_a_reading_is_only_reordered_then_every_listing_finds_itself(old, random):
    new = random.sample(old, len(old))
    found = match(old, new, coming)
    assert [(found[i].title, found[i].start) for i in range(len(new))] == [(e.title, e.start) for e in new]
