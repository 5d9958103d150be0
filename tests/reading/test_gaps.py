"""Which cells are gaps: signs and NA, codes, and blanks under tick boxes."""

import numpy as np
import polars as pl
import pytest
from reading.readers import cells, noted, read

import allsorts
from allsorts.core.notes import gathered

SCALE = [1, 2, 3, 4, 5] * 8
AGES = list(range(18, 86, 2))


def lost(entries, header="x", **options):
    """The entries that were read as gaps."""
    found = cells(read({header: entries}, **options), header)
    return {entry for entry, value in zip(entries, found, strict=True) if value is None}


@pytest.mark.parametrize(
    ("entries", "gaps"),
    [
        (["+", "-", "n/a"], {"n/a"}),
        (["-", "1+", "2+", "trace"], set()),
        (["+/-", "\N{EN DASH}", "++"], set()),
        (["red", "blue", "-"], {"-"}),
        (["A+", "B-", "-"], {"-"}),
        (["LATAM", "NA", "EMEA"], set()),
        (["Europe", "Asia", "NA"], set()),
        (["Europe", "North America", "NA"], {"NA"}),
        (["K", "Na", "Mg"], set()),
        (["F", "M", "NA"], {"NA"}),
        (["POS", "NEG", "NA"], {"NA"}),
        (["Nan", "Phrae"], set()),
        (["present", "missing", "?"], {"?"}),
        (["1.5", "-", "NA", "..", "2"], {"-", "NA", ".."}),
    ],
)
def test_a_spelling_is_a_gap_only_where_the_other_cells_bear_that_out(entries, gaps):
    assert lost(entries * 4) == gaps


def test_one_rare_plus_makes_the_dashes_labels():
    assert lost(["-"] * 2501 + ["+"] + ["-"] * 2500) == set()


def test_na_is_a_gap_among_codes_in_a_file_that_writes_it_for_numbers():
    table = {"state": ["OH", "TX", "NA", "OH"], "age": ["30", "NA", "41", "52"]}
    assert cells(read(table), "state") == ["OH", "TX", None, "OH"]


@pytest.mark.parametrize(
    "entries",
    [
        ["1.5", "2.5", "3"],
        ["red", "blue", "red"],
        ["2024-01-05", "2024-02-07", "2024-03-09"],
        ["it came late and was torn", "smaller than I had hoped for", "as good as the last one"],
        ["a;b", "b;c", "c;a"],
    ],
)
def test_gaps_that_are_not_empty_are_counted(entries):
    assert noted(read({"x": [*entries, "N/A", "", None, "?"]}), "2 entries marking a gap", "'N/A'")
    assert not read({"x": [*entries, "", None]}).notes


def test_the_same_note_on_many_columns_is_gathered():
    notes = read({f"q{at}": ["1", "2", "NA", "5"] for at in range(12)}).notes
    [note] = gathered(notes, 8)
    assert note.endswith("So have 11 more columns, with 11 in all.")
    assert gathered(notes, 12) == list(notes)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (SCALE, [99]),
        (SCALE, [97, 98, 99]),
        (SCALE, [8, 9, 9]),
        (SCALE, [-1]),
        (SCALE, [-9, -8, 99]),
        ([0, 1] * 20, [9, 9, 9]),
        (list(range(11)) * 3, [77, 88]),
        (AGES, [999]),
        (AGES, [-1, -1, -1]),
        ([age * 1013.5 for age in AGES], [-999]),
        ([age / 2 - 20 for age in AGES], [-99.9, -9999]),
        ([age / 3 for age in AGES], [999.9, 999.9]),
    ],
)
def test_a_conventional_code_that_stands_apart_is_a_gap(values, codes):
    entries = [float(value) for value in (*values, *codes)]
    assert lost(entries) == set(codes)
    assert noted(read({"x": list(map(str, entries))}), f"{len(codes)} entr", "marking a gap")


@pytest.mark.parametrize(
    "values",
    [
        [*AGES, 99, 99],
        [*SCALE, 50],
        [0] * 60 + [1] * 25 + [2] * 9 + [3] * 4 + [4, 9, 9, 9],
        [9, 19, 29, 99] * 9,
        [-1, 0, 1, 2, 3] * 9,
        [-2, -1, 1, 2] * 9,
        [*range(-900, 900, 50), -999],
        [1, 2, 3, 97, 98, 99] * 9,
        [*range(0, 42_000, 1000), 99_999, 99_999],
    ],
)
def test_a_real_value_is_no_code(values):
    assert lost(values) == set()


