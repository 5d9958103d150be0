"""The block of lines that each field gives, through its kind's measures."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.codes import commonest_first
from allsorts.core.grouping import Grouping
from allsorts.core.names import name_key
from allsorts.core.values import Labels, Numbers
from allsorts.explain.explanation import Explanation
from allsorts.explain.measures import FieldMeasure, as_column, described
from allsorts.explain.phrases import yes_among
from allsorts.explain.privacy import aggregate_measures
from allsorts.explain.profile import counting
from allsorts.explain.profile.counting import Crosstab
from allsorts.explain.profile.lines import Line, Share, Survival
from allsorts.explain.profile.table import FIELD, OUTCOME, LineBlock
from allsorts.schema.objects import Field

_MOST_LEVELS, _BRIEF_LEVELS, _BRIEF_OBJECTS = 20, 10, 20_000


@dataclass(frozen=True)
class Profiler:
    """Makes the blocks of one profile."""

    explanation: Explanation
    is_brief: bool

    @cached_property
    def sizes(self) -> Floats:
        """Of the clusters, counting every object."""
        return self._sum("size")

    @cached_property
    def weights(self) -> Floats:
        """Likewise, by case weight."""
        return self._sum("weight")

    def survival(self) -> Iterator[LineBlock]:
        """Its block, if it was asked for."""
        if found := self.explanation.outcomes.survival:
            objects = self.explanation.fitted.objects
            time, event = (objects.outcomes[name] for name in objects.spec.survival[:2])
            title = f"{time.title}, until {event.title}"
            lines = [Survival([found.overall, *found.by_cluster])]
            yield LineBlock(OUTCOME, time.name, title, title, lines, None, True)

    def blocks(self, field: Field, heading: str, role: str) -> Iterator[LineBlock]:
        """One for each of a field's measures, and one for the tests that mark its clusters."""
        sample = self.explanation.sample
        measures, markers = self._measures(field, heading, role)
        if not self.explanation.records:
            measures = aggregate_measures(measures, sample)
        is_tallied = role == OUTCOME and not sample.holds_all
        for measure in measures:
            values, groups = measure.counted(sample)
            groups = self._sampled if groups is sample.grouping else self._held
            is_exact, gaps = measure.is_exact(sample), self._gaps(values.present, groups)
            if is_tallied:
                gaps = self._tallied_gaps(field)
            if isinstance(values, Numbers):
                rows, groups = self._thinned if groups is self._held else (slice(None), groups)
                lines: list[Line] = [
                    counting.quantity(values.values[rows], groups, measure.is_dated)
                ]
                is_exact = is_exact and isinstance(rows, slice)
            else:
                counts = Crosstab.of(values.codes, len(values.levels), groups)
                counts = self._tallied(field, values) if is_tallied else counts
                lines = [*self._shares(counts, values.levels, measure.is_ordered)]
                is_exact = is_exact or is_tallied
            title = measure.title or measure.label
            yield LineBlock(role, field.name, title, measure.label, lines, gaps, is_exact)
        if markers or not measures:
            lines = [self._passing(marker) for marker in markers[: self._most_levels]]
            present = field.values.present[sample.rows] if markers else field.values.present
            gaps = self._gaps(present, self._sampled if markers else self._held)
            is_exact = sample.is_whole if markers else sample.holds_all
            yield LineBlock(role, field.name, field.title, heading, lines, gaps, is_exact)

    def strength(self, block: LineBlock) -> float:
        """The share of the variance that lies between the clusters, for its most telling line."""
        assert block.gaps is not None
        known = self.weights * (1 - block.gaps.shares[1:]) / self.weights.sum()
        differences = (line.figures()["difference"][1:] for line in block.lines)
        return max((float(np.nansum(known * each**2)) for each in differences), default=0.0)

    @property
    def _most_levels(self) -> int:
        return _BRIEF_LEVELS if self.is_brief else _MOST_LEVELS

    def _measures(
        self, field: Field, heading: str, role: str
    ) -> tuple[list[FieldMeasure], list[Labels]]:
        """The field as a column or else its kind's plainer measures, and its markers' tests."""
        explanation = self.explanation
        if (column := as_column(field, heading, explanation.sample)) or role != FIELD:
            return column, []
        if not (description := explanation.descriptions.get(field.name)):
            kind = explanation.fitted.stages.encoder.fields[field.name]
            description = described(field, heading, kind, explanation.sample)[0]
        measures = [FieldMeasure(**vars(each), field=field.name) for each in description.measures]
        # Every cluster's first term comes before any second, in case there is no room for all.
        each_own = ([*m.terms] if m.terms else (m.measure.values,) for m in description.markers)
        tests = chain(*zip_longest(*each_own))
        distinct = {test.levels: test for test in tests if isinstance(test, Labels)}
        return [each for each in measures if not each.is_obscure], list(distinct.values())

    def _shares(self, counts: Crosstab, levels: tuple[str, ...], is_ordered: bool) -> list[Share]:
        """The commonest levels, and one for the rest. Of yes and no, only yes."""
        hides_few = not self.explanation.records
        if (yes := yes_among(levels)) is not None and counts.rows.shape[1] == len(levels):
            return [counting.shares(counts, list(levels), hides_few)[yes]]
        common = commonest_first(counts.weights.sum(axis=0)[: len(levels)])[: self._most_levels]
        names = [*dict.fromkeys(levels[at] for at in (np.sort(common) if is_ordered else common))]
        place_of = {name: at for at, name in enumerate(names)}
        places = np.array([*(place_of.get(name, len(names)) for name in levels), len(names)])
        counts = counts.pooled(places[: counts.rows.shape[1]])
        if counts.rows[:, len(names) :].any():
            return counting.shares(counts, [*names, "all others"], hides_few)
        counts = Crosstab(*(each[:, : len(names)] for each in counts))
        return counting.shares(counts, names, hides_few) if names else []

    def _passing(self, test: Labels) -> Share:
        counts = Crosstab.of(test.codes, 2, self._sampled)
        return counting.shares(counts, list(test.levels), not self.explanation.records)[1]

    def _gaps(self, present: Mask, groups: Grouping) -> Share:
        return self._missing(Crosstab.of(present.astype(np.int8), 2, groups))

    def _missing(self, counts: Crosstab) -> Share:
        return counting.shares(counts, ["missing", "known"], not self.explanation.records)[0]

    def _sum(self, *what: str) -> Floats:
        sums, clusters = self.explanation.fitted.census.totals.sums, self.explanation.clusters
        return sums[what][clusters] if what in sums else np.zeros(len(clusters))

    def _tallied(self, outcome: Field, values: Labels) -> Crosstab:
        """A streamed outcome's counts, with a last column for any levels that the sample lacks."""
        tables = []
        for level, known in ("level", "known"), ("level weight", "known weight"):
            table = [self._sum(level, outcome.name, name_key(name)) for name in values.levels]
            tables.append(np.column_stack([*table, self._sum(known, outcome.name) - sum(table)]))
        return Crosstab(*(each if tables[0][:, -1].any() else each[:, :-1] for each in tables))

    def _tallied_gaps(self, outcome: Field) -> Share:
        rows, weights = self._sum("known", outcome.name), self._sum("known weight", outcome.name)
        lacking = self.sizes - rows, (self.weights - weights) * (self.sizes > rows)
        return self._missing(Crosstab(np.c_[lacking[0], rows], np.c_[lacking[1], weights]))

    @cached_property
    def _held(self) -> Grouping:
        sample = self.explanation.sample
        return sample.held if sample.holds_all else self._standing_for_all(sample.held)

    @cached_property
    def _sampled(self) -> Grouping:
        sample = self.explanation.sample
        if sample.is_whole and sample.grouping.case_weights is None:
            return replace(sample.grouping, weights=None)
        return self._standing_for_all(sample.grouping)

    @cached_property
    def _thinned(self) -> tuple[Ints | slice, Grouping]:
        """The objects in memory or, for a brief profile of many, some of each cluster."""
        held = self._held
        if not self.is_brief or len(held.places) <= _BRIEF_OBJECTS:
            return slice(None), held
        chances = (_BRIEF_OBJECTS / held.count / np.bincount(held.places).clip(1))[held.places]
        rows = np.flatnonzero(np.random.default_rng(0).random(len(chances)) < chances)
        weights, n_rows = (w if w is None else w[rows] for w in (held.weights, held.n_rows))
        some = replace(held, places=held.places[rows], weights=weights, n_rows=n_rows, outlier=None)
        return rows, self._standing_for_all(some)

    def _standing_for_all(self, groups: Grouping) -> Grouping:
        """Some objects, scaled up to the size and the weight of their clusters."""

        def scaled(own: Grouping, totals: Floats) -> Floats:
            factors = np.append(totals / np.where(own.totals() > 0, own.totals(), 1), 0)
            return factors[own.places] * (1 if own.weights is None else own.weights)

        n_rows = None if groups.n_rows is None else scaled(groups.unweighted, self.sizes)
        return replace(groups, weights=scaled(groups, self.weights), n_rows=n_rows)
