"""Sequences in words and on a chart: the typical path, the time in each state, and their course."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations, pairwise

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.disclosure import ADDRESS, LEAST_GROUP
from allsorts.core.grouping import Grouping
from allsorts.core.values import Labels, Numbers, States
from allsorts.core.wording import clipped
from allsorts.kinds.description import MOST_COLUMNS, Description, Marker, Measure, StateShares
from allsorts.kinds.sequence.spells import Spells

Path = tuple[int, ...]

_ARROW = " → "
_MOST_NAMED = 40  # states, the commonest
_MOST_DRAWN, _POINTS = 9, 100
_LASTING = 2  # steps in a mean spell, from which states are had for a time and not just visited
_BRIEF = 1 / 12  # of an object's steps; a shorter spell is no stage of its path
_MOST_STAGES, _MOST_PATHS, _LISTED = 4, 200, 3
_MOST = 0.6  # of the members take a typical path
_PER_STAGE = 0.08  # how much less telling a path may be for each further stage that it shows
_LETTERS = 24  # of a state in a path


def described(name: str, values: States, grouping: Grouping) -> Description:
    """What can be said in terms of the states that several objects have."""
    values = _with_named_states(values, grouping.hides_few)
    is_known = values.codes >= 0
    spells = Spells.of(values.owners[is_known], values.codes[is_known])
    is_lasting = bool(len(spells.lengths) and spells.lengths.mean() >= _LASTING)
    totals = np.bincount(spells.owners, spells.lengths, len(values.lengths))
    totals = np.where(totals > 0, totals, np.nan)
    changes = np.bincount(spells.owners, minlength=len(totals)) - 1 + 0 * totals
    measures = [
        *_shares(values.levels[:-1], spells, totals, is_lasting, grouping),
        Measure("steps", f"steps in {name}", Numbers(totals), "length", ("fewer {}", "more {}")),
    ]
    if is_lasting:  # otherwise they only count the steps again
        label, ends = f"changes of state in {name}", ("fewer {}", "more {}")
        measures.append(Measure("changes", label, Numbers(changes), "changes", ends))
    if not values.present.any():
        return Description(measures)
    markers = _typical_paths(name, values.levels[:-1], spells, totals, is_lasting, grouping)
    return Description(measures, list(markers), state_shares=_by_step(name, values, grouping))


def spelled_out(values: States, most: int) -> list[str]:
    """Each object's spells, as in "school (24) → work (48)"."""
    spells, names = Spells.of(values.owners, values.codes), [*values.levels, "?"]
    texts: list[list[str]] = [[] for _ in values.lengths]
    for owner, code, length in np.c_[spells.owners, spells.codes, spells.lengths].tolist():
        texts[owner].append(f"{names[code]} ({length})" if length > 1 else names[code])
    return [clipped(_ARROW.join(each), most) for each in texts]


def _with_named_states(values: States, hides_few: bool) -> States:
    """The commonest states first, and last a level for all the others."""
    is_known, size = values.codes >= 0, len(values.levels)
    codes = values.codes[is_known]
    users = np.bincount(
        np.unique(values.owners[is_known] * size + codes) % max(size, 1), None, size
    )
    named = [
        code
        for code in np.argsort(-np.bincount(codes, minlength=size), kind="stable").tolist()
        if users[code] >= LEAST_GROUP and not (hides_few and ADDRESS.search(values.levels[code]))
    ][:_MOST_NAMED]
    recoded = np.append(np.full(size, len(named)), -1)
    recoded[named] = np.arange(len(named))
    levels = (*(clipped(values.levels[code], _LETTERS) for code in named), "other states")
    return replace(values, codes=recoded[values.codes], levels=levels)


def _shares(
    states: tuple[str, ...], spells: Spells, totals: Floats, is_lasting: bool, grouping: Grouping
) -> list[Measure]:
    """The share of an object's steps in each of the states that differ most by cluster."""
    what = "time in " if is_lasting else "steps on "
    measures = []
    for code, state in enumerate(states):
        steps = np.bincount(spells.owners, spells.lengths * (spells.codes == code), len(totals))
        shares, ends = 100 * steps / totals, (f"less {what}{{}}", f"more {what}{{}}")
        measure = Measure(state, f"% of {what}{state}", Numbers(shares), ends=ends)
        measures.append((-grouping.spread_between(shares), code, measure))
    return [measure for *_, measure in sorted(measures)[:MOST_COLUMNS]]


