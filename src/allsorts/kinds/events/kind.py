"""The kind ``events``. A log's numbers and notes become ordinary fields, and its codes a mix."""

from collections import Counter
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
import polars as pl
from scipy import sparse

from allsorts.core.arrays import Floats, Ints
from allsorts.core.disclosure import ADDRESS, LEAST_GROUP
from allsorts.core.errors import InputError
from allsorts.core.grouping import Grouping
from allsorts.core.values import Numbers, Texts
from allsorts.core.wording import clipped
from allsorts.kernels.linalg import leading_directions
from allsorts.kinds.description import SHARE, Description, Measure
from allsorts.kinds.events.recipe import LogParser
from allsorts.kinds.keywords import markers_of
from allsorts.kinds.terms import BagOfTerms, topics_of
from allsorts.parsing.base import ColumnParser, Side
from allsorts.parsing.columns import Column
from allsorts.parsing.long import is_log

_TESTED = 2000  # objects
_DEALT_EVENTS, _MOST_DEALS = 50_000, 10  # a small log is dealt out several times, as it varies more
_STRONGER = 1.1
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
        is_enum = isinstance(cells.dtype, pl.List) and isinstance(cells.dtype.inner, pl.Enum)
        return Texts(cells if is_enum else cells.cast(pl.List(pl.String)))


class Events(BagOfTerms):
    """The mix of an object's codes, whatever their number. Sharing a rare code counts for more."""

    column_parser = MixParser
    input_parser: ClassVar = LogParser
    why_unusable = "they have no code that other objects have"

    @classmethod
    def detect_input(cls, side: Side) -> str | None:
        """Any input with many rows for each object, since the other kinds were asked first."""
        is_long = side.key and len(side.owners) and is_log(side.sheet, side.key)
        return "many rows for each id that are neither readings nor states" if is_long else None

    @staticmethod
    def rarities(n_users: Ints, n_objects: int) -> Floats:
        """With one added, since objects that all have a code still differ in its share."""
        return 1 + np.log(n_objects / n_users)

    @staticmethod
    def damped(counts: Floats) -> Floats:
        """Roots, by which the distance is Hellinger's between the shares."""
        return np.sqrt(counts)

    def with_topics(self, occurrences: pl.DataFrame, n_objects: int, most: int) -> Self:
        """Keep the directions that are stronger than if the events were dealt out at random.

        That is Horn's parallel analysis. Along the others, objects with few events fall into lumps
        by which codes they happen to have.
        """
        rows, step = self._weighted(occurrences, n_objects), 1 + n_objects // _TESTED
        events, rng = occurrences.filter(pl.col("row") % step == 0), np.random.default_rng(0)

        def strengths(bags: sparse.csr_array) -> Floats:
            squares = leading_directions(bags[::step], most, n_steps=2)[1]
            return np.pad(squares, (0, most - len(squares)))[1:]  # the first is the mean

        def dealt() -> Floats:
            codes = events["term"].gather(rng.permutation(events.height))
            return strengths(self._weighted(events.with_columns(codes), n_objects))

        n_deals = int(np.clip(_DEALT_EVENTS // max(events.height, 1), 1, _MOST_DEALS))
        by_chance = np.max([dealt() for _ in range(n_deals)], axis=0)
        n_real = int(np.cumprod(strengths(rows) > _STRONGER * by_chance).sum())
        topics = topics_of(rows, most)[:, : 1 + n_real if n_real else most]
        return replace(self, topics=topics, has_topics=n_real > 0)

    @property
    def object_work(self) -> float:
        """Its codes are numbers already."""
        return 500

    @property
    def is_lumpy(self) -> bool:  # type: ignore[override]
        """Lumps that chance would make too must not decide the clusters."""
        return not self.has_topics

    def describe(self, name: str, values: Texts, grouping: Grouping) -> Description:
        """The shares of the common codes, and the codes that mark each cluster."""
        events = self.split(values.values).cast({"term": pl.String})
        markers = markers_of(name, events.with_columns(key="term"), values.present, grouping)
        sizes = values.values.list.len().cast(pl.Float64).to_numpy()
        uses = events.group_by("row", "term").len()
        uses = uses.with_columns(share=uses["len"] / sizes[uses["row"].to_numpy()])
        usual = uses.group_by("term").agg(pl.sum("share") / values.present.sum(), users=pl.len())
        usual = usual.filter(pl.col("share") >= _LEAST_SHARE, pl.col("users") >= LEAST_GROUP)
        measures, is_named = [], np.zeros(grouping.count, bool)
        for code in usual.sort("share", "term", descending=True)["term"].head(_MOST_SHARES):
            own, shares = uses.filter(term=code), np.where(values.present, 0.0, np.nan)
            shares[own["row"].to_numpy()] = own["share"].to_numpy()
            if not ADDRESS.search(code):
                inside, outside = grouping.means(shares)
                is_most = bool((inside[inside > outside] > 0.5).all())
                is_named |= is_most & (inside > outside)
                measures.append(_share_of(name, code, shares, is_most))
        return Description(measures, [each for each in markers if not is_named[each.place]])

    @classmethod
    def texts(cls, values: Texts, most: int) -> list[str]:
        """Each object's commonest codes, with their counts."""
        counts = (Counter(codes or ()).most_common(most) for codes in values.values.to_list())
        return [clipped(", ".join(f"{c} ({n})" for c, n in own), most) for own in counts]


def _share_of(name: str, code: str, shares: Floats, is_most: bool) -> Measure:
    """A code's share of each object's events. It may be most of them wherever it is high."""
    word = "mostly" if is_most else "more"
    said = clipped(code, 30).replace("{", "{{").replace("}", "}}")
    said = said if sum(map(str.isalpha, code)) > 2 else f"{{}} {said}"
    label = f"share of {clipped(code, 30)} in {name}"
    return Measure(
        name, label, Numbers(shares), f"{SHARE}{code}", (f"less {said}", f"{word} {said}")
    )
