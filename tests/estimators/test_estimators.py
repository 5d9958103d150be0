import inspect
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import allsorts
from allsorts.estimators.base import Clusterer
from allsorts.methods import METHODS, method_named

PUBLIC = [getattr(allsorts, name) for name in allsorts.__all__]
CLASSES = [cls for cls in PUBLIC if inspect.isclass(cls) and issubclass(cls, Clusterer)]
every_class = pytest.mark.parametrize("cls", CLASSES)
GROUPS = np.repeat([0, 1], [40, 25])
EXCEPTIONS = {
    "precomputed": dict.fromkeys(
        ["check_clustering", "check_estimators_nan_inf"], "it passes rows of data, not distances"
    ),
    "gower": {"check_estimators_pickle": "its gaps leave a pair with no column to compare"},
}
NOT_AS_COPIES = {
    "check_sample_weight_equivalence_on_dense_data": "starts are random, and copies are no evidence"
}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x, y = rng.normal(12 * GROUPS, size=(2, len(GROUPS)))
    x[5] = np.nan
    return pd.DataFrame({"x": x, "y": y, "colour": np.where(GROUPS, "red", "blue")})


def test_every_method_has_an_estimator():
    assert sorted(cls.method for cls in CLASSES) == sorted(METHODS)


@every_class
def test_parameters_and_defaults_are_the_settings_of_the_method(cls):
    parameters = inspect.signature(method_named(cls.method)).parameters.values()
    settings = {one.name: one.default for one in parameters if one.kind is one.KEYWORD_ONLY}
    shared = {"n_clusters": None, "random_state": None, "n_jobs": None}
    own = {"metric": "fused"} if cls is allsorts.KMedoids else {}
    assert cls().get_params() == shared | settings | own


@pytest.mark.parametrize(
    "estimator",
    [cls() for cls in CLASSES]
    + [allsorts.KMedoids(metric=metric) for metric in ("precomputed", "gower", "euclidean")],
    ids=repr,
)
def test_scikit_learns_checks_pass(estimator):
    excepted = EXCEPTIONS.get(getattr(estimator, "metric", None), {}) | NOT_AS_COPIES
    check_estimator(estimator, expected_failed_checks=excepted, on_skip=None)


def test_sample_weight_is_the_case_weight(table):
    weights = np.where(GROUPS, 9.5, 1)
    fitted = allsorts.KMeans(2).fit(table, sample_weight=weights)
    result = allsorts.cluster(table.assign(w=weights), 2, method="kmeans", case_weight="w")
    assert_array_equal(fitted.labels_, 1 - GROUPS)
    assert_array_equal(fitted.result_.confidence, result.confidence)
    with pytest.raises(ValueError, match="sample_weight holds -1"):
        allsorts.KMeans(2).fit(table, sample_weight=-np.ones(len(table)))


@every_class
def test_it_fits_predicts_and_pickles(cls, table):
    fitted = pickle.loads(pickle.dumps(cls(2).fit(table)))
    assert_array_equal(fitted.labels_, GROUPS)
    assert (fitted.n_clusters_, fitted.result_.spec.method) == (2, cls.method)
    shuffled = table[["colour", "y", "x"]].assign(extra=1)
    for same in (shuffled, pl.DataFrame(table.to_dict("list")), table.to_numpy()):
        assert_array_equal(fitted.predict(same), GROUPS)
    shares = fitted.predict_proba(table)
    assert_array_equal(shares.argmax(axis=1), GROUPS)
    assert_allclose(shares.max(axis=1), fitted.result_.confidence, atol=1e-5)


@every_class
def test_it_ends_a_pipeline(cls, table):
    pipeline = make_pipeline(make_column_transformer((StandardScaler(), ["x", "y"])), cls(2))
    assert_array_equal(clone(pipeline).fit(table).predict(table[38:42]), [0, 0, 1, 1])


def test_settings_and_the_seed_reach_the_method():
    rows = np.random.default_rng(0).random((200, 3))
    options = {"random_state": 5, "on": "distances", "n_init": 1}
    labels = allsorts.cluster(rows, 6, method="kmeans", **options).labels
    assert_array_equal(allsorts.KMeans(6, **options).fit_predict(rows), labels)
    seeded = [allsorts.KMeans(6, random_state=np.random.RandomState(1)) for _ in range(2)]
    assert_array_equal(*(estimator.fit_predict(rows) for estimator in seeded))
    with pytest.raises(allsorts.InputError, match="n_init"):
        allsorts.KMeans(n_init=0).fit(rows)


def test_a_setting_is_not_taken_for_the_option_of_its_name(table):
    spec = allsorts.HkMedoids(2, missing=0.3).fit(table).result_.spec
    assert (spec.method_settings["missing"], spec.missing) == (0.3, ())
    spec = allsorts.Functional(min_size=3).fit(table).result_.spec
    assert (spec.method_settings["min_size"], spec.min_size) == (3, None)


def test_objects_with_side_inputs_and_a_chosen_count(table):
    ids = pd.DataFrame({"id": range(len(table))})
    visits = pd.concat(ids.assign(time=day, level=table["y"] + day) for day in range(4))
    objects = allsorts.read(ids.join(table), visits=visits, id="id")
    fitted = allsorts.KMedoids().fit(objects)
    assert_array_equal(fitted.labels_, GROUPS)
    assert_array_equal(fitted.predict(objects), GROUPS)
    assert_array_equal(fitted.predict_proba(objects).argmax(axis=1), GROUPS)


def test_an_object_with_nothing_to_compare(table):
    fitted, blank = allsorts.KMeans(2).fit(table), {name: [None] for name in table}
    assert fitted.predict(blank).tolist() == [-1]
    assert fitted.predict_proba(blank).tolist() == [[0.5, 0.5]]


def test_a_failed_fit_leaves_nothing_of_the_last(table):
    fitted = allsorts.KMeans(2).fit(table)
    with pytest.raises(allsorts.InputError):
        fitted.set_params(n_clusters=500).fit(table)
    with pytest.raises(NotFittedError):
        fitted.predict(table)
