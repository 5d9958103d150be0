"""From sheets to objects: which columns and side inputs become which fields."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from allsorts.arrays import Ints
from allsorts.errors import InputError
from allsorts.objects import Field, Objects, Sheet
from allsorts.reading import joining
from allsorts.reading.columns import Column
from allsorts.reading.contents import parse_pictures, parse_tags, parse_texts
from allsorts.reading.dates import parse_dates
from allsorts.reading.guessing import Guess, guess_kind, holds_numbers
from allsorts.reading.labels import parse_labels, parse_ordered
from allsorts.reading.naming import READING_SETTINGS, resolve_names
from allsorts.reading.numbers import parse_numbers
from allsorts.reading.series import find_time, looks_long, parse_long, parse_long_cells
from allsorts.reading.wide import header_grid, parse_wide, parse_wide_cells
from allsorts.spec import Spec
from allsorts.values import Form, Labels, Numbers, Texts, Values, name_key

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
}
_GIVEN = "as given"


@dataclass
class _Input:
    """A sheet, with the names that its contents go by."""

    sheet: Sheet
    key: str | None  # its id column
    names: dict[str, str]  # of its other columns, by header
    part: str | None  # of the sheet as a whole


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
        order, a separator of tags, a spelling of labels. Given back with the kinds, these make a
        cell read the same in any batch.
    """
    table = sheets[0]
    id_name = joining.find_id(sheets, spec)
    ids = pl.int_range(table.frame.height, eager=True).alias("row")
    is_long = False
    if id_name is not None:
        ids = joining.read_ids(table, id_name)
        is_long = _is_series_alone(table, ids, spec, forms)
        if is_long:
            ids = ids.unique(maintain_order=True)
    keys = [id_name, *(joining.side_id(side, table, id_name, ids) for side in sheets[1:])]
    inputs, aliases = _name_inputs(sheets, keys, is_long)
    spec = resolve_names(replace(spec, id=id_name), aliases, forms)
    if id_name in (*spec.kinds, *spec.outcomes):
        raise InputError(f"Column {id_name!r} is the id, so it cannot also be a field or outcome.")
    found = _Gathering(spec, forms, guess, ids, [note for s in sheets for note in s.notes])
    for given in inputs:
        if given.part is None:
            found.add_columns(given, table)
        else:
            found.add_side(given, table)
    return found.objects(tuple(sheets))


def _part_name(table: Sheet) -> str:
    return "series" if name_key(table.name) == "table" else table.name


def _is_series_alone(table: Sheet, ids: pl.Series, spec: Spec, forms: Mapping[str, Form]) -> bool:
    """Whether the first input is long. If it is not, its ids must all differ."""
    aliases = [_part_name(table), *([table.path.name] if table.path else [])]
    for alias in (alias for alias in aliases if not joining.find_name(alias, table.frame.columns)):
        kind = spec.kinds.get(joining.find_name(alias, spec.kinds) or "", "")
        settings = spec.settings.get(joining.find_name(alias, spec.settings) or "", {})
        if forms.get(kind) == "long" or (isinstance(settings, Mapping) and "time" in settings):
            return True
    if ids.n_unique() == len(ids):
        return False
    if not looks_long(table, ids.name, spec):
        way_out = "Keep one row for each object, or name another id column with --id."
        joining.refuse_repeats(table, ids, way_out)
    return True


