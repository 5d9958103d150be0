"""Stock passages, such as a footer or a disclaimer, which say nothing of a text's subject."""

import polars as pl

_PHRASE = 3  # terms; shorter runs recur because they name a thing
_LEAST_TEXTS, _LEAST_SHARE = 5, 0.02  # that a stock phrase is in
_OWN_TERMS = 3  # a text with fewer besides is made from a template, which is then its subject


def discounts(occurrences: pl.DataFrame) -> pl.DataFrame:
    """Each ``term`` with a ``discount`` on its weight, from texts as ``row`` and ``term`` in order.

    A stock passage shares the weight of one term among all of its own. A term's discount is the
    mean over its occurrences, so one that texts also use freely keeps most of its weight.
    """
    row, term, is_stock = pl.col("row"), pl.col("term"), pl.col("is_stock")
    least = max(_LEAST_TEXTS, _LEAST_SHARE * occurrences["row"].n_unique())
    phrase = pl.struct(term.hash().shift(-at).alias(str(at)) for at in range(_PHRASE)).hash()
    words = occurrences.filter(~term.str.contains(r"^\d+$")).with_columns(
        phrase=pl.when(row.shift(1 - _PHRASE) == row).then(phrase)
    )
    starts = pl.col("phrase").is_not_null() & (row.n_unique().over("phrase") >= least)
    words = words.with_columns(is_stock=starts).with_columns(
        is_stock=pl.any_horizontal(is_stock.shift(at, fill_value=False) for at in range(_PHRASE))
    )
    has_own = (~is_stock).sum().over("row") >= _OWN_TERMS
    share = pl.when(is_stock & has_own).then(1 / is_stock.sum().over("row")).otherwise(1)
    return words.with_columns(discount=share).group_by("term").agg(pl.col("discount").mean())
