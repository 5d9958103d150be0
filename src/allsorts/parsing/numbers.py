"""Numbers as people write them: with either decimal mark, thousands, currencies and units."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias

import numpy as np
import polars as pl
from msgspec.structs import replace

from allsorts.core.arrays import Floats, Mask
from allsorts.core.errors import InputError
from allsorts.core.runner import blocks, run_each
from allsorts.core.sql import Steps
from allsorts.core.stored import Stored
from allsorts.core.values import Numbers
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import CELL_WORK, GAPS, Column, as_strings, is_gap, is_overruled
from allsorts.parsing.compounds import CLOCK_UNIT
from allsorts.parsing.gaps import Code, codes_among, numeric
from allsorts.parsing.numerals import FLAG, MULTIPLES, pieces_of
from allsorts.parsing.sql import number_in
from allsorts.parsing.units import factor, unit_key

Mark: TypeAlias = Literal[".", ","]

_HOUR_WORDS = {"h", "hh", "hour", "hours", "hrs", "sleep", "slept", "worked", "shift"}
_PRICE_WORDS = {"price", "fee", "cost", "charge", "amount"}  # among which 99 is a favourite
# Digits that can be read in one way only, and those that can be read in two.
_DECIMAL = {
    ".": r"^(?:\d*\.\d+|\d+\.|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d*)?)$",
    ",": r"^(?:\d*,\d+|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?)$",
}
_EITHER = r"^[1-9]\d{0,2}[.,]\d{3}$"
_OTHER: dict[Mark, Mark] = {".": ",", ",": "."}
_WAY_OUT = "Name the decimal mark with --decimal . or --decimal , (in Python, decimal=)."


class _Written(NamedTuple):
    """The values of a column, and the rows that call for a note."""

    values: Floats
    strays: Mask = np.False_
    limits: Mask = np.False_  # such as <0.5
    converted: Mask = np.False_
    flagged: Mask = np.False_


class NumberParser(ColumnParser, tag="numbers", eq=True):
    """Reads numbers in one unit. Any other entry becomes a gap, and is counted in a note."""

    accepts: ClassVar = {"decimal": Mark, "missing": Code | list[Code]}

    decimal: Mark | None = None  # None if no fitted cell showed it
    grouped: bool = False  # whether the other mark is known to set off thousands
    unit: str | None = ""  # None in a model of format 1, which did not record it
    gaps: tuple[str, ...] = GAPS
    codes: tuple[float, ...] = ()  # numbers that mark a gap
    clock: Literal["h", "min"] = "min"  # what the 12 of 12:30 counts
    is_strict: bool = False  # whether 3 p, 90+, 2k and 1:30 are no numbers, as in format 1

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn how the numbers are written, and which of them are codes for a gap."""
        return column.remembered(cls, lambda: cls.of_notation(column)._with_codes(column))

    @classmethod
    def of_amounts(cls, column: Column) -> Self:
        """As `fit`, but no code is guessed: a weight, a price or a quantity may well be 99."""
        return cls.of_notation(column)._with_declared_codes(column)

    @classmethod
    def of_notation(cls, column: Column) -> Self:
        """Learn only the decimal mark and the unit, for times and the like, which have no codes."""
        told, habit = column.spec.decimal, column.settings.get("decimal")
        may_group = (told or habit) == "," or (not told and _favours_commas(column))
        if (plain := plain_numbers(column)) is not None and not (may_group and _has_point(column)):
            has_fractions = column.cells.dtype == pl.String and (np.modf(plain[:1000])[0] > 0).any()
            return cls(told or ("." if has_fractions else habit), bool(told or habit))
        mark = told or _mark_of(column, may_group)
        has_groups = (
            mark and _pieces(column)["digits"].str.contains(_OTHER[mark], literal=True).any()
        )
        parser = cls(mark, bool(told or habit or has_groups))
        if _HOUR_WORDS.intersection(column.header_words):
            parser = replace(parser, clock="h")
        return replace(parser, unit="" if _is_flagged(column) else parser._usual_unit(column))

    def _with_declared_codes(self, column: Column) -> Self:
        return replace(self, gaps=column.declared_gaps, codes=numeric(column.declared_codes))

    def _with_codes(self, column: Column) -> Self:
        parser = self._with_declared_codes(column)
        if column.settings.get("missing") is not None or column.cells.dtype.is_temporal():
            return parser
        found = codes_among(parser.read(column).values)
        if found and _PRICE_WORDS.intersection(column.header_words):
            found = tuple(code for code in found if not 0 < code < 9999)
        return replace(parser, codes=numeric([*parser.codes, *found])) if found else parser

    def _unit_key(self, unit: str) -> str:
        return self.clock if unit.strip() == CLOCK_UNIT else unit_key(unit)

    def _usual_unit(self, column: Column) -> str:
        pieces, counts = _pieces(column), Counter[str]()
        units = pieces["unit"].set(pieces["is_loose"], None) if self.is_strict else pieces["unit"]
        for unit, count in units.gather(column.distinct[1]).drop_nulls().value_counts().rows():
            counts[self._unit_key(unit)] += count
        return min(counts, key=lambda unit: (-counts[unit], unit), default="")

    def settings(self) -> dict[str, Any]:
        """The codes, and the decimal mark unless it is a point with no other mark beside it."""
        mark = {"decimal": self.decimal} if self.grouped or self.decimal == "," else {}
        codes = [int(code) if code.is_integer() else code for code in self.codes]
        return {**mark, "missing": codes} if codes else mark

    def parse(self, column: Column) -> Numbers:
        """The numbers. An option ``decimal`` of the column's spec overrides the fitted mark."""
        values, strays, limits, converted, flagged = self.read(column)
        if self.codes or not column.cells.dtype.is_numeric():
            column.note_gaps(np.isnan(values) & ~strays if strays.any() else np.isnan(values))
        column.note_strays(strays, f"numbers in {self.unit}" if self.unit else "numbers", values)
        column.note(limits, "giving only a limit", ". The limit stands for the value.")
        column.note(converted, "in another unit", f", converted to {self.unit}.")
        column.note(flagged, "with a flag", ". The number is used.")
        if (infinite := np.isinf(values)).any():
            values = np.where(infinite, np.nan, values)
            column.note_strays(infinite, "finite numbers")
        return Numbers(values)

    def find_gaps(self, column: Column) -> Mask:
        """Those that spell a gap, or hold a code for one."""
        written = self.read(column)
        return np.isnan(written.values) & ~written.strays

    def number_sql(self, steps: Steps, cells: Sequence[str]) -> str:
        """A number in another unit than the fitted one is a gap."""
        return number_in(steps, cells[0], self.decimal, self.unit or "", self.codes)

    def read(self, column: Column) -> _Written:
        """What `parse` makes its values and notes from."""
        told = column.spec.decimal
        parser = replace(self, decimal=told, grouped=True) if told else self
        plain = plain_numbers(column)
        if plain is not None and (parser._mark_in(".", column) == "." or not _has_point(column)):
            written = _Written(plain)
        else:
            written = column.remembered(replace(parser, codes=()), lambda: parser._written(column))
        if not self.codes:
            return written
        is_code = np.isin(written.values, self.codes)
        if column.cells.dtype == pl.Float32:
            is_code |= np.isin(written.values, np.array(self.codes, np.float32))
        return written._replace(values=np.where(is_code, np.nan, written.values))

    def _mark_in(self, sign: Mark, column: Column) -> Mark | None:
        """The decimal mark by which to read 1.234 or 1,234, which has that sign. None if open.

        Where the fit is silent the file's separator decides, and never the other rows: programs
        separate by semicolons where the comma marks decimals.
        """
        separator = column.sheet.separator
        if self.grouped or self.decimal == sign or (self.decimal == "," and separator == ";"):
            return self.decimal
        if sign == ".":
            return None if _favours_commas(column) else "."
        return "." if separator == "," else "," if separator == ";" else None

    def _plain_digits(self, column: Column) -> pl.Expr:
        """The digits of each entry as a program would write them."""
        digits, found = pl.col("digits"), _pieces(column)["digits"]
        as_point = digits.str.replace_all(",", "", literal=True)
        as_comma = digits.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
        settled = pl.when(digits.str.contains(_DECIMAL[","])).then(as_comma).otherwise(digits)
        settled = pl.when(digits.str.contains(_DECIMAL["."])).then(as_point).otherwise(settled)
        for sign in _OTHER:
            pattern = _EITHER.replace("[.,]", re.escape(sign))
            if (unsure := found.str.contains(pattern).fill_null(False)).any():
                chosen = as_comma if self._checked_mark(sign, column, unsure) == "," else as_point
                settled = pl.when(digits.str.contains(pattern)).then(chosen).otherwise(settled)
        return settled

    def _checked_mark(self, sign: Mark, column: Column, unsure: pl.Series) -> Mark:
        mark, proofs = self._mark_in(sign, column), _proofs(_pieces(column)["digits"])
        if mark is None:
            raise _ambiguous(column, unsure, "the mark may set off thousands or decimals")
        if not column.spec.decimal and is_overruled(proofs[mark], proofs[_OTHER[mark]]):
            raise _ambiguous(column, unsure, "its other numbers are not written as in the fit")
        if sign == "," and not (self.grouped or self.decimal == sign):
            meaning = "thousands" if mark == "." else "decimals"
            rows = unsure.to_numpy()[column.distinct[1]]
            column.note(rows, "with an ambiguous comma", f", read as marking {meaning}. {_WAY_OUT}")
        return mark

    def _written(self, column: Column) -> _Written:
        (entries, codes), pieces = column.distinct, _pieces(column)
        size = self._plain_digits(column) + pl.col("power").fill_null("")
        size = size.cast(pl.Float64, strict=False)
        size *= pl.col("multiple").replace_strict(MULTIPLES, default=1, return_dtype=pl.Float64)
        if self.is_strict:
            size = pl.when(~pl.col("is_loose")).then(size)
        negative = pl.col("sign").is_in(["-", "("]) | pl.col("minus").is_not_null()
        values = pieces.select(pl.when(negative).then(-size).otherwise(size)).to_series().to_numpy()
        factors = self._factors(column)
        values = values * factors
        gaps = is_gap(entries, self.gaps).to_numpy()
        values[gaps] = np.nan
        is_read = ~np.isnan(values)
        flagged = pieces["is_marked"] | (pieces["is_lettered"] & (self.unit == ""))
        notable = pieces["is_limit"].to_numpy(), factors != 1, flagged.to_numpy()
        strays = ~is_read & ~gaps
        return _Written(
            values[codes], strays[codes], *((rows & is_read)[codes] for rows in notable)
        )

    def _factors(self, column: Column) -> Floats:
        """What brings each entry to the fitted unit; NaN where nothing does."""
        units = _pieces(column)["unit"]
        found = {unit: self._unit_key(unit) for unit in units.drop_nulls().unique()}
        factors: dict[str, float | None]
        if self.unit is None:
            usual = self._usual_unit(column)
            factors = {unit: 1.0 if key == usual else None for unit, key in found.items()}
            if usual.isalpha():
                column.notes.append(
                    f"{column.title} is in {usual}, but this model is of format 1 and does not say "
                    "which unit was fitted. Check it, or cluster again."
                )
        elif self.unit:
            factors = {unit: factor(key, self.unit) for unit, key in found.items()}
        else:  # a sign such as $ is only a spreadsheet's format, and a header may name the unit
            named = set(map(unit_key, column.header_words))
            factors = {
                unit: 1.0 if key in named or not key.isalpha() or FLAG.fullmatch(unit) else None
                for unit, key in found.items()
            }
        return units.replace_strict(factors, default=1, return_dtype=pl.Float64).to_numpy()

    def cells(self, values: Floats, like: pl.Series) -> pl.Series:
        """Values as cells that belong in a column."""
        numbers = pl.Series(values)
        if like.dtype == pl.Duration:
            return (numbers * 86_400e9).cast(pl.Int64).cast(pl.Duration("ns"))
        if like.dtype == pl.Time:
            return (numbers * 3600e9).cast(pl.Int64).cast(pl.Time)
        if like.dtype != pl.String:
            return numbers
        return as_strings(numbers).str.replace(".", self.decimal or ".", literal=True)


