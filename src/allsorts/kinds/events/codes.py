"""A log's columns of codes: which to keep, and what to call each code."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints, Mask, rows_where
from allsorts.core.codes import count_levels, sorted_pairs
from allsorts.core.stored import Stored
from allsorts.kernels.hashing import Numbering
from allsorts.kinds.events.lines import NEARLY_ALWAYS, LogSample
from allsorts.kinds.terms import SMALL_CORPUS
from allsorts.parsing.columns import Column, is_gap
from allsorts.parsing.ids import positions
from allsorts.parsing.units import share_of_units

_MOST_NAMES = 20_000
_SAME = 0.9  # how far two columns settle each other, if one names the other's codes
_RELATED = 0.6  # and how far one settles another of its family
_FINE = 0.85  # of the entropy of the finest, at which a column is no mere grouping of it
_WORDS = re.compile(r"^\D*[^\W\d_]{3}\D*$|[^\W\d_]{3}.* | .*[^\W\d_]{3}")


class Codes(Stored):
    """A column of codes. They keep their fitted names, so new lines need no look-up table."""

    header: str
    names: dict[str, str]  # by `_keys`
    gaps: tuple[str, ...]

    @classmethod
    def fit(cls, codes: Column, names: Column, owners: Ints) -> Self:
        """Learn each code's commonest name, which may be a spelling of itself.

        Among many objects, a name that only one has would be a record of it, and is of no use.
        """
        (entries, places), (labels, label_places) = codes.distinct, names.distinct
        lines = pl.DataFrame({"code": places, "label": label_places, "owner": owners})
        pairs = (
            lines.filter(pl.col("owner") >= 0)
            .group_by("code", "label")
            .agg(pl.len(), first=pl.min("owner"), last=pl.max("owner"))
        )
        own, label = entries.gather(pairs["code"]), labels.gather(pairs["label"])
        is_nameless = is_gap(label, names.gaps)
        found = pl.DataFrame(
            {
                "key": _keys(own),
                "name": own.str.strip_suffix(".0").zip_with(is_nameless | (own == label), label),
                "is_named": ~is_nameless,
                "count": pairs["len"],
                "first": pairs["first"],
                "last": pairs["last"],
            }
        ).filter(~is_gap(own, codes.gaps))
        if owners.max() + 1 >= SMALL_CORPUS:
            shared = (pl.min("first").over(h) < pl.max("last").over(h) for h in ("key", "name"))
            found = found.filter(pl.any_horizontal(shared))
        found = found.sort("is_named", "count", "name", descending=[True, True, False])
        found = found.unique("key", keep="first", maintain_order=True).head(_MOST_NAMES)
        return cls(codes.cells.name, dict(found.sort("key")["key", "name"].iter_rows()), codes.gaps)

    def by_object(self, column: Column, owners: Ints, is_counted: Mask, count: int) -> pl.Series:
        """Each object's codes in order, once for every line. Null if it has none."""
        entries, places = column.distinct
        names = _keys(entries).replace_strict(self.names, default=entries, return_dtype=pl.String)
        # As an enum, each line's code is a small number, which is never compared as text again.
        codes = names.cast(pl.Enum(levels := names.unique().sort()))
        ranks = np.where(is_gap(entries, self.gaps).to_numpy(), -1, codes.to_physical().cast(int))
        ranks = ranks.take(places)
        kept = rows_where(is_counted & (ranks >= 0))
        owners, ranks = sorted_pairs(owners[kept], ranks[kept])
        return gathered_by(owners, levels.cast(codes.dtype).gather(ranks), count)


def gathered_by(owners: Ints, cells: pl.Series, count: int) -> pl.Series:
    """A list of cells for each object, from rows that are sorted by their owners."""
    frame = pl.DataFrame({"owner": pl.Series(owners).set_sorted(), "cell": cells})
    lists = frame.group_by("owner", maintain_order=True).agg("cell")
    rows = np.full(count, -1)
    rows[lists["owner"].to_numpy()] = np.arange(lists.height)
    return lists["cell"].gather(positions(rows))


