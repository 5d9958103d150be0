"""A column that says what sort of line each is, and so whether and how its amount counts."""

import re

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.stored import Stored
from allsorts.core.wording import listed
from allsorts.kinds.events.lines import LogSample
from allsorts.parsing.columns import Column

_MOST_SORTS = 30
_BOUGHT = re.compile(r"purchased?|buy|sale|charge|payment|transaction|order(.placed|.completed)?")
_BROWSED = re.compile(r"view|click|cart|search")
_GIVEN_BACK = re.compile(r"refund|return|credit.note|chargeback")
_DIRECTIONS = ("credit", "debit"), ("cr", "dr"), ("deposit", "withdrawal"), ("haben", "soll")
_MEANS_OF_PAYMENT = {"card", "payment", "method", "funding"}  # which are credit or debit too


class LineSorts(Stored):
    """The entries, in lower case, whose lines have an amount, and those with one below 0."""

    header: str
    counted: tuple[str, ...]  # all, if it is empty
    negative: tuple[str, ...]

    @property
    def has_browsing(self) -> bool:
        """Whether some lines show a price that was not paid."""
        return bool(self.counted)

    @property
    def reason(self) -> str:
        """What it does to the amounts."""
        parts = {"only": self.counted, "as below 0": self.negative}
        said = (f"{how} where {self.header!r} is {listed(e)}" for how, e in parts.items() if e)
        return ", ".join(said)

    def read(self, column: Column) -> Floats:
        """A factor for each line's amount."""
        entries, places = column.distinct
        entries = entries.str.to_lowercase()
        is_counted = entries.is_in(self.counted).to_numpy() | (not self.counted)
        factors = np.where(is_counted, 1, np.nan)
        return np.where(entries.is_in(self.negative).to_numpy(), -factors, factors)[places]


def find_sorts(lines: LogSample, *, has_signs: bool, is_priced: bool) -> LineSorts | None:
    """The column that sets purchases apart from views or refunds, or credits from debits."""
    for header, column in lines.columns.items():
        if column.is_nested or len(column.sample) > _MOST_SORTS:
            continue
        entries = sorted(set(column.distinct[0].str.to_lowercase()) - {""})
        bought, back = (tuple(filter(each.fullmatch, entries)) for each in (_BOUGHT, _GIVEN_BACK))
        counted = (*bought, *back) if is_priced and any(map(_BROWSED.search, entries)) else ()
        negative = () if has_signs else back
        if bought and (counted or negative):
            return LineSorts(header, counted, negative)
        is_means = _MEANS_OF_PAYMENT.intersection(column.header_words)
        if tuple(entries) in _DIRECTIONS and not (has_signs or is_means):
            return LineSorts(header, (), (entries[1],))
    return None
