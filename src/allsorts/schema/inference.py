"""Learning a schema: which columns and side inputs become which fields, and how they are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import polars as pl
from msgspec import structs

from allsorts.core.errors import InputError
from allsorts.core.notes import LeftOut
from allsorts.core.runner import blocks, run_each
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Labels
from allsorts.kinds import BUILT_IN
from allsorts.kinds.detecting import Guess, guess_input
from allsorts.parsing.base import Side
from allsorts.parsing.columns import CELL_WORK
from allsorts.parsing.detection import is_counter
from allsorts.parsing.ids import find_rows, has_repeats, is_key
from allsorts.parsing.summaries import Made, Summary
from allsorts.schema import joining
from allsorts.schema.declaration import THE_TABLE, ColumnSchema, InputSchema, PartSchema, Schema
from allsorts.schema.fields import FieldReader, Read
from allsorts.schema.ids import repeats_notes
from allsorts.schema.inputs import GIVEN, Input, find_inputs, input_parser
from allsorts.schema.leakage import leak_notes, survival_leaks
from allsorts.schema.logs import check_as_of, table_first, with_logs_summed_up, with_weights_shared
from allsorts.schema.matching import contents_of
from allsorts.schema.naming import (
    expand_patterns,
    name_inputs,
    names_in_use,
    rename,
    resolve_names,
)
from allsorts.schema.objects import Field, Objects, without_case_weights
from allsorts.schema.spans import with_long_columns, with_spans
from allsorts.schema.survival import survival_notes, with_survival_as_outcomes

_MOST_CHANGING = 0.1  # of the objects, for a column of a long input to be a field of theirs


def infer(sheets: Sequence[Sheet], spec: Spec) -> Objects:
    """Find the ids, settle the kinds and the parsers, parse the cells and join the side inputs.

    A kind that the spec gives is obeyed, even for an empty or constant column. The objects'
    ``spec.settings`` also holds what the parsers settled, so that a spec file can show it.
    """
    sheets = [sheets[at] for at in table_first(sheets, spec)]
    spec = with_survival_as_outcomes(spec)
    inputs, ids, shared = find_inputs(sheets, spec)
    if spec.kinds:
        spec = with_long_columns([i.sheet for i in inputs if not _has_a_row_each(i)], spec)
    inputs, asked_id = with_logs_summed_up(inputs, ids, replace(spec, id=shared)), spec.id
    flat: Mapping[int, Sheet] = {at: i.sheet for at, i in enumerate(inputs) if _has_a_row_each(i)}
    flat, spec = with_spans(flat, replace(spec, id=shared))
    spanned = [replace(i, sheet=flat.get(at, i.sheet), names={}) for at, i in enumerate(inputs)]
    names = dict.fromkeys(name_inputs(spanned).values())
    spec = expand_patterns(spec, [name for name in names if name != inputs[0].key])
    for kind in BUILT_IN.values():
        flat, spec = kind.combine(flat, spec)
    inputs = [replace(i, sheet=flat.get(at, i.sheet), names={}) for at, i in enumerate(inputs)]
    spec = resolve_names(spec, name_inputs(inputs))
    if (id_name := inputs[0].key) in (*spec.kinds, *spec.set_aside):
        raise InputError(f"Column {id_name!r} is the id, so it cannot also have another job.")
    notes = [note for given in inputs for note in given.sheet.notes]
    if not (inputs[0].is_side or asked_id or sheets[0].folder_of):
        notes += repeats_notes(sheets[0], inputs[0].key)
    found = _Inference(spec, inputs[0].sheet, ids, notes, _unused(inputs, spec))
    schema = Schema(shared, tuple(map(found.add, inputs)), spec.sheet, spec.encoding)
    check_as_of(schema, spec)
    return found.objects(schema, tuple(sheets))


def _unused(inputs: Sequence[Input], spec: Spec) -> set[str]:
    """The columns that the option ``use`` does not ask for."""
    if not spec.use:
        return set()
    members: dict[str, list[str]] = {}
    for given in inputs:
        for header, name in given.names.items():
            cells = given.sheet.frame.get_column(header)
            joined = cells.struct.fields if cells.dtype == pl.Struct else []
            members[name] = [*joined, given.part] if given.part else joined
    others = [name for given in inputs for name in (given.part, given.key) if name]
    used = names_in_use(spec, dict.fromkeys(others, ()) | members)
    return members.keys() - used - set(spec.set_aside)


def _has_a_row_each(given: Input) -> bool:
    """Whether an input's columns could be fields: a track of positions is a series."""
    if given.pairs or given.sheet.folder_of or given.summary:
        return False
    if not (given.is_side and given.key):
        return True
    return is_key(given.sheet.frame[given.key])


