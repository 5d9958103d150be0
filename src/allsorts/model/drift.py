"""How new objects differ from those that were fitted, counted block by block."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from allsorts.core.errors import count_of
from allsorts.model.outliers import OutlierDetector
from allsorts.space import Space

Tally: TypeAlias = Counter[tuple[str, str]]  # by what was found, and in which field

# No median is more than one standard deviation from its mean, so twice that is a real move.
_MOVED = 2.0
_LEAST_VALUES = 10  # fewer may all come from one end by chance


def unusable(space: Space, given: Mapping[str, Any]) -> Tally:
    """For each field, how many objects gave a value that preparing turned into a gap."""
    tally: Tally = Counter()
    for part, batch in zip(space.parts, space.batches, strict=True):
        usable = ~np.isnan(batch.values.T) if part.is_table else [batch.present]
        for name, is_usable in zip(part.field_kinds, usable, strict=True):
            tally["unusable", name] = int(np.count_nonzero(given[name].present & ~is_usable))
    return tally


def drift(space: Space, given: Mapping[str, Any], detector: OutlierDetector) -> Tally:
    """For each number, how many values are far outside the fitted ones, high or low."""
    far = zip(space.parts[0].field_kinds, detector.far_fields(space).sum(axis=0), strict=False)
    tally = Counter({("far", repr(name)): int(count) for name, count in far if count})
    for part, batch in zip(space.parts, space.batches, strict=True):
        for title, scores in part.kind.drift_scores(part.name, part.values_in(given), batch):
            tally["known", title] = int(np.count_nonzero(scores == scores))
            tally["higher", title] = int(np.count_nonzero(scores > _MOVED))
            tally["lower", title] = int(np.count_nonzero(scores < -_MOVED))
    return tally


def tally_notes(tally: Tally, field_kinds: Mapping[str, Any]) -> list[str]:
    """A sentence for each finding."""
    notes: list[str] = []
    for (finding, name), count in (+tally).items():  # the sign drops counts of 0
        known = tally["known", name]
        has_moved = known >= _LEAST_VALUES and count > known / 2 > tally["far", name]
        if finding == "unusable":
            why = field_kinds[name].why_unusable
            objects = count_of(count, "object")
            notes.append(f"{name!r} is a gap for {objects}, because {why}.")
        elif finding == "unadjusted":
            notes.append(
                f"{name!r} is a gap for {count_of(count, 'object')}, so its effect on them is "
                "unknown, and their clusters are less sure than they look."
            )
        elif finding == "far":
            notes.append(
                f"{name} is far outside what was fitted for {count_of(count, 'object')}, marked "
                f"as {'an outlier' if count == 1 else 'outliers'}. Check its units."
            )
        elif finding in ("higher", "lower") and has_moved:
            notes.append(
                f"{name} has moved: {count / known:.0%} of its values are much {finding} than is "
                "usual in the fit. Check its units."
            )
    return notes
