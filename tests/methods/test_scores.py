import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from allsorts.algorithms.scores import adjusted_rand, bootstrap, contingency, interval, scores


def noisy(classes, share, rng):
    return np.where(rng.random(len(classes)) < share, rng.integers(3, size=len(classes)), classes)


def test_the_worked_example():
    found = scores(np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 1, 1]))
    assert found[:4] == pytest.approx((10 / 15, 0.3243, 4 / 9, 8 / 13), abs=1e-4)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6)), min_size=1, max_size=30))
def test_scores_agree_with_scikit_learn(pairs):
    first, second = np.array(pairs).T
    (_, only_second), (only_first, both) = metrics.pair_confusion_matrix(first, second)
    jaccard = both / either if (either := both + only_first + only_second) else 1
    assert scores(first, second) == pytest.approx(
        (
            metrics.rand_score(first, second),
            metrics.adjusted_rand_score(first, second),
            jaccard,
            2 * jaccard / (1 + jaccard),
            metrics.normalized_mutual_info_score(first, second),
        ),
        abs=1e-9,
    )


def test_objects_without_a_label_are_left_out():
    first, second = np.array([0, 0, 1, 1, -1, 1]), np.array([1, 1, 0, 0, 0, -1])
    assert contingency(first, second).tolist() == [[0, 2], [2, 0]]
    assert adjusted_rand(first, second) == 1


def test_a_million_objects_with_narrow_labels_do_not_overflow():
    labels = (np.arange(1_000_000) % 100).astype(np.int8)
    assert scores(labels, labels) == pytest.approx((1,) * 5)


def test_the_bootstrap_spreads_like_resampling_objects_one_by_one():
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=200)
    labels = noisy(classes, 0.3, rng)
    slow = [scores(classes[rows], labels[rows]) for rows in rng.integers(200, size=(500, 200))]
    draws = bootstrap(classes, [labels], rng)[:, 0]
    assert draws.std(axis=0) == pytest.approx(np.std(slow, axis=0), rel=0.12)
    assert draws.mean(axis=0) == pytest.approx(scores(classes, labels))


def test_resamples_are_paired():
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=200)
    good = noisy(classes, 0.3, rng)
    draws = bootstrap(classes, [good, 2 - good, noisy(good, 0.15, rng)], rng)[:, :, 1]
    assert interval(draws[:, 0] - draws[:, 1]) == pytest.approx([0, 0], abs=1e-12)
    assert interval(draws[:, 0] - draws[:, 2])[0] > 0


def test_intervals_cover_the_population_score():
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=20_000)
    labels = noisy(classes, 0.4, rng)
    ends = [
        interval(bootstrap(classes[rows], [labels[rows]], rng, 200)[:, 0, 1])
        for rows in np.arange(20_000).reshape(100, 200)
    ]
    assert sum(low <= adjusted_rand(classes, labels) <= high for low, high in ends) >= 88
