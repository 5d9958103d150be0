"""How the clusters at one count flow into those at another, as figures and in words."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any, TypedDict

import numpy as np

from allsorts.algorithms.scores import contingency
from allsorts.core.arrays import Floats, Ints
from allsorts.core.runner import running
from allsorts.core.wording import clipped, in_a_list
from allsorts.model.fitting import Clustering
from allsorts.model.levels import levels_of

_MOSTLY = 2 / 3  # of a fine cluster must lie in a coarse one, to be called a part of it
_WIDTH = 98


class Flow(TypedDict):
    """The share of the objects in each pair of a coarse and a fine cluster.

    The result's own clusters are in the order of their numbers, and the others largest first.
    """

    coarse: int
    fine: int
    shares: list[list[float]]


def flows_of(fitted: Clustering) -> list[Flow]:
    """One for each pair of levels that the method's search kept, on the sample of that search."""
    search, own, levels = fitted.learned.search, fitted.stages.n_clusters, levels_of(fitted)
    if search is None or len(levels) == 1 or fitted.objects.spec.min_size:  # which redraws them
        return []
    with running(fitted.objects.spec.jobs):
        space, others = search.partitions([count for count in levels if count != own])
        labels = {own: fitted.stages.memberships(space).argmax(axis=1)}
    labels |= {count: _largest_first(each) for count, each in others.items()}
    flows = []
    for coarse, fine in combinations(sorted(labels), 2):
        shares, both = np.zeros((coarse, fine)), contingency(labels[coarse], labels[fine])
        shares[: both.shape[0], : both.shape[1]] = both / len(space)
        flows.append(Flow(coarse=coarse, fine=fine, shares=shares.round(4).tolist()))
    return flows


def _largest_first(labels: Ints) -> Ints:
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def level_lines(summary: Mapping[str, Any]) -> list[str]:
    """The other counts that are worth a look, and what becomes of these clusters there."""
    own, numbers = summary["n_clusters"], np.array([c["cluster"] for c in summary["clusters"]])
    flows = {(flow["coarse"], flow["fine"]): np.array(flow["shares"]) for flow in summary["flows"]}
    lines = []
    for count in (count for count in summary["levels"] if count != own):
        changes = ""
        if (shares := flows.get((min(count, own), max(count, own)))) is not None:
            changes = "; ".join((_joining if count < own else _splitting)(shares, numbers))
        where = f", where {changes}" if changes else ""
        lines.append(clipped(f"Also worth a look: {count:,} clusters{where}.", _WIDTH))
    return lines


def _parents(shares: Floats) -> Ints:
    """The coarse cluster of which each fine one is a part, or -1."""
    return np.where(shares.max(axis=0) > _MOSTLY * shares.sum(axis=0), shares.argmax(axis=0), -1)


def _joining(shares: Floats, numbers: Ints) -> Iterator[str]:
    parents = _parents(shares)
    groups = [numbers[parents == at] for at in dict.fromkeys(parents[parents >= 0])]
    if joined := ["+".join(map(str, group)) for group in groups if len(group) > 1]:
        yield f"{in_a_list(joined)} join"
    if (spread := numbers[parents < 0]).size:
        yield f"{in_a_list(spread)} {'is' if len(spread) == 1 else 'are'} shared out"


def _splitting(shares: Floats, numbers: Ints) -> Iterator[str]:
    n_mixed, *n_parts = np.bincount(_parents(shares) + 1, minlength=len(numbers) + 1)
    split = [(number, n) for number, n in zip(numbers, n_parts, strict=True) if n > 1]
    if split:
        (number, n), *more = split
        yield ", ".join([f"{number} splits in {n}", *(f"{number} in {n}" for number, n in more)])
    if n_mixed:
        new = "one new cluster draws" if n_mixed == 1 else f"{n_mixed} new clusters draw"
        yield f"{new} on several"
