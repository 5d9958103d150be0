import numpy as np
import polars as pl
import pytest
from scipy.stats import mannwhitneyu

import allsorts
from allsorts.core.errors import InputError
from allsorts.core.wording import figure, percent
from allsorts.explain.map import flat_view


def people(n=200):
    rng = np.random.default_rng(0)
    is_old = np.arange(n) % 3 == 0
    return pl.DataFrame({
        "id": [f"p{at}" for at in range(n)],
        "age": rng.normal(30 + 30 * is_old, 6).round(1),
        "pulse": np.where(rng.random(n) < 0.1, np.nan, rng.normal(80 - 9 * is_old, 6)),
        "retired": np.where(is_old ^ (rng.random(n) < 0.05), "yes", "no"),
        "noise": rng.random(n),
    }).fill_nan(None)  # fmt: skip


@pytest.fixture(scope="module")
def result():
    return allsorts.cluster(people(), 2, method="kmeans")


def traits_of(result, cluster):
    return {t["label"]: t for t in result.summary()["clusters"][cluster]["traits"]}


def test_names_say_what_sets_a_cluster_apart(result):
    assert set(result.names[1].split(" · ")) == {"high age", "retired", "low pulse"}
    assert set(result.names[0].split(" · ")) == {"low age", "not retired", "high pulse"}


def test_effects_are_cliffs_delta_and_come_in_order(result):
    traits, frame, inside = traits_of(result, 1), people(), result.labels == 1
    ours, theirs = (frame["pulse"].filter(side).drop_nulls() for side in (inside, ~inside))
    wins = mannwhitneyu(ours, theirs).statistic / len(ours) / len(theirs)
    assert traits["pulse"]["effect"] == pytest.approx(2 * wins - 1)
    assert traits["pulse"]["inside"] == pytest.approx(ours.mean())
    assert traits["pulse"]["outside"] == pytest.approx(theirs.mean())
    effects = [abs(trait["effect"]) for trait in traits.values()]
    assert effects == sorted(effects, reverse=True)


def test_means_and_rules_count_every_object_though_the_rest_is_sampled(monkeypatch):
    monkeypatch.setattr("allsorts.kinds.Kind.most_described", 80)
    frame = people(600)
    result = allsorts.cluster(frame, 3, method="kmeans")
    summary = result.summary()
    assert summary["n_sampled"] < 130
    tests = {"over": "gt", "at most": "le", "is": "eq", "is not": "ne"}
    for cluster in summary["clusters"]:
        inside, rule = result.labels == cluster["cluster"], cluster["rule"]
        held = [
            getattr(pl.col(c["field"]), tests[c["test"]])(c["value"]) for c in rule["conditions"]
        ]
        met = frame.select(pl.all_horizontal(held).fill_null(False)).to_series().to_numpy()
        assert len(held) <= 3
        assert (rule["precision"], rule["coverage"]) == (inside[met].mean(), met[inside].mean())
        assert rule["precision"] > 0.7
        age = next(trait for trait in cluster["traits"] if trait["field"] == "age")
        assert age["inside"] == pytest.approx(frame["age"].filter(inside).mean())


def test_labels_do_not_pay_for_explanations():
    result = allsorts.cluster(people(), 2, method="kmeans")
    assert (len(result.labels), result.n_clusters, len(result.to_frame())) == (200, 2, 200)
    assert "sample" not in vars(result.explanation)


def test_names_are_kept_by_the_model_and_by_a_refit(result, tmp_path):
    result.renamed({0: "young"}).save(tmp_path / "model")
    assert allsorts.load(tmp_path / "model").names == {0: "young", 1: result.names[1]}
    again = allsorts.cluster(
        people(150).drop("noise").with_columns(noise=pl.col("age")),
        2,
        method="kmeans",
        previous=result,
    )
    assert again.names == result.names


def test_the_middle_of_a_line_is_named_so_and_names_differ():
    line = {"x": np.linspace(0, 1, 150)}
    assert set(allsorts.cluster(line, 3, method="kmeans").names.values()) == {
        "low x",
        "middling x",
        "high x",
    }
    assert len(set(allsorts.cluster(line, 9, method="kmeans").names.values())) == 9


def test_series_are_described_by_level_and_change_on_real_time():
    times = [0, 10, 40]
    rows = [(at, t, at / 50 + (5 + t / 10) * (at < 12)) for at in range(30) for t in times]
    labs = pl.DataFrame(rows, ["id", "time", "bili"], orient="row")
    objects = allsorts.read({"id": list(range(30))}, id="id", labs=labs)
    result = allsorts.cluster(objects, 2, method="kmeans")
    assert result.names[1] == "high bili, rising"
    assert traits_of(result, 1)["change in bili"]["inside"] == pytest.approx(4)
    curve = result.summary()["clusters"][1]["curves"][0]
    line = 5 + np.array(curve["grid"]) / 10
    assert (curve["grid"][0], curve["grid"][-1]) == (0, 40)
    for name, quantile in {"low": 0.25, "median": 0.5, "high": 0.75}.items():
        np.testing.assert_allclose(curve[name], line + np.quantile(np.arange(12) / 50, quantile))


