import polars as pl
import pytest

import allsorts


@pytest.mark.parametrize("weight", [None, "wt"])
def test_outcomes_are_counted_and_fields_estimated(table, streamed, weight):
    table.with_columns(wt=1 + pl.int_range(pl.len()) % 3).write_csv("t.csv")
    options = {"method": "kmeans", "outcomes": "died", "use": "x,y,colour", "case_weight": weight}
    pieces = streamed(allsorts.cluster, "t.csv", 3, **options)
    assert len(pieces.objects) < len(table)
    found = pieces.profile()
    exact = allsorts.cluster("t.csv", 3, **options).profile()

    def totals(profile, field, statistic):
        return profile.filter(field=field, statistic=statistic).sort("level")["total"].to_list()

    for statistic in "count", "share":
        assert totals(found, "died", statistic) == pytest.approx(totals(exact, "died", statistic))
    assert totals(found, "colour", "count") == pytest.approx(totals(exact, "colour", "count"), 0.05)
    assert totals(found, "x", "median") == pytest.approx(totals(exact, "x", "median"), abs=0.3)
    legends = dict(pieces.profile(text=True)[:, :2].rows())
    assert (legends["died: yes"], legends["x"]) == ("% (n)", "median (quartiles) ≈")


def test_the_workbook_has_the_rows_of_every_partition(table, streamed, run):
    command = "cluster t.csv -k 3 --method kmeans -o out"
    assert "clusters.xlsx in out" in streamed(run, f"{command} --excel --partitioned").out
    rows = pl.read_excel("out/clusters.xlsx", sheet_name="Rows")
    assert rows["id", "name"].equals(pl.read_csv("out/clusters/*.csv")["id", "name"])
    assert rows["id"].equals(table["id"])
    assert "clusters.xlsx is not of this run" in run(command).err
