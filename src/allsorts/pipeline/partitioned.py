"""Clustering a data set: fit on the sample that a run in memory would draw, then place them all."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError, count_of
from allsorts.core.notes import CountedCells, Moved, Unusable, Unused
from allsorts.core.objects import Objects
from allsorts.core.runner import running
from allsorts.core.spec import Spec
from allsorts.core.values import Labels, name_key
from allsorts.core.wording import figure
from allsorts.explain.explanation import Explanation
from allsorts.explain.why import Why
from allsorts.inputs.arguments import parsed
from allsorts.inputs.dataset import Dataset
from allsorts.model.model import Model
from allsorts.model.recipe import Recipe
from allsorts.model.streaming import Job, OnDisk, Population
from allsorts.pipeline import fitting
from allsorts.pipeline.refitting import carried_over, moves_note
from allsorts.pipeline.result import Result

_MOST_LEVELS = 20


@dataclass(frozen=True)
class _Explanation(Explanation):
    """That of a sample, with outcomes that count everyone."""

    counts: Counter[Any]

    @cached_property
    def outcomes(self) -> list[dict[str, Any]]:
        sampled = Explanation(self.objects, self.model, self.placement, self.influence).outcomes
        return [
            {name: found | self._outcome(name, number) for name, found in each.items()}
            for number, each in zip(self.model.clusters, sampled, strict=True)
        ]

    def _outcome(self, name: str, number: int) -> dict[str, Any]:
        field, known = self.objects.outcomes[name], self.counts[("known", name), number]
        if known and isinstance(field.values, Labels):
            typed = {name_key(level): level for level in field.values.levels}
            shares = Counter({
                typed.get(key[0][2], key[0][2]): count / known
                for key, count in sorted(self.counts.items(), key=str)
                if key[0][:2] == ("level", name) and key[1] == number
            })  # fmt: skip
            return {"known": known, "shares": dict(shares.most_common(_MOST_LEVELS))}
        if known and field.kind in ("number", "date"):
            mean = self.counts[("sum", name), number] / known
            return {
                "known": known,
                "mean": figure(mean, dated=True) if field.kind == "date" else mean,
            }
        return {"known": known}


@dataclass(frozen=True, repr=False, kw_only=True)
class PartitionedResult(OnDisk, Result):
    """A result whose ``objects`` and ``placement`` are the sample's. Its counts are everyone's."""

    population: Population

    @cached_property
    def explanation(self) -> Explanation:
        """What every view is made from."""
        model, counts = vars(self)["_fitted"], self.population.counts
        return _Explanation(self.objects, model, self.placement, self.influence, counts)

    @cached_property
    def _held(self) -> Result:
        """The result for the sample alone."""
        sample = Result(**{each.name: getattr(self, each.name) for each in fields(Result)})
        vars(sample)["explanation"] = self.explanation
        return sample

    def _for_everyone(self, summary: dict[str, Any]) -> dict[str, Any]:
        """A summary of the sample, with everyone's counts, and its other figures marked inexact."""
        counts, total = self.population.counts, self.n_objects
        summary = summary if len(self.objects) == total else _inexact(summary)
        for cluster in summary["clusters"]:
            size, sureness = (counts[what, cluster["cluster"]] for what in ("size", "confidence"))
            cluster |= {"size": size, "share": size / total, "confidence": sureness / max(size, 1)}
        unplaced = counts["size", -1]
        return summary | {"n_objects": total, "n_outliers": self.n_outliers, "n_unplaced": unplaced}

    def to_html(self, *, records: bool = True) -> str:
        """The page that `report` writes."""
        from allsorts.report import rendered
        from allsorts.report.view import View

        with running(self.spec.jobs):
            view = View(self._held, records)
            view.summary = self._for_everyone(view.summary)
            view.is_sampled |= len(self.objects) < self.n_objects
            return rendered("report.html", view)

    def why(self, id: Any) -> Why:
        """Why an object of the sample is in its cluster."""
        if not (self.objects.ids.cast(str) == str(id)).any():
            raise InputError(
                f"The id {id!r} is not among the {count_of(len(self.objects), 'object')} held in "
                "memory. Choose one of `result.objects.ids`, or cluster what `allsorts.read` gives."
            )
        return super().why(id)


