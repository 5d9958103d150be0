"""The inputs of a fit, and finding them again among new inputs."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.core.objects import Field, Objects
from allsorts.core.sheet import Sheet
from allsorts.core.values import Links, Long, Wide, name_key
from allsorts.reading.naming import find_name, lone_name
from allsorts.reading.places import AXES

_ROWS_SEARCHED = 2000  # for the names of a long file's variables
_ANY_LIKENESS = 1e-9


@dataclass(frozen=True)
class Source:
    """What one input gave to the fit: a part as a whole, some columns, or both."""

    name: str
    headers: Mapping[str, str]  # of each field that is one of its columns
    part_columns: Mapping[str, tuple[str, ...]]  # the variables or columns of long or wide fields
    layout: tuple[str, ...] = ()  # if it is a part, the headers that were read
    variable: str | None = None  # the one among them whose cells name the variables
    lone: str | None = None  # for a folder or an array, which has no headers: what it holds
    links: bool = False  # whether it is an edge list or a matrix, whose headers may be ids

    @property
    def is_part(self) -> bool:
        """Whether the input as a whole is a part."""
        return self.links or bool(self.layout)

    @property
    def whole(self) -> tuple[str, ...]:
        """The variables or columns of the part that the input is, if it is one."""
        return self.part_columns[self.name] if self.layout else ()

    def likeness(self, sheet: Sheet) -> float:
        """Positive if a sheet has this input's name, or some of its columns or variables."""
        ours, theirs = name_key(self.name).removesuffix(" (file)"), name_key(sheet.name)
        if self.links:  # with no header to go by, it takes what no other input is like
            return _ANY_LIKENESS + (ours == theirs) + 0.5 * (ours in theirs)
        fitted, found = _keys(self.whole or self.headers.values()), _keys(sheet.frame.columns)
        if self.whole and not fitted <= found:
            found = found.union(*(_keys(words) for words in _words_by_header(sheet).values()))
        shared = len(fitted & found) / len(fitted)
        if self.lone and _lone(sheet):
            shared = 3 if self.lone == _lone(sheet) else 1
        return shared + (ours == theirs) + 0.5 * (shared > 0 and ours in theirs)

    def conformed(
        self, sheet: Sheet, id_name: str | None, kinds: Mapping[str, str], is_wide: bool
    ) -> Sheet:
        """A sheet under the names of the fit, without columns that could be taken for others."""
        if self.links:
            return replace(sheet, name=self.name)
        columns, headers = sheet.frame.get_columns(), self.headers
        if len(headers) == 1 and _lone(sheet) and (self.lone or sheet.folder_of):
            headers = dict.fromkeys(headers, columns[-1].name)
        needed = [*(self.whole if is_wide and not _lone(sheet) else ()), *headers.values()]
        if absent := lacking(needed, sheet):
            raise InputError(
                f"{sheet.origin} lacks {count_of(len(absent), 'column')} that the model was "
                f"fitted on: {', '.join(map(repr, absent[:10]))}{', ...' * (len(absent) > 10)}. "
                "Add what is missing; a column may be empty if its values are unknown."
            )
        if not self.layout:
            found, taken = sheet.frame.columns, _keys(kinds)
            names = {find_name(header, found): name for name, header in headers.items()}
            columns = [c for c in columns if c.name in names or name_key(c.name) not in taken]
            columns = [cells.alias(names.get(cells.name, cells.name)) for cells in columns]
        elif not lacking(self.layout, sheet):
            kept = _keys([*self.layout, *filter(None, [id_name])])
            columns = [cells for cells in columns if name_key(cells.name) in kept]
        return replace(sheet, name=self.name, frame=pl.DataFrame(columns))


def sources_of(objects: Objects, used: Collection[str]) -> tuple[Source, ...]:
    """The table, and each side input that gave one of the fields that are used."""
    unclaimed = {name: objects.fields[name] for name in used}
    table, *sides = objects.sheets
    taken = {*table.frame.columns, *(side.name for side in sides)}
    linked = (field.kind for field in unclaimed.values() if isinstance(field.values, Links))
    own = [lone_name(table, kind) for kind in ("series", *linked)]
    first = _claim(table, [name for name in own if name not in taken], unclaimed, objects)
    others = [_claim(s, [f"{s.name} (file)", s.name], unclaimed, objects) for s in sides]
    first = first if first.is_part else replace(first, name="the table")
    return first, *(source for source in others if source.headers or source.is_part)


