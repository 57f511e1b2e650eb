from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

from letout.analysis.patterns.comparison import compare_methods, silhouette
from letout.analysis.patterns.kmeans import best_k, kmeans
from letout.analysis.patterns.random_swap import random_swap
from letout.analysis.patterns.spade import frequent_sequences
from letout.simulation.trips import planted_clusters

POINTS = st.lists(st.tuples(st.integers(-50, 50), st.integers(-50, 50)), min_size=1, max_size=60).map(
    lambda points: 100.0 * np.array(points)
)
SEQUENCES = st.dictionaries(st.lists(st.integers(0, 4), max_size=8).map(tuple), st.integers(1, 4), max_size=10)


def found_centres(planted, clustering):
    return int((cdist(planted, clustering.centres).min(axis=1) < 50).sum())


@given(POINTS, st.integers(1, 8), st.integers(0, 99))
def test_random_swap_is_never_worse_than_its_start_and_its_error_is_true(points, k, seed):
    random = np.random.default_rng(seed)
    start = kmeans(points, k, random)
    found = random_swap(points, start, 40, random)
    assert found.error <= start.error
    assert found.error == pytest.approx(cdist(points, found.centres, "sqeuclidean").min(axis=1).sum(), abs=1e-3)


def test_when_one_kmeans_run_misses_planted_centres_then_random_swap_finds_them_all():
    failures = 0
    for seed in range(10):
        (points, planted), random = planted_clusters(seed), np.random.default_rng(seed)
        start = kmeans(points, 15, random)
        failures += found_centres(planted, start) < 15
        assert found_centres(planted, random_swap(points, start, 500, random)) == 15
    assert failures >= 3


@pytest.mark.parametrize("centres", [3, 7, 15])
def test_when_clusters_are_planted_then_k_is_their_number(centres):
    assert best_k(planted_clusters(1, centres, 500)[0], np.random.default_rng(0)) == centres


def test_when_clusters_are_plain_then_random_swap_and_hdbscan_agree():
    points, planted = planted_clusters(2, 6, 400)
    trials = compare_methods(points, np.random.default_rng(0))
    assert [found_centres(planted, trials[method].clustering) for method in ("random_swap", "hdbscan")] == [6, 6]
    assert trials["random_swap"].silhouette > 0.7


def test_when_all_points_are_one_then_there_is_one_cluster():
    trials = compare_methods(np.full((30, 2), 250.0), np.random.default_rng(0))
    assert trials["random_swap"].clustering.centres.tolist() == [[250, 250]]


def test_silhouette_equals_scikit_learns_on_the_points_that_are_not_noise():
    random = np.random.default_rng(0)
    points, labels = random.normal(size=(80, 2)), np.r_[9, random.integers(-1, 4, 79)]
    expected = silhouette_score(points[labels >= 0], labels[labels >= 0])
    assert silhouette(cdist(points, points), labels) == pytest.approx(expected)


@given(SEQUENCES, st.integers(1, 8), st.integers(1, 6))
def test_spade_equals_a_brute_force_count(sequences, least, longest):
    held = Counter()
    for sequence, weight in sequences.items():
        held.update({pattern: weight for size in range(longest) for pattern in combinations(sequence, size + 1)})
    assert frequent_sequences(sequences, least, longest) == {one: n for one, n in held.items() if n >= least}
