"""Series as straight lines: each object's level and slope, as a linear mixed model has them.

With few visits an object's own line is noisy, so it is shrunk towards the typical one by as much as
its readings leave open (the best linear unbiased predictor; Laird and Ware, 1982). Each level and
slope then counts by the evidence that it falls into classes, as in a latent-class mixed model.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from allsorts.core.arrays import Floats, sample_rows
from allsorts.core.values import Long
from allsorts.kernels.clipping import CLIP, SoftClip
from allsorts.kernels.euclidean import euclidean
from allsorts.kernels.readings import Trends, trends
from allsorts.kinds.base import Batch, product_work
from allsorts.kinds.robust import RobustScale
from allsorts.kinds.series.base import Timed, joined_scales, scale_of
from allsorts.kinds.series.random_effects import Effect, class_evidence
from allsorts.kinds.series.timeline import aligned, check_dated

_MOST_FITTED, _MOST_READINGS = 2000, 200_000  # objects, and their readings
_MOST_TESTED = 64  # variables; among more, some would seem to have classes by chance
_FEW = 4  # readings of a variable for each object, on average: too few to warp
_SLOPE_WEIGHT = 0.25  # beside a level's 1, where neither shows classes
_EVIDENCE_WEIGHT = 200  # for each nat an object: plain classes then outweigh dozens of levels
_MOST_BEND = 0.25  # the variance that lines miss beyond noise, as a share of their slopes' own
_LEAST_RELIABILITY = 0.5


@dataclass(frozen=True)
class _Study:
    """What a fit learns of one variable, on one scale."""

    scale: RobustScale
    row: Floats  # of `Growth.effects`
    levels: tuple[Floats, Floats]  # each object's estimate, and its variance from noise
    slopes: tuple[Floats, Floats]
    is_straight: bool
    is_reliable: bool  # whether the slopes differ by more than noise

    @cached_property
    def slope_evidence(self) -> float:
        return class_evidence(*self.slopes) if self.is_straight and self.is_reliable else 0


@dataclass(frozen=True)
class Growth(Timed):
    """Euclidean distance between weighted levels and slopes. What was never read is typical."""

    needs_landmarks = False
    # For each variable: the variance of the noise, the time of its level, the mean and variance of
    # levels, and those of slopes.
    effects: Floats
    weights: Floats  # for each variable's level and slope
    clip: SoftClip = CLIP

    @classmethod
    def if_apt(cls, timed: tuple[Any, ...], values: Long, compare: str) -> Self | None:
        """The kind, if the readings are too sparse for a grid, or are lines with classes of slope.

        ``timed`` are the fields of `Timed`.
        """
        count, width = len(values.present), len(values.variables)
        is_tested = width <= _MOST_TESTED and compare != "level"
        is_sparse = width > _MOST_TESTED and _n_readings(values) < _FEW * width * count
        if not (is_sparse or is_tested):
            return None
        if is_tested:
            most = min(_MOST_FITTED, _MOST_READINGS * count // max(len(values.times), 1) + 1)
            values = values.take(sample_rows(count, most, np.random.default_rng(0)))
        draft = cls(*timed, np.empty(0), np.empty(0))  # type: ignore[call-arg]
        studies = [
            _best_study(own, scale_of(draft.scale, at), compare == "change", is_tested)
            for at, own in enumerate(draft._variables(values))
        ]
        weights = np.array([(1, _SLOPE_WEIGHT)] * width)
        if is_tested:
            # Lines must serve for most variables, or warping would see what they miss.
            is_straight = np.mean([study.is_straight for study, _ in studies]) > 0.5
            if not (is_straight and any(study.slope_evidence for study, _ in studies)):
                return None
            evidence = [(class_evidence(*s.levels), study.slope_evidence) for study, s in studies]
            weights += _EVIDENCE_WEIGHT * np.array(evidence)
        weights[:, 0] *= compare != "change"
        scale = joined_scales(study.scale for study, _ in studies)
        effects = np.array([study.row for study, _ in studies])
        return replace(draft, scale=scale, effects=effects, weights=np.sqrt(weights))

    def prepare(self, values: Long) -> Batch:
        """The standard scores of each level and slope, with their weights."""
        check_dated(values, self.dated)
        count = len(values.present)
        scores, present = np.empty((count, *self.weights.shape), np.float32), np.zeros(count, bool)
        for at, own in enumerate(self._variables(values)):
            noise, origin, *rest = self.effects[at]
            level, slope = Effect(*rest[:2]), Effect(*rest[2:])
            lines = trends(_scored(own, scale_of(self.scale, at)))
            slopes = slope.predicted(*_slopes(lines, noise))
            levels = level.predicted(*_levels(lines, noise, origin, slopes))
            scores[:, at, 0], scores[:, at, 1] = level.scores(levels), slope.scores(slopes)
            present |= lines.n_readings > (self.weights[at, 0] == 0)
        features = (self.clip.apply(scores) * self.weights.astype(np.float32)).reshape(count, -1)
        features[~present] = np.nan
        return Batch(features, present, features)

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """Euclidean."""
        return euclidean(batch.values, other.values)

    @property
    def pair_work(self) -> float:
        """A matrix product."""
        return product_work(self.weights.size)

    def _variables(self, values: Long) -> Iterator[Long]:
        """The readings of each fitted variable, at the aligned times that are compared."""
        values = replace(values, times=aligned(values, self.align))
        for own in map(values.named, self.variables):
            if (is_outside := self.is_outside(own.times)).any():
                own = replace(own, held=np.where(is_outside[:, None], np.nan, own.held)).variable(0)
            yield own


def _scored(own: Long, scale: RobustScale) -> Long:
    return replace(own, held=scale.scores(own.values).astype(float))


def _best_study(
    own: Long, scale: RobustScale, must_be_plain: bool, may_be_plain: bool
) -> tuple[_Study, _Study]:
    """The study on the scale that shows slopes best, and that on the usual scale.

    A scale that is bent to straighten a long tail suits changes by a factor. Changes by an amount
    need a plain one, which is taken if it must be, or may be and shows classes more clearly.
    """
    usual = _study(own, scale)
    is_tried = scale.bend.any() and (must_be_plain or may_be_plain)
    if not (is_tried and len(own.times) and np.ptp(own.values)):
        return usual, usual
    zero = np.zeros(1)
    plain = _study(own, RobustScale(own.values.mean(axis=0), zero, zero, own.values.std(axis=0)))
    is_better = must_be_plain or plain.slope_evidence > usual.slope_evidence
    return (plain if is_better else usual), usual


def _n_readings(values: Long) -> int:
    held = values.held
    return int(np.count_nonzero(held == held) if isinstance(held, np.ndarray) else held.nnz)


def _slopes(lines: Trends, noise: float) -> tuple[Floats, Floats]:
    """Each object's own slope, and its variance from noise. NaN without two readings."""
    leverage = np.where(lines.n_readings > 1, lines.leverage, np.nan)
    return lines.rise / (lines.end - lines.start), noise / leverage


