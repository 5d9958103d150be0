import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import allsorts
from allsorts.cli import main
from allsorts.core.errors import InputError
from allsorts.core.spec import Spec
from allsorts.io import pieces as sources
from allsorts.io.sources import open_inputs

QUICK = {"n_clusters": 3, "method": "kmeans"}


def both(streamed, data, **options):
    whole = allsorts.cluster(data, **QUICK, **options)
    pieces = streamed(allsorts.cluster, data, **QUICK, **options)
    assert len(pieces.objects) < len(whole.objects) == pieces.n_objects
    assert_frame_equal(pieces.to_frame(), whole.to_frame())
    return whole, pieces


def command(line):
    with pytest.raises(SystemExit) as stopped:
        main(line.split())
    return stopped.value.code


@pytest.mark.parametrize("size", [3000, 20_000])
def test_labels_counts_and_outcomes_are_those_of_a_run_in_memory(
    table, streamed, monkeypatch, size
):
    monkeypatch.setattr(sources, "PIECE_BYTES", size)
    whole, pieces = both(streamed, "t.csv", outcomes="died")
    ours, theirs = pieces.summary(), whole.summary()
    assert (len(pieces.objects), ours["n_objects"]) == (300, 1500)
    for own, other in zip(ours["clusters"], theirs["clusters"], strict=True):
        assert (own["size"], own["outcomes"]) == (other["size"], other["outcomes"])
        assert own["confidence"] == pytest.approx(other["confidence"])
        assert not any(trait["exact"] for trait in own["traits"])
    assert "1,500 objects" in pieces.to_html()
    assert np.array_equal(pieces.assign("t.csv").labels, whole.labels)


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_side_rows_find_their_objects(table, labs, streamed, is_shuffled):
    stranger = pl.DataFrame({"id": ["q1"], "time": [0], "level": [1.0]})
    rows = pl.concat([labs, stranger]).sample(fraction=1, shuffle=is_shuffled, seed=0)
    rows.write_csv("labs.csv")
    pieces = both(streamed, ["t.csv", "labs.csv"])[1]
    [note] = [note for note in pieces.notes if "labs" in note]
    assert note.startswith("labs.csv: skipped 1 row whose id is not in ")


def test_ids_that_differ_in_case_keep_their_own_side_rows(table, streamed):
    ids = pl.Series([f"{letter}{n}" for letter in "aA" for n in range(750)])
    table.with_columns(id=ids).write_csv("t.csv")
    pl.DataFrame({"id": ids[:750], "z": table["x"][:750]}).write_csv("more.csv")
    both(streamed, ["t.csv", "more.csv"])


def test_an_untidy_file_without_ids_is_read_as_in_memory(table, streamed):
    body = table.drop("id").write_csv(separator=";", decimal_comma=True, line_terminator="\r\n")
    Path("t.csv").write_text(f"Export of May\r\n\r\n{body}\r\nSource: our till\r\n", newline="")
    whole, pieces = both(streamed, "t.csv")
    assert set(whole.notes) <= set(pieces.notes)


def test_a_large_file_with_few_rows_is_read_whole(table, streamed):
    table.head(350).write_csv("few.csv")
    assert len(streamed(allsorts.cluster, "few.csv").objects) == 350
    assert len(streamed(allsorts.cluster, "t.csv").objects) == 300


def test_a_stray_quotation_mark_does_not_stop_the_cutting(table, streamed):
    text = table.drop("colour").write_csv().replace(",no\n", ',5" disk\n', 1)
    Path("t.csv").write_text(text)
    both(streamed, "t.csv", ignore="died")
    assert len(open_inputs(["t.csv"], {}, Spec())[0].pieces(8000)) > 2


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_folder_of_files_is_one_table(table, streamed, form):
    Path("set").mkdir()
    Path("set/_SUCCESS").touch()
    for at, rows in enumerate(table.iter_slices(130)):
        getattr(rows, f"write_{form}")(f"set/part.{at}.{form}")
    getattr(table, f"write_{form}")(f"t.{form}")
    whole = both(streamed, f"t.{form}")[0]
    assert_frame_equal(allsorts.cluster("set", **QUICK).to_frame(), whole.to_frame())
    assert allsorts.sample("set", 9).equals(allsorts.sample(f"t.{form}", 9))
    getattr(table.drop("y"), f"write_{form}")(f"set/part.99.{form}")
    with pytest.raises(InputError, match="has the column 'y'"):
        allsorts.cluster("set")


def test_late_strays_are_counted_over_the_whole_file(table, streamed):
    table.with_columns(table["x"].cast(str).scatter([700, 1400], "lost")).write_csv("t.csv")
    whole, pieces = both(streamed, "t.csv")
    [note] = [note for note in whole.notes if "2 entries" in note]
    assert note in pieces.notes


@pytest.mark.parametrize("row", ["p3,1,1,red,no", "p0,1,1,a,b,c", ",1,1,red,no", 'q,1,1,"a,b,no'])
def test_a_late_fault_gets_the_same_error_and_spoils_nothing(table, streamed, capsys, row):
    Path("t.csv").write_text(f"{table.write_csv()}{row}\n")
    Path("out").mkdir()
    Path("out/clusters.csv").write_text("earlier")
    assert command("cluster t.csv -o out") == 2
    expected = capsys.readouterr().err
    assert streamed(command, "cluster t.csv -o out --partitioned") == 2
    assert capsys.readouterr().err == expected
    assert [file.read_text() for file in Path("out").iterdir()] == ["earlier"]


def test_a_series_alone_streams_in_any_order(labs, streamed):
    labs.sample(fraction=1, shuffle=True, seed=0).write_csv("labs.csv")
    whole, pieces = both(streamed, "labs.csv")
    assert len(pieces.objects) < pieces.n_objects == whole.n_objects == 1300


def test_a_refit_keeps_the_numbers_and_counts_every_move(table, streamed):
    earlier = allsorts.cluster(table[:90], 4, method="kmeans")
    whole, pieces = both(streamed, "t.csv", previous=earlier)
    assert pieces.n_moved == whole.n_moved > 0
    assert set(whole.notes) <= set(pieces.notes)


def test_commands_write_one_file_or_a_folder_of_parts(table, streamed):
    fit = "cluster t.csv -k 3 --method kmeans -o"
    assert not command(f"{fit} whole")
    assert not streamed(command, f"{fit} one")
    assert not streamed(command, "assign one/model.allsorts t.csv -o again.csv")
    expected = Path("whole/clusters.csv").read_text()
    assert Path("one/clusters.csv").read_text() == Path("again.csv").read_text()
    # Names come from the objects in memory, which are fewer when streamed.
    assert pl.read_csv("again.csv").drop("name").equals(pl.read_csv(expected.encode()).drop("name"))
    assert json.loads(Path("one/summary.json").read_text())["n_objects"] == 1500
    for line in (f"{fit} many", "assign one/model.allsorts t.csv -o many/clusters"):
        assert not command(f"{line} --partitioned")
        assert pl.read_csv("many/clusters/*").equals(pl.read_csv("one/clusters.csv"))
    assert command("assign one/model.allsorts t.csv -o whole --partitioned") == 2
    assert Path("whole/clusters.csv").read_text() == expected
