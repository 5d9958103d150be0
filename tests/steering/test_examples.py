import json
import zipfile

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import allsorts
from allsorts.cli import main
from allsorts.model import fitting
from allsorts.schema.spec_file import spec_text
from allsorts.steering.relevance import explained

STAGES, HABITS = ["young", "settled"], ["rare", "regular", "lavish"]


def examples_of(frame, truth, names, each=4):
    rows = [
        (row, name) for at, name in enumerate(names) for row in np.flatnonzero(truth == at)[-each:]
    ]
    return {frame["id"][int(row)]: name for row, name in rows}


def names_of(result):
    return [result.names[label] for label in result.labels]


@pytest.fixture(scope="module")
def by_stage(planted):
    frame, _, stage = planted
    return allsorts.cluster(frame, examples=examples_of(frame, stage, STAGES))


def test_examples_choose_the_grouping_and_name_it(planted, by_stage):
    frame, habit, stage = planted
    assert names_of(by_stage) == np.take(STAGES, stage).tolist()
    assert set(list(by_stage.influence)[:2]) == {"age", "children"}
    by_habit = allsorts.cluster(frame, 3, examples=examples_of(frame, habit, HABITS))
    assert names_of(by_habit) == np.take(HABITS, habit).tolist()


@pytest.mark.parametrize("count", [None, 3])
def test_a_group_without_examples_is_still_found(planted, count):
    frame, habit, _ = planted
    result = allsorts.cluster(frame, count, examples=examples_of(frame, habit, HABITS[:2], 6))
    assert adjusted_rand_score(habit, result.labels) == 1
    assert set(HABITS[:2]) < set(result.names.values())
    assert habit[frame["id"].index_of(result.worth_labelling(1)[0])] == 2


def test_a_wrong_example_is_pointed_out_and_does_no_harm(planted):
    frame, habit, stage = planted
    wrong = frame["id"][int(np.argmax(stage & (habit == 1)))]  # others like it are named rightly
    result = allsorts.cluster(
        frame, 2, examples=examples_of(frame, stage, STAGES, 6) | {wrong: "young"}
    )
    assert names_of(result) == np.take(STAGES, stage).tolist()
    [note] = [note for note in result.notes if "fits badly" in note]
    assert f"{wrong!r}" in note
    assert "'settled'" in note


def test_suggestions_are_other_objects_and_are_in_the_notes(by_stage):
    ids = by_stage.worth_labelling()
    assert len(set(ids) - set(by_stage.spec.examples)) == 5
    assert all(repr(each) in by_stage.notes[-1] for each in ids)


def test_names_last_through_other_counts_and_edits(by_stage):
    assert set(STAGES) < set(by_stage.at(3).names.values())
    assert by_stage.split(1).names[0] == by_stage.names[0]
    with pytest.raises(allsorts.InputError, match="name 2 groups"):
        by_stage.at(1)


def test_no_id_is_in_the_model_or_in_a_summary_without_records(by_stage, tmp_path):
    by_stage.save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        stored = b"".join(map(archive.read, archive.namelist())).decode("latin-1")
    shown = json.dumps(by_stage.summary(records=False))
    for each in [*by_stage.spec.examples, *by_stage.worth_labelling()]:
        assert f'"{each}"' not in stored
        assert each not in shown
    assert allsorts.load(tmp_path / "model").names == by_stage.names


def test_a_column_a_spec_file_and_the_command_line_give_the_same(planted, by_stage, tmp_path):
    known = pl.col("id").replace_strict(dict(by_stage.spec.examples), default=None)
    planted[0].with_columns(Known=known).write_csv(tmp_path / "in.csv")
    given = ["cluster", str(tmp_path / "in.csv"), "--examples", "known", "-o", str(tmp_path)]
    with pytest.raises(SystemExit, match="0"):
        main(given)
    placed = allsorts.load(tmp_path / "model.allsorts").assign(planted[0])
    assert names_of(placed) == names_of(by_stage)
    (tmp_path / "spec.toml").write_text(spec_text(by_stage.objects))
    assert (
        allsorts.read(planted[0], spec=tmp_path / "spec.toml").spec.examples
        == by_stage.spec.examples
    )


@pytest.mark.parametrize("form", ["ids", "column", "side file"])
def test_streamed_examples_are_in_the_sample(planted, form, tmp_path, monkeypatch):
    frame, _, stage = planted
    examples = examples_of(frame, stage, STAGES)
    known = pl.DataFrame({"id": list(examples), "known": list(examples.values())})
    table = frame.join(known, "id", "left", maintain_order="left") if form == "column" else frame
    (tmp_path / "table").mkdir()
    for at, part in enumerate(table.iter_slices(100)):
        part.write_csv(tmp_path / "table" / f"part-{at}.csv")
    monkeypatch.setattr(fitting, "SAMPLE_SIZE", 60)
    inputs = [tmp_path / "table", *[known] * (form == "side file")]
    result = allsorts.cluster(inputs, 2, id="id", examples=examples if form == "ids" else "known")
    assert set(examples) <= set(result.objects.ids)
    assert len(result.objects) < 70
    assert names_of(result) == np.take(STAGES, stage).tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"examples": {"nobody": "a"}}, "no object for 1 example: 'nobody'"),
        ({"examples": {"a": ["C001"]}}, "group of a few ids"),
        ({"examples": {"C001": None}}, "'C001' has no group"),
        ({"examples": {"C001": "a", "c001": "b"}}, "two groups"),
        ({"examples": "nowhere"}, "nowhere"),
        ({"examples": "noise"}, "name 240 groups"),
        ({"examples": {"C001": "a"}, "method": "kmeans"}, "default method"),
    ],
)
def test_wrong_examples_are_refused(planted, options, message):
    with pytest.raises(allsorts.InputError, match=message):
        allsorts.cluster(planted[0], **options)


def test_the_share_explained_is_omega_squared():
    # Between 13.5 and within 4, on 1 and 4 degrees of freedom: (13.5 - 1) / (17.5 + 1).
    values = np.array([[1.0, 2, 3, 4, 5, 6, np.nan, 99]]).T
    assert explained(values, np.array([0, 0, 0, 1, 1, 1, 1, -1])) == pytest.approx([12.5 / 18.5])
