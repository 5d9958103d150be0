import html
import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import allsorts
from allsorts.core.errors import InputError
from allsorts.core.nouns import Noun
from allsorts.core.questions import clipped_header

IS_SECOND = np.arange(100) >= 60


def two_groups(**more):
    """Two groups that two columns settle, whatever the others say."""
    noise = np.random.default_rng(0).normal(size=(2, 100))
    data = {"x": noise[0] + 30 * IS_SECOND, "y": noise[1] + 30 * IS_SECOND}
    options = more.pop("options", {})
    weights = {} if "outcomes" in options else {"weights": dict.fromkeys(more, 0.01)}
    result = allsorts.cluster(data | more, 2, method="kmeans", **weights, **options)
    assert (result.labels == IS_SECOND).all()
    return result


def traits_in(result, field):
    return [[t for t in each if t["field"] == field] for each in result.explanation.traits]


def visible(page):
    text = re.sub(r"<(script|style|pre)\b.*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)
    return " ".join(html.unescape(text).split())


def test_what_a_few_wrote_in_is_no_trait_and_a_share_states_its_base():
    few = [*["home made jam"] * 4, "a tin", *[None] * 55, *["a tin"] * 30, *[None] * 10]
    some = [*["tea"] * 30, *[None] * 30, *["tea"] * 4, *["milk"] * 36]
    result = two_groups(few=few, drink=some, options={"kinds": {"few": "text"}})
    assert [t["aspect"] for t in traits_in(result, "few")[0]] == ["gaps"]
    assert "100% of 30, others 10% of 40" in visible(result.to_html())
    assert "tea" not in result.names[0]


def test_a_name_lists_words_only_if_most_members_have_each():
    notes = [*["bike fast"] * 54, *["bike sushi"] * 6, *["oboe", "harp", "tuba", "drum"] * 10]
    result = allsorts.cluster(
        {"x": 30.0 * IS_SECOND + np.arange(100) / 100, "note": notes},
        2,
        method="kmeans",
        kinds={"note": "text"},
        weights={"note": 0.01},
    )
    phrases = [traits[0]["phrase"] for traits in traits_in(result, "note")]
    assert phrases[0] == "“bike, fast”"
    assert re.fullmatch(r"“\w+”, “\w+” or “\w+”", phrases[1])


def test_high_stands_above_the_statistic_that_is_high():
    depth = np.r_[np.linspace(50, 52, 60), np.linspace(10, 12, 32), np.linspace(300, 330, 8)]
    result = two_groups(depth=np.where(IS_SECOND, depth, depth + 1))
    second = traits_in(result, "depth")[1][0]
    assert depth[IS_SECOND].mean() > depth[~IS_SECOND].mean()
    assert (second["phrase"], second["statistic"]) == ("low depth", "median")
    assert second["inside"] == pytest.approx(np.median(depth[IS_SECOND]))
    assert "low depth effect 0.60 median 11.3, others 52" in visible(result.to_html())


def test_long_headers_leave_room_for_both_traits():
    rng, corner = np.random.default_rng(0), np.arange(120) % 4
    headers = "Household income last year (k$)", "Score for spending in store (1-100)"
    data = dict(zip(headers, rng.normal([corner // 2, corner % 2], 0.05), strict=True))
    result = allsorts.cluster(data, 4, method="kmeans")
    assert all(header in name for name in result.names.values() for header in headers)
    assert " ".join(result.describe().split()).count("(1-100)") >= 4


def test_the_outcome_that_differs_most_comes_first():
    even = np.array(["a", "b"] * 50)
    left = np.where(IS_SECOND, "yes", "no")
    options = {"outcomes": ["sex", "region", "left"]}
    left = [None] * 54 + left[54:].tolist()
    result = two_groups(sex=even, region=even[::-1], left=left, options=options)
    assert result.describe().splitlines()[2].split()[5] == "left"
    assert "0% yes (of 6)" in result.describe()
    assert result.profile()["field"][2] == "left"


PETS = "Which of these pets do you keep at home? Please select all that apply. - "


@pytest.mark.parametrize(
    ("header", "answers", "phrases"),
    [
        ("q8", ["Not selected", "Your weight"], ["“Your weight” not ticked", "Your weight"]),
        ("q9", ["Not selected", "Neither"], ["q9: “Neither” not ticked", "q9: Neither"]),
        (f"{PETS}Cat", [None, "Cat"], ["Cat: no", "pets: Cat"]),
        (f"{PETS}None", [None, "None"], ["pets: “None” not ticked", "pets: None"]),
        ("fever", ["Unchecked", "Checked"], ["no fever", "fever"]),
        ("has_car", ["no", "yes"], ["has_car: no", "has_car"]),
        ("Do you fly?", ["No, never", "Yes"], ["Do you fly? No, never", "Do you fly? Yes"]),
    ],
)  # fmt: skip
def test_an_answer_is_worded_so_that_it_can_stand_alone(header, answers, phrases):
    result = two_groups(**{header: [answers[at] for at in IS_SECOND.astype(int)]})
    assert [traits[0]["phrase"] for traits in traits_in(result, header)] == phrases


def test_questions_that_start_alike_are_told_apart():
    start = "In general, is it rude to ask someone to change seats so that you can be nearer your "
    assert clipped_header(f"{start}family?", 48) == "Is it rude to ask someone… nearer your family?"
    start = "On a scale of one to ten and going by the last year "
    end = " fare in the view of those who work with you?"
    columns = {f"{start}how did {n}{end}": 5.0 * IS_SECOND + np.arange(100) % n for n in (3, 4)}
    assert len({t["label"] for t in two_groups(**columns).explanation.traits[0]}) == 4


@pytest.mark.parametrize(
    "forms",
    ["customer,customers", "company,companies", "woman,women", "specimen,specimens", "day,days",
     "Person,People", "box,boxes", "SKU,SKUs", "case,cases", "point of sale,points of sale"],
)  # fmt: skip
def test_a_noun_is_known_by_either_form(forms):
    assert {Noun.of(form) for form in (forms, *forms.split(","))} == {tuple(forms.split(","))}


@pytest.mark.parametrize("noun", ["", "a,b,c", "x" * 41, 3])
def test_a_noun_that_is_none_is_refused(noun):
    with pytest.raises(InputError, match="The noun cannot be"):
        allsorts.cluster({"x": [1, 2, 9]}, 2, noun=noun)


def test_the_noun_and_the_files_labels_replace_our_words_and_its_codes(run, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"v{n}": rng.normal(9 * IS_SECOND) for n in range(4)})
    labels = ["Age at entry", "Pulse", "Pulse", "Days in bed"]
    pyreadstat.write_sav(frame, tmp_path / "ward.sav", column_labels=labels)
    (tmp_path / "spec.toml").write_text('noun = "inmate"')
    printed = run("cluster ward.sav --spec spec.toml --outcome v3 -o out").out
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert printed.startswith("100 inmates fall into")
    assert "Find an inmate" in page
    assert "--noun inmate" in page
    for text in printed, visible(page):
        assert not re.findall(r"(?i).{0,30}\b(?:objects?|[UD]FM|gain in fit|v[03]\b(?!: ))", text)
        assert all(each in text for each in ("Age at entry", "Pulse (v2)", "Days in bed"))
        assert "Confidence, up to 1, is how clearly the average inmate" in text


@pytest.mark.parametrize(
    ("own", "phrase"), [("ab", "land: a or b"), ("abc", "land: a, b or c"), ("aaaaab", "land: a")]
)
def test_a_cluster_that_several_labels_share_is_not_named_after_one(own, phrase):
    result = two_groups(land=[*own * (60 // len(own)), *"wxyz" * 10])
    assert [trait["phrase"] for trait in traits_in(result, "land")[0]] == [phrase]
