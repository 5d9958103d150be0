"""Scales as questionnaires word them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from reading.readers import cells, noted, read

from allsorts.kinds.ordinal.bands import bands_of


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly oppose|Somewhat oppose|Neither support nor oppose|Somewhat support",
        "Disagree strongly|Disagree a little|Neutral|Agree a little|Agree strongly",
        "Completely disagree|Mostly disagree|Tend to agree|Completely agree",
        "Not at all confident|Not very confident|Fairly confident|Extremely confident",
        "Very uncomfortable|Uncomfortable|Neither (neutral)|Comfortable",
        "Extremely dissatisfied|Slightly dissatisfied|Moderately satisfied|Extremely satisfied",
        "Very difficult|Somewhat difficult|Somewhat easy|Very easy",
        "Much worse|Somewhat worse|About the same|Somewhat better|Much better",
        "Very liberal|Liberal|Moderate|Conservative|Very conservative",
        "No, not worried at all|Yes, a bit worried|Yes, very worried",
        "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
        "None|Not much|Some|A great deal",
        "Not at all|Several days|More than half the days|Nearly every day",
        "None of the time|Some of the time|Most of the time|All of the time",
        "Never|Less than once a month|Once a month|2-3 times a month|Weekly|Twice a week|Daily",
        "Never|Once|Twice|Three times|More than three times",
        "Less than 6 months|6-12 months|1-2 years|More than 2 years",
        "Less than an hour|1 to 2 hours|3 hours or more",
        "Under £15k|£15k-£30k|£30,001 to £50,000|Over £50k",
        "No pain|Mild pain|Severe pain",
        "No trouble|Some trouble|A lot of trouble",
        "0|1|2|3+",
        "None|1-2|3-5|6 or more",
        "(0, 10]|(10, 20]|(20, 100]",
        "(0,100]|(100,250]|(250,1000]",
        "Never|1-3 times a month|1-2 times a week|5 or more times a week|2-3 times a day",
        "1-3/month|1-2/week|3-6/week",
        "Less than 1 hour a week|2-5 hours a week|30-60 minutes a day|3+ hours a day",
        "500 - 1k|$500,000 - $999,999|$1 - $5 million|$5M or more",
        "Under 500|500 - 999|1.000 - 1.999|2 000+",
        "Under 0.5|0.5-1.125|1.125-1.5|1.5+",
        "Before 1950|1950-1999|2000 or later",
        "Less than HS|HS graduate|Junior college|College graduate|Graduate school",
        "Do not watch|<1|1|2|3+",
        "Did not ride|Never|Sometimes|Most of time|Always",
        "Primary school|High school diploma|Some college|Bachelor's degree|Master's degree|PhD",
        "1 = Poor|2 = Fair|3 = Good",
        "1 - Awful|2 - So-so|3 - Excellent",
        "Very unlikely (1)|2|3|Very likely (4)",
        "0 No pain|1|2|3|4|5|6|7|8|9|10 Worst pain",
        "3. Disagree|2. Neutral|1. Agree",
    ],
)
def test_a_scale_is_ordinal_and_runs_from_its_low_end(scale):
    levels = scale.split("|")
    objects = read({"x": sorted(levels, key=len) * 3})
    assert objects.kinds == {"x": "ordinal"}
    assert list(objects.fields["x"].values.levels) == levels


@pytest.mark.parametrize(
    "labels",
    [
        "1 - Married|2 - Single|3 - Widowed",
        "Very happy|Very tired|Very hungry",
        "Yes|No|Don't know",
        "Shop 1|Shop 2|Shop 3",
        "Monthly|Prepaid|Yearly",
        "Left|Right|Both",
    ],
)
def test_other_labels_have_no_order(labels):
    assert read({"x": labels.split("|") * 5}).kinds == {"x": "category"}


@pytest.mark.parametrize(
    "declining",
    [
        "Don\N{RIGHT SINGLE QUOTATION MARK}t know",
        "DK/Refused",
        "9 - No opinion",
        "Refuse to answer",
    ],
)
def test_declining_to_answer_is_a_gap_on_a_scale(declining):
    objects = read({"x": ["Rarely", "Often", "Never", declining]})
    assert cells(objects, "x") == ["Rarely", "Often", "Never", None]
    assert noted(objects, "1 entry", declining)


def test_codes_and_refusals_are_gaps_beside_the_points_of_a_scale():
    assert cells(read({"x": ["1", "2", "3", "Not sure"] * 9}), "x")[:4] == [1, 2, 3, None]
    assert cells(read({"x": ["low", "high", "medium", "-99"]}), "x")[3] is None
    assert cells(read({"x": ["1 - Poor", "2", "3 - Good", "99"]}), "x")[1:] == [
        "2",
        "3 - Good",
        None,
    ]


def test_a_numbered_scale_keeps_the_points_that_nobody_chose():
    objects = read({"x": ["1 - Cold", "2", "5 - Hot"]})
    assert objects.fields["x"].values.codes.tolist() == [0, 1, 4]


def test_what_the_source_declares_is_honoured():
    order = ["ripe", "green", "rotten", "Refused"]
    frame = pd.DataFrame(
        {
            "clinic no": pd.Categorical([3, 1, 2, 99] * 5),
            "state": pd.Categorical(order * 5, order, ordered=True),
            "view": pd.Categorical(["agree", "neutral", "disagree", "agree"] * 5),
        },
        index=pd.Index(range(500, 700, 10), name="plot"),
    )
    objects = read(frame)
    assert objects.kinds == {"clinic no": "category", "state": "ordinal", "view": "ordinal"}
    assert cells(objects, "clinic no")[:4] == ["3", "1", "2", "99"]
    assert objects.fields["state"].values.levels == ("ripe", "green", "rotten")
    assert objects.ids.to_list()[:2] == [500, 510]
    signs = pl.DataFrame({"x": pl.Series(["-", "++", "+"], dtype=pl.Enum(["-", "+", "++"]))})
    assert read(signs).fields["x"].values.codes.tolist() == [0, 2, 1]


@pytest.mark.parametrize(
    ("bands", "places"),
    [
        ("Under 18|18-24|25 and over", {17.9: 0, 18: 1, 24: 1, 24.5: -1, 25: 2}),
        ("(0,100]|(100,250]", {0: -1, 100: 0, 101: 1}),
        ("[-5, 0)|[0, 5)", {-5: 0, 0: 1, 5: -1}),
        ("Up to $15,000|$15,001 to under $50,000", {15e3: 0, 2e4: 1, 5e4: -1}),
        ("Up to $15k|$15-30k", {20: -1, 2e4: -1}),
        ("1.000-2.000 €|Over 2.000 €", {1500: -1}),
        ("Under 6 months|6 months to 1 year|Over 1 year", {3: -1}),
    ],
)
def test_a_number_goes_in_the_band_that_surely_holds_it(bands, places):
    assert bands_of(np.array([*places], float), bands.split("|")).tolist() == [*places.values()]
