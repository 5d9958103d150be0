"""Free text in any language."""

from typing import ClassVar

import polars as pl

from allsorts.kinds.terms import BagOfTerms
from allsorts.values import Form

# Scripts that put no spaces between words, or (Hangul) join particles to them.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = rf"[\p{{L}}\p{{M}}\p{{N}}--[{_UNSPACED}]]{{2,}}"
_RUN = rf"[{_UNSPACED}]+"


class Text(BagOfTerms):
    """Text as its words or, in scripts without spaces, its pairs of neighbouring characters."""

    form: ClassVar[Form] = "texts"
    why_unusable: ClassVar[str] = "their texts have no word that other objects use"

    @staticmethod
    def split(values: pl.Series) -> pl.DataFrame:
        """The words and the character pairs of each text."""
        folded = values.str.normalize("NFKC").str.to_lowercase()
        texts = folded.alias("term").to_frame().with_row_index("row")
        term, start = pl.col("term"), pl.col("start")
        words = texts.with_columns(term.str.extract_all(_WORD)).explode("term")
        pairs = (
            texts.with_columns(term.str.extract_all(_RUN))
            .explode("term")
            .drop_nulls()
            .with_columns(start=pl.int_ranges(term.str.len_chars().clip(2) - 1))
            .explode("start")
            .select("row", term.str.slice(start, 2))
        )
        return pl.concat([words, pairs]).drop_nulls()
