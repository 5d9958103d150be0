import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.algorithms.scores import adjusted_rand

CLASSES = np.arange(90) % 3
each_combiner = pytest.mark.parametrize("combine", ["co-association", "voting", "bipartite"])


def read(*parts, **options):
    ids = pl.DataFrame({"id": range(len(parts[0]))})
    sides = {f"part{at}": ids.hstack(pl.DataFrame(part)) for at, part in enumerate(parts)}
    return allsorts.read(ids, id="id", kinds=dict.fromkeys(sides, "vector"), **sides, **options)


def three_parts(seed):
    parts = np.random.default_rng(seed).normal(size=(3, 90, 3)) + 6 * np.eye(3)[CLASSES]
    parts[0, :20] = parts[1, 10:40] = parts[2, 70:] = np.nan
    return parts


def fuse(objects, k=None, **settings):
    return allsorts.cluster(objects, k, method="late-fusion", **settings)


@each_combiner
@pytest.mark.parametrize("base", ["kmeans", "kmedoids"])
def test_the_count_and_the_classes_are_found_with_parts_missing(combine, base):
    result = fuse(read(*three_parts(0)), (2, 5), combine=combine, base=base)
    assert adjusted_rand(result.labels, CLASSES) == 1


def test_a_saved_model_places_new_objects_by_the_parts_that_they_have(tmp_path):
    result = fuse(read(*three_parts(0)), 3)
    result.save(tmp_path / "model.allsorts")
    model = allsorts.load(tmp_path / "model.allsorts")
    assert model.assign(read(*three_parts(1))).labels.tolist() == result.labels.tolist()
    few = model.assign(read(*three_parts(0)[:, 5:45]))
    assert few.labels.tolist() == result.labels[5:45].tolist()


@each_combiner
def test_one_part_is_enough(combine):
    result = fuse({"x": [0, 100, 200, 9000, 9100, 9200]}, 2, combine=combine)
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1]
    table = {"x": [*range(7), 1_000_000], "c": list("abababab")}
    assert fuse(table, 5, combine=combine).n_clusters == 5


@each_combiner
@pytest.mark.parametrize("base", ["kmeans", "kmedoids"])
def test_parts_with_fewer_distinct_objects_than_clusters(combine, base):
    classes = np.arange(40) % 4
    objects = read(classes[:, None] // 2 * 1.0, classes[:, None] % 2 * 1.0)
    assert adjusted_rand(fuse(objects, 4, combine=combine, base=base).labels, classes) == 1


def test_a_heavy_part_outvotes_the_rest():
    noise = np.random.default_rng(0).normal(size=(3, 90, 1)) / 20
    heavy, light = np.arange(90) // 45, np.arange(90) // 30 % 2
    parts = noise + np.array([heavy, light, light])[:, :, None]
    assert adjusted_rand(fuse(read(*parts), 2).labels, light) == 1
    assert adjusted_rand(fuse(read(*parts, weights={"part0": 9}), 2).labels, heavy) == 1
