import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.cli import main

TABLE = "id,x,size,died\n007,1,wee,no\n-2,2,wee,no\n=A1,3,fair,no\nd,50,vast,yes\ne,51,vast,yes\n"
CLUSTER = "cluster t.csv -o out -k 2 --method kmedoids"


@pytest.fixture
def run(run):
    Path("t.csv").write_text(TABLE)
    return run


def summary(folder="out"):
    return json.loads(Path(folder, "summary.json").read_text())


def test_cluster_writes_its_files_and_assign_repeats_them(run):
    printed = run(f"{CLUSTER} --outcome died")
    found = pl.read_csv("out/clusters.csv")
    assert found.columns == [
        "id",
        "cluster",
        "confidence",
        "completeness",
        "disagreement",
        "outlier",
        "name",
    ]
    assert found["id"].to_list() == ["007", "-2", "'=A1", "d", "e"]
    assert found["cluster"].to_list() == [0, 0, 0, 1, 1]
    assert {"n_objects", "n_clusters", "verdict", "kinds", "influence", "notes"} < set(summary())
    assert "100% yes" in printed.out
    assert "\r" not in printed.err
    run("assign out/model.allsorts t.csv -o new.csv")
    assert Path("new.csv").read_text() == Path("out/clusters.csv").read_text()


def test_options_reach_the_run(run):
    Path("s.csv").write_text("id,time,v\nd,0,1\nd,1,2\nd,2,2\ne,0,5\ne,1,3\n")
    run(
        "cluster t.csv s.csv -o out -k 2-3 --method kmeans --order size=wee,fair,vast "
        "--seed 3 --weight x=.5 --ignore died --set s.window=0,1 "
        "--set method.n_init=2 --set kmeans.on=distances"
    )
    settings = summary()["settings"]
    assert summary()["kinds"] == {"x": "number", "size": "ordinal", "s": "series"}
    assert settings["settings"]["s"] == {"window": [0, 1]}
    assert settings["method_settings"] == {"n_init": 2, "on": "distances"}
    assert (settings["weights"], settings["n_clusters"], settings["seed"]) == (
        {"x": 0.5},
        [2, 3],
        3,
    )


def test_inspect_writes_a_spec_that_options_override(run):
    assert "number" in run("inspect t.csv --ignore died --write-spec s.toml").out
    assert json.loads(run("inspect t.csv --json --spec s.toml").out)["left_out"] == {
        "died": "ignored"
    }
    run(f"{CLUSTER} --spec s.toml --kind died=category --ignore size")
    assert summary()["kinds"] == {"x": "number", "died": "category"}


def test_a_refit_keeps_the_numbers(run):
    run(CLUSTER)
    Path("u.csv").write_text(TABLE + "f,52,vast,yes\ng,53,vast,yes\n")
    printed = run("cluster u.csv -o again -k 2 --method kmedoids --previous out/model.allsorts")
    assert pl.read_csv("again/clusters.csv")["cluster"].to_list() == [0, 0, 0, 1, 1, 1, 1]
    assert "0 of 7 objects moved" in printed.err


def test_distances_in_each_format(run):
    expected = allsorts.distances("t.csv").fused
    for suffix in ("npz", "npy", "csv"):
        run(f"distances t.csv -o d.{suffix}")
    with np.load("d.npz") as arrays:
        assert set(arrays) == {"ids", "fused", "missing", "disagreement", "part:table"}
        np.testing.assert_array_equal(arrays["fused"], expected)
    np.testing.assert_array_equal(np.load("d.npy"), expected)
    frame = pl.read_csv("d.csv")
    assert frame.columns == ["id", *frame["id"]]
    np.testing.assert_allclose(frame.drop("id"), expected, atol=1e-6)


def test_compare_prints_and_writes_the_scores(run):
    assert "kmedoids" in run("compare t.csv -k 2 --outcome died -o scores.csv").out
    assert len(pl.read_csv("scores.csv")) > 1


