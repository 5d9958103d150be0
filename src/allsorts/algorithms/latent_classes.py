"""A latent class model over mixed coordinates, fitted by expectation-maximisation (EM).

Within a class each category has its own probabilities, and the other columns are normal. They have
one covariance that all classes share, which allows for correlated fields, or else independent
variances of each class's own. Gaps are integrated out of the likelihood.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace
from scipy.linalg import lapack

from allsorts.core.arrays import Floats, Ints, Mask, column_means
from allsorts.core.stored import Stored
from allsorts.kernels.gaps import gap_corrections, rows_by_pattern
from allsorts.space import FeatureGroup
from allsorts.space.coordinates import chance_of_a_tie
from allsorts.space.feature_weights import FeatureWeights, by_column
from allsorts.space.projection import typical_variance
from allsorts.space.table import TABLE

_RIDGE = 0.005  # of a typical column's variance
_MOST_POWER = 1.5  # of a category and all its copies: just enough to break a tie
_FULL_WEIGHT = 0.3  # of a typical field's weight; a category with less has less power too
_PRIOR_OBJECTS = 10  # average objects that every class is credited with, so no level is impossible
_NOBODY = 1e-3  # the size of an empty class
_POOLING = 0.3  # how far a class's own variance is drawn to the one within all classes
_MOST_CORRELATED = 400  # columns; a wider covariance costs more than it can be estimated


class Layout(Stored):
    """Which columns of the coordinates are levels, and how much every column counts."""

    is_level: Mask
    scales: Floats  # on the coordinates; the ridge drowns a column that they make small
    powers: Floats  # on each level's probability
    ridge: float  # added to the other columns' variances, so that no class can collapse
    grains: Floats  # each one's variance times the chance of a tie: how coarsely it is measured
    is_side: Mask  # which of them are of a text, picture or the like that is one part among several
    widths: tuple[int, ...] = ()  # how many levels each category has
    shares: Floats | None = None  # if levels are adjusted, their coordinates at shares of 0 and 1

    @classmethod
    def fit(
        cls, coordinates: Floats, groups: Sequence[FeatureGroup], found: FeatureWeights
    ) -> Self:
        """From the feature weights."""
        weights, copies = found.weights, found.copies
        is_level = by_column(np.array([group.is_categorical for group in groups]), groups)
        scales, given = by_column(np.sqrt(weights), groups), np.array([g.weight for g in groups])
        variances = column_means((coordinates * scales) ** 2)
        ties = np.array([chance_of_a_tie(column) for column in coordinates.T[~is_level]])
        ties = np.maximum(ties, by_column(np.array([g.ties for g in groups]), groups)[~is_level])
        ridge, grains = _RIDGE * typical_variance(variances) + 1e-12, ties * variances[~is_level]
        own = weights * copies
        trust = np.minimum(own / (_FULL_WEIGHT * np.average(own, weights=weights)), 1)
        unshared = np.minimum(_MOST_POWER / copies, 1)
        powers = by_column(trust * given / np.median(given) * unshared, groups)
        is_side = by_column(np.array([g.part != TABLE and len(groups) > 1 for g in groups]), groups)
        widths = tuple(group.width for group in groups if group.is_categorical)
        ends = [pair for group in groups for pair in group.shares]
        fitted = cls(is_level, scales, powers[is_level], ridge, grains, is_side[~is_level], widths)
        return replace(fitted, shares=np.array(ends).T) if ends else fitted

    def split(self, coordinates: Floats) -> "Observations":
        """The coordinates, arranged for the likelihood."""
        numbers = np.ascontiguousarray(coordinates[:, ~self.is_level] * self.scales[~self.is_level])
        numbers[gaps := np.isnan(numbers)] = 0
        return Observations(self, numbers, gaps, rows_by_pattern(gaps), self._hits(coordinates))

    def _hits(self, coordinates: Floats) -> Floats:
        if self.shares is None:
            return (coordinates > 0)[:, self.is_level].astype(np.float64)
        none, whole = self.shares
        return np.fmax((coordinates[:, self.is_level] - none) / (whole - none), 0)


@dataclass
class Observations:
    """Coordinates with zeros for gaps, and the sums over them that every EM step needs."""

    layout: Layout
    numbers: Floats
    gaps: Mask
    gappy_rows: Ints
    hits: Floats  # which level each object has, or its share in each

    def __post_init__(self) -> None:
        self.squares, self.known = self.numbers**2, 1.0 - self.gaps
        self.gappy_numbers = self.numbers[self.gappy_rows]
        self.gappy_gaps = self.gaps[self.gappy_rows]
        self._gram: Floats | None = None

    def take(self, rows: Ints) -> "Observations":
        """Those of some of the objects."""
        numbers, gaps = self.numbers[rows], self.gaps[rows]
        return Observations(self.layout, numbers, gaps, rows_by_pattern(gaps), self.hits[rows])

    @property
    def gram(self) -> Floats:
        """The sums of products of the columns. Placing objects does not need them."""
        if self._gram is None:
            self._gram = self.numbers.T @ self.numbers
        return self._gram


class LatentClasses(Stored):
    """The parameters. Each array but ``precision`` has a row for each class."""

    log_sizes: Floats
    log_levels: Floats
    means: Floats
    variances: Floats | None  # where the columns are independent
    precision: Floats | None  # the inverse of the shared covariance, where they are not
    log_scale: float = 0.0  # half the precision's log determinant

    @classmethod
    def estimate(cls, data: Observations, memberships: Floats, *, correlated: bool) -> Self:
        """The M step. Each moment is taken over the objects that have its columns."""
        sizes = memberships.sum(axis=0)
        hits, widths = memberships.T @ data.hits, np.array(data.layout.widths, int)
        asked = np.add.reduceat(hits, widths.cumsum() - widths, axis=1).repeat(widths, axis=1)
        overall = (hits.sum(axis=0) + 0.1) / (asked.sum(axis=0) + 0.2)
        prior = min(_PRIOR_OBJECTS, len(memberships) / _PRIOR_OBJECTS)
        levels = (hits + prior * overall) / (asked + prior)
        log_sizes = np.log((sizes + _NOBODY) / len(memberships))
        log_levels = data.layout.powers * np.log(levels)
        # Isolating a repeated value, such as the zeros of a count, must not look like a sharp fit.
        ridges = data.layout.ridge + data.layout.grains / 2

        sums, counts = memberships.T @ data.numbers, memberships.T @ data.known + _NOBODY
        means = sums / counts
        if not correlated or not 0 < len(ridges) <= _MOST_CORRELATED:
            squares = np.maximum(memberships.T @ data.squares - counts * means**2, 0)
            pooled = squares.sum(axis=0) / counts.sum(axis=0)
            own = (squares + prior * pooled) / (counts + prior)
            pooling = 1 if correlated else _POOLING
            return cls(log_sizes, log_levels, means, own + pooling * (pooled - own) + ridges, None)

        gram = data.gram
        if len(data.gappy_rows):  # a gap takes its expected value, so adds nothing within a class
            theirs = memberships[data.gappy_rows]
            expected = theirs @ means * data.gappy_gaps
            added = expected.T @ (data.gappy_numbers + expected / 2)
            gram, sums = gram + added + added.T, sums + theirs.T @ expected
        within = gram - sums.T / (sizes + _NOBODY) @ sums
        pooled = (data.gram.diagonal() - (counts * means**2).sum(axis=0)) / counts.sum(axis=0)
        # Correlations shrink as if each column had added two objects that have none.
        covariance = within / (len(memberships) + 2 * len(ridges))
        variances = np.maximum(pooled, within.diagonal() / len(memberships))
        np.fill_diagonal(covariance, variances + ridges)
        factor = lapack.dpotrf(covariance)[0]
        inverse = lapack.dtrtri(factor)[0]
        log_scale = -float(np.log(factor.diagonal()).sum())
        return cls(log_sizes, log_levels, means, None, inverse @ inverse.T, log_scale)

    def log_odds(self, data: Observations) -> Floats:
        """The log probability of each object with each class, less a term that classes share."""
        logs = data.hits @ self.log_levels.T + self.log_sizes
        if self.variances is not None:
            pulls = self.means / self.variances
            constants = data.known @ (self.means * pulls + np.log(self.variances)).T
            logs += data.numbers @ pulls.T - (data.squares @ (1 / self.variances).T + constants) / 2
        elif self.precision is not None:
            pulls = self.means @ self.precision
            logs += data.numbers @ pulls.T - np.vecdot(self.means, pulls) / 2
            if len(data.gappy_rows):
                own = data.gappy_numbers @ self.precision
                corrections = gap_corrections(data.gappy_gaps, self.precision, own, pulls)
                logs[data.gappy_rows] += corrections
        return logs

    def shared_term(self, data: Observations) -> float:
        """The mean over the objects of what `log_odds` leaves out, up to a constant."""
        if self.precision is None:
            return 0.0
        return self.log_scale - float(np.vdot(self.precision, data.gram)) / (2 * len(data.numbers))

    @property
    def class_parameters(self) -> int:
        """About how many parameters one more class would take."""
        for_each_column = 2 if self.precision is None else 1  # a mean, and perhaps a variance
        return 1 + self.log_levels.shape[1] + for_each_column * self.means.shape[1]


def posterior(log_odds: Floats) -> tuple[Floats, Floats]:
    """The E step: each object's memberships, and the log of the sum of its odds."""
    logs = np.ascontiguousarray(log_odds.T)  # NumPy reduces a short last axis slowly
    peaks = logs.max(axis=0)
    odds = np.exp(np.maximum(logs - peaks, -60))
    totals = odds.sum(axis=0)
    return (odds / totals).T, peaks + np.log(totals)