def test_an_id_or_a_price_may_be_99():
    assert lost([*SCALE, 99, 99], "store_id") == lost([*SCALE, 99, 99], "price") == set()


def test_random_numbers_lose_next_to_nothing():
    rng = np.random.default_rng(0)
    draws = [rng.poisson(1.5, (300, 100)), rng.lognormal(1, 1, (300, 100)).round()]
    draws += [rng.normal(8, 4, (300, 100)).round(), rng.geometric(0.4, (300, 100))]
    objects = read(np.hstack(draws))
    assert all(field.values.present.all() for field in objects.fields.values())


def test_codes_are_gaps_in_a_series_but_never_in_its_times():
    labs = {"id": [0] * 20 + [1] * 20, "day": [*range(19), 999] * 2, "hb": [-999, *range(100, 139)]}
    series = read({"id": [0, 1], "age": [3, 4]}, named={"labs": labs}).fields["labs"].values
    assert (series.times.max(), series.values.min()) == (999, 100)


def test_declared_codes_are_gaps_in_every_kind():
    table = {
        "n": [4, 5, 6, 7],
        "label": ["a", "Refused", "b", "5"],
        "day": ["2024-01-05", "1900-01-01", "2024-03-01", "2024-03-02"],
        "amount": ["1.5", "refused", "2", "5.0"],
    }
    objects = read(table, missing=(5, "refused", "1900-01-01"))
    gaps = {name: np.flatnonzero(~f.values.present).tolist() for name, f in objects.fields.items()}
    assert gaps == {"n": [1], "label": [1, 3], "day": [1], "amount": [1, 3]}


def test_a_columns_own_codes_replace_the_guess_and_none_set_all_aside():
    entries = [*SCALE, 99, 99]
    assert lost(entries, missing=(2,)) == {2, 99}
    assert lost(entries, missing=(2,), settings={"x": {"missing": 3}}) == {2, 3}
    assert lost(entries, missing=(2,), settings={"x": {"missing": []}}) == set()
    assert lost(["a", "b", "-", "NA"] * 3, settings={"x": {"missing": []}}) == set()


@pytest.mark.parametrize(
    ("header", "entries", "labels"),
    [
        ("died", ["Y", None, "y"], ["yes", "no", "yes"]),
        ("died", [1.0, None, 1.0], ["yes", "no", "yes"]),
        ("died", ["x", "-", "x"], ["yes", "no", "yes"]),
        ("Which pets? Cat", ["Cat", "", "NA"], ["yes", "no", None]),
        ("Why? It is near to where I work", ["It is near to where I work", ""], ["yes", "no"]),
        ("sex", ["F", None, "F"], ["F", "blank", "F"]),
        ("consent", ["No", None, "No"], ["No", "blank", "No"]),
    ],
)
def test_a_label_or_a_blank_has_two_levels(header, entries, labels):
    assert cells(read({header: entries}), header) == labels


def test_an_object_without_a_row_has_ticked_nothing_and_declined_nothing():
    table = {"id": list("abcd"), "age": [20, 30, 60, 70]}
    boxes = pl.DataFrame({"id": list("abc"), "flag": ["Y", None, "Y"]})
    objects = allsorts.read(table, boxes=boxes)
    assert cells(objects, "flag") == ["yes", "no", "yes", None]
    result = allsorts.cluster(objects, 2)
    alone, absent = result.assign(table), result.assign(table, boxes=boxes[:1])
    assert alone.confidence[3] == absent.confidence[3] == result.confidence[3]


def test_impute_fills_gaps_and_codes_and_overwrites_no_label():
    table = pl.DataFrame({
        "score": [*SCALE[:-1], 99],
        "test": ["-", "-", "+", "-"] * 9 + ["-", "+", "?", "-"],
        "zone": ["NA", "APAC"] * 20,
        "view": ["agree", "disagree", "neutral", "Don't know"] * 10,
        "flag": ["Y", None] * 20,
    })  # fmt: skip
    filled = allsorts.impute(table)
    changed = {name: (~filled[name].eq_missing(table[name])).arg_true() for name in table.columns}
    assert {name: rows.to_list() for name, rows in changed.items() if len(rows)} == {
        "score": [39],
        "test": [38],
    }
