"""Texts as their words or, in scripts without spaces, their pairs of neighbouring characters."""

import polars as pl

from allsorts.core.stored import Stored

# Scripts that put no spaces between words, or (Hangul) join particles to them.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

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


class Tokeniser(Stored):
    """The rules by which a text is split. A model keeps those that it was fitted with."""

    word: str = rf"[\p{{L}}\p{{M}}\p{{N}}--[{_UNSPACED}]]{{2,}}"
    unspaced: str = rf"[{_UNSPACED}]+"
    stop_words: tuple[str, ...] = tuple(_ENGLISH_FUNCTION_WORDS.split())
    least_plural: int = 4  # bytes; a shorter word keeps its final s

    def words(self, values: pl.Series) -> pl.DataFrame:
        """The position ``row`` and the ``term`` of each word or character pair, in lower case."""
        folded = values.str.normalize("NFKC").str.to_lowercase()
        texts = folded.alias("term").to_frame().with_row_index("row")
        term, start = pl.col("term"), pl.col("start")
        words = texts.with_columns(term.str.extract_all(self.word)).explode("term")
        pairs = (
            texts.with_columns(term.str.extract_all(self.unspaced))
            .explode("term")
            .drop_nulls()
            .with_columns(start=pl.int_ranges(term.str.len_chars().clip(2) - 1))
            .explode("start")
            .select("row", term.str.slice(start, 2))
        )
        return pl.concat([words.filter(~term.is_in(list(self.stop_words))), pairs]).drop_nulls()

    def terms(self, values: pl.Series) -> pl.DataFrame:
        """The same, less a plural's final s."""
        term = pl.col("term")
        is_plural = (term.str.len_bytes() >= self.least_plural) & ~term.str.ends_with("ss")
        singular = pl.when(is_plural).then(term.str.strip_suffix("s")).otherwise(term)
        return self.words(values).with_columns(singular.alias("term"))


TOKENISER = Tokeniser()
