import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import allsorts
from allsorts.algorithms.scores import adjusted_rand
from allsorts.core.case_weights import PrioritySample, as_repeated
from allsorts.core.errors import InputError
from allsorts.core.grouping import Grouping
from allsorts.methods import METHODS


@pytest.fixture(scope="module")
def survey():
    """Two kinds of respondent, equally many, of which one stands for four times the people."""
    rng, kind = np.random.default_rng(0), np.arange(120) % 2
    answers = {f"q{at}": rng.normal(2 + 6 * ((kind + at) % 2)).round() for at in range(6)}
    weight = np.where(kind, 0.4, 1.6) * rng.uniform(0.9, 1.1, 120)
    return pd.DataFrame({"respid": 7001.0 + 3 * np.arange(120), **answers, "weight": weight})


@pytest.fixture(scope="module")
def weighted(survey):
    return allsorts.cluster(survey, case_weight="Weight")


def with_weights(survey, *first):
    return survey.assign(weight=[*map(str, first), *["1"] * (len(survey) - len(first))])


def repeated(table):
    return table.loc[table.index.repeat(table.w)].drop(columns="w").reset_index(drop=True)


def test_shares_are_weighted_and_counts_are_not(weighted, survey):
    summary = weighted.summary()
    clusters, weights = summary["clusters"], survey.weight
    assert_allclose([each["share"] for each in clusters], [0.8, 0.2], atol=0.01)
    assert_allclose([c["weighted_size"] for c in clusters], weights.groupby(weighted.labels).sum())
    assert [each["size"] for each in clusters] == [60, 60]
    assert summary["effective_size"] == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    assert summary["verdict"] == "clusters"
    assert "weighted by weight" in weighted.describe()


def test_the_weight_is_no_field_and_is_not_in_the_model(weighted, survey):
    assert list(weighted.objects.fields) == [f"q{at}" for at in range(6)]
    assert "weight" not in weighted.model.stages.schema.kinds
    assert_array_equal(weighted.assign(survey.drop(columns="weight")).labels, weighted.labels)


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_the_scale_of_the_weights_changes_nothing(weighted, survey, factor):
    scaled = allsorts.cluster(survey.assign(weight=survey.weight * factor), case_weight="weight")
    for records in (True, False):
        ours, theirs = scaled.summary(records=records), weighted.summary(records=records)
        for summary in (ours, theirs):
            for cluster in summary["clusters"]:
                cluster["weighted_size"] = None
        rounded = {"parse_float": lambda text: round(float(text), 4)}
        assert json.loads(json.dumps(ours), **rounded) == json.loads(json.dumps(theirs), **rounded)


