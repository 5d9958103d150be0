"""Clustering by a latent class model, with the count chosen by BIC."""

from functools import partial
from typing import Literal

import numpy as np

from allsorts.algorithms.centres import find_centres
from allsorts.algorithms.latent_classes import (
    Estimate,
    LatentClasses,
    Layout,
    carried_to,
    posterior,
    refine,
)
from allsorts.core.arrays import Floats, one_hot, sample_rows
from allsorts.core.settings import Restarts
from allsorts.core.stored import Stored
from allsorts.kernels.linalg import by_flatness
from allsorts.kernels.lloyd import lloyd
from allsorts.methods.base import Assigner, Counts, Fit, for_each_count
from allsorts.methods.kmeans import NearestCentre
from allsorts.space import Space
from allsorts.space.reduction import Reduction

_SEARCHED, _SEARCHED_PER_CLUSTER = 2000, 50  # objects on which starts and counts are compared
_TRIAL_STEPS, _MOST_STEPS = 15, 100


class MixtureAssigner(Stored, tag="mixture"):
    """An object belongs to its likeliest class. A higher temperature only makes it less sure."""

    layout: Layout
    classes: LatentClasses
    temperature: float = 1.0
    reduction: Reduction | None = None

    def memberships(self, space: Space) -> Floats:
        """The posterior probabilities."""
        coordinates = self.reduction.coordinates(space) if self.reduction else space.coordinates
        log_odds = self.classes.log_odds(self.layout.split(coordinates))
        return posterior(log_odds / self.temperature)[0].astype(np.float32)


def mixture(
    space: Space,
    counts: Counts,
    rng: np.random.Generator,
    *,
    covariance: Literal["auto", "shared", "diagonal"] = "auto",
    n_init: Restarts = 4,
) -> Fit:
    """Fit by EM from ``n_init`` k-means starts, and one that looks for long parallel groups.

    ``shared`` gives all classes one full covariance, ``diagonal`` gives each its own variances, and
    ``auto`` takes whichever has the lower Bayesian information criterion (BIC).
    """
    rows = sample_rows(len(space), max(_SEARCHED, _SEARCHED_PER_CLUSTER * counts.most), rng)
    searched, groups = space.coordinates[rows], space.groups
    layout = Layout.fit(searched, groups, space.feature_weights)
    data, seed = layout.split(searched), int(rng.integers(2**32))
    views = [searched * layout.scales] * n_init + [by_flatness(data.numbers)]
    choices = {"auto": [True, False], "shared": [True], "diagonal": [False]}[covariance]
    if not data.numbers.size:  # categories have no covariance to choose
        choices = choices[:1]
    views = [view for view in views if view.size]

    def fit(count: int, own_rng: np.random.Generator) -> tuple[float, bool, Estimate]:
        starts = [one_hot(lloyd(view, count, own_rng, 1).labels, count) for view in views]
        fits = []
        for correlated in choices:
            run = partial(refine, data, correlated=correlated)
            trials = [run(start, _TRIAL_STEPS) for start in starts]
            best = max(trials, key=lambda trial: (trial.is_full, trial.log_likelihood))
            best = run(best.memberships, _MOST_STEPS, tolerance=1e-4)
            fits.append((bic(best), correlated, best))
        return min(fits, key=lambda each: (not each[2].is_full, each[0]))

    fits = for_each_count(fit, counts.each, seed)
    _, correlated, best = min(fits, key=lambda each: (not each[2].is_full, each[0]))
    if len(rows) < len(space):
        best = carried_to(layout.split(space.coordinates), best, _TRIAL_STEPS)
    curve = [{"n_clusters": k, "bic": each[0]} for k, each in zip(counts.each, fits, strict=True)]
    evidence = {"counts": curve, "covariance": "shared" if correlated else "diagonal"}
    return Fit(assigner_of(space, layout, best, rng), evidence)


def bic(estimate: Estimate) -> float:
    """The Bayesian information criterion, up to a constant. Lower is better."""
    (n_objects, count), classes = estimate.memberships.shape, estimate.classes
    width = 0 if classes.precision is None else len(classes.precision)
    n_parameters = count * classes.class_parameters + width * (width + 1) / 2
    return float(n_parameters * np.log(n_objects) - 2 * n_objects * estimate.log_likelihood)


def assigner_of(
    space: Space,
    layout: Layout,
    estimate: Estimate,
    rng: np.random.Generator,
    temperature: float = 1.0,
    reduction: Reduction | None = None,
) -> Assigner:
    """The model, unless it leaves a class empty, as it may with a few objects to a cluster."""
    if estimate.is_full:
        return MixtureAssigner(layout, estimate.classes, temperature, reduction)
    count = estimate.memberships.shape[1]
    return NearestCentre(find_centres(space.coordinates, count, rng), None)
