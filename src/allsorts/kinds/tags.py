"""Lists of tags, such as ``red, wool``."""

from collections import Counter
from typing import Annotated, Any, ClassVar, Self

import msgspec
import polars as pl

from allsorts.core.grouping import Grouping
from allsorts.core.values import Texts
from allsorts.core.wording import clipped
from allsorts.kinds.description import Description
from allsorts.kinds.keywords import markers_of
from allsorts.kinds.terms import BagOfTerms
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import GAPS, Column
from allsorts.parsing.detection import MOST, count_words, holds_numbers, is_closed


class TagParser(ColumnParser, tag="tags"):
    """Reads sorted lists of distinct tags in lower case."""

    accepts: ClassVar = {"separator": Annotated[str, msgspec.Meta(min_length=1)]}

    separator: str
    gaps: tuple[str, ...] = GAPS  # NA is one only when it stands alone

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn the separator."""
        return cls(column.settings.get("separator") or _separator(column), column.gaps)

    def settings(self) -> dict[str, Any]:
        """The separator."""
        return {"separator": self.separator}

    def parse(self, column: Column) -> Texts:
        """The lists."""
        if _holds_lists(column):
            lists = column.cells.cast(pl.List(pl.String))
        else:
            bare = column.strings.str.replace(r"^\s*[\[{](.*)[\]}]\s*$", "$1")
            lists = bare.str.split(self.separator)
        typed = lists.explode().unique()
        tidy = typed.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
        lists = lists.list.eval(pl.element().replace(typed, tidy.str.strip_chars(" '\"")))
        lists = lists.list.filter(~pl.element().is_in([gap for gap in self.gaps if gap != "na"]))
        tags = pl.first().list.unique().list.sort()
        present = (tags.list.len() > 0) & ~tags.list.join("").is_in(list(self.gaps))
        values = Texts(lists.to_frame().select(pl.when(present).then(tags)).to_series())
        column.note_gaps(~values.present)
        return values


def _holds_lists(column: Column) -> bool:
    dtype = column.cells.dtype
    return isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested()


def _separator(column: Column) -> str:
    """The mark that most cells hold. A comma counts for less, since it also stands in items."""
    counts = {mark: sum(n for c, n in column.sample.items() if mark in c) for mark in ",;|"}
    return max(counts, key=lambda mark: counts[mark] / 2 if mark == "," else counts[mark])


class Tags(BagOfTerms):
    """Tags as a bag of terms: sharing a rare tag counts for more than sharing a common one."""

    column_parser = TagParser
    why_unusable = "they have no tag that other objects have"

    @classmethod
    def declared(cls, column: Column) -> str | None:
        """A separator among the settings, or cells that are lists of anything but numbers."""
        if "separator" in column.settings:
            return "its separator was given"
        return "lists of labels" if _holds_lists(column) and not column.holds_vectors else None

    @classmethod
    def detect(cls, column: Column) -> str | None:
        """Lists of items that recur in many combinations, and not phrases or "Paris, France"."""
        if holds_numbers(column):
            return None
        separator = _separator(column)
        reason = f"lists separated by {separator!r}"
        lists = [[t.strip(" []'\"") for t in c.lower().split(separator)] for c in column.sample]
        if sum(len(items) > 1 for items in lists) < 0.15 * len(lists):
            return None
        if {"tags", "keywords", "genres"} & set(column.header_words):
            return reason
        tags = Counter(tag for items in lists for tag in items)
        combines = len(lists) >= len(tags)
        if not combines and is_closed(column.sample):
            return None
        length = sum(count_words(tag) * count for tag, count in tags.items()) / tags.total()
        firsts, rest = {items[0] for items in lists}, {tag for items in lists for tag in items[1:]}
        moves = len(firsts & rest) >= 0.15 * min(len(firsts), len(rest))
        are_items = length <= 2.5 or (combines and is_closed(tags))
        return reason if are_items and len(tags) <= MOST * tags.total() and moves else None

    def split(self, values: pl.Series) -> pl.DataFrame:
        """Each object's tags, whatever their letter case."""
        tags = super().split(values)
        return tags.with_columns(pl.col("term").str.normalize("NFKC").str.to_lowercase())

    def describe(self, name: str, values: Texts, grouping: Grouping) -> Description:
        """The tags that mark each cluster."""
        tags = self.split(values.values).with_columns(key="term")
        return Description(markers=markers_of(name, tags, values.present, grouping))

    @classmethod
    def texts(cls, values: Texts, most: int) -> list[str]:
        """The first tags of each object."""
        return [clipped(text or "", most) for text in values.values.list.join(", ")]