def _inexact(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {k: False if k == "exact" and v is True else _inexact(v) for k, v in value.items()}
    return list(map(_inexact, value)) if isinstance(value, list) else value


def objects_in(dataset: Dataset, rows: Ints, spec: Spec) -> Objects:
    """Some of the objects, with kinds guessed from them alone."""
    ids, sheets = dataset.take(rows)
    if len(sheets) <= len(dataset.side_rows):
        found = {sheet.origin for sheet in sheets}
        origin = next(origin for origin, _ in reversed(dataset.side_rows) if origin not in found)
        raise InputError(
            f"{origin} shares no id with the {count_of(len(rows), 'object')} drawn from "
            f"{sheets[0].origin}. Write the ids alike in both, or leave it out."
        )
    id_name = dataset.batches[0].id
    objects = parsed(sheets, spec if sheets[0].folder_of else replace(spec, id=id_name))
    return replace(
        objects, ids=ids, spec=objects.spec if id_name else replace(objects.spec, id=None)
    )


def cluster(
    dataset: Dataset, spec: Spec, earlier: Model | None, folder: Path | None, index: Any
) -> PartitionedResult:
    """Cluster as the spec says, keeping any earlier model's numbers."""
    sample = replace(objects_in(dataset, fitting.sampled(len(dataset), spec)[0], spec), index=index)
    result = fitting.fit(sample, sample.spec, drawn_from=len(dataset))
    model = result.explanation.model
    with_outcomes = replace(sample, fields={**sample.fields, **sample.outcomes}, outcomes={})
    recipe = Recipe.of(with_outcomes, [*model.field_kinds, *sample.outcomes])
    population = Population(dataset, Job(model, recipe, recipe.spec(), False, folder, earlier))

    counts, notes = population.counts, _notes(result, population)
    first_seen = {number: at for at, number in enumerate(population.order)}
    by_size = sorted(model.clusters, key=lambda n: (-counts["size", n], first_seen.get(n, 0)))
    numbers = np.argsort(by_size)
    result = replace(
        result,
        model=replace(model, numbers=np.append(numbers, -1)[model.numbers]),
        placement=replace(result.placement, labels=np.append(numbers, -1)[result.labels]),
        judgement=result.judgement.reordered(by_size),
        notes=notes,
    )
    if earlier:
        result = carried_over(result, earlier.assign(sample), earlier.given_names)
        used = model.numbers >= 0
        numbers[model.numbers[used]] = result.explanation.model.numbers[used]
    population.finish(numbers)
    own = {each.name: vars(result).get(each.name) for each in fields(Result)}
    own |= {"model": result.explanation.model} | (_moves(result, population) if earlier else {})
    return PartitionedResult(**own, population=population)  # type: ignore[arg-type]


def _notes(result: Result, population: Population) -> tuple[str, ...]:
    """The sample's notes, except those on cells and objects, which were counted for everyone."""
    own = [n for n in result.notes if not isinstance(n, CountedCells | Unusable)]
    if len(result.objects) < population.n_objects:
        own.append(
            f"Kinds, traits, rules and medians come from {count_of(len(result.objects), 'object')} "
            "drawn at random. Labels, sizes and the outcomes' shares and means cover every object."
        )
    counted = (n for n in population.notes if n not in own and not isinstance(n, Unused))
    return *counted, *own


def _moves(result: Result, population: Population) -> dict[str, Any]:
    """How many of everyone, and not only of the sample, the earlier model puts elsewhere."""
    pairs = [(k[0][1], k[1], n) for k, n in population.counts.items() if k[0][0] == "earlier"]
    compared = sum(count for _, now, count in pairs if now >= 0)
    moved = sum(count for before, now, count in pairs if before != now >= 0)
    notes = (moves_note(moved, compared) if isinstance(n, Moved) else n for n in result.notes)
    return {"n_moved": moved, "notes": tuple(notes)}
