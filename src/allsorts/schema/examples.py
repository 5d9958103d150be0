"""The objects whose group the user knows: given by their ids, or in a column."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError, count_of
from allsorts.core.names import find_name, name_key
from allsorts.core.runner import spread
from allsorts.core.spec import Spec
from allsorts.core.values import Labels
from allsorts.core.wording import listed
from allsorts.parsing.columns import Column
from allsorts.parsing.ids import match_ids
from allsorts.schema.dataset import Dataset
from allsorts.schema.joining import find_owners
from allsorts.schema.objects import Objects
from allsorts.schema.partitions import Partition

MOST_EXAMPLES, MOST_NAMES = 20_000, 100


def with_examples(objects: Objects) -> Objects:
    """The objects with the examples that their spec gives, checked."""
    given = objects.spec.examples
    examples = _by_id(objects, given) if isinstance(given, Mapping) else objects.examples
    if examples is not None:
        _check_number(int(np.count_nonzero(examples.present)))
        if len(examples.levels) > MOST_NAMES:
            raise InputError(
                f"The examples name {len(examples.levels):,} groups, and there may be up to "
                f"{MOST_NAMES}. Give each example its group's name, and leave other rows empty."
            )
    return replace(objects, examples=examples)


def example_rows(dataset: Dataset, spec: Spec) -> Ints:
    """Where the examples are among the objects of several partitions."""
    if not (spec.examples and dataset.n_objects):
        return np.empty(0, int)
    found = spread(partial(_rows_in, spec), dataset.partitions, "Finding the examples")
    rows = np.concatenate(list(found))
    _check_number(len(rows))
    return rows


def _rows_in(spec: Spec, partition: Partition) -> Ints:
    given = spec.examples
    if isinstance(given, Mapping):
        ids = replace(partition, sides=()).read()[0]
        assert ids is not None
        rows = match_ids(ids, pl.Series(list(given)), are_files=False)
    else:
        rows = _filled(str(given), spec, partition)
    return (partition.span or range(0)).start + np.unique(rows[rows >= 0]).astype(int)


def _filled(name: str, spec: Spec, partition: Partition) -> Ints:
    """The objects that have an entry under a header, in the table or in a side input."""
    for at, side in enumerate([None, *partition.sides]):
        if side is None or find_name(name, side.head.frame.columns):
            ids, sheets = replace(partition, sides=partition.sides[max(at - 1, 0) : at]).read()
            if ids is not None and (header := find_name(name, sheets[-1].frame.columns)):
                column = Column(sheets[-1].frame[header], sheets[-1], spec, [])
                owners = find_owners(sheets[-1], side.key if side else None, sheets[0], ids)
                return owners[~column.spells(column.gaps)]
    return np.empty(0, int)


def _by_id(objects: Objects, given: Mapping[str, str]) -> Labels:
    ids, index = objects.ids, objects.index
    is_by_row = objects.spec.id is None and ids.name == "row"
    if is_by_row and index is not None and not np.array_equal(index, np.arange(len(index))):
        raise InputError(
            "The examples could mean the frame's index or its rows' numbers, which differ. Name an "
            "id column with id=, or put the examples in a column and give its name."
        )
    rows = match_ids(ids, pl.Series(list(given)), are_files=False)
    if strangers := [key for key, row in zip(given, rows, strict=True) if row < 0]:
        usual = "row numbers, from 0" if is_by_row else f"the entries of {ids.name!r}"
        raise InputError(
            f"Found no object for {count_of(len(strangers), 'example')}: {listed(strangers)}. "
            f"The ids are {usual}, such as {ids[0]!r}. Give the examples as {{id: group}}."
        )
    spellings: dict[str, str] = {}
    for name in given.values():
        spellings.setdefault(name_key(name), name)
    keys, codes = sorted(spellings), np.full(len(ids), -1, np.int32)
    wanted = np.searchsorted(keys, [name_key(name) for name in given.values()])
    codes[rows] = wanted
    for row in rows[codes[rows] != wanted]:
        raise InputError(f"The example {ids[int(row)]!r} is given for two groups. Keep one.")
    return Labels(codes, tuple(spellings[key] for key in keys))


def _check_number(n_examples: int) -> None:
    if n_examples > MOST_EXAMPLES:
        raise InputError(
            f"There may be up to {MOST_EXAMPLES:,} examples; got {n_examples:,}. A few of each "
            "group are enough: leave the other rows empty."
        )
