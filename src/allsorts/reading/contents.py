"""Columns whose cells are parts of their own: texts, tags and pictures."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from allsorts.core.values import Pictures, Texts
from allsorts.parsing.columns import GAPS, Column, is_gap
from allsorts.parsing.numbers import report_strays

URL = re.compile(r"^([a-zA-Z][\w+.-]+:)?//|^\\\\|^www\.")  # a network share is an address too


def parse_texts(column: Column) -> Texts:
    """Read a column as free text."""
    texts = column.strings.str.strip_chars().str.normalize("NFC")
    texts = texts.str.replace_all("[\u00a0\u202f]", " ")
    return Texts(texts.set(is_gap(texts.str.head(12)).fill_null(False), None))


def tag_separator(column: Column) -> str:
    """The mark that most cells of a column of lists hold."""
    return max(",;|", key=lambda mark: sum(n for cell, n in column.sample.items() if mark in cell))


def parse_tags(column: Column) -> Texts:
    """Read a column as sorted lists of distinct tags in lower case."""
    dtype = column.cells.dtype
    if isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested():
        lists = column.cells.cast(pl.List(pl.String))
    else:
        separator = column.settings.setdefault("separator", tag_separator(column))
        lists = column.strings.str.replace(r"^\s*[\[{](.*)[\]}]\s*$", "$1").str.split(separator)
    typed = lists.explode().unique()
    tidy = typed.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    lists = lists.list.eval(pl.element().replace(typed, tidy.str.strip_chars(" '\"")))
    lists = lists.list.filter(~pl.element().is_in(list(GAPS - {"na"})))
    tags = pl.first().list.unique().list.sort()
    present = (tags.list.len() > 0) & (tags.list.join("") != "na")
    return Texts(lists.to_frame().select(pl.when(present).then(tags)).to_series())


def parse_pictures(column: Column) -> Pictures:
    """Read a column as pictures, opening none. An address becomes a gap, with a note."""
    folder = column.sheet.path.parent if column.sheet.path else Path.cwd()
    sources = np.full(len(column.cells), None, dtype=object)
    remote = np.zeros(len(sources), dtype=bool)
    cells = column.cells
    for row, cell in enumerate(cells if cells.dtype.is_nested() else cells.to_list()):
        if isinstance(cell, pl.Series | list):
            sources[row] = np.array(cell.to_list() if isinstance(cell, pl.Series) else cell)
        elif isinstance(cell, np.ndarray) or hasattr(cell, "getpixel"):
            sources[row] = cell
        elif cell is not None and (name := str(cell).strip()).lower() not in GAPS:
            remote[row] = bool(URL.match(name))
            sources[row] = None if remote[row] else folder / name.replace("\\", "/")
    report_strays(column, remote, None, "local files")
    return Pictures(sources)