class NumberParsers(Stored):
    """The parsers of many columns, most of which are alike."""

    usual: NumberParser
    others: dict[str, NumberParser]

    @classmethod
    def fit(cls, columns: Iterable[Column]) -> Self:
        """Learn how each column is written."""
        parsers = {column.cells.name: NumberParser.fit(column) for column in columns}
        [(usual, _)] = Counter(parsers.values()).most_common(1)
        return cls(usual, {name: parser for name, parser in parsers.items() if parser != usual})

    def settings(self) -> dict[str, Any]:
        """The notation of most of the columns. The codes of one need not be those of another."""
        return replace(self.usual, codes=()).settings()

    def parse(self, header: str, column: Column) -> Floats:
        """The values of the column that was fitted under a header."""
        return self.others.get(header, self.usual).parse(column).values


def number_values(column: Column) -> Floats:
    """The numbers in a column however they are written, and NaN for anything else."""
    return NumberParser.fit(column).read(column).values


def plain_numbers(column: Column) -> Floats | None:
    """The values of a column that holds nothing but numbers as a program writes them."""
    return column.remembered("plain", lambda: column.by_entry(_plain_numbers))


def _plain_numbers(cells: pl.Series) -> Floats | None:
    if cells.dtype == pl.Duration:
        return (cells.dt.total_microseconds() / 86_400e6).to_numpy()
    if cells.dtype == pl.Time:
        return (cells.to_physical() / 3600e9).to_numpy()
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
        return cells.cast(pl.Float64).to_numpy()
    if cells.dtype != pl.String or (len(cells) > 5000 and _cast(cells.head(100)) is None):
        return None
    return _cast(cells)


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


