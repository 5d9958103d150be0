import re
import tomllib

import pytest
from reading.readers import noted, read

from allsorts.core.errors import InputError

SIX_TEXTS = ["red apple", "green apple", "ripe apple", "fast car", "slow car", "old car"]


@pytest.mark.parametrize(
    ("header", "entries", "kind"),
    [
        ("x", [1, 2, 3], "number"),
        ("age", [20, 21, 60, 61], "number"),
        ("age", list(range(20, 60)), "number"),
        ("year", list(range(1990, 2020)), "number"),
        ("rooms", [1, 2, 3] * 20, "number"),
        ("x", [0, 1, 1, 0], "category"),
        ("x", [None, "u", "v"], "category"),
        ("doors", ["2", "4", "more"] * 10, "category"),
        ("zip", [10115, 80331] * 10, "category"),
        ("storeId", [3, 4, 5] * 10, "category"),
        ("x", ["01234", "98765"] * 10, "category"),
        ("version", ["1.2.3", "1.2.10", "2.0.1"] * 5, "category"),
        ("x", ["12-34-56", "40-47-84"] * 5, "category"),
        ("x", ["Paris, France", "Lyon, France", "Rome, Italy"] * 9, "category"),
        ("x", ["東京", "大阪", "名古屋"] * 9, "category"),
        ("x", ["Low", "HIGH", "medium"], "ordinal"),
        ("x", ["agree", "Strongly disagree", "neutral", "don't know"], "ordinal"),
        ("x", ["18-24", "65+", "under 18", "25-64"], "ordinal"),
        ("x", ["Stage II", "Stage I", "Stage IV"], "ordinal"),
        ("visit date", [45322, 45400], "date"),
        ("x", ["red, wool", "wool", "blue, red, silk", "silk, blue"], "tags"),
        ("x", ["1,2", "2,3", "1,3,4", "4", "2,4"], "tags"),
        ("x", SIX_TEXTS, "text"),
        ("x", ["It came late, and the box was torn", "Fine, but smaller than I had hoped"], "text"),
        ("x", ["配送がとても遅くて困りました", "品質が良くて満足しています"], "text"),
        ("x", ["a.png", "b.jpeg"], "image"),
        ("x", list(range(1, 41)), None),
        ("account no", [10_000 + 37 * n for n in range(40)], None),
        ("lines of code", [10_000 + 37 * n for n in range(40)], "number"),
        ("Unnamed: 0", [0, 1, 2], None),
        ("x", [f"AB{n} {n % 9}CD" for n in range(40)], None),
        ("postcode", [10_000 + 37 * n for n in range(40)], None),
        ("x", [f"user{n}@example.org" for n in range(40)], None),
        ("name", ["Ann Lee", "Bo Chan", "Cy Diaz", "Di Roy"], None),
        ("x", ["https://example.org/a.png", "https://example.org/b.png"], None),
        ("x", ["a", "A ", "a"], None),
        ("x", ["", "NA", None], None),
    ],
)
def test_guess(header, entries, kind):
    objects = read({header: entries})
    assert objects.kinds.get(header) == kind
    assert kind or (header in objects.left_out and noted(objects, header, "left out"))


def test_scales_run_from_low_to_high():
    objects = read({"x": ["often", "never", "always", "rarely"], "y": ["5+", "<2", "2-4", "<2"]})
    assert objects.fields["x"].values.levels == ("never", "rarely", "often", "always")
    assert objects.fields["y"].values.levels == ("<2", "2-4", "5+")


def test_labels_that_repeat_only_in_a_long_column_are_a_category():
    words = ["".join(chr(97 + int(digit)) for digit in str(n)) for n in range(4000)]
    assert read({"x": [f"{word} street" for word in words] * 5}).kinds == {"x": "category"}


@pytest.mark.parametrize("kind", ["number", "date", "category", "ordinal", "text", "tags", "image"])
def test_a_given_kind_is_obeyed_for_one_empty_cell(kind):
    objects = read({"x": [None]}, kinds={"x": kind})
    assert objects.kinds == {"x": kind}
    assert objects.fields["x"].values.present.tolist() == [False]


def test_names_in_options_take_the_real_spelling():
    objects = read(
        {"Patient": ["a", "b"], "Blood  Type": [1, 2], "Died": [1, 1], "Ward": ["x", "y"]},
        id="patient",
        kinds={"blood type": "Category"},
        outcomes=("DIED",),
        ignore=("ward",),
        weights={"TABLE": 2, "blood type": 0},
    )
    assert (objects.spec.id, objects.kinds) == ("Patient", {"Blood Type": "category"})
    assert (list(objects.outcomes), objects.left_out) == (["Died"], {"Ward": "ignored"})
    assert objects.spec.weights == {"table": 2, "Blood Type": 0}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": "agee"}, "Did you mean 'age'"),
        ({"ignore": ("agee",)}, "Did you mean 'age'"),
        ({"outcomes": ("agee",)}, "Did you mean 'age'"),
        ({"settings": {"agee": {}}}, "Did you mean 'age'"),
        ({"kinds": {"age": "nmber"}}, "Did you mean 'number'"),
        ({"weights": {"age": -1}}, "0 or more"),
        ({"weights": {"age": float("nan")}}, "0 or more"),
        ({"settings": {"age": {"order": "abc"}}}, "order of 'age' cannot be 'abc'"),
        ({"settings": {"age": {"order": [1, 1.0]}}}, "repeats a level"),
        ({"decimal": ";"}, "decimal mark"),
        ({"date_order": "dayfirst"}, "Did you mean 'day-first'"),
        ({"id": "age", "outcomes": ("age",)}, "is the id"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        read({"age": [1, 2]}, **options)


def test_public_data_sets_get_the_kinds_that_describe_them(data_folder):
    # Scores written as digits are read as numbers, and words such as "two" and "four" as ordered.
    as_good = {("ordinal", "number"), ("category", "ordinal")}
    for about in sorted(data_folder.glob("*/dataset.toml")):
        files = sorted(about.parent.glob("*.csv"), key=lambda path: path.name != "objects.csv")
        objects = read(*files)
        for name, kind in tomllib.loads(about.read_text(encoding="utf-8"))["kinds"].items():
            guess = objects.kinds.get(name.removesuffix(".csv"))
            is_idle = re.search("only one value|survey weight", objects.left_out.get(name, ""))
            assert guess == kind or (kind, guess) in as_good or is_idle, (about.parent, name)
