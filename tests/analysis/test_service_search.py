from collections import deque
from itertools import combinations_with_replacement

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from letout.analysis.service.fleet import Fleet, away
from letout.analysis.service.queues import Queue
from letout.analysis.service.schedules import covering
from letout.analysis.service.search import fewest_departures, shortest_waits

TICKS, PATHS, LOAD = 5, 6, 10


def counts(shape, most):
    return arrays(int, shape, elements=st.integers(0, most), fill=st.nothing())


queues = st.builds(Queue, counts((TICKS, PATHS), 10), counts(TICKS, 8), st.just(LOAD), st.integers(0, 2))
fleets = st.builds(Fleet, st.integers(0, 3).map(lambda spare: np.full(TICKS, spare)), st.integers(1, TICKS))


def person_by_person(queue, extra, path):
    """The slow reference: whether anyone waited too long, and how many were left after each tick."""
    line, in_time, left = deque(), True, []
    for tick in range(queue.ticks):
        line.extend([tick] * queue.demand[tick, path])
        for _ in range(min(len(line), queue.regular[tick] + extra[tick] * LOAD)):
            line.popleft()
        in_time &= not line or tick - line[0] < queue.patience
        left.append(len(line))
    return in_time, left


def fewest_by_trying_all(queue, required, fleet=None):
    for count in range(TICKS + 1):
        for ticks in combinations_with_replacement(range(TICKS), count):
            extra = np.bincount(np.array(ticks, int), minlength=TICKS)
            if (fleet is None or fleet.can_run(extra)) and queue.under(extra).served.sum() >= required:
                return count
    return None


@given(queues, counts(TICKS, 1))
def test_when_queues_are_summed_then_they_match_a_person_by_person_replay(queue, extra):
    outcome = queue.under(extra)
    for path in range(PATHS):
        assert (outcome.served[path], list(outcome.waiting[:, path])) == person_by_person(queue, extra, path)


@given(queues, counts(TICKS, 1))
def test_when_one_departure_changes_then_the_predicted_gain_or_loss_is_real(queue, extra):
    outcome = queue.under(extra)
    for tick, one in enumerate(np.eye(TICKS, dtype=int)):
        assert queue.under(extra + one).served.sum() == outcome.served.sum() + outcome.won_by_adding()[tick]
        if extra[tick]:
            assert queue.under(extra - one).served.sum() == outcome.served.sum() - outcome.lost_by_removing()[tick]


@given(queues, st.none() | fleets)
def test_when_every_path_must_be_served_then_the_count_is_the_exact_fewest(queue, fleet):
    extra = covering(queue, fleet)
    assert (None if extra is None else extra.sum()) == fewest_by_trying_all(queue, PATHS, fleet)


@given(queues, st.integers(1, PATHS))
def test_when_some_paths_may_fail_then_enough_are_served_and_no_departure_is_spare(queue, required):
    extra = fewest_departures(queue, required)
    assert queue.under(extra).served.sum() >= required
    assert extra.sum() <= fewest_by_trying_all(queue, required) + 1
    for one in np.eye(TICKS, dtype=int)[extra > 0]:
        assert queue.under(extra - one).served.sum() < required


@given(queues, st.integers(1, PATHS), counts(TICKS, 3), st.integers(1, TICKS))
def test_when_vehicles_are_limited_then_no_more_are_ever_out(queue, required, spare, round_trip):
    extra = fewest_departures(queue, required, Fleet(spare, round_trip))
    assert (extra >= 0).all()
    assert (away(extra, round_trip) <= spare).all()


def test_when_a_departure_could_leave_sooner_then_it_does():
    demand = np.array([[0], [10], [0], [0], [0]])
    queue = Queue(demand, np.zeros(5), LOAD, patience=3)
    assert list(shortest_waits(queue, fewest_departures(queue, 1), 1)) == [0, 1, 0, 0, 0]


def test_when_a_rare_late_crowd_may_be_given_up_then_the_usual_one_is_not_kept_waiting():
    demand = np.zeros((4, 10))
    demand[1, :9] = demand[2, 9] = 10
    queue, serves_all = Queue(demand, np.zeros(4), LOAD, patience=1), np.array([0, 0, 1, 0])
    assert list(shortest_waits(queue, serves_all, 10)) == [0, 0, 1, 0]
    assert list(shortest_waits(queue, serves_all, 9)) == [0, 1, 0, 0]


@given(queues, st.integers(1, PATHS), st.none() | fleets)
def test_when_departures_are_retimed_then_no_promise_is_broken(queue, required, fleet):
    before = fewest_departures(queue, required, fleet)
    after = shortest_waits(queue, before, required, fleet)
    assert queue.under(after).served.sum() >= min(required, queue.under(before).served.sum())
    assert (after.sum(), queue.under(after).waiting.sum()) <= (before.sum(), queue.under(before).waiting.sum())
    assert fleet is None or fleet.can_run(after)


def test_when_the_crowd_leaves_at_one_of_two_times_then_both_are_covered():
    demand = np.zeros((8, 10))
    demand[1, :5] = demand[6, 5:] = 20
    queue = Queue(demand, np.zeros(8), LOAD, patience=1)
    assert list(shortest_waits(queue, fewest_departures(queue, 9), 9)) == [0, 2, 0, 0, 0, 0, 2, 0]
