"""A latent class model over mixed coordinates, fitted by expectation-maximisation (EM).

Within a class each category has its own probabilities, and the other columns are normal. They have
one covariance that all classes share, which allows for correlated fields, or else independent
variances of each class's own. Gaps are integrated out of the likelihood.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from allsorts.arrays import Floats, Ints, Mask
from allsorts.kernels.gaps import marginalise, rows_by_pattern
from allsorts.methods.relevance import by_column
from allsorts.space import Group
from allsorts.space.projection import column_means

_RIDGE = 0.02  # of a typical column's variance
_TIE_RIDGE = 0.5  # of a column's own variance, times the chance that two objects tie in it
_SHRINKAGE = 0.1  # of the correlations within classes, towards zero
_PRIOR_OBJECTS = 4  # average objects that every class is credited with, so no level is impossible
_POOLING = 0.3  # how far a class's own variance is drawn to the one within all classes
_MOST_CORRELATED = 400  # columns; a wider covariance costs more than it can be estimated


@dataclass(frozen=True)
class Layout:
    """Which columns of the coordinates are levels, and how much every column counts."""

    is_level: Mask
    scales: Floats  # on the coordinates; the ridge drowns a column that they make small
    powers: Floats  # on each level's probability
    ridges: Floats  # added to each other column's variance, so that no class can collapse

    @classmethod
    def fit(
        cls, coordinates: Floats, groups: Sequence[Group], weights: Floats, copies: Floats
    ) -> Self:
        """From each group's weight on its variance, and how many times it is repeated."""
        is_level = by_column(np.array([group.is_categorical for group in groups]), groups)
        scales, given = by_column(np.sqrt(weights), groups), np.array([g.weight for g in groups])
        variances = column_means((coordinates * scales) ** 2)
        typical = (variances @ variances) / max(variances.sum(), 1e-30)
        # Isolating a repeated value, such as the zeros of a count, must not look like a sharp fit.
        ties = np.array([_chance_of_a_tie(column) for column in coordinates.T[~is_level]])
        ridges = _RIDGE * typical + _TIE_RIDGE * ties * variances[~is_level] + 1e-12
        powers = by_column(given / np.median(given) / copies, groups)
        return cls(is_level, scales, powers[is_level], ridges)

    def split(self, coordinates: Floats) -> "Observations":
        """The coordinates, arranged for the likelihood."""
        numbers = np.ascontiguousarray(coordinates[:, ~self.is_level] * self.scales[~self.is_level])
        levels, gaps = coordinates[:, self.is_level], np.isnan(numbers)
        numbers[gaps] = 0
        hits, asked = (levels > 0).astype(np.float64), 1.0 - np.isnan(levels)
        return Observations(self, numbers, 1.0 - gaps, gaps, rows_by_pattern(gaps), hits, asked)


def _chance_of_a_tie(column: Floats) -> float:
    counts = np.unique(column[~np.isnan(column)], return_counts=True)[1]
    return float(counts @ (counts - 1) / max(counts.sum() ** 2, 1))


class Observations(NamedTuple):
    """Coordinates with zeros for gaps, beside indicators of what is known."""

    layout: Layout
    numbers: Floats
    known: Floats
    gaps: Mask
    gappy_rows: Ints
    hits: Floats  # which level each object has
    asked: Floats  # the levels of the categories that it has a value for


@dataclass(frozen=True)
class LatentClasses:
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
        sizes = memberships.sum(axis=0) + 1e-3
        hits, asked = memberships.T @ data.hits, memberships.T @ data.asked
        overall = (hits.sum(axis=0) + 0.1) / (asked.sum(axis=0) + 0.2)
        levels = (hits + _PRIOR_OBJECTS * overall) / (asked + _PRIOR_OBJECTS)
        counts = memberships.T @ data.known + 1e-3
        means = memberships.T @ data.numbers / counts
        squares = np.maximum(memberships.T @ data.numbers**2 - counts * means**2, 0)
        pooled = squares.sum(axis=0) / counts.sum(axis=0)
        log_sizes, log_levels = np.log(sizes / sizes.sum()), data.layout.powers * np.log(levels)
        if not correlated or len(pooled) > _MOST_CORRELATED:
            own = (squares + _PRIOR_OBJECTS * pooled) / (counts + _PRIOR_OBJECTS)
            pooling = 1 if correlated else _POOLING
            variances = (1 - pooling) * own + pooling * pooled + data.layout.ridges
            return cls(log_sizes, log_levels, means, variances, None)

        filled = data.numbers
        if len(data.gappy_rows):
            filled = np.where(data.gaps, memberships @ means, filled)
        within = (filled.T @ filled - means.T * memberships.sum(axis=0) @ means) / len(filled)
        covariance = (1 - _SHRINKAGE) * within
        np.fill_diagonal(covariance, np.maximum(pooled, within.diagonal()) + data.layout.ridges)
        log_scale = -np.linalg.slogdet(covariance)[1] / 2
        return cls(log_sizes, log_levels, means, None, np.linalg.inv(covariance), float(log_scale))

    def log_joint(self, data: Observations) -> Floats:
        """The log probability of each object together with each class, up to a constant."""
        return self._log_densities(data) + data.hits @ self.log_levels.T + self.log_sizes

    @property
    def class_parameters(self) -> int:
        """About how many parameters one more class would take."""
        return 1 + self.log_levels.shape[1] + self.means.shape[1] * (1 + (self.precision is None))

    def _log_densities(self, data: Observations) -> Floats:
        if self.precision is None:
            assert self.variances is not None
            pulls = self.means / self.variances
            constants = data.known @ (self.means * pulls + np.log(self.variances)).T
            return (
                data.numbers @ pulls.T - (data.numbers**2 @ (1 / self.variances).T + constants) / 2
            )
        pulls, centre_pulls = data.numbers @ self.precision, self.means @ self.precision
        logs = data.numbers @ centre_pulls.T - np.vecdot(self.means, centre_pulls) / 2
        logs += self.log_scale - np.vecdot(data.numbers, pulls)[:, None] / 2
        if len(data.gappy_rows):
            marginalise(data.gappy_rows, data.gaps, self.precision, pulls, centre_pulls, logs)
        return logs


def posterior(log_joint: Floats) -> tuple[Floats, Floats]:
    """The E step: each object's memberships, and its log likelihood."""
    logs = np.ascontiguousarray(log_joint.T)  # NumPy reduces a short last axis slowly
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
        memberships, likelihoods = posterior(classes.log_joint(data))
        return Estimate(classes, memberships, memberships.argmax(axis=1), likelihoods.mean())

    estimate = step(memberships.astype(np.float64))
    for _ in range(max_steps - 1):
        previous, estimate = estimate, step(estimate.memberships)
        if not estimate.is_full:
            return previous
        if abs(estimate.log_likelihood - previous.log_likelihood) < tolerance:
            break
    return estimate
