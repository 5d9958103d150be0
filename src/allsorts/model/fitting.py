"""The main job: learn on a bounded sample, then place every object."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from allsorts.algorithms.distinct import count_distinct
from allsorts.core.arrays import Ints, sample_rows
from allsorts.core.errors import InputError, count_of
from allsorts.core.notes import CountedCells
from allsorts.core.settings import Count, Natural, checked, checked_value
from allsorts.core.spec import Spec
from allsorts.methods import Counts, Fit, Method, method_named
from allsorts.model.census import Census, Job
from allsorts.model.model import Model
from allsorts.model.numbering import carried_over, largest_first
from allsorts.model.outliers import OutlierDetector
from allsorts.model.redundancy import StructuralZeros, unrepeated_rows, without_redundant_columns
from allsorts.model.row_order import in_order_of_values
from allsorts.model.stages import Placement, Stages
from allsorts.schema.dataset import Dataset
from allsorts.schema.objects import Objects
from allsorts.space import Space, fit_space
from allsorts.space.feature_weights import learn_weights

SAMPLE_SIZE = 20_000  # a group of 0.2% still has 40 members
MOST_CLUSTERS = 1000
_WEIGHED = 1500  # objects from which the feature weights are learned
DEFAULT_COUNTS = Counts(2, 12, is_given=False)


def sampled(n_objects: int, spec: Spec) -> tuple[Ints, np.random.Generator]:
    """The rows to learn from, and the generator that the fit goes on with."""
    rng = np.random.default_rng(checked_value(spec.seed, Natural, "seed"))
    return sample_rows(n_objects, SAMPLE_SIZE, rng), rng


@dataclass(frozen=True, eq=False)
class Clustering:
    """A finished fit, from which it is validated and explained."""

    stages: Stages
    census: Census  # of every object
    objects: Objects  # those in memory: all, or of several partitions the sample
    placement: Placement  # of those
    rows: Ints  # the ones among them that were learned from
    space: Space  # and theirs
    zeros: StructuralZeros
    evidence: Mapping[str, Any]
    notes: tuple[str, ...]
    given_names: tuple[str, ...]
    n_moved: int | None


def held_objects(dataset: Dataset, spec: Spec) -> Objects:
    """The first stage: all the objects or, of several partitions, the sample, with a schema."""
    return dataset.objects(spec, sampled(dataset.n_objects or 0, spec)[0])


def fit(
    objects: Objects,
    dataset: Dataset | None = None,
    earlier: Model | None = None,
    folder: Path | None = None,
) -> Clustering:
    """Learn the other stages from `held_objects` as their spec says, and place the data set."""
    dataset, spec = dataset or Dataset.holding(objects.sheets), objects.spec
    method, counts = _method(spec), counts_of(spec.n_clusters)
    rows, rng = sampled(dataset.n_objects or len(objects), spec)
    rows = in_order_of_values(objects, np.arange(len(objects)) if dataset.n_objects else rows)
    n_fields, objects = len(objects.fields), without_redundant_columns(objects, rows)
    if len(objects.fields) < n_fields:  # a column that is left out has no say in the order either
        rows = in_order_of_values(objects, rows)
    space, rows, space_notes = _space_of_distinct(objects, rows, counts)
    zeros = StructuralZeros.find(space)
    space_notes += zeros.notes(space, objects, rows)
    stages, learned = _learn(objects, space, zeros, method, counts, rng)

    placement, tally = stages.place(objects, known=(rows, space))
    used = np.isin(stages.numbers, placement.cluster[rows])
    stages = replace(stages, numbers=np.where(used, stages.numbers, -1))
    if not np.isin(placement.cluster, [-1, *stages.clusters]).all():  # in a cluster that is dropped
        placement, tally = stages.place(objects, known=(rows, space))
    options = Spec(
        spec.id, outcomes=tuple(objects.outcomes), decimal=spec.decimal, date_order=spec.date_order
    )
    job = Job(stages, options, False, folder, earlier.stages if earlier else None)
    census = Census(dataset, job, (objects, placement, tally))

    uncounted = (n for n in objects.notes if not isinstance(n, CountedCells))
    notes = [*dict.fromkeys([*census.notes, *uncounted]), *space_notes, *learned.notes]
    if stages.n_clusters < counts.least and counts.is_given:
        notes.append(f"{spec.method} found only {count_of(stages.n_clusters, 'cluster')} here.")
    if len(objects) < (dataset.n_objects or 0):
        notes.append(
            f"Kinds, traits, rules and medians come from {count_of(len(objects), 'object')} "
            "drawn at random. Labels, sizes and the outcomes' shares and means cover every object."
        )
    numbers, n_moved, names = largest_first(census.totals, stages.clusters), None, tuple[str, ...]()
    if earlier:
        numbers, n_moved, moves = carried_over(numbers, census.totals, earlier.cluster_names)
        notes, names = notes + moves, earlier.cluster_names.settled
    census.finish(numbers)
    renumbered, schema = np.append(numbers, -1), objects.schema.only(space.encoder.fields)
    return Clustering(
        replace(stages, schema=schema, numbers=renumbered[stages.numbers]),
        census,
        objects,
        placement._replace(cluster=renumbered[placement.cluster]),
        rows,
        space.weighted(stages.feature_weights),
        zeros,
        learned.evidence,
        tuple(notes),
        names,
        n_moved,
    )


def _space_of_distinct(
    objects: Objects, rows: Ints, counts: Counts
) -> tuple[Space, Ints, list[str]]:
    """The space of the rows, or of each once if the table repeats them; those rows; and notes."""
    space, notes = fit_space(objects, rows, objects.spec)
    distinct = rows[unrepeated_rows(space)]
    if not counts.least <= len(distinct) < len(rows):
        return space, rows, notes
    distinct = in_order_of_values(objects, distinct)
    space, notes = fit_space(objects, distinct, objects.spec)
    return (
        space,
        distinct,
        [*notes, "Most rows are repeated. Copies are placed, but are no evidence."],
    )


def _learn(
    objects: Objects,
    space: Space,
    zeros: StructuralZeros,
    method: Method,
    counts: Counts,
    rng: np.random.Generator,
) -> tuple[Stages, Fit]:
    """The outlier detector, then the feature weights and the assigner, without the outliers."""
    detector = OutlierDetector.fit(space.comparable(), rng)
    core, counts = _core(space, detector, counts)
    # A copy, so that a method's own first sample is the one that the weights are from.
    weights = learn_weights(zeros.as_gaps(core.sample(_WEIGHED, deepcopy(rng))), core.groups)
    learned = method(core.weighted(weights), counts, rng)
    numbers = np.arange(learned.assigner.memberships(core.take(slice(1))).shape[1])
    return Stages(
        objects.schema, space.encoder, weights, learned.assigner, detector, numbers
    ), learned


def _core(space: Space, detector: OutlierDetector, counts: Counts) -> tuple[Space, Counts]:
    """The objects that a method learns from, and the counts that they can hold.

    Outliers are set aside, so that they take no cluster, unless the count asked for needs them.
    """
    comparable = space.present.any(axis=1)
    for kept in (comparable & ~detector.apply(space)[0], comparable):
        core = space if kept.all() else space.take(np.flatnonzero(kept))
        distinct = count_distinct(core, counts.most + 1)
        if distinct >= counts.least:
            # A cluster for each object says nothing, so it is only made on request.
            return core, replace(
                counts, most=max(counts.least, min(counts.most, distinct, len(core) - 1))
            )
    raise InputError(
        f"Cannot make {counts.least} clusters: there {'is' if distinct == 1 else 'are'} only "
        f"{count_of(distinct, 'distinct object')}. Ask for fewer clusters, or add fields."
    )


def _method(spec: Spec) -> Method:
    method = method_named(spec.method)
    return partial(method, **checked(method, spec.method_settings, spec.method))


def counts_of(n_clusters: int | tuple[int, int] | None) -> Counts:
    """The counts that a user's number or range stands for."""
    if n_clusters is None:
        return DEFAULT_COUNTS
    ends = n_clusters if isinstance(n_clusters, tuple | list) else (n_clusters, n_clusters)
    least, most = (checked_value(end, Count, "number of clusters") for end in (ends[0], ends[-1]))
    if len(ends) != 2 or least > most:
        raise InputError(f"A range of clusters is the least and the most; got {n_clusters!r}.")
    if most > MOST_CLUSTERS:
        raise InputError(f"There may be up to {MOST_CLUSTERS:,} clusters; got {most:,}.")
    return Counts(least, most)