def _favours_commas(column: Column) -> bool:
    """Whether the file is of the sort in which 1.234 may be more than a thousand."""
    return column.sheet.separator == ";" or column.sheet.has_decimal_commas


def _has_point(column: Column) -> bool:
    """Whether some cell is text such as 1.234."""
    cells = column.cells
    return cells.dtype == pl.String and cells.str.contains(r"^\W?[1-9]\d{0,2}\.\d{3}$").any()


def _pieces(column: Column) -> pl.DataFrame:
    return column.remembered("pieces", lambda: pieces_of(column.distinct[0]))


def _is_flagged(column: Column) -> bool:
    """Whether the letters after the numbers are flags. A unit would follow nearly all of them."""
    numbers = _pieces(column).filter(pl.col("digits").is_not_null())
    lettered = numbers.filter(pl.col("unit").is_not_null())
    if not lettered["is_lettered"].all():
        return False
    return lettered["unit"].n_unique() > 1 or lettered.height < 0.9 * numbers.height


def _proofs(digits: pl.Series) -> Counter[Mark]:
    """How many of these digits prove each decimal mark."""
    sure = digits.filter(~digits.str.contains(_EITHER))
    return +Counter({mark: int(sure.str.contains(_DECIMAL[mark]).sum()) for mark in _OTHER})


def _mark_of(column: Column, may_group: bool) -> Mark | None:
    """The decimal mark, as the column or else its sheet writes others, or by habit."""
    digits = _pieces(column)["digits"]
    unsure, marks = digits.str.contains(_EITHER).fill_null(False), _proofs(digits)
    has_comma = digits.filter(unsure).str.contains(",", literal=True).any()
    if len(marks) != 1 and unsure.any() and (has_comma or may_group):
        marks = _proofs(pieces_of(pl.concat(column.neighbours() or [digits]))["digits"])
    if len(marks) == 1:
        return next(iter(marks))
    if not unsure.any() or (not marks and "decimal" in column.settings):
        return column.settings.get("decimal")
    if not has_comma and column.sheet.separator != ";":
        return "."
    if column.sheet.separator != ",":
        raise _ambiguous(column, unsure, "the mark may set off thousands or decimals")
    column.notes.append(
        f"{column.ambiguity(unsure)}: its commas were read as marking thousands. "
        "If they mark decimals, give --decimal , (in Python, decimal=',')."
    )
    return "."


def _ambiguous(column: Column, unsure: pl.Series, why: str) -> InputError:
    return InputError(f"{column.ambiguity(unsure)}: {why}. {_WAY_OUT}")
