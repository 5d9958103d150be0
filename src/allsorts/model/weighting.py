"""How a fit follows case weights, though no method knows of them.

An estimate is made on rows that are repeated by their weights. A choice that rests on evidence,
such as the count, is made without the copies, which would pass for tiny groups.
"""

from copy import deepcopy
from dataclasses import replace
from functools import partial

import numpy as np

from allsorts.algorithms.distinct import distinct_rows
from allsorts.core.arrays import Floats, Ints
from allsorts.core.case_weights import PrioritySample, as_repeated, normalised
from allsorts.core.names import find_name
from allsorts.core.runner import spread
from allsorts.core.spec import Spec
from allsorts.methods import Counts, Fit, Method
from allsorts.methods.silhouette import mean_silhouettes
from allsorts.parsing.case_weights import CaseWeightParser
from allsorts.parsing.columns import Column
from allsorts.schema.dataset import Dataset
from allsorts.schema.objects import Objects
from allsorts.schema.partitions import Partition
from allsorts.space import Space

_LEAST_DRAWN = 1000  # so that a small survey keeps its light rows; methods would thin out more
_COMPANY = 100  # a row with a twentieth of the weight then has the five copies that make a group
_FAR_BETTER = 0.2  # in the mean silhouette, which shifting an edge moves by far less


def held_by_weight(dataset: Dataset, spec: Spec, most: int, wanted: Ints) -> Objects | None:
    """A sample of several partitions with some wanted rows, if the table has the weights."""
    columns = dataset.partitions[0].table.read()[0].frame.columns
    if not (header := find_name(str(spec.case_weight), columns)):
        return None
    samples = spread(partial(_drawn, header, spec, most), dataset.partitions, "Reading the weights")
    sample = PrioritySample.joined(samples, most)
    if not len(sample.rows):
        return None
    objects = dataset.objects(spec, np.union1d(sample.rows, wanted))
    assert objects.case_weights is not None
    return replace(objects, case_weights=np.maximum(objects.case_weights, sample.threshold))


def _drawn(header: str, spec: Spec, most: int, partition: Partition) -> PrioritySample:
    table = partition.table.read()[0]
    column = Column(table.frame[header], table, spec, [], dict(spec.settings.get(header, {})))
    weights = CaseWeightParser.fit(column).parse(column).values
    return PrioritySample.draw(weights, most, spec.seed, (partition.span or range(0)).start)


def sampled_by_weight(weights: Floats, most: int, seed: int) -> tuple[Ints, Floats | None]:
    """The rows to learn from, and what every object stands for if drawn, unless that is equal."""
    sample = PrioritySample.draw(weights, most, seed)
    weights = np.maximum(weights, sample.threshold)
    return sample.rows, normalised(weights) if np.ptp(weights[sample.rows]) else None


def with_company(weights: Floats) -> Ints:
    """Every row, with copies of those that stand for too many to be outliers."""
    counts = np.floor(min(_COMPANY, len(weights)) * weights / weights.sum() + 1e-6)
    return np.repeat(np.arange(len(weights)), counts.clip(1).astype(int))


def weighted_method(method: Method, weights: Floats) -> Method:
    """The method for a space whose objects have these weights."""
    return partial(_learn, method, weights)


def _learn(
    method: Method, weights: Floats, space: Space, counts: Counts, rng: np.random.Generator
) -> Fit:
    copies = as_repeated(weights, max(len(space), _LEAST_DRAWN))
    # However light, the objects that the counts need must be there.
    needed = distinct_rows(space, np.argsort(-weights, kind="stable"), counts.most + 1)
    copies = np.sort(np.append(copies, np.setdiff1d(needed, copies)))
    population = space.repeated(copies)
    if counts.least == counts.most:
        return method(population, counts, rng)
    once = space.take(np.unique(copies))
    first = method(once, counts, deepcopy(rng))
    count = len(np.unique(first.assigner.memberships(once).argmax(axis=1)))
    second = method(population, Counts(count, count), rng)

    # A group of many light rows may have set the count, and be too small to be found again.
    judged = population.sample(_LEAST_DRAWN, rng)
    labelings = (fit.assigner.memberships(judged).argmax(axis=1) for fit in (first, second))
    of_first, of_second = mean_silhouettes(judged.distances(), labelings)
    if of_first > of_second + _FAR_BETTER:
        return replace(first, search=None)
    curve = {key: first.evidence[key] for key in first.evidence.keys() & {"counts"}}
    return replace(second, evidence={**second.evidence, **curve}, notes=first.notes)
