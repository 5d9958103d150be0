"""All that is said about the clusters. Each piece is worked out when it is first asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.objects import Field, Objects
from allsorts.core.values import Texts
from allsorts.core.wording import cells
from allsorts.explain.curves import Curves
from allsorts.explain.geometry import Geometry, space_of
from allsorts.explain.measures import Measure, measures_of
from allsorts.explain.names import names_from
from allsorts.explain.outcomes import outcome_in
from allsorts.explain.rules import rules_for
from allsorts.explain.sample import Sample
from allsorts.explain.traits import Trait, traits_of
from allsorts.explain.words import word_traits
from allsorts.model.model import Model
from allsorts.model.placement import Placement

_MOST_FIELDS = 60  # by influence
_MOST_TRAITS, _MOST_CURVES, _RULE_MEASURES = 8, 4, 16
_LEAST_EFFECT = 0.1
_OBSCURE = 0.8  # a swing, or a height at one point, must clearly beat an average to be shown
_TYPICAL, _UNUSUAL, _EXCERPTS, _EXCERPT_LENGTH = 20, 3, 2, 220


@dataclass(frozen=True)
class Explanation:
    """Lists here have an entry for each cluster, in the order of the clusters' numbers."""

    objects: Objects
    model: Model
    placement: Placement
    influence: Mapping[str, float]

    @cached_property
    def fields(self) -> list[Field]:
        """The fields that were clustered, most influential first."""
        return [self.objects.fields[name] for name in list(self.influence)[:_MOST_FIELDS]]

    @cached_property
    def sample(self) -> Sample:
        """The objects that stand for all where counting all would be slow."""
        return Sample.draw(self.placement, self.model.clusters, self.objects.fields)

    @cached_property
    def geometry(self) -> Geometry:
        """Where the sampled objects lie."""
        space = space_of(self.model, self.objects.fields, self.sample.rows)
        return Geometry.of(self.model, space, self.sample.groups)

    @cached_property
    def runners_up(self) -> Ints:
        """The place of each sampled object's next most likely cluster."""
        return self.geometry.runners_up(self.geometry.space, self.sample.groups.places)

    @cached_property
    def _measured(self) -> list[tuple[list[Measure], list[Curves]]]:
        return [measures_of(field, self.sample) for field in self.fields]

    @property
    def measures(self) -> list[Measure]:
        """The sampled objects' fields as plain numbers and labels."""
        return [measure for measures, _ in self._measured for measure in measures]

    @cached_property
    def _ranked(self) -> list[list[tuple[Trait, Measure]]]:
        found = [(*each, m) for m in self.measures for each in traits_of(m, self.sample)]
        for field in self.fields:
            if isinstance(field.values, Texts):
                found += word_traits(field.name, field.values, self.sample)
        found.sort(
            key=lambda each: -abs(each[1]["effect"]) * (_OBSCURE if each[2].is_obscure else 1)
        )
        ranked: list[dict[Any, tuple[Trait, Measure]]] = [{} for _ in self.model.clusters]
        for place, trait, measure in found:
            key = measure.field, measure.subject, measure.aspect
            follows_level = any(seen[:2] == key[:2] for seen in ranked[place])
            if not (measure.aspect == "swing" and follows_level):
                ranked[place].setdefault(key, (trait, measure))
        return [sorted(each.values(), key=lambda pair: -abs(pair[0]["effect"])) for each in ranked]

    @cached_property
    def traits(self) -> list[list[Trait]]:
        """What sets each cluster apart, strongest first. A field's words are never crowded out."""
        return [
            [
                trait
                for at, (trait, _) in enumerate(each)
                if abs(trait["effect"]) >= _LEAST_EFFECT
                and (at < _MOST_TRAITS or trait["aspect"] == "words")
            ]
            for each in self._ranked
        ]

    @cached_property
    def names(self) -> dict[int, str]:
        """A name for each cluster, by number; empty where nothing can be said."""
        return dict(zip(self.model.clusters, names_from(self.traits), strict=True))

    @cached_property
    def outcomes(self) -> list[dict[str, Any]]:
        """Each outcome in each cluster."""
        members = (np.flatnonzero(self.placement.labels == n) for n in self.model.clusters)
        fields = self.objects.outcomes
        return [{name: outcome_in(fields[name], rows) for name in fields} for rows in members]

    @cached_property
    def typical(self) -> list[Ints]:
        """Each cluster's sampled members, as places in the sample, the most central first."""
        places = self.sample.groups.places
        order = np.argsort(self.geometry.remoteness(places), kind="stable")
        return [order[places[order] == at] for at in range(self.model.n_clusters)]

    @cached_property
    def profiles(self) -> list[dict[str, Any]]:
        """Each cluster's traits, rule, curves, members and excerpts."""
        telling = [[measure for _, measure in each[:_RULE_MEASURES]] for each in self._ranked]
        return [
            {
                "traits": self.traits[place],
                "rule": rule,
                "curves": self._curves(place),
                "members": self._members(place),
                "excerpts": self._excerpts(place),
            }
            for place, rule in enumerate(rules_for(telling, self.sample))
        ]

    def _curves(self, place: int) -> list[dict[str, Any]]:
        order = [(measure.field, measure.subject) for _, measure in self._ranked[place]]
        curves = {(c.field, c.subject): c for _, each in self._measured for c in each}
        leading = [curves[key] for key in dict.fromkeys([*order, *curves]) if key in curves]
        return [each.profile(self.sample.groups.places == place) for each in leading[:_MOST_CURVES]]

    def _members(self, place: int) -> dict[str, list[dict[str, Any]]]:
        """The most central, the least sure, and the outliers or else the most remote."""
        placement, central = self.placement, self.typical[place]
        rows, confidence = self.sample.rows[central], placement.confidence
        n_typical = min(_UNUSUAL, 1 + len(rows) // 3)
        doubtful = n_typical + np.argsort(confidence[rows[n_typical:]], kind="stable")[:_UNUSUAL]
        doubtful = doubtful[(confidence[rows[doubtful]] < 0.9)]
        outliers = np.flatnonzero(placement.outlier & (self.sample.everyone.places == place))
        remote = [
            row for row in rows[n_typical:][::-1][: 2 * _UNUSUAL] if row not in rows[doubtful]
        ]
        outlying = list(dict.fromkeys([*outliers[:_UNUSUAL], *remote]))[:_UNUSUAL]

        def member(row: int, **more: Any) -> dict[str, Any]:
            return {"id": self.objects.ids[int(row)], "confidence": confidence[row], **more}

        nexts = (self.model.clusters[at] for at in self.runners_up[central[doubtful]])
        return {
            "typical": [member(row) for row in rows[:n_typical]],
            "borderline": [member(rows[at], next=n) for at, n in zip(doubtful, nexts, strict=True)],
            "outlying": [member(row, outlier=placement.outlier[row]) for row in outlying],
        }

    def _excerpts(self, place: int) -> dict[str, list[str]]:
        """How typical members' texts begin. Those that show the cluster's words come first."""
        rows, excerpts = self.sample.rows[self.typical[place][:_TYPICAL]], {}
        traits = {t["field"]: t["shares"] for t in self.traits[place] if t["aspect"] == "words"}
        for field in self.fields:
            if isinstance(field.values, Texts) and field.kind != "tags":
                texts = [*filter(None, dict.fromkeys(cells(field, rows, _EXCERPT_LENGTH) or []))]
                words = [word for word, *_ in traits.get(field.name, [])]
                texts.sort(key=lambda text: not any(word in text.lower() for word in words))
                excerpts[field.name] = texts[:_EXCERPTS]
        return excerpts
