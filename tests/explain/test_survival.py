import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import allsorts
from allsorts.core.values import Labels, Numbers
from allsorts.explain.life_table import LifeTable
from allsorts.model import lifetimes
from allsorts.model.lifetimes import Lifetimes
from allsorts.parsing.censoring import event_labels

# Weeks of remission with 6-MP and with a placebo (Freireich and others, 1963). Minus is censored.
TREATED = [6, 6, 6, -6, 7, -9, 10, -10, -11, 13, 16, -17, -19, -20, 22, 23, -25, -32, -32, -34, -35]
PLACEBO = [1, 1, 2, 2, 3, 4, 4, 5, 5, 8, 8, 8, 8, 11, 11, 12, 12, 15, 17, 22, 23]


def counted(times, events, groups, weights=None):
    labels = Labels(np.asarray(events, int), ("0", "1"))
    return Lifetimes.of(Numbers(np.asarray(times, float)), labels, np.asarray(groups), weights)


def table_of(times, events, groups, weights=None):
    rows = counted(times, events, groups, weights).rows
    return LifeTable.of(rows, (rows["label"] == "1").to_numpy(), sorted(set(groups)))


@pytest.fixture(scope="module")
def study():
    """The first group has twice the hazard, but was followed for a fifth as long."""
    rng, group = np.random.default_rng(0), np.repeat([0, 1], [210, 190])
    lives, ends = rng.exponential(20 + 20 * group), rng.uniform(0.8, 1, 400) * (20 + 80 * group)
    columns = {"x": rng.normal(20 * group), "months": np.minimum(lives, ends).round(1)}
    return pl.DataFrame(columns | {"died": (lives <= ends).astype(int)})


def summary_of(table, records=True, survival=("months", "died")):
    return allsorts.cluster(table, 2, method="kmeans", survival=survival).summary(records=records)


def test_the_leukaemia_trial_has_its_published_figures():
    weeks = np.array(TREATED + PLACEBO)
    table = table_of(abs(weeks), weeks > 0, [0] * 21 + [1] * 21)
    assert [[table.median(line) for line in curve] for curve in table.curves()] == [
        [23, 13, None],
        [8, 4, 11],
    ]
    assert table.logrank()[0] == pytest.approx(16.79, abs=0.005)
    assert 1 / np.array(table.hazard_ratio()) == pytest.approx([4.523, 10.09, 2.027], rel=1e-3)


def test_curves_and_the_test_of_two_are_scipys(study):
    months, died, group = (c.to_numpy() for c in (study["months"], study["died"], study["x"] > 10))
    table = table_of(months, died, group.astype(int))
    samples = [stats.CensoredData.right_censored(months[s], died[s] == 0) for s in (~group, group)]
    assert table.logrank()[1] == pytest.approx(stats.logrank(*samples).pvalue, rel=1e-9, abs=0)
    theirs = stats.ecdf(samples[0]).sf
    lines = theirs, *theirs.confidence_interval(method="log-log")
    for ours, line in zip(table.curves()[0], lines, strict=True):
        assert ours[20:] == pytest.approx(line.evaluate(table.times[20:]))


def test_the_test_of_three_is_that_of_a_slow_twin():
    rng, groups = np.random.default_rng(1), np.arange(90) % 3
    times, events = rng.integers(1, 12 + 4 * groups), rng.random(90) < 0.7
    excess, covariance = np.zeros(3), np.zeros((3, 3))
    for time in np.unique(times[events]):
        n, d = (
            np.bincount(groups[r], minlength=3) for r in (times >= time, (times == time) & events)
        )
        excess += d - d.sum() * n / n.sum()
        spread = d.sum() * (n.sum() - d.sum()) / max(n.sum() - 1, 1) / n.sum() ** 2
        covariance += spread * (n.sum() * np.diag(n) - np.outer(n, n))
    statistic = excess[:2] @ np.linalg.solve(covariance[:2, :2], excess[:2])
    expected = statistic, stats.chi2.sf(statistic, 2)
    assert table_of(times, events, groups).logrank() == pytest.approx(expected)


def test_weights_give_the_curves_of_repeated_rows_and_their_scale_changes_nothing():
    rng, groups = np.random.default_rng(2), np.arange(80) % 2
    columns, weights = (
        (rng.exponential(1 + groups), rng.random(80) < 0.8, groups),
        rng.integers(1, 6, 80),
    )
    weighted, scaled = (table_of(*columns, weights * scale) for scale in (1.0, 1000.0))
    repeated = table_of(*(np.repeat(each, weights) for each in columns))
    assert weighted.curves()[0].surviving == pytest.approx(repeated.curves()[0].surviving)
    assert weighted.hazard_ratio()[0] == pytest.approx(repeated.hazard_ratio()[0])
    for figures in LifeTable.logrank, LifeTable.hazard_ratio, lambda t: t.curves()[0].low:
        assert figures(weighted) == pytest.approx(figures(scaled))
    assert weighted.logrank()[0] < repeated.logrank()[0] / 2


