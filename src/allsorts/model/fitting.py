"""The main job: learn on a bounded sample, then place every object."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from allsorts.core.arrays import Ints, sample_rows
from allsorts.core.errors import InputError, count_of
from allsorts.core.notes import CountedCells, with_left_out_as_one
from allsorts.core.settings import Count, checked, checked_value
from allsorts.core.spec import Spec
from allsorts.methods import Counts, Fit, Method, method_named
from allsorts.model.census import Census, Job
from allsorts.model.groundwork import Groundwork
from allsorts.model.names import ClusterNames, with_learned
from allsorts.model.numbering import carried_over, largest_first, moves_since
from allsorts.model.redundancy import StructuralZeros
from allsorts.model.stages import Placement, Stages
from allsorts.model.unknown_levels import with_rare_levels
from allsorts.model.weighting import held_by_weight, sampled_by_weight
from allsorts.schema.dataset import Dataset
from allsorts.schema.examples import example_rows, with_examples
from allsorts.schema.objects import Objects
from allsorts.space import Space

SAMPLE_SIZE = 20_000  # a group of 0.2% still has 40 members
MOST_CLUSTERS = 1000
DEFAULT_COUNTS = Counts(2, 12, is_given=False)


def sampled(n_objects: int, spec: Spec) -> tuple[Ints, np.random.Generator]:
    """The rows to learn from, and the generator that the fit goes on with."""
    rng = np.random.default_rng(spec.seed)
    return sample_rows(n_objects, SAMPLE_SIZE, rng), rng


@dataclass(frozen=True, repr=False, eq=False)
class NamedStages:
    """What a refit needs of an earlier model."""

    stages: Stages
    cluster_names: ClusterNames


@dataclass(frozen=True, eq=False)
class Clustering:
    """A finished fit, from which it is validated and explained."""

    groundwork: Groundwork
    learned: Fit
    stages: Stages
    census: Census  # of every object
    placement: Placement  # of those in memory
    notes: tuple[str, ...]
    given_names: tuple[str, ...]
    n_moved: int | None
    earlier: NamedStages | None  # whose numbers and names are kept

    @property
    def objects(self) -> Objects:
        """Those in memory: all, or of several partitions the sample."""
        return self.groundwork.objects

    @property
    def rows(self) -> Ints:
        """The ones among them that were learned from."""
        return self.groundwork.rows

    @property
    def space(self) -> Space:
        """The space of `rows`, with the feature weights."""
        return self.groundwork.space

    @property
    def zeros(self) -> StructuralZeros:
        """The zeros in the space that only say that something does not apply."""
        return self.groundwork.zeros

    @property
    def evidence(self) -> Mapping[str, Any]:
        """Why the method chose as it did."""
        return self.learned.evidence


def held_objects(dataset: Dataset, spec: Spec) -> Objects:
    """The first stage: all the objects or, of several partitions, the sample, with a schema."""
    rows, examples = sampled(dataset.n_objects or 0, spec)[0], example_rows(dataset, spec)
    is_weighed = spec.case_weight and len(rows) < (dataset.n_objects or 0)
    weighed = held_by_weight(dataset, spec, SAMPLE_SIZE, examples) if is_weighed else None
    return weighed or dataset.objects(spec, np.union1d(rows, examples))


def by_method(groundwork: Groundwork) -> Fit:
    """What the spec's method makes of the objects."""
    spec = groundwork.objects.spec
    return groundwork.learn(method_of(spec), counts_of(spec.n_clusters))


def fit(
    objects: Objects,
    dataset: Dataset | None = None,
    earlier: NamedStages | None = None,
    folder: Path | None = None,
    learn: Callable[[Groundwork], Fit] = by_method,
) -> Clustering:
    """Learn the other stages from `held_objects` as their spec says, and place the data set."""
    dataset, spec = dataset or Dataset.holding(objects.sheets), objects.spec
    method_of(spec)  # refuses a wrong one before any work
    objects, counts = with_examples(objects), counts_of(spec.n_clusters)
    rows, rng = sampled(dataset.n_objects or len(objects), spec)
    rows = np.arange(len(objects)) if dataset.n_objects else rows
    if (weights := objects.case_weights) is not None:
        rows, weights = sampled_by_weight(weights, SAMPLE_SIZE, spec.seed)
    rows = np.union1d(rows, np.flatnonzero(objects.is_example))
    groundwork = Groundwork.lay(dataset, objects, rows, counts, rng, weights)
    return finished(groundwork, learn(groundwork), earlier, folder)


def finished(
    groundwork: Groundwork,
    learned: Fit,
    earlier: NamedStages | None = None,
    folder: Path | None = None,
    *,
    is_numbered: bool = False,
) -> Clustering:
    """Place every object, and number the clusters unless the assigner's columns are the numbers."""
    groundwork = groundwork.weighted(learned.feature_weights)
    dataset, objects, spec = groundwork.dataset, groundwork.objects, groundwork.objects.spec
    stages, known = groundwork.stages(learned.assigner), groundwork.encoded
    placement, tally = stages.place(objects, known=known)
    used = np.isin(stages.numbers, placement.cluster[groundwork.rows])
    stages = replace(stages, numbers=np.where(used, stages.numbers, -1))
    if not np.isin(placement.cluster, [-1, *stages.clusters]).all():  # in a cluster that is dropped
        placement, tally = stages.place(objects, known=known)
    options = Spec(
        spec.id,
        outcomes=tuple(objects.outcomes),
        survival=spec.survival,
        decimal=spec.decimal,
        date_order=spec.date_order,
    )
    before = earlier.stages if earlier else None
    job = Job(stages, options, is_new=False, folder=folder, earlier=before)
    census = Census(dataset, job, (objects, placement, tally))

    uncounted = (n for n in objects.notes if not isinstance(n, CountedCells))
    notes = [*dict.fromkeys([*census.notes, *uncounted]), *groundwork.notes, *learned.notes]
    asked = None if is_numbered else spec.final_count
    if asked and stages.n_clusters < counts_of(asked).least:
        notes.append(f"{spec.method} found only {count_of(stages.n_clusters, 'cluster')} here.")
    if len(objects) < (dataset.n_objects or 0):
        notes.append(
            f"Kinds, traits, rules and medians come from {count_of(len(objects), 'object')} "
            "drawn at random. Labels, sizes, survival and other outcomes cover every object."
        )
    numbers = stages.numbers if is_numbered else largest_first(census.totals, stages.clusters)
    if earlier and not is_numbered:
        numbers = carried_over(numbers, census.totals, earlier.cluster_names)
    census.renumber(numbers)
    renumbered, schema = np.append(numbers, -1), objects.schema.only(stages.encoder.inputs)
    encoder = with_rare_levels(stages.encoder, census.totals.tally)
    stages = replace(stages, schema=schema, encoder=encoder, numbers=renumbered[stages.numbers])
    n_moved, names = None, tuple[str, ...]()
    if earlier:
        n_moved, moves = moves_since(earlier.stages.clusters, census.totals, stages.clusters)
        notes, names = notes + moves, earlier.cluster_names.settled
    return Clustering(
        groundwork,
        learned,
        stages,
        census,
        placement._replace(cluster=renumbered[placement.cluster]),
        tuple(with_left_out_as_one(notes)),
        with_learned(names, learned.names, stages.numbers),
        n_moved,
        earlier,
    )


def method_of(spec: Spec) -> Method:
    """The method that a spec names, with its settings."""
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
