"""Reading new data with a fitted schema. Nothing about its cells is decided again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from allsorts.core.names import find_name, name_key
from allsorts.core.notes import Unmatched
from allsorts.core.runner import blocks, run_each
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.parsing.base import Side
from allsorts.parsing.columns import CELL_WORK, fitted_columns
from allsorts.parsing.detection import is_counter
from allsorts.parsing.ids import find_rows, has_repeats
from allsorts.schema import joining
from allsorts.schema.declaration import ColumnSchema, InputSchema, Schema
from allsorts.schema.ids import find_id, read_ids
from allsorts.schema.links import followed, take_linked
from allsorts.schema.logs import check_as_of, measured, without_lines
from allsorts.schema.matching import contents_of, matched, table_among
from allsorts.schema.objects import Field, Objects, without_case_weights
from allsorts.schema.transposed import headers_among, transposed

# So few may all lack a part. For more, a file with none of their ids is a mistake.
_FEW_OBJECTS = 20
_FITTED = "as fitted"


def apply(
    schema: Schema, sheets: Sequence[Sheet], spec: Spec, ids: pl.Series | None = None
) -> Objects:
    """The objects in some sheets, with every field of the schema. An absent side leaves gaps.

    Of the spec, only ``id``, ``decimal``, ``date_order`` and ``as_of`` count: they override the
    fit's. A partition gives its ``ids``, and a sheet without rows for a side input that none of
    them is in.
    """
    check_as_of(schema, spec)
    (first, *others), sides = schema.inputs, list(sheets)
    table = sides.pop(table_among(schema, sheets, spec.id or schema.id) if ids is None else 0)
    further = take_linked(schema, sides, spec.id or schema.id)
    found = matched(others, sides)
    notes: list[str] = [
        Unmatched(f"{side.origin} is not used: it is like no file that was fitted.")
        for side in sides
        if not any(side is sheet for sheet in found.values())
    ]
    table = followed(table, first.links, further[0])
    found = {at: followed(sheet, others[at].links, further[at + 1]) for at, sheet in found.items()}
    notes[:0] = dict.fromkeys(n for sheet in (*sheets, table, *found.values()) for n in sheet.notes)
    key = spec.id
    if ids is None:
        key, ids = _find_ids(schema, [table, *found.values()], spec)
    spec = replace(spec, id=key)
    whole = Side(table, spec, notes, ids, np.empty(0, int))
    if first.part or first.is_long or len(ids) < table.frame.height:
        fields = list(_read(first, _joined(first, whole, table), table))
    else:
        fields = list(_columns(first, whole))
    for at, fitted in enumerate(others):
        is_given = at in found and found[at].frame.height
        sheet = _upright(fitted, found[at], whole) if is_given else None
        side = _joined(fitted, whole, sheet) if sheet and sheet.frame.height else None
        if side and not (side.key and len(ids) <= _FEW_OBJECTS and (side.owners < 0).all()):
            fields += _read(fitted, side, table)
        elif fitted.summary:
            fields += _read(fitted, without_lines(fitted.summary, whole), table)
            if at not in found:
                notes.append(f"{fitted.name!r} is empty or not given, so no object has any events.")
        elif _is_merged(fitted, first, table):
            fields += _columns(fitted, whole)
        else:
            fields += _gaps(fitted, whole)
            if is_given or at not in found:
                notes.append(f"No object has {fitted.name!r}, so they are placed without it.")
    named, weights = without_case_weights(fields)
    objects = Objects(ids, named, {}, {}, tuple(notes), spec, schema, tuple(sheets))
    return replace(objects, case_weights=weights)


def _find_ids(schema: Schema, sheets: list[Sheet], spec: Spec) -> tuple[str | None, pl.Series]:
    """The header that joins the sheets, and the objects' ids."""
    table, first = sheets[0], schema.inputs[0]
    if first.part and first.part.parser.is_pairwise:
        ids = first.part.parser.own_ids(table)
        return spec.id or (ids.name if ids.dtype == pl.String else None), ids
    if table.folder_of:
        return spec.id or schema.id, read_ids(table, table.key, False)[0]
    name = spec.id or (schema.id and find_name(schema.id, table.frame.columns))
    name = find_id(sheets, replace(spec, id=name, outcomes=tuple(first.headers)))
    if first.key and name is None:
        fitted_columns([first.key], table.frame.columns, table)  # which says that it is missing
    return name, read_ids(table, name, first.is_long)[0]


def _upright(fitted: InputSchema, sheet: Sheet, whole: Side) -> Sheet:
    """A side input with a row for each object, in whichever way it now comes."""
    key = whole.spec.id
    if not (fitted.is_transposed and key):
        return sheet
    has_none = not headers_among(sheet, whole.ids)
    if has_none and (find_name(key, sheet.frame.columns) or len(whole.ids) > _FEW_OBJECTS):
        return sheet
    return transposed(sheet, whole.ids, key, whole.notes)


