"""An input as a rectangle of cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import polars as pl

from allsorts.core.arrays import Ints

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif")
SUBFOLDER = "subfolder"  # the column that a folder of pictures or texts has, if it is an outcome


class Factors(NamedTuple):
    """A column as its distinct entries, and each cell's place among those."""

    entries: pl.Series
    places: Ints


@dataclass(frozen=True)
class Sheet:
    """One input as a rectangle of cells, before any kind is known."""

    name: str  # the file's stem, or the name given to a frame
    origin: str  # what messages call it
    frame: pl.DataFrame
    path: Path | None = None  # paths in its cells are relative to this file's folder
    notes: tuple[str, ...] = ()
    rows: pl.Series | None = None  # each row's number in its file, as a spreadsheet shows it
    separator: str | None = None  # of a delimited file; a space stands for any run of them
    has_decimal_commas: bool = False  # whether its top rows hold a number such as 1,5
    key: str | None = None  # the column that its source marks as ids: an index, row or file names
    folder_of: str | None = None  # for a folder, the kind of its files
    labels: Mapping[str, str] = field(default_factory=dict)  # that the file gives its columns
    # Those that are known already. `replace` drops them, so they cannot outlive their frame.
    factors: dict[str, Factors] = field(default_factory=dict, init=False, compare=False)

    @property
    def file(self) -> Path:
        """The path of a sheet that has one."""
        assert self.path is not None
        return self.path
