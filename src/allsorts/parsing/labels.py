"""Labels, whatever their case and spacing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import ClassVar, Literal, Self

import numpy as np

from allsorts.core.names import name_key
from allsorts.core.values import Labels
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import GAPS, Column

_YES_NO = dict.fromkeys(["yes", "y", "true", "t", "1", "ja", "oui", "sí", "wahr", "vrai"], "yes")
_YES_NO |= dict.fromkeys(["no", "n", "false", "f", "0", "nein", "non", "falsch", "faux"], "no")
NO_ANSWER = {
    "don't know", "dont know", "unknown", "not applicable", "prefer not to say", "not sure",
}  # fmt: skip
_NUMERAL = re.compile(r"(-?\d+)(?:\.0+|,00?|,(\d\d?))")


def label_key(label: str) -> str:
    """What the spellings of one label share. 1 and 1.0 are one, and so are "red" and "red."."""
    key = name_key(label)
    if key.endswith(".") and key[-3:-1].isalpha() and len(key) > 2:
        key = key[:-1]
    numeral = _NUMERAL.fullmatch(key)
    return ".".join(filter(None, numeral.groups())) if numeral else key


def guess_spelling(labels: Collection[str]) -> str:
    """Whether labels are "yes/no" answers, "codes" among which NA is one, or "plain"."""
    keys = {label_key(label) for label in labels}.difference(GAPS)
    answers = {_YES_NO[key] for key in keys if key in _YES_NO}
    others = keys - _YES_NO.keys() - NO_ANSWER - {"maybe"}
    if answers and not others and keys not in ({"f"}, {"t"}, {"n"}, {"f", "n"}):
        return "yes/no"
    capitals = [label for label in labels if label.lower() not in GAPS and label.isupper()]
    return "codes" if capitals and all(len(key) == 2 and key.isalpha() for key in keys) else "plain"


class LabelParser(ColumnParser, tag="labels"):
    """Reads labels, each named by its commonest spelling."""

    accepts: ClassVar = {"spelling": Literal["plain", "yes/no", "codes"]}

    synonyms: dict[str, str]  # by `label_key`, as are the gaps
    gaps: tuple[str, ...] = GAPS

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn whether the labels are yes or no, and whether NA is one."""
        told = column.settings.get("spelling")
        return cls.spelled(told or guess_spelling(column.distinct[0].to_list()))

    @classmethod
    def spelled(cls, spelling: str) -> Self:
        """The parser for one of the answers of `guess_spelling`."""
        gaps = tuple(gap for gap in GAPS if (gap, spelling) != ("na", "codes"))
        return cls(_YES_NO if spelling == "yes/no" else {}, gaps)

    def parse(self, column: Column) -> Labels:
        """The labels."""
        entries, codes = column.distinct
        keys: list[str] = []
        names: dict[str, Counter[str]] = {}
        for entry, count in zip(entries.to_list(), np.bincount(codes).tolist(), strict=True):
            keys.append(key := self.key(entry))
            if key not in self.gaps:
                is_typed = key == name_key(entry) and key not in self.synonyms
                name = " ".join(unicodedata.normalize("NFC", entry).split()) if is_typed else key
                names.setdefault(key, Counter())[name] += count
        places = {key: place for place, key in enumerate(sorted(names))}
        levels = [min(seen, key=lambda n: (-seen[n], n)) for _, seen in sorted(names.items())]
        recoded = np.array([places.get(key, -1) for key in keys], np.int32)
        return Labels(recoded.take(codes), tuple(levels))

    def key(self, label: str) -> str:
        """What all the spellings of a label share."""
        key = label_key(label)
        return self.synonyms.get(key, key)
