"""Learn the adjustment of a space.

A site that sees more of one group has another mean, though it measures as the others do. To take
that for its effect would shift each of its objects away from their group. So the effects are
learned again, with objects weighted to give every site the same mix of some rough groups.
"""

from typing import Any

import numpy as np
from msgspec.structs import replace

from allsorts.core.arrays import Floats, Ints, joined, one_hot, sample_rows, zero_filled
from allsorts.core.errors import InputError
from allsorts.core.runner import blocks, run_each
from allsorts.core.spec import Spec
from allsorts.core.wording import listed
from allsorts.kernels.euclidean import squared_distances
from allsorts.kernels.lloyd import lloyd
from allsorts.kinds import Batch
from allsorts.schema.objects import Objects
from allsorts.space.adjustment import CompositeAdjustment, TableAdjustment
from allsorts.space.confounders import Design, fit_confounder
from allsorts.space.coordinates import MOST_FITTED
from allsorts.space.copies import Copies
from allsorts.space.effects import Effects
from allsorts.space.encoder import Encoder
from allsorts.space.feature_weights import by_column
from allsorts.space.part import Part
from allsorts.space.space import Space

_LEAST_ROWS = 64  # in a block
# How many in each round. While sites are out of line, many groups would be one for each site.
_ROUGH_GROUPS, _LEAST_MEMBERS = (2, 2, 3, 3, 4, 4), 20
_MOST_GROUPED = 1500  # objects
_SETTLED = 0.1  # the deviation of the weights' logarithms; a smaller change is worth no refit
_MOST_WEIGHT = 10.0


def adjusted(space: Space, objects: Objects, rows: Ints, copies: Copies, spec: Spec) -> Space:
    """The same objects with the confounders' effects taken out, in the parts that keep anything."""
    values = {name: field.values.take(rows) for name, field in objects.confounders.items()}
    confounders = tuple(
        fit_confounder(name, own, lambda: space.coordinates) for name, own in values.items()
    )
    design = Design.of(confounders, values)
    sources = list(map(_adjustable, space.parts, space.batches))
    counted = [copies.rows(b, p.is_table) for p, b in zip(space.parts, space.batches, strict=True)]
    given = np.ones(len(rows)) if objects.case_weights is None else objects.case_weights[rows]

    def fitted(at: int, weights: Floats) -> tuple[Part, Batch] | None:
        part, rng = space.parts[at], np.random.default_rng(spec.seed)
        some = counted[at][sample_rows(len(counted[at]), MOST_FITTED, rng)]
        fit: Any = TableAdjustment.fit if part.is_table else CompositeAdjustment.fit
        if not (adjustment := fit(part.kind, part.axes, sources[at], design, weights, some)):
            return None
        part = replace(part, adjustment=adjustment)
        return part, part.adjust(space.batches[at], design, sources[at])

    def all_fitted(weights: Floats) -> dict[int, tuple[Part, Batch]]:
        if kept := {at: found for at in range(len(sources)) if (found := fitted(at, weights))}:
            return kept
        raise InputError(
            f"Nothing is left to compare after adjusting for {listed(list(values))}. "
            "Adjust for less, or add fields."
        )

    kept, rng = all_fitted(given), np.random.default_rng(spec.seed)
    balance: Floats = np.ones(len(rows))
    for count in (count for count in _ROUGH_GROUPS if count * _LEAST_MEMBERS <= len(rows)):
        parts, batches = zip(*kept.values(), strict=True)
        proposed = _balance(Space(Encoder(parts), batches), design, given, count, rng)
        if np.log(proposed / balance).std() > _SETTLED:
            kept, balance = all_fitted(given * proposed), proposed
    parts = tuple(
        part.rescaled(batch.take(counted[at]), spec.scaling, spec.seed)
        for at, (part, batch) in kept.items()
    )
    return Space(Encoder(parts, confounders=confounders), tuple(b for _, b in kept.values()))


def _adjustable(part: Part, batch: Batch) -> Batch:
    """`Part.adjustable`, a block at a time."""
    if part.is_table:
        return batch
    pieces = run_each(
        lambda rows: part.adjustable(batch.take(rows)).values,
        blocks(len(batch.present), 32 * part.kind.pair_work, _LEAST_ROWS),
        "Finding coordinates",
    )
    return Batch(joined(pieces), batch.present)


def _balance(
    space: Space, design: Design, weights: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """For each object, how common its rough group is overall, over how common among its like.

    Categories have no say in the groups, or a level would be one, and would go unadjusted.
    """
    is_number = by_column(np.array([not g.is_categorical for g in space.groups]), space.groups)
    if not is_number.any():
        return np.ones(len(space))
    numbers = zero_filled(space.coordinates[:, is_number])
    centres = lloyd(numbers[sample_rows(len(space), _MOST_GROUPED, rng)], count, rng, 3).centres
    labels = squared_distances(numbers, centres).argmin(axis=1)
    mix = Effects.of_shares(one_hot(labels, count), design, weights)
    among_like = mix.expected(design)[np.arange(len(space)), labels]
    return (mix.means[labels] / among_like.clip(1e-6)).clip(1 / _MOST_WEIGHT, _MOST_WEIGHT)
