"""A text or a place earns its weight from what it shares with the rest."""

import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.algorithms.scores import adjusted_rand
from allsorts.kinds.boilerplate import discounts

TOPICS = (
    ["soil", "compost", "seedling", "prune", "mulch", "trellis", "harvest"],
    ["oven", "dough", "yeast", "knead", "crust", "flour", "loaf"],
    ["chain", "saddle", "pedal", "tyre", "brake", "spoke", "gear"],
)
FOOTERS = (
    "",
    "You receive this digest because you subscribed to our weekly community newsletter",
    "Opinions expressed belong solely to their author, never to any employer or sponsor",
)


def texts_on(topics, rng):
    return [" ".join(rng.choice(TOPICS[topic], 6)) for topic in topics]


@pytest.fixture
def customers():
    rng, types = np.random.default_rng(0), np.repeat([0, 1], 120)
    table = pl.DataFrame(rng.normal(3 * types[:, None], size=(240, 4)), list("abcd"))
    return table, types, rng.integers(3, size=240), rng


def test_unrelated_topics_do_not_cut_the_groups_unless_weighted(customers):
    table, types, topics, rng = customers
    table = table.with_columns(comment=pl.Series(texts_on(topics, rng)))
    assert adjusted_rand(types, allsorts.cluster(table).labels) > 0.95
    assert adjusted_rand(topics, allsorts.cluster(table, 3, weights={"comment": 5}).labels) > 0.95


def test_nor_do_unrelated_towns(customers):
    table, types, towns, rng = customers
    places = rng.normal(np.array([[51, 0], [40, -74], [35, 139]])[towns], 0.1)
    table = table.with_columns(latitude=places[:, 0], longitude=places[:, 1])
    assert adjusted_rand(types, allsorts.cluster(table).labels) > 0.95


def test_topics_lead_beside_noise(customers):
    _, _, topics, rng = customers
    table = {"comment": texts_on(topics, rng), "a": rng.normal(size=240), "b": rng.random(240)}
    assert adjusted_rand(topics, allsorts.cluster(table).labels) > 0.95


def test_footers_make_no_groups():
    rng, topics = np.random.default_rng(0), np.repeat(range(3), 50)
    texts = [f"{text}. {rng.choice(FOOTERS)}" for text in texts_on(topics, rng)]
    assert adjusted_rand(topics, allsorts.cluster({"comment": texts}).labels) == 1


def test_a_stock_passage_shares_the_weight_of_one_term_unless_it_is_the_whole_text():
    texts = [[f"a{at}", f"b{at}", f"c{at}", "kind", "regards", "help", "desk"] for at in range(6)]
    texts += [["reset", "your", "password"]] * 6 + [["desk"]] * 2
    terms = pl.DataFrame({"term": texts}).with_row_index("row").explode("term")
    found = dict(discounts(terms).rows())
    assert (found["regards"], found["a0"], found["password"]) == (1 / 4, 1, 1)
    assert found["desk"] == pytest.approx((6 / 4 + 2) / 8)
