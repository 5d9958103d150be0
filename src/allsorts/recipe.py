"""Reading new data the way that the fitted data was read.

Nothing is guessed again: one row says too little about its kinds.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np
import polars as pl

from allsorts.errors import InputError, count_of
from allsorts.habits import Habits
from allsorts.inputs import overlaid, parsed
from allsorts.kinds import KINDS
from allsorts.objects import Field, Objects, Sheet
from allsorts.reading.columns import as_strings
from allsorts.reading.naming import find_name, series_name
from allsorts.spec import Spec
from allsorts.values import Labels, Long, Numbers, Pictures, Texts, Values, Wide, name_key

_FEW_OBJECTS = (
    20  # so few may all lack a part; for more, a file with none of their ids is a mistake
)
_ROWS_SEARCHED = 2000  # for the names of a long file's variables


@dataclass(frozen=True)
class Source:
    """What one input gave to the fit: a part as a whole, some columns, or both."""

    name: str
    headers: Mapping[str, str]  # of each field that is one of its columns
    part_columns: Mapping[str, tuple[str, ...]]  # the variables or columns of long or wide fields
    is_lone: bool  # a folder or an array, whose one column takes the input's own name

    @property
    def whole(self) -> tuple[str, ...]:
        """The variables or columns of the part that the input is, if it is one."""
        return () if self.name in self.headers else self.part_columns.get(self.name, ())


@dataclass(frozen=True)
class Recipe:
    """How the fitted fields were read. It names no column that the model does not use."""

    id: str | None
    kinds: Mapping[str, str]
    settings: Mapping[str, Mapping[str, Any]]
    sources: tuple[Source, ...]  # the table first
    sheet: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    habits: Habits | None = None

    @classmethod
    def of(cls, objects: Objects, used: Collection[str]) -> Self:
        """The recipe for some of the objects' fields."""
        spec, unclaimed = objects.spec, {name: objects.fields[name] for name in used}
        sources = [_claim(sheet, unclaimed, not at) for at, sheet in enumerate(objects.sheets)]
        sources[1:] = [source for source in sources[1:] if source.headers or source.whole]
        kinds = {name: objects.fields[name].kind for name in used}
        settings = {  # the fitted kind holds the field's own settings
            name: {key: v for key, v in given.items() if key not in objects.fields[name].settings}
            for name, given in spec.settings.items()
            if name in kinds
        }
        options = spec.sheet, spec.decimal, spec.date_order
        return cls(spec.id, kinds, settings, tuple(sources), *options, Habits.of(objects.sheets))

    def spec(self, **options: Any) -> Spec:
        """The options of the fit that bear on reading, except where others are given."""
        own = {"sheet": self.sheet, "decimal": self.decimal, "date_order": self.date_order}
        return overlaid(overlaid(Spec(), own), options)

    def read(self, sheets: Sequence[Sheet], spec: Spec) -> Objects:
        """The objects in new sheets, with every fitted field. An absent side file leaves gaps."""
        table, notes = sheets[0], list[str]()
        spec = self.habits.applied(spec, sheets) if self.habits else spec
        id_name = spec.id or self.id
        if not spec.id and id_name and not table.folder_of:
            id_name = find_name(id_name, table.frame.columns)
        matched = _matched(self.sources[1:], sheets[1:])
        for at, side in enumerate(sheets[1:]):
            if at not in matched.values():
                notes.append(f"{side.origin} is not used: it is like no file that was fitted.")
        sides, merged, absent = [], dict[str, str](), dict[str, Source]()
        for at, source in enumerate(self.sources[1:]):
            if at in matched and not _has_none_of(sheets[1 + matched[at]], table, id_name):
                sides.append(self._conformed(sheets[1 + matched[at]], source, id_name))
            elif not source.whole and not _lacking(source.headers.values(), table):
                merged |= source.headers
            else:
                absent |= dict.fromkeys([*source.part_columns, *source.headers], source)
                notes.append(f"No object has {source.name!r}, so they are placed without it.")
        first = replace(self.sources[0], headers={**self.sources[0].headers, **merged})
        kinds = {name: kind for name, kind in self.kinds.items() if name not in absent}
        settings = {name: given for name, given in self.settings.items() if name in kinds}
        objects = parsed(
            [self._conformed(table, first, id_name), *sides],
            replace(spec, id=id_name, kinds=kinds, settings=settings),
            guess=False,
        )
        gaps = {name: self._gaps(name, source, len(objects)) for name, source in absent.items()}
        notes = [*objects.notes, *notes, *self._unread_variables(objects)]
        return replace(objects, fields={**objects.fields, **gaps}, notes=tuple(notes))

    def _conformed(self, sheet: Sheet, source: Source, id_name: str | None) -> Sheet:
        """The sheet under the names of the fit, without columns that could be taken for others."""
        frame, headers = sheet.frame, source.headers
        if len(headers) == 1 and _is_lone(sheet) and (source.is_lone or sheet.folder_of):
            headers = dict.fromkeys(headers, frame.columns[-1])
        is_wide = bool(source.whole) and KINDS[self.kinds[source.name]].form == "wide"
        needed = source.whole if is_wide and not _is_lone(sheet) else headers.values()
        if lacking := _lacking(needed, sheet):
            raise InputError(
                f"{sheet.origin} lacks {count_of(len(lacking), 'column')} that the model was "
                f"fitted on: {', '.join(map(repr, lacking[:10]))}{', ...' * (len(lacking) > 10)}. "
                "Add what is missing; a column may be empty if its values are unknown."
            )
        if is_wide and id_name and needed and find_name(id_name, frame.columns):
            kept = set(map(name_key, [id_name, *needed]))
            frame = pl.DataFrame([cells for cells in frame if name_key(cells.name) in kept])
        if not source.whole:
            names = {find_name(header, frame.columns): name for name, header in headers.items()}
            taken = set(map(name_key, self.kinds))
            frame = pl.DataFrame(
                cells.alias(names[cells.name]) if cells.name in names else cells
                for cells in frame.get_columns()
                if cells.name in names or name_key(cells.name) not in taken
            )
        return replace(sheet, name=source.name, frame=frame)

    def _gaps(self, name: str, source: Source, count: int) -> Field:
        kind, columns = self.kinds[name], source.part_columns.get(name, ())
        return Field(name, kind, "absent", _absent(KINDS[kind].form, columns, count))

    def _unread_variables(self, objects: Objects) -> list[str]:
        return [
            f"{source.name!r} has no {variable!r}, which was fitted. It counts as never read."
            for source in self.sources
            if source.name in objects.fields
            and isinstance(values := objects.fields[source.name].values, Long)
            for variable in source.whole
            if not find_name(variable, values.variables)
        ]


