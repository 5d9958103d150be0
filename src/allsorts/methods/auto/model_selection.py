"""Choose the number of clusters among the ensemble's proposals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from allsorts.algorithms.latent_classes import refine
from allsorts.core.arrays import Floats
from allsorts.methods.auto.ensemble import Ensemble, Proposal
from allsorts.methods.base import Counts, for_each_count
from allsorts.space import FeatureGroup
from allsorts.space.feature_weights import FeatureWeights

_LEAST_MEMBERS = 3  # on average, in a cluster that we chose to make
_MOST_UNASKED = 48  # the search doubles up to here while the best count is at the edge
_EDGE = 3  # counts; scores wobble, so a rising curve need not peak on the very last
_AS_GOOD = 0.87  # of the best score, which moves by about this much from seed to seed
_NEAR_UNANIMOUS = 0.9  # the agreement that a count beyond the usual range needs, unless it is clear
_LEAST_GAIN, _LEAST_FIT = 0.02, 0.01  # where no count fits better than chance, fit decides nothing


def search(
    coordinates: Floats,
    groups: Sequence[FeatureGroup],
    weights: FeatureWeights,
    counts: Counts,
    rng: np.random.Generator,
) -> tuple[Ensemble, Proposal, list[dict[str, Any]]]:
    """The ensemble, its best proposal, and a row of evidence for each count that it tried."""
    room, seed = max(counts.least, len(coordinates) // _LEAST_MEMBERS), int(rng.integers(2**32))
    limit = min(room, counts.most if counts.is_given else _MOST_UNASKED)
    trying = range(counts.least, min(counts.most, room) + 1)
    proposals: list[Proposal] = []
    while trying:
        ensemble = Ensemble.prepare(coordinates, groups, weights, trying[-1], rng)
        proposals += for_each_count(ensemble.propose, trying, seed)
        fits = _fits(ensemble, proposals)
        # Agreement and distinctness favour few clusters, and modularity and fit favour many.
        merits = np.array([p.agreement * p.distinctness * p.modularity for p in proposals])
        scores = merits * fits**0.25
        if scores[-_EDGE:].max() < scores.max() and not proposals[-1].is_clear:
            break
        trying = range(trying[-1] + 1, min(2 * trying[-1], limit) + 1)

    is_allowed = [p.count <= counts.most or p.agreement > _NEAR_UNANIMOUS for p in proposals]
    best = _first_peak(np.where(is_allowed, scores, -1))
    # Clusters that are all clearly apart need no votes, and the closest fit among such is right.
    best = max([best, *(at for at, p in enumerate(proposals) if p.is_clear)], key=fits.__getitem__)
    rows = zip(proposals, fits.tolist(), scores.tolist(), strict=True)
    return ensemble, proposals[best], [_evidence(*row) for row in rows]


def _first_peak(scores: Floats) -> int:
    """The first peak that is about as high as the highest: fewer clusters are easier to use."""
    is_peak = np.append(scores[:-1] >= scores[1:], True)
    return int(np.argmax(is_peak & (scores >= _AS_GOOD * scores.max())))


def _fits(ensemble: Ensemble, proposals: Sequence[Proposal]) -> Floats:
    """Each one's gain in likelihood over one class, less Akaike's correction, against the best."""
    size = len(ensemble.data.numbers)
    alone = refine(ensemble.data, np.ones((size, 1)), 1)
    chance = alone.classes.class_parameters / size
    gains = np.array([p.estimate.log_likelihood - (p.count - 1) * chance for p in proposals])
    gains -= alone.log_likelihood
    return np.clip(gains / max(gains.max(), _LEAST_GAIN), _LEAST_FIT, 1)


def _evidence(proposal: Proposal, fit: float, score: float) -> dict[str, Any]:
    return {
        "n_clusters": proposal.count,
        "agreement": proposal.agreement,
        "distinctness": proposal.distinctness,
        "modularity": proposal.modularity,
        "fit": fit,
        "clear": proposal.is_clear,
        "score": score,
    }
