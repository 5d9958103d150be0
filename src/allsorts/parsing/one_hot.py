"""A category that was spread over yes/no columns, one for each level."""

from collections.abc import Sequence

import numpy as np

from allsorts.core.sql import Steps, case, total
from allsorts.core.values import Labels
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import Column
from allsorts.parsing.labels import LabelParser

MARKED, UNMARKED = "yes", "no"


class OneHotParser(ColumnParser, tag="one-hot"):
    """Reads a struct of yes/no columns as the one that is marked."""

    members: tuple[LabelParser, ...]
    levels: tuple[str, ...]  # one for each column, and the last for rows with no mark

    def parse(self, column: Column) -> Labels:
        """The labels."""
        pairs = zip(self.members, column.cells.struct.unnest(), strict=True)
        return self.joined([member.parse(column.holding(cells)) for member, cells in pairs])

    def label_sql(self, steps: Steps, cells: Sequence[str], levels: Sequence[str]) -> str:
        """As `joined`."""
        pairs = zip(self.members, cells, strict=True)
        marks = [member.label_sql(steps, [cell], [UNMARKED, MARKED]) for member, cell in pairs]
        is_single = f"{total(f'COALESCE({mark}, 0)' for mark in marks)} = 1"
        tests = [*(f"{mark} = 1" for mark in marks), f"{total(marks)} = 0"]
        known = zip(tests, self.levels, strict=True)
        found = case((test, levels.index(level)) for test, level in known if level in levels)
        return steps.let(case([(f"{is_single} OR {tests[-1]}", found)]))

    def joined(self, answers: list[Labels]) -> Labels:
        """Each row's level. It is a gap where several columns are marked, or none for sure."""
        pairs = list(zip(self.members, answers, strict=True))
        marked, unmarked = (
            np.array([says(*pair, word) for pair in pairs]) for word in (MARKED, UNMARKED)
        )
        cases = np.vstack([marked, unmarked.all(axis=0)])
        return Labels(np.where(cases.sum(axis=0) == 1, cases.argmax(axis=0), -1), self.levels)


def says(parser: LabelParser, labels: Labels, word: str) -> np.ndarray:
    """Which objects have a word, in whatever way their column spells it."""
    is_word = [parser.key(level) == parser.key(word) for level in labels.levels]
    return np.array([*is_word, False])[labels.codes]
