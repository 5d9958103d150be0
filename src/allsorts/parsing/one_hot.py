"""A category that was spread over yes/no columns, one for each level."""

import numpy as np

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
