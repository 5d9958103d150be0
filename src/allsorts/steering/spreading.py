"""From a few examples to a group for every object.

The examples are spread through each of the ensemble's views, under the default's feature weights
and under their own. The default's mixture then settles the shapes, on all the objects.
"""

from functools import partial

import numpy as np
from msgspec.structs import replace

from allsorts.algorithms.latent_classes import LatentClasses, Observations, posterior
from allsorts.core.arrays import Floats, Ints, one_hot, zero_filled
from allsorts.core.runner import run_each
from allsorts.kernels.euclidean import euclidean
from allsorts.methods.auto.members import members_of
from allsorts.methods.auto.placing import temperature_for
from allsorts.methods.auto.sample import SearchSample
from allsorts.methods.mixture import MixtureAssigner
from allsorts.space import Space
from allsorts.space.feature_weights import FeatureWeights, by_column
from allsorts.steering.relevance import even_weights, explained, sample_under, serving

_LEAST_RELEVANCE = 0.02  # a few examples can miss a field that matters
_MOST_SPREAD = 1000  # examples; any more only shape the mixture
_REACH, _NOISE = 2.0, 0.05  # of the kernel, in a view's deviations; and of an example's label
_SURENESS = 2.0  # nats for one deviation of the views' scores
_STEPS, _TEMPERATURE = 8, 1.5  # of EM. A mixture takes every field for fresh evidence
_SIZES = 1.7  # the power of the groups' sizes, which equal numbers of examples have evened out
_RIDGE = 0.2  # of the default's: the examples keep a class from collapsing


def spread(space: Space, known: Ints) -> tuple[MixtureAssigner, FeatureWeights]:
    """An assigner, and the weights that it goes by, from labels that are -1 for most objects."""
    shares = explained(space.coordinates, known, space.groups)
    support = np.maximum(np.square(shares), space.feature_weights.support)
    weights = serving(shares + _LEAST_RELEVANCE, space, support)
    sample, rows = sample_under(weights, space), _rows_spread_over(known)
    usual = sample_under(space.feature_weights, space).weighted(rows)
    count = int(known.max()) + 1
    views = {
        id(member.view): member.view
        for coordinates in (_by_relevance(sample, known)[rows], usual)
        for member in members_of(coordinates, count, space.is_copy[rows])[0]
    }
    scores = np.array(run_each(partial(_scores, known[rows]), list(views.values())))
    prior = np.zeros((len(space), count))
    prior[rows] = _SURENESS * scores.mean(axis=0)
    layout = replace(sample.layout, ridge=_RIDGE * sample.layout.ridge)
    classes = _settled(data := layout.split(sample.coordinates), known, prior)
    temperature = temperature_for(classes.log_odds(data)[rows], list(scores.argmax(axis=2)))
    return MixtureAssigner(layout, classes, temperature, sample.reduction), weights


def _rows_spread_over(known: Ints) -> Ints:
    """The unlabelled objects, and as many examples of each group as there is room for."""
    each = max(_MOST_SPREAD // (known.max() + 1), 1)
    examples = [np.flatnonzero(known == label)[:each] for label in range(known.max() + 1)]
    return np.sort(np.concatenate([np.flatnonzero(known < 0), *examples]))


def _by_relevance(sample: SearchSample, known: Ints) -> Floats:
    """The coordinates, each scaled by how it and its field tell the examples apart."""
    columns, groups = sample.coordinates, sample.groups
    relevance = explained(columns, known) + by_column(explained(columns, known, groups), groups)
    even = by_column(even_weights(columns, groups), groups)
    return (columns * np.sqrt(even * (relevance + 2 * _LEAST_RELEVANCE) ** 1.5)).astype(np.float32)


def _scores(known: Ints, view: Floats) -> Floats:
    """Objects by groups, with unit spread: kernel ridge regression on the examples' indicators."""
    rows, is_example = zero_filled(view), known >= 0
    deviation = np.sqrt(rows.var(axis=0, dtype=np.float64).sum()) or 1
    kernel = np.exp(euclidean(rows, rows[is_example]) / (-_REACH * deviation))
    targets = one_hot(known[is_example], known.max() + 1)
    among = kernel[is_example] + _NOISE * np.eye(len(targets))
    scores = kernel @ np.linalg.solve(among, targets - targets.mean(axis=0))
    return scores / (scores.std() or 1)


def _settled(data: Observations, known: Ints, prior: Floats) -> LatentClasses:
    """EM with the examples held in their groups, and each object's prior kept, lest it drift."""
    is_example, log_odds = known >= 0, prior
    for _ in range(_STEPS):
        memberships = posterior(log_odds)[0]
        memberships[is_example] = one_hot(known[is_example], prior.shape[1])
        classes = LatentClasses.estimate(data, memberships, correlated=True)
        evidence = classes.log_odds(data) - classes.log_sizes
        log_odds = prior + _SIZES * classes.log_sizes + evidence / _TEMPERATURE
    return classes
