"""All that the templates may show. Each piece is made when a template asks for it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from allsorts.core.nouns import Noun
from allsorts.core.wording import clipped, figure
from allsorts.explain.explanation import Explanation
from allsorts.explain.outcome_words import title_of
from allsorts.explain.privacy import without_ignored
from allsorts.explain.profile import Profile, profile_of
from allsorts.explain.sentences import marks
from allsorts.explain.side_by_side import SideBySide
from allsorts.explain.summary import summarise
from allsorts.methods.base import merits_of
from allsorts.model.levels import by_merit
from allsorts.report.appearance import MOST_DRAWN, PALETTE, SHAPES, data_address, tint
from allsorts.report.command import for_editing, ignored_columns, repeating
from allsorts.report.directory import MOST_LISTED, directory
from allsorts.report.figures import limits
from allsorts.report.groupings import Other, groupings
from allsorts.report.heat import heat_maps
from allsorts.report.points import map_data
from allsorts.schema.objects import Field, Objects

_MOST_ROWS, _MOST_BARS, _PICTURES = 200, 15, 8
# For each column of a method's evidence: its heading, and what it means.
_CRITERIA = {
    "score": ("Score", "combines agreement, clarity and cohesion; the highest wins"),
    "silhouette": ("Silhouette", "how much nearer objects are to their own cluster than the next"),
    "jump": ("Jump", "how much worse one more cluster would be; the highest wins"),
    "bic": ("Misfit (BIC)", "poor fit plus a charge for complexity; the lowest wins"),
    "agreement": ("Agreement", "whether different methods find the same clusters"),
    "distinctness": ("Clarity", "how clear-cut the vaguest cluster is"),
    "modularity": ("Cohesion", "whether neighbours share a cluster (modularity)"),
}


class Page:
    """What every page has."""

    most_cards, most_rows, most_listed = MOST_DRAWN, _MOST_ROWS, MOST_LISTED

    def __init__(self, summary: dict[str, Any], objects: Objects, records: bool) -> None:
        self.summary, self.records, table = summary, records, objects.sheets[0]
        self.source = clipped(table.name) if table.path else ""


class View(Page):
    """A result as the report shows it: never the ignored columns, and records only if wanted."""

    def __init__(
        self,
        explanation: Explanation,
        names: Mapping[int, str],
        records: bool,
        others: Sequence[Other] | None = None,
    ) -> None:
        self._others, self.is_explored = others or (), others is not None
        self._explanation = explanation if records else explanation.in_aggregate
        self._objects = objects = explanation.fitted.objects
        summary, ignored = summarise(explanation, names, records), objects.spec.ignored
        super().__init__(without_ignored(summary, ignored | objects.unused), objects, records)
        self.names = {each["cluster"]: each["name"] for each in self.summary["clusters"]}
        self.is_sampled = not self._explanation.sample.is_whole
        self.n_ignored = len(ignored_columns(objects))
        self.warnings = [n for n in self.summary["notes"] if n in explanation.judgement.notes]

    @cached_property
    def map(self) -> dict[str, Any]:
        """The data for the map's script."""
        return map_data(self._explanation, self._others, self.records)

    @property
    def roster(self) -> dict[str, Any]:
        """The clusters, as every script knows them."""
        listed = [
            {key: each[key] for key in ("cluster", "name", "size", "share")}
            | {"mark": mark, "tint": tint(each["cluster"])}
            for each, mark in zip(self.summary["clusters"], marks(self.summary), strict=True)
        ]
        noun = self.summary["noun"][1]
        return {"clusters": listed, "palette": PALETTE, "shapes": SHAPES, "noun": noun}

    @property
    def lists_all(self) -> bool:
        """Whether every object can be looked up, and not only those on the map."""
        return bool(self.summary["n_objects"] <= MOST_LISTED)

    def directory(self, is_whole: bool) -> dict[str, Any]:
        """The objects that can be looked up."""
        return directory(self._explanation, is_whole)

    @cached_property
    def groupings(self) -> dict[str, Any]:
        """Other counts and groupings."""
        return groupings(self._explanation, self.summary, self._others, self.records)

    @property
    def editing(self) -> dict[str, Any]:
        """What the reader's edits are added to."""
        return for_editing(self._objects, self.summary, self.records)

    @cached_property
    def heat(self) -> dict[str, Any]:
        """The heat maps."""
        n_objects, noun = self.summary["n_objects"], Noun(*self.summary["noun"])
        return heat_maps(self._explanation, n_objects, noun, self.records)

    @cached_property
    def profile(self) -> Profile:
        """The most influential fields and the outcomes, by cluster."""
        return profile_of(self._explanation, self.names, is_brief=True)

    @property
    def command(self) -> str:
        """What repeats the run."""
        return repeating(self._objects, self.summary, self.records)

    @property
    def cards(self) -> list[dict[str, Any]]:
        """The cards of the first clusters."""
        return [self.card(place) for place in range(min(len(self.names), MOST_DRAWN))]

    def card(self, place: int) -> dict[str, Any]:
        """A cluster's summary, with its typical pictures."""
        clusters, explanation, pictures = self.summary["clusters"], self._explanation, {}
        shown = [(n, d.pictures) for n, d in explanation.descriptions.items() if d.pictures]
        for name, pixels in shown[:2] if self.records else ():
            known = [p for at in explanation.typical[place] if (p := pixels[at]) is not None]
            pictures[name] = [data_address(p, "jpeg") for p in known[:_PICTURES]]
        curves = [
            each | {"limits": limits}
            for each, limits in zip(clusters[place]["curves"], self._curve_limits, strict=False)
        ]
        traits = self.side_by_side.card(place)
        return clusters[place] | traits | {"pictures": pictures, "curves": curves}

    @cached_property
    def side_by_side(self) -> SideBySide:
        """The measures that the cards share, and those by which two clusters are compared."""
        return SideBySide(self._explanation)

    @cached_property
    def _curve_limits(self) -> list[tuple[float, float]]:
        described = filter(None, (each["curves"] for each in self.summary["clusters"]))
        return [limits(profiles) for profiles in zip(*described, strict=True)]

    @cached_property
    def counts(self) -> dict[str, Any] | None:
        """The numbers of clusters that were tried, with the deciding column first."""
        rows = self.summary["evidence"]["method"].get("counts", [])
        keys = [key for key in _CRITERIA if len(rows) > 1 and key in rows[0]]
        if not keys:
            return None
        merits, ranked = merits_of(rows), by_merit(rows)
        chosen = self.summary["n_clusters"] if self.summary["n_clusters"] in ranked else ranked[0]
        return {
            "criteria": [[*map(Noun(*self.summary["noun"]).into, _CRITERIA[key])] for key in keys],
            "rows": [
                (row["n_clusters"], merit, [_score(row[key]) for key in keys])
                for row, merit in zip(rows, merits, strict=True)
            ],
            "scores": {row["n_clusters"]: row[keys[0]] for row in rows if row[keys[0]] is not None},
            "chosen": chosen,
            "is_top": chosen == ranked[0],
            "runners_up": [count for count in ranked if count != chosen][:2],
        }

    @cached_property
    def influence(self) -> dict[str, list[tuple[str, float]]]:
        """The shares by field and, if the table is one of several parts, by part."""
        shares, parts = self.summary["influence"], Counter[str]()
        for group in self._explanation.fitted.stages.encoder.groups:
            parts[group.part] += shares[group.name]
        fields = [(title_of(self.summary, name), share) for name, share in shares.items()]
        if rest := fields[_MOST_BARS:]:
            fields[_MOST_BARS:] = [(f"{len(rest):,} more", sum(share for _, share in rest))]
        by_part = {"By part": parts.most_common(_MOST_BARS)} if 1 < len(parts) < len(shares) else {}
        return {"By field": fields, **by_part}

    @property
    def columns(self) -> list[tuple[str, str, str]]:
        """Each column's name, its use and the reason."""
        objects = self._objects
        rows = [(_with_label(f), f.kind, f.reason) for f in objects.fields.values()]
        for use, fields, why in (
            ("outcome", objects.outcomes, "kept out of the clustering"),
            ("adjusted for", objects.confounders, "its effect is taken out of every field"),
        ):
            rows += [(_with_label(f), f"{use} ({f.kind})", why) for f in fields.values()]
        return rows + [(name, "left out", why) for name, why in self.summary["left_out"].items()]


def _with_label(field: Field) -> str:
    return f"{field.name}: {field.label}" if field.label else field.name


def _score(value: float | None) -> str:
    return f"{value:.2f}" if value is not None and abs(value) < 100 else figure(value)