def _claim(sheet: Sheet, unclaimed: dict[str, Field], is_table: bool) -> Source:
    """Take from ``unclaimed`` the fields that came from a sheet."""
    columns = set(sheet.frame.columns)
    own = series_name(sheet) if is_table else sheet.name
    is_whole = not _is_lone(sheet) and (not is_table or own not in columns)
    forms = (Long,) if is_table else (Long, Wide)
    whole = [n for n in (f"{own} (file)", own) if n in unclaimed and is_whole]
    whole = [name for name in whole if isinstance(unclaimed[name].values, forms)][:1]
    prefix = f"{sheet.name}."  # of a column whose header an earlier input had taken
    headers = {n: n if n in columns else n.removeprefix(prefix) for n in unclaimed}
    headers = {n: header for n, header in headers.items() if header in columns and n not in whole}
    part_columns = _part_columns([unclaimed.pop(name) for name in (*whole, *headers)])
    name = whole[0] if whole else "the table" if is_table else sheet.name
    return Source(name, headers, part_columns, _is_lone(sheet))


def _part_columns(fields: Sequence[Field]) -> dict[str, tuple[str, ...]]:
    long = {f.name: f.values.variables for f in fields if isinstance(f.values, Long)}
    return long | {f.name: f.values.columns for f in fields if isinstance(f.values, Wide)}


def _is_lone(sheet: Sheet) -> bool:
    return bool(sheet.folder_of) or (sheet.path is None and sheet.frame.columns == [sheet.name])


def _lacking(headers: Collection[str], sheet: Sheet) -> list[str]:
    found = set(map(name_key, sheet.frame.columns))
    return [header for header in headers if name_key(header) not in found]


def _matched(sources: Sequence[Source], sheets: Sequence[Sheet]) -> dict[int, int]:
    """The sheet for each source that has one. The likest pairs go first, then the earliest."""
    pairs = product(enumerate(sources), enumerate(sheets))
    ranked = sorted((-_likeness(source, sheet), i, j) for (i, source), (j, sheet) in pairs)
    matched: dict[int, int] = {}
    for unlikeness, i, j in ranked:
        if unlikeness < 0 and i not in matched and j not in matched.values():
            matched[i] = j
    return matched


def _likeness(source: Source, sheet: Sheet) -> float:
    """Positive if the sheet has the source's name or some of its columns or variables."""
    words = list(sheet.frame.columns)
    for cells in sheet.frame.head(_ROWS_SEARCHED) if source.whole else ():
        words += cells.drop_nulls().unique().to_list() if cells.dtype == pl.String else []
    fitted = set(map(name_key, source.whole or source.headers.values()))
    shared = len(fitted & set(map(name_key, words))) / len(fitted)
    if source.is_lone and _is_lone(sheet):
        shared = 1
    ours, theirs = name_key(source.name).removesuffix(" (file)"), name_key(sheet.name)
    return shared + (ours == theirs) + 0.5 * (shared > 0 and ours in theirs)


def _has_none_of(side: Sheet, table: Sheet, id_name: str | None) -> bool:
    """Whether a few objects are all absent from a side file, as one alone may well be."""
    if table.frame.height > _FEW_OBJECTS or id_name is None:
        return False
    ids = []
    for frame in (table.frame, side.frame):
        if (name := find_name(id_name, frame.columns)) is None:
            return False
        typed = as_strings(frame[name].unique()).drop_nulls()
        ids.append({name_key(entry).removesuffix(".0") for entry in typed})
    return ids[0].isdisjoint(ids[1])


def _absent(form: str, columns: tuple[str, ...], count: int) -> Values:
    match form:
        case "numbers" | "dates":
            return Numbers(np.full(count, np.nan))
        case "labels" | "ordered labels":
            return Labels(np.full(count, -1), ())
        case "texts" | "tags":
            dtype = pl.String() if form == "texts" else pl.List(pl.String)
            return Texts(pl.Series([None] * count, dtype=dtype))
        case "pictures":
            return Pictures(np.full(count, None, dtype=object))
        case "long":
            return Long(np.zeros(count + 1, int), np.empty(0), np.empty((0, len(columns))), columns)
    return Wide(np.full((count, len(columns)), np.nan), columns)
