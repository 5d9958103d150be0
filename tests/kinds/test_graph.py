import tracemalloc

import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts import InputError
from allsorts.algorithms.scores import adjusted_rand
from allsorts.kinds.graph.kind import Graph

TRIANGLES = pl.DataFrame({"source": list("abcdefc"), "target": list("bcaefdd")})
TABLE = {"id": list("abcdef")}


def communities(size, count=4, degree=12, stray=0.15):
    rng = np.random.default_rng(0)
    starts, ends = rng.integers(0, size, (2, size * degree // 2))
    ends = np.where(rng.random(len(ends)) < stray, ends, ends // count * count + starts % count)
    return pl.DataFrame({"from": starts, "to": ends}), np.arange(size) % count


@pytest.mark.parametrize("size", [200, 2000, 24_000])
def test_planted_communities_are_found(size):
    edges, truth = communities(size)
    labels = allsorts.cluster([pl.DataFrame({"id": range(size)}), edges], 4, method="kmeans").labels
    assert adjusted_rand(truth, labels) > 0.95


def test_memory_is_linear():
    values = allsorts.read(communities(8000)[0]).fields["graph"].values
    tracemalloc.start()
    Graph.fit(values).prepare(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2


@pytest.mark.parametrize("headers", [("From", "To"), ("id", "friend"), ("node_1", "node_2")])
def test_an_edge_list_is_known_by_its_headers_or_its_ids(headers):
    objects = allsorts.read(
        TABLE, ties=TRIANGLES.rename(dict(zip(TRIANGLES.columns, headers, strict=True)))
    )
    assert objects.kinds == {"ties": "graph"}
    assert allsorts.cluster(objects, 2).labels.tolist() == [0, 0, 0, 1, 1, 1]


def test_an_edge_list_alone_gives_its_nodes():
    result = allsorts.cluster(TRIANGLES, 2)
    assert result.to_frame()[:, :2].rows() == list(zip("abcdef", [0, 0, 0, 1, 1, 1], strict=True))
    assert result.model.assign(TRIANGLES).labels.tolist() == result.labels.tolist()


def test_small_numbers_beside_ids_are_not_edges():
    table, ids = {"id": range(9)}, list(range(9))
    assert allsorts.read(table, s={"id": ids, "age": ids[::-1]}).kinds == {"s": "vector"}
    assert allsorts.read(table, s={"id": ids, "from": ids, "to": ids[::-1]}).kinds == {
        "s": "vector"
    }
    timed = {"id": ids * 2, "day": ids + ids[::-1], "x": range(18)}
    assert allsorts.read(table, s=timed).kinds == {"s": "series"}


def test_weights_decide_and_distances_count_the_other_way():
    square = {"source": list("abcd"), "target": list("bcda")}
    for header, labels in [("weight", [0, 0, 1, 1]), ("distance", [0, 1, 1, 0])]:
        assert allsorts.cluster(square | {header: [9, 1, 9, 1]}, 2).labels.tolist() == labels
    with pytest.raises(InputError, match="not positive"):
        allsorts.read(square | {"weight": [9, -1, 9, 1]})


def test_order_direction_case_and_loops_do_not_matter(own):
    turned = TRIANGLES.select(source="target", target="source").reverse()
    loop = pl.DataFrame({"source": ["a"], "target": ["a"]})
    shouted = TRIANGLES.with_columns(pl.col("target").str.to_uppercase(), type=pl.lit("tie"))
    for same in (turned, shouted, pl.concat([TRIANGLES, turned, loop])):
        np.testing.assert_allclose(own(TABLE, same), own(TABLE, TRIANGLES), atol=1e-6)


def test_other_nodes_carry_links_and_an_object_without_any_is_absent():
    bought = {"id": list("aabbccdd"), "item": list("pqpqrsrs")}
    objects = allsorts.read({"id": list("abcde")}, bought=bought, kinds={"bought": "graph"})
    assert allsorts.cluster(objects, 2).labels.tolist() == [0, 0, 1, 1, -1]


def test_new_nodes_are_placed_by_their_links_to_the_fitted_graph():
    model = allsorts.cluster(allsorts.read(TABLE, ties=TRIANGLES), 2).model
    new = pl.DataFrame({"source": list("xxyyz"), "target": list("abefy")})
    for edges in (pl.concat([TRIANGLES, new]), pl.concat([new, TRIANGLES])):
        assert model.assign({"id": list("xyz")}, edges).labels.tolist() == [0, 1, -1]
    assert model.assign({"id": ["y"]}, pl.concat([TRIANGLES, new])).labels.tolist() == [1]
    with pytest.raises(InputError, match=r"holds no ids.*edge list that was fitted"):
        model.assign({"id": list("xyz")}, new)
