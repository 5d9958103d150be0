import json

import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.algorithms.scores import adjusted_rand, contingency
from allsorts.methods.functional import crowding, heterogeneity

REFERENCE = {"derivative": 2, "knots": 20, "quadrature": "gauss6"}
TIMES = np.linspace(0, 1, 60)


def inputs(curves, table=None):
    ids = pl.DataFrame({"id": np.arange(len(curves)), **(table or {})})
    headers = [str(at) for at in range(curves.shape[1])]
    return ids, ids.select("id").hstack(pl.DataFrame(curves, schema=headers, orient="row"))


def read(curves, table=None, **settings):
    ids, side = inputs(curves, table)
    return allsorts.read(ids, id="id", c=side, kinds={"c": "curve"}, settings={"c": settings})


def split(objects, k=None, **settings):
    return allsorts.cluster(objects, k, method="functional", **settings)


def clouds(sizes, seed=0):
    """Curves made from far-apart normal clouds of equal spread, and their classes."""
    classes = np.repeat(np.arange(len(sizes)), sizes)
    points = np.random.default_rng(seed).normal(size=(len(classes), 6)) + 8 * np.eye(6)[classes]
    return 5 + points @ np.sin(np.pi * np.outer(np.arange(1, 7), TIMES)), classes


def leaves(node):
    return [leaf for part in node["parts"] for leaf in leaves(part)] if "parts" in node else [node]


@pytest.fixture(scope="module")
def tecator(data_folder):
    table = pl.read_csv(data_folder / "tecator/objects.csv")
    spectra = pl.read_csv(data_folder / "tecator/spectra.csv")

    def objects(**settings):
        return allsorts.read(table.select("id"), spectra=spectra, settings={"spectra": settings})

    return objects, (table["label"] == "high fat").to_numpy().astype(int)


def test_the_worked_example():
    factors = np.array([1, 1.1, 1.3, 1.4, 1.55, 4, 4.2, 4.5])
    objects = read(np.outer(factors, np.linspace(0, 1, 100) ** 2), derivative=2, knots=20)
    distances = allsorts.distances(objects).parts["c"]
    counts = crowding.neighbour_counts(distances, np.array([1.5]))
    assert (counts[:, 0] / 8).tolist() == [0.5] * 5 + [0.25] * 3
    assert heterogeneity.mode_scores(distances, 1.5) == pytest.approx(
        [3, 3.3911, 3.64, 3.4978, 2.9511, 1.4844, 1.7689, 1.3956], abs=1e-4
    )

    result = split(objects, split="crowding", bandwidth=1.5, min_size=2)
    root = result.evidence["tree"]
    first, second = root["parts"]
    assert result.labels.tolist() == [0] * 5 + [1] * 3
    assert [root["shi"], first["shi"], second["shi"], root["score"]] == pytest.approx(
        [0.293718, 0.011673, 0.003953, 0.970114], abs=2e-6
    )
    ends = [part[centre][-1] for part in (first, second) for centre in ("mean", "median", "mode")]
    assert ends == pytest.approx([1.27, 1.3, 1.3, 4.2333, 4.2, 4.2], abs=1e-4)


@pytest.mark.parametrize("settings", [{"split": "crowding"}, {}, {"subsamples": 50}])
def test_the_reference_groups_of_the_meat_spectra(tecator, settings):
    result = split(tecator[0](**REFERENCE), **settings)
    assert np.bincount(result.labels).tolist() == [135, 64, 16]
    assert [leaf["name"] for leaf in leaves(result.evidence["tree"])] == ["1", "21", "22"]


def test_the_check_values_of_the_meat_spectra(tecator):
    objects = tecator[0](**REFERENCE)
    distances = allsorts.distances(objects).parts["spectra"]
    assert [distances[0, 1], distances.max()] == pytest.approx([11.41641, 42.05289], rel=1e-3)
    root = split(objects, split="crowding").evidence["tree"]
    assert [root["bandwidth"], root["shi"], root["score"], root["parts"][1]["score"]] == (
        pytest.approx([6.09767, 0.2443, 0.865, 0.243], abs=2e-3)
    )
    assert root["cuts"] == pytest.approx([0.3916], abs=0.5 / 215)


def test_other_semimetrics_on_the_meat_spectra(tecator):
    assert np.bincount(split(tecator[0](derivative=2)).labels).tolist() == [128, 87]
    assert split(tecator[0](derivative=0)).n_clusters == 1


def test_the_meat_spectra_split_by_fat_with_no_settings(tecator):
    result = split(tecator[0]())
    assert 2 <= result.n_clusters <= 4
    table = contingency(result.labels, tecator[1])
    assert (table.max(axis=1) >= 0.9 * table.sum(axis=1)).all()


