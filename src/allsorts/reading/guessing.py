"""The kind of a column, guessed from its header and a sample of its cells."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.core.sheet import PICTURE_SUFFIXES
from allsorts.parsing.columns import Column
from allsorts.parsing.dates import DATE
from allsorts.parsing.labels import NO_ANSWER, guess_spelling, label_key
from allsorts.parsing.numbers import NUMBER, SIGNS, number_values, plain_numbers
from allsorts.parsing.scales import scale_order
from allsorts.reading.contents import URL, tag_separator
from allsorts.reading.places import holds_places

ID_WORDS = {"id", "uuid", "guid", "identifier", "mrn", "sku"}
_CODE_WORDS = ID_WORDS | {"code", "zip", "zipcode", "postcode", "plz", "phone", "isbn", "ssn"}
_PERSON = re.compile(r"((first|last|full|given|family|patient|customer|user) )?name|surname")
_PROSE_WORDS = {"text", "description", "comment", "comments", "note", "notes", "review", "title"}
_COUNTER = re.compile(r"column 1|unnamed: 0|index|row( number| no)?|#")
_PICTURE = re.compile("(" + "|".join(map(re.escape, PICTURE_SUFFIXES)) + ")$", re.IGNORECASE)
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_WORD = re.compile(r"(?<!\S)[^\s\d]*[^\W\d_][^\s\d]*(?!\S)")
_FIRST_ROWS = (0, 1, 1000, 1001)  # a run from elsewhere may be ages or years
_MOST = 0.8  # the share of a column that must be of one kind
_ENOUGH = 10  # with fewer entries, that they all differ says nothing


class Guess(NamedTuple):
    """A kind, or None for a column to leave out, and why."""

    kind: str | None
    reason: str


_IDENTIFIER = Guess(None, "it is an identifier, as nearly every entry differs")


def guess_kind(column: Column) -> Guess:
    """The kind that a person would give a column."""
    if guess := _from_type(column):
        return guess
    values = plain_numbers(column)
    if values is None:
        if not column.sample:
            return Guess("category", "labels")
        if _share_of(column, DATE) >= 0.6:
            return Guess("date", "dates")
        if holds_places(column):
            return Guess("location", "latitudes with longitudes")
        if not _is_numeric(column):
            return _from_words(column)
        values = number_values(column)
    return _from_numbers(column, values)


def holds_numbers(column: Column) -> bool:
    """Whether a column is numeric, or empty."""
    return plain_numbers(column) is not None or not column.sample or _is_numeric(column)


def is_counter(header: str) -> bool:
    """Whether a header is one that programs give to their row numbers."""
    return bool(_COUNTER.fullmatch(header.lower()))


def is_code(words: list[str]) -> bool:
    """Whether the words of a header say that its numbers are names, not amounts."""
    if not words or "of" in words:  # lines of code
        return False
    return words[-1] in _CODE_WORDS or words[0] in ("id", "zip")


def _from_type(column: Column) -> Guess | None:
    dtype = column.cells.dtype
    if "order" in column.settings:
        return Guess("ordinal", "its order was given")
    if "separator" in column.settings:
        return Guess("tags", "its separator was given")
    if "latitude" in column.settings:
        return Guess(
            "location", "the columns {latitude!r} and {longitude!r}".format(**column.settings)
        )
    if column.sheet.folder_of:
        return Guess(column.sheet.folder_of, "the files of a folder")
    if dtype == pl.Object or (isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_nested()):
        return Guess("image", "pictures")
    if isinstance(dtype, pl.List | pl.Array):
        if not (dtype.inner.is_numeric() or dtype.inner == pl.Boolean):
            return Guess("tags", "lists of labels")
        if dtype == pl.Array or column.cells.list.len().drop_nulls().n_unique() == 1:
            return Guess("vector", "as many numbers for each object")
        return Guess("series", "lists of numbers, of unequal length")
    if dtype == pl.Enum:
        return Guess("ordinal", "ordered categories")
    if dtype in (pl.Date, pl.Datetime):
        return Guess("date", "dates")
    return Guess(None, "it holds raw bytes") if dtype == pl.Binary else None


def _share_of(column: Column, pattern: re.Pattern[str]) -> float:
    """The share of the sample that matches, with odd spaces and digits made plain."""
    found = sum(n for cell, n in column.sample.items() if pattern.match(_plain(cell)))
    return found / column.sample.total()


def _plain(cell: str) -> str:
    if cell.isascii():
        return cell
    return unicodedata.normalize("NFKC", cell[:60]).translate(str.maketrans(SIGNS))


def _is_numeric(column: Column) -> bool:
    """Whether a column holds numbers in one unit, apart from a few remarks."""
    if any(re.fullmatch(r"\d+(,\d\d?){2,}", cell) for cell in column.sample):
        return False  # boxes ticked, such as 1,3,4
    units = {
        cell: (found["currency"] or found["unit"] or "").strip().lower().rstrip("s")
        for cell in column.sample
        if (found := NUMBER.match(_plain(cell))) and not found["limit"]
    }
    usual = Counter(filter(None, units.values())).most_common(1)
    numbers = [cell for cell, unit in units.items() if not unit or unit == usual[0][0]]
    count, total = sum(column.sample[cell] for cell in numbers), column.sample.total()
    remarks = len(column.sample) - len(numbers)
    if len(numbers) <= 5 and total - count >= max(5, total / 10):
        return False  # levels such as 2, 4 and "more"
    return count >= _MOST * total or (count >= 0.3 * total and remarks <= min(5, len(numbers) / 2))


def _from_numbers(column: Column, values: Floats) -> Guess:
    has_fractions = any((some > np.floor(some)).any() for some in (values[:100], values))
    if has_fractions or not len(values := values[np.isfinite(values)]):
        return Guess("number", "numbers")
    low, high, words = values.min(), values.max(), column.header_words
    if low >= 0 and high <= 1:
        return Guess("category", "yes or no, as 1 or 0")
    if "date" in words and (10_000 <= low <= high < 80_000 or 19e6 < low <= high < 21e6):
        return Guess("date", "dates written as numbers")
    if is_code(words):
        return _from_codes(column, "the header names a code")
    may_be_padded = column.cells.dtype == pl.String and high >= 100
    if may_be_padded and column.cells.head(5000).str.contains(r"^0\d+$").any():
        return _from_codes(column, "digits with leading zeros")
    is_serial = words[-1:] in (["no"], ["nr"], ["number"], ["key"]) and len(values) >= _ENOUGH
    if is_serial and len(np.unique(values)) == len(values):
        return _IDENTIFIER
    is_run = high - low + 1 == len(values) >= 2 * _ENOUGH and (low in _FIRST_ROWS or low > 2100)
    if (is_run or is_counter(column.cells.name)) and len(np.unique(values)) == len(column.cells):
        return Guess(None, "it counts the rows")
    return Guess("number", "numbers")


def _from_codes(column: Column, reason: str) -> Guess:
    """Labels where they repeat, an identifier where they do not."""
    cells = column.strings.drop_nulls()
    if cells.n_unique() > max(_MOST * len(cells), 2):
        return _IDENTIFIER
    return Guess("category", reason)


def _from_words(column: Column) -> Guess:
    sample, header = column.sample, column.header_words
    if column.share(URL) >= 0.5:
        return Guess(None, "it holds web addresses, which are never fetched")
    if column.share(_PICTURE) >= 0.5:
        return Guess("image", "paths of pictures")
    if len(sample) <= 60:
        keys = {label_key(cell) for cell in sample} - NO_ANSWER
        if guess_spelling(sample) == "yes/no":
            return Guess("category", "yes or no")
        if len(keys) > 2 and (order := scale_order(keys)):
            return Guess("ordinal", f"a scale from {order[0]!r} to {order[-1]!r}")
    if _is_tags(column):
        return Guess("tags", f"lists separated by {tag_separator(column)!r}")
    return (
        _from_codes(column, "the header names a code") if is_code(header) else _from_length(column)
    )


def _from_length(column: Column) -> Guess:
    """Text is long, or several words that seldom repeat. One word that never does is an id."""
    sample, header = column.sample, column.header_words
    length = sum(_count_words(cell) * count for cell, count in sample.items()) / sample.total()
    variety, total = len(set(map(str.lower, sample))), sample.total()
    if length < 6 and variety > total / 2 and len(column.cells) > total:  # a sample repeats less
        variety, total = column.strings.n_unique(), column.strings.count()
    is_varied = variety > _MOST * total
    is_names = _PERSON.fullmatch(" ".join(header)) and not any(map(str.islower, sample))
    if is_varied and is_names and length < 2.5:
        return _from_codes(column, "names")
    is_phrases = (is_varied and variety > 3) or _PROSE_WORDS & set(header)
    if (
        length >= 6
        or (length >= 4 and variety > min(20, total / 2))
        or (length >= 1.5 and is_phrases)
    ):
        return Guess("text", f"free text of about {length:.0f} words")
    if total >= _ENOUGH and is_varied:
        return _from_codes(column, "labels that repeat")
    return Guess("category", "labels that repeat" if variety < total else "short labels")


def _count_words(cell: str) -> float:
    """Words without digits. In a script without spaces, two characters count as one."""
    cell = cell[:300]
    return max(len(_WORD.findall(cell)), len(_UNSPACED.findall(cell)) / 2)


def _is_tags(column: Column) -> bool:
    """Whether cells are lists of short items that recur, and not phrases or "Paris, France"."""
    separator = tag_separator(column)
    lists = [[t.strip(" []'\"") for t in cell.lower().split(separator)] for cell in column.sample]
    if sum(len(items) > 1 for items in lists) < 0.15 * len(lists):
        return False
    tags = Counter(tag for items in lists for tag in items)
    length = sum(_count_words(tag) * count for tag, count in tags.items()) / tags.total()
    if {"tags", "keywords", "genres"} & set(column.header_words):
        return True
    firsts, rest = {items[0] for items in lists}, {tag for items in lists for tag in items[1:]}
    moves = len(firsts & rest) >= 0.15 * min(len(firsts), len(rest))
    return length <= 2.5 and len(tags) <= _MOST * tags.total() and moves
