"""Labels, whatever their case and spacing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
import polars as pl

from allsorts.core.answers import NO, UNTICKED, YES, are_yes_or_no
from allsorts.core.arrays import Mask
from allsorts.core.errors import InputError
from allsorts.core.names import name_key
from allsorts.core.sql import Steps, case
from allsorts.core.values import Labels
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import GAPS, Column
from allsorts.parsing.detection import holds_numbers, is_code
from allsorts.parsing.gaps import DASHES, is_no_answer, spelled
from allsorts.parsing.numbers import NumberParser
from allsorts.parsing.sql import is_among, label_in

_TICKS = (*YES, "x", "✓", "✔", "checked", "selected", "ticked", "on")
_MOST_ANSWERS = 50  # spellings in a column of yes and no
_WHOLE = re.compile(r"-?[1-9]\d*|0")
_NUMERAL = re.compile(r"(-?\d+)(?:\.0+|,00?|,(\d\d?))")


def label_key(label: str) -> str:
    """What the spellings of one label share. 1 and 1.0 are one, and so are "red" and "red."."""
    key = name_key(label)
    if key.endswith(".") and key[-3:-1].isalpha() and len(key) > 2:
        key = key[:-1]
    numeral = _NUMERAL.fullmatch(key)
    return ".".join(filter(None, numeral.groups())) if numeral else key


def holds_answers(labels: Collection[str]) -> bool:
    """Whether labels are yes and no, apart from "maybe" and those that decline."""
    answers = set()
    for key in map(label_key, labels):
        if key in YES + NO:
            answers.add(key)
        elif key != "maybe" and not is_no_answer(key):
            return False
    return bool(answers) and are_yes_or_no(answers)


class LabelParser(ColumnParser, tag="labels"):
    """Reads labels, each named by its commonest spelling."""

    accepts: ClassVar = {"spelling": Literal["plain", "yes/no", "codes"]}

    synonyms: dict[str, str]  # the name of a label, by its `label_key`, as are the gaps
    gaps: tuple[str, ...] = GAPS

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn which entries are gaps, and which are spellings of yes and of no."""
        return column.remembered(cls, lambda: cls._fit(column))

    @classmethod
    def _fit(cls, column: Column) -> Self:
        entries, told = column.distinct[0].to_list(), column.settings.get("spelling")
        gaps = (*column.gaps_among(entries), *map(spelled, _codes(column)))
        if told == "codes":
            gaps = tuple(gap for gap in gaps if gap != "na")
        elif told == "plain" and "missing" not in column.settings:
            gaps = (*gaps, "na")
        plain = cls({}, tuple(dict.fromkeys([*gaps, *map(label_key, gaps)])))
        if told in ("plain", "codes"):
            return plain
        counts = plain._counts(column)
        is_lone = len(counts) == 1 and "0" not in counts and not told
        if is_lone and (blanks := _blanks(column, plain.gaps)):
            synonyms = _box_synonyms(next(iter(counts)), blanks, column.cells.name)
            return cls(synonyms, tuple(gap for gap in plain.gaps if gap not in synonyms))
        if not (told or holds_answers(counts)):
            return plain
        synonyms = {}
        for words in (YES, NO):
            typed = (label for label, _ in counts.most_common() if label_key(label) in words)
            name = words[0] if column.cells.dtype == pl.Boolean else next(typed, words[0])
            synonyms |= dict.fromkeys(words, name)
        return cls({k: name for k, name in synonyms.items() if k not in plain.gaps}, plain.gaps)

    @classmethod
    def of_codes(cls) -> Self:
        """The parser for codes, among which NA is one."""
        return cls({}, tuple(gap for gap in GAPS if gap != "na"))

    @property
    def is_box(self) -> bool:
        """Whether an empty cell is an answer, as under a tick box."""
        return "" in self.synonyms

    def settings(self) -> dict[str, Any]:
        """The gaps that are not the usual ones."""
        codes = [gap for gap in self.gaps if gap not in GAPS]
        return {"missing": [int(c) if _WHOLE.fullmatch(c) else c for c in codes]} if codes else {}

    def parse(self, column: Column) -> Labels:
        """The labels."""
        keys, names = self._named(column)
        places = {key: place for place, key in enumerate(names)}
        recoded = np.array([places.get(key, -1) for key in keys], np.int32)
        codes = recoded.take(column.distinct[1])
        if self.is_box:
            codes = np.where(column.lacks_row, np.int32(-1), codes)
        if any(key and key not in places for key in keys):
            column.note_gaps(codes < 0)
        return Labels(codes, tuple(map(_commonest, names.values())))

    def find_gaps(self, column: Column) -> Mask:
        """Those that are no label."""
        entries, codes = column.distinct
        return np.array([self.key(entry) in self.gaps for entry in entries.to_list()], bool)[codes]

    def label_sql(self, steps: Steps, cells: Sequence[str], levels: Sequence[str]) -> str:
        """Each level is looked for in the spellings that share its key."""
        text, branches = label_in(steps, cells[0]), []
        for position, level in enumerate(levels):
            key = self.key(level)
            words = [level, key, *(word for word, name in self.synonyms.items() if name == key)]
            typed = (word + ending for word in words for ending in ("", ".", ".0", ".00"))
            spellings = [word for word in typed if self.key(word) == key]
            branches += [(is_among(text, spellings), position)] if spellings else []
        return steps.let(case(branches))

    def _named(self, column: Column) -> tuple[list[str], dict[str, Counter[str]]]:
        """The key of each distinct entry, and how often each label has each name, in order."""
        keys: list[str] = []
        names: dict[str, Counter[str]] = {}
        for entry, count in zip(column.distinct[0].to_list(), column.counts.tolist(), strict=True):
            keys.append(key := self.key(entry))
            if key not in self.gaps:
                is_typed = key == name_key(entry) and key not in self.synonyms
                name = " ".join(unicodedata.normalize("NFC", entry).split()) if is_typed else key
                names.setdefault(key, Counter())[name] += count
        return keys, {key: names[key] for key in sorted(names, key=str.casefold)}

    def _counts(self, column: Column) -> Counter[str]:
        """How often each label occurs. Too many to be yes and no are not all counted."""
        if len(column.sample) > _MOST_ANSWERS:
            return column.sample
        return Counter({_commonest(seen): seen.total() for seen in self._named(column)[1].values()})

    def key(self, label: str) -> str:
        """What all the spellings of a label share."""
        key = label_key(label)
        return self.synonyms.get(key, key)


