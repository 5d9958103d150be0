"""How new objects differ from those that were fitted, counted block by block."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from allsorts.core.arrays import Floats, Mask
from allsorts.core.errors import count_of
from allsorts.core.notes import Unusable
from allsorts.core.values import Long, name_key
from allsorts.model.outliers import Screen
from allsorts.space import Space

Tally: TypeAlias = Counter[tuple[str, str]]  # by what was found, and in which field

# No median is more than one standard deviation from its mean, so twice that is a real move.
_MOVED = 2.0
_LEAST_VALUES = 10  # fewer may all come from one end by chance


def unusable(space: Space, given: Mapping[str, Mask]) -> Tally:
    """For each field, how many objects gave a value that preparing turned into a gap."""
    tally: Tally = Counter()
    for part, batch in zip(space.parts, space.batches, strict=True):
        usable = ~np.isnan(batch.values.T) if part.is_table else [batch.present]
        for name, is_usable in zip(part.field_kinds, usable, strict=True):
            tally["unusable", name] = int(np.count_nonzero(given[name] & ~is_usable))
    return tally


def drift(space: Space, given: Mapping[str, Any], screen: Screen) -> Tally:
    """For each number, how many values are far outside the fitted ones, high or low."""
    far = zip(space.parts[0].field_kinds, screen.far_fields(space).sum(axis=0), strict=False)
    tally = Counter({("far", repr(name)): int(count) for name, count in far if count})
    for title, scores in _scores(space, given):
        tally["known", title] = int(np.count_nonzero(scores == scores))
        tally["higher", title] = int(np.count_nonzero(scores > _MOVED))
        tally["lower", title] = int(np.count_nonzero(scores < -_MOVED))
    return tally


def _scores(space: Space, given: Mapping[str, Any]) -> Iterator[tuple[str, Floats]]:
    """The standard scores of each number in the table, and of each variable of a series."""
    for part, batch in zip(space.parts, space.batches, strict=True):
        kind: Any = part.kind
        if part.is_table:
            for (name, field), column in zip(kind.fields.items(), batch.values.T, strict=True):
                if not field.is_categorical:
                    yield repr(name), column
        elif isinstance(values := given[part.name], Long) and hasattr(kind, "scale"):
            found = dict(zip(map(name_key, values.variables), values.values.T, strict=True))
            unread = np.full(len(values.times), np.nan)
            readings = np.column_stack([found.get(name_key(v), unread) for v in kind.variables])
            means = _object_means(kind.scale.scores(readings), values)
            for name, column in zip(kind.variables, means.T, strict=True):
                yield f"{name!r} of {part.name!r}", column


def _object_means(scores: Floats, series: Long) -> Floats:
    """A row for each object with readings, so that one with many does not speak for a batch."""
    starts, is_read = series.offsets[:-1][series.present], ~np.isnan(scores)
    counts = np.add.reduceat(is_read, starts, dtype=np.int32)
    sums = np.add.reduceat(np.where(is_read, scores, 0), starts)
    return sums / np.where(counts, counts, np.nan)


def tally_notes(tally: Tally, field_kinds: Mapping[str, Any]) -> list[str]:
    """A sentence for each finding."""
    notes: list[str] = []
    for (finding, name), count in tally.items():
        known = tally["known", name]
        if finding == "unusable":
            why = field_kinds[name].why_unusable
            objects = count_of(count, "object")
            notes.append(Unusable(f"{name!r} is a gap for {objects}, because {why}."))
        elif finding == "far":
            notes.append(
                f"{name} is far outside what was fitted for {count_of(count, 'object')}, marked "
                f"as {'an outlier' if count == 1 else 'outliers'}. Check its units."
            )
        elif (
            finding != "known" and count > known / 2 > tally["far", name] and known >= _LEAST_VALUES
        ):
            notes.append(
                f"{name} has moved: {count / known:.0%} of its values are much {finding} than is "
                "usual in the fit. Check its units."
            )
    return notes