@dataclass
class _Inference:
    """The fields found so far."""

    spec: Spec
    table: Sheet
    ids: pl.Series
    notes: list[str]
    unused: set[str]
    fields: dict[str, Field] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    logs: dict[str, Guess] = field(default_factory=dict)
    made: dict[str, Made] = field(default_factory=dict)  # the columns that logs were summed up in

    @property
    def _reader(self) -> FieldReader:
        """Made afresh, since an input may add to the spec."""
        return FieldReader(self.spec, self.unused, self.made)

    def add(self, given: Input) -> InputSchema:
        """Add an input: as one part if a kind takes it whole, and other columns as fields."""
        sheet, name, holds = given.sheet, given.part, contents_of(given.sheet)
        if not given.is_side:
            return InputSchema(
                THE_TABLE, columns=self._add_columns(given.names, sheet), holds=holds
            )
        if given.summary and given.guess:
            return self._add_log(given, given.summary, given.guess)
        is_ignored = self._reader.is_ignored(name)
        side = None if is_ignored and name not in given.names.values() else self._side(given)
        guess = side and (given.pairs or given.guess or self._guess_side(given, side))
        parser_class = input_parser(guess.kind) if guess else None
        if side is None or (is_ignored and parser_class):
            self.left_out[name] = "ignored"
            return InputSchema(name, given.key, is_long=True)
        if not (guess and parser_class):
            self._address_columns(given)
            columns = self._add_rows(given.names, side)
            return InputSchema(
                sheet.name, given.key, False, None, columns, holds, given.is_transposed
            )
        parser = parser_class.fit(side)
        self.fields[name] = self._reader.field(name, guess, parser, parser.parse(side))
        rest = {header: own for header, own in given.names.items() if header not in parser.headers}
        if parser.has_many_rows:
            columns = tuple(chain(*(self._add_constant(*each, side) for each in rest.items())))
        else:
            columns = self._add_rows(rest, side) if rest else ()
        part = PartSchema(str(guess.kind), parser.headers, parser)
        is_long, is_transposed = parser.has_many_rows, given.is_transposed
        return InputSchema(
            name, given.key, is_long, part, columns, None, is_transposed, links=given.links
        )

    def _add_log(self, given: Input, summary: Summary, guess: Guess) -> InputSchema:
        """Add the columns that a log was summed up in. Several logs' habits say whose they are."""
        for header, made in summary.made.items():
            name, habit = given.names[header], made.habit
            self.made[name] = made._replace(
                habit=habit.of(given.part) if habit and name != header else habit
            )
        self.logs[given.part], columns = guess, self._add_columns(given.names, given.sheet)
        self.spec = with_weights_shared(self.spec, given.part, [each.name for each in columns])
        return InputSchema(
            given.part, given.key, True, None, columns, summary=summary.parser, links=given.links
        )

    def objects(self, schema: Schema, sheets: tuple[Sheet, ...]) -> Objects:
        """What was found."""
        settings = dict(self.spec.settings)
        for name, found in self.fields.items():
            if settled := self._reader.settled(found):
                settings[name] = {**settings.get(name, {}), **settled}
        spec = replace(self.spec, settings=settings)
        read, weights = without_case_weights(self.fields.values())
        if spec.case_weight and (weights is None or not weights.any()):
            raise InputError(
                f"The case weight {spec.case_weight!r} gives no object a weight. Name a column "
                "with a number above 0 for each object."
            )
        fields = {name: found for name, found in read.items() if name not in spec.set_aside}
        outcomes = {name: read[name] for name in spec.outcomes if name in read}
        advice = survival_notes(outcomes, spec)
        for name, reason in survival_leaks(fields, outcomes, spec).items():
            del fields[name]
            self._leave_out(name, reason)
        notes = *self.notes, *advice, *leak_notes(fields, outcomes, spec)
        objects = Objects(self.ids, fields, outcomes, self.left_out, notes, spec, schema, sheets)
        for name in set(spec.adjust) - read.keys():
            raise InputError(
                f"Cannot adjust for {name!r}. Name a column with a value for each object."
            )
        confounders = {name: read[name] for name in spec.adjust}
        if spec.example_column:
            objects = replace(objects, examples=_examples_in(spec.example_column, read))
        return replace(objects, logs=self.logs, case_weights=weights, confounders=confounders)

    def _leave_out(self, name: str, reason: str) -> None:
        self.left_out[name] = reason
        self.notes.append(LeftOut.of(name, reason))

    def _add_columns(self, names: Mapping[str, str], sheet: Sheet) -> tuple[ColumnSchema, ...]:
        """Add a field for each of some columns of a sheet whose rows are the objects."""
        pairs, added = list(names.items()), []

        def read(some: slice) -> list[Read]:
            return [self._reader.read_column(sheet, header, name) for header, name in pairs[some]]

        pieces = run_each(read, blocks(len(pairs), CELL_WORK * sheet.frame.height))
        for name, (found, schema, notes) in zip(names.values(), chain(*pieces), strict=True):
            if reason := self._reader.why_unwanted(name):
                self.left_out[name] = reason
            elif isinstance(found, Field) and schema:
                self.fields[name] = found
                self.notes += notes
                added.append(schema)
            else:
                self._leave_out(name, str(found))
        return tuple(added)

    def _side(self, given: Input) -> Side:
        """An input with the columns that no option has claimed."""
        # ``use`` picks among the columns of a wide input, if it speaks of any. Others stay whole.
        is_picked = self.unused and not self.unused.issuperset(given.names.values())
        passed = self.unused if is_picked and _has_a_row_each(given) else ()
        claimed = {
            name
            for header, name in given.names.items()
            if self._reader.is_named(name)
            or self._reader.is_ignored(name)
            or is_counter(header)
            or name in passed
        }
        claimed -= {given.part} - set(self.spec.set_aside)
        side = given.beside(self.table, self.ids, self.spec, self.notes, claimed)
        joining.note_strangers(side, self.table)
        return side

    def _guess_side(self, given: Input, side: Side) -> Guess | None:
        """The kind of a side input as a whole, or None if it is a second table."""
        columns = side.columns.values()
        if side.sheet.folder_of or not columns or any(column.is_nested for column in columns):
            return None
        if kind := self.spec.kinds.get(given.part):
            return Guess(kind, GIVEN)
        has_fields = any(name in self.spec.kinds for name in given.names.values())
        if has_fields and not has_repeats(side.owners, len(self.ids)):
            return None
        return guess_input(side, is_pairwise=False)

    def _address_columns(self, given: Input) -> None:
        """An option that names a second table is meant for its column, if it has just one."""
        spec, names = self.spec, list(given.names.values())
        is_addressed = given.part in (*spec.kinds, *spec.weights, *spec.settings, *spec.set_aside)
        if is_addressed and given.part not in names:
            if len(names) != 1:
                raise InputError(
                    f"{given.sheet.origin} adds columns to the table, so {given.part!r} is not a "
                    f"part. Name one of its columns instead: {', '.join(names[:8])}."
                )
            self.spec = rename(spec, lambda name: names[0] if name == given.part else name)

    def _add_rows(self, names: Mapping[str, str], side: Side) -> tuple[ColumnSchema, ...]:
        """Add some columns of an input that has a row for each object, or none."""
        rows = find_rows(side.sheet, side.owners, self.ids)
        return self._add_columns(names, joining.align(side.sheet, rows))

    def _add_constant(self, header: str, name: str, side: Side) -> tuple[ColumnSchema, ...]:
        """Add a column of a long input that holds no readings but one entry for each object."""
        column = side.column(side.sheet.frame.get_column(header)).quietly()
        gaps, owners = column.spells(column.gaps), side.owners
        if header in side.rising:
            rows = joining.lowest_rows(column, gaps, owners, len(self.ids))
            added = self._add_columns({header: name}, joining.align(side.sheet, rows))
            self.notes += [f"{column.title} rises with time. Each id's lowest is used."] * len(
                added
            )
            return tuple(structs.replace(each, is_rising=True) for each in added)
        most = 0 if name in self.spec.set_aside else _MOST_CHANGING
        if header not in side.set_aside and joining.share_changing(column, gaps, owners) <= most:
            rows = joining.usual_rows(column, gaps, owners, len(self.ids))
            added = self._add_columns({header: name}, joining.align(side.sheet, rows))
            self.notes += column.notes if added else []
            return added
        if reason := self._reader.why_unwanted(name):
            self.left_out[name] = reason
        elif self._reader.is_named(name):
            raise joining.changes_within_ids(header, side.sheet)
        else:
            changes = "it holds no readings, and changes between an id's rows"
            why = "it numbers the rows" if is_counter(header) else changes
            self._leave_out(name, side.set_aside.get(header, why))
        return ()


def _examples_in(name: str, fields: Mapping[str, Field]) -> Labels:
    labels = fields[name].values if name in fields else None
    if not (isinstance(labels, Labels) and labels.present.any()):
        raise InputError(
            f"{name!r} holds no examples. Name a column in which a few objects have the name of "
            "their group, and the others nothing."
        )
    return labels