def _commonest(names: Counter[str]) -> str:
    return min(names, key=lambda name: (-names[name], name))


def _codes(column: Column) -> tuple[float, ...]:
    """The numbers that mark gaps among labels which are numbers. An id may be any number."""
    is_declared = isinstance(column.cells.dtype, pl.Categorical | pl.Enum)
    if is_declared or is_code(column.header_words) or not holds_numbers(column):
        return ()
    try:
        return NumberParser.fit(column).codes
    except InputError:  # such as 1,000, which as a label need not be settled
        return ()


def _blanks(column: Column, gaps: Collection[str]) -> list[str]:
    """The entries that stand for an unticked box beside a lone label, if there are any."""
    entries, codes = column.distinct
    present = np.unique(codes[~np.broadcast_to(column.lacks_row, codes.shape)])
    found = {entry.lower() for entry in entries.gather(present)}
    if "" in found:
        return [""]
    declared = set(map(spelled, column.declared_codes))
    stand_ins = [gap for gap in (*DASHES, "na") if gap in found and gap in gaps]
    return ["", *stand_ins] if set(stand_ins) - declared else []


def _box_synonyms(label: str, blanks: list[str], header: str) -> dict[str, str]:
    """Yes and no for a tick, or the item that the header names. Any other label keeps its name."""
    key = label_key(label)
    is_item = len(key) > 1 and name_key(header).rstrip("]) .").endswith(key.rstrip("]) ."))
    if not is_item and (key not in _TICKS or key == "t"):
        return dict.fromkeys(blanks, "blank")
    synonyms = dict.fromkeys([*blanks, *NO, *UNTICKED], "no")
    return synonyms | dict.fromkeys([*_TICKS, key], "yes")
