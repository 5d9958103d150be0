"""What text and tags share: weighted bags of terms, compared by cosine."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import polars as pl
from scipy import sparse

from allsorts.core.arrays import Floats, Ints, rows_where
from allsorts.core.codes import sorted_pairs
from allsorts.core.settings import Dimensions
from allsorts.core.values import Texts
from allsorts.kernels.euclidean import cosine, unit_rows
from allsorts.kernels.linalg import leading_directions, with_fixed_signs
from allsorts.kinds.base import Batch, Composite

DIMENSIONS = 24
_SPARE_TOPICS = 72
_LEAST_SHARED = 0.01  # of a direction's strength, so that terms that never meet still differ
_MOST_TERMS = 20_000
SMALL_CORPUS = 50  # with fewer objects, how many of them use a term says little about it
_TESTED, _TESTED_TOPICS = 2000, 5  # objects and directions in the test against shuffled terms
_STRONGER = 1.2  # times as strong as shuffled topics; unrelated terms stay below it
_ROUNDING = 1e-6


@dataclass(frozen=True)
class BagOfTerms(Composite):
    """TF-IDF rows of unit length, with latent semantic analysis (LSA) for coordinates."""

    needs_landmarks = False
    has_terms = is_lumpy = True
    terms: tuple[str, ...]
    weights: Floats
    topics: Floats  # terms x LSA directions
    measure: str
    has_topics: bool = True

    def split(self, values: pl.Series) -> pl.DataFrame:
        """One row for each occurrence: the object's position ``row``, and the ``term``."""
        return values.alias("term").to_frame().with_row_index("row").explode("term").drop_nulls()

    @classmethod
    def fit(
        cls,
        values: Texts,
        *,
        measure: Literal["lsa", "tfidf"] = "lsa",
        dimensions: Dimensions = DIMENSIONS,
    ) -> Self:
        """Learn the terms, their weights and the LSA directions.

        The distance is one minus the cosine of the TF-IDF rows: after projection on ``dimensions``
        directions with ``lsa``, which lets related words match, or as they are with ``tfidf``.
        """
        bag = cls((), np.empty(0), np.empty((0, 0)), measure)
        occurrences = bag.split(values.values)
        n_objects = int(values.present.sum())
        usage = occurrences.unique().group_by("term").len("objects")
        kept = usage.filter(pl.col("objects") > 1)
        if n_objects < SMALL_CORPUS or kept.is_empty():
            kept = usage
        kept = kept.sort("objects", "term", descending=[True, False]).head(_MOST_TERMS)
        weights = cls.rarities(kept["objects"].to_numpy(), n_objects)
        weights *= bag.discounts(kept["term"], occurrences)
        bag = replace(bag, terms=tuple(kept["term"]), weights=weights)
        return bag.with_topics(occurrences, len(values.values), dimensions)

    def with_topics(self, occurrences: pl.DataFrame, n_objects: int, most: int) -> Self:
        """Learn the LSA directions, and whether they are more than chance."""
        rows = self._weighted(occurrences, n_objects)
        return replace(self, topics=topics_of(rows, most), has_topics=_co_occur(rows, self.weights))

    @staticmethod
    def rarities(n_users: Ints, n_objects: int) -> Floats:
        """Each term's weight: its inverse document frequency."""
        return np.log((n_objects + 1) / n_users)

    @staticmethod
    def damped(counts: Floats) -> Floats:
        """What it counts for, that an object uses a term so many times."""
        return 1 + np.log(counts)

    def discounts(self, terms: pl.Series, occurrences: pl.DataFrame) -> Floats:
        """A factor on each term's weight, beside its rarity."""
        return np.ones(len(terms))

    def prepare(self, values: Texts) -> Batch:
        """TF-IDF rows and their LSA coordinates. An object with no known term is absent."""
        rows = self._weighted(self.split(values.values), len(values.values))
        features = unit_rows(rows @ self.topics)
        return Batch(
            rows if self.measure == "tfidf" else features, np.diff(rows.indptr) > 0, features
        )

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """One minus the cosine."""
        if self.measure == "lsa":
            return cosine(batch.values, other.values)
        distances = 1 - (batch.values @ other.values.T).toarray()
        distances[distances < _ROUNDING] = 0
        return distances

    @property
    def is_chance(self) -> bool:
        """Even unrelated terms make lumps, because an object has each one or does not."""
        return not self.has_topics

    @cached_property
    def _columns(self) -> pl.DataFrame:
        return pl.DataFrame({"term": self.terms}, {"term": pl.String}).with_row_index("column")

    def _columns_of(self, terms: pl.Series) -> Ints:
        """The place of each among the fitted terms, or -1."""
        if isinstance(terms.dtype, pl.Enum):
            return self._columns_of(terms.dtype.categories).take(terms.to_physical().to_numpy())
        found = terms.to_frame("term").join(self._columns, "term", "left", maintain_order="left")
        return found["column"].cast(pl.Int32).fill_null(-1).to_numpy()

    def _weighted(self, occurrences: pl.DataFrame, n_objects: int) -> sparse.csr_array:
        columns = self._columns_of(occurrences["term"])
        known = rows_where(columns >= 0)
        owners, columns = sorted_pairs(occurrences["row"].to_numpy()[known], columns[known])
        is_first = np.ones(len(owners), bool)
        is_first[1:] = (owners[1:] != owners[:-1]) | (columns[1:] != columns[:-1])
        firsts = np.flatnonzero(is_first)
        counts = np.diff(firsts, append=len(owners))
        owners, columns = owners.take(firsts).astype(np.intp), columns.take(firsts)
        weighted = self.damped(counts) * self.weights.take(columns)
        weighted /= np.sqrt(np.bincount(owners, weighted**2)).take(owners)
        starts = owners.searchsorted(np.arange(n_objects + 1))
        parts = weighted.astype(np.float32), columns.astype(np.int32), starts.astype(np.int32)
        return sparse.csr_array(parts, (n_objects, len(self.terms)))


