"""Yes/no columns that are one category between them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
from msgspec import structs

from allsorts.core.arrays import Mask
from allsorts.core.values import Labels
from allsorts.core.wording import listed
from allsorts.model.redundancy.columns import SURE, Suspect
from allsorts.parsing.labels import LabelParser
from allsorts.parsing.one_hot import MARKED, UNMARKED, OneHotParser, says
from allsorts.schema.declaration import ColumnSchema
from allsorts.schema.objects import Objects

_SEPARATORS = " _.:=-"


def with_one_hot_sets_joined(objects: Objects, columns: Sequence[Suspect]) -> Objects:
    """The objects with one field for each set, where its first column stood."""
    for place, given in enumerate(objects.schema.inputs):
        marks, own = {}, {column.name for column in given.columns}
        for column in (c for c in columns if c.name in own and not (c.is_users or given.is_long)):
            field = objects.fields[column.name]
            parser, values = field.parser, field.values
            if (
                isinstance(parser, LabelParser)
                and isinstance(values, Labels)
                and len(values.levels) == 2
            ):
                labels = Labels(np.nan_to_num(column.values, nan=-1).astype(int), values.levels)
                yes, no = (says(parser, labels, word) for word in (MARKED, UNMARKED))
                if yes.any() and no.any() and (yes | no | ~labels.present).all():
                    marks[column.name] = yes
        for names in _sets(marks):
            objects = _joined(objects, place, names)
    return objects


def _sets(marks: dict[str, Mask]) -> Iterator[list[str]]:
    """Columns that are never marked together. If some rows have none, one stem names them."""
    left = sorted(marks, key=lambda name: -marks[name].sum())  # rare ones miss others by chance
    while left:
        names, taken, surprise = left[:1], marks[left[0]], 0.0
        for name in sorted(left[1:], key=lambda name: -len(_stem([name, left[0]]))):
            if not (taken & marks[name]).any():
                surprise -= marks[name].sum() * np.log1p(-taken.mean() + 1e-12)
                names, taken = [*names, name], taken | marks[name]
        # Two boxes of a longer list, one of them "none", are never ticked together either.
        stem = _stem(names)
        is_whole = taken.all() or (stem and sum(n.startswith(stem) for n in marks) == len(names))
        if len(names) > 1 and surprise > SURE / 2 and is_whole:
            yield [name for name in marks if name in names]
            left = [name for name in left if name not in names]
        else:
            left = left[1:]


def _stem(names: list[str]) -> str:
    """The words with which all the names begin."""
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    prefix = "".join(letters[0] for letters in shared)
    return prefix[: 1 + max(map(prefix.rfind, _SEPARATORS))]


def _joined(objects: Objects, place: int, names: list[str]) -> Objects:
    stem, inputs = _stem(names), list(objects.schema.inputs)
    name = stem.rstrip(_SEPARATORS)
    if not name or name in (*objects.fields, *objects.outcomes, *objects.left_out):
        name = " or ".join(names)
    members = [objects.fields[each] for each in names]
    levels = *(each.removeprefix(stem) or each for each in names), "none of these"
    parser = OneHotParser(tuple(member.parser for member in members), levels)  # type: ignore[misc]
    values = parser.joined([member.values for member in members])  # type: ignore[misc]
    reason = f"one of {listed(names)}"
    joined = replace(members[0], name=name, reason=reason, values=values, parser=parser)
    fields = [joined if f is members[0] else f for f in objects.fields.values()]

    headers = {column.name: column.headers[0] for column in inputs[place].columns}
    column = ColumnSchema(name, joined.kind, tuple(headers[each] for each in names), parser)
    others = (each for each in inputs[place].columns if each.name not in names)
    inputs[place] = structs.replace(inputs[place], columns=(*others, column))
    return replace(
        objects,
        fields={field.name: field for field in fields if field.name not in names},
        schema=structs.replace(objects.schema, inputs=tuple(inputs)),
        notes=(*objects.notes, f"Columns {listed(names)} count as one category, {name!r}."),
    )
