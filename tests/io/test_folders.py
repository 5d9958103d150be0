import gzip
import json
from datetime import UTC, datetime

import polars as pl
import pytest
from PIL import Image

import allsorts
from allsorts.core.errors import InputError


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "run [2]").mkdir()
    return tmp_path / "run [2]"


def test_clutter_does_not_spoil_a_folder_of_tables(load, folder):
    (folder / "a.csv").write_text("x,y\n1,2\n")
    (folder / "b.csv.gz").write_bytes(gzip.compress(b"y,x\n4,3\n"))
    for name in ("desktop.ini", "Thumbs.db", "README.md", ".DS_Store", "~$a.csv", "plan.pdf"):
        (folder / name).write_text("other")
    sheet = load(folder)
    assert sheet.frame.rows() == [("1", "2"), ("3", "4")]
    assert sheet.notes == (f"{folder}: skipped 1 file of another type.",)


def test_files_may_differ_in_their_types(load, folder):
    noon = pl.Series([datetime(2024, 1, 1, 12, tzinfo=UTC)])
    for name, levels, zone, code in [("a", "sm", "UTC", 1), ("b", "sml", "Asia/Tokyo", "x")]:
        size = pl.Series([levels[-1]], dtype=pl.Enum(list(levels)))
        columns = {"size": size, "seen": noon.dt.convert_time_zone(zone), "code": [code]}
        pl.DataFrame(columns).write_parquet(folder / f"{name}.parquet")
    for frame in (load(folder).frame, allsorts.sample(folder, 5)):
        assert frame["size"].dtype == pl.Enum(list("sml"))
        assert frame.rows() == [("m", noon[0], "1"), ("l", noon[0], "x")]


def test_pictures_are_named_from_their_folder_so_that_a_share_is_no_address(load, folder):
    for name in ("a.png", "b.png"):
        Image.new("RGB", (2, 2), "red" if name == "a.png" else "blue").save(folder / name)
    assert load(folder).frame[:, 1].to_list() == ["run [2]/a.png", "run [2]/b.png"]
    [field] = allsorts.read(folder).fields.values()
    assert list(field.values.sources) == [folder / "a.png", folder / "b.png"]


@pytest.fixture
def commit(folder):
    (folder / "_delta_log").mkdir()
    for name in "abc":
        pl.DataFrame({"file": [name]}).write_parquet(folder / f"{name} 1.parquet")

    def commit(version, *actions):
        lines = "\n".join(map(json.dumps, actions))
        (folder / "_delta_log" / f"{version:020}.json").write_text(lines)

    return commit


def add(name, **more):
    return {"add": {"path": f"{name}%201.parquet", **more}}


def test_a_delta_table_is_read_at_its_latest_version(load, folder, commit):
    commit(0, add("a"), add("b"))
    commit(1, {"remove": add("a")["add"]}, add("c"))
    assert load(folder).frame["file"].to_list() == ["b", "c"]
    (folder / "_delta_log" / f"{0:020}.json").unlink()
    with pytest.raises(InputError, match="version 0 is missing"):
        load(folder)
    pl.DataFrame([add("a")]).write_parquet(folder / "_delta_log" / f"{0:020}.checkpoint.parquet")
    assert load(folder).frame["file"].to_list() == ["c"]


@pytest.mark.parametrize("action", [add("a", deletionVector={"cardinality": 1}), add("../a")])
def test_a_delta_table_that_needs_more_than_its_files_is_refused(load, folder, commit, action):
    commit(0, action)
    with pytest.raises(InputError, match="Export it as Parquet"):
        load(folder)