def _claim(sheet: Sheet, names: list[str], unclaimed: dict[str, Field], objects: Objects) -> Source:
    """Take from ``unclaimed`` the fields of a sheet, whose part may have one of the names."""
    columns, unread = set(sheet.frame.columns), {*objects.left_out, *objects.outcomes}
    own = [unclaimed[name] for name in names if name in unclaimed]
    if own and isinstance(own[0].values, Links):
        return Source(unclaimed.pop(own[0].name).name, {}, {own[0].name: ()}, links=True)
    settings = {name: objects.spec.settings.get(name, {}) for name in unclaimed}
    pairs = {name: [s[axis] for axis in AXES] for name, s in settings.items() if AXES[0] in s}
    pairs = {name: pair for name, pair in pairs.items() if columns.issuperset(pair)}
    whole = _part_columns(f for f in own if not _lone(sheet) and f.name not in pairs)
    part = next(iter(whole), None)
    prefix = f"{sheet.name}."  # of a column whose header an earlier input had taken
    headers = {n: n if n in columns else n.removeprefix(prefix) for n in unclaimed if n != part}
    headers = {name: header for name, header in headers.items() if header in columns}
    part_columns = _part_columns([unclaimed.pop(name) for name in {**headers, **pairs}])
    headers |= {header: header for pair in pairs.values() for header in pair}
    if part is None:
        return Source(sheet.name, headers, part_columns, lone=_lone(sheet))
    del unclaimed[part]
    layout = tuple(
        header
        for header in sheet.frame.columns
        if header in whole[part] or not {header, prefix + header} & unread
    )
    variables, variable = _keys(whole[part]), None
    if not variables <= _keys(layout):
        words = _words_by_header(sheet)
        variable = next((h for h in layout if variables & _keys(words.get(h, ()))), None)
    return Source(part, headers, part_columns | {part: whole[part]}, layout, variable)


def matched(sources: Sequence[Source], sheets: Sequence[Sheet]) -> dict[int, Sheet]:
    """The sheet for each source that has one. The likest pairs go first, then the earliest."""
    pairs = product(enumerate(sources), enumerate(sheets))
    ranked = sorted((-source.likeness(sheet), i, j) for (i, source), (j, sheet) in pairs)
    places: dict[int, int] = {}
    for unlikeness, i, j in ranked:
        if unlikeness < 0 and i not in places and j not in places.values():
            places[i] = j
    return {i: sheets[j] for i, j in places.items()}


def lacking(headers: Iterable[str], sheet: Sheet) -> list[str]:
    """Those of the headers that a sheet does not have, in any spelling."""
    found = _keys(sheet.frame.columns)
    return [header for header in headers if name_key(header) not in found]


def _keys(names: Iterable[str]) -> set[str]:
    return set(map(name_key, names))


def _words_by_header(sheet: Sheet) -> dict[str, list[str]]:
    """The entries of each column of text, in rows from all down the sheet."""
    rows = sheet.frame.gather_every(sheet.frame.height // _ROWS_SEARCHED | 1)
    texts = (c for c in rows.get_columns() if c.dtype in (pl.String, pl.Categorical, pl.Enum))
    return {cells.name: cells.drop_nulls().unique().to_list() for cells in texts}


def _part_columns(fields: Iterable[Field]) -> dict[str, tuple[str, ...]]:
    return {
        f.name: f.values.variables if isinstance(f.values, Long) else f.values.columns
        for f in fields
        if isinstance(f.values, Long | Wide)
    }


def _lone(sheet: Sheet) -> str | None:
    if sheet.path is None and sheet.frame.columns == [sheet.name]:
        dtype = sheet.frame.dtypes[0]
        return "image" if dtype == pl.Object else str(getattr(dtype, "shape", "cells"))
    return sheet.folder_of