def topics_of(rows: sparse.csr_array, count: int) -> Floats:
    """The LSA directions of weighted rows of unit length: terms by topics."""
    topics, strengths = _topics(rows, count)
    # Strong topics count for somewhat more, which softens the cut at the last direction.
    topics = topics * strengths**0.25
    # Terms that no topic touches get a faint direction of their own, or all would match.
    topics += np.random.default_rng(0).normal(0, _ROUNDING, topics.shape)
    return topics.astype(np.float32)


def _topics(rows: sparse.csr_array, count: int) -> tuple[Floats, Floats]:
    """Among the leading directions, those in which different terms go together most, and how much.

    In short texts a common word has a direction to itself, just because a text has it or does not.
    So each term's product with itself is deleted. Zhang, Cai and Wu (2022) go on to impute it from
    the directions; we do not, since that clustered short texts worse.
    """
    leading, squares = leading_directions(rows, count + _SPARE_TOPICS, n_steps=3)
    if len(squares) <= count:
        return leading, squares
    own = np.bincount(rows.indices, np.square(rows.data), rows.shape[1])
    shared, turns = np.linalg.eigh(np.diag(squares) - leading.T @ (own[:, None] * leading))
    shared, turns = shared[::-1][:count], turns[:, ::-1][:, :count]
    strengths = np.maximum(shared, _LEAST_SHARED * squares @ turns**2)
    return with_fixed_signs(leading @ turns), strengths


def _co_occur(rows: sparse.csr_array, weights: Floats) -> bool:
    """Whether terms go together more than they do when shuffled among the objects."""
    rows = rows[:: 1 + rows.shape[0] // _TESTED]

    def strengths(terms: Ints) -> Floats:
        bags = sparse.csr_array((weights[terms], terms, rows.indptr), rows.shape)
        bags = sparse.diags_array(np.maximum(bags.power(2).sum(axis=1), _ROUNDING) ** -0.5) @ bags
        squares = leading_directions(bags, 1 + _TESTED_TOPICS)[1][1:]  # the first is the mean
        return np.cumsum(np.pad(squares, (0, _TESTED_TOPICS - len(squares))))

    shuffled = np.random.default_rng(0).permutation(rows.indices)
    return bool((strengths(rows.indices) > _STRONGER * strengths(shuffled)).any())
