import json
import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.explain.second_cohort import headline

CENTRES = 7 * np.array([[0, 0, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1]])


def cohort(seed, sizes=(70, 50, 40)):
    rng, group = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    frame = pl.DataFrame(rng.normal(CENTRES[group]), ["a", "b", "c", "d"])
    return frame.with_columns(fate=np.where(group == 1, "ill", "well"), wt=1.0 + group)


def cloud(seed):
    rng = np.random.default_rng(seed)
    return pl.DataFrame(rng.normal(rng.normal(0, 3, (300, 1)), 1, (300, 4)), ["a", "b", "c", "d"])


@pytest.fixture(scope="module")
def result():
    options = {"outcomes": "fate", "ignore": "wt", "noun": "patients"}
    return allsorts.cluster(cohort(0), 3, method="kmeans", **options)


def test_real_groups_come_back_with_their_profiles_and_outcomes(result):
    second = cohort(1, (30, 90, 40))
    found = result.validate(second)
    assert found.comes_back == dict.fromkeys(range(3), "group")
    assert "all 3 clusters come back, as real groups" in found.describe()
    assert (found.labels == result.assign(second).labels).all()
    own = found.summary()["clusters"][1]
    assert (own["first_share"], own["share"]) == (50 / 160, 90 / 160)
    assert own["outcomes"]["fate"]["shares"] == {"ill": 1}
    [a] = [each for each in own["hallmarks"] if each["field"] == "a"]
    assert a["first"][0] == pytest.approx(cohort(0)[70:120]["a"].mean())
    assert a["afresh"][0] == pytest.approx(second[30:120]["a"].mean())


def test_a_shuffled_cohort_does_not_replicate(result):
    shuffled = cohort(1).select(column.shuffle(seed) for seed, column in enumerate(cohort(1)))
    assert "group" not in result.validate(shuffled).comes_back.values()


def test_nor_does_it_where_one_field_leads():
    def leaning(seed):
        rng, group = np.random.default_rng(seed), np.arange(300) % 2
        return pl.DataFrame({"a": rng.normal(12 * group), "b": rng.normal(1.5 * group)})

    result, second = allsorts.cluster(leaning(0), 2, method="kmeans"), leaning(1)
    assert set(result.validate(second).comes_back.values()) == {"group"}
    shuffled = second.with_columns(pl.col("b").shuffle(0))
    assert set(result.validate(shuffled).comes_back.values()) == {"no"}


def test_what_a_small_first_cohort_shows_by_chance_is_not_asked_of_a_large_one():
    def one_field(seed, n):
        rng = np.random.default_rng(seed)
        return pl.DataFrame(rng.normal(np.outer(np.arange(n) % 2, [12] + [0] * 8)))

    result = allsorts.cluster(one_field(0, 50), 2)
    assert set(result.validate(one_field(1, 600)).comes_back.values()) == {"group"}


def test_the_slices_of_a_cloud_come_back_only_as_slices():
    found = allsorts.cluster(cloud(0), 2, method="kmeans").validate(cloud(1))
    assert found.comes_back == {0: "slice", 1: "slice"}


def test_a_group_that_is_gone_does_not_spoil_the_others(result):
    assert result.validate(cohort(1, (90, 90))).comes_back == {0: "group", 1: "group", 2: "no"}


def test_a_handful_tests_nothing(result):
    assert "could not be tested" in result.validate(cohort(1, (3, 3, 3))).describe()


def test_columns_may_be_absent_or_have_other_headers(result):
    second = cohort(1).drop("d", "fate").rename({"a": "alpha"})
    found = result.validate(second, columns={"a": "alpha"})
    assert set(found.comes_back.values()) == {"group"}
    assert all(name in " ".join(found.notes) for name in ("'d'", "'fate'"))
    with pytest.raises(allsorts.InputError, match="lacks most"):
        result.validate(second.drop("b"))


def test_a_new_site_is_left_unadjusted_and_outcomes_may_be_in_a_file_of_their_own():
    first = cohort(0).drop("fate", "wt").with_columns(site=np.tile(["north", "south"], 80))
    second = cohort(1).with_row_index("id").with_columns(site=pl.lit("east"))
    model = allsorts.cluster(first, 3, method="kmeans", adjust="site").model
    found = model.validate(second.drop("fate"), second["id", "fate"], outcomes="fate")
    assert set(found.comes_back.values()) == {"group"}
    assert list(found.summary()["outcomes"]) == ["fate"]
    assert "no effect of 'east'" in found.notes[-1]
    assert not any("not used" in note for note in found.notes)


def test_weights_count(result):
    found = result.validate(cohort(1), case_weight="wt")
    assert found.summary()["clusters"][2]["share"] == pytest.approx(120 / 290)
    assert set(found.comes_back.values()) == {"group"}


def test_a_saved_or_pickled_model_gives_the_same_and_knows_no_outcome(result, run):
    result.save("m.allsorts")
    printed = run("validate m.allsorts s.csv --outcome fate -o out", s=cohort(1).write_csv()).out
    own = result.validate("s.csv")
    assert own.describe() in printed
    assert "Among these 160 patients" in printed
    assert json.loads(Path("out/validation.json").read_text()) == own.summary()
    assert "Found afresh" in Path("out/validation.html").read_text()
    assert b"fate" not in (pickled := pickle.dumps(result.model))
    assert pickle.loads(pickled).validate("s.csv", outcomes="fate").summary() == own.summary()


@pytest.mark.parametrize(
    ("marks", "said"),
    [
        ("group untested", "the one cluster that could be tested comes back, as a real group"),
        ("no untested", "the one cluster that could be tested does not come back"),
        ("slice slice", "both clusters come back, as slices"),
        ("group slice no", "2 of the 3 clusters come back: 1 as a real group and 1 as a slice"),
    ],
)
def test_the_headline_counts_what_comes_back(marks, said):
    clusters = [{"comes_back": mark} for mark in marks.split()]
    summary = {"clusters": clusters, "noun": ("cat", "cats"), "n_objects": 90}
    assert headline(summary) == f"Among these 90 cats, {said}."


def test_without_records_no_cell_is_quoted(result):
    second = cohort(1).with_columns(pl.col("a").cast(str))
    second[0, "a"], second[1, "fate"] = "secret", "secret"
    found = result.validate(second)
    assert "secret" in found.to_html()
    assert "secret" not in found.to_html(records=False) + json.dumps(found.summary(records=False))


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        (["<=20", "20-50", ">50"], [0, 0, 1, 1, 2]),
        (["under 20", "20 to 50", "50+"], [0, 1, 1, 2, 2]),
        (["(0, 20]", "(20, 50]", "(50, 99]"], [0, 0, 1, 1, 2]),
        (["<20k", "20k-50k", ">50k"], [-1] * 5),
    ],
)
def test_a_number_goes_in_the_band_that_holds_it(order, expected):
    table = {"size": [*order, "3", "20", "20.5", "50", "51"]}
    objects = allsorts.read(table, settings={"size": {"order": order}})
    assert objects.fields["size"].values.codes[3:].tolist() == expected
