"""Free text in any language."""

import math
import shlex
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import polars as pl

from allsorts.core.arrays import Floats, Ints, evenly_spread
from allsorts.core.grouping import Grouping
from allsorts.core.settings import Dimensions, Share
from allsorts.core.values import Texts
from allsorts.core.wording import clipped
from allsorts.kinds import boilerplate
from allsorts.kinds.base import Kind
from allsorts.kinds.description import Description
from allsorts.kinds.encoders.blend import TopicBlend
from allsorts.kinds.encoders.encoded import Encoded
from allsorts.kinds.encoders.files import Pretrained
from allsorts.kinds.encoders.format1 import Format1TextNetwork
from allsorts.kinds.encoders.hub import TEXT_DEFAULT
from allsorts.kinds.encoders.texts import Prompted, TextNetwork, own_prompt
from allsorts.kinds.keywords import markers_of
from allsorts.kinds.terms import DIMENSIONS, BagOfTerms
from allsorts.kinds.tokeniser import TOKENISER, Tokeniser
from allsorts.parsing import detection
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import GAPS, Column, is_gap

_PROSE_WORDS = {"text", "description", "comment", "comments", "note", "notes", "review", "title"}
_LONGEST_DESCRIBED = 5000  # characters of a text
_MOST_ENCODED = 2000  # characters; about as many as 512 tokens
_SHORT = 200  # characters, on average
_PAIRED = 200  # texts, of whose pairs it is asked whether they share a word
_MOSTLY_APART = 0.8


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
    """Text by its meaning, from a sentence encoder, and by its words too if they have topics."""

    why_unusable = "their texts are empty"
    blending = TopicBlend

    prompt: str = ""
    letters: int = 100  # in a typical text, as far as an encoder reads

    @classmethod
    def of(cls, name: str | bool, prompt: str | None, values: Texts) -> Self:
        """With the encoder in a folder or on the hub. True stands for the default."""
        encoder = Pretrained.fetch(name if isinstance(name, str) else TEXT_DEFAULT)
        prompt = own_prompt(encoder) if prompt is None else prompt
        (tried,) = TextNetwork.of(encoder).vectors([Prompted(prompt, "a")])
        letters = round(_mean_letters(values.values.str.head(_MOST_ENCODED)))
        return cls(encoder, len(tried), prompt=prompt, letters=letters)

    def _vectors(self, values: Texts, rows: Ints) -> dict[int, Floats]:
        network = (Format1TextNetwork if self.is_format1 else TextNetwork).of(self.encoder)
        texts = [Prompted(self.prompt, text) for text in values.values[rows]]
        return dict(zip(rows.tolist(), network.vectors(texts), strict=True))

    @property
    def object_work(self) -> float:
        """Far more in truth, but a block needs enough texts to make batches of equal length."""
        return 200 * (self.letters + 1)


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
        words: Share = 0.5,
        prompt: str | None = None,
    ) -> Any:
        """Learn the terms. A pretrained ``encoder`` adds meaning: a hub name, a folder or True.

        ``words`` is the share that the terms then keep, and ``prompt`` replaces the encoder's own.
        """
        bag = super().fit(values, measure=measure, dimensions=dimensions)
        if encoder is False:
            return bag
        encoded = EncodedText.of(encoder, prompt, values)
        return encoded.with_features(bag, words) if bag.has_topics else encoded

    def notes(self, name: str, values: Texts) -> list[str]:
        """Point to encoders, if the words give little to go by."""
        texts = values.values.drop_nulls()
        texts = texts[evenly_spread(len(texts), _PAIRED)]
        if _mean_letters(texts) > _SHORT or (apart := self._share_apart(texts)) < _MOSTLY_APART:
            return []
        return [
            f"The texts in {name!r} are short and share few words: about {apart:.0%} of pairs have "
            "no keyword in common. To compare their meaning too, give the part the setting "
            f"encoder, as in --set {shlex.quote(f'{name}.encoder=true')}."
        ]

    def _share_apart(self, texts: pl.Series) -> float:
        terms = self.split(texts).unique()
        pairs = terms.join(terms, on="term").filter(pl.col("row") < pl.col("row_right"))
        return 1 - pairs.n_unique(["row", "row_right"]) / max(math.comb(len(texts), 2), 1)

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


def _mean_letters(texts: pl.Series) -> float:
    return int(texts.str.len_chars().sum()) / max(texts.count(), 1)
