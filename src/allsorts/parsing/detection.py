"""What a column looks like, from its header and a sample of its cells. Kinds detect by these."""

import re
import unicodedata
from collections import Counter

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.parsing.columns import Column
from allsorts.parsing.compounds import CLOCK_UNIT, in_one_unit
from allsorts.parsing.dates import DATE
from allsorts.parsing.gaps import is_no_answer
from allsorts.parsing.numbers import number_values, plain_numbers
from allsorts.parsing.numerals import FLAG, NUMBER, SIGNS
from allsorts.parsing.units import factor, unit_key

ID_WORDS = {"id", "uuid", "guid", "identifier", "mrn", "sku"}
URL = re.compile(r"^([a-zA-Z][\w+.-]+:)?//|^\\\\|^www\.")  # a network share is an address too
MOST = 0.8  # the share of a column that must be of one kind
ENOUGH = 10  # with fewer entries, that they all differ says nothing
_CODE_WORDS = ID_WORDS | {
    "code", "zip", "zipcode", "postcode", "plz", "phone", "fax", "isbn", "ssn",
}  # fmt: skip
_JOINED_ID = re.compile(  # as against "paid" and "lipid"
    r"(p|u|hh|resp|respondent|case|u?subj|subject|pat|patient|cust|customer|user|rec|record|pers"
    r"|person|study|site|store|order|product|item|emp|employee|student|school|sample|row)id"
    r"|id(no|nr|num|number|code)"
)
_SERIAL_WORDS = {"no", "nr", "num", "number", "key", "#", "seq", "seqn", "serial", "record", "case"}
_GROUPINGS = {
    "study", "site", "centre", "center", "batch", "clinic", "hospital", "ward", "litter", "region",
    "country", "race", "ethnicity", "religion", "occupation", "marital status",
}  # fmt: skip
_PERSON = re.compile(
    r"((first|last|full|given|family|patient|customer|user|contact|company) )?name|surname"
)
_ADDRESS = re.compile(r"(\w+ )?(address|street)( \d)?")
_COUNTER = re.compile(r"column 1|unnamed: 0|index|level_0|row([ ._]?(number|num|no|names?))?|obs|#")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_WORD = re.compile(r"(?<!\S)[^\s\d]*[^\W\d_][^\s\d]*(?!\S)")
_MOST_OPTIONS = 30  # of a closed question
_WHEN = re.compile(
    r"(\b|order|sale|start|end)date|datum|\b(day|dt|on|at)$"
    r"|\b(when|timestamp|fecha|created|updated|check ?(in|out))\b"
)
_RECENT_DAYS, _MOST_DAYS = (32_874, 51_136), 3653  # from 1990 to 2040; ten years
_DUE_TIES = 50  # pairs that would be equal by chance, were as many numbers measured in that range
_FIRST_ROWS = (0, 1, 1000, 1001)  # a run from elsewhere may be ages or years


def holds_numbers(column: Column) -> bool:
    """Whether a column is numeric, or empty."""
    return plain_numbers(column) is not None or not column.sample or _is_numeric(column)


def holds_dates(column: Column) -> bool:
    """Whether a column is typed as dates, or most of its cells spell one."""
    if column.cells.dtype in (pl.Date, pl.Datetime):
        return True
    if plain_numbers(column) is not None:
        return False
    found = sum(n for cell, n in column.sample.items() if DATE.match(_plain(cell)))
    return found >= 0.6 * column.sample.total() > 0


def holds_day_numbers(column: Column) -> bool:
    """Whether header and cells show dates as a spreadsheet's days, or such as 20240131."""
    if "date" in column.header_words and (values := whole_numbers(column)) is not None:
        low, high = values.min(), values.max()
        return bool(10_000 <= low <= high < 80_000 or 19e6 < low <= high < 21e6)
    return bool(_WHEN.search(" ".join(column.header_words))) and may_be_day_numbers(column)


def may_be_day_numbers(column: Column) -> bool:
    """Whether numbers look like a spreadsheet's days of some recent years, with any hours."""
    if (values := plain_numbers(column)) is None or column.cells.dtype.is_temporal():
        return False
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    is_recent = _RECENT_DAYS[0] <= low < high < min(_RECENT_DAYS[1], low + _MOST_DAYS)
    return bool(is_recent and (values % 10 > 0).any())  # sums of money are often round


