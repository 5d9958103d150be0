"""Synthetic objects in two groups, measured at sites that each read differently."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.stats.contingency import association

import allsorts
from allsorts.algorithms.scores import adjusted_rand, contingency
from allsorts.core.values import Labels, Numbers
from allsorts.explain.significance import cramers_v
from allsorts.kernels.levelling import levelled
from allsorts.methods import METHODS
from allsorts.space.confounders import Design, Levels, Spline, fit_confounder
from allsorts.space.effects import Effects

N = 120
GROUP, SITE = np.arange(N) // (N // 2), np.arange(N) % 3


def frame(numbers, **more):
    columns = {f"gene {chr(97 + at)}": own for at, own in enumerate(numbers.T)}
    return pl.DataFrame(columns | more, nan_to_null=True)


def follows(truth, table, **options):
    return adjusted_rand(truth, allsorts.cluster(table, 2, **options).labels)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    age, numbers = rng.uniform(20, 80, N), rng.normal(size=(N, 6)) + 3 * GROUP[:, None]
    numbers = numbers * np.array([1, 2, 0.6])[SITE, None] + rng.normal(0, 12, (3, 6))[SITE]
    numbers += np.outer(age / 10, rng.normal(size=6))
    numbers[rng.random((N, 6)) < 0.03] = np.nan
    return frame(numbers, batch=SITE + 1, age=age)


@pytest.fixture(scope="module")
def result(table):
    return allsorts.cluster(table, adjust=["batch", "age"])


def test_the_clusters_are_the_batches_until_they_are_adjusted_for(table, result):
    assert adjusted_rand(SITE, allsorts.cluster(table, 3, ignore="batch").labels) > 0.9
    assert result.labels.tolist() in (GROUP.tolist(), (1 - GROUP).tolist())
    assert (result.verdict, result.n_real_groups, result.n_outliers) == ("clusters", 2, 0)


@pytest.mark.parametrize("method", sorted(METHODS.keys() - {"auto"}))
def test_every_method_sees_the_adjusted_space(table, method):
    assert follows(GROUP, table, method=method, adjust=["batch", "age"]) > 0.9


def test_the_command_says_what_is_left_and_its_spec_file_repeats_it(table, run):
    table.write_csv("t.csv")
    run("inspect t.csv --adjust batch --write-spec s.toml")
    said = "Adjusted for batch (3 levels). The clusters hardly follow it"
    assert said in run("cluster t.csv -k 2 -o out --spec s.toml --adjust age").out
    assert said in (page := Path("out/report.html").read_text("utf-8"))
    assert "--adjust age" in page
    assert json.loads(Path("out/summary.json").read_text())["adjusted"]["age"]["association"] < 0.2


def test_an_object_gets_the_same_answer_alone_and_from_a_saved_model(table, result, tmp_path):
    result.save(tmp_path / "model")
    model = allsorts.load(tmp_path / "model")
    for row in (0, 1, 62):
        alone = model.assign(table.row(row, named=True)).to_frame()
        assert alone.row(0)[1:] == result.to_frame().row(row)[1:]
    assert not model.assign(table.filter(batch=2)).notes  # its high readings are no drift


def test_a_value_is_an_outlier_by_its_own_batch(table, result):
    means = table.group_by("batch").mean().sort("batch")
    assert result.assign(means.with_columns(batch=means["batch"].cast(int))).n_outliers == 0
    assert result.assign(means[1].with_columns(batch=3)).n_outliers == 1


def test_a_new_batch_or_no_batch_is_refused_and_a_gap_is_noted(table, result):
    with pytest.raises(allsorts.InputError, match=r"adjusted for 'batch'.*not fitted on: '4'"):
        result.assign(table.with_columns(batch=4))
    with pytest.raises(allsorts.InputError, match=r"lacks 1 column.*'batch'"):
        result.assign(table.drop("batch"))
    placed = result.assign(table[:2].with_columns(batch=None))
    assert any("'batch' is a gap for 2 objects" in note for note in placed.notes)


@pytest.mark.parametrize(
    ("column", "message"),
    [([f"s{n}" for n in range(N)], "120 levels among 120"), ([None] * N, "which is empty")],
)
def test_what_cannot_be_adjusted_for_is_refused(table, column, message):
    with pytest.raises(allsorts.InputError, match=message):
        allsorts.cluster(table.with_columns(lot=pl.Series(column, dtype=str)), adjust="lot")


def test_categories_are_adjusted():
    rng = np.random.default_rng(0)
    causes = np.column_stack([GROUP] * 5 + [SITE == 0] * 9)
    answers = np.where(causes ^ (rng.random(causes.shape) < 0.1), "yes", "no")
    table = frame(answers, site=SITE)
    assert follows(GROUP, table, ignore="site") < 0.1
    for method in ("auto", "kmedoids"):
        assert follows(GROUP, table, adjust="site", method=method) > 0.8


def test_series_and_vectors_are_adjusted():
    rng, times = np.random.default_rng(0), np.arange(8)
    values = rng.normal(np.sin(times + 2 * GROUP[:, None]), 0.2) + 4 * SITE[:, None]
    table = pl.DataFrame({"id": np.arange(N), "site": SITE})
    series = pl.DataFrame({"id": np.arange(N).repeat(8), "time": np.tile(times, N)})
    for side in (series.with_columns(level=values.ravel()), frame(values, id=np.arange(N))):
        assert follows(GROUP, [table, side], adjust="site") > 0.9


def test_a_site_that_sees_more_of_one_group_keeps_its_objects_in_it():
    rng, site = np.random.default_rng(0), np.arange(300) % 2
    group = (rng.random(300) < 0.15 + 0.7 * site).astype(int)
    numbers = rng.normal(size=(300, 6)) + 2 * group[:, None] + rng.normal(0, 5, (2, 6))[site]
    result = allsorts.cluster(frame(numbers, site=site), 2, adjust="site")
    assert adjusted_rand(group, result.labels) > 0.85
    assert "still follow it closely" in result.describe()


def test_the_steps_of_a_scale_do_not_become_groups():
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 80, 600)
    answers = rng.normal(2.6 + age[:, None] / 150 + rng.normal(0, 0.6, (600, 1)), 0.5, (600, 2))
    table = frame(answers.round().clip(1, 5), age=age)
    assert allsorts.cluster(table, 3, adjust="age").verdict == "gradient"


def test_a_trait_that_is_only_the_batchs_is_not_told():
    rng, site = np.random.default_rng(0), ((np.arange(N) % 5 == 0) ^ GROUP).astype(int)
    numbers = rng.normal(size=(N, 5)) + 6 * GROUP[:, None]
    table = frame(numbers, site=site, reagent=rng.normal(20.0 * site))
    result = allsorts.cluster(table, 2, adjust="site")
    for cluster in result.summary()["clusters"]:
        assert "reagent" not in cluster["name"]
        assert all(abs(t["effect"]) < 0.3 for t in cluster["traits"] if t["field"] == "reagent")
        first = cluster["traits"][0]
        recorded = table.filter(result.labels == cluster["cluster"])[first["field"]].mean()
        assert first["inside"] == pytest.approx(recorded)


def test_large_effects_are_those_of_least_squares_and_a_gap_has_its_own():
    rng = np.random.default_rng(0)
    codes, age = rng.integers(-1, 3, 4000), rng.uniform(0, 10, 4000)
    age[codes == 0] += 3
    noise = rng.normal(size=4000)
    column = noise * np.array([1, 2, 1, 0.5])[codes] + np.array([0, 9, -5, 4])[codes] + 2 * age
    values = {"site": Labels(codes, ("a", "b", "c")), "age": Numbers(age)}
    design = Design.of([Levels("site", ("a", "b", "c")), Spline.fit("age", age)], values)
    effects, causes = Effects.fit(column[:, None], design, np.ones(4000)), design.matrix.toarray()
    fitted = causes @ np.linalg.lstsq(causes, column)[0]
    assert np.abs(effects.expected(design)[:, 0] - fitted).max() < 0.2
    assert np.corrcoef(effects.removed(column[:, None], design)[:, 0], noise)[0, 1] > 0.995


def test_chance_in_small_levels_is_left_alone_and_case_weights_count():
    rng, codes = np.random.default_rng(0), np.arange(200) // 2
    levels = tuple(map(str, range(100)))
    design = Design.of([Levels("site", levels)], {"site": Labels(codes, levels)})
    column = rng.normal(size=(200, 1))
    left = Effects.fit(column, design, np.ones(200)).removed(column, design)
    assert np.corrcoef(left[:, 0], column[:, 0])[0, 1] > 0.95  # 0.71 with no shrinking
    column += 5 * codes[:, None]
    effects = Effects.fit(column, design, np.tile([3.0, 1], 100))
    means = column.reshape(100, 2) @ [0.75, 0.25]
    assert np.median(np.abs(effects.expected(design)[::2, 0] - means)) < 0.02


def test_many_whole_numbers_are_codes_only_if_neighbours_are_unlike():
    rng, numbers = np.random.default_rng(0), np.arange(600) % 30
    for effects, reading in (rng.normal(size=(30, 3)), "30 levels"), (np.c_[:30] / 5, "a number"):
        columns = rng.normal(effects[numbers])
        assert fit_confounder("x", Numbers(numbers + 1.0), columns.copy).reading == reading


def test_levelling_gives_each_site_the_usual_shares():
    expected, usual = np.array([[0.7, 0.2, 0.1]] * 3), np.array([0.4, 0.3, 0.3])
    shares = levelled(np.eye(3), expected, usual, np.array([3]))
    assert np.allclose(shares, [[4 / 7, 1 / 7, 2 / 7], [0, 1, 0], [0, 0, 1]])
    assert np.allclose(expected[0] @ shares, usual)


def test_cramers_v_is_scipys_where_chance_is_nothing():
    first = np.random.default_rng(0).integers(4, size=20_000)
    second = (first + np.random.default_rng(1).integers(2, size=20_000)) // 2
    theirs = association(contingency(first, second))
    assert cramers_v(first, second, np.ones(20_000)) == pytest.approx(theirs, abs=1e-3)


def test_cramers_v_of_a_small_table_is_bergsmas_whatever_the_unit_of_the_weights():
    first, second = np.repeat([0, 0, 2, 2], [8, 2, 2, 8]), np.repeat([0, 1, 0, 1], [8, 2, 2, 8])
    by_hand = ((0.6**2 - 1 / 19) / (1 - 1 / 19)) ** 0.5
    assert cramers_v(first, second, np.full(20, 0.01)) == pytest.approx(by_hand)
