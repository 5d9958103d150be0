"""Free text in any language."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import polars as pl

from allsorts.core.arrays import Floats
from allsorts.core.grouping import Grouping
from allsorts.core.settings import Dimensions
from allsorts.core.values import Texts
from allsorts.core.wording import clipped
from allsorts.kinds import boilerplate
from allsorts.kinds.base import Kind
from allsorts.kinds.description import Description
from allsorts.kinds.encoders.encoded import Encoded
from allsorts.kinds.encoders.networks import TextNetwork
from allsorts.kinds.keywords import markers_of
from allsorts.kinds.terms import DIMENSIONS, BagOfTerms
from allsorts.kinds.tokeniser import TOKENISER, Tokeniser
from allsorts.parsing import detection
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import GAPS, Column, is_gap

_PROSE_WORDS = {"text", "description", "comment", "comments", "note", "notes", "review", "title"}
_LONGEST_DESCRIBED = 5000  # characters of a text


class TextParser(ColumnParser, tag="texts"):
    """Reads free text."""

    gaps: tuple[str, ...] = GAPS

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn which entries are gaps."""
        return cls(column.gaps)

    def parse(self, column: Column) -> Texts:
        """The cells, with plain spaces."""
        texts = column.strings.str.strip_chars().str.normalize("NFC")
        texts = texts.str.replace_all("[\u00a0\u202f]", " ")
        starts = texts.str.head(1 + max(map(len, self.gaps)))
        gaps = is_gap(starts, self.gaps).fill_null(True)
        column.note_gaps(gaps.to_numpy())
        return Texts(texts.set(gaps, None))


class _DescribedByWords(Kind):
    def describe(self, name: str, values: Texts, grouping: Grouping) -> Description:
        """The words that mark each cluster. Singular and plural count as one."""
        term = pl.col("term")
        words = TOKENISER.words(values.values.str.head(_LONGEST_DESCRIBED))
        words = words.filter(~term.str.contains(r"^\d+$")).with_columns(
            key=term.str.strip_suffix("s")
        )
        markers = markers_of(name, words, values.present, grouping)
        return Description(markers=markers, has_excerpts=True)


@dataclass(frozen=True)
class EncodedText(_DescribedByWords, Encoded):
    """Text, by a sentence encoder."""

    why_unusable = "their texts are empty"
    default = "sentence-transformers/all-MiniLM-L6-v2"
    network = TextNetwork

    def _content(self, values: Texts, row: int, network: TextNetwork) -> bytes:
        return values.values[row].encode()


@dataclass(frozen=True)
class Text(_DescribedByWords, BagOfTerms):
    """Text as a bag of its terms."""

    column_parser = TextParser
    variants: ClassVar = {"encoder": EncodedText}
    why_unusable = "their texts have no word that other objects use"

    tokeniser: Tokeniser = TOKENISER

    @classmethod
    def declared(cls, column: Column) -> str | None:
        """The files of a folder of texts."""
        return "the files of a folder" if column.sheet.folder_of == "text" else None

    @classmethod
    def detect(cls, column: Column) -> str | None:
        """Entries of several words, in which the words recur and the entries seldom do."""
        if detection.holds_numbers(column) or detection.why_codes(column):
            return None
        if detection.holds_options(column) or detection.is_lone_label(column):
            return None
        length, (n_distinct, total) = detection.mean_words(column), detection.variety(column)
        is_prose = length >= 6 or (length >= 4 and n_distinct > min(20, total / 2))
        is_phrases = (
            detection.is_varied(column) and n_distinct > 3 and detection.shares_words(column)
        )
        if is_prose or (length >= 1.5 and (is_phrases or _PROSE_WORDS & set(column.header_words))):
            return f"free text of about {length:.0f} words"
        return None

    @classmethod
    def fit(
        cls,
        values: Texts,
        *,
        measure: Literal["lsa", "tfidf"] = "lsa",
        dimensions: Dimensions = DIMENSIONS,
        encoder: str | bool = False,
    ) -> Any:
        """Learn the terms, or else use a pretrained ``encoder``: a hub name, a folder or True."""
        if encoder is False:
            return super().fit(values, measure=measure, dimensions=dimensions)
        return EncodedText.of(encoder)

    def split(self, values: pl.Series) -> pl.DataFrame:
        """The terms of each text."""
        return self.tokeniser.terms(values)

    def discounts(self, terms: pl.Series, occurrences: pl.DataFrame) -> Floats:
        """Less than 1 for the terms of boilerplate."""
        found = boilerplate.discounts(occurrences)
        return terms.replace_strict(found["term"], found["discount"], default=1.0).to_numpy()

    @classmethod
    def texts(cls, values: Texts, most: int) -> list[str]:
        """How each text begins."""
        return [clipped(text or "", most) for text in values.values]
