"""The words and tags that are distinctive of each cluster."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints, Mask
from allsorts.core.values import Labels, Texts
from allsorts.core.wording import clipped, percent
from allsorts.explain.measures import Measure
from allsorts.explain.sample import Groups, Sample
from allsorts.explain.traits import Trait
from allsorts.kinds.text import words_of

_LISTED, _IN_A_NAME = 6, 3
_MOST_TERMS, _LONGEST_READ = 5000, 5000  # terms; characters of a text
_LEAST_GAIN = 0.02
_LEAST_USERS = 3  # a rarer word describes an object, not a cluster


def word_traits(name: str, values: Texts, sample: Sample) -> Iterator[tuple[int, Trait, Measure]]:
    """For each cluster: its place, its trait, and who uses the words that mark it.

    A word ranks by its term in the Kullback-Leibler divergence of the cluster from the rest, so it
    must be both common inside and rare outside. The effect is that of using any of a few.
    """
    values, groups, shown = values.take(sample.rows), sample.groups, clipped(name)
    is_tags, present = values.values.dtype == pl.List, values.present
    users, codes, terms = _uses(values.values, is_tags)
    cells, shape = groups.places[users] * len(terms) + codes, (groups.count, len(terms))
    weights = None if groups.weights is None else groups.weights[users]
    seen = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    counts = np.bincount(cells, weights, np.prod(shape)).reshape(shape)
    sizes = groups.totals(present)
    for at in np.flatnonzero((sizes > 0) & (sizes < sizes.sum())).tolist():
        rest = sizes.sum() - sizes[at]
        inside, outside = counts[at] / sizes[at], (counts.sum(axis=0) - counts[at]) / rest
        scores = inside * np.log((inside + 0.01) / (outside + 0.01))
        scores[(seen[at] < _LEAST_USERS) | (inside < 1.5 * outside)] = 0
        best = [term for term in np.argsort(-scores, kind="stable")[:_LISTED] if scores[term] > 0]
        if not best:
            continue
        marks, uses = _marking({term: users[codes == term] for term in best}, present, groups, at)
        ours, theirs = (shares[at, 1] for shares in groups.shares(uses, 2))
        words = [
            clipped(terms[t], 24) for t in best[:_IN_A_NAME] if scores[t] > scores[best[0]] / 5
        ]
        either = " or ".join(f"“{clipped(terms[term], 24)}”" for term in marks)
        trait = {
            "field": name,
            "subject": shown,
            "aspect": "words",
            "label": shown,
            "exact": sample.is_whole,
            "known": [round(sizes[at]), round(rest)],
            "effect": ours - theirs,
            "phrase": f"“{', '.join(words)}”",
            "level": either,
            "inside": ours,
            "outside": theirs,
            "figures": [percent(ours), percent(theirs)],
            "shares": [[terms[term], inside[term], outside[term]] for term in best],
        }
        levels = f"does not have {either}", f"has {either}"
        yield at, trait, Measure(name, shown, shown, Labels(uses, levels), "words")


def _marking(
    users: dict[int, Ints], present: Mask, groups: Groups, place: int
) -> tuple[list[int], Ints]:
    """A few of the terms, each of which makes "uses any" a sharper test, and who passes it."""
    uses, marks, to_beat = np.where(present, 0, -1), list[int](), 0.0
    for term, rows in users.items():
        trial = uses.copy()
        trial[rows] = 1
        effect = np.subtract(*groups.shares(trial, 2))[place, 1]
        if len(marks) < _IN_A_NAME and effect > to_beat:
            uses, marks, to_beat = trial, [*marks, term], effect + _LEAST_GAIN
    return marks, uses


def _uses(texts: pl.Series, is_tags: bool) -> tuple[Ints, Ints, list[str]]:
    """Who uses which term, once each, and the terms in their commonest spelling."""
    term = pl.col("term")
    if is_tags:
        found = texts.alias("term").to_frame().with_row_index("row").explode("term").drop_nulls()
        found = found.with_columns(key=term.str.to_lowercase())
    else:
        found = words_of(texts.str.head(_LONGEST_READ)).with_columns(key=term.str.strip_suffix("s"))
        found = found.filter(~term.str.contains(r"^\d+$"))
    spellings = found.group_by("key", "term").len().sort("len", "term", descending=[True, False])
    terms = spellings.unique("key", keep="first", maintain_order=True).head(_MOST_TERMS)
    uses = found.join(terms.select("key").with_row_index("code"), on="key").select("row", "code")
    uses = uses.unique().sort("row", "code")
    return uses["row"].to_numpy(), uses["code"].to_numpy(), terms["term"].to_list()
