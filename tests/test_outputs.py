import csv
import errno
import io
import os
from pathlib import Path

import polars as pl
import pytest

from allsorts import InputError
from allsorts.core.printable import printable
from allsorts.io.outputs import as_csv, write_whole


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_fault_leaves_earlier_results_and_no_drafts(tmp_path, fault, raised):
    def fail(file):
        file.write(b"half")
        raise fault

    write_whole({tmp_path / "a": b"old", tmp_path / "b": b"old"})
    with pytest.raises(raised):
        write_whole({tmp_path / "a": b"new", tmp_path / "b": fail})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "a": b"old",
        "b": b"old",
    }


def test_an_interrupt_between_moves_does_not_mix_old_and_new(tmp_path, monkeypatch):
    move = Path.replace

    def interrupted(draft, target):
        monkeypatch.undo()
        move(draft, target)
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_whole({tmp_path / "a": b"new", tmp_path / "b": b"new"})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_not_overwritten_under_another_name(tmp_path, link):
    (tmp_path / "input").write_text("data")
    link(tmp_path / "input", tmp_path / "output")
    with pytest.raises(InputError, match="would overwrite the input"):
        write_whole({tmp_path / "output": b""}, [tmp_path / "input"])


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "a").touch(0o600)
    write_whole({tmp_path / "a": b"new"})
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


def test_formulas_are_disarmed_and_all_else_stays_as_typed():
    kept = ["007", "-", "-5", "-1.5e3", "+44", "a=b", 'é, "x"', "two\nlines"]
    formulas = ["=1+1", "@SUM(A1)", "-1+2", "+A1", " =1", "\t1"]
    as_csv(pl.DataFrame({"=id": [*kept, *formulas, "\x1b[2J"], "n": -1}))(file := io.BytesIO())
    rows = list(csv.reader(io.StringIO(file.getvalue().decode(), newline="")))
    expected = ["'=id", *kept, *(f"'{cell}" for cell in formulas), "\ufffd[2J"]
    assert [row[0] for row in rows] == expected
    assert rows[1][1] == "-1"


def test_a_terminal_is_given_no_orders():
    assert printable("é\x1b[2J\r\x9b\u202e") == r"é\x1b[2J\r\x9b\u202e"
