"""The main job: learn on a bounded sample, then place every object."""

from dataclasses import replace
from functools import partial

import numpy as np

from allsorts.core.arrays import Ints, sample_rows
from allsorts.core.errors import InputError, count_of
from allsorts.core.objects import Objects
from allsorts.core.settings import Count, Natural, checked, checked_value
from allsorts.core.spec import Spec
from allsorts.methods import Counts, Method, method_named
from allsorts.methods.base import leaders_of
from allsorts.model.model import Model
from allsorts.model.outliers import Screen
from allsorts.model.recipe import Recipe
from allsorts.pipeline.result import Result
from allsorts.space import Space, fit_space
from allsorts.validation.judgement import judge

SAMPLE_SIZE = 20_000  # a group of 0.2% still has 40 members
MOST_CLUSTERS = 1000
DEFAULT_COUNTS = Counts(2, 12, is_given=False)


def sampled(n_objects: int, spec: Spec) -> tuple[Ints, np.random.Generator]:
    """The rows to learn from, and the generator that the fit goes on with."""
    rng = np.random.default_rng(checked_value(spec.seed, Natural, "seed"))
    return sample_rows(n_objects, SAMPLE_SIZE, rng), rng


def fit(objects: Objects, spec: Spec, drawn_from: int | None = None) -> Result:
    """Cluster the objects, which may be those `sampled` from so many, as the spec says."""
    method, counts = _method(spec), counts_of(spec.n_clusters)
    rows, rng = sampled(drawn_from or len(objects), spec)
    rows = np.arange(len(objects)) if drawn_from else rows
    space, space_notes = fit_space(objects, rows, spec)
    screen = Screen.fit(space.comparable(), rng)
    core, counts = core_of(space, screen, counts)
    learned = method(core, counts, rng)

    n_columns = learned.placer.memberships(core.take(slice(1))).shape[1]
    model = Model(learned.placer, screen, np.arange(n_columns))
    model = replace(model, recipe=Recipe.of(objects, model.field_kinds))
    values = {name: field.values for name, field in objects.fields.items()}
    placement, placing_notes = model.place_all(values, len(objects), (rows, space))
    numbers = _largest_first(placement.labels, n_columns)
    labels = np.append(numbers, -1)[placement.labels]
    count = int(labels.max()) + 1
    recluster = partial(_recluster, method, count)
    judgement = judge(space, np.where(placement.outlier, -1, labels)[rows], count, recluster, rng)
    notes = [*objects.notes, *space_notes, *placing_notes, *learned.notes, *judgement.notes]
    if count < counts.least and counts.is_given:
        notes.append(f"{spec.method} found only {count_of(count, 'cluster')} here.")
    return Result(
        objects=objects,
        spec=spec,
        model=replace(model, numbers=numbers),
        placement=replace(placement, labels=labels),
        evidence=learned.evidence,
        judgement=judgement,
        notes=tuple(notes),
    )


def core_of(space: Space, screen: Screen, counts: Counts) -> tuple[Space, Counts]:
    """The objects that a method learns from, and the counts that they can hold.

    Outliers are set aside, so that they take no cluster, unless the count asked for needs them.
    """
    comparable = space.present.any(axis=1)
    for kept in (comparable & ~screen.apply(space)[0], comparable):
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


def count_distinct(space: Space, enough: int) -> int:
    """How many objects are at a distance from each other, counting no further than ``enough``."""
    remaining, count = np.argsort(-space.completeness, kind="stable"), 0
    while len(remaining) and count < enough:
        head = space.take(remaining[: 2 * enough])
        leaders = np.unique(leaders_of(head.distances()))
        count += len(leaders)
        remaining = remaining[len(head) :]
        if len(remaining) and count < enough:
            remaining = remaining[space.take(remaining).distances(head.take(leaders)).all(axis=1)]
    return min(count, enough)


def _recluster(
    method: Method, count: int, sample: Space, everyone: Space, rng: np.random.Generator
) -> Ints | None:
    if count_distinct(sample, count) < count:
        return None
    return method(sample, Counts(count, count), rng).placer.memberships(everyone).argmax(axis=1)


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


def _largest_first(labels: Ints, n_columns: int) -> Ints:
    """A new number for each label, or -1 if nobody has it. Equal sizes go by first appearance."""
    used, firsts, sizes = np.unique(labels[labels >= 0], return_index=True, return_counts=True)
    numbers = np.full(n_columns, -1)
    numbers[used[np.lexsort([firsts, -sizes])]] = np.arange(len(used))
    return numbers