class Estimate(NamedTuple):
    """Where EM ended."""

    classes: LatentClasses
    memberships: Floats
    labels: Ints  # each object's likeliest class
    log_likelihood: float  # the mean over the objects

    @property
    def is_full(self) -> bool:
        """Whether every class is the likeliest for some object."""
        return bool(np.bincount(self.labels, minlength=self.memberships.shape[1]).all())


def refine(
    data: Observations,
    memberships: Floats,
    max_steps: int,
    *,
    correlated: bool = True,
    tolerance: float = 1e-3,
) -> Estimate:
    """Run EM from some memberships, until it gains little or its next step would empty a class."""

    def step(memberships: Floats) -> Estimate:
        classes = LatentClasses.estimate(data, memberships, correlated=correlated)
        memberships, likelihoods = posterior(classes.log_odds(data))
        likelihood = likelihoods.mean() + classes.shared_term(data)
        return Estimate(classes, memberships, memberships.argmax(axis=1), likelihood)

    estimate = step(memberships.astype(np.float64))
    for _ in range(max_steps - 1):
        previous, estimate = estimate, step(estimate.memberships)
        if not estimate.is_full:
            return previous
        if abs(estimate.log_likelihood - previous.log_likelihood) < tolerance:
            break
    return estimate


def carried_to(data: Observations, estimate: Estimate, max_steps: int) -> Estimate:
    """Go on with an estimate on other objects, such as all those that it saw a sample of."""
    start = posterior(estimate.classes.log_odds(data))[0]
    return refine(data, start, max_steps, correlated=estimate.classes.precision is not None)
