"""Columns as forms, offices and instruments write them."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from reading.readers import cells, noted, read

import allsorts

ODD = np.arange(60) % 2


@pytest.mark.parametrize(
    ("header", "entries", "values"),
    [
        ("x", ["120", "131 e", "98 bp", ":", "77*", "~80"], [120, 131, 98, None, 77, 80]),
        ("x", ["13.5", "17.9 H", "9.1 L"], [13.5, 17.9, 9.1]),
        ("x", ["2 L", "500 ml", "1 L"], [2, 0.5, 1]),
        ("x", ["$1.5M", "$300k", "$950"], [1.5e6, 3e5, 950]),
        ("x", ["25:10:30", "0:45:00", "12:30"], [1510.5, 45, 12.5]),
        ("sleep hours", ["7:30", "6:15", "8"], [7.5, 6.25, 8]),
        ("x", ["1h 30m", "45 min", "2h", "PT1H5M", "1 min 30 s"], [90, 45, 120, 65, 1.5]),
        ("x", ["12m 30s", "5m", "30s"], [12.5, 5, 0.5]),
        ("time", ["00:03:30", "01:10:00"], [3.5, 70]),
        ("x", ["0 days 01:00:00", "1 day, 0:30:00"], [60, 1470]),
        ("x", ["5'8\"", "6'", "5 ft 11 in"], [68, 72, 71]),
        ("x", ["7 lb 8 oz", "6 lb", "1 st 2 lb"], [7.5, 6, 16]),
        ("x", [*map(str, range(60, 90)), "90+"], [*range(60, 91)]),
    ],
)
def test_numbers_in_their_everyday_forms(header, entries, values):
    objects = read({header: entries})
    assert objects.kinds == {header: "number"}
    assert cells(objects, header) == pytest.approx(values)


def test_flags_are_counted_and_codes_are_no_durations():
    assert noted(read({"x": ["120", "131 e", "98 p"]}), "2 entries with a flag")
    for codes in (
        ["1980s", "1990s", "2000s"],
        ["20s", "30s"],
        ["32B", "34B"],
        ["2D", "3D"],
        ["P1", "P2", "P3"],
    ):
        assert read({"x": codes * 4}).kinds == {"x": "category"}


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (["F", "M"], "x: F"),
        (["N", "T"], "x: N"),
        (["0", "1"], "x: 0"),
        (["F", "T"], "no x"),
        (["N", "Y"], "no x"),
        ([None, "Y"], "no x"),
        (["Not selected", "Cycling"], "“Cycling” not ticked"),
    ],
)
def test_a_name_says_no_only_of_a_no(labels, name):
    assert allsorts.cluster({"x": labels[:1] * 30 + labels[1:] * 20}, 2).names[0] == name


def test_a_name_keeps_the_item_of_a_long_question():
    question = "Which of these do you keep in the house or in the garden? Tick all that apply. - "
    table = {question + pet: [pet, None][::step] * 20 for pet, step in (("Cat", 1), ("Hens", -1))}
    names = allsorts.cluster(table, 2).names.values()
    assert {frozenset(name.split(" · ")) for name in names} == {
        frozenset(["Cat: yes", "Hens: no"]),
        frozenset(["Cat: no", "Hens: yes"]),
    }


def test_an_item_that_means_nothing_alone_keeps_its_question():
    names = allsorts.cluster({"Any pets? None": ["None"] * 30 + [None] * 20}, 2).names
    assert [names[0], names[1]] == ["Any pets: None", "Any pets: “None” not ticked"]


def test_outcomes_are_shown_as_typed_and_count_every_object():
    table = {"x": ODD * 9 + np.arange(60) / 60, "swab": ["+"] * 6 + ["-"] * 54}
    table |= {"died": ["Y"] * 12 + [None] * 48, "tissue": ["T", "T", "N", "N"] * 15}
    summary = allsorts.cluster(table, 2, outcomes=["swab", "died", "tissue"]).summary()
    shares = {name: own["shares"] for name, own in summary["clusters"][0]["outcomes"].items()}
    assert shares["swab"] == pytest.approx({"-": 0.9, "+": 0.1})
    assert shares["died"] == pytest.approx({"no": 0.8, "yes": 0.2})
    assert shares["tissue"] == {"T": 0.5, "N": 0.5}


OPTIONS = [
    "I walk or cycle all the way to work",
    "I take a bus or a train for most of it",
    "Somebody else drives me there in their car",
    "My work is done at home on most days",
]


@pytest.mark.parametrize(
    ("entries", "kind"),
    [
        (OPTIONS * 10, "category"),
        ([*OPTIONS * 20, "by boat", "it depends on the weather"], "category"),
        ([", ".join(some) for n in (1, 2, 3) for some in combinations(OPTIONS, n)] * 3, "tags"),
        (["Leeds, Yorkshire, UK", "York, Yorkshire, UK", "Yorkshire, UK"] * 9, "category"),
        (["no comment"] * 20 + [f"{a} but {b}" for a, b in combinations(OPTIONS, 2)] * 2, "text"),
        ([" ".join(two) for two in combinations(OPTIONS[0].split()[1:], 2)], "text"),
        ([f"{a}{b}o {b}{a}ez" for a, b in combinations("BCDFGHKL", 2)], None),
    ],
)
def test_category_tags_or_text_goes_by_what_repeats(entries, kind):
    assert read({"x": entries}).kinds.get("x") == kind


STAMPS = [f"2025-05-{day:02} 10:{day + 10}" for day in range(1, 25)]


@pytest.mark.parametrize(
    ("header", "entries"),
    [
        ("Timestamp", STAMPS),
        ("Completion time", STAMPS),
        ("submitted_at", STAMPS),
        ("rownames", [7 * n + 3 for n in range(24)]),
        ("respid", [7 * n + 3 for n in range(24)]),
        ("Record #", [7 * n + 3 for n in range(24)]),
        ("Pets? Other (please specify)", ["a newt", "two goats", "bees"] + [None] * 21),
    ],
)
def test_bookkeeping_is_left_out_with_a_note_unless_it_is_given_a_kind(header, entries):
    table = {header: entries, "Do you cook?": ["yes", "no"] * 12}
    assert noted(read(table), header, "left out")
    assert header in read(table, kinds={header: "category"}).kinds


def test_what_only_resembles_bookkeeping_is_kept():
    table = {"lipid": [7 * n + 3 for n in range(24)], "start time": STAMPS, "status": [1, 3] * 12}
    assert read(table).kinds == {"lipid": "number", "start time": "date", "status": "number"}
    added = {name: [1, 2] * 12 for name in ("Progress", "Finished", "Duration (in seconds)")}
    assert list(read(table | added).kinds) == ["lipid", "start time"]


def spectra(headers, noise=0.01):
    rng, grid = np.random.default_rng(0), np.linspace(0, 3, len(headers))
    rows = np.sin(grid + 2 * ODD[:, None]) + rng.normal(0, noise, (60, len(headers)))
    return pl.DataFrame(rows, schema=list(map(str, headers)))


def test_a_run_of_numeric_headers_in_the_table_is_a_curve():
    table = spectra([f"{at} nm" for at in range(700, 400, -10)]).with_columns(fat=ODD + 0.5)
    result = allsorts.cluster(table, 2)
    assert result.objects.kinds == {"fat": "number", "curve": "curve"}
    assert len(set(result.labels[ODD == 1])) == 1 != len(set(result.labels))
    assert (result.assign(table[:, ::-1]).labels == result.labels).all()
    assert read(table, use=("6*",)).fields["curve"].values.grid.tolist() == [*range(600, 700, 10)]
    assert set(read(table, kinds={"* nm": "number"}).kinds.values()) == {"number"}


def test_headers_that_only_count_the_columns_need_smooth_values():
    assert read(spectra(range(24))).kinds == {"curve": "curve"}
    assert set(read(spectra(range(24), noise=3)).kinds.values()) == {"number"}


def test_the_columns_of_a_run_can_still_be_filled_and_cut():
    table = spectra(range(2001, 2011))
    table[3, "2004"] = None
    assert allsorts.impute(table)[3, "2004"] == pytest.approx(table[1, "2004"], abs=0.1)
    assert not any(dtype.is_float() for dtype in allsorts.discretize(table).dtypes)


def test_a_side_matrix_with_a_column_for_each_id_is_transposed(write):
    rng, names = np.random.default_rng(0), [f"S{n}" for n in range(60)]
    table = pl.DataFrame({"sample": names, "age": rng.normal(50, 9, 60)})
    levels = rng.normal(4 * ODD, 1, (5, 60)).round(2)
    columns = {name: levels[:, at] for at, name in reversed(list(enumerate(names)))}
    matrix = pl.DataFrame({"gene": list("abcda"), "about": ["a gene"] * 5, **columns})
    genes = write(matrix.write_csv(), "genes.csv")
    result = allsorts.cluster([table, genes], 2)
    assert result.objects.kinds == {"age": "number", "genes": "vector"}
    assert np.array_equal(result.objects.fields["genes"].values.values, levels.T)
    assert noted(result.objects, "genes.csv", "transposed")
    alone = result.assign(table[7], genes)
    assert (alone.labels[0], alone.confidence[0]) == (result.labels[7], result.confidence[7])
    assert noted(result.assign({"sample": "new", "age": 50}, genes), "No object has 'genes'")
