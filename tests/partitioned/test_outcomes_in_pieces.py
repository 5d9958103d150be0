import numpy as np
import polars as pl
import pytest

import allsorts

ASIDE = {"survival": ("days", "died"), "outcomes": ["cost", "grade"], "case_weight": "wt"}


def flat(value):
    if isinstance(value, dict | list):
        items = sorted(value.items()) if isinstance(value, dict) else enumerate(value)
        return [leaf for key, item in items if key != "median" for leaf in flat(item)]
    return [value]


def figures(summary):
    """All but the medians, since that of an amount is from the sample."""
    return flat([[own["outcomes"], own["survival"]] for own in (summary, *summary["clusters"])])


@pytest.fixture
def study(table):
    rng, n = np.random.default_rng(2), len(table)
    columns = {"days": rng.integers(1, 900, n), "cost": rng.gamma(2, 9, n).round(2)}
    columns |= {"grade": rng.integers(1, 4, n), "wt": rng.integers(1, 4, n)}
    table.with_columns(pl.DataFrame(columns)).write_csv("t.csv")


def test_pieces_give_the_outcomes_and_survival_of_the_whole(study, streamed):
    result = streamed(allsorts.cluster, "t.csv", 3, method="kmeans", **ASIDE)
    whole, pieces = result.validate("t.csv"), streamed(result.validate, "t.csv")
    assert len(result.objects) == 300
    assert figures(result.summary()) == pytest.approx(figures(whole.summary()))
    assert figures(pieces.summary()) == pytest.approx(figures(whole.summary()))
    assert pieces.comes_back == whole.comes_back


def test_workers_give_them_too(study, client):
    result = allsorts.cluster("t.csv", 3, method="kmeans", **ASIDE)
    spread = result.validate("t.csv", scheduler=client)
    assert figures(spread.summary()) == pytest.approx(figures(result.summary()))