def _typical_paths(
    name: str,
    states: tuple[str, ...],
    spells: Spells,
    totals: Floats,
    is_lasting: bool,
    grouping: Grouping,
) -> Iterator[Marker]:
    """For each cluster, the most telling path that most of its members go through."""
    found = _takers(spells, totals, is_lasting)
    least = LEAST_GROUP if grouping.hides_few else 1
    paths = [path for path in found if len(found[path]) >= least and len(states) not in path]
    tests, shares = {}, {}
    for path in _commonest(paths, found, grouping):
        tests[path] = np.where(np.isnan(totals), -1, 0)
        tests[path][found[path]] = 1
        shares[path] = np.nan_to_num(grouping.shares(tests[path], 2))[:, :, 1].T

    def spelled(path: Path) -> str:
        return (
            _ARROW.join(states[code] for code in path) if path[1:] else f"mostly {states[path[0]]}"
        )

    aside = ", brief spells aside" if is_lasting else ""
    for place in range(grouping.count):
        here = {path: each[place].tolist() for path, each in shares.items()}
        telling = [path for path, (inside, outside) in here.items() if inside > outside]
        telling.sort(key=lambda path: here[path][1] - here[path][0] - _PER_STAGE * len(path))
        if path := next((path for path in telling if here[path][0] >= _MOST), None):
            others = [each for each in telling if each != path][: _LISTED - 1]
            verbs = ("does not go", "goes") if path[1:] else ("is not", "is")
            fails, passes = (f"{verb} {spelled(path)}{aside if path[1:] else ''}" for verb in verbs)
            details = [(spelled(each), here[each][0], here[each][1]) for each in [path, *others]]
            subject = name if path[1:] else states[path[0]]  # so that a name says it once
            measure = Measure(subject, name, Labels(tests[path], (fails, passes)), "path")
            yield Marker(place, measure, spelled(path), spelled(path), details)


def _takers(spells: Spells, totals: Floats, is_lasting: bool) -> dict[Path, list[int]]:
    """Who goes through each path. A lone stage is one that takes over half the steps."""
    size = spells.codes.max() + 1
    steps = np.bincount(spells.owners * size + spells.codes, spells.lengths, len(totals) * size)
    shares = steps.reshape(-1, size) / totals[:, None]
    found = defaultdict[Path, list[int]](list)
    for owner, code in np.argwhere(shares > 0.5).tolist():
        found[code,].append(owner)
    is_stage = spells.lengths >= is_lasting * _BRIEF * totals[spells.owners]
    stages = Spells.of(spells.owners[is_stage], spells.codes[is_stage])
    bounds = np.searchsorted(stages.owners, np.arange(len(totals) + 1)).tolist()
    paths_in = cache(_subsequences if is_lasting else _runs)
    for owner, (start, stop) in enumerate(pairwise(bounds)):
        for path in paths_in(tuple(stages.codes[start:stop].tolist())):
            found[path].append(owner)
    return found


def _subsequences(stages: Path) -> set[Path]:
    """Some of the stages in their order, whatever lies between."""
    paths = (path for n in range(2, _MOST_STAGES + 1) for path in combinations(stages, n))
    return {path for path in paths if all(one != other for one, other in pairwise(path))}


def _runs(stages: Path) -> set[Path]:
    """Stages that follow each other at once. Among many, any order would be found somewhere."""
    lengths = range(2, _MOST_STAGES + 1)
    return {stages[at : at + n] for n in lengths for at in range(len(stages) - n + 1)}


def _commonest(paths: list[Path], takers: dict[Path, list[int]], grouping: Grouping) -> list[Path]:
    """The paths that the largest shares of some cluster take."""
    sizes = np.bincount(grouping.places).clip(1)

    def share(path: Path) -> float:
        return (np.bincount(grouping.places[takers[path]], minlength=len(sizes)) / sizes).max()

    return sorted(paths, key=lambda path: (-share(path), path))[:_MOST_PATHS]


def _by_step(name: str, values: States, grouping: Grouping) -> StateShares:
    """The share of each cluster in each state, at up to `_POINTS` of the steps."""
    longest = int(np.quantile(values.lengths[values.present], 0.95, method="higher"))
    steps = np.unique(np.linspace(0, longest - 1, _POINTS).round().astype(int))
    n_levels = min(values.codes.max(), _MOST_DRAWN) + 1
    drawn: Ints = np.where(values.codes < 0, n_levels, values.codes.clip(None, n_levels - 1))
    shares = []
    for step in steps:
        codes, lasts = np.where(values.present, n_levels, -1), values.lengths > step
        codes[lasts] = drawn[values.offsets[:-1][lasts] + step]
        shares.append(grouping.shares(codes, n_levels + 1)[0][:, :-1])
    last = values.levels[-1 if values.codes.max() >= n_levels else n_levels - 1]
    ticks = (values.ticks[0], values.ticks[longest - 1]) if values.ticks else ("1", f"{longest:,}")
    states = (*values.levels[: n_levels - 1], last)
    return StateShares(name, states, np.stack(shares, axis=2), ticks, values.axis)
