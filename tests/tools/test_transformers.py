import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import allsorts


@pytest.mark.parametrize("name", ["Discretizer", "Imputer", "Embedder"])
def test_scikit_learns_checks_pass(name):
    check_estimator(getattr(allsorts, name)(), on_skip=None)


@pytest.mark.parametrize(("name", "tool"), [("Discretizer", "discretize"), ("Imputer", "impute")])
def test_a_row_alone_gets_what_the_function_gives_it(table, name, tool):
    gappy = table.mask(np.eye(*table.shape, dtype=bool))
    fitted, whole = getattr(allsorts, name)().fit(gappy), getattr(allsorts, tool)(gappy)
    pd.testing.assert_frame_equal(fitted.transform(gappy), whole)
    for row in (0, 4):
        alone = pd.DataFrame(gappy[row : row + 1].to_dict("list")).iloc[:, ::-1].assign(more=1)
        assert fitted.transform(alone).iloc[0].dropna().to_dict() == {
            **whole.iloc[row].dropna(),
            "more": 1,
        }


def test_new_extremes_have_bins_and_new_levels_are_not_filled_over(table):
    new = table[:2].assign(x=[-1e9, 1e9], colour=["mauve", None])
    assert allsorts.Discretizer().fit(table).transform(new).x.cat.codes.tolist() == [0, 2]
    assert allsorts.Imputer().fit(table).transform(new).colour.tolist()[0] == "mauve"


def test_they_chain_in_a_pipeline(table, groups):
    gappy = table.mask(np.random.default_rng(0).random(table.shape) < 0.1)
    steps = allsorts.Imputer(), allsorts.Discretizer(), allsorts.Embedder(), LogisticRegression()
    pipeline = make_pipeline(*steps).fit(gappy[:200], groups[:200])
    assert pipeline.score(gappy[200:], groups[200:]) > 0.9


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("name", ["Discretizer", "Imputer"])
def test_set_output_names_columns_rightly_in_whatever_order_they_come(table, name, library):
    frame = table if library == "pandas" else pl.DataFrame(table.to_dict("list"))
    shuffled = table.iloc[:, ::-1].assign(more=1).rename(columns=str.upper)
    shuffled = shuffled if library == "pandas" else pl.DataFrame(shuffled.to_dict("list"))
    fitted = getattr(allsorts, name)().fit(frame)
    expected = fitted.transform(frame)
    with config_context(transform_output=library):
        assert fitted.transform(shuffled).equals(expected)
    assert fitted.set_output(transform=library).transform(shuffled).equals(expected)
