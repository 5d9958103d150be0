"""The first stage of a model: which cells become which fields, and by which parsers."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Self, TypeAlias, Union

from msgspec.structs import replace

from allsorts.core.stored import Stored
from allsorts.kinds import BUILT_IN
from allsorts.parsing.base import ColumnParser, InputParser
from allsorts.parsing.one_hot import OneHotParser
from allsorts.parsing.summaries import SummaryParser

if TYPE_CHECKING:
    AnyColumnParser: TypeAlias = ColumnParser
    AnyInputParser: TypeAlias = InputParser
    AnySummaryParser: TypeAlias = SummaryParser
else:  # a model file may hold the parsers of the built-in kinds, and no others
    AnyColumnParser = Union[
        OneHotParser, *(k.column_parser for k in BUILT_IN.values() if k.column_parser)
    ]
    _OF_INPUTS = [kind.input_parser for kind in BUILT_IN.values() if kind.input_parser]
    AnyInputParser = Union[*(p for p in _OF_INPUTS if not issubclass(p, SummaryParser))]
    AnySummaryParser = Union[*(p for p in _OF_INPUTS if issubclass(p, SummaryParser))]

THE_TABLE = "the table"  # a model keeps the name of a file only if a part has it


class ColumnSchema(Stored):
    """A field that is one column, or several that make one value."""

    name: str
    kind: str
    headers: tuple[str, ...]
    parser: AnyColumnParser
    is_rising: bool = False  # with the time of a long input, so that an object's lowest is read


class PartSchema(Stored):
    """A field that is an input as a whole. It has the input's name."""

    kind: str
    headers: tuple[str, ...]
    parser: AnyInputParser


class Link(Stored):
    """How a further file joins a long input, by a key other than the id."""

    name: str
    on: str  # the key's header in the long input
    key: str  # and in the file
    columns: dict[str, str]  # the file's headers, by those that they get
    has_many_rows: bool  # for each of the long input's, as an order has lines


class InputSchema(Stored):
    """What one input gives: a part as a whole, some columns, or both."""

    name: str
    key: str | None = None  # the header by which it joins the table
    is_long: bool | None = False  # has many rows for each object. Format 1 did not always say
    part: PartSchema | None = None
    columns: tuple[ColumnSchema, ...] = ()
    holds: str | None = None  # what a folder or an array holds, since it has no headers
    is_transposed: bool = False  # whether it came with a column for each object
    summary: AnySummaryParser | None = None  # makes its columns, if it is a log
    links: tuple[Link, ...] = ()

    def only(self, names: Collection[str]) -> Self:
        """The schema of some of the fields. It names no other column."""
        columns = tuple(column for column in self.columns if column.name in names)
        kept = replace(self, part=self.part if self.name in names else None, columns=columns)
        summary = self.summary and self.summary.only(kept.headers)
        read = {*(() if summary else kept.headers), *(link.on for link in self.links)}
        read.update(*(reader.headers for reader in (summary, kept.part) if reader))
        links = (
            replace(link, columns={name: h for name, h in link.columns.items() if name in read})
            for link in self.links
        )
        return replace(kept, summary=summary, links=tuple(links))

    @property
    def headers(self) -> list[str]:
        """Those of its columns."""
        return [header for column in self.columns for header in column.headers]


class Schema(Stored):
    """How inputs are read."""

    id: str | None
    inputs: tuple[InputSchema, ...]  # the table first
    sheet: str | None = None
    encoding: str | None = None

    @property
    def kinds(self) -> dict[str, str]:
        """The kind of each field."""
        parts = {each.name: each.part.kind for each in self.inputs if each.part}
        return parts | {column.name: column.kind for each in self.inputs for column in each.columns}

    def only(self, names: Collection[str]) -> Self:
        """The schema of some of the fields. It names no other column or input."""
        table, *sides = (each.only(names) for each in self.inputs)
        table = table if table.part else replace(table, name=THE_TABLE)
        return replace(self, inputs=(table, *(s for s in sides if s.part or s.columns)))
