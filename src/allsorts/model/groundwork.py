"""The stages up to the method. Any number of clusterings can be made on them."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from allsorts.algorithms.distinct import count_distinct
from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.case_weights import as_evidence, as_repeated
from allsorts.core.errors import InputError, count_of
from allsorts.methods import Assigner, Counts, Fit, Method
from allsorts.model.outliers import OutlierDetector
from allsorts.model.redundancy import StructuralZeros, unrepeated_rows, without_redundant_columns
from allsorts.model.row_order import in_order_of_values
from allsorts.model.stages import Stages
from allsorts.model.weighting import weighted_method, with_company
from allsorts.schema.dataset import Dataset
from allsorts.schema.objects import Objects
from allsorts.space import Space, fit_space
from allsorts.space.blocks import KeptSpaces
from allsorts.space.feature_weights import FeatureWeights, learn_weights

_WEIGHED = 1500  # objects from which the feature weights are learned


@dataclass(frozen=True, eq=False)
class Groundwork:
    """Every stage but the assigner, with the objects that they were learned from."""

    dataset: Dataset
    objects: Objects  # those in memory: all, or of several partitions the sample
    rows: Ints  # the ones among them that are learned from
    space: Space  # and theirs, with the feature weights
    encoded: KeptSpaces  # those, and any others that are kept
    is_core: Mask  # which of those a method learns from
    zeros: StructuralZeros
    detector: OutlierDetector
    notes: tuple[str, ...]
    _rng: np.random.Generator
    case_weights: Floats | None = None  # of the rows, if they differ; on no particular scale
    memo: dict[Any, Any] = field(default_factory=dict)  # work that its clusterings share

    @classmethod
    def lay(
        cls,
        dataset: Dataset,
        objects: Objects,
        rows: Ints,
        counts: Counts,
        rng: np.random.Generator,
        stands_for: Floats | None = None,
    ) -> Self:
        """The encoder and the outlier detector, then the feature weights without the outliers.

        ``stands_for`` has a weight for each of the objects, where those of the rows differ.
        """
        rows = in_order_of_values(objects, rows)
        n_fields, objects = len(objects.fields), without_redundant_columns(objects, rows)
        if len(objects.fields) < n_fields:  # what is left out has no say in the order either
            rows = in_order_of_values(objects, rows)
        space, rows, notes = _space_of_distinct(
            replace(objects, case_weights=stands_for), rows, counts
        )
        case_weights = None if stands_for is None else stands_for[rows]
        zeros = StructuralZeros.find(space)
        notes += zeros.notes(space, objects, rows)
        fitted = space if case_weights is None else space.take(with_company(case_weights))
        detector = OutlierDetector.fit(fitted.comparable(), rng)
        is_core = _core_of(space, detector, counts.least)
        of_core = None if case_weights is None else case_weights[is_core]
        # A copy, so that a method's own first sample is the one that the weights are from.
        weights = _feature_weights(_some(space, is_core), of_core, zeros, deepcopy(rng))
        space = space.weighted(weights)
        encoded = KeptSpaces(rows, space, len(objects))
        laid = cls(dataset, objects, rows, space, encoded, is_core, zeros, detector, (*notes,), rng)
        return replace(laid, case_weights=case_weights)

    @property
    def core(self) -> Space:
        """The objects that a method learns from, which are ``objects`` at ``rows[is_core]``."""
        return _some(self.space, self.is_core)

    def generator(self) -> np.random.Generator:
        """The generator as the first method found it, so that what is made later repeats too."""
        return deepcopy(self._rng)

    def weighted(self, weights: FeatureWeights | None) -> Self:
        """The same, with other feature weights if there are any."""
        return replace(self, space=self.space.weighted(weights)) if weights else self

    def respecified(self, **options: Any) -> Self:
        """The same, with other values for options that none of these stages depends on."""
        spec = replace(self.objects.spec, **options)
        return replace(self, objects=replace(self.objects, spec=spec))

    def feasible(self, counts: Counts) -> Counts:
        """Those of the counts that the core can hold."""
        core = self.core
        distinct = count_distinct(core, counts.most + 1)
        if distinct < counts.least:
            raise _too_few(distinct, counts.least)
        # A cluster for each object says nothing, so it is only made on request.
        return replace(counts, most=max(counts.least, min(counts.most, distinct, len(core) - 1)))

    def learn(self, method: Method, counts: Counts) -> Fit:
        """Run a method on the core."""
        if self.case_weights is not None:
            method = weighted_method(method, self.case_weights[self.is_core])
        return method(self.core, self.feasible(counts), self.generator())

    def stages(self, assigner: Assigner) -> Stages:
        """All five stages, with a cluster for each column of the assigner's memberships."""
        first = self.space.take(np.flatnonzero(self.is_core)[:1])
        numbers = np.arange(assigner.memberships(first).shape[1])
        encoder, weights = self.space.encoder, self.space.feature_weights
        return Stages(self.objects.schema, encoder, weights, assigner, self.detector, numbers)


def _some(space: Space, kept: Mask) -> Space:
    return space if kept.all() else space.take(np.flatnonzero(kept))


def _feature_weights(
    core: Space, case_weights: Floats | None, zeros: StructuralZeros, rng: np.random.Generator
) -> FeatureWeights:
    if case_weights is None:
        return learn_weights(zeros.as_gaps(core.sample(_WEIGHED, rng)), core.groups)
    population = core.take(as_repeated(case_weights, _WEIGHED))
    evidence = core.take(as_evidence(case_weights)).sample(_WEIGHED, rng)
    return learn_weights(zeros.as_gaps(population), core.groups, zeros.as_gaps(evidence))


def _space_of_distinct(
    objects: Objects, rows: Ints, counts: Counts
) -> tuple[Space, Ints, list[str]]:
    """The space of the rows, or of each once if the table repeats them; those rows; and notes."""
    space, notes = fit_space(objects, rows, objects.spec)
    if objects.case_weights is not None:  # which say what each row counts for
        return space, rows, notes
    distinct = np.union1d(rows[unrepeated_rows(space)], rows[objects.is_example[rows]])
    if not counts.least <= len(distinct) < len(rows):
        return space, rows, notes
    distinct = in_order_of_values(objects, distinct)
    space, notes = fit_space(objects, distinct, objects.spec)
    return (
        space,
        distinct,
        [*notes, "Most rows are repeated. Copies are placed, but are no evidence."],
    )


def _core_of(space: Space, detector: OutlierDetector, least: int) -> Mask:
    """Outliers are set aside, so that they take no cluster, unless the least count needs them."""
    comparable = space.present.any(axis=1)
    for kept in (comparable & ~detector.apply(space)[0], comparable):
        if (distinct := count_distinct(_some(space, kept), least)) >= least:
            return kept
    raise _too_few(distinct, least)


def _too_few(distinct: int, least: int) -> InputError:
    return InputError(
        f"Cannot make {least} clusters: there {'is' if distinct == 1 else 'are'} only "
        f"{count_of(distinct, 'distinct object')}. Ask for fewer clusters, or add fields."
    )
