"""From sheets to objects: which columns and side inputs become which fields."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TypeAlias

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError
from allsorts.core.notes import LeftOut
from allsorts.core.objects import Field, Objects
from allsorts.core.runner import blocks, run_each
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Form, Labels, Numbers, Texts, Values
from allsorts.parsing.columns import CELL_WORK, Column
from allsorts.parsing.dates import parse_dates
from allsorts.parsing.labels import parse_labels, parse_ordered
from allsorts.parsing.numbers import parse_numbers
from allsorts.reading import joining
from allsorts.reading.contents import parse_pictures, parse_tags, parse_texts
from allsorts.reading.guessing import Guess, guess_kind, holds_numbers, is_counter
from allsorts.reading.ids import find_id, read_ids
from allsorts.reading.links import guess_links, own_ids, parse_links
from allsorts.reading.naming import READING_SETTINGS, Input, name_inputs, rename, resolve_names
from allsorts.reading.places import parse_places, with_places
from allsorts.reading.series import is_series, parse_long, parse_long_cells
from allsorts.reading.wide import guess_wide, parse_wide, parse_wide_cells

_PARSERS: dict[Form, Callable[[Column], Values]] = {
    "numbers": parse_numbers,
    "dates": parse_dates,
    "labels": parse_labels,
    "ordered labels": parse_ordered,
    "texts": parse_texts,
    "tags": parse_tags,
    "pictures": parse_pictures,
    "long": parse_long_cells,
    "wide": parse_wide_cells,
    "places": parse_places,
}
_GIVEN = "as given"
# Of reading a column: its field, or why it is left out, or None if it is not wanted.
_Outcome: TypeAlias = tuple[Guess, Values, Column] | str | None


def gather(
    sheets: Sequence[Sheet], spec: Spec, forms: Mapping[str, Form], *, guess: bool = True
) -> Objects:
    """Find the ids, settle the kinds, parse the cells and join the side inputs.

    Parameters
    ----------
    sheets : sequence of Sheet
        The table, then the side inputs.
    spec : Spec
        The options. A kind that it gives is obeyed, even for an empty or constant column.
    forms : mapping
        The form that each kind wants its values in.
    guess : bool
        If false, only what ``spec`` gives a kind or names as an outcome is read.

    Returns
    -------
    Objects
        Its ``spec.settings`` also holds what was settled from a column as a whole: an ordinal's
        order, a separator of tags, a spelling of labels, a decimal mark, an order of day and month.
        Given back with the kinds, these make a cell read the same in any batch.
    """
    inputs, ids, shared = _inputs(sheets, spec, forms, guess)
    flat = {at: given.sheet for at, given in enumerate(inputs) if _has_a_row_each(given)}
    flat, spec = with_places(flat, spec, guess)
    inputs = [replace(given, sheet=flat.get(at, given.sheet)) for at, given in enumerate(inputs)]
    table, id_name = inputs[0].sheet, inputs[0].key
    spec = resolve_names(replace(spec, id=shared), name_inputs(inputs), forms)
    if id_name in (*spec.kinds, *spec.outcomes):
        raise InputError(f"Column {id_name!r} is the id, so it cannot also be a field or outcome.")
    found = _Gathering(spec, forms, guess, ids, [note for s in sheets for note in s.notes])
    for given in inputs:
        if given.links:
            found.add_links(given, Guess(*given.links))
        elif given.is_side:
            found.add_side(given, table)
        else:
            found.add_columns(given.names, table)
    return found.objects(tuple(sheets))


def _inputs(
    sheets: Sequence[Sheet], spec: Spec, forms: Mapping[str, Form], guess: bool
) -> tuple[list[Input], pl.Series, str | None]:
    """Each sheet with its key, the objects' ids, and the header that joins the sheets."""
    table, *sides = sheets
    if links := guess_links(table, None, spec, forms, guess, sides):
        ids = own_ids(table, forms[str(links.kind)])
        inputs, shared = (
            [Input(table, None, True, links=links)],
            spec.id or (ids.name if ids.dtype == pl.String else None),
        )
    else:
        id_name = find_id(sheets, spec)
        ids, is_long = read_ids(sheets, id_name, spec, forms)
        shared = spec.id if table.folder_of else id_name  # a folder's own ids need no header
        inputs = [Input(table, id_name, is_side=is_long)]
    for side in sides:
        links = guess_links(side, ids, spec, forms, guess)
        key = None if links else joining.find_key(side, table, shared, ids)
        inputs.append(Input(side, key, True, links=links))
    return inputs, ids, shared


