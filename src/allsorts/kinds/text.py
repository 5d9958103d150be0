"""Free text in any language."""

from typing import Any, ClassVar, Literal

import polars as pl

from allsorts.core.settings import Count
from allsorts.core.values import Form, Texts
from allsorts.kinds.encoders import EncodedText
from allsorts.kinds.terms import DIMENSIONS, BagOfTerms

# Scripts that put no spaces between words, or (Hangul) join particles to them.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = rf"[\p{{L}}\p{{M}}\p{{N}}--[{_UNSPACED}]]{{2,}}"
_RUN = rf"[{_UNSPACED}]+"

# These tell who wrote a text rather than what it is about. In other languages their like are only
# weighed down, as all common words are. "No" and "not" stay: a clinical note turns on them.
_ENGLISH_FUNCTION_WORDS = """
    about after again all also am an and any are as at be because been before being between both but
    by can could did do does doing don down during each even few for from further get got had has
    have having he her here him his how however if in into is it its just like ll many may me might
    more most much must my now of off on once one only or other our out over own re really same she
    should since so some such than that the their them then there these they this those though
    through to too under until up us ve very was we well were what when where which while who whom
    why will with would yet you your
"""


class Text(BagOfTerms):
    """Text as its words or, in scripts without spaces, its pairs of neighbouring characters."""

    form: ClassVar[Form] = "texts"
    why_unusable: ClassVar[str] = "their texts have no word that other objects use"

    @classmethod
    def fit(
        cls,
        values: Texts,
        *,
        measure: Literal["lsa", "tfidf"] = "lsa",
        dimensions: Count = DIMENSIONS,
        encoder: str | bool = False,
    ) -> Any:
        """Learn the terms, or else use a pretrained ``encoder``: a hub name, a folder or True."""
        if encoder is False:
            return super().fit(values, measure=measure, dimensions=dimensions)
        return EncodedText.of(encoder)

    @staticmethod
    def split(values: pl.Series) -> pl.DataFrame:
        """The words of each text, less a plural's final s."""
        term = pl.col("term")
        is_plural = (term.str.len_bytes() > 3) & ~term.str.ends_with("ss")
        singular = pl.when(is_plural).then(term.str.strip_suffix("s")).otherwise(term)
        return words_of(values).with_columns(singular.alias("term"))


def words_of(values: pl.Series) -> pl.DataFrame:
    """The position ``row`` and the ``term`` of each word or character pair, in lower case."""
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
    return pl.concat(
        [words.filter(~term.is_in(_ENGLISH_FUNCTION_WORDS.split())), pairs]
    ).drop_nulls()