def test_texts_are_described_by_their_distinctive_words():
    notes = [f"nice {'fast bikes' if at % 3 else 'old violin'} {at}" for at in range(30)]
    notes[1] = "nice fast bike"
    result = allsorts.cluster({"note": notes}, 2, method="kmeans", kinds={"note": "text"})
    assert result.names == {0: "“fast, bikes”", 1: "“old, violin”"}
    assert traits_of(result, 0)["note"]["shares"] == [["fast", 1, 0], ["bikes", 1, 0]]
    assert set(result.summary()["clusters"][1]["excerpts"]["note"]) < set(notes[::3])


def test_members_are_typical_borderline_and_outlying():
    x = [*np.linspace(-1, 1, 41), 4.6, -3, *np.linspace(9, 11, 21)]
    result = allsorts.cluster({"id": [f"x={v:g}" for v in x], "x": x}, 2, method="kmeans")
    found = result.summary()["clusters"][0]["members"]
    members = {role: each[0] for role, each in found.items()}
    assert abs(float(members["typical"]["id"][2:])) < 0.1
    assert (members["borderline"]["id"], members["borderline"]["next"]) == ("x=4.6", 1)
    assert "x=-3" in [each["id"] for each in found["outlying"][:2]]


def test_why_names_the_field_that_pulls_the_other_way(result):
    frame = people().with_columns(cluster=result.labels)
    odd = frame.filter(cluster=1, retired="no")["id"][0]
    why = result.why(odd)
    reasons = {reason.field: reason for reason in why.reasons}
    assert (why.cluster, why.next_cluster) == (1, 0)
    assert reasons["age"].pull > 0 > reasons["retired"].pull
    assert (reasons["retired"].value, reasons["retired"].usual) == ("no", "yes")
    assert repr(why).startswith(f"{odd} is in cluster 1")
    with pytest.raises(InputError, match="No object has the id 'nobody'"):
        result.why("nobody")


def test_the_map_finds_clusters_that_the_main_components_hide():
    rng = np.random.default_rng(0)
    places, points = np.arange(600) % 3, rng.normal(size=(600, 5)) * [9, 9, 1, 1, 1]
    points[:, 2:] += 8 * np.eye(3)[places]
    flat = flat_view(points, places)
    centres = np.array([flat[places == at].mean(axis=0) for at in range(3)])
    assert (np.square(flat[:, None] - centres).sum(axis=2).argmin(axis=1) == places).mean() > 0.99


def test_the_map_does_not_part_arbitrary_labels_in_many_dimensions():
    places = np.arange(100) % 2
    across = flat_view(np.random.default_rng(0).normal(size=(100, 300)), places)[:, 0]
    assert abs(across[places == 0].mean() - across[places == 1].mean()) < across.std()


def test_the_map_of_a_continuum_is_a_linear_view_of_it():
    points = np.random.default_rng(0).normal(size=(400, 6))
    flat = flat_view(points, np.digitize(points[:, 0], [-1, 0, 1]))
    assert np.linalg.lstsq(points - points.mean(axis=0), flat)[1].max() < 1e-12


def test_figures_keep_the_digits_that_matter():
    assert [figure(0.012345), figure(2011.46, 1.5), figure(123456.7)] == [
        "0.0123",
        "2011.5",
        "123,457",
    ]
    assert [percent(share) for share in (0, 0.001, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]


def test_the_description_fits_a_screen_at_any_count():
    text = allsorts.cluster(people(), 40, method="kmeans").describe()
    assert len(text.splitlines()) <= 24
    assert "and 26 more" in text


def test_what_few_members_have_does_not_describe_them():
    frame = people().with_columns(rare=pl.when(pl.int_range(200) < 9).then("age"))
    result = allsorts.cluster(frame, 2, method="kmeans")
    assert "rare" not in traits_of(result, 0) | traits_of(result, 1)


def test_a_form_with_nothing_to_say_still_has_members_and_a_report():
    x, ids = np.array([0, 1, 2, 20, 21, 22, 23]), list("abcdefg")
    matrix = pl.DataFrame({"id": ids} | dict(zip(ids, abs(x[:, None] - x), strict=True)))
    objects = allsorts.read({"id": ids}, id="id", far=matrix, kinds={"far": "distances"})
    result = allsorts.cluster(objects, 2, method="kmedoids")
    assert result.names == {0: "cluster 0", 1: "cluster 1"}
    assert result.summary()["clusters"][1]["members"]["typical"][0]["id"] == "b"
    assert "No single field sets this cluster apart" in result.to_html()


def test_objects_with_a_gap_form_no_island_on_the_map():
    places = np.arange(300) % 2
    points = np.random.default_rng(0).normal(10 * places[:, None], size=(300, 4))
    points[:20, :2] = np.nan
    across = flat_view(points, places)[places == 0, 0]
    assert abs(across[:10].mean() - across[10:].mean()) < 2 * across[10:].std()


def test_an_outlier_does_not_move_the_means_that_describe_clusters():
    rng = np.random.default_rng(0)
    columns = {name: rng.normal(np.repeat([0, 10], 100)) for name in "xy"}
    columns["x"][0] = 1e9
    traits = [t for c in allsorts.cluster(columns, 2).summary()["clusters"] for t in c["traits"]]
    assert {(round(t["inside"]), round(t["outside"])) for t in traits} == {(0, 10), (10, 0)}
