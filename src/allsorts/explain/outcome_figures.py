"""The outcomes and the survival of some placed objects, as a summary holds them."""

from dataclasses import dataclass
from typing import Any, Self

from allsorts.core.arrays import Ints
from allsorts.explain.outcomes import Outcome, ranked_outcomes
from allsorts.explain.survival import survival_of
from allsorts.model.totals import Totals
from allsorts.schema.objects import Objects


@dataclass(frozen=True)
class OutcomeFigures:
    """Each method takes a cluster's place among the clusters, or None for all together."""

    outcomes: dict[str, Outcome]
    survival: Outcome | None

    @classmethod
    def of(
        cls, objects: Objects, labels: Ints, totals: Totals, clusters: list[int], records: bool
    ) -> Self:
        """From the objects in memory with their labels, and the totals of every object."""
        outcomes = ranked_outcomes(objects, labels, totals, clusters, records)
        return cls(outcomes, survival_of(objects, totals, clusters, records))

    def outcomes_in(self, place: int | None) -> dict[str, dict[str, Any]]:
        """The figures of each outcome, the one that differs most first."""
        return {name: outcome.at(place) for name, outcome in self.outcomes.items()}

    def survival_in(self, place: int | None) -> dict[str, Any] | None:
        """The figures of survival, if it was asked for."""
        return self.survival.at(place) if self.survival else None
