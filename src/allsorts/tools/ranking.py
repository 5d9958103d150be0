"""Which fields and parts carry cluster structure, judged without labels."""

from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from allsorts.algorithms import graph
from allsorts.core.arrays import Floats, sample_rows, zero_filled
from allsorts.kernels.euclidean import euclidean
from allsorts.kernels.nearest import nearest
from allsorts.schema.objects import Objects
from allsorts.space import Space, fit_space
from allsorts.space.feature_weights import by_column, learn_weights, split_columns
from allsorts.space.table import TABLE
from allsorts.tools.inputs import learning_rows

Method: TypeAlias = Literal["laplacian", "entropy", "hopkins"]

_MOST_ROWS = 2000
# Of the objects: near enough to share a cluster, too many to match on noise.
_NEIGHBOUR_SHARE = 0.05
_PART_COLUMNS = 3  # the leading coordinates of a part, in which its groups would show
_PAIRS, _DISTANCE_BINS = 50_000, 20
_HOPKINS_DRAWS = 5


def ranked(objects: Objects, *, method: Method = "laplacian") -> pl.DataFrame:
    """A row for each field or part, best first. `allsorts.rank` describes the scores."""
    space = fit_space(objects, learning_rows(objects, _MOST_ROWS), objects.spec)[0].comparable()
    rng = np.random.default_rng(objects.spec.seed)
    if method == "hopkins":
        return pl.DataFrame(
            {"name": ["all"], "score": [hopkins(zero_filled(space.coordinates), rng)]}
        )
    scores = _laplacian_scores(space) if method == "laplacian" else _entropy_rises(space, rng)
    found = dict(zip((group.name for group in space.groups), scores.tolist(), strict=True))
    rows = [(name, found.get(name), kind) for name, kind in objects.kinds.items()]
    schema = {"name": pl.String, "score": pl.Float64, "kind": pl.String}
    frame = pl.DataFrame(rows, schema, orient="row").fill_nan(None)
    return frame.sort("score", descending=method == "entropy", nulls_last=True, maintain_order=True)


def laplacian_score(weights: graph.Graph, columns: Floats) -> float:
    """``g'Lg / g'Ag`` over the columns together (He, Cai and Niyogi, 2005); NaN if constant.

    Only the links between nodes that have the values count.
    """
    known = ~np.isnan(columns).any(axis=1)
    degrees = np.where(known, weights @ known.astype(float), 0)
    centred = zero_filled(columns - degrees @ zero_filled(columns) / (degrees.sum() or 1))
    centred[~known] = 0
    spread = (degrees @ centred**2).sum()
    is_constant = spread <= 1e-12 * degrees.sum()
    return np.nan if is_constant else float(1 - (centred * (weights @ centred)).sum() / spread)


def _laplacian_scores(space: Space) -> Floats:
    """On a plain graph a yes/no field of pure noise wins, as neighbours always agree on it.

    So fields shape the graph only as far as the others, or their own modes, bear them out.
    """
    coordinates, groups = space.coordinates, space.groups
    weights = learn_weights(coordinates, groups).weights
    points = zero_filled(coordinates) * by_column(weights, groups)
    distances = euclidean(points, points)
    np.fill_diagonal(distances, np.inf)
    count = min(max(int(_NEIGHBOUR_SHARE * len(points)), 10), max(len(points) // 3, 1))
    links = graph.neighbour_graph(*nearest(distances, count))
    pairs = zip(groups, split_columns(coordinates.astype(float), groups), strict=True)
    scored = (columns if g.part == TABLE else columns[:, :_PART_COLUMNS] for g, columns in pairs)
    return np.array([laplacian_score(links, columns) for columns in scored])


def entropy(distances: Floats) -> float:
    """How evenly distances spread over 20 bins of equal width. Clusters gather them in a few."""
    shares = np.histogram(distances, _DISTANCE_BINS)[0] / max(len(distances), 1)
    both = np.concatenate([shares, 1 - shares])
    return float(-(both[both > 0] * np.log(both[both > 0])).sum())


def _entropy_rises(space: Space, rng: np.random.Generator) -> Floats:
    """How much the entropy rises when each group is left out."""
    first, second = rng.integers(len(space), size=(2, _PAIRS))
    first, second = first[first != second], second[first != second]
    columns = split_columns(zero_filled(space.coordinates), space.groups)
    total = sum(np.square(c[first] - c[second]).sum(axis=1) for c in columns)
    rests = (total - np.square(c[first] - c[second]).sum(axis=1) for c in columns)
    return np.array([entropy(np.sqrt(np.abs(rest))) for rest in rests]) - entropy(np.sqrt(total))


def hopkins(points: Floats, rng: np.random.Generator) -> float:
    """Hopkins's statistic: 0.5 for points spread evenly through their box, else towards 1."""
    count = max(len(points) // 10, 1) * _HOPKINS_DRAWS
    drawn = sample_rows(len(points), count, rng)
    even = rng.uniform(points.min(axis=0), points.max(axis=0), (len(drawn), points.shape[1]))
    to_others = euclidean(points[drawn], points)
    to_others[np.arange(len(drawn)), drawn] = np.inf
    radii = np.array([to_others.min(axis=1), euclidean(even, points).min(axis=1)], np.float64)
    # The volumes of the empty balls (Hopkins and Skellam, 1954), against the largest one's.
    n_dimensions = np.count_nonzero(np.ptp(points, axis=0))
    within, without = ((radii / radii.max()) ** n_dimensions).sum(axis=1)
    return float(without / (within + without))
