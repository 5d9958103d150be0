"""Top-down splitting of curves (Ferraty and Vieu, 2006, chapter 9), widened to any objects."""

from typing import Literal

import numpy as np

from allsorts.arrays import sample_rows
from allsorts.methods.base import Counts, Fit
from allsorts.methods.functional.growing import Grower, Rules
from allsorts.methods.functional.view import views_of
from allsorts.runner import run_each
from allsorts.settings import Natural, Positive, Share
from allsorts.space import Space

__all__ = ["functional"]

_MOST_REFERENCES = 1000  # objects among which neighbours are counted


def functional(
    space: Space,
    counts: Counts,
    rng: np.random.Generator,
    *,
    split: Literal["both", "crowding", "position"] = "both",
    threshold: Share = 0.1,
    min_size: Natural = 10,
    centre: Literal["mean", "median"] = "mean",
    subsamples: Natural | None = None,
    bandwidth: Positive | None = None,
) -> Fit:
    """Split groups for as long as that makes them more homogeneous."""
    rules = Rules(split, threshold, min_size, centre, subsamples, bandwidth)
    references, seed = sample_rows(len(space), _MOST_REFERENCES, rng), int(rng.integers(2**32))
    growers = run_each(lambda view: Grower(space, references, view, rules, seed), views_of(space))
    tree, description = growers[0].grow(counts)
    return Fit(tree, {"tree": description})
