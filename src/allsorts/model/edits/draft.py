"""Edits are worked out on the objects in memory, and then every object is placed once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import cast

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask, column_means, evenly_spread
from allsorts.core.errors import InputError, count_of
from allsorts.core.wording import in_a_list
from allsorts.methods import Counts, Fit
from allsorts.model.edits.assigner import EditedAssigner, LearnedAssigner, Move
from allsorts.model.edits.options import Edit, Merging, min_size_of
from allsorts.model.fitting import Clustering, counts_of, finished, method_of
from allsorts.space.feature_weights import by_column

_SPARE_PARTS = 3  # that a split may cut and join again, where its first cut leaves one too small
_CENTRED = 200  # members, from which a cluster's centre is known well enough


def redrawn(fitted: Clustering, edits: Sequence[Edit], folder: Path | None) -> Clustering:
    """The clustering with no cluster under its spec's least size, and then with the edits."""
    draft = _Draft(fitted)
    draft.join_small()
    for edit in edits:
        if isinstance(edit, Merging):
            draft.merge(edit.merge)
        else:
            draft.split(edit.split, edit.into)
    # Of streamed objects, the size of a new part was only an estimate. So look again.
    return redrawn(draft.finished(folder), (), folder) if draft.moves else fitted


class _Draft:
    """A clustering, with the moves that are yet to be made on all its objects."""

    def __init__(self, fitted: Clustering) -> None:
        self.fitted, self.spec = fitted, fitted.objects.spec
        self.labels, self.names = fitted.placement.cluster, dict(enumerate(fitted.given_names))
        self.moves, self.notes = list[Move](), list[str]()
        size, weights = min_size_of(self.spec.min_size), fitted.objects.case_weights
        self.totals = fitted.census.totals.sums["size" if size >= 1 else "weight",]
        self.floor = (size if size >= 1 else size * self.totals.sum()) * (1 - 1e-9)
        self.weights = np.ones(len(self.labels)) if weights is None or size >= 1 else weights

    @property
    def clusters(self) -> list[int]:
        return np.unique(self.labels[self.labels >= 0]).tolist()

    @cached_property
    def masses(self) -> Floats:
        """How much of the totals each object in memory stands for."""
        places = self.fitted.placement.cluster % len(self.totals)
        held = np.bincount(places, self.weights, len(self.totals))
        return self.weights * (self.totals / held.clip(1e-300))[places]

    def merge(self, clusters: Sequence[int]) -> None:
        """Put some clusters together, under the first one's number."""
        self._check(clusters, "merge")
        for cluster in clusters[1:]:
            self._move(cluster, clusters[0])
        self.names[clusters[0]] = ""
        self.notes.append(f"Clusters {in_a_list(clusters)} were merged, as cluster {clusters[0]}.")

    def split(self, cluster: int, into: int) -> None:
        """Cut up a cluster. Its largest part keeps the number, and the others take free ones."""
        self._check([cluster], "split")
        if not self._try_split(cluster, into):
            why = "its members are too few or too alike"
            if self.floor:
                why = f"no cut was found that leaves each the least size of {self._least}"
            raise InputError(
                f"Cannot split cluster {cluster} into {into:,} parts: {why}. Ask for fewer parts, "
                "or split another."
            )

    def join_small(self) -> None:
        """Have each cluster that is too small join its nearest, and split others to make up."""
        least = counts_of(self.spec.final_count).least
        if least * self.floor > self.totals.sum():
            raise InputError(
                f"There are too few objects for {count_of(least, 'cluster')} of at least "
                f"{self._least}. Ask for fewer clusters, or for a lower least size (min_size)."
            )
        if not self.floor or not (joins := list(self._joins(self.labels, len(self.clusters)))):
            return
        for small, nearest in joins:
            self._move(small, nearest)
        self.notes.append(
            f"{count_of(len(joins), 'cluster')} under the least size of {self._least} joined the "
            "nearest other."
        )
        if not isinstance(self.fitted.stages.assigner, EditedAssigner):
            self._close_up()
            self._make_up(least)

    def finished(self, folder: Path | None) -> Clustering:
        """The clustering in which every object has made the moves."""
        fitted, start = self.fitted, self.fitted.stages.assigner
        if not isinstance(start, EditedAssigner):
            start = EditedAssigner(cast("LearnedAssigner", start), fitted.stages.numbers, ())
        assigner = EditedAssigner(start.assigner, start.numbers, (*start.moves, *self.moves))
        # The method's evidence is for other clusters.
        learned = Fit(assigner, {}, (*fitted.learned.notes, *self.notes), fitted.learned.search)
        done = finished(fitted.groundwork, learned, fitted.earlier, folder, is_numbered=True)
        names = (self.names.get(number, "") for number in range(len(fitted.given_names)))
        return replace(done, given_names=tuple(names))

    @property
    def _least(self) -> str:
        size = min_size_of(self.spec.min_size)
        return count_of(int(size), "object") if size >= 1 else f"{100 * size:g}%"

    def _check(self, clusters: Sequence[int], verb: str) -> None:
        for cluster in sorted(set(clusters) - set(self.clusters)):
            when = " after the edits before it" if self.moves else ""
            raise InputError(
                f"There is no cluster {cluster} to {verb}{when}. Choose from {self.clusters}."
            )

    def _move(self, cluster: int, to: int) -> None:
        self.moves.append(Move(cluster, (to,)))
        self.labels, self.names[cluster] = np.where(self.labels == cluster, to, self.labels), ""

    def _free_numbers(self) -> Iterator[int]:
        """From the lowest. One that an earlier model used never comes to mean another group."""
        earlier, used = self.fitted.earlier, set(self.clusters)
        first = len(earlier.cluster_names.settled) if earlier else 0
        return (number for number in count(first) if number not in used)

    def _close_up(self) -> None:
        for cluster in self.clusters:
            if (free := next(self._free_numbers())) < cluster:
                self.names[free] = self.names.get(cluster, "")
                self._move(cluster, free)

    def _make_up(self, least: int) -> None:
        while len(self.clusters) < least:
            sizes = self._sizes(self.labels)
            if not any(self._try_split(n, 2) for n in sorted(sizes, key=lambda n: -sizes[n])):
                left = count_of(len(sizes), "cluster")
                self.notes.append(f"Only {left} of at least {self._least} could be found.")
                return

    def _try_split(self, cluster: int, into: int) -> bool:
        if not (found := self._cut(cluster, into)):
            return False
        assigner, part_of, parts = found
        sizes, numbers = self._sizes(parts), [cluster, *islice(self._free_numbers(), into - 1)]
        number_of = np.full(len(part_of), cluster)
        number_of[sorted(sizes, key=lambda part: -sizes[part])] = numbers
        self.moves.append(Move(cluster, tuple(number_of[part_of].tolist()), assigner))
        self.labels, self.names[cluster] = np.where(parts < 0, self.labels, number_of[parts]), ""
        self.notes.append(f"Cluster {cluster} was split into clusters {in_a_list(numbers)}.")
        return True

    def _cut(self, cluster: int, into: int) -> tuple[LearnedAssigner, Ints, Ints] | None:
        """The run's method on one cluster: its assigner, each column's part and each member's."""
        groundwork, is_member = self.fitted.groundwork, self.labels == cluster
        within = replace(groundwork, is_core=groundwork.is_core & is_member[groundwork.rows])
        if self.masses[is_member].sum() < into * self.floor or within.is_core.sum() < into:
            return None
        for n_cut in range(into, into + _SPARE_PARTS + 1):
            try:
                assigner = within.learn(method_of(self.spec), Counts(n_cut, n_cut)).assigner
            except InputError:  # the members are too few for this method, or are copies
                return None
            stages = within.stages(assigner)
            columns = stages.place(groundwork.objects, known=groundwork.encoded)[0].cluster
            part_of = stages.numbers
            for small, nearest in self._joins(np.where(is_member, columns, -1), into):
                part_of = np.where(part_of == small, nearest, part_of)
            parts = np.where(is_member, part_of[columns], -1)
            if len(self._sizes(parts)) == into:
                return cast("LearnedAssigner", assigner), part_of, parts
        return None

    def _sizes(self, labels: Ints) -> dict[int, float]:
        sizes = np.bincount(labels + 1, self.masses)
        return {label: sizes[label + 1] for label in np.unique(labels[labels >= 0]).tolist()}

    def _joins(self, labels: Ints, most: int) -> Iterator[tuple[int, int]]:
        """The smallest cluster and its nearest, until none is too small and ``most`` are left."""
        sizes, centres = self._sizes(labels), dict[int, Floats]()
        while len(sizes) > 1 and (len(sizes) > most or min(sizes.values()) < self.floor):
            centres = centres or {label: self._centre(labels == label) for label in sizes}
            small = min(sizes, key=lambda label: sizes[label])
            size, centre = sizes.pop(small), centres.pop(small)
            nearest = min(sizes, key=lambda label: np.square(centres[label] - centre).sum())
            sizes[nearest] += size
            centres[nearest] += (centre - centres[nearest]) * size / max(sizes[nearest], 1e-300)
            yield small, nearest

    def _centre(self, is_member: Mask) -> Floats:
        space, rows = self.fitted.space, np.flatnonzero(is_member[self.fitted.rows])
        coordinates = space.take(rows[evenly_spread(len(rows), _CENTRED)]).coordinates
        scales = by_column(np.sqrt(space.feature_weights.weights), space.groups)
        return column_means(coordinates) * scales
