import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def groups():
    return np.arange(240) % 3


@pytest.fixture
def table(groups):
    """Three groups, which show in x, y, colour and note, but not in noise or coin."""
    rng = np.random.default_rng(0)
    words = np.array([["wool", "silk", "linen"], ["oak", "pine", "ash"], ["iron", "tin", "zinc"]])
    columns = {
        "x": rng.normal(8 * groups).round(2),
        "noise": rng.normal(size=len(groups)).round(2),
        "y": rng.normal(8 * (groups == 1)).round(2),
        "coin": rng.choice(["heads", "tails"], len(groups)),
        "colour": np.array(["red", "green", "blue"])[groups],
        "note": [" ".join(rng.choice(words[group], 9)) + "." for group in groups],
    }
    return pd.DataFrame(columns, index=pd.Index([f"o{at}" for at in range(240)], name="id"))
