"""A clustering that follows the user's examples, and takes their names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError, count_of
from allsorts.core.values import Labels
from allsorts.core.wording import listed
from allsorts.methods import Counts, Fit
from allsorts.model.groundwork import Groundwork
from allsorts.space import Space
from allsorts.steering.sampling import searched_rows
from allsorts.steering.spreading import spread
from allsorts.steering.suggestions import worth_labelling
from allsorts.steering.uncovered import with_uncovered

_SUGGESTED, _MOST_MISFITS = 5, 5  # in the notes


@dataclass(frozen=True, eq=False)
class ExampleSearch:
    """Follows the examples at any count."""

    groundwork: Groundwork  # with the default's feature weights

    def at(self, count: int) -> Fit:
        """The fit with that many clusters."""
        return self.fit(Counts(count, count))

    def partitions(self, counts: Sequence[int]) -> tuple[Space, dict[int, Ints]]:
        """No labels, since no other count was tried."""
        return self.groundwork.space, {}

    def fit(self, counts: Counts) -> Fit:
        """A cluster for each name, and for each further group that is real or asked for."""
        groundwork, examples = self.groundwork, self.groundwork.objects.examples
        assert examples is not None
        names = examples.levels
        if counts.is_given and counts.most < len(names):
            raise InputError(
                f"The examples name {len(names):,} groups, {listed(names)}, so they cannot make "
                f"{count_of(counts.most, 'cluster')}. Ask for more, or merge clusters afterwards."
            )
        known, counts = _usable(groundwork, examples), groundwork.feasible(counts)
        others = searched_rows(groundwork, max(counts.most, len(names)))
        rows = np.concatenate([np.flatnonzero(known >= 0), others[known[others] < 0]])
        space = groundwork.space.repeated(rows)
        assigner, weights = spread(
            space, with_uncovered(space, known[rows], counts, groundwork.generator())
        )
        placed = np.full(len(known), -1)
        placed[rows] = assigner.memberships(space).argmax(axis=1)
        ids = worth_labelling(groundwork.weighted(weights), assigner, _SUGGESTED)
        notes = _notes(groundwork, examples, known, placed)
        notes += [f"Most worth labelling next: {listed(ids)}."] if ids else []
        return Fit(assigner, {}, tuple(notes), self, weights, names)


def _usable(groundwork: Groundwork, examples: Labels) -> Ints:
    """The label of each row of the space. An example with nothing to compare has none."""
    known = np.where(groundwork.space.present.any(axis=1), examples.codes[groundwork.rows], -1)
    if lacking := [name for label, name in enumerate(examples.levels) if label not in known]:
        raise InputError(
            f"No example of {lacking[0]!r} has anything to compare. Name objects "
            "that have values in the fields that are used."
        )
    return known


def _notes(groundwork: Groundwork, examples: Labels, known: Ints, placed: Ints) -> list[str]:
    """On the examples that the model does not put in their own group, and on its other groups."""
    names, ids = examples.levels, groundwork.objects.ids
    rows, notes = np.flatnonzero((known >= 0) & (known != placed)), []
    for row in rows[np.argsort(groundwork.rows[rows])][:_MOST_MISFITS]:
        other = repr(names[placed[row]]) if placed[row] < len(names) else "a group without examples"
        notes.append(
            f"The example {ids[int(groundwork.rows[row])]!r} fits badly: it was given as "
            f"{names[known[row]]!r}, but is more like {other}, and is placed there."
        )
    if len(rows) > _MOST_MISFITS:
        notes.append(
            f"In all, {len(rows):,} of {np.count_nonzero(known >= 0):,} examples fit badly."
        )
    if n_empty := int(examples.present.sum() - np.sum(known >= 0)):
        notes.append(f"Passed over {count_of(n_empty, 'example')} with nothing to compare.")
    if lost := [name for label, name in enumerate(names) if label not in placed]:
        notes.append(f"No cluster formed round {listed(lost)}: the fields do not set it apart.")
    if n_further := len(np.unique(placed[placed >= len(names)])):
        notes.append(f"Found {count_of(n_further, 'further cluster')} that no example covers.")
    return notes
