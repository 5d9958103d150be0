"""Sequences: every layout, the distance, what is said of them, and an honest verdict."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from sequence_twin import optimal_matching

import allsorts
from allsorts.kinds.sequence.markov import is_one_chain

STAGES = [["school", "college", "work"], ["school", "work", "college"]]
MONTHS = [f"{month}.{year}" for year in (21, 22) for month in ("Mar", "Jun", "Sep", "Dec")]


def careers(count=40, seed=0):
    rng = np.random.default_rng(seed)
    return [np.repeat(STAGES[at % 2], rng.integers(4, 8, 3)).tolist() for at in range(count)]


def long(sequences, time="month", state="state"):
    rows = [(at, *step) for at, own in enumerate(sequences) for step in enumerate(own)]
    return pl.DataFrame(rows, ["id", time, state], orient="row")


def wide(sequences, headers=None):
    width = max(map(len, sequences))
    rows = [own + [None] * (width - len(own)) for own in sequences]
    headers = headers or [f"m{at + 1}" for at in range(width)]
    return pl.DataFrame(rows, dict.fromkeys(headers, pl.String), orient="row")


def steps_of(data, **options):
    (field,) = (f for f in allsorts.read(data, **options).fields.values() if f.kind == "sequence")
    states, names = field.values, np.array([*field.values.levels, "?"])
    return [own.tolist() for own in np.split(names[states.codes], states.offsets[1:-1])]


def walks(rng, transitions, lengths):
    states, bounds = [rng.integers(len(transitions), size=len(lengths))], transitions.cumsum(axis=1)
    for _ in range(max(lengths) - 1):
        states.append((rng.random((len(lengths), 1)) > bounds[states[-1], :-1]).sum(axis=1))
    return [
        [f"s{s}" for s in own[:n]] for own, n in zip(np.transpose(states), lengths, strict=True)
    ]


def assert_alternate(result):
    assert result.n_clusters == 2
    assert len(set(result.labels[::2])) == len(set(result.labels[1::2])) == 1


@pytest.fixture(scope="module")
def result():
    return allsorts.cluster(long(careers()))


def test_the_same_states_in_another_order_are_groups_named_by_their_path(result):
    assert_alternate(result)
    assert result.verdict == "clusters"
    for row, stages in enumerate(STAGES):
        assert result.names[result.labels[row]].startswith(" → ".join(stages))


def test_clicks_that_start_anywhere_are_grouped_by_which_page_follows_which():
    rng, rounds = np.random.default_rng(0), [list("abcde"), list("adbec")]
    clicks = [(rounds[at % 2] * 5)[rng.integers(5) :][: rng.integers(8, 16)] for at in range(30)]
    frame = long(clicks, "time", "page")
    frame = frame.with_columns(time=pl.Series(rng.exponential(30, frame.height).cumsum()))
    assert_alternate(allsorts.cluster(frame.sample(fraction=1, shuffle=True, seed=0).sort("id")))


def test_distances_are_optimal_matching_over_the_total_length(own):
    some = careers(8)
    expected = [[optimal_matching(a, b) / (len(a) + len(b)) for b in some] for a in some]
    np.testing.assert_allclose(own(long(some)), expected, atol=1e-6)


def test_a_gap_continues_the_state_before_it_and_no_state_is_a_gap(own):
    rows = [list("aabb"), [None, "A", "b", "NA"], ["a", None, "b", "b"], [None] * 4]
    distances = own(wide(rows), kinds={"m*": "sequence"})
    np.testing.assert_allclose(distances[0], [0, 1 / 7, 0, np.nan])


def spells(sequences):
    frame = long(sequences).with_columns(run=pl.struct("id", "state").rle_id())
    month = pl.col("month")
    frame = frame.group_by("run", "id", "state").agg(start=month.min(), end=month.max())
    return frame.sort("run").drop("run")


def dated(sequences):
    days = pl.date(2020 + pl.col("month") // 12, pl.col("month") % 12 + 1, 1)
    return long(sequences).with_columns(month=days).rename({"month": "date"})


LAYOUTS = {
    "dates": (dated, {}),
    "weeks by name": (lambda s: long(s).with_columns(month=pl.format("week {}", "month")), {}),
    "latest first": (lambda s: long(s).sort("id", "month", descending=[False, True]), {}),
    "no time": (lambda s: long(s).drop("month"), {"kinds": {"series": "sequence"}, "id": "id"}),
    "spells": (spells, {"settings": {"series": {"time": "start"}}}),
    "spells that end at the next start": (
        lambda s: spells(s).with_columns(pl.col("end") + 1),
        {"settings": {"series": {"time": "start"}}},
    ),
    "a column of a long file": (lambda s: long(s, state="drug"), {"kinds": {"drug": "sequence"}}),
    "a pattern": (wide, {"kinds": {"m*": "sequence"}}),
    "columns sorted as text": (
        lambda s: wide(s)[sorted(wide(s).columns)],
        {"kinds": {"m*": "sequence"}},
    ),
    "lists": (lambda s: pl.DataFrame({"route": s}), {}),
    "paths": (lambda s: pl.DataFrame({"route": [" > ".join(own) for own in s]}), {}),
    "dashes": (lambda s: {"route": ["-".join(own) for own in s]}, {"kinds": {"route": "sequence"}}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_steps(layout):
    shape, options = LAYOUTS[layout]
    assert steps_of(shape(careers(12)), **options) == careers(12)


@pytest.mark.parametrize(
    "kinds", [["Mar.21..Dec.22"], ["Mar.21:Dec.22"], [",".join(MONTHS)], ["*.2?"], MONTHS]
)
def test_columns_with_no_prefix_are_one_field_whose_spec_reads_them_again(kinds):
    frame = wide([own[2:10] for own in careers(6)], MONTHS).with_columns(age=pl.int_range(6) % 4)
    objects = allsorts.read(frame, kinds=dict.fromkeys(kinds, "sequence"))
    assert objects.kinds["Mar.21 to Dec.22"] == "sequence"
    assert len(objects.kinds) == 2
    assert allsorts.read(frame, kinds=objects.spec.kinds).kinds == objects.kinds


def test_two_patterns_are_two_sequences():
    some = [own[3:6] for own in careers(6)]
    frame = wide(some, ["job1", "job2", "job3"]).hstack(wide(some, ["home1", "home2", "home3"]))
    objects = allsorts.read(frame, kinds={"job*": "sequence", "home*": "sequence"})
    assert list(objects.kinds) == ["job1 to job3", "home1 to home3"]


def test_a_month_that_a_panel_lacks_is_a_gap():
    frame = dated(careers(6)).filter((pl.col("id") > 0) | (pl.col("date") != date(2020, 2, 1)))
    assert steps_of(frame)[0] == ["school", "?", *careers(6)[0][2:]]


def test_with_a_step_a_state_lasts_until_the_next_row():
    days = [date(2024, 1, 1) + timedelta(days) for days in (0, 21, 28)]
    frame = pl.DataFrame({"id": [1] * 3 + [2] * 3, "date": days * 2, "state": list("abcbca")})
    options = {"kinds": {"series": "sequence"}, "settings": {"series": {"step": 7}}}
    assert steps_of(frame, **options) == [list("aaabc"), list("bbbca")]


@pytest.mark.parametrize("header", ["diagnosis", "drug", "product"])
def test_things_that_are_had_side_by_side_are_no_sequence(header):
    assert not is_sequence(long(careers(), state=header))


def is_sequence(frame):
    try:
        return "sequence" in allsorts.read(frame).kinds.values()
    except allsorts.InputError:
        return False


def test_under_a_header_that_says_nothing_the_order_decides():
    rng, frame = np.random.default_rng(0), long(careers(), "time", "what")
    frame = frame.with_columns(time=pl.Series(rng.exponential(9, frame.height).cumsum()))
    assert is_sequence(frame)
    assert not is_sequence(frame.with_columns(pl.col("what").shuffle(0)))
    assert not is_sequence(frame.with_columns(amount=pl.Series(rng.random(frame.height))))


def test_trails_of_categories_and_sets_of_tags_are_no_sequences():
    trails = ["Home > Garden > Tools", "Home > Kitchen", "Toys > Games", "Home > Garden"] * 5
    assert not is_sequence({"trail": trails, "tags": [["a", "b"], ["b", "c"]] * 10})


def test_one_column_of_single_states_is_refused_with_the_way_out():
    with pytest.raises(allsorts.InputError, match=r"one state in each cell.*jan\.\.dec"):
        allsorts.read({"job": ["work", "school", "work"]}, kinds={"job": "sequence"})


def test_an_object_gets_the_same_answer_alone_and_from_a_saved_model(result, tmp_path):
    result.save(tmp_path / "model")
    new = [
        *careers(3, seed=1),
        ["school"] * 5 + ["army"] + ["work"] * 5 + ["college"] * 40,
        ["army"],
    ]
    together = result.model.assign(long(new))
    assert together.labels.tolist() == [*result.labels[:4], -1]
    model = allsorts.load(tmp_path / "model")
    for at, sequence in enumerate(new[:4]):
        alone = model.assign(long([sequence]))
        assert (alone.labels[0], alone.confidence[0]) == (
            together.labels[at],
            together.confidence[at],
        )


@pytest.mark.parametrize("stay", [0, 0.8, 0.97])
def test_walks_on_one_markov_chain_are_not_real_groups(stay):
    rng = np.random.default_rng(0)
    transitions = stay * np.eye(3) + (1 - stay) * rng.dirichlet(np.ones(3), 3)
    assert allsorts.cluster(long(walks(rng, transitions, [12] * 120))).verdict == "none"


def test_walks_on_two_chains_are_not_taken_for_one():
    rng = np.random.default_rng(0)
    two = [walks(rng, rng.dirichlet(np.ones(4), 4), [20] * 30) for _ in "ab"]
    codes = np.unique(two, return_inverse=True)[1].ravel()
    assert not is_one_chain(np.arange(60).repeat(20), codes)
    assert is_one_chain(np.arange(30).repeat(20), codes[:600])


def test_the_chart_has_the_members_shares_at_each_step(result):
    (chart,) = result.summary()["clusters"][result.labels[0]]["states"]
    members = careers()[::2]
    for state, shares in zip(chart["states"], chart["shares"], strict=True):
        counted = [
            np.mean([own[at : at + 1] == [state] for own in members]) for at in range(len(shares))
        ]
        np.testing.assert_allclose(shares, counted, atol=1e-3)


def test_a_report_draws_states_as_text_and_without_records_names_no_rare_one(tmp_path):
    some = [[state.replace("work", "<b>work") for state in own] for own in careers()]
    some[0][:9] = ["prison"] * 9
    allsorts.cluster(long(some), 2).report(tmp_path / "report.html", records=False)
    page = (tmp_path / "report.html").read_text()
    assert page.count('the members in each state"') == 2
    assert "&lt;b&gt;work" in page
    assert "<b>work" not in page
    assert "prison" not in page


@pytest.mark.parametrize(("stays", "expected"), [((0.9, 0.9), True), ((0.9, 0.5), False)])
def test_mistyped_states_make_one_chain_no_more_than_one(stays, expected):
    rng, chances = np.random.default_rng(0), np.repeat(stays, 60)[:, None]
    moves = rng.integers(1, 4, (120, 20)) * (rng.random((120, 20)) > chances)
    states = (rng.integers(4, size=(120, 1)) + moves.cumsum(axis=1)) % 4
    typed = np.where(rng.random(states.shape) < 0.08, rng.integers(4, size=states.shape), states)
    assert is_one_chain(np.repeat(np.arange(120), 20), typed.ravel()) == expected


def test_two_paths_are_not_cut_up_by_when_their_spells_end():
    rng, steps = np.random.default_rng(0), np.arange(24)
    stages = sum(steps >= rng.integers(low, low + 6, (100, 1)) for low in (5, 14))
    paths = np.array([["school", "job", "home"], ["school", "college", "home"]])
    careers = paths[np.arange(100)[:, None] // 50, stages].tolist()
    result = allsorts.cluster({"career": careers}, kinds={"career": "sequence"})
    assert (result.labels == result.labels[0]).tolist() == [True] * 50 + [False] * 50
    assert len(result.names) == 2
