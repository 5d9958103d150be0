import tracemalloc
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.io import pieces as sources
from allsorts.tools.reservoirs import BiasedReservoir, Reservoir, allotted

TABLE = "id,kind,x\n" + "".join(f"{n:03},{'ab'[n > 89]},{n}.50\n" for n in range(100))


@pytest.fixture(params=["whole", "streamed"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(sources, "PIECE_BYTES", 400 if request.param == "streamed" else 1 << 20)


def kept_by(reservoir, count):
    for item in range(count):
        reservoir.offer(item)
    return reservoir.kept


def test_every_item_is_equally_likely():
    rng = Random(0)
    kept = [kept_by(Reservoir(3, rng), 10) for _ in range(5000)]
    assert np.bincount(np.ravel(kept)) / 5000 == pytest.approx(0.3, abs=0.025)


def test_a_biased_reservoir_has_the_mean_age_of_the_theory():
    rng = Random(0)
    kept = [kept_by(BiasedReservoir(50, rng, mean_age=100), 3000) for _ in range(100)]
    assert 2999 - np.mean(kept) == pytest.approx(99, abs=4)


@pytest.mark.parametrize(
    ("counts", "size", "equal", "shares"),
    [
        ([55, 27, 18], 10, False, [5, 3, 2]),
        ([1000, 1, 1], 5, False, [3, 1, 1]),
        ([50, 2, 50], 12, True, [5, 2, 5]),
        ([2, 3], 9, False, [2, 3]),
    ],
)
def test_strata_share_the_sample(counts, size, equal, shares):
    assert allotted(np.array(counts), size, equal).tolist() == shares


def test_rows_stay_as_typed_and_bring_their_side_rows(run, either_way):
    side = "ID,time,v\n" + "".join(f"{n:03},{t},1\n" for t in range(3) for n in range(100))
    run("sample t.csv s.csv -n 10 --by kind -o o.csv", t=TABLE, s=side)
    lines = Path("o.csv").read_text().splitlines()
    assert lines == [line for line in TABLE.splitlines() if line in lines]
    assert [line[4] for line in lines[1:]] == ["a"] * 9 + ["b"]
    ids = ["ID,", *(line[:3] for line in lines)]
    assert Path("o_s.csv").read_text().split() == [r for r in side.split() if r[:3] in ids]


def test_ids_that_differ_in_case_alone_keep_their_own_side_rows(run, either_way):
    table = "id,x\n" + "".join(f"{letter}{n},{n}\n" for letter in "aA" for n in range(40))
    run("sample t.csv s.csv -n 10 -o o.csv", t=table, s=table.replace("x", "y"))
    assert set(pl.read_csv("o_s.csv")["id"]) == set(pl.read_csv("o.csv")["id"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_untidy_file_gives_the_clean_files_sample(tmp_path, either_way, encoding):
    rows = "".join(f'{n};"café; crème\r\nbrûlée";{n},5\r\n' + "\r\n" * (n == 70) for n in range(99))
    text = f"Export of May\r\n\r\nid;dish;x\r\n{rows}Total;;9\r\n\r\nSource: our till\r\n"
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    clean = [(str(n), "café; crème\nbrûlée", f"{n},5") for n in range(99)]
    assert allsorts.sample(tmp_path / "t.csv", 200).rows() == clean


def test_frames_keep_their_types_and_weights_add_up(table):
    side = pl.DataFrame({"id": list(table.index) * 2, "time": range(480)})
    drawn, rows = allsorts.sample([table, side], 30, by="coin", equal=True, weight_column="w")
    assert drawn.drop(columns="w").equals(table.loc[drawn.index])
    assert drawn.groupby("coin").w.sum().round().to_dict() == table.coin.value_counts().to_dict()
    assert rows["id"].to_list() == list(drawn.index) * 2
    assert not allsorts.sample(table, 9).equals(allsorts.sample(table, 9, random_state=1))


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "PIECE_BYTES", 50_000)
    peaks = []
    for count in (20_000, 20_000, 100_000):  # the first run imports things
        pl.DataFrame({"id": range(count), "x": 0.123456789}).write_csv(tmp_path / "t.csv")
        tracemalloc.start()
        allsorts.sample([tmp_path / "t.csv"] * 2, 20)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-n 0", "n of sample"),
        ("-n 5 --by knd", "Did you mean 'kind'"),
        ("-n 5 --by x", "more strata"),
        ("-n 5 --mean-age 2", "5 or more"),
        ("-n 5 --weight-column x", "another name"),
        ("s.csv -n 5", "share no id"),
        ("r.csv -n 5", "4 cells"),
        ("-n 5 -o t.csv", "would overwrite"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(run, either_way, options, message):
    files = {"t": TABLE, "s": "a,b\n1,2\n", "r": TABLE + "1,2,3,4\n"}
    assert message in run(f"sample t.csv -o o.csv {options}", 2, **files).err
    assert not Path("o.csv").exists()
