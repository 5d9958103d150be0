"""Lists of tags, such as ``red, wool``."""

from typing import ClassVar

import polars as pl

from allsorts.core.values import Form
from allsorts.kinds.terms import BagOfTerms


class Tags(BagOfTerms):
    """Tags as a bag of terms: sharing a rare tag counts for more than sharing a common one."""

    form: ClassVar[Form] = "tags"
    why_unusable: ClassVar[str] = "they have no tag that other objects have"

    @staticmethod
    def split(values: pl.Series) -> pl.DataFrame:
        """Each object's tags, whatever their letter case."""
        tags = values.alias("term").to_frame().with_row_index("row").explode("term").drop_nulls()
        return tags.with_columns(pl.col("term").str.normalize("NFKC").str.to_lowercase())