def test_many_times_are_rounded_alike_however_they_are_cut(monkeypatch):
    monkeypatch.setattr(lifetimes, "_MOST_TIMES", 50)
    columns = np.random.default_rng(0).uniform(1, 1.01, 90), np.ones(90), np.zeros(90, int)
    first, second = (counted(*(each[rows] for each in columns)) for rows in np.s_[:30, 30:])
    assert (first + second).rows.equals(counted(*columns).rows)
    assert len((first + second).rows) == 11


def test_fewer_deaths_in_a_shorter_follow_up_are_not_taken_for_less_risk(study, run):
    printed = run("cluster s.csv -k 2 --survival months,died -o .", s=study.write_csv()).out
    assert "months until died = 1" in printed
    summary = json.loads(Path("summary.json").read_text())
    short, long = (each["survival"] for each in summary["clusters"])
    assert short["events"] / short["known"] < long["events"] / long["known"]
    assert short["hazard_interval"][0] < 2 < short["hazard_interval"][1]
    assert short["median"] < 0.7 * long["median"]
    assert summary["survival"]["logrank_p"] < 0.001
    assert (list(summary["kinds"]), summary["outcomes"]) == (["x"], {})


def test_a_time_and_an_event_that_are_given_apart_get_a_note(study):
    assert "--survival months,died" in allsorts.read(study, outcomes=["died", "months"]).notes[0]
    assert not allsorts.read(study, outcomes="died").notes


@pytest.mark.parametrize(
    ("header", "labels", "event"),
    [
        ("status", "0 1", "1"),
        ("status", "1 2", "2"),
        ("Died", "No Yes", "Yes"),
        ("outcome", "Alive Dead", "Dead"),
        ("OS_STATUS", "0:LIVING 1:DECEASED", "1:DECEASED"),
        ("state", "censored event", "event"),
        ("dfs", "DiseaseFree Recurred", "Recurred"),
        ("relapse", "no_relapse relapse", "relapse"),
        ("CNSR", "0 1 2", "0"),
        ("censored", "false true", "false"),
        ("is_alive", "0 1", "0"),
        ("event_free", "0 1", "0"),
        ("cens", "0 1", None),
        ("censor", "0 1", None),
        ("vital_status", "0 1", None),
        ("survival", "0 1", None),
        ("died", "1 2", None),
        ("status", "0 1 2", None),
        ("status", "alive dead transplant", None),
        ("dead_or_alive", "0 1", None),
    ],
)
def test_an_event_is_read_rightly_or_refused(header, labels, event):
    if event:
        assert event_labels(header, labels.split()) == [event]
    else:
        with pytest.raises(allsorts.InputError, match=f"--survival TIME,{header},VALUE"):
            event_labels(header, labels.split())
        assert event_labels(header, labels.split(), labels.split()[:1]) == labels.split()[:1]


@pytest.mark.parametrize(
    ("survival", "message"),
    [
        ("months", "Give two columns"),
        (("months", "dead"), "Unknown column"),
        (("died", "months"), "Cannot tell which"),
        (("x", "died"), "from 0 up"),
        (("seen", "died"), "holds dates"),
        (("months", "died", 7), "never has '7'"),
    ],
)
def test_a_wrong_option_is_refused(study, survival, message):
    with pytest.raises(allsorts.InputError, match=message):
        allsorts.read(
            study.with_columns(seen=pl.date(2020, 1, 1 + pl.col("died"))), survival=survival
        )


def test_without_records_no_step_of_a_curve_is_one_object(study):
    summary = summary_of(study, records=False)
    for cluster, rows in zip(summary["clusters"], (study[:210], study[210:]), strict=True):
        own, times = cluster["survival"], rows.filter(died=1)["months"].sort().to_numpy()
        steps = np.diff([0, *times.searchsorted(own["curve"]["time"], "right"), len(times)])
        assert len(steps) > 3
        assert not ((steps > 0) & (steps < 5)).any()
        assert not (np.array(own["at_risk"]) % 5).any()
    few = study.with_columns(died=pl.col("died") * ((pl.col("x") > 10) | (pl.col("months") < 0.25)))
    summary = summary_of(few, records=False)
    assert 0 < few[:210]["died"].sum() < 5
    assert {key for key, value in summary["clusters"][0]["survival"].items() if value} == {"known"}
    assert summary["survival"]["events"] is None


def test_a_second_follow_up_time_is_left_out_unless_it_is_asked_for(study):
    table = study.with_columns(relapse=study["months"] / np.resize([1, 1, 2], len(study)))
    objects = allsorts.read(table, survival=("months", "died"))
    assert "equals the survival time 'months' in 67%" in objects.left_out["relapse"]
    asked = allsorts.read(table, survival=("months", "died"), kinds={"relapse": "number"})
    assert list(asked.fields) == [*objects.fields, "relapse"]


def test_a_median_that_rests_on_the_last_object_has_no_upper_limit():
    table = {"x": np.r_[0:10, 100:110], "months": np.r_[1:11, 1:11], "died": np.arange(20) >= 9}
    summary = allsorts.cluster(table, 2, method="kmeans", survival=("months", "died")).summary()
    [found] = [each["survival"] for each in summary["clusters"] if each["survival"]["events"] == 1]
    assert (found["median"], found["interval"][1]) == (10, None)