def whole_numbers(column: Column) -> Floats | None:
    """The values, without the gaps, of a column of numbers in which none has a fraction."""

    def find() -> Floats | None:
        values = number_values(column) if holds_numbers(column) else np.empty(0)
        if any((some > np.floor(some)).any() for some in (values[:100], values)):
            return None
        return known if len(known := values[np.isfinite(values)]) else None

    return column.remembered("whole numbers", find)


def why_binary(column: Column) -> str | None:
    """Why numbers are two labels, if they are: only 0 and 1, or many times 1 and 2."""
    if (values := whole_numbers(column)) is None:
        return None
    low, high = values.min(), values.max()
    if low >= 0 and high <= 1:
        return "yes or no, as 1 or 0"
    is_coded = (low, high) == (1, 2) and len(values) >= 2 * ENOUGH
    return "two labels, as 1 and 2" if is_coded else None


def is_lone_label(column: Column) -> bool:
    """Whether the sample has one entry, in any letter case."""
    return len(set(map(str.lower, column.sample))) == 1


def why_codes(column: Column) -> str | None:
    """Why the entries are names, and neither amounts nor prose, if they are."""
    if not holds_numbers(column):
        if is_code(column.header_words):
            return "the header names a code"
        if _ADDRESS.fullmatch(" ".join(column.header_words)) and is_varied(column):
            return "addresses"
        is_names = _PERSON.fullmatch(" ".join(column.header_words)) and is_varied(column)
        is_names = is_names and not any(map(str.islower, column.sample))
        return "names" if is_names and mean_words(column) < 3.5 else None
    if (values := whole_numbers(column)) is None:
        return None
    if is_code(column.header_words):
        return "the header names a code"
    is_grouping = " ".join(column.header_words) in _GROUPINGS
    if is_grouping and len(np.unique(values)) <= min(_MOST_OPTIONS, len(values) / 3):
        return "the header names a grouping"
    may_be_padded = column.cells.dtype == pl.String and values.max() >= 100
    is_padded = may_be_padded and column.cells.head(5000).str.contains(r"^0\d+$").any()
    return "digits with leading zeros" if is_padded else None


def is_serial(column: Column) -> bool:
    """Whether the header speaks of a serial number, and no number repeats."""
    is_called_so = _SERIAL_WORDS.intersection(column.header_words[-1:])
    values = whole_numbers(column) if is_called_so else None
    return values is not None and len(np.unique(values)) == len(values) >= ENOUGH


def counts_rows(column: Column) -> bool:
    """Whether a column only numbers the rows."""
    if (values := whole_numbers(column)) is None:
        return False
    low, high = values.min(), values.max()
    is_run = high - low + 1 == len(values) >= 2 * ENOUGH and (low in _FIRST_ROWS or low > 2100)
    may_count = is_run or is_counter(column.cells.name) or _is_thinned_run(values, low, high)
    return may_count and len(np.unique(values)) == len(column.cells)


def _is_thinned_run(values: Floats, low: float, high: float) -> bool:
    """Whether numbers, if none repeats, are a count from which rows were dropped here and there."""
    span, is_years = high - low + 1, low > _FIRST_ROWS[-1] and high <= 2100
    if low < 0 or is_years or not len(values) < span < len(values) ** 2 / (2 * _DUE_TIES):
        return False
    if len(np.unique(first := values[:5000])) < len(first):  # spares most amounts the long sort
        return False
    steps = np.diff(np.sort(values))
    return bool(steps.min() == 1 and np.count_nonzero(steps > 1) >= ENOUGH)


def is_counter(header: str) -> bool:
    """Whether a header is one that programs give to their row numbers."""
    return bool(_COUNTER.fullmatch(header.lower()))


def is_code(words: list[str]) -> bool:
    """Whether the words of a header say that its numbers are names, not amounts."""
    if not words or "of" in words:  # lines of code
        return False
    return (
        words[-1] in _CODE_WORDS
        or words[0] in ("id", "zip")
        or bool(_JOINED_ID.fullmatch(words[-1]))
    )


