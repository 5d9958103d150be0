"""Numbers as people write them: with either decimal mark, thousands, currencies and units."""

import re

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Mask
from allsorts.core.errors import InputError
from allsorts.core.notes import CountedCells
from allsorts.core.runner import blocks, run_each
from allsorts.core.values import Numbers
from allsorts.parsing.columns import CELL_WORK, GAPS, Column, is_gap

_CURRENCY = r"(?:[A-Z]{1,2}\$|[$€£¥₹₩₽₺₪]|(?:USD|EUR|GBP|CHF|JPY|kr\.?) ?)"
_UNIT = r"(?: ?[%$€£¥₹₩₽₺₪]| ?°[CF]?| [^\W\d][\w/.]{0,9}|[kmμ]?g|[kcm]?m|ml|lbs?|min)"
_NUMBER = (
    rf"^(?P<limit>[<>≤≥]=? ?)?(?P<sign>[-+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<minus>-)?"
    r"(?P<digits>[0-9]{1,3}(?:(?:,[0-9]{2})*[ '.,][0-9]{3})+(?:[.,][0-9]+)?"
    r"|[0-9]*[.,]?[0-9]+|[0-9]+\.)"
    rf"(?P<power>[eE][-+]?[0-9]+)?\)?(?P<unit>{_UNIT})?$"
)
# Digits that can be read in one way only, and those that can be read in two.
_DECIMAL = {
    ".": r"^(?:\d*\.\d+|\d+\.|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d*)?)$",
    ",": r"^(?:\d*,\d+|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?)$",
}
_EITHER = r"^[1-9]\d{0,2}[.,]\d{3}$"
NUMBER = re.compile(_NUMBER)
SIGNS = {"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}


def plain_numbers(column: Column) -> Floats | None:
    """The values of a column that holds nothing but numbers as a program writes them."""
    if "plain" not in column.memo:
        column.memo["plain"] = _plain_numbers(column)
    return column.memo["plain"]


def _plain_numbers(column: Column) -> Floats | None:
    cells = column.cells
    if cells.dtype == pl.Duration:
        return (cells.dt.total_microseconds() / 86_400e6).to_numpy()
    if cells.dtype == pl.Time:
        return (cells.to_physical() / 3600e9).to_numpy()
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
        return cells.cast(pl.Float64).to_numpy()
    if cells.dtype != pl.String or (len(cells) > 5000 and _cast(cells.head(100)) is None):
        return None
    if not _points_may_group(column):
        return _cast(cells)
    if cells.str.contains(r"^\W?[1-9]\d{0,2}\.\d{3}$").any():
        return None
    values = _cast(cells)
    if values is not None and cells.str.contains(r"\d\.\d").any():
        column.habits["decimal"] = "."
    return values


def _points_may_group(column: Column) -> bool:
    """Whether 1.234 may be more than a thousand."""
    if column.spec.decimal:
        return column.spec.decimal == ","
    sheet = column.sheet
    return sheet.separator == ";" or sheet.has_decimal_commas or column.habits.get("decimal") == ","


def _cast(cells: pl.Series) -> Floats | None:
    values = np.empty(len(cells))

    def cast(rows: slice) -> bool:
        some = cells.slice(rows.start, rows.stop - rows.start)
        numbers = some.cast(pl.Float64, strict=False)
        values[rows] = numbers.to_numpy()
        if numbers.null_count() == some.null_count():
            return True
        others = some.filter(numbers.is_null()).drop_nulls()
        return others[0].strip().lower() in GAPS and is_gap(others.str.strip_chars()).all()

    return values if all(run_each(cast, blocks(len(cells), CELL_WORK))) else None


def number_values(column: Column) -> Floats:
    """The numbers in a column however they are written, and NaN for anything else."""
    values = plain_numbers(column)
    if values is None and "written" not in column.memo:
        column.memo["written"] = _written_numbers(column)
    return column.memo["written"][0] if values is None else values


def parse_numbers(column: Column) -> Numbers:
    """Read a column as numbers. Any other entry becomes a gap, and is counted in a note."""
    values = number_values(column)
    if "written" in column.memo:
        _, strays, limits = column.memo["written"]
        report_strays(column, strays, values, "numbers")
        if limits.any():
            _count(column, limits, "giving only a limit", ". The limit stands for the value.")
    if (infinite := np.isinf(values)).any():
        values = np.where(infinite, np.nan, values)
        report_strays(column, infinite, None, "finite numbers")
    return Numbers(values)


def report_strays(column: Column, strays: Mask, values: Floats | None, wanted: str) -> None:
    """Note the entries that could not be read, or refuse a column that holds nothing else."""
    if not strays.any():
        return
    if values is not None and np.isnan(values).all() and len(column.sample) > 2:
        raise InputError(
            f"{column.title} holds no {wanted} (first: {column.example(strays)}). "
            "Give it another kind, or ignore it."
        )
    _count(column, strays, f"other than {wanted}", ", read as missing.")


def _count(column: Column, rows: Mask, flaw: str, ending: str) -> None:
    subject = column.title, flaw, ending
    column.notes.append(CountedCells.of(subject, int(rows.sum()), column.example(rows)))


def _split(entries: pl.Series) -> pl.DataFrame:
    """The sign, digits, unit and so on of each entry; nulls where it is no number."""
    tidy = entries.str.normalize("NFKC").str.strip_chars().str.replace_many(SIGNS)
    parts = tidy.str.extract_groups(_NUMBER).struct.unnest()
    return parts.with_columns(pl.col("digits").str.replace_all("[ ']", ""))


def _written_numbers(column: Column) -> tuple[Floats, Mask, Mask]:
    """The values, which rows hold something else, and which hold only a limit such as <0.5."""
    entries, codes = column.distinct
    parts = _split(entries)
    digits = pl.col("digits")
    as_point = digits.str.replace_all(",", "", literal=True)
    as_comma = digits.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    plain = (
        pl.when(digits.str.contains(_EITHER))
        .then(as_comma if _decimal_mark(column, parts["digits"]) == "," else as_point)
        .when(digits.str.contains(_DECIMAL["."]))
        .then(as_point)
        .when(digits.str.contains(_DECIMAL[","]))
        .then(as_comma)
        .otherwise(digits)
    )
    size = (plain + pl.col("power").fill_null("")).cast(pl.Float64, strict=False)
    negative = pl.col("sign").is_in(["-", "("]) | pl.col("minus").is_not_null()
    unit = (
        pl.coalesce("currency", "unit").str.strip_chars().str.to_lowercase().str.strip_suffix("s")
    )
    parts = parts.select("limit", value=pl.when(negative).then(-size).otherwise(size), unit=unit)
    values = parts["value"].to_numpy()
    if len(units := parts["unit"].gather(codes).drop_nulls()):  # 500 g is not more than 2 kg
        other = (parts["unit"] != units.mode().min()).fill_null(False)
        values = np.where(other.to_numpy(), np.nan, values)
    strays = np.isnan(values) & ~is_gap(entries).to_numpy()
    limits = parts["limit"].is_not_null().to_numpy() & ~strays
    return values[codes], strays[codes], limits[codes]


def _marks(digits: pl.Series) -> set[str]:
    """The decimal marks that some of these digits prove."""
    sure = digits.filter(~digits.str.contains(_EITHER))
    return {mark for mark, pattern in _DECIMAL.items() if sure.str.contains(pattern).any()}


def _decimal_mark(column: Column, digits: pl.Series) -> str:
    """How to read 1,234: as told, as the column or else its sheet writes others, or by habit."""
    if column.spec.decimal:
        return column.spec.decimal
    unsure = digits.str.contains(_EITHER).fill_null(False)
    has_comma = digits.filter(unsure).str.contains(",", literal=True).any()
    separator = column.sheet.separator
    marks = _marks(digits)
    if len(marks) != 1 and unsure.any() and (has_comma or _points_may_group(column)):
        marks = _marks(_split(pl.concat(column.neighbours() or [digits]))["digits"])
    if len(marks) == 1:
        column.habits["decimal"] = marks.pop()
    if not unsure.any() or (not marks and "decimal" in column.habits):
        return column.habits.get("decimal", ".")
    if not has_comma and separator != ";":
        return "."
    example = column.example(unsure.to_numpy()[column.distinct[1]])
    if separator == ",":  # where the comma marks decimals, programs separate by semicolons
        column.notes.append(
            f"{column.title} is ambiguous ({example}): its commas were read as marking thousands. "
            "If they mark decimals, give --decimal , (in Python, decimal=',')."
        )
        return "."
    raise InputError(
        f"{column.title} is ambiguous ({example}): the mark may set off thousands or decimals. "
        "Name the decimal mark with --decimal . or --decimal , (in Python, decimal=)."
    )
