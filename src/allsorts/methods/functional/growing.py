"""Grow the tree: propose a split for each group, and make the best ones first."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints, column_means
from allsorts.core.runner import blocks, run_each
from allsorts.methods.base import Counts
from allsorts.methods.functional import crowding, position
from allsorts.methods.functional.heterogeneity import Heterogeneity, splitting_score
from allsorts.methods.functional.tree import Split, Tree
from allsorts.methods.functional.view import TreeView
from allsorts.space import Space

_MOST_CONFOUNDING = 0.3  # the correlation of crowding with completeness


class Rules(NamedTuple):
    """The settings of `functional`."""

    split: Literal["both", "crowding", "position"]
    threshold: float
    min_size: int
    centre: Literal["mean", "median"]
    subsamples: int | None
    bandwidth: float | None


@dataclass(eq=False)
class Node:
    """A group of objects, and what has been found out about it."""

    members: Ints
    facts: dict[str, Any] = field(default_factory=dict)  # for the evidence
    cuts: Floats | None = None  # in its neighbour counts, once a bandwidth is chosen
    split: Split | None = None  # proposed, and then made if the count allows
    parts: list["Node"] = field(default_factory=list)
    gain: float = 0  # the sum of squares that the split explains
    is_examined: bool = False

    def passed(self, room: int) -> bool:
        """Whether its split passed a test, and has no more parts than there is room for."""
        return 0 < len(self.parts) <= room and self.facts["split"] != "count"


def _cut(
    node: Node, axis: position.Axis | None, bandwidth: float, cuts: Floats, readings: Floats
) -> tuple[Split, list[Node]]:
    labels = (readings[:, None] < cuts).sum(axis=1)
    means = np.bincount(labels, readings) / np.bincount(labels)
    spread = max(np.std(readings - means[labels]), 0.05 * np.std(readings))
    parts = [Node(node.members[labels == part]) for part in range(len(means))]
    return Split(axis, bandwidth, cuts, float(spread)), parts


class Grower:
    """Grows one tree in one view. Crowding is judged among the references, position among all."""

    def __init__(
        self,
        space: Space,
        references: Ints,
        view: TreeView,
        rules: Rules,
        seed: int,
        is_first: bool,
    ) -> None:
        self.space, self.references, self.view, self.rules = space, references, view, rules
        self.rng = np.random.default_rng(seed)
        self.rows = view.rows(space)
        self.reference_space = space.take(references)
        self.distances = view.distances(self.reference_space, self.reference_space)
        np.fill_diagonal(self.distances, 0)
        curves = self.reference_space.batches[0].values if view.semimetric else None
        self.heterogeneity = Heterogeneity(
            view, self.distances, curves, rules.centre, rules.subsamples
        )
        self.bandwidths = (
            np.array([rules.bandwidth], np.float32)
            if rules.bandwidth
            else crowding.bandwidth_grid(self.distances)
        )
        # The published test was made for one semimetric on curves. Elsewhere it needs support.
        self.is_wary = not is_first if view.semimetric else rules.split == "both"
        self.n_forced = 0
        self.root = self._examined(Node(np.arange(len(space))))

    @property
    def promise(self) -> tuple[float, float]:
        """How well the root splits, comparably between views: by a gap first, then by its score."""
        facts = self.root.facts if self.root.parts else {}
        return facts.get("gap", 0), facts.get("score", 0)

    @cached_property
    def _counts(self) -> Ints:
        return crowding.neighbour_counts(self.distances, self.bandwidths)

    def grow(self, counts: Counts) -> tuple[Tree, dict[str, Any]]:
        """The tree and its description. A given count overrides the tests, in both directions."""
        leaves = [self.root]
        while len(leaves) < counts.most:
            room = counts.most - len(leaves) + 1
            ready = [leaf for leaf in leaves if self._examined(leaf).passed(room)]
            if not ready and counts.is_given and len(leaves) < counts.least:
                ready = [leaf for leaf in leaves if self._forced(leaf).parts]
            if not ready:
                break
            best = max(ready, key=lambda leaf: leaf.gain)
            if not best.passed(room):
                self.n_forced += 1
            leaves[leaves.index(best) : leaves.index(best) + 1] = best.parts
        for leaf in leaves:
            leaf.parts = []
            leaf.facts.pop("split", None)
            leaf.facts.setdefault("stopped", f"the most clusters allowed is {counts.most}")
        splits: list[Split] = []
        paths: list[dict[int, int]] = []
        description = self._described(self.root, "", {}, splits, paths)
        table = np.array([[path.get(at, -1) for at in range(len(splits))] for path in paths], int)
        references = None if all(split.axis for split in splits) else self.reference_space
        return Tree(self.view, references, tuple(splits), table), description

    def _described(
        self, node: Node, name: str, path: dict[int, int], splits: list[Split], paths: list[Any]
    ) -> dict[str, Any]:
        """The node as plain values. Its splits and its leaves' paths are added to the lists."""
        described = {"name": name, "size": len(node.members), **node.facts}
        if not (node.parts and node.split):
            paths.append(path)
            bandwidth = node.facts.get("bandwidth") or float(self.bandwidths[-1]) or 1
            curves = self.heterogeneity.central_curves(self._references_in(node), bandwidth)
            return described | {"leaf": len(paths) - 1} | curves
        at = len(splits)
        splits.append(node.split)
        described.pop("stopped", None)
        described["parts"] = [
            self._described(part, f"{name}{number + 1}", path | {at: number}, splits, paths)
            for number, part in enumerate(node.parts)
        ]
        return described

    def _examined(self, node: Node) -> Node:
        """The node with its proposed split, or with the reasons that there is none."""
        if node.is_examined:
            return node
        node.is_examined, reasons = True, []
        tests = {"position": self._by_position, "crowding": self._by_crowding}
        if len(node.members) < 2 * self.rules.min_size + 2:
            tests, reasons = {}, [f"too small for two parts of more than {self.rules.min_size}"]
        for name, test in tests.items():
            if self.rules.split in (name, "both"):
                if (reason := test(node)) is None:
                    node.facts["split"] = name
                    return node
                reasons.append(reason)
        node.facts["stopped"] = "; ".join(reasons)
        return node

    def _by_position(self, node: Node) -> str | None:
        gap = position.best_gap(self.rows[node.members], self.rules.min_size, self.rng)
        if not gap:
            return "no clear gap between its members"
        node.facts["gap"] = gap.clarity
        self._halve(node, gap)
        return None

    def _by_crowding(self, node: Node) -> str | None:
        members, cuts = self._references_in(node), self._measured(node, None).cuts
        if cuts is None:
            return "no bandwidth has a positive entropy"
        if not len(cuts):
            return "its small-ball probabilities have one mode"
        bandwidth, least = node.facts["bandwidth"], self.rules.min_size
        counts = self._counts[members, np.searchsorted(self.bandwidths, np.float32(bandwidth))]
        sizes = np.bincount(np.searchsorted(cuts, counts))[::-1].tolist()
        if min(sizes) <= least:
            return f"a split by crowding into {sizes} leaves a part of {least} or fewer"
        completeness = self.reference_space.completeness[members]
        confounding = np.corrcoef(counts, completeness)[0, 1] if np.ptp(completeness) else 0
        if abs(confounding) > _MOST_CONFOUNDING:
            return "its crowding follows what is missing"
        if self.is_wary and not any(position.clear_valleys(np.sort(counts), least)):
            return "its small-ball probabilities have no clear valley"
        split, parts = _cut(node, None, bandwidth, cuts[::-1], self._neighbours(node))
        # Our stand-in for HI is too noisy to overrule a clear valley.
        if self.view.semimetric or not self.is_wary:
            if not self._shi(node):
                return "its mode is its centre"
            shis = [self._shi(self._measured(part, bandwidth)) for part in parts]
            score = node.facts["score"] = splitting_score(self._shi(node), shis, sizes)
            if score <= self.rules.threshold:
                return f"its splitting score, {score:.2f}, is not above {self.rules.threshold:g}"
        node.facts["cuts"] = (cuts / len(self.references)).tolist()
        self._propose(node, split, parts)
        self._straighten(node)
        return None

    def _straighten(self, node: Node) -> None:
        """Only where the user left us the choice: a given semimetric gets the published parts."""
        curve = self.view.semimetric
        if self.rules.split == "both" and len(node.parts) == 2 and (not curve or curve.is_chosen):
            is_first = np.isin(node.members, node.parts[0].members)
            if halving := position.straightened(self.rows[node.members], is_first):
                node.facts["straightened"] = True
                self._halve(node, halving)

    def _forced(self, node: Node) -> Node:
        if node.facts.get("split") != "count":
            node.parts = []
            if halving := position.best_halving(self.rows[node.members], self.rng):
                node.facts["split"] = "count"
                self._halve(node, halving)
        return node

    def _measured(self, node: Node, fallback: float | None) -> Node:
        """The node with its own bandwidth or, if it has none, the fallback."""
        if "bandwidth" not in node.facts:
            counts = self._counts[self._references_in(node)]
            found = crowding.crowding_of(counts, len(self.references)) if len(counts) else None
            node.facts["bandwidth"] = fallback
            if found:
                column, node.cuts = found
                node.facts["bandwidth"] = float(self.bandwidths[column])
        return node

    def _shi(self, node: Node) -> float:
        if "shi" not in node.facts:
            members, bandwidth = self._references_in(node), node.facts["bandwidth"]
            node.facts["shi"] = self.heterogeneity.subsampled(members, bandwidth, self.rng)
        return node.facts["shi"]

    def _references_in(self, node: Node) -> Ints:
        return np.flatnonzero(np.isin(self.references, node.members))

    def _neighbours(self, node: Node) -> Floats:
        """Every member's count of neighbours among the references, at the node's bandwidth."""

        def count(block: slice) -> Floats:
            members = self.space.take(node.members[block])
            distances = self.view.distances(members, self.reference_space)
            return crowding.neighbours_within(distances, node.facts["bandwidth"])

        work = len(self.references) * self.space.pair_work
        return np.concatenate(run_each(count, blocks(len(node.members), work, 64)))

    def _halve(self, node: Node, halving: position.Halving) -> None:
        positions = halving.axis.positions(self.rows[node.members])
        self._propose(node, *_cut(node, halving.axis, 0, np.array([halving.cut]), positions))

    def _propose(self, node: Node, split: Split, parts: list[Node]) -> None:
        node.split, node.parts = split, parts
        node.gain = self._scatter(node) - sum(map(self._scatter, parts))

    def _scatter(self, node: Node) -> float:
        rows = self.rows[node.members]
        return float(np.nansum(np.subtract(rows, column_means(rows)) ** 2))
