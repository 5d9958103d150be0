"""The default method: the best-scoring of several candidate partitions, placed by one mixture."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.runner import run_each, running
from allsorts.methods.auto.candidate import Candidate
from allsorts.methods.auto.clear import finer_groups, parallel_groups, traced_groups
from allsorts.methods.auto.ensemble import Ensemble
from allsorts.methods.auto.many_groups import many_groups
from allsorts.methods.auto.members import FINE_CELLS
from allsorts.methods.auto.placing import assigner_for
from allsorts.methods.auto.sample import SearchSample
from allsorts.methods.base import Counts, Fit
from allsorts.space import Space

_FEW_CELLS = 60_000  # on fewer, threads lose more in waiting for the interpreter than they gain


def auto(space: Space, counts: Counts, rng: np.random.Generator) -> Fit:
    """Gather candidates on a sample, take the one that scores best, and carry it to all objects."""
    sample = SearchSample.draw(space, counts.most, rng)
    tried = range(counts.least, max(min(counts.most, len(sample.rows) // 3), counts.least) + 1)
    with running(1 if len(sample.rows) * sample.coordinates.shape[1] < _FEW_CELLS else None):
        ensemble = Ensemble.prepare(sample, counts.most)
        agreed = run_each(ensemble.consensus, tried, "Trying numbers of clusters")
    # A copy of the sample, so that what a fit caches on all the objects is not kept after it.
    search = EnsembleSearch(
        replace(sample), dict(zip(tried, agreed, strict=True)), counts.most, rng
    )
    plain = ensemble.members[0]
    if not counts.is_given and (many := many_groups(sample, plain, counts.most, deepcopy(rng))):
        return search.fit_of(sample, agreed + many)
    return search.fit_of(sample, search.candidates(sample, counts))


@dataclass(frozen=True, eq=False)
class EnsembleSearch:
    """The ensemble's consensus at each count that was tried.

    Every later step gets its own copy of the generator, so what it makes of one count does not
    depend on which others were tried.
    """

    sample: SearchSample
    agreed: dict[int, Candidate]
    most: int  # the count that the sample and the views were made for
    rng: np.random.Generator

    def at(self, count: int) -> Fit | None:
        """The fit at one count, if a search of that count alone would have come to the same."""
        if count not in self.agreed or max(count, FINE_CELLS) != max(self.most, FINE_CELLS):
            return None
        sample = replace(self.sample)
        return self.fit_of(sample, self.candidates(sample, Counts(count, count)))

    def partitions(self, counts: Sequence[int]) -> tuple[Space, dict[int, Ints]]:
        """The sample, and its labels as `at` gives them, without the slow search for rings."""
        sample, searched = replace(self.sample), self.sample.space.take(self.sample.rows)
        tried = (count for count in counts if count in self.agreed)
        fits = {count: self.fit_of(sample, self._mixtures(sample, [count])) for count in tried}
        return searched, {
            n: fit.assigner.memberships(searched).argmax(1) for n, fit in fits.items()
        }

    def candidates(self, sample: SearchSample, counts: Counts) -> list[Candidate]:
        """The consensus for each count, and the clear partitions that voting would miss."""
        found = self._mixtures(sample, counts.each)
        leader = max(found, key=lambda candidate: candidate.score)
        # The others are all mixtures, so none can be right about a shape that no mixture draws.
        if traced := traced_groups(sample, leader, counts, self.rng):
            return traced
        return found + finer_groups(sample, leader, counts)

    def fit_of(self, sample: SearchSample, candidates: Sequence[Candidate]) -> Fit:
        """The best of some candidates, carried to all objects."""
        best = max(candidates, key=lambda candidate: candidate.score)
        by_count = {c.count: c for c in sorted(candidates, key=lambda c: (c.count, c.score))}
        evidence = {"counts": [each.evidence() for each in by_count.values()]}
        if isinstance(best.fitted, Fit):
            return Fit(best.fitted.assigner, evidence | {"followed": best.source}, search=self)
        assigner = assigner_for(sample, best, best.fitted, deepcopy(self.rng))
        return Fit(assigner, evidence, search=self)

    def _mixtures(self, sample: SearchSample, counts: Sequence[int]) -> list[Candidate]:
        tried = [count for count in counts if count in self.agreed]
        return [self.agreed[count] for count in tried] + parallel_groups(sample, tried, self.rng)
