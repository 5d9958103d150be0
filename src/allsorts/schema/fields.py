"""Making one column a field: its kind, its parser and its values, or why it is left out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from allsorts.core.errors import InputError
from allsorts.core.names import find_name
from allsorts.core.settings import keywords_of
from allsorts.core.sheet import SUBFOLDER, Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Labels, Numbers, Texts, Values
from allsorts.kinds import KINDS, reader_of
from allsorts.kinds.detecting import Guess, guess_column, guess_confounder
from allsorts.parsing.base import Parser
from allsorts.parsing.case_weights import CaseWeightParser
from allsorts.parsing.columns import Column
from allsorts.parsing.gaps import spelled
from allsorts.parsing.summaries import Made
from allsorts.schema.declaration import ColumnSchema
from allsorts.schema.inputs import GIVEN
from allsorts.schema.naming import READING_SETTINGS
from allsorts.schema.objects import UNUSED, Field

# The field or why there is none, how to read it again, and notes.
Read: TypeAlias = tuple[Field | str, ColumnSchema | None, list[str]]


@dataclass(frozen=True)
class FieldReader:
    """What the options say of each column."""

    spec: Spec
    unused: Collection[str]  # the columns that the option ``use`` does not ask for
    made: Mapping[str, Made]  # those that logs were summed up in

    def read_column(self, sheet: Sheet, header: str, name: str) -> Read:
        """A column's field, or why it has none. Columns are read side by side: nothing changes."""
        if reason := self.why_unwanted(name):
            return reason, None, []
        is_renamed = name != header and name not in self.spec.outcomes
        if sheet.folder_of and header == SUBFOLDER and is_renamed:
            return f"another column is the outcome {header!r}", None, []
        cells, given = sheet.frame.get_column(header), self.spec.kinds.get(name)
        column = Column(cells, sheet, self.spec, [], dict(self.spec.settings.get(name, {})))
        if name == self.spec.case_weight:
            weigher = CaseWeightParser.fit(column)
            weights = Field(name, "number", GIVEN, weigher.parse(column), weigher)
            return weights, ColumnSchema(name, weights.kind, (header,), weigher), column.notes
        if name == self.spec.example_column:
            given, column.settings["spelling"] = "category", "plain"  # a blank is no answer
        is_outcome, is_listed = name in self.spec.outcomes, bool(find_name(name, self.spec.use))
        if made := self.made.get(name):
            guess = Guess(made.kind if column.is_nested or not given else given, made.reason)
            column.settings["missing"] = []  # 99 orders are no code for a gap
        elif given:
            guess = Guess(given, GIVEN)
        else:
            guess = guess_column(column, is_outcome=is_outcome, is_asked_for=is_listed)
        if name in self.spec.adjust and not given:
            guess = guess_confounder(column)
        if guess.kind is None:
            return guess.reason, None, []
        if (parser_class := reader_of(guess.kind).column_parser) is None:
            raise InputError(
                f"{column.title} cannot be of the kind {guess.kind!r}. Give it a file of its own."
            )
        values = (parser := parser_class.fit(column)).parse(column)
        if not self.is_named(name) and (flaw := _flaw(values)):
            return flaw, None, []
        headers = tuple(cells.struct.fields) if cells.dtype == pl.Struct else (header,)
        schema = ColumnSchema(name, guess.kind, headers, parser)
        found = replace(self.field(name, guess, parser, values), label=sheet.labels.get(header))
        return found, schema, column.notes

    def field(self, name: str, guess: Guess, parser: Parser, values: Values) -> Field:
        """A field, with those of its settings that are for its kind."""
        kind, given = str(guess.kind), self.spec.settings.get(name, {})
        for_parsers = READING_SETTINGS.keys() - keywords_of(KINDS[kind].fit).keys()
        settings = {key: value for key, value in given.items() if key not in for_parsers}
        habit = self.made[name].habit if name in self.made else None
        return Field(name, kind, guess.reason, values, parser, settings, habit)

    def settled(self, found: Field) -> dict[str, Any]:
        """What a field's parser learned that no option had told it."""
        told = [key for key in ("decimal", "date_order") if getattr(self.spec, key)]
        settled = {key: value for key, value in found.parser.settings().items() if key not in told}
        declared = set(map(spelled, self.spec.missing))
        codes = [code for code in settled.pop("missing", ()) if spelled(code) not in declared]
        if codes and "missing" not in self.spec.settings.get(found.name, {}):
            settled["missing"] = codes
        return settled

    def is_named(self, name: str) -> bool:
        """Whether an option gives a column its kind, or another job."""
        return name in self.spec.kinds or name in self.spec.set_aside

    def is_ignored(self, name: str) -> bool:
        """Whether a column is ignored, and has no other job."""
        return name in self.spec.ignore and name not in self.spec.set_aside

    def why_unwanted(self, name: str) -> str | None:
        """Which option leaves a column out, if any does."""
        if self.is_ignored(name):
            return "ignored"
        return UNUSED if name in self.unused else None


def _flaw(values: Values) -> str | None:
    """Why a column cannot tell objects apart, if it cannot."""
    if isinstance(values, Numbers) and (np.diff(values.values[:99]) > 0).any():
        return None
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