def test_whole_weights_give_the_distances_of_repeated_rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.lognormal(size=40), "y": rng.normal(size=40)})
    table = table.assign(c=rng.choice(list("abc"), 40), w=np.where(table.y > 0, 3, 1))
    firsts = table.w.cumsum() - table.w
    expected = allsorts.distances(repeated(table)).fused[np.ix_(firsts, firsts)]
    assert_allclose(allsorts.distances(table, case_weight="w").fused, expected, atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_cuts_where_it_would_cut_repeated_rows(method):
    """Most of the weight is at one end of a line, which draws the cut there."""
    rng = np.random.default_rng(0)
    along = np.linspace(0, 1, 120)
    table = pd.DataFrame(along[:, None] + rng.normal(0, 0.01, (120, 2)), columns=["x", "y"])
    table["w"] = np.where(along < 0.35, 20, 1)
    found = allsorts.cluster(table, 2, method=method, case_weight="w").labels
    plain = allsorts.cluster(table, 2, method=method, ignore="w").labels
    expected = allsorts.cluster(repeated(table), 2, method=method).assign(table).labels
    assert adjusted_rand(found, expected) > max(0.9, adjusted_rand(plain, expected))


def test_traits_are_weighted(weighted, survey):
    for cluster in weighted.summary()["clusters"]:
        trait, inside = cluster["traits"][0], weighted.labels == cluster["cluster"]
        values, weights = survey[trait["field"]], survey.weight
        assert trait["inside"] == pytest.approx(np.average(values[inside], weights=weights[inside]))
        assert trait["known"] == [60, 60]
        assert trait["exact"]


def test_one_heavy_object_is_still_too_few_to_show():
    places, codes = np.repeat([0, 1], 20), np.r_[1, np.zeros(19, int), np.ones(20, int)]
    weights = np.r_[500.0, np.ones(39)]
    groups = Grouping(places, 2, weights, hides_few=True, n_rows=np.ones(40))
    assert groups.shares(codes, 2)[0][0, 0] < 19 / 519  # four others hide it
    assert np.isnan(groups.means(np.where(codes, 1.0, np.nan))[0][0])


def test_a_valley_that_only_the_sampling_made_is_no_evidence():
    rng = np.random.default_rng(0)
    along = rng.normal(size=800)
    chance = np.where(np.abs(along) < 0.7, 0.2, 1)
    kept = rng.random(800) < chance
    table = pd.DataFrame(along[:, None] + rng.normal(0, 0.15, (800, 3)), columns=list("abc"))
    table = table.assign(w=1 / chance)[kept]
    assert allsorts.cluster(table, 2, method="kmeans", ignore="w").verdict == "clusters"
    assert allsorts.cluster(table, 2, method="kmeans", case_weight="w").verdict == "gradient"


def test_a_light_group_of_many_respondents_is_kept(survey):
    rare = survey.assign(weight=np.where(survey.weight < 1, 0.02, 1))
    result = allsorts.cluster(rare, case_weight="weight")
    assert_array_equal(result.labels, np.arange(120) % 2)
    assert result.n_real_groups == 2


def test_rows_without_weight_are_placed_and_change_nothing(weighted, survey):
    others = survey[:30].assign(respid=range(30), q0=400, weight=[0, np.nan] * 15)
    result = allsorts.cluster(pd.concat([survey, others], ignore_index=True), case_weight="weight")
    assert_allclose(result.confidence[:120], weighted.confidence)
    assert (result.labels >= 0).all()
    assert any("30 entries giving no weight" in note for note in result.summary()["notes"])


@pytest.mark.parametrize("cell", [-1, "heavy", "inf"])
def test_a_weight_that_cannot_be_right_is_refused(survey, cell):
    with pytest.raises(InputError, match=f"is the case weight, but holds '{cell}', row 1"):
        allsorts.read(with_weights(survey, 2, cell), case_weight="weight")


def test_codes_are_gaps_only_if_declared(survey):
    objects = allsorts.read(with_weights(survey, 999, -9, 999), case_weight="weight", missing=-9)
    assert objects.case_weights[:4].tolist() == [999, 0, 999, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"case_weight": "wieght"}, "Did you mean 'weight'"),
        ({"case_weight": "zero"}, "gives no object a weight"),
        ({"case_weight": np.ones(120)}, "give their column's name"),
        ({"case_weight": "respid", "id": "respid"}, "is the id"),
    ],
)
def test_a_wrong_option_is_refused(survey, options, message):
    with pytest.raises(InputError, match=message):
        allsorts.read(survey.assign(zero=0), **options)


@pytest.mark.parametrize("header", ["weight", "Final Wgt", "PSPWGHT", "WEIGHT_W42", "wt2"])
def test_an_undeclared_survey_weight_is_left_out(survey, header):
    objects = allsorts.read(survey.rename(columns={"weight": header}))
    assert list(objects.fields) == [f"q{at}" for at in range(6)]
    assert any(repr(header) in note and "--case-weight" in note for note in objects.notes)


@pytest.mark.parametrize(
    ("header", "factor", "others"),
    [
        ("weight", 70, {}),
        ("birth_weight", 1, {}),
        ("weight", 1.1, {"length": lambda table: table.weight ** (1 / 3)}),
    ],
)
def test_the_weight_of_a_body_is_a_field(survey, header, factor, others):
    table = survey.drop(columns="weight").assign(**{header: survey.weight * factor}, **others)
    assert header in allsorts.read(table).fields


def test_no_row_is_a_whole_copy_from_its_due():
    weights = np.random.default_rng(0).lognormal(size=50)
    counts = np.bincount(as_repeated(weights, 300), minlength=50)
    assert np.abs(counts - 300 * weights / weights.sum()).max() < 1
    assert as_repeated(np.array([0.2, 0, 0.3]), 300).tolist() == [0, 0, 2, 2, 2]


def test_a_sample_keeps_the_heavy_rows_and_the_total_however_the_rows_are_cut():
    weights = np.where(np.arange(5000) % 1000, 1.0, 900)
    whole = PrioritySample.draw(weights, 400, 3)
    pieces = (PrioritySample.draw(weights[at : at + 700], 400, 3, at) for at in range(0, 5000, 700))
    joined = PrioritySample.joined(pieces, 400)
    assert (joined.rows.tolist(), joined.threshold) == (whole.rows.tolist(), whole.threshold)
    assert set(range(0, 5000, 1000)) < set(whole.rows)
    total = np.maximum(weights[whole.rows], whole.threshold).sum()
    assert total == pytest.approx(weights.sum(), rel=0.08)