def count_words(cell: str) -> float:
    """Words without digits. In a script without spaces, two characters count as one."""
    cell = cell[:300]
    return max(len(_WORD.findall(cell)), len(_UNSPACED.findall(cell)) / 2)


def mean_words(column: Column) -> float:
    """How many words a cell has on average."""
    total = sum(count_words(cell) * count for cell, count in column.sample.items())
    return total / column.sample.total()


def variety(column: Column) -> tuple[int, int]:
    """How many entries differ, and among how many."""
    n_distinct, total = len(set(map(str.lower, column.sample))), column.sample.total()
    if n_distinct > total / 2 and len(column.cells) > total and mean_words(column) < 6:
        # A sample repeats less than the whole.
        return column.remembered("unique", column.strings.n_unique), column.strings.count()
    return n_distinct, total


def is_varied(column: Column) -> bool:
    """Whether nearly every entry differs."""
    n_distinct, total = variety(column)
    return n_distinct > MOST * total


def is_closed(counts: Counter[str]) -> bool:
    """Whether entries come from a short list: a few that recur make up most of what is written."""
    sizes = {entry: count * len(entry) for entry, count in counts.items()}
    options = [entry for entry, count in counts.most_common(_MOST_OPTIONS) if count > 2]
    return sum(sizes[entry] for entry in options) >= MOST * sum(sizes.values())


def shares_words(column: Column) -> bool:
    """Whether different entries have words in common, as phrases do and names do not."""
    if len(column.sample) < 2 * ENOUGH or column.share(_UNSPACED) > 0.5:
        return True
    words = _entries_by_word(column)
    return sum(count for count in words.values() if count > 1) > 0.25 * words.total()


def holds_options(column: Column) -> bool:
    """Whether entries are the options of a question, and not many mixtures of a few words."""
    if not is_closed(column.sample):
        return False
    words = _entries_by_word(column)
    return sum(n > 2 for n in column.sample.values()) < ENOUGH or len(words) > words.total() / 3


def _entries_by_word(column: Column) -> Counter[str]:
    entries = {cell.lower()[:300] for cell in column.sample}
    return Counter(word for entry in entries for word in set(re.findall(r"[^\W\d_]{2,}", entry)))


def _plain(cell: str) -> str:
    """The cell with odd spaces and digits made plain."""
    if cell.isascii():
        return cell
    return unicodedata.normalize("NFKC", cell[:60]).translate(str.maketrans(SIGNS))


def _is_numeric(column: Column) -> bool:
    """Whether a column holds numbers in one unit, apart from a few remarks."""
    return column.remembered("numeric", lambda: _are_numbers(column.sample))


def _unit(found: re.Match[str]) -> str:
    unit = found["currency"] or found["unit"] or ""
    return "" if FLAG.fullmatch(unit) else unit_key(unit).replace(CLOCK_UNIT, "min")


def _are_numbers(sample: Counter[str]) -> bool:
    if any(re.fullmatch(r"\d+(,\d\d?){2,}", cell) for cell in sample):
        return False  # boxes ticked, such as 1,3,4
    if all(re.fullmatch(r"\d0s|\d+[A-J]", cell) for cell in sample):
        return False  # decades of life; sizes and seats
    sample = Counter({cell: n for cell, n in sample.items() if not is_no_answer(cell[:60].lower())})
    matches = {cell: NUMBER.match(in_one_unit(_plain(cell))) for cell in sample}
    units = {
        cell: _unit(found)
        for cell, found in matches.items()
        if found and not any(found.group("limit", "bound", "open"))
    }
    usual = Counter(filter(None, units.values())).most_common(1)
    numbers = [cell for cell, unit in units.items() if not unit or factor(unit, usual[0][0])]
    count, total = sum(sample[cell] for cell in numbers), sample.total()
    remarks = len(sample) - len(numbers)
    if not numbers or (len(numbers) <= 5 and total - count >= max(5, total / 10)):
        return False  # levels such as 2, 4 and "more"
    return count >= MOST * total or (count >= 0.3 * total and remarks <= min(5, len(numbers) / 2))
