"""The words and tags that are distinctive of each cluster."""

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints, Mask
from allsorts.core.disclosure import ADDRESS, LEAST_GROUP, MOST_LEVELS
from allsorts.core.grouping import Grouping
from allsorts.core.values import Labels
from allsorts.core.wording import clipped, in_a_list
from allsorts.kinds.description import MOST, Marker, Measure

_LISTED, _IN_A_NAME, _TO_REACH_MOST = 6, 3, 5
_MOST_TERMS = 5000
_LEAST_GAIN = 0.02
_LEAST_USERS = 3  # a rarer word describes an object, not a cluster


def markers_of(name: str, found: pl.DataFrame, present: Mask, grouping: Grouping) -> list[Marker]:
    """The terms that mark each cluster, from the ``row``, ``term`` and ``key`` of every use.

    A word ranks by its term in the Kullback-Leibler divergence of the cluster from the rest, so it
    must be both common inside and rare outside. The effect is that of using any of a few.
    """
    (users, codes, terms), markers = _uses(found), []
    cells, shape = grouping.places[users] * len(terms) + codes, (grouping.count, len(terms))
    weights = None if grouping.weights is None else grouping.weights[users]
    seen = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    counts = np.bincount(cells, weights, np.prod(shape)).reshape(shape)
    sizes = grouping.totals(present)
    if grouping.hides_few:
        seen[(seen < LEAST_GROUP) | _may_identify(users, codes, terms)] = 0
    for at in np.flatnonzero((sizes > 0) & (sizes < sizes.sum())).tolist():
        rest = sizes.sum() - sizes[at]
        inside, outside = counts[at] / sizes[at], (counts.sum(axis=0) - counts[at]) / rest
        scores = inside * np.log((inside + 0.01) / (outside + 0.01))
        scores[(seen[at] < _LEAST_USERS) | (inside < 1.5 * outside)] = 0
        best = [term for term in np.argsort(-scores, kind="stable")[:_LISTED] if scores[term] > 0]
        using = {term: np.where(present, 0, -1) for term in best}
        for term, uses in using.items():
            uses[users[codes == term]] = 1
        shown = {t: [each[at, 1] for each in grouping.shares(using[t], 2)] for t in best}
        best = [term for term in best if shown[term][0] > shown[term][1]]
        if not best:
            continue
        most = MOST * grouping.totals()[at] / sizes[at]  # as a share of those who have the field
        marks, uses = _marking({term: using[term] for term in best}, grouping, at, most)
        usual = [t for t in best if shown[t][0] >= most and scores[t] > scores[best[0]] / 5]
        phrase = either = in_a_list((f"“{clipped(terms[term], 24)}”" for term in marks), "or")
        if usual:  # a plain list says that most members have each
            phrase = f"“{', '.join(clipped(terms[term], 24) for term in usual[:_IN_A_NAME])}”"
        measure = Measure(name, name, _test(uses, either), "words")
        alone = [_test(using[term], f"“{clipped(terms[term], 60)}”") for term in marks]
        shares = [(terms[term], shown[term][0], shown[term][1]) for term in best]
        markers.append(Marker(at, measure, phrase, either, shares, alone))
    return markers


def _test(uses: Ints, words: str) -> Labels:
    return Labels(uses, (f"does not have {words}", f"has {words}"))


def _may_identify(users: Ints, codes: Ints, terms: list[str]) -> Mask:
    """Addresses, and the terms of only a few among many distinct entries, as a surname is."""
    entries = pl.DataFrame({"row": users, "code": codes}).group_by("row").agg("code")["code"]
    entries = entries.unique()
    n_entries = np.bincount(entries.explode().to_numpy(), minlength=len(terms))
    is_address = np.array([bool(ADDRESS.search(term)) for term in terms], bool)
    return is_address | ((n_entries < LEAST_GROUP) & (len(entries) > MOST_LEVELS))


def _marking(
    using: dict[int, Ints], grouping: Grouping, place: int, most: float
) -> tuple[list[int], Ints]:
    """A few of the terms, each of which makes "uses any" a sharper test, and who passes it.

    There may be more of them while the share of the members that pass is under ``most``.
    """
    uses, marks, to_beat, limit = np.array(-1), list[int](), 0.0, _IN_A_NAME
    for term, own in using.items():
        trial = np.maximum(uses, own)
        inside, outside = (shares[place, 1] for shares in grouping.shares(trial, 2))
        if len(marks) < limit and inside - outside > to_beat:
            uses, marks, to_beat = trial, [*marks, term], inside - outside + _LEAST_GAIN
            limit = _IN_A_NAME if inside >= most else _TO_REACH_MOST
    return marks, uses


def _uses(found: pl.DataFrame) -> tuple[Ints, Ints, list[str]]:
    """Who uses which term, once each, and the terms in their commonest spelling."""
    spellings = found.group_by("key", "term").len().sort("len", "term", descending=[True, False])
    terms = spellings.unique("key", keep="first", maintain_order=True).head(_MOST_TERMS)
    uses = found.join(terms.select("key").with_row_index("code"), on="key").select("row", "code")
    uses = uses.unique().sort("row", "code")
    return uses["row"].to_numpy(), uses["code"].to_numpy(), terms["term"].to_list()