def _joined(fitted: InputSchema, whole: Side, sheet: Sheet) -> Side:
    """A sheet beside the objects, with the columns that its part may use."""
    table, shared, headers = whole.sheet, whole.spec.id, sheet.frame.columns
    if fitted.part and fitted.part.parser.is_pairwise:
        return replace(whole, sheet=sheet)
    key = find_name(fitted.key, headers) if fitted.key and shared else None
    if key is None or (find_name(str(shared), headers) and not joining.is_bare_id(shared)):
        key = joining.find_key(sheet, table, shared, whole.ids)
    owners = joining.find_owners(sheet, key, table, whole.ids)
    side = replace(whole, sheet=sheet, owners=owners, key=key, columns={})
    if fitted.part:
        spellings = {name_key(header): header for header in headers}
        own = [spellings[k] for k in map(name_key, fitted.part.headers) if k in spellings]
        if len(own) < len(fitted.part.headers):
            own = [h for h in headers if not is_counter(h)]
        taken = {key, *(find_name(header, headers) for header in fitted.headers)}
        side.columns = {h: side.column_named(h) for h in own if h not in taken}
    return side


def _read(fitted: InputSchema, side: Side, table: Sheet) -> Iterator[Field]:
    """The fields of an input that is joined by id, or is about pairs."""
    sheet, part = side.sheet, fitted.part
    joining.note_strangers(side, table)
    if fitted.summary:
        yield from _columns(fitted, measured(fitted.summary, side))
        return
    if part:
        yield Field(fitted.name, part.kind, _FITTED, part.parser.parse(side), part.parser)
    is_long = fitted.is_long
    if not (has_repeats(side.owners, len(side.ids)) if is_long is None else is_long):
        if fitted.columns:
            rows = find_rows(sheet, side.owners, side.ids)
            yield from _columns(fitted, replace(side, sheet=joining.align(sheet, rows)))
        return
    headers = fitted_columns(fitted.headers, sheet.frame.columns, sheet)
    for column, header in zip(fitted.columns, headers, strict=True):
        cells = side.column_named(header)
        gaps = column.parser.find_gaps(cells)
        choose = joining.lowest_rows if column.is_rising else joining.usual_rows
        aligned = joining.align(sheet, choose(cells, gaps, side.owners, len(side.ids)))
        yield _field(column, aligned.frame.get_column(header), replace(side, sheet=aligned))


def _columns(fitted: InputSchema, side: Side) -> Iterator[Field]:
    """The fields in the columns of a sheet whose rows are the objects."""
    sheet, wanted = side.sheet, fitted.headers
    cells = {each.name: each for each in sheet.frame.get_columns()}
    if len(wanted) == 1 and (sheet.folder_of or (fitted.holds and contents_of(sheet))):
        cells = {wanted[0]: sheet.frame[:, -1]}
    headers = dict(zip(wanted, fitted_columns(wanted, cells, sheet), strict=True))

    def read(some: slice) -> tuple[list[Field], list[str]]:
        fields, own = [], replace(side, notes=[])
        for column in fitted.columns[some]:
            first, *more = (cells[headers[header]] for header in column.headers)
            joint = pl.DataFrame([first, *more]).to_struct(column.name) if more else first
            fields.append(_field(column, joint, own))
        return fields, own.notes

    pieces = blocks(len(fitted.columns), CELL_WORK * sheet.frame.height)
    for fields, notes in run_each(read, pieces):
        side.notes += notes
        yield from fields


def _field(fitted: ColumnSchema, cells: pl.Series, side: Side) -> Field:
    values = fitted.parser.parse(side.column(cells))
    return Field(fitted.name, fitted.kind, _FITTED, values, fitted.parser)


def _is_merged(fitted: InputSchema, first: InputSchema, table: Sheet) -> bool:
    """Whether the columns of a second table now stand in the first."""
    if fitted.part or first.part or first.is_long or set(fitted.headers) & set(first.headers):
        return False
    return all(find_name(header, table.frame.columns) for header in fitted.headers)


def _gaps(fitted: InputSchema, side: Side) -> Iterator[Field]:
    count = len(side.ids)
    if part := fitted.part:
        yield Field(fitted.name, part.kind, _FITTED, part.parser.absent(count), part.parser)
    nothing = pl.Series([None] * count, dtype=pl.String)
    side = replace(side, sheet=replace(side.sheet, rows=nothing.cast(pl.Int64)))
    for column in fitted.columns:
        yield _field(column, nothing.alias(column.name), side)
