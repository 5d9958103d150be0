"""The typical path of each cluster, such as "school → college → work"."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.disclosure import LEAST_GROUP
from allsorts.core.grouping import Grouping
from allsorts.core.values import Labels, States
from allsorts.kinds.description import MOST, Marker, Measure
from allsorts.kinds.sequence.spells import Spells

Path = tuple[int, ...]

ARROW = " → "
_BRIEF = 1 / 12  # of an object's steps; a shorter spell is no stage of its path
_MOST_STAGES, _MOST_TRIED, _LISTED = 4, 100, 3
_LEAST = 0.15  # of the members take a path that is listed beside the typical one
_PER_STAGE = 0.08  # how much less telling a path may be for each further stage that it shows


@dataclass(frozen=True)
class _Taken:
    """A path, and how much one cluster and the others take it."""

    path: Path
    test: Ints  # for each object: 1 if it takes the path, 0 if not, -1 for a gap
    inside: float
    outside: float


def typical_paths(name: str, values: States, grouping: Grouping) -> list[Marker]:
    """For each cluster that has one, the most telling path that most of its members take.

    The last level stands for all the states that are not to be named.
    """
    spells = Spells.of(values)
    least, unnamed = LEAST_GROUP if grouping.hides_few else 1, len(values.levels) - 1
    found = _arrivals(spells, len(values.lengths)).items()
    arrivals = {path: own for path, own in found if len(own) >= least and unnamed not in path}
    typical = {}
    for place, telling in enumerate(_telling(arrivals, values, grouping)):
        if best := next((each for each in telling if each.inside >= MOST), None):
            typical[place] = [best, *(each for each in telling if each is not best)][:_LISTED]

    def spelled(path: Path) -> str:
        return ("" if path[1:] else "mostly ") + ARROW.join(values.levels[code] for code in path)

    markers, uses = [], Counter(listed[0].path for listed in typical.values())
    for place, listed in typical.items():
        path, phrase = listed[0].path, spelled(listed[0].path)
        subject, labels = values.levels[path[0]], (f"is not {phrase}", f"is {phrase}")
        if path[1:]:
            aside = " (brief spells aside)" if spells.are_lasting else ""
            subject, labels = name, (f"does not go {phrase}{aside}", f"goes {phrase}{aside}")
        steps = [at for owner, at in arrivals[path].items() if grouping.places[owner] == place]
        if uses[path] > 1 and path[1:] and spells.are_lasting and len(steps) >= LEAST_GROUP:
            step = int(np.median(steps))  # it tells apart the clusters that share the path
            phrase += f" around {values.ticks[step] if values.ticks else f'step {step + 1}'}"
        measure = Measure(subject, name, Labels(listed[0].test, labels), "path")
        details = [(spelled(each.path), each.inside, each.outside) for each in listed]
        markers.append(Marker(place, measure, phrase, spelled(path), details))
    return markers


def _arrivals(spells: Spells, count: int) -> dict[Path, dict[int, int]]:
    """Who takes each path, and the step at which each first comes to its last stage.

    A path of one stage is a state that takes over half of an object's steps.
    """
    totals, size = spells.totals(count), spells.codes.max() + 1
    steps = np.bincount(spells.owners * size + spells.codes, spells.lengths, count * size)
    found = defaultdict[Path, dict[int, int]](dict)
    for owner, code in np.argwhere(steps.reshape(-1, size) > totals[:, None] / 2).tolist():
        found[code,][owner] = 0
    stages, paths_in = spells, _runs
    if spells.are_lasting:
        stages = spells.only(spells.lengths >= _BRIEF * totals[spells.owners])
        paths_in = cache(_subsequences)
    bounds = np.searchsorted(stages.owners, np.arange(count + 1)).tolist()
    codes, starts = stages.codes.tolist(), stages.starts.tolist()
    for owner, (first, stop) in enumerate(pairwise(bounds)):
        for path, last in paths_in(tuple(codes[first:stop])).items():
            found[path][owner] = starts[first + last]
    return found


def _subsequences(stages: Path) -> dict[Path, int]:
    """Some of the stages in their order, whatever lies between, and where each path first ends."""
    places = [at for n in range(2, _MOST_STAGES + 1) for at in combinations(range(len(stages)), n)]
    paths = {tuple(stages[each] for each in at): at[-1] for at in reversed(places)}
    return {path: last for path, last in paths.items() if all(a != b for a, b in pairwise(path))}


def _runs(stages: Path) -> dict[Path, int]:
    """Stages that follow each other at once. Among many, any order would be found somewhere."""
    lengths = range(2, _MOST_STAGES + 1)
    return {stages[at - n : at]: at - 1 for n in lengths for at in range(len(stages), n - 1, -1)}


def _telling(
    arrivals: dict[Path, dict[int, int]], values: States, grouping: Grouping
) -> list[list[_Taken]]:
    """For each cluster, the paths that its members take more than others do, the best first."""
    paths = sorted(arrivals)
    takers = [np.fromiter(arrivals[path], int) for path in paths]
    counts = np.zeros((grouping.count + 1, len(paths)))
    for at, own in enumerate(takers):
        counts[:, at] = np.bincount(grouping.places[own], minlength=grouping.count + 1)
    sizes, telling = np.bincount(grouping.places, minlength=grouping.count), []
    for place, own in enumerate(counts[:-1]):
        lead = own / max(sizes[place], 1) - counts.sum(axis=0) / sizes.sum()
        is_common = own >= MOST * sizes[place] / 2  # by a rough count, without the weights
        found = []
        for at in np.argsort(-lead - is_common, kind="stable")[:_MOST_TRIED].tolist():
            test = values.present - 1
            test[takers[at]] = 1
            inside, outside = (float(each[place, 1]) for each in grouping.shares(test, 2))
            if inside > max(outside, _LEAST):
                found.append(_Taken(paths[at], test, inside, outside))
        found.sort(key=lambda each: each.outside - each.inside - _PER_STAGE * len(each.path))
        telling.append(found)
    return telling
