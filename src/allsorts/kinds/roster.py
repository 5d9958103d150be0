"""Finding the fitted objects again among new ids, for a model that holds no ids."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError
from allsorts.core.values import Links


@dataclass(frozen=True)
class Roster:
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
