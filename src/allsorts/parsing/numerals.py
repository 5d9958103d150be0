"""The grammar of a written number: its limit, sign, currency, digits, unit and footnote."""

import re

import polars as pl

from allsorts.parsing.compounds import each_in_one_unit

_CURRENCY = r"(?:[A-Z]{1,2}\$|[$€£¥₹₩₽₺₪]|(?:USD|EUR|GBP|CHF|JPY|kr\.?) ?)"
_UNIT = r"(?: ?[%$€£¥₹₩₽₺₪]| ?°[CF]?| [^\W\d][\w/.]{0,9}|[kmμ]?g|[kcm]?m|ml|lbs?|min)"
_LIMIT = r"[<>≤≥]=? ?"
_LIMIT_WORDS = r"(?i:under|over|below|above|less than|more than|up to|at least) "
_OPEN_END = r"\+|(?i: (?:or|and) (?:more|less|over|under|above|below|older|younger|fewer|up))"
_FOOTNOTE = r" ?(?:\*{1,3}|[†‡]|[(\[][a-zA-Z]{1,2}[)\]]|\[[0-9]{1,2}\])"
MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6, "mn": 1e6, "B": 1e9, "bn": 1e9}
_NUMBER = (
    rf"^(?:(?P<limit>{_LIMIT})|(?P<bound>{_LIMIT_WORDS})|(?P<about>[~≈] ?))?"
    rf"(?P<sign>[-+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<minus>-)?"
    r"(?P<digits>[0-9]{1,3}(?:(?:,[0-9]{2})*[ '.,][0-9]{3})+(?:[.,][0-9]+)?"
    r"|[0-9]*[.,]?[0-9]+|[0-9]+\.)"
    rf"(?P<power>[eE][-+]?[0-9]+)?(?P<multiple>{'|'.join(MULTIPLES)})??\)?(?P<unit>{_UNIT})?"
    rf"(?P<open>{_OPEN_END})?(?P<footnote>{_FOOTNOTE})?$"
)
NUMBER = re.compile(_NUMBER)
# The letters by which statistical offices qualify a value, and a laboratory's high and low.
FLAG = re.compile(r" (?:[bcdefnprsuz]{1,2}|b[cdefnprsuz]{2}|[EPR]|HH?|LL?)")
SIGNS = {"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}
SIGNS |= {"\N{PRIME}": "'", "\N{RIGHT DOUBLE QUOTATION MARK}": '"'}


def pieces_of(entries: pl.Series) -> pl.DataFrame:
    """The sign, digits, unit and so on of each entry; nulls where it is no number."""
    tidy = entries.str.normalize("NFKC").str.strip_chars().str.replace_many(SIGNS)
    plain = each_in_one_unit(tidy)
    pieces = plain.str.extract_groups(_NUMBER).struct.unnest()

    def has(*groups: str) -> pl.Expr:
        return pl.any_horizontal(pl.col(*groups).is_not_null())

    return pieces.with_columns(
        pl.col("digits").str.replace_all("[ ']", ""),
        unit=pl.coalesce("currency", "unit"),
        is_limit=has("limit", "bound", "open"),
        is_marked=has("about", "footnote"),
        is_lettered=pl.col("unit").str.contains(f"^{FLAG.pattern}$").fill_null(False),
        is_loose=has("bound", "about", "multiple", "open", "footnote") | plain.ne_missing(tidy),
    )
