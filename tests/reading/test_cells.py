from datetime import date

import pytest
from reading.readers import cells, noted, read

import allsorts
from allsorts.core.errors import InputError
from allsorts.schema.arguments import read_like


def day(*parts):
    return (date(*parts) - date(1970, 1, 1)).days


def parsed(entries, kind=None, **options):
    return cells(read({"x": entries}, kinds={"x": kind} if kind else {}, **options), "x")


@pytest.mark.parametrize(
    ("entries", "values"),
    [
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1\u00a0234,5", "1'000", "0,125"], [1234.5, 1000, 0.125]),
        (["1,234,567", "12,34,567", "2,000"], [1234567, 1234567, 2000]),
        (["$5", "-$2.50", "($3.00)", "$-1"], [5, -2.5, -3, -1]),
        (["3,50 €", "12 €"], [3.5, 12]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["70 kg", "82.5kg"], [70, 82.5]),
        (["−2", " 1e3 ", "１２", ".5"], [-2, 1000, 12, 0.5]),
        (["1.5", "NA", "n/a", "?", "-", "#DIV/0!", "NULL", "2"], [1.5, *[None] * 6, 2]),
    ],
)
def test_numbers_as_people_write_them(entries, values):
    assert parsed(entries) == values


def test_a_few_remarks_leave_a_column_numeric_and_are_counted(write):
    objects = read(write("x\n1.5\n<0.5\n2.5\npending\n3\n4\npending\n7\n8\n9\n"))
    assert cells(objects, "x") == [1.5, 0.5, 2.5, None, 3, 4, None, 7, 8, 9]
    assert noted(objects, "2 entries", "'pending', row 5")
    assert noted(objects, "1 entry", "'<0.5', row 3")


def test_another_unit_is_converted_or_a_gap_as_infinity_is():
    assert parsed(["1 kg", "2 kg", "3 kg", "4 kg", "500 g", "2 ml"]) == [1, 2, 3, 4, 0.5, None]
    assert parsed([1.5, float("inf"), 2.0]) == [1.5, None, 2]


def test_an_ambiguous_mark_is_settled_by_the_option_or_another_column(write):
    path = write("x;c\n1,234;a\n2,500;b\n")
    with pytest.raises(InputError, match=r"'x'.*'1,234', row 2.*--decimal"):
        read(path)
    assert cells(read(path, decimal=","), "x") == [1.234, 2.5]
    assert cells(read(path, decimal="."), "x") == [1234, 2500]
    assert cells(read(write("x;y\n1.234;0,5\n2.500;1,5\n")), "x") == [1234, 2500]
    assert cells(read(write("x;y\n1.234;0.5\n2.500;1.5\n")), "x") == [1.234, 2.5]


def test_a_comma_separated_file_has_decimal_points(write):
    objects = read(write('x,c\n"1,234",a\n"2,500",b\n'))
    assert cells(objects, "x") == [1234, 2500]
    assert noted(objects, "--decimal")
    assert cells(read(write("x,c\n1.234,a\n2.500,b\n")), "x") == [1.234, 2.5]


def test_words_forced_to_be_numbers_are_refused():
    with pytest.raises(InputError, match=r"'x'.*holds no numbers"):
        parsed(["red", "green", "blue"], "number")


@pytest.mark.parametrize(
    "entry",
    [
        "2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31.01.24", "31-Jan-24",
        "31 January 2024", "Jan 31st, 2024", "Wed, 31 Jan 2024", "31. Januar 2024", "31JAN2024",
        "2024年1月31日", "20240131", "45322", "2024-01-31T02:00:00+02:00", "1/31/2024 12:00 AM",
    ],
)  # fmt: skip
def test_spellings_of_a_date(entry):
    assert parsed([entry], "date") == [day(2024, 1, 31)]


def test_times_of_day_and_impossible_dates():
    entries = ["2024-01-31 18:00:00", "31 Jan 2024 6:00 pm", "2024-02-31", "Mar 2024"]
    evening = day(2024, 1, 31) + 0.75
    assert parsed(entries) == [evening, evening, None, day(2024, 3, 1)]


