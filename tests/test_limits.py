"""Each limit of the manual's table that no test of its own module meets."""

import numpy as np
import pytest

import allsorts
from allsorts.kinds.series import kind as series

TABLE = {"x": [1, 2, 9, 10], "note": ["tin cup", "tin mug", "oak table", "oak chair"]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": {"note": "text"}, "settings": {"note": {"dimensions": 1001}}}, "<= 1000"),
        ({"method": "kmeans", "n_init": 10_001}, "<= 10000"),
        ({"method": "spectral", "n_nodes": 10_001}, "<= 10000"),
    ],
)
def test_a_setting_past_its_limit_is_refused(options, message):
    with pytest.raises(allsorts.InputError, match=message):
        allsorts.cluster(TABLE, 2, **options)


def test_too_many_clusters_are_refused_before_any_reading():
    with pytest.raises(allsorts.InputError, match="up to 1,000 clusters"):
        allsorts.cluster("absent.csv", 1001)


def test_a_grid_too_large_to_hold_is_refused_before_it_is_made(monkeypatch):
    monkeypatch.setattr(series.Series, "_gridded", None)
    rng = np.random.default_rng(0)
    labs = {"id": np.repeat(np.arange(2500), 2), "time": np.tile([0, 1], 2500)}
    labs |= {f"test {at}": rng.random(5000) for at in range(50)}
    objects = allsorts.read({"id": np.arange(2500)}, labs=labs, settings={"labs": {"steps": 4096}})
    with pytest.raises(allsorts.InputError, match="512,000,000 in a series"):
        allsorts.cluster(objects)
