"""Any number of objects, encoded a block at a time."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from allsorts.core.arrays import Ints, Rows
from allsorts.core.runner import blocks, run_each
from allsorts.space.encoder import Encoder
from allsorts.space.space import Space

_LEAST_ROWS = 256  # in a block, so that Python's share of the time stays small
_KEPT_BYTES = 200_000_000

Answer = TypeVar("Answer")


class KeptSpaces:
    """The spaces of those among some objects that are encoded already.

    If it has room for all the objects, it keeps each further block, so that the report, an edit
    or another count encodes nothing again. A plain table is quicker to encode than to keep.
    """

    def __init__(self, rows: Ints, space: Space, n_objects: int = 0) -> None:
        self.spaces = [(rows, space)]
        is_costly = not all(part.is_table for part in space.parts)
        self.has_room = is_costly and 0 < space.n_bytes * n_objects <= _KEPT_BYTES * len(space)


class EncodedBlock(NamedTuple):
    """Some objects, for a task."""

    space: Space
    rows: Ints
    given: Callable[[], Mapping[str, Any]]  # their values, which only some tasks need


def by_blocks(
    task: Callable[[EncodedBlock], Answer],
    encoder: Encoder,
    values: Mapping[str, Any],
    known: KeptSpaces | None = None,
    rows: Ints | None = None,
    n_compared: int = 16,
) -> tuple[list[Answer], Ints]:
    """Give a task each block of all the objects, or of some distinct ``rows``.

    It compares each object with about ``n_compared`` others. The answers come with the places that
    put them, joined, in order.
    """
    count = len(next(iter(values.values())).present)
    rows = np.arange(count) if rows is None else rows
    work = sum(part.kind.object_work for part in encoder.parts) / 2 + n_compared * encoder.pair_work
    least, is_left = max(_LEAST_ROWS, encoder.least_rows), np.zeros(count, bool)
    is_left[rows] = True
    jobs: list[tuple[Ints, Space | None, Rows]] = []
    for own, space in list(known.spaces) if known else ():
        if len(some := np.flatnonzero(is_left[own])):
            pieces = blocks(len(some), work, least)
            each = pieces if len(some) == len(own) else [some[piece] for piece in pieces]
            jobs += [(own[piece], space, piece) for piece in each]
            is_left[own] = False
    if len(left := np.flatnonzero(is_left)):
        jobs += [(left[piece], None, piece) for piece in blocks(len(left), work, least)]

    def values_of(own: Ints) -> dict[str, Any]:
        return {name: values[name].take(own) for name in encoder.inputs}

    def run(job: tuple[Ints, Space | None, Rows]) -> Answer:
        own, space, piece = job
        if space is not None:
            return task(EncodedBlock(space.take(piece), own, partial(values_of, own)))
        space = Space.of(encoder, given := values_of(own))
        answer = task(EncodedBlock(space, own, lambda: given))
        if known and known.has_room:
            known.spaces.append((own, space))
        return answer

    places = np.empty(count, np.intp)
    places[np.concatenate([rows[:0], *(job[0] for job in jobs)])] = np.arange(len(rows))
    return run_each(run, jobs, "Placing objects"), places[rows]