def test_day_or_month_first_is_never_guessed():
    entries = ["01/02/2024", "03/04/2024"]
    with pytest.raises(InputError, match=r"'01/02/2024'.*--date-order"):
        parsed(entries)
    with pytest.raises(InputError, match="some the month"):
        parsed(["13/02/2024", "02/13/2024"])
    assert parsed(entries, date_order="month-first") == [day(2024, 1, 2), day(2024, 3, 4)]
    beside = read({"x": entries, "y": ["25/12/2024", "01/01/2024"]})
    assert cells(beside, "x") == [day(2024, 2, 1), day(2024, 4, 3)]


def test_labels_ignore_case_and_spaces_and_take_the_commonest_spelling():
    entries = ["Köln", " KÖLN", "Ko\u0308ln ", "New  York", "n/a", "none"]
    assert parsed(entries) == ["Köln", "Köln", "Köln", "New York", None, "none"]


def test_spellings_of_yes_and_no():
    assert parsed(["Y", "yes", "TRUE", "1", "Y", "n", "False", "0", "False", ""]) == [
        *["Y"] * 5, *["False"] * 4, None,
    ]  # fmt: skip
    assert parsed([True, False, None]) == ["yes", "no", None]
    assert parsed([1.0, 0.0, None]) == ["1", "0", None]
    assert parsed(["F", "M", "F"]) == ["F", "M", "F"]


def test_na_is_a_label_only_among_codes():
    assert parsed(["DE", "NA", "NO", "DE", "N/A"]) == ["DE", "NA", "NO", "DE", None]
    assert parsed(["Spain", "NA", "Chad", "Spain"]) == ["Spain", None, "Chad", "Spain"]


def test_numeric_labels_are_one_level_however_typed():
    assert parsed(["1", "1.0", "2", "2,0"], "category") == parsed([1, 1, 2, 2.0], "category")
    assert len(set(parsed(["007", "7", "1,000", "1"], "category"))) == 4


def test_a_given_order_makes_an_ordinal_and_other_levels_are_noted():
    objects = read({"x": ["B", "a", "c", "z"]}, settings={"X": {"order": ["c", "b", "a"], "k": 1}})
    assert objects.fields["x"].values.codes.tolist() == [1, 2, 0, -1]
    assert (objects.kinds, objects.fields["x"].settings) == ({"x": "ordinal"}, {"k": 1})
    assert noted(objects, "'z'")


def test_an_ordinal_is_ordered_by_its_numbers_or_refused():
    objects = read({"x": [10, 2, -1, 2.5]}, kinds={"x": "ordinal"})
    assert objects.fields["x"].values.levels == ("-1", "2", "2.5", "10")
    with pytest.raises(InputError, match="'order' setting"):
        parsed(["cat", "dog", "eel"], "ordinal")


def test_tags_are_distinct_sorted_and_lower_case():
    assert parsed(["Wool; red;RED", "", "['b'; 'a']", "NA"], "tags") == [
        ["red", "wool"], None, ["a", "b"], None,
    ]  # fmt: skip
    assert parsed(["a/b", "b"], settings={"x": {"separator": "/"}}) == [["a", "b"], ["b"]]


def test_pictures_are_relative_to_their_file_and_addresses_are_gaps(write):
    path = write("id,photo\n1,a.png\n2,https://example.org/b.png\n3,in\\c.JPG\n4,\n")
    objects = read(path)
    assert cells(objects, "photo") == [path.parent / "a.png", None, path.parent / "in/c.JPG", None]
    assert noted(objects, "local files")


def test_a_row_alone_reads_as_it_did_in_its_batch():
    table = {
        "country": ["NA", "NO", "DE", "DE"],
        "sex": ["F", "M", "F", "NA"],
        "flag": ["f", "t", "t", "f"],
        "size": ["low", "high", "medium", "low"],
        "tags": ["a, b", "c;d", "d;c", "c;d;a, b"],
        "dose": ["pending", "1.5", "2", "3,5"],
        "joined": ["2020-01-02", "3 Feb 2021", "", "2022-03-04"],
    }
    whole = read(table)
    assert len(whole.fields) == len(table)
    for row in range(4):
        single = {name: [column[row]] for name, column in table.items()} | {"new": ["1,234"]}
        alone = read_like(whole.schema, single)
        assert alone.kinds == whole.kinds
        assert [cells(alone, name) for name in table] == [[cells(whole, n)[row]] for n in table]


def test_a_full_stop_after_a_label_makes_no_new_level():
    colours = allsorts.read({"colour": ["Red", "Blue", "Red.", "Red", "Blue"]}).fields["colour"]
    assert colours.values.levels == ("Blue", "Red")
