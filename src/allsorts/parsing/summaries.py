"""Inputs with many rows for each object that are summed up as a table with one."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Self

import polars as pl

from allsorts.parsing.base import InputParser, Side


class Habit(NamedTuple):
    """What an analyst calls the objects that are low, middling and high in a measure."""

    rank: int  # its place in a name that lists several
    low: str
    middle: str
    high: str

    def of(self, log: str) -> "Habit":
        """The same words, which also name one of several logs."""
        return Habit(self.rank, *(f"{word} ({log})" for word in self[1:]))


class Made(NamedTuple):
    """A column of a summary, whose kind is known already. With no kind, it is left out."""

    kind: str | None
    reason: str
    habit: Habit | None = None


class Summary(NamedTuple):
    """What was learned of an input."""

    parser: "SummaryParser"
    reason: str  # what its columns were taken for
    made: dict[str, Made]  # by header. The summary's other columns are copies of the input's


class SummaryParser(InputParser):
    """Makes columns of a long input, which are then read as any others are."""

    has_many_rows = True

    @classmethod
    def learn(cls, side: Side, kinds: Mapping[str, str], apart: Collection[str]) -> Summary:
        """Settle what each column is for. Some have ``kinds``, and some are kept ``apart``."""
        raise NotImplementedError

    def summarise(self, side: Side) -> pl.DataFrame:
        """A row for each object, whatever the other objects are."""
        raise NotImplementedError

    def only(self, headers: Collection[str]) -> Self:
        """The parser that reads no more than these columns of the summary need."""
        raise NotImplementedError
