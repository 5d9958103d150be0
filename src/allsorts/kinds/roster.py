"""What graphs and matrices share: reading pairs, and finding fitted objects without their ids."""

import hashlib
from typing import Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError
from allsorts.core.stored import Stored
from allsorts.core.values import Links
from allsorts.parsing.base import InputParser, Side
from allsorts.parsing.numbers import NumberParser


class PairParser(InputParser):
    """Reads an input about pairs of objects. Its headers may be ids, so it keeps none."""

    is_pairwise = True

    numbers: NumberParser

    def links(self, side: Side) -> Links:
        """The number for each pair."""
        raise NotImplementedError

    def parse(self, side: Side) -> Links:
        """The links, unless they are about other objects altogether."""
        links = self.links(side)
        if not links.present.any() and len(side.ids) > 1:
            raise InputError(
                f"{side.sheet.origin} shares no id with the table: it has {links.ids[0]!r} where "
                f"the table has {side.ids[0]!r}. Write the ids alike, or name another with --id."
            )
        return links

    def absent(self, count: int) -> Links:
        """No links."""
        return Links.of(None, pl.Series(dtype=pl.String), *np.full((2, count), -1))


class Roster(Stored, eq=True):
    """One digest of all the ids together. It recognises the whole set, and no single id."""

    count: int
    digest: str

    @classmethod
    def of(cls, ids: pl.Series) -> Self:
        """The roster of some ids, in any order."""
        return cls(len(ids), hashlib.sha256(ids.sort().str.join("\0").item().encode()).hexdigest())

    def columns_in(self, links: Links, way_out: str) -> Ints:
        """The columns of the fitted objects, in the order of their ids.

        They are the first so many columns, or else those that are not in the new table.
        """
        if self not in links.memo:
            first = np.arange(min(self.count, len(links.ids)))
            for columns in (first, np.flatnonzero(~links.is_in_table)):
                if self.of(ids := links.ids.gather(columns)) == self:
                    links.memo[self] = columns[ids.arg_sort().to_numpy()]
                    break
            else:
                raise InputError(
                    f"A model holds no ids, so it recognises the {self.count:,} objects that it "
                    f"was fitted on only all together, and they are not all here. {way_out}"
                )
        return links.memo[self]
