import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from shapes import table
from synthetic import Recipe, planted

import allsorts
from allsorts.algorithms.latent_classes import Layout, refine
from allsorts.algorithms.scores import adjusted_rand
from allsorts.core.arrays import one_hot
from allsorts.space import FeatureGroup
from allsorts.space.feature_weights import learn_weights


@pytest.mark.parametrize("correlated", [True, False])
def test_gaps_are_integrated_out_as_scipy_does_it(correlated):
    rng, truth = np.random.default_rng(0), np.repeat([0, 1], 40)
    rows = rng.normal(size=(80, 4)) @ rng.normal(size=(4, 4)) + truth[:, None]
    rows[:, 1:][rng.random((80, 3)) < 0.3] = np.nan
    groups = [FeatureGroup(name, "table", 1, False, 1) for name in "abcd"]
    layout = Layout.fit(rows, groups, learn_weights(rows.astype(np.float32), groups))
    fit = refine(layout.split(rows), one_hot(truth, 2), 3, correlated=correlated)

    def log_joint(row, at):
        known, classes = ~np.isnan(row), fit.classes
        spread = np.linalg.inv(classes.precision) if correlated else np.diag(classes.variances[at])
        normal = multivariate_normal(classes.means[at, known], spread[np.ix_(known, known)])
        return (
            classes.log_sizes[at] + normal.logpdf(row[known]) + known.sum() * np.log(2 * np.pi) / 2
        )

    logs = np.array([[log_joint(row, at) for at in range(2)] for row in rows * layout.scales])
    assert np.allclose(fit.memberships, np.exp(logs - logsumexp(logs, axis=1, keepdims=True)))
    assert fit.log_likelihood == pytest.approx(logsumexp(logs, axis=1).mean())


def test_bic_finds_the_count_among_mixed_fields_with_gaps():
    frame, truth = planted(Recipe(600, n_groups=4, separation=8, skewed=0, gaps=0.1), seed=2)
    result = allsorts.cluster(frame, method="mixture")
    assert result.n_clusters == 4
    assert adjusted_rand(truth, result.labels) > 0.9


def test_correlated_fields_are_not_mistaken_for_classes():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1], 200)
    rows = (
        rng.normal(size=(400, 1)) * 2
        + rng.normal(size=(400, 4))
        + 5 * truth[:, None] * [1, 1, 0, 0]
    )
    result = allsorts.cluster(table(rows), method="mixture")
    assert result.evidence["covariance"] == "shared"
    assert adjusted_rand(truth, result.labels) > 0.9


@pytest.mark.parametrize("covariance", ["shared", "diagonal"])
def test_no_class_collapses_on_an_outlier_or_a_nearly_constant_field(covariance):
    rng, truth = np.random.default_rng(0), np.repeat([0, 1], 100)
    rows = np.c_[rng.normal(6 * truth[:, None], size=(200, 2)), np.arange(200) % 50 == 0] * 2.5
    rows[3, :2] = 1e9
    result = allsorts.cluster(table(rows), 2, method="mixture", covariance=covariance)
    assert adjusted_rand(truth, result.labels) > 0.95
