"""Tables in the format that a file's name asks for, with text that stays text."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Self

import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.io.entries import FORMULA
from allsorts.io.sheets import add_table, check_fits_sheet, workbook
from allsorts.parsing.columns import as_strings
from allsorts.parsing.numerals import NUMBER, SIGNS

# A name with no suffix, such as /dev/stdout, promises no format.
_FORMATS = {"": "csv", ".csv": "csv", ".txt": "csv", ".tsv": "tsv", ".tab": "tsv"}
_FORMATS |= {".parquet": "parquet", ".pq": "parquet", ".xlsx": "xlsx"}

_FORMULA = f"^{FORMULA}"
_ONLY_SIGNS = r"^[-+]+$"  # a test's result, or the dash that stands for none
_LARGEST_FIXED = 1e9
_CONTROL = r"[\p{Cc}--[\t\r\n]]"
_CHANGES = {
    "guarded": "that a spreadsheet would run got a leading '. Reading the file with allsorts "
    "takes it off, and .xlsx and .parquet need none.",
    "replaced": "had control characters, which became \N{REPLACEMENT CHARACTER}.",
}


def format_of(path: Path, n_rows: int = 0, n_columns: int = 0) -> str:
    """The format that a name asks for, unless it is none of ours or cannot hold the table."""
    if not (found := _FORMATS.get(path.suffix.lower())):
        raise InputError(
            f"Cannot write {path} in that format. End its name with .csv, .tsv, .parquet or .xlsx."
        )
    if found == "xlsx":
        check_fits_sheet(n_rows, n_columns)
    return found


@dataclass
class TableFile:
    """The contents of a file, for `write_whole`. Its rows may come a frame at a time."""

    frames: Callable[[], Iterable[pl.DataFrame]]
    format: str = "csv"
    decimals: int | None = None  # None keeps every digit
    # Semicolons stay: they are what says that 1.234 in such a file is over a thousand.
    has_semicolons: bool = False
    changes: Counter[str] = field(default_factory=Counter)  # of cells, once it is written

    @classmethod
    def of(
        cls,
        frame: pl.DataFrame,
        path: Path,
        separator: str | None = None,
        decimals: int | None = None,
    ) -> Self:
        """One frame. ``separator`` is that of the file which its cells come from."""
        return cls(lambda: [frame], format_of(path, *frame.shape), decimals, separator == ";")

    def __call__(self, file: IO[bytes]) -> None:
        """Write the table."""
        if self.format == "parquet":
            pl.concat(self.frames(), how="vertical_relaxed").write_parquet(file)
        elif self.format == "xlsx":
            with workbook(file) as book:
                add_table(book, None, self.frames(), self.decimals, self.has_semicolons)
        else:
            self._write_text(file)

    def _write_text(self, file: IO[bytes]) -> None:
        separator = "\t" if self.format == "tsv" else ";" if self.has_semicolons else ","
        for at, frame in enumerate(self.frames()):
            if not at:
                header = self._inert(pl.Series(frame.columns)).to_frame().transpose()
                header.write_csv(file, include_header=False, separator=separator)
            pl.DataFrame([self._as_written(cells) for cells in frame]).write_csv(
                file, include_header=False, separator=separator, float_precision=self.decimals
            )

    def _as_written(self, cells: pl.Series) -> pl.Series:
        if cells.dtype.is_numeric():
            return as_strings(cells) if self.decimals is None else _fixed(cells, self.decimals)
        if isinstance(cells.dtype, pl.Enum) and not _may_change(cells.dtype.categories):
            return cells  # checking each cell would double the time
        return cells if cells.dtype == pl.Boolean else self._inert(as_strings(cells))

    def _inert(self, text: pl.Series) -> pl.Series:
        """With an apostrophe before a formula, and no control characters. Numbers stay."""
        if not _may_change(text):
            return text
        self.changes["replaced"] += int(text.str.contains(_CONTROL).sum())
        text = text.str.replace_all(_CONTROL, "\N{REPLACEMENT CHARACTER}")
        suspects = text.filter(text.str.contains(_FORMULA)).unique()
        is_formula = text.is_in(suspects.filter(~_is_harmless(suspects)).implode()).fill_null(False)
        self.changes["guarded"] += int(is_formula.sum())
        return ("'" + text).zip_with(is_formula, text).alias(text.name)


def _fixed(numbers: pl.Series, decimals: int) -> pl.Series:
    """Floats as decimals where those can hold them, since they are written six times as fast."""
    fits = numbers.dtype.is_float() and (numbers.abs() < _LARGEST_FIXED).all()
    return numbers.cast(pl.Decimal(scale=decimals)) if fits else numbers


def _may_change(text: pl.Series) -> bool:
    return text.str.contains(f"{_CONTROL}|{_FORMULA}").any()


def _is_harmless(text: pl.Series) -> pl.Series:
    """What is read as a number, which can call nothing, or is nothing but signs."""
    tidy = text.str.normalize("NFKC").str.strip_chars().str.replace_many(SIGNS)
    is_plain = tidy.cast(pl.Float64, strict=False).is_finite().fill_null(False)
    return is_plain | tidy.str.contains(NUMBER.pattern) | tidy.str.contains(_ONLY_SIGNS)


def notes_on(changes: Counter[str], name: object) -> list[str]:
    """How many cells of a file were not written as they are."""
    return [f"{name}: {count_of(n, 'cell')} {_CHANGES[how]}" for how, n in changes.items() if n]