def _name_inputs(
    sheets: Sequence[Sheet], keys: list[str | None], is_long: bool
) -> tuple[list[_Input], dict[str, str]]:
    """Give every column and side input a name of its own, and list what else each may be called."""
    inputs: list[_Input] = []
    aliases = {keys[0]: keys[0]} if keys[0] else {}
    for sheet, key in zip(sheets, keys, strict=True):
        headers = [header for header in sheet.frame.columns if header != key]
        taken = set(map(name_key, aliases))
        names = {h: f"{sheet.name}.{h}" if name_key(h) in taken else h for h in headers}
        aliases |= {name: name for name in names.values()}
        part = None
        if inputs or is_long:
            part = sheet.name if inputs else _part_name(sheet)
            if headers == [part]:
                part = names[part]
            elif name_key(part) in {*map(name_key, aliases), "table"}:
                part = f"{part} (file)"
            aliases[part] = part
            if sheet.path:
                aliases.setdefault(sheet.path.name, part)
        inputs.append(_Input(sheet, key, names, part))
    return inputs, aliases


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

    def add_columns(self, given: _Input, sheet: Sheet) -> None:
        """Add a field for each column of a sheet whose rows are the objects."""
        for header, name in given.names.items():
            if self._is_wanted(name):
                settings = dict(self.spec.settings.get(name, {}))
                self._add_column(name, Column(sheet.frame[header], sheet, self.spec, [], settings))

    def _is_wanted(self, name: str) -> bool:
        is_outcome = name in self.spec.outcomes
        if name in self.spec.ignore and not is_outcome:
            self.left_out[name] = "ignored"
            return False
        return self.guess or is_outcome or name in self.spec.kinds

    def _add_column(self, name: str, column: Column) -> None:
        is_given, is_outcome = name in self.spec.kinds, name in self.spec.outcomes
        kind, reason = Guess(self.spec.kinds[name], _GIVEN) if is_given else guess_kind(column)
        if kind is None and is_outcome:
            kind = "number" if holds_numbers(column) else "category"
        if kind is not None:
            values = _PARSERS[self.forms[kind]](column)
            flaw = None if is_given or is_outcome else _flaw(values)
            if flaw is None:
                self._keep(name, Guess(kind, reason), values, column)
                return
            reason = flaw
        self.left_out[name] = reason
        self.notes.append(f"Column {name!r} is left out: {reason}.")

    def _keep(self, name: str, guess: Guess, values: Values, column: Column) -> None:
        rest = {key: value for key, value in column.settings.items() if key not in READING_SETTINGS}
        self.fields[name] = Field(name, str(guess.kind), guess.reason, values, rest)
        self.notes += column.notes
        if column.settings:
            self.settled[name] = column.settings

    def add_side(self, given: _Input, table: Sheet) -> None:
        """Add a side input: as one part if it is long or wide, or else as further columns."""
        sheet, part, spec = given.sheet, str(given.part), self.spec
        if part in spec.ignore and part not in spec.outcomes:
            self.left_out[part] = "ignored"
            return
        if not (self.guess or {part, *given.names.values()} & {*spec.kinds, *spec.outcomes}):
            return
        owners: Ints = np.arange(len(self.ids))
        if given.key is not None:
            owners = joining.find_owners(sheet, given.key, table, self.ids, self.notes)
        whole = Column(sheet.frame[given.key or sheet.frame.columns[0]], sheet, spec, [])
        whole.settings = dict(spec.settings.get(part, {}))
        apart = {h: n for h, n in given.names.items() if n in (*spec.ignore, *spec.outcomes)}
        rest = [header for header in given.names if header not in apart]
        columns = {h: Column(sheet.frame[h], sheet, spec, whole.notes) for h in rest}
        guess = self._guess_side(given, columns, owners)
        if guess.kind and self.forms[guess.kind] == "long":
            self._keep(part, guess, parse_long(columns, whole, owners, len(self.ids)), whole)
            self.add_columns(replace(given, names=apart), self._align(given, owners, is_long=True))
            return
        aligned = self._align(given, owners, is_long=False)
        if guess.kind:
            columns = {h: Column(aligned.frame[h], aligned, spec, whole.notes) for h in rest}
            self._keep(part, guess, parse_wide(columns), whole)
            given = replace(given, names=apart)
        elif len(rest) == 1:
            self._rename(part, given.names[rest[0]])
        elif part in (*spec.kinds, *spec.weights, *spec.settings, *spec.outcomes):
            raise InputError(
                f"{sheet.origin} adds columns to the table, so {part!r} is not a part. "
                f"Name one of its columns instead: {', '.join(list(given.names.values())[:8])}."
            )
        self.add_columns(given, aligned)

    def _guess_side(self, given: _Input, columns: dict[str, Column], owners: Ints) -> Guess:
        """The kind of a side input as a whole, or None if it is a second table."""
        sheet, spec, part = given.sheet, self.spec, str(given.part)
        in_cells = any(
            c.cells.dtype.is_nested() or c.cells.dtype == pl.Object for c in columns.values()
        )
        if sheet.is_folder or in_cells or not columns:
            return Guess(None, "")
        if kind := spec.kinds.get(part):
            return Guess(kind if self.forms[kind] in ("long", "wide") else None, _GIVEN)
        if any(given.names[header] in spec.kinds for header in columns):
            return Guess(None, "")
        if given.key and np.bincount(owners[owners >= 0]).max() > 1:
            is_timed = "time" in spec.settings.get(part, {}) or find_time(sheet, given.key)
            return Guess("series" if is_timed else None, "timed rows for each id")
        if len(columns) > 1 and {"time", "timestamp"} & set(map(name_key, columns)):
            others = [
                c
                for h, c in columns.items()
                if name_key(h) not in ("time", "timestamp", "variable")
            ]
            if all(map(holds_numbers, others)):
                return Guess("series", "a timed row for each id")
        if given.names == {part: part} and sheet.path is None:
            return Guess(None, "")
        if not all(map(holds_numbers, columns.values())):
            return Guess(None, "")
        grid = header_grid(list(columns))
        if (
            grid is not None
            and len(grid) > 2
            and (sheet.path or (grid != np.arange(len(grid))).any())
        ):
            return Guess(
                "curve", f"numbers at {len(grid):,} points, from {grid.min():g} to {grid.max():g}"
            )
        return Guess("vector", f"{len(columns):,} numbers for each id")

    def _align(self, given: _Input, owners: Ints, is_long: bool) -> Sheet:
        """A side sheet with its rows in the table's order, and nulls for an object it lacks."""
        sheet = given.sheet
        rows = np.flatnonzero(owners >= 0)
        frame = sheet.frame
        if is_long:  # only outcomes are read from it: the last entry of each object
            outcomes = [frame[h] for h, name in given.names.items() if name in self.spec.outcomes]
            frame = pl.DataFrame(outcomes)
            if outcomes:
                frame = frame.select(pl.all().forward_fill().over(pl.Series(owners)))
        elif np.bincount(owners[rows]).max() > 1:
            matched = replace(
                sheet, rows=pl.Series(rows) if sheet.rows is None else sheet.rows[rows]
            )
            way_out = "Keep one row for each object or, if it is a series, add a 'time' column."
            joining.refuse_repeats(matched, self.ids.gather(owners[rows]), way_out)
        source = np.full(len(self.ids), -1)
        np.maximum.at(source, owners[rows], rows)
        picks = pl.Series(source).replace(-1, None)
        numbers = picks if sheet.rows is None else sheet.rows.gather(picks)
        return replace(sheet, frame=pl.DataFrame([c.gather(picks) for c in frame]), rows=numbers)

    def _rename(self, old: str, new: str) -> None:
        """Let options that name a side input apply to its only column."""
        spec = self.spec
        self.spec = replace(
            spec,
            kinds={new if name == old else name: kind for name, kind in spec.kinds.items()},
            weights={new if name == old else name: w for name, w in spec.weights.items()},
            settings={new if name == old else name: s for name, s in spec.settings.items()},
            outcomes=tuple(new if name == old else name for name in spec.outcomes),
        )

    def objects(self, sheets: tuple[Sheet, ...]) -> Objects:
        """What was found."""
        spec = replace(self.spec, settings={**self.spec.settings, **self.settled})
        fields = {name: found for name, found in self.fields.items() if name not in spec.outcomes}
        outcomes = {name: self.fields[name] for name in spec.outcomes}
        return Objects(self.ids, fields, outcomes, self.left_out, tuple(self.notes), spec, sheets)


def _flaw(values: Values) -> str | None:
    """Why a column cannot tell objects apart, if it cannot."""
    present = values.present
    if not present.any():
        return "it is empty"
    if isinstance(values, Numbers | Labels):
        seen = (values.values if isinstance(values, Numbers) else values.codes)[present]
        is_constant = seen.min() == seen.max()
    else:
        is_constant = isinstance(values, Texts) and values.values.drop_nulls().n_unique() == 1
    return "it has only one value" if is_constant else None