def _has_a_row_each(given: Input) -> bool:
    """Whether an input's columns could be fields: a track of positions is a series."""
    if given.links or given.sheet.folder_of:
        return False
    if not (given.is_side and given.key):
        return True
    ids = given.sheet.frame[given.key]
    return all(some.n_unique() == len(some) for some in (ids.head(1000), ids))


@dataclass
class _Gathering:
    """The fields found so far."""

    spec: Spec
    forms: Mapping[str, Form]
    guess: bool
    ids: pl.Series
    notes: list[str]
    fields: dict[str, Field] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    settled: dict[str, dict[str, object]] = field(default_factory=dict)

    def add_columns(self, names: Mapping[str, str], sheet: Sheet) -> None:
        """Add a field for each of some columns of a sheet whose rows are the objects."""
        headers = list(names)

        def read(some: slice) -> list[_Outcome]:
            return [self._read_column(sheet, header, names[header]) for header in headers[some]]

        pieces = run_each(read, blocks(len(headers), CELL_WORK * sheet.frame.height))
        for name, outcome in zip(names.values(), chain(*pieces), strict=True):
            if self._is_ignored(name):
                self.left_out[name] = "ignored"
            elif isinstance(outcome, str):
                self._leave_out(name, outcome)
            elif outcome:
                self._keep(name, *outcome)

    def add_side(self, side: Input, table: Sheet) -> None:
        """Add a side input: as one part if it is long or wide, or else as further columns."""
        sheet, part, names = side.sheet, side.part, side.names
        if self._is_ignored(part) and part not in names.values():
            self.left_out[part] = "ignored"
            return
        if not (self.guess or any(map(self._is_named, [part, *names.values()]))):
            return
        owners: Ints = np.arange(len(self.ids))
        if side.key is not None:
            owners = joining.find_owners(sheet, side.key, table, self.ids, self.notes)
        whole = self._column(sheet, side.key or sheet.frame.columns[0], part)
        columns = {
            header: Column(sheet.frame[header], sheet, self.spec, whole.notes, whole=whole)
            for header, name in names.items()
            if (name == part and name not in self.spec.outcomes)
            or not (self._is_named(name) or self._is_ignored(name) or is_counter(header))
        }
        guess = self._guess_side(side, whole, columns, owners)
        if guess is None:
            self._add_table(side, owners)
        elif self._is_ignored(part):
            self.left_out[part] = "ignored"
        elif self.forms[str(guess.kind)] == "long":
            values, used = parse_long(columns, whole, owners, len(self.ids))
            self._keep(part, guess, values, whole)
            self._add_constants({h: n for h, n in names.items() if h not in used}, sheet, owners)
        else:
            rows = joining.find_rows(sheet, owners, self.ids)
            self._keep(part, guess, parse_wide(columns, rows), whole)
            if rest := {header: name for header, name in names.items() if header not in columns}:
                self.add_columns(rest, joining.align(sheet, rows))

    def add_links(self, side: Input, guess: Guess) -> None:
        """Add an edge list or a matrix, as one part."""
        if self._is_ignored(side.part):
            self.left_out[side.part] = "ignored"
            return
        whole = self._column(side.sheet, side.sheet.frame.columns[0], side.part)
        self._keep(
            side.part, guess, parse_links(whole, self.forms[str(guess.kind)], self.ids), whole
        )

    def objects(self, sheets: tuple[Sheet, ...]) -> Objects:
        """What was found."""
        spec = replace(self.spec, settings={**self.spec.settings, **self.settled})
        fields = {name: found for name, found in self.fields.items() if name not in spec.outcomes}
        outcomes = {name: self.fields[name] for name in spec.outcomes if name in self.fields}
        return Objects(self.ids, fields, outcomes, self.left_out, tuple(self.notes), spec, sheets)

    def _is_named(self, name: str) -> bool:
        return name in self.spec.kinds or name in self.spec.outcomes

    def _is_ignored(self, name: str) -> bool:
        return name in self.spec.ignore and name not in self.spec.outcomes

    def _column(self, sheet: Sheet, header: str, name: str) -> Column:
        settings = dict(self.spec.settings.get(name, {}))
        return Column(sheet.frame.get_column(header), sheet, self.spec, [], settings)

    def _read_column(self, sheet: Sheet, header: str, name: str) -> _Outcome:
        """Changes nothing, so that columns can be read side by side."""
        if self._is_ignored(name) or not (self.guess or self._is_named(name)):
            return None
        column, given = self._column(sheet, header, name), self.spec.kinds.get(name)
        kind, reason = Guess(given, _GIVEN) if given else guess_kind(column)
        if kind is None and name in self.spec.outcomes:
            kind, reason = "number" if holds_numbers(column) else "category", "an outcome"
        if kind is None:
            return reason
        if self.forms[kind] not in _PARSERS:
            raise InputError(
                f"{column.title} cannot be of the kind {kind!r}. Give that as a file of its own."
            )
        values = _PARSERS[self.forms[kind]](column)
        flaw = None if self._is_named(name) else _flaw(values)
        return flaw or (Guess(kind, reason), values, replace(column, memo={}))

    def _keep(self, name: str, guess: Guess, values: Values, column: Column) -> None:
        rest = {key: value for key, value in column.settings.items() if key not in READING_SETTINGS}
        self.fields[name] = Field(name, str(guess.kind), guess.reason, values, rest)
        self.notes += column.notes
        if column.settings:
            self.settled[name] = column.settings

    def _leave_out(self, name: str, reason: str) -> None:
        self.left_out[name] = reason
        self.notes.append(LeftOut(f"Column {name!r} is left out: {reason}."))

    def _guess_side(
        self, side: Input, whole: Column, columns: dict[str, Column], owners: Ints
    ) -> Guess | None:
        """The kind of a side input as a whole, or None if it is a second table."""
        if side.sheet.folder_of or not columns or any(c.is_nested for c in columns.values()):
            return None
        if kind := self.spec.kinds.get(side.part):
            return Guess(kind, _GIVEN) if self.forms[kind] in ("long", "wide") else None
        has_fields = any(name in self.spec.kinds for name in side.names.values())
        repeats = joining.has_repeats(owners, len(self.ids))
        if side.key and (repeats or not has_fields) and is_series(columns, whole, repeats):
            return Guess("series", "timed rows for each id")
        is_bare_column = side.sheet.path is None and list(side.names) == [side.sheet.name]
        return None if has_fields or is_bare_column else guess_wide(columns)

    def _add_table(self, side: Input, owners: Ints) -> None:
        spec, names = self.spec, list(side.names.values())
        is_addressed = side.part in (*spec.kinds, *spec.weights, *spec.settings, *spec.outcomes)
        if is_addressed and side.part not in names:
            if len(names) != 1:
                raise InputError(
                    f"{side.sheet.origin} adds columns to the table, so {side.part!r} is not a "
                    f"part. Name one of its columns instead: {', '.join(names[:8])}."
                )
            self.spec = rename(spec, lambda name: names[0] if name == side.part else name)
        rows = joining.find_rows(side.sheet, owners, self.ids)
        self.add_columns(side.names, joining.align(side.sheet, rows))

    def _add_constants(self, names: dict[str, str], sheet: Sheet, owners: Ints) -> None:
        """Add the columns of a long input that hold no readings but one entry for each object."""
        for header, name in names.items():
            rows = joining.find_constant(self._column(sheet, header, name), owners, len(self.ids))
            if rows is not None:
                self.add_columns({header: name}, joining.align(sheet, rows))
            elif self._is_ignored(name):
                self.left_out[name] = "ignored"
            elif self._is_named(name):
                raise InputError(
                    f"Column {header!r} of {sheet.origin} changes between the rows of one id, so "
                    "it cannot be a field or outcome of its own. Give it a column in the table."
                )
            elif self.guess:
                self._leave_out(name, "it holds no readings, and changes between an id's rows")


def _flaw(values: Values) -> str | None:
    """Why a column cannot tell objects apart, if it cannot."""
    present = values.present
    if not present.any():
        return "it is empty"
    if isinstance(values, Numbers | Labels):
        entries = values.values if isinstance(values, Numbers) else values.codes
        is_constant = not ((entries != entries[present.argmax()]) & present).any()
    else:
        texts = values.values.drop_nulls() if isinstance(values, Texts) else None
        is_constant = texts is not None and texts.head(99).n_unique() == 1 == texts.n_unique()
    return "it has only one value" if is_constant else None
