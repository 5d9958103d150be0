"""Which objects there are, and how each input bears on them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.names import find_name, name_key
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.kinds import KINDS, reader_of
from allsorts.kinds.detecting import Guess, guess_input
from allsorts.parsing.base import InputParser, Side
from allsorts.parsing.summaries import Summary
from allsorts.schema.declaration import Link
from allsorts.schema.ids import find_id, read_ids
from allsorts.schema.joining import find_key, find_owners, key_beside
from allsorts.schema.links import find_links, joined
from allsorts.schema.transposed import has_ids_as_headers, transposed

GIVEN = "as given"
_LONG_PART = "series"  # what a long frame that comes first is called, until its kind is known


@dataclass
class Input:
    """A sheet, with the names that its contents go by."""

    sheet: Sheet
    key: str | None  # its id column
    is_side: bool  # a first input that is no table counts as one
    pairs: Guess | None = None  # its kind, if it is about pairs of objects
    is_transposed: bool = False  # whether it came with a column for each object
    names: dict[str, str] = field(default_factory=dict)  # of its other columns, by header
    part: str = ""  # of a side input as a whole
    place: int = 0  # among the sheets
    links: tuple[Link, ...] = ()  # to the further files whose columns its sheet has
    guess: Guess | None = None  # its kind, if it is long
    summary: Summary | None = None  # of a log, whose sheet then has a row for each object
    owners: Ints | None = None  # of its rows, once they are found
    memos: dict[str, dict[Any, Any]] = field(default_factory=dict)  # those of its columns

    def beside(
        self, table: Sheet, ids: pl.Series, spec: Spec, notes: list[str], claimed: Collection[str]
    ) -> Side:
        """The input joined to the objects, with its columns but for those that are claimed."""
        if self.owners is None:
            self.owners = (
                np.empty(0, int) if self.pairs else find_owners(self.sheet, self.key, table, ids)
            )
        settings = dict(spec.settings.get(self.part, {}))
        side = Side(self.sheet, spec, notes, ids, self.owners, self.key, settings=settings)
        for header, name in self.names.items():
            if name not in claimed:
                own = spec.settings.get(name)
                side.columns[header] = replace(
                    side.column(self.sheet.frame.get_column(header)),
                    settings={**settings, **own} if own else settings,
                    memo=self.memos.setdefault(header, {}),
                )
        return side


def find_inputs(sheets: Sequence[Sheet], spec: Spec) -> tuple[list[Input], pl.Series, str | None]:
    """Each sheet with its key, the objects' ids, and the header that joins the sheets."""
    table, *sides = sheets
    if (pairs := _guess_pairs(table, pl.Series(), spec, sides)) and (
        parser := input_parser(pairs.kind)
    ):
        ids, inputs = parser.own_ids(table), [Input(table, None, True, pairs)]
        shared = spec.id or (ids.name if ids.dtype == pl.String else None)
    else:
        id_name = find_id(sheets, spec)
        ids, is_long = read_ids(table, id_name, _is_called_long(table, sides, spec) or None)
        shared = spec.id if table.folder_of else id_name  # a folder's own ids need no header
        inputs = [Input(table, id_name, is_long)]
    links = find_links(sheets, [inputs[0].key, *(key_beside(s, table, shared, ids) for s in sides)])
    linked = {at for own in links.values() for at, _ in own}
    for place, side in enumerate(sides, 1):
        if place in linked:
            continue
        if pairs := _guess_pairs(side, ids, spec, ()):
            inputs.append(Input(side, None, True, pairs))
        elif shared and has_ids_as_headers(side, ids):
            notes = [*side.notes, f"{side.origin} has a column for each id, so it is transposed."]
            turned = replace(transposed(side, ids, shared, notes), notes=tuple(notes))
            inputs.append(Input(turned, shared, True, is_transposed=True))
        else:
            inputs.append(Input(side, find_key(side, table, shared, ids), True))
        inputs[-1].place = place
    for given in inputs:
        for at, link in links.get(given.place, ()):
            note = f"{sheets[at].origin} is joined to {given.sheet.origin} by {link.on!r}."
            sheet = joined(given.sheet, sheets[at], link)
            given.sheet = replace(sheet, notes=(*sheet.notes, note))
            given.links += (link,)
            given.is_side = True
    return inputs, ids, shared


def input_parser(kind: object) -> type[InputParser] | None:
    """What reads an input of a kind, if there is such a kind and it can be an input."""
    return reader_of(key).input_parser if (key := name_key(str(kind))) in KINDS else None


def lone_name(table: Sheet, kind: str | None = None) -> str:
    """The name of the part that the first input makes, if it is no table."""
    return (kind or _LONG_PART) if name_key(table.name) == "table" else table.name


def long_aliases(table: Sheet) -> list[str]:
    """What options may call a first input that is long. A frame goes by its kind."""
    kinds = [kind for kind in KINDS if (parser := input_parser(kind)) and parser.has_many_rows]
    names = kinds if name_key(table.name) == "table" else [table.name]
    return [*names, *([table.path.name] if table.path else []), "table"]


def _guess_pairs(sheet: Sheet, ids: pl.Series, spec: Spec, sides: Sequence[Sheet]) -> Guess | None:
    """The kind of an input, if it is about pairs. The first has ``sides`` and no ``ids``."""
    pairwise = [kind for kind in KINDS if (parser := input_parser(kind)) and parser.is_pairwise]
    names = [f"{sheet.name} (file)", sheet.name, sheet.path.name if sheet.path else ""]
    if ids.is_empty():
        names += [lone_name(sheet, kind) for kind in pairwise]
        names = [name for name in names if not find_name(name, [side.name for side in sides])]
    for name in filter(None, (find_name(name, spec.kinds) for name in names)):
        kind = name_key(str(spec.kinds[name]))
        return Guess(kind, GIVEN) if kind in pairwise else None
    side = Side(sheet, spec, [], ids, np.empty(0, int))
    return None if sheet.folder_of else guess_input(side, is_pairwise=True)


def _is_called_long(table: Sheet, sides: Sequence[Sheet], spec: Spec) -> bool:
    """Whether the options speak of the first input as one with many rows for each object."""
    for alias in long_aliases(table):
        if find_name(alias, [side.name for side in sides]):
            continue
        parser = input_parser(spec.kinds.get(find_name(alias, spec.kinds) or ""))
        settings = spec.settings.get(find_name(alias, spec.settings) or "", {})
        if (parser and parser.has_many_rows) or (
            isinstance(settings, Mapping) and "time" in settings
        ):
            column = find_name(alias, table.frame.columns)
            return not (column and table.frame[column].dtype in (pl.List, pl.Array, pl.Object))
    return False
