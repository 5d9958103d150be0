"""The kind ``events``. A log's numbers and notes become ordinary fields, and its codes a mix."""

from collections import Counter
from typing import ClassVar

import numpy as np
import polars as pl
from scipy import sparse

from allsorts.core.arrays import Floats, Ints
from allsorts.core.disclosure import ADDRESS, LEAST_GROUP
from allsorts.core.errors import InputError
from allsorts.core.grouping import Grouping
from allsorts.core.values import Numbers, Texts
from allsorts.core.wording import clipped
from allsorts.kinds.description import Description, Measure
from allsorts.kinds.events.recipe import LogParser
from allsorts.kinds.keywords import markers_of
from allsorts.kinds.terms import TESTED, BagOfTerms, has_stronger_topics
from allsorts.parsing.base import ColumnParser, Side
from allsorts.parsing.columns import Column
from allsorts.parsing.long import is_log

_MOST_SHARES = 12  # the commonest codes, whose shares are described
_LEAST_SHARE = 0.03  # of an object's lines, on average


class MixParser(ColumnParser, tag="mix"):
    """Reads each object's list of codes, in which a code stands once for every event."""

    def parse(self, column: Column) -> Texts:
        """The lists."""
        cells = column.cells
        if cells.null_count() < len(cells) and not isinstance(cells.dtype, pl.List):
            raise InputError(
                f"{column.title} has one entry for each object, so it holds no events. Give that "
                "kind to a file with many rows for each id, or to one of its columns."
            )
        return Texts(cells.cast(pl.List(pl.String)))


class Events(BagOfTerms):
    """The mix of an object's codes, whatever their number. Sharing a rare code counts for more."""

    column_parser = MixParser
    input_parser: ClassVar = LogParser
    why_unusable = "they have no code that other objects have"
    is_lumpy = False

    @classmethod
    def detect_input(cls, side: Side) -> str | None:
        """Any input with many rows for each object, since the other kinds were asked first."""
        is_long = side.key and len(side.owners) and is_log(side.sheet, side.key)
        return "many rows for each id that are neither readings nor states" if is_long else None

    def split(self, values: pl.Series) -> pl.DataFrame:
        """The code of each event."""
        return values.alias("term").to_frame().with_row_index("row").explode("term").drop_nulls()

    @staticmethod
    def rarities(n_users: Ints, n_objects: int) -> Floats:
        """With one added, since objects that all have a code still differ in its share."""
        return 1 + np.log(n_objects / n_users)

    @staticmethod
    def damped(counts: Floats) -> Floats:
        """Roots, by which the distance is Hellinger's between the shares."""
        return np.sqrt(counts)

    def has_structure(self, rows: sparse.csr_array, occurrences: pl.DataFrame) -> bool:
        """Whether objects differ in their mix more than if the events were dealt out at random."""
        step = 1 + rows.shape[0] // TESTED
        events = occurrences.filter(pl.col("row") % step == 0)
        dealt = events["term"].gather(np.random.default_rng(0).permutation(events.height))
        shuffled = self._weighted(events.with_columns(dealt), rows.shape[0])
        return has_stronger_topics(rows[::step], shuffled[::step])

    def describe(self, name: str, values: Texts, grouping: Grouping) -> Description:
        """The shares of the common codes, and the codes that mark each cluster."""
        events = self.split(values.values)
        markers = markers_of(name, events.with_columns(key="term"), values.present, grouping)
        sizes = values.values.list.len().cast(pl.Float64).to_numpy()
        uses = events.group_by("row", "term").len()
        uses = uses.with_columns(share=uses["len"] / sizes[uses["row"].to_numpy()])
        usual = uses.group_by("term").agg(pl.sum("share") / values.present.sum(), users=pl.len())
        usual = usual.filter(pl.col("share") >= _LEAST_SHARE, pl.col("users") >= LEAST_GROUP)
        measures = []
        for code in usual.sort("share", "term", descending=True)["term"].head(_MOST_SHARES):
            own, shares = uses.filter(term=code), np.where(values.present, 0.0, np.nan)
            shares[own["row"].to_numpy()] = own["share"].to_numpy()
            if not ADDRESS.search(code):
                measures.append(_share_of(name, code, shares, grouping))
        return Description(measures, markers)

    @classmethod
    def texts(cls, values: Texts, most: int) -> list[str]:
        """Each object's commonest codes, with their counts."""
        counts = (Counter(codes or ()).most_common(most) for codes in values.values.to_list())
        return [clipped(", ".join(f"{c} ({n})" for c, n in own), most) for own in counts]


def _share_of(name: str, code: str, shares: Floats, grouping: Grouping) -> Measure:
    """A code's share of each object's events. "Mostly" is said only where it is true."""
    inside, outside = grouping.means(shares)
    word = "mostly" if (inside[inside > outside] > 0.5).all() else "more"
    said = clipped(code, 30).replace("{", "{{").replace("}", "}}")
    said = said if sum(map(str.isalpha, code)) > 2 else f"{{}} {said}"
    label = f"share of {clipped(code, 30)} in {name}"
    return Measure(
        name, label, Numbers(shares), f"share of {code}", (f"less {said}", f"{word} {said}")
    )
