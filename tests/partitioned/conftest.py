import numpy as np
import polars as pl
import pytest

from allsorts.io import pieces as sources
from allsorts.model import fitting
from allsorts.schema import dataset

N = 1500


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fitting, "SAMPLE_SIZE", 300)
    monkeypatch.setattr(sources, "PIECE_BYTES", 8000)


@pytest.fixture
def streamed(monkeypatch):
    """Calls a function with every file counted as large."""

    def call(function, *arguments, **options):
        with monkeypatch.context() as patch:
            patch.setattr(dataset, "STREAMED_BYTES", 0)
            return function(*arguments, **options)

    return call


@pytest.fixture
def table(small_pieces):
    rng = np.random.default_rng(0)
    groups = rng.choice(3, N, p=[0.34, 0.33, 0.33])
    frame = pl.DataFrame(
        {
            "id": [f"p{n}" for n in range(N)],
            "x": (rng.normal(size=N) + 5 * groups).round(3),
            "y": (rng.normal(size=N) + 5 * (groups == 1)).round(3),
            "colour": np.array(["red", 'a "blue",\nish one', "grey"])[groups],
            "died": np.where(rng.random(N) < 0.2 * groups, "yes", "no"),
        }
    )
    frame.write_csv("t.csv")
    return frame


@pytest.fixture
def labs(table):
    rng = np.random.default_rng(1)
    visits = table[200:].join(pl.DataFrame({"time": [0, 1, 2]}), how="cross")
    frame = visits.select("id", "time", level=(pl.col("x") + rng.normal(size=len(visits))).round(2))
    frame.write_csv("labs.csv")
    return frame


@pytest.fixture(scope="package")
def client():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
    )
    with cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client