@pytest.mark.parametrize(
    ("contents", "command", "message"),
    [
        ("", "cluster b.csv", "b.csv is empty"),
        ("a,b\n", "cluster b.csv", "no rows"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "cluster b.csv", "b.csv"),
        ("a,b\n1,2\n1,2\n", "cluster b.csv", "Nothing is left"),
        ("id,v\nz,1\n", "cluster t.csv b.csv", "shares no id"),
        ("", "cluster absent.csv", "absent.csv"),
        ("", "cluster t.csv --id idd", "Did you mean 'id'"),
        ("", "cluster t.csv --method kmeens", "Did you mean 'kmeans'"),
        ("", "cluster t.csv --kind x=numbr", "Did you mean 'number'"),
        ("", "cluster t.csv --kind x", "as in --kind"),
        ("", "cluster t.csv --weight x=heavy", "heavy"),
        ("", "cluster t.csv --set x.colour=1", "colour"),
        ("", "cluster t.csv --date-order dayfirst", "Did you mean 'day-first'"),
        ("", "cluster t.csv -k 9", "only 5 distinct"),
        ("", "cluster t.csv -k many", "2-8"),
        ("", "cluster t.csv --jobs 0", "jobs"),
        ("", "cluster t.csv --sed 1", "--seed"),
        ("kinds = [", "cluster t.csv --spec b.csv", "not valid TOML"),
        ("", "cluster t.csv -o t.csv", "is a file"),
        ("", "assign t.csv t.csv -o new.csv", "not an allsorts model"),
        ("", "assign b.csv t.csv -o t.csv", "would overwrite"),
        ("", "distances t.csv -o t.csv", "would overwrite"),
        ("", "distances t.csv -o d.txt", ".npz"),
        ("", "inspect t.csv --write-spec t.csv", "would overwrite"),
    ],
)
def test_bad_input_exits_with_2_and_changes_nothing(run, contents, command, message):
    Path("b.csv").write_text(contents)
    assert message in run(command, code=2).err
    assert sorted(path.name for path in Path().iterdir()) == ["b.csv", "t.csv"]
    assert Path("t.csv").read_text() == TABLE


def test_truncated_and_altered_spec_files_never_give_a_traceback(run):
    run("inspect t.csv --write-spec s.toml")
    text, rng = Path("s.toml").read_text(), np.random.default_rng(0)
    entries = [line for line in text.splitlines() if " = " in line]
    values = ["-1", "nan", "[]", "[3, 2]", "{}", '"x"', "true", "1979-05-27", '[["a"]]']
    altered = [text[:cut] for cut in rng.integers(len(text), size=10)]
    for line in rng.choice(entries, 40):
        name = line.removeprefix("# ").partition(" = ")[0]
        altered.append(text.replace(line, f"{name} = {rng.choice(values)}"))
    for contents in altered:
        Path("s.toml").write_text(contents)
        with pytest.raises(SystemExit, match=r"^[02]$"):
            main([*CLUSTER.split(), "--spec", "s.toml"])


def test_control_sequences_in_the_data_do_not_reach_the_terminal(run):
    Path("t.csv").write_text(TABLE.replace("died", "\x1b[2Jdied").replace("yes", "\x1b]0;x\x07"))
    for printed in (run("inspect t.csv"), run(f"{CLUSTER} --outcome \x1b[2Jdied")):
        assert "\x1b" not in printed.out + printed.err


def test_a_terminal_sees_progress_and_ctrl_c_leaves_earlier_results(run):
    run(CLUSTER)
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    pl.DataFrame(np.random.default_rng(0).random((20_000, 5))).write_csv("big.csv")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "allsorts", "cluster", "big.csv", "-o", "out"]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        while b"%" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
    os.close(screen)
    assert process.returncode == 130
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_a_setting_that_names_a_column_may_hold_a_comma(run):
    lines = [f"c{at % 12},2024-01-{1 + at % 28:02},{at % 12 * 10 + at % 7}.5" for at in range(60)]
    Path("log.csv").write_text("\n".join(['id,day,"net,EUR"', *lines]))
    assert "total net,EUR" in run("inspect log.csv --kind events --set log.amount=net,EUR").out
