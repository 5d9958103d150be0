"""Categories, in no order or in one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

import numpy as np
import polars as pl

from allsorts.core.errors import InputError
from allsorts.core.values import Labels, name_key
from allsorts.parsing.columns import GAPS, Column
from allsorts.parsing.numbers import report_strays
from allsorts.parsing.scales import numeric_order, scale_order

_YES_NO = dict.fromkeys(["yes", "y", "true", "t", "1", "ja", "oui", "sí", "wahr", "vrai"], "yes")
_YES_NO |= dict.fromkeys(["no", "n", "false", "f", "0", "nein", "non", "falsch", "faux"], "no")
SPELLINGS = ("plain", "yes/no", "codes")
NO_ANSWER = {
    "don't know",
    "dont know",
    "unknown",
    "not applicable",
    "prefer not to say",
    "not sure",
}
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
    keys = {label_key(label) for label in labels} - GAPS
    answers = {_YES_NO[key] for key in keys if key in _YES_NO}
    others = keys - _YES_NO.keys() - NO_ANSWER - {"maybe"}
    if answers and not others and keys not in ({"f"}, {"t"}, {"n"}, {"f", "n"}):
        return "yes/no"
    capitals = [label for label in labels if label.lower() not in GAPS and label.isupper()]
    return "codes" if capitals and all(len(key) == 2 and key.isalpha() for key in keys) else "plain"


def parse_labels(column: Column) -> Labels:
    """Read a column as categories, each named by its commonest spelling."""
    entries, codes = column.distinct
    typed = entries.to_list()
    spelling = column.settings.setdefault("spelling", guess_spelling(typed))
    keys: list[str | None] = []
    names: dict[str, Counter[str]] = {}
    for entry, count in zip(typed, np.bincount(codes).tolist(), strict=True):
        key = label_key(entry)
        if key in GAPS and (key, spelling) != ("na", "codes"):
            keys.append(None)
            continue
        if spelling == "yes/no" and key in _YES_NO:
            key = entry = _YES_NO[key]
        keys.append(key)
        entry = key if key != name_key(entry) else unicodedata.normalize("NFC", entry)
        names.setdefault(key, Counter())[" ".join(entry.split())] += count
    places: dict[str | None, int] = {key: place for place, key in enumerate(sorted(names))}
    levels = [min(seen, key=lambda n: (-seen[n], n)) for _, seen in sorted(names.items())]
    return Labels(
        np.array([places.get(key, -1) for key in keys], np.int32).take(codes), tuple(levels)
    )


def parse_ordered(column: Column) -> Labels:
    """Read a column as ordered labels. One that is not in the order becomes a gap, with a note."""
    labels = parse_labels(column)
    order = [str(level) for level in column.settings.get("order") or _find_order(column, labels)]
    same = _YES_NO if column.settings["spelling"] == "yes/no" else {}
    keys = [same.get(key, key) for key in map(label_key, order)]
    if len(set(keys)) < len(keys):
        raise InputError(f"The order of {column.cells.name!r} repeats a level. List each once.")
    ranks = {key: rank for rank, key in enumerate(keys)}
    codes = np.array([*(ranks.get(label_key(n), -1) for n in labels.levels), -1])[labels.codes]
    report_strays(column, labels.present & (codes < 0), None, "the levels of its order")
    if order:
        column.settings["order"] = order
    return Labels(codes, tuple(order))


def _find_order(column: Column, labels: Labels) -> list[str]:
    if isinstance(column.cells.dtype, pl.Enum):
        levels = {label_key(level): level for level in column.cells.dtype.categories}
        return [level for key, level in levels.items() if key not in GAPS]
    levels = {label_key(level): level for level in labels.levels}
    keys = [key for key in levels if key not in NO_ANSWER]
    order = scale_order(keys) or numeric_order(keys)
    if order is None and len(keys) > 2:
        raise InputError(
            f"{column.title} has levels in no known order ({', '.join(labels.levels[:6])}). List "
            "them, lowest first, as its 'order' setting, or give it the kind 'category'."
        )
    return [levels[key] for key in order or keys]
