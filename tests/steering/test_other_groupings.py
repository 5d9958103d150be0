import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import allsorts
from allsorts.schema.spec_file import spec_text


@pytest.fixture(scope="module")
def first(planted):
    return allsorts.cluster(planted[0])


@pytest.fixture(scope="module")
def by_stage(first, planted):
    return max(first.alternatives(), key=lambda r: adjusted_rand_score(planted[2], r.labels))


def test_two_independent_groupings_are_both_found(first, planted):
    for truth in planted[1:]:
        found = [first, *first.alternatives()]
        assert max(adjusted_rand_score(truth, each.labels) for each in found) == 1


def test_comments_that_are_unrelated_to_the_numbers_give_their_topics(planted):
    rng = np.random.default_rng(2)
    topics = ["parcel late box damaged courier lost", "price high cheaper costly discount fee"]
    truth = rng.integers(2, size=len(planted[0]))
    comments = [" ".join(rng.choice(topics[each].split(), 5)) for each in truth]
    table = planted[0].drop("age", "children").with_columns(comment=pl.Series(comments))
    other = allsorts.cluster(table, 2, kinds={"comment": "text"}).alternatives()[0]
    assert (other.basis, adjusted_rand_score(truth, other.labels)) == ("by comment", 1)


def test_an_alternative_says_what_it_rests_on_and_has_its_own_verdict(by_stage):
    assert set(by_stage.basis.removeprefix("by ").split(", ")) == {"age", "children"}
    assert by_stage.basis in repr(by_stage)
    assert (by_stage.verdict, by_stage.n_real_groups) == ("clusters", 2)


def test_its_saved_model_places_objects_as_it_did(by_stage, planted, tmp_path):
    by_stage.save(tmp_path / "model")
    assert (allsorts.load(tmp_path / "model").assign(planted[0]).labels == by_stage.labels).all()


def test_a_spec_file_repeats_an_alternative_at_another_count_and_edited(
    by_stage, planted, tmp_path
):
    edited = by_stage.at(3).merged([1, 2]).split(0)
    assert edited.n_clusters == 3
    assert {"age", "children"} == set(list(edited.influence)[:2])
    (tmp_path / "spec.toml").write_text(spec_text(edited.explanation.fitted.objects))
    assert (allsorts.cluster(planted[0], spec=tmp_path / "spec.toml").labels == edited.labels).all()


def test_three_plain_blobs_have_no_alternative():
    rng = np.random.default_rng(1)
    points = np.repeat([[0, 0], [10, 0], [5, 9]], 60, axis=0) + rng.normal(size=(180, 2))
    with pytest.raises(allsorts.InputError, match=r"no alternative 1.*none came out"):
        allsorts.cluster({"x": points[:, 0], "y": points[:, 1]}, alternative=1)


@pytest.mark.parametrize("wrong", [-1, "age", (1, 0), 1.5])
def test_a_wrong_alternative_is_refused(planted, wrong):
    with pytest.raises(allsorts.InputError, match="alternative"):
        allsorts.cluster(planted[0], alternative=wrong)
