"""Every figure and name, worked out again from the input in the slow and obvious way."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import allsorts

approx = pytest.approx
SCALE = ["never", "rarely", "sometimes", "often", "always"]
NUMBERS, TAGS = ["age", "spend", "kids"], ["oak", "tin", "wool", "silk", "clay", "jute"]
TESTS = {"over": "gt", "at most": "le", "at least": "ge", "is": "eq", "is not": "ne"}


def synthetic(seed, n=150):
    """Overlapping groups, with long tails, ties, gaps and few tags that most of a group has."""
    rng = np.random.default_rng(seed)
    group = rng.integers(0, 3, n)

    def labels(levels):
        chances = rng.dirichlet(np.full(len(levels), 0.6), 3)
        return [rng.choice(levels, p=chances[at]) for at in group]

    frame = pd.DataFrame({
        "age": rng.normal(rng.uniform(30, 60, 3)[group], 6).round(),
        "spend": rng.lognormal(rng.uniform(2, 3, 3)[group], rng.uniform(0.1, 2, 3)[group]).round(2),
        "kids": rng.poisson(rng.uniform(0, 2, 3)[group]).astype(float),
        "hue": labels(["red", "tan", "blue", "pink"]),
        "runs": [SCALE[at] for at in rng.binomial(4, rng.random(3)[group])],
        "pets": labels(["yes", "no"]),
        "tags": [",".join(pair) for pair in zip(labels(TAGS), labels(TAGS), strict=True)],
        "left": np.where(rng.random(n) < 0.2 + 0.3 * group, "yes", "no"),
        "cost": rng.gamma(1 + group, 50).round(),
    })  # fmt: skip
    for name in frame:
        frame[name] = frame[name].mask(rng.random(n) < rng.choice([0, 0.1, 0.6], 3)[group] ** 2)
    return frame.assign(wt=rng.integers(1, 6, n) * (1 + 2 * (frame.age > 45)))


@dataclass
class Run:
    result: allsorts.Result
    frame: pd.DataFrame
    weights: np.ndarray

    def mean(self, values, among):
        known = among & pd.notna(np.asarray(values, float))
        return np.average(np.asarray(values, float)[known], weights=self.weights[known])

    def quantile(self, name, among, share):
        known = among & self.frame[name].notna().to_numpy()
        repeated = np.repeat(self.frame[name][known], self.weights[known])
        method = "averaged_inverted_cdf" if self.weights.max() > 1 else "linear"
        return np.quantile(repeated, share, method=method)

    def sides(self, number):
        labels = self.result.labels
        return labels == number, (labels != number) & (labels >= 0)

    def lead(self, name, others):
        """For each object: the share of some others that it is above, less that it is below."""
        values = self.frame[name].to_numpy()
        return np.array([x if x != x else self.mean(np.sign(x - values), others) for x in values])

    def having(self, name, test):
        return self.frame[name].map(test, na_action="ignore").astype(float).to_numpy()

    def passing(self, name, words):
        """Who has what some words say of a column of labels or tags."""
        if name == "tags":
            tags = set(re.findall("“(.*?)”", words))
            return self.having(name, lambda cell: not tags.isdisjoint(cell.split(",")))
        if negated := re.fullmatch("not (.*)|other than “(.*)”", words):
            return self.having(name, (negated[1] or negated[2]).__ne__)
        if " to " in words:
            first, last = map(SCALE.index, words.split(" to "))
            return self.having(name, SCALE[first : last + 1].__contains__)
        return self.having(name, words.split(" or ").__contains__)

    def true_of(self, phrase, number):
        """The share of all of a cluster that a phrase is true of, going by its words alone."""
        (inside, outside), (first, _, rest) = self.sides(number), phrase.partition(" ")
        if listed := re.fullmatch("“([^”]*, [^”]*)”", phrase):
            return min(self.true_of(f"“{tag}”", number) for tag in listed[1].split(", "))
        if rest == "missing":
            holds = self.frame[first].isna()
        elif first in ("low", "high"):
            holds = self.lead(rest, outside) * (1 if first == "high" else -1) > 1e-9
        elif first == "middling":
            holds = abs(self.lead(rest, inside | outside)) <= 0.5 + 1e-9
        elif phrase in ("pets", "no pets"):
            holds = self.frame.pets == ("yes" if phrase == "pets" else "no")
        else:
            holds = self.passing(*((first[:-1], rest) if first[-1] == ":" else ("tags", phrase)))
        return self.mean(np.nan_to_num(np.asarray(holds, float)), inside)


@pytest.fixture(scope="module", params=range(8))
def run(request):
    frame, is_weighted = synthetic(request.param), request.param % 2
    result = allsorts.cluster(
        frame if is_weighted else frame.drop(columns="wt"),
        2 + request.param // 2,
        method="kmeans",
        kinds={"tags": "tags", "runs": "ordinal"} | dict.fromkeys(NUMBERS, "number"),
        settings={"runs": {"order": SCALE}},
        outcomes=["left", "cost"],
        case_weight="wt" if is_weighted else None,
    )
    return Run(result, frame, frame.wt.to_numpy() if is_weighted else np.ones(len(frame), int))


def test_a_name_holds_only_what_is_true_of_most_members(run):
    for number, name in run.result.names.items():
        for phrase in re.sub(r" \(about .*", "", name).split(" · "):
            assert run.true_of(phrase, number) > 0.5, name


def test_every_trait_has_its_figures_its_base_and_one_statistic(run):
    for number, traits in zip(run.result.names, run.result.explanation.traits, strict=True):
        assert traits
        for trait in traits:
            name, sides = trait["field"], run.sides(number)
            known = run.frame[name].notna().to_numpy() | (trait["aspect"] == "gaps")
            assert trait["known"] == [(side & known).sum() for side in sides]
            assert [trait["inside"], trait["outside"]] == approx(figures_of(trait, run, sides))
            if trait["aspect"] != "words":
                assert trait["true_of"] == approx(run.true_of(trait["phrase"], number))
            if "middle" in trait:
                between = run.frame[name].between(*map(float, trait["middle"]["ends"]))
                share = run.mean(between.where(known), sides[0])
                assert trait["middle"]["inside"] == approx(share, abs=0.1)  # the ends are rounded
            elif name in NUMBERS and trait["aspect"] == "value":
                assert trait["effect"] == approx(run.mean(run.lead(name, sides[1]), sides[0]))
                assert trait["phrase"].startswith("high") == (trait["inside"] > trait["outside"])
            else:
                assert trait["effect"] == approx(trait["inside"] - trait["outside"])


def figures_of(trait, run, sides):
    name = trait["field"]
    if trait["statistic"] == "median":
        return [run.quantile(name, side, 0.5) for side in sides]
    if trait["statistic"] == "mean":
        return [run.mean(run.frame[name], side & ~run.result.outlier) for side in sides]
    is_gap = trait["aspect"] == "gaps"
    values = run.frame[name].isna() if is_gap else run.passing(name, trait["level"])
    return [run.mean(values, side) for side in sides]


def test_sizes_outcomes_and_rules_count_the_input(run):
    frame = run.frame.assign(runs=pd.Categorical(run.frame.runs, SCALE, ordered=True))
    for cluster in run.result.summary()["clusters"]:
        inside, outside = run.sides(cluster["cluster"])
        assert cluster["size"] == inside.sum()
        assert cluster["share"] == approx(run.weights[inside].sum() / run.weights.sum())
        left, cost = cluster["outcomes"]["left"], cluster["outcomes"]["cost"]
        assert left["known"] == frame.left[inside].count()
        assert left["shares"].get("yes", 0) == approx(run.mean(run.passing("left", "yes"), inside))
        assert cost["mean"] == approx(run.mean(frame.cost, inside))
        assert cost["median"] == approx(run.quantile("cost", inside, 0.5))
        met = np.all([meets(run, frame, **each) for each in cluster["rule"]["conditions"]], axis=0)
        assert cluster["rule"]["precision"] == approx(run.mean(inside, met & (inside | outside)))
        assert cluster["rule"]["coverage"] == approx(run.mean(met, inside))


def meets(run, frame, field, test, value, text):
    if value in ("missing", "present"):
        return frame[field].isna() == (value == "missing")
    if field == "tags":
        return run.passing(field, value) == value.startswith("has")
    return getattr(frame[field], TESTS[test])(value) & frame[field].notna()


def test_the_profile_counts_the_input(run):
    profile, labels = run.result.profile(), run.result.labels
    groups = {"total": labels >= 0} | {f"cluster {n}": labels == n for n in run.result.names}
    assert set(profile.field.dropna()) == set(run.frame) - {"wt"}
    for (name, level), rows in profile[2:].fillna({"level": ""}).groupby(["field", "level"]):
        for column, among in groups.items():
            found = dict(zip(rows.statistic, rows[column], strict=True))
            expected = profiled(run, name, level, among, groups["total"])
            expected |= {"difference": np.nan} if column == "total" and len(expected) > 2 else {}
            assert found == approx(expected, nan_ok=True, rel=1e-6, abs=1e-9), (name, level, column)


def profiled(run, name, level, among, everyone):
    def deviation(values, among):
        known = among & pd.notna(np.asarray(values))
        return np.cov(np.asarray(values)[known], aweights=run.weights[known]) ** 0.5

    if level:
        has = run.passing(name, level)
        share, overall = run.mean(has, among), run.mean(has, everyone)
        difference = (share - overall) / np.sqrt(overall * (1 - overall))
        figures = {"count": np.nansum(has[among]), "share": share, "index": 100 * share / overall}
        return figures | {"difference": difference}
    values = run.frame[name]
    gaps = {"missing": values[among].isna().sum(), "share missing": run.mean(values.isna(), among)}
    if name not in [*NUMBERS, "cost"]:
        return gaps
    ranks = run.lead(name, everyone)
    return gaps | {
        "median": run.quantile(name, among, 0.5),
        "lower quartile": run.quantile(name, among, 0.25),
        "upper quartile": run.quantile(name, among, 0.75),
        "mean": run.mean(values, among),
        "standard deviation": deviation(values, among),
        "difference": run.mean(ranks, among) / deviation(ranks, everyone),
    }
