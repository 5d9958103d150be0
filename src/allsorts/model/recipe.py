"""Reading new data the way that the fitted data was read.

Nothing is guessed again: one row says too little about its kinds.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from allsorts.core.notes import Absent, Unused
from allsorts.core.objects import Field, Objects
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import (
    Labels,
    Links,
    Long,
    Numbers,
    Pictures,
    Texts,
    Values,
    Wide,
    name_key,
)
from allsorts.inputs.arguments import overlaid, parsed
from allsorts.kinds import KINDS
from allsorts.model.sources import Source, lacking, matched, sources_of
from allsorts.parsing.columns import as_strings
from allsorts.reading.naming import find_name

# So few may all lack a part. For more, a file with none of their ids is a mistake.
_FEW_OBJECTS = 20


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
    separator: str | None = None  # of the table's file

    @classmethod
    def of(cls, objects: Objects, used: Collection[str]) -> Self:
        """The recipe for some of the objects' fields."""
        spec, sources = objects.spec, sources_of(objects, used)
        kinds = {name: objects.fields[name].kind for name in used}
        settings = {  # the fitted kind holds the field's own settings
            name: {key: v for key, v in given.items() if key not in objects.fields[name].settings}
            for name, given in spec.settings.items()
            if name in kinds
        }
        options = spec.sheet, spec.decimal, spec.date_order
        return cls(spec.id, kinds, settings, sources, *options, objects.sheets[0].separator)

    def spec(self, **options: Any) -> Spec:
        """The options of the fit that bear on reading, except where others are given."""
        own = {"sheet": self.sheet, "decimal": self.decimal, "date_order": self.date_order}
        return overlaid(overlaid(Spec(), own), options)

    def read(self, sheets: Sequence[Sheet], spec: Spec) -> Objects:
        """The objects in new sheets, with every fitted field. An absent side file leaves gaps."""
        table, *sides = sheets
        id_name = spec.id or self.id
        if not spec.id and id_name and not table.folder_of:
            id_name = find_name(id_name, table.frame.columns)
        found = matched(self.sources[1:], sides)
        notes: list[str] = [
            Unused(f"{side.origin} is not used: it is like no file that was fitted.")
            for side in sides
            if not any(side is sheet for sheet in found.values())
        ]
        first, pairs, absent = self.sources[0], [], dict[str, Source]()
        for at, source in enumerate(self.sources[1:]):
            if at in found and (source.links or not _has_none_of(found[at], table, id_name)):
                pairs.append((source, found[at]))
            elif not source.is_part and not lacking(source.headers.values(), table):
                first = replace(first, headers={**first.headers, **source.headers})
            else:
                names = [*source.part_columns, *source.headers]
                absent |= {name: source for name in names if name in self.kinds}
                absence = f"No object has {source.name!r}, so they are placed without it."
                notes.append(Absent(absence))
        objects = self._parsed([(first, table), *pairs], replace(spec, id=id_name), absent)
        gaps = {name: self._gaps(name, source, len(objects)) for name, source in absent.items()}
        notes = [*objects.notes, *notes, *self._unread_variables(objects)]
        return replace(objects, fields={**objects.fields, **gaps}, notes=tuple(notes))

    def _parsed(
        self, pairs: list[tuple[Source, Sheet]], spec: Spec, absent: Collection[str]
    ) -> Objects:
        kinds = {name: kind for name, kind in self.kinds.items() if name not in absent}
        settings = {name: dict(given) for name, given in self.settings.items() if name in kinds}
        if pairs[0][1].separator != self.separator:  # another program wrote it
            for given in settings.values():
                given.pop("decimal", None)
        sheets = []
        for source, sheet in pairs:
            is_wide = bool(source.layout) and KINDS[kinds[source.name]].form == "wide"
            sheets.append(source.conformed(sheet, spec.id, self.kinds, is_wide))
            if source.variable and not lacking([source.variable], sheet):
                settings[source.name] = {
                    "variable": source.variable,
                    **settings.get(source.name, {}),
                }
        return parsed(sheets, replace(spec, kinds=kinds, settings=settings), guess=False)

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
        case "edges" | "matrix":
            return Links.of(None, pl.Series(dtype=pl.String), *np.full((2, count), -1))
        case "long":
            return Long(np.zeros(count + 1, int), np.empty(0), np.empty((0, len(columns))), columns)
    return Wide(np.full((count, len(columns)), np.nan), columns)