def _levels(lines: Trends, noise: float, origin: float, slopes: Floats) -> tuple[Floats, Floats]:
    """The same for the height of its line at one time, which follow-up then does not move."""
    return lines.level + slopes * (origin - lines.middle), noise / lines.n_readings.clip(1)


def _study(own: Long, scale: RobustScale) -> _Study:
    own = _scored(own, scale)
    lines = trends(own)
    n_free = (lines.n_readings - 2).clip(0).sum()
    # Where no line leaves a residual, a reading is taken to be half noise.
    noise = max(np.nansum(lines.n_readings * lines.swing**2) / n_free, 1e-6) if n_free else 0.5
    # Classes that drift apart are most alike at the start, so there levels say least of slopes.
    origin = float(np.nanmedian(lines.start)) if len(own.times) else 0.0
    slopes = _slopes(lines, noise)
    slope = Effect.fit(*slopes)
    levels = _levels(lines, noise, origin, slope.predicted(*slopes))
    row = np.array([noise, origin, *Effect.fit(*levels), *slope])
    explained = slope.variance * lines.leverage.sum() / max(len(own.times), 1)
    is_straight = noise - _roughness(own, noise) <= _MOST_BEND * explained
    reliability = slope.variance / (slope.variance + slopes[1][lines.n_readings > 1])
    is_clear = len(reliability) and np.median(reliability) >= _LEAST_RELIABILITY
    return _Study(scale, row, levels, slopes, is_straight, bool(is_clear))


def _roughness(own: Long, default: float) -> float:
    """The variance of the noise, whatever the course (Gasser, Sroka and Jennen-Steinmetz, 1986)."""
    owners = np.repeat(np.arange(len(own.present)), np.diff(own.offsets))
    rows, times, values = np.flatnonzero(owners[2:] == owners[:-2]), own.times, own.values[:, 0]
    share = (times[rows + 1] - times[rows]) / (times[rows + 2] - times[rows])
    misses = values[rows + 1] - (1 - share) * values[rows] - share * values[rows + 2]
    return float(np.mean(misses**2 / (1 + share**2 + (1 - share) ** 2))) if len(rows) else default
