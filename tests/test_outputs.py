import errno
import os
import re
from pathlib import Path
from unittest.mock import Mock

import pytest

from allsorts import InputError
from allsorts.cli.cluster import OUTPUTS
from allsorts.core.printable import printable
from allsorts.io.outputs import check_targets, write_whole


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


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


@pytest.mark.parametrize("has_links", [True, False])
def test_an_interrupt_between_moves_does_not_mix_old_and_new(tmp_path, monkeypatch, has_links):
    write_whole({tmp_path / "a": b"old", tmp_path / "c": b"old"})
    move, before = Path.replace, contents(tmp_path)

    def interrupted(draft, target):
        move(draft, target)
        if target.name == "c":
            monkeypatch.undo()
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    if not has_links:
        monkeypatch.setattr(os, "link", Mock(side_effect=OSError(errno.EPERM, "no links")))
    with pytest.raises(KeyboardInterrupt):
        write_whole({tmp_path / name: b"new" for name in "abcd"})
    assert contents(tmp_path) == before


TABLE = "id,x\n" + "".join(f"p{at},{at % 3 * 50 + at % 7}\n" for at in range(30))
CLUSTER = "cluster t.csv --method kmeans -o out"


@pytest.mark.parametrize("later", ["", "--partitioned"])
@pytest.mark.parametrize("earlier", ["", "--partitioned"])
def test_labels_that_are_open_in_excel_leave_every_earlier_output(run, monkeypatch, earlier, later):
    run(f"{CLUSTER} -k 2 {earlier}", t=TABLE)
    move, before = os.replace, contents(Path("out"))
    held = Path("out/clusters" if earlier else "out/clusters.csv").resolve()

    def as_on_windows(source, target):
        if any(Path(path).resolve().is_relative_to(held) for path in (source, target)):
            raise PermissionError(errno.EACCES, "The file is in use")
        move(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    assert re.search(r"write \S*clusters\S*: The file is", run(f"{CLUSTER} -k 3 {later}", 2).err)
    assert contents(Path("out")) == before


def test_no_stale_labels_stay_beside_a_new_model(run):
    run(f"{CLUSTER} -k 2", t=TABLE)
    run(f"{CLUSTER} -k 3 --partitioned")
    assert not Path("out/clusters.csv").exists()
    Path("out/clusters/.DS_Store").touch()
    run(f"{CLUSTER} -k 3 --partitioned")
    assert "overwrite the input" in run("cluster out/clusters -o out", 2).err
    run(f"{CLUSTER} -k 2")
    assert sorted(contents(Path("out"))) == sorted(OUTPUTS)


def test_files_that_are_not_labels_are_not_stale(run):
    Path("out/clusters").mkdir(parents=True)
    Path("out/clusters/notes.txt").write_text("mine")
    run(f"{CLUSTER} -k 2", t=TABLE)
    assert Path("out/clusters/notes.txt").read_text() == "mine"


def test_a_drive_that_numbers_no_file_tells_them_apart_by_name(tmp_path, monkeypatch):
    write_whole({tmp_path / "input": b"data", tmp_path / "output": b"old"})
    stat = Path.stat
    monkeypatch.setattr(Path, "stat", lambda p, **k: os.stat_result((stat(p, **k)[0], *[0] * 9)))
    check_targets([tmp_path / "output"], [tmp_path / "input"])
    with pytest.raises(InputError, match="would overwrite the input"):
        check_targets([tmp_path / "input"], [tmp_path / "input"])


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


def test_a_terminal_is_given_no_orders():
    assert printable("é\x1b[2J\r\x9b\u202e") == r"é\x1b[2J\r\x9b\u202e"