def test_the_density_is_that_of_a_slow_twin():
    counts = np.random.default_rng(0).binomial(80, np.repeat([0.2, 0.6], 30))
    gaps = np.subtract.outer(counts, counts)[np.triu_indices(60, 1)]

    def criterion(width):
        u = (gaps / width) ** 2
        return (1 + np.sum(np.exp(-u / 4) * (u * u - 12 * u + 12)) / (32 * 60)) / width

    width = min(np.linspace(0.1, 1, 91) * 1.144 * counts.std(ddof=1) / 60**0.2, key=criterion)
    points, density = crowding.density_of(counts)
    kernels = np.exp(-(((points[:, None] - counts) / width) ** 2) / 2) / np.sqrt(2 * np.pi)
    assert density == pytest.approx(kernels.mean(axis=1) / width)


@pytest.mark.parametrize("seed", range(3))
def test_one_cloud_is_not_split(seed):
    result = split(read(clouds([120], seed)[0]))
    assert result.n_clusters == 1
    assert any(result.evidence["tree"]["stopped"] in note for note in result.notes)


def test_the_original_sees_unequal_groups_but_not_equal_ones():
    curves, classes = clouds([120, 40])
    original = {"split": "crowding"}
    assert adjusted_rand(split(read(curves, measure="level"), **original).labels, classes) == 1
    assert split(read(clouds([60, 60])[0], measure="level"), **original).n_clusters == 1


@pytest.mark.parametrize("sizes", [[60, 60], [120, 40], [100, 50, 25], [30] * 6])
def test_groups_are_found_whatever_their_sizes(sizes):
    curves, classes = clouds(sizes)
    assert adjusted_rand(split(read(curves)).labels, classes) == 1


def test_a_semimetric_is_chosen_only_when_none_is_given():
    rng, classes = np.random.default_rng(0), np.arange(100) % 2
    rates = np.arange(1, 10)[:, None]
    drifts = rng.normal(size=(100, 9)) @ (np.cos(np.pi * rates * TIMES) / rates**3)
    curves = drifts + np.outer(classes, 0.002 * np.sin(18 * np.pi * TIMES))
    chosen, given = split(read(curves)), split(read(curves, measure="level"))
    assert adjusted_rand(chosen.labels, classes) == 1
    assert chosen.evidence["semimetric"]["derivative"] > 0
    assert given.n_clusters == 1


@pytest.mark.parametrize(
    ("k", "found"), [(1, 1), (2, 2), (3, 3), (7, 7), ((2, 6), 3), ((1, 2), 2), ((4, 9), 4)]
)
def test_a_given_count_overrides_the_tests(k, found):
    result = split(read(clouds([50, 40, 30])[0]), k)
    tree = json.loads(json.dumps(result.evidence["tree"], allow_nan=False))
    assert result.n_clusters == found
    assert all(leaf["stopped"] for leaf in leaves(tree))
    for leaf in leaves(tree):
        assert leaf["size"] == np.sum(result.labels == result.model.stages.numbers[leaf["leaf"]])


def test_tiny_inputs_give_exactly_the_count():
    assert split({"x": [0, 100, 200, 9000, 9100, 9200]}, 2).labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert split({"x": [*range(7), 1_000_000], "c": list("abababab")}, 5).n_clusters == 5
    assert split({"x": [1, 1, 2, 2, 9, 9]}, 3).labels.tolist() == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize(("sizes", "least"), [([60, 60, 60], 0.95), ([400], 1)])
def test_a_table_and_curves_with_parts_missing(sizes, least):
    rng, (curves, classes) = np.random.default_rng(1), clouds(sizes)
    fields = rng.normal(size=(3, len(classes))) + 8 * np.eye(3)[:, classes]
    curves[::5], fields[:, 1::5] = np.nan, np.nan
    result = split(read(curves, dict(zip("xyz", fields, strict=True))))
    assert adjusted_rand(result.labels, classes) >= least


@pytest.mark.parametrize("measure", ["level", "shift"])
@pytest.mark.parametrize("rule", ["crowding", "position"])
def test_new_curves_follow_the_cuts_of_a_saved_tree(rule, measure, tmp_path):
    curves, classes = clouds([120, 40])
    result = split(read(curves, measure=measure), split=rule)
    result.save(tmp_path / "model.allsorts")
    model = allsorts.load(tmp_path / "model.allsorts")
    assert model.assign(read(curves[::-7])).labels.tolist() == result.labels[::-7].tolist()
    assert np.mean(model.assign(read(clouds([120, 40], seed=1)[0])).labels == classes) > 0.9


def test_more_objects_than_references():
    curves, classes = clouds([1500, 500])
    assert adjusted_rand(split(read(curves), 2, split="crowding").labels, classes) > 0.9


def test_the_median_can_stand_for_the_mean():
    curves, classes = clouds([120, 40])
    result = split(read(curves), 2, split="crowding", centre="median")
    assert 0 < result.evidence["tree"]["shi"] < 1
    assert adjusted_rand(result.labels, classes) == 1
