"""All that is said about the clusters. Each piece is worked out when it is first asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.disclosure import LEAST_GROUP, is_identifying
from allsorts.core.runner import running
from allsorts.core.values import Labels
from allsorts.explain.confounders import like_for_like
from allsorts.explain.geometry import Geometry
from allsorts.explain.levels import Flow, flows_of
from allsorts.explain.measures import FieldMeasure, described, headings_of
from allsorts.explain.names import names_from
from allsorts.explain.outcome_figures import OutcomeFigures
from allsorts.explain.privacy import aggregate_measures, mentions
from allsorts.explain.rules import rules_for
from allsorts.explain.sample import Sample
from allsorts.explain.traits import LEAST_EFFECT, Trait, marker_traits, traits_of
from allsorts.kinds.description import Description
from allsorts.model.fitting import Clustering
from allsorts.schema.objects import Field
from allsorts.validation.judgement import Judgement

_MOST_FIELDS = 60  # by influence
_MOST_TRAITS, _MOST_CURVES, _RULE_MEASURES = 8, 4, 16
_OBSCURE = 0.8  # a swing, or a height at one point, must clearly beat an average to be shown
_SURE = 0.9  # a confidence from which no member is borderline
_TYPICAL, _UNUSUAL, _EXCERPTS, _EXCERPT_LENGTH = 20, 3, 2, 220


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """Lists here have an entry for each cluster, in the order of the clusters' numbers."""

    fitted: Clustering
    judgement: Judgement
    records: bool = True  # whether what is said may give away single objects

    @cached_property
    def in_aggregate(self) -> "Explanation":
        """The explanation without records."""
        return replace(self, records=False)

    @cached_property
    def identifying(self) -> dict[str, tuple[str, ...]]:
        """The labels of the fields and outcomes whose labels may stand for single people."""
        objects = self.fitted.objects
        measures = {n: field.measure for n, field in {**objects.fields, **objects.outcomes}.items()}
        labels = {n: m.values for n, m in measures.items() if m and isinstance(m.values, Labels)}
        return {name: each.levels for name, each in labels.items() if is_identifying(each.levels)}

    @property
    def clusters(self) -> list[int]:
        """The clusters' numbers."""
        return self.fitted.stages.clusters

    @cached_property
    def fields(self) -> list[Field]:
        """The fields that were clustered, most influential first."""
        return [
            self.fitted.objects.fields[n] for n in list(self.judgement.influence)[:_MOST_FIELDS]
        ]

    @cached_property
    def sample(self) -> Sample:
        """The objects that stand for all where counting all would be slow."""
        sample = Sample.draw(self.fitted)
        return sample if self.records else sample.hiding_few()

    @cached_property
    def geometry(self) -> Geometry:
        """Where the sampled objects lie."""
        return Geometry.of(self.fitted.stages, self.sample.space, self.sample.grouping)

    @cached_property
    def runners_up(self) -> Ints:
        """The place of each sampled object's next most likely cluster."""
        return self.geometry.runners_up(self.geometry.space, self.sample.grouping.places)

    @cached_property
    def _described(self) -> dict[str, tuple[Description, list[FieldMeasure]]]:
        kinds, headings = self.fitted.stages.encoder.fields, headings_of(self.fields)
        return {
            field.name: described(field, headings[field.name], kinds[field.name], self.sample)
            for field in self.fields
        }

    @property
    def descriptions(self) -> dict[str, Description]:
        """What its kind says of each of the `fields`."""
        return {name: description for name, (description, _) in self._described.items()}

    @cached_property
    def measures(self) -> list[FieldMeasure]:
        """The sampled objects' fields as plain numbers and labels."""
        measures = [measure for _, each in self._described.values() for measure in each]
        return measures if self.records else aggregate_measures(measures, self.sample)

    @cached_property
    def found(self) -> list[tuple[int, Trait, FieldMeasure]]:
        """Every measure's trait in each cluster, however weak, after the cluster's place."""
        found = [(*each, m) for m in self.measures for each in traits_of(m, self.sample)]
        for name, description in self.descriptions.items():
            for marker in description.markers:
                measure = FieldMeasure(**vars(marker.measure), field=name, is_marker=True)
                found += [(*each, measure) for each in marker_traits(marker, measure, self.sample)]
        return like_for_like(found, self.fitted, self.sample)

    @cached_property
    def _ranked(self) -> list[list[tuple[Trait, FieldMeasure]]]:
        found = sorted(
            self.found,
            key=lambda each: -abs(each[1]["effect"]) * (_OBSCURE if each[2].is_obscure else 1),
        )
        ranked: list[dict[Any, tuple[Trait, FieldMeasure]]] = [{} for _ in self.clusters]
        for place, trait, measure in found:
            key = measure.field, measure.subject, measure.aspect
            follows_level = any(seen[:2] == key[:2] for seen in ranked[place])
            if not (measure.aspect == "swing" and follows_level):
                ranked[place].setdefault(key, (trait, measure))
        return [sorted(each.values(), key=lambda pair: -abs(pair[0]["effect"])) for each in ranked]

    @cached_property
    def leading_measures(self) -> list[FieldMeasure]:
        """Those of each cluster's strongest trait, then of each one's second, and so on."""
        leading: dict[Any, FieldMeasure] = {}
        for trait, measure in filter(None, chain(*zip_longest(*self._ranked))):
            key = (
                measure.field,
                measure.subject,
                measure.aspect,
                measure.is_marker and trait["level"],
            )
            if abs(trait["effect"]) >= LEAST_EFFECT:
                leading.setdefault(key, measure)
        return list(leading.values())

    @cached_property
    def traits(self) -> list[list[Trait]]:
        """What sets each cluster apart, strongest first. A field's words are never crowded out."""
        return [
            [
                trait
                for at, (trait, _) in enumerate(each)
                if abs(trait["effect"]) >= LEAST_EFFECT
                and (at < _MOST_TRAITS or trait["aspect"] == "words")
            ]
            for each in self._ranked
        ]

    def names(self) -> dict[int, str]:
        """A name for each cluster, by number; empty where nothing can be said."""
        with running(self.fitted.objects.spec.jobs):
            return dict(zip(self.clusters, names_from(self.traits), strict=True))

    def names_in_aggregate(self, names: Mapping[int, str]) -> dict[int, str]:
        """The names, with another for each that says what `in_aggregate` does not."""
        withheld = [label for labels in self.identifying.values() for label in labels]
        others, sizes = self.in_aggregate.names(), self.fitted.census.totals.sizes
        safe = {}
        for place, (number, name) in enumerate(names.items()):
            said = {trait["phrase"] for trait in self.traits[place] if "level" in trait}
            said -= {trait["phrase"] for trait in self.in_aggregate.traits[place]}
            says_more = any(phrase in name for phrase in said) or mentions(name, withheld)
            if says_more or sizes[number] < LEAST_GROUP:
                name = others[number] or f"cluster {number}"
            safe[number] = name
        return safe

    @cached_property
    def outcomes(self) -> OutcomeFigures:
        """The outcomes and the survival, overall and in each cluster."""
        fitted = self.fitted
        placed = fitted.objects, fitted.placement.cluster, fitted.census.totals
        return OutcomeFigures.of(*placed, self.clusters, self.records)

    @cached_property
    def flows(self) -> list[Flow]:
        """How the clusters of each level are spread over those of the others."""
        return flows_of(self.fitted)

    @cached_property
    def typical(self) -> list[Ints]:
        """Each cluster's sampled members, as places in the sample, the most central first."""
        places = self.sample.grouping.places
        order = np.argsort(self.geometry.remoteness(places), kind="stable")
        return [order[places[order] == at] for at in range(len(self.clusters))]

    @cached_property
    def profiles(self) -> list[dict[str, Any]]:
        """Each cluster's traits, rule, curves, states, members and excerpts."""
        leading = [[measure for _, measure in each[:_RULE_MEASURES]] for each in self._ranked]
        return [
            {
                "traits": self.traits[place],
                "rule": rule,
                "curves": self._curves(place),
                "states": self._states(place),
                "members": self._members(place),
                "excerpts": self._excerpts(place),
            }
            for place, rule in enumerate(rules_for(leading, self.sample))
        ]

    def _curves(self, place: int) -> list[dict[str, Any]]:
        order = [(measure.field, measure.subject) for measure in self.leading_measures]
        curves = {(n, c.subject): c for n, each in self.descriptions.items() for c in each.curves}
        leading = [key for key in dict.fromkeys([*order, *curves]) if key in curves][:_MOST_CURVES]
        groups = self.sample.grouping
        inside, weights = groups.places == place, groups.case_weights
        return [{"field": key[0], **curves[key].profile(inside, weights)} for key in leading]

    def _states(self, place: int) -> list[dict[str, Any]]:
        charts = ((name, each.state_shares) for name, each in self.descriptions.items())
        return [{"field": n, **chart.profile(place)} for n, chart in charts if chart][:_MOST_CURVES]

    def _members(self, place: int) -> dict[str, list[dict[str, Any]]]:
        """The most central, the least sure, and the outliers or else the most remote."""
        placement, central = self.fitted.placement, self.typical[place]
        rows, confidence = self.sample.rows[central], placement.confidence
        n_typical = min(_UNUSUAL, 1 + len(rows) // 3)
        doubtful = n_typical + np.argsort(confidence[rows[n_typical:]], kind="stable")[:_UNUSUAL]
        doubtful = doubtful[confidence[rows[doubtful]] < _SURE]
        outliers = np.flatnonzero(placement.outlier & (self.sample.held.places == place))
        remote = [
            row for row in rows[n_typical:][::-1][: 2 * _UNUSUAL] if row not in rows[doubtful]
        ]
        outlying = list(dict.fromkeys([*outliers[:_UNUSUAL], *remote]))[:_UNUSUAL]

        def member(row: int, **more: Any) -> dict[str, Any]:
            return {"id": self.fitted.objects.ids[int(row)], "confidence": confidence[row], **more}

        nexts = (self.clusters[at] for at in self.runners_up[central[doubtful]])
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
            if self.descriptions[field.name].has_excerpts:
                texts = [*filter(None, dict.fromkeys(field.texts(rows, _EXCERPT_LENGTH) or []))]
                words = [word for word, *_ in traits.get(field.name, [])]
                texts.sort(key=lambda text: not any(word in text.lower() for word in words))
                excerpts[field.name] = texts[:_EXCERPTS]
        return excerpts
