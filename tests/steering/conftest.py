import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="package")
def planted():
    """Customers with two independent groupings, and each one's truth."""
    rng, size = np.random.default_rng(0), 240
    habit, stage = rng.integers(3, size=size), rng.integers(2, size=size)
    means = {
        "spend": np.take([0, 8, 16], habit),
        "visits": np.take([0, 9, 2], habit),
        "basket": np.take([8, 0, 9], habit),
        "age": 8 * stage,
        "children": 7 * stage,
        "noise": np.zeros(size),
    }
    columns = {name: mean + rng.normal(size=size) for name, mean in means.items()}
    return pl.DataFrame({"id": [f"C{n:03}" for n in range(size)], **columns}), habit, stage