def _keys(entries: pl.Series) -> pl.Series:
    """What the spellings of one code share, as with `label_key` but for many at once."""
    keys = entries.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    return keys.str.replace(r"^(\d+)\.0+$|(\p{L}{2})\.$", "$1$2")


class Choice(NamedTuple):
    """What becomes of some columns of codes."""

    mixes: dict[str, str]  # the header of the codes, by that of their names
    left_out: dict[str, str]


def choose_codes(lines: LogSample, headers: list[str], asked_for: Collection[str]) -> Choice:
    """The columns whose mix says something of its own.

    Columns that go with a finer one are a family, as a drug's class, route and unit are. A family
    gives its codes, under their most readable names, and at most one coarser grouping of them.
    """
    codes = {header: lines.codes(header) for header in headers}
    families: dict[str, list[str]] = {}
    for header in sorted(headers, key=lambda header: -_entropy(codes[header])):
        known = codes[header] >= 0
        finer = (
            source
            for source in families
            if lines.settles(codes[source], codes[header]) >= _RELATED
            and (codes[source][known] >= 0).mean() >= _SAME
        )
        families.setdefault(next(finer, header), []).append(header)
    mixes, left_out = dict[str, str](), dict[str, str]()
    for family in families.values():
        kept = _kept_of(family, lines, asked_for)
        used = {*kept, *kept.values()}
        left_out |= {h: f"it goes with {next(iter(kept))!r}" for h in family if h not in used}
        mixes |= kept
    return Choice({header: mixes[header] for header in headers if header in mixes}, left_out)


def _kept_of(family: list[str], lines: LogSample, asked_for: Collection[str]) -> dict[str, str]:
    """The mixes of a family whose finest column is first, as in `Choice`."""
    codes = {header: lines.codes(header) for header in family}
    readable = {header: lines.columns[header].share(_WORDS) > 0.5 for header in family}
    fine = [h for h in family if _entropy(codes[h]) >= _FINE * _entropy(codes[family[0]])]
    name = min(fine, key=lambda header: (header not in asked_for, not readable[header]))

    def settles(source: str, target: str) -> bool:
        return lines.settles(codes[source], codes[target]) >= _SAME

    keys = (
        key
        for key in fine
        if not (readable[key] or key in asked_for) and settles(key, name) and settles(name, key)
    )
    groups = [
        header
        for header in family
        if header not in fine and settles(name, header) and _is_even(codes[header])
    ]
    # People think of codes in a dozen or so named groups.
    groups.sort(
        key=lambda h: (h not in asked_for, abs(_entropy(codes[h]) - np.log(12)) - readable[h])
    )
    others = [*groups[:1], *(header for header in family if header in asked_for)]
    return {name: next(keys, name)} | {header: header for header in others if header != name}


def _is_even(codes: Ints) -> bool:
    """Whether no one entry, such as "other" or none at all, stands for most of several."""
    counts = np.unique(codes, return_counts=True)[1]
    return bool(counts.max() <= max(0.5, 1.6 / len(counts)) * len(codes))


def _entropy(codes: Ints) -> float:
    shares = np.unique(codes, return_counts=True)[1] / len(codes)
    return float(-shares @ np.log(shares))


def why_no_mix(lines: LogSample, header: str) -> str | None:
    """Why a column's entries say nothing that objects could share, if they do not."""
    codes = lines.codes(header)
    if (known := codes >= 0).mean() < 1 - NEARLY_ALWAYS:
        return "it is nearly empty"
    sample = lines.columns[header].sample
    spelled = Counter({entry: n for entry, n in sample.items() if len(entry) > 1})
    if share_of_units(spelled) * spelled.total() > sample.total() / 2:
        return "it holds units"
    uses = codes[known][Numbering().add(codes[known], lines.owners[known])[0]]
    if (np.bincount(uses)[codes[known]] > 1).mean() < 0.2 and count_levels(codes) >= 10:
        return "it is an identifier, as few objects share an entry"
    if np.bincount(codes[known]).max() > 0.99 * len(codes):
        return "nearly every line has the same entry"
    return None
