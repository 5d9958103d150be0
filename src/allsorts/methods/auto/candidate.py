"""A partition that the default might return, and the one score by which all are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from allsorts.algorithms.latent_classes import Estimate
from allsorts.core.arrays import Ints
from allsorts.methods.base import Fit


@dataclass(frozen=True)
class Candidate:
    """A partition, with what speaks for it."""

    source: str
    fitted: Estimate | Fit  # a mixture, unless no mixture can draw it
    labels: Ints  # of the sample
    modularity: float
    votes: Sequence[Ints] = ()
    agreement: float = 1.0  # the mean adjusted Rand index between two votes
    distinctness: float = 1.0

    @classmethod
    def clear(cls, source: str, fitted: Estimate | Fit, labels: Ints) -> Self:
        """Groups that are clearly apart. They need no votes, and count as cutting no link."""
        shares = np.bincount(labels) / len(labels)
        return cls(source, fitted, labels, float(1 - shares @ shares))

    @property
    def count(self) -> int:
        """The number of clusters."""
        if isinstance(self.fitted, Estimate):
            return len(self.fitted.classes.means)
        return int(self.labels.max()) + 1

    @property
    def score(self) -> float:
        """Agreement and distinctness favour few clusters, and modularity favours many."""
        return max(self.agreement, 0) ** 2 * self.distinctness * max(self.modularity, 0)

    def evidence(self) -> dict[str, Any]:
        """A row of the table of counts."""
        terms = "agreement", "distinctness", "modularity", "source", "score"
        return {"n_clusters": self.count, **{term: getattr(self, term) for term in terms}}
