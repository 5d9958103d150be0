"""Logs of events: what their columns are taken for, their measures, and the model's recipe."""

import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import allsorts
from allsorts import InputError
from allsorts.schema.spec_file import spec_text

N = 60
IDS = [f"K{n:03}" for n in range(N)]
ODD = np.arange(N) % 2
PRICES = {"spade": 18.5, "hose": 24.9, "seeds": 2.25, "pan": 31.5, "whisk": 4.75, "bowl": 7.2}


def days(offsets):
    return [str(date(2024, 1, 1) + timedelta(int(offset))) for offset in offsets]


def splits(labels, truth):
    return len(set(zip(labels, truth, strict=True))) == len(set(labels)) == len(set(truth))


@pytest.fixture(scope="module")
def lines():
    """Invoice lines. Odd customers are regulars, and a few invoices are refunds."""
    rng, rows = np.random.default_rng(0), []
    for customer, is_regular in zip(IDS, ODD, strict=True):
        for day in days(
            rng.choice(360, rng.integers(14, 20) if is_regular else rng.integers(1, 4))
        ):
            sign = -1 if is_regular and rng.random() < 0.05 else 1
            for item in rng.choice(list(PRICES), rng.integers(1, 4), replace=False):
                rows.append((customer, day, item, sign * int(rng.integers(1, 5)), PRICES[item]))
    frame = pl.DataFrame(rows, ["CustomerID", "Date", "Item", "Quantity", "Price"], orient="row")
    frame = frame.sort("Date", maintain_order=True)
    return frame.with_columns(InvoiceNo=700_000 + pl.struct("Date", "CustomerID").rle_id())


@pytest.fixture(scope="module")
def fitted(lines):
    return allsorts.cluster(lines, id="CustomerID")


def by_id(frame):
    return frame.sort(frame.columns[0])


def by_hand(lines, end):
    """The analyst's own lines of pandas."""
    log = pd.DataFrame(lines.to_dict(as_series=False)).astype({"Date": "datetime64[s]"})
    log["spend"] = log["Quantity"] * log["Price"]
    each, ago = log.groupby("CustomerID"), lambda dates: (pd.Timestamp(end) - dates).dt.days
    orders = log[log["spend"] > 0].groupby(["CustomerID", "InvoiceNo"])["spend"].sum()
    return {
        "number of orders": orders.groupby("CustomerID").size(),
        "number of events": each.size(),
        "recency": ago(each["Date"].max()),
        "tenure": ago(each["Date"].min()),
        "total spend": each["spend"].sum(),
        "typical spend": orders.groupby("CustomerID").median(),
    }


def test_the_measures_are_those_of_a_group_by(lines):
    frame = by_id(allsorts.read(lines, id="CustomerID").to_frame())
    for name, expected in by_hand(lines, lines["Date"].max()).items():
        np.testing.assert_allclose(frame[name], expected, err_msg=name)
    refunded = lines.filter(pl.col("Quantity") < 0)["CustomerID"]
    assert set(frame.filter(pl.col("share of returns") > 0)["CustomerID"]) == set(refunded)
    assert not {"InvoiceNo", "Quantity", "Price"} & set(frame.columns)


def test_regulars_and_occasional_customers_are_told_apart_in_those_words(fitted):
    assert splits(by_id(fitted.to_frame())["cluster"], ODD)
    assert {name.split(",")[0] for name in fitted.names.values()} == {"frequent", "occasional"}


def test_neither_the_headers_nor_the_order_of_the_lines_matter(lines):
    shuffled = lines.sample(fraction=1, shuffle=True, seed=0)
    bare = shuffled.rename(dict(zip(lines.columns[1:], "abcde", strict=True)))
    named, unnamed = (by_id(allsorts.read(f, id="CustomerID").to_frame()) for f in (lines, bare))
    assert_frame_equal(unnamed.rename({"b": "Item"}), named)


@pytest.mark.parametrize("blank", [None, " ", "NULL"])
def test_lines_with_no_id_are_skipped_and_counted(lines, blank):
    extra = lines.head(3).with_columns(CustomerID=pl.lit(blank, pl.String))
    objects = allsorts.read(pl.concat([extra, lines]), id="CustomerID")
    assert sorted(objects.ids) == IDS
    assert any("skipped 3 rows with no 'CustomerID'" in note for note in objects.notes)


def test_a_day_and_a_window_choose_the_lines(lines):
    settings = {"events": {"window": 200}}
    objects = allsorts.read(lines, id="CustomerID", as_of=date(2024, 9, 30), settings=settings)
    kept = lines.filter(pl.col("Date").is_between(pl.lit("2024-03-15"), pl.lit("2024-09-30")))
    frame = by_id(objects.to_frame())
    active = frame.filter(pl.col("number of events") > 0)
    for name in ("number of events", "recency", "tenure", "total spend"):
        np.testing.assert_allclose(active[name], by_hand(kept, "2024-09-30")[name])
    assert active.height < frame.height == N


@pytest.mark.parametrize("as_of", [None, "2025-02-01"])
def test_an_answer_does_not_depend_on_who_else_is_in_the_log(lines, fitted, tmp_path, as_of):
    fitted.save(tmp_path / "model")
    model = allsorts.load(tmp_path / "model")
    later = pl.concat([lines, lines.tail(9).with_columns(Date=pl.lit("2025-01-20"))])
    together = model.assign(later, as_of=as_of)
    assert any("--as-of" in note for note in together.notes) == (as_of is None)
    for customer in ("K000", "K001", later["CustomerID"][-1]):
        alone = model.assign(later.filter(CustomerID=customer), as_of=as_of).to_frame()
        assert_frame_equal(alone, together.to_frame().filter(CustomerID=customer))


def test_a_later_day_makes_regulars_lapse(lines, fitted):
    assert_frame_equal(fitted.assign(lines).to_frame(), fitted.to_frame())
    assert fitted.assign(lines, as_of="2026-01-01").confidence.mean() < fitted.confidence.mean()


def test_an_object_with_no_events_has_zero_of_them_alone_or_among_others():
    rng = np.random.default_rng(0)
    table = pl.DataFrame({"id": IDS, "age": rng.normal(40, 9, N).round()})
    buyers = np.repeat(IDS[1:], np.where(ODD, 15, 2)[1:] + rng.integers(0, 3, N - 1))
    log = pl.DataFrame({"id": buyers, "amount": rng.lognormal(3, 0.3, len(buyers)).round(2)})
    result = allsorts.cluster(allsorts.read(table, purchases=log))
    assert result.objects.kinds["purchases"] == "events"
    assert result.objects.to_frame().row(0)[2:] == (0, 0, None)
    assert splits(result.labels, ODD)
    assert_frame_equal(result.assign(table[:1], log[:0]).to_frame(), result.to_frame()[:1])


def test_patients_are_grouped_by_their_drugs_and_not_by_a_sequence_number():
    rng, drugs = np.random.default_rng(1), [["warfarin", "digoxin"], ["sertraline", "lithium"]]
    rows = [
        (patient, seq + 1, days([30 * seq])[0], rng.choice(drugs[side]))
        for patient, side in zip(IDS, ODD, strict=True)
        for seq in range(rng.integers(2, 6))
    ]
    log = pl.DataFrame(rows, ["id", "n", "date", "drug"], orient="row")
    table = pl.DataFrame({"id": IDS, "age": rng.normal(60, 9, N).round()})
    result = allsorts.cluster([table, log])
    assert splits(result.labels, ODD)
    assert result.objects.left_out["n"] == "it numbers the lines"
    assert any(drug in result.names[result.labels[0]] for drug in drugs[0])


def test_a_cluster_is_named_for_what_it_mostly_buys():
    rng, owners = np.random.default_rng(0), np.repeat(np.arange(N), 12)
    aisles = np.where(rng.random(len(owners)) < 0.85, ODD[owners], 2)
    log = {"id": owners, "product group": np.array(["garden", "kitchen", "toys"])[aisles]}
    assert set(allsorts.cluster(log, 2).names.values()) == {"mostly garden", "mostly kitchen"}


def test_dated_notes_are_one_text_in_the_order_of_time():
    notes = [f"seen about {what} number {n}" for n in range(8) for what in ("a cough", "a rash")]
    log = {"id": np.repeat(IDS[:8], 2), "date": days([40, 3] * 8), "note": notes}
    objects = allsorts.read(log)
    assert objects.kinds["note"] == "text"
    assert objects.to_frame()["note"][0] == f"{notes[1]}\n{notes[0]}"


def test_an_account_has_sums_in_and_out_and_numeric_codes_are_no_amounts():
    rng, owners = np.random.default_rng(0), np.repeat(np.arange(N), 10)
    log = {
        "konto": owners,
        "zeit": 1_700_000_000 + rng.integers(0, 10**7, len(owners)),
        "art": rng.choice([4111, 4722, 5411, 5541, 5812, 5912, 7011, 8021], len(owners)),
        "summe": (rng.lognormal(3, 1, len(owners)) * rng.choice([-1, -1, 1], len(owners))).round(2),
    }
    objects = allsorts.read(log, id="konto")
    frame, sums = objects.to_frame(), log["summe"][:10]
    assert objects.kinds["art"] == "events"
    assert frame["total summe in"][0] == pytest.approx(sums[sums > 0].sum())
    assert frame["total summe out"][0] == pytest.approx(-sums[sums < 0].sum())
    assert frame["recency"][0] == log["zeit"].max() // 86_400 - log["zeit"][:10].max() // 86_400


def test_an_order_total_on_each_of_its_lines_counts_once(lines):
    spend = (pl.col("Quantity") * pl.col("Price")).sum().over("InvoiceNo").round(2)
    log = lines.with_columns(Total=spend).drop("Quantity", "Price")
    totals = by_id(allsorts.read(log, id="CustomerID").to_frame())["total amount"]
    np.testing.assert_allclose(totals, by_hand(lines, "2025")["total spend"])


@pytest.fixture(scope="module")
def database(lines):
    """The same log as four tables."""
    products = pl.DataFrame({"name": list(PRICES), "Price": list(PRICES.values())})
    products = products.with_row_index("ProductID", 1)
    details = lines.join(products, left_on="Item", right_on="name")
    return {
        "customers": pl.DataFrame({"CustomerID": IDS, "age": np.arange(N) * 7 % 40 + 20}),
        "orders": lines.select("InvoiceNo", "CustomerID", "Date").unique(maintain_order=True),
        "details": details.select("InvoiceNo", "ProductID", "Quantity"),
        "products": products,
    }


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (1, 3, 0, 2)])
def test_keys_are_followed_through_files_in_any_order(lines, database, order):
    frames = [list(database.values())[at] for at in order]
    frame = allsorts.read(*frames, id="CustomerID").to_frame().rename({"name": "Item"})
    assert_frame_equal(frame.drop("age"), by_id(allsorts.read(lines, id="CustomerID").to_frame()))


def test_a_model_follows_the_same_keys_and_keeps_no_ignored_column(database):
    result = allsorts.cluster(list(database.values()), 2, method="kmeans", ignore="name")
    assert_frame_equal(result.assign(*list(database.values())[::-1]).to_frame(), result.to_frame())
    assert "spade" not in repr(result.model.stages.schema)
    with pytest.raises(InputError, match=r"lacks 'Price', which the fit took from"):
        result.assign(*list(database.values())[:3])


def test_options_may_name_a_measure_the_log_or_one_of_its_columns(lines):
    log = lines.with_columns(plan=pl.col("CustomerID").str.tail(1).is_in(["1", "2"]))
    options = {"outcomes": ["plan", "Total Spend"], "ignore": ["ten*", "Item"]}
    objects = allsorts.read(log, id="CustomerID", weights={"events": 2, "recency": 3}, **options)
    assert list(objects.outcomes) == ["plan", "total spend"]
    assert not {"tenure", "Item"} & objects.kinds.keys()
    assert objects.spec.weights["recency"] == 3 * objects.spec.weights["number of orders"] == 6


def test_a_spec_file_reads_the_log_again(lines, tmp_path):
    objects = allsorts.read(lines, id="CustomerID", as_of="2024-10-01")
    (spec := tmp_path / "spec.toml").write_text(
        spec_text(objects).replace('"2024-10-01"', "2024-10-01")
    )
    assert_frame_equal(allsorts.read(lines, spec=spec).to_frame(), objects.to_frame())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"as_of": "1/2/2025"}, "as_of is '1/2/2025'.*year-month-day"),
        ({"as_of": "2020-01-01"}, "only starts on 2024-01"),
        ({"as_of": "2025-01-01", "ignore": "Date"}, "no input has dated rows"),
        ({"settings": {"events": {"window": -1}}}, "window of"),
        ({"settings": {"events": {"windw": 9}}}, "Did you mean 'window'"),
        ({"settings": {"events": {"amount": "Cost"}}}, "amount column in .* 'Cost'"),
        ({"settings": {"events": {"price": "Price"}}}, "both a 'quantity' and a 'price'"),
        ({"outcomes": "Item"}, "'Item' .* changes between the rows of one id"),
    ],
)
def test_a_bad_option_is_named(lines, options, message):
    with pytest.raises(InputError, match=message):
        allsorts.read(lines, id="CustomerID", **options)


@pytest.fixture(scope="module")
def weighings():
    rng = np.random.default_rng(0)
    weeks, mice = np.tile(np.arange(6), 20), np.repeat(np.arange(20), 6)
    grams = 20 + weeks * (1 + mice % 2) + rng.normal(0, 0.3, len(mice))
    return pl.DataFrame({"grams": grams.round(1), "Week": weeks, "Mouse": mice + 1})


def test_rows_that_repeat_per_animal_are_recognised_in_any_column(weighings):
    objects = allsorts.read(weighings)
    assert (len(objects), objects.ids.name, objects.kinds) == (20, "Mouse", {"series": "series"})


def test_a_log_that_is_taken_for_a_table_gets_a_note(lines):
    objects = allsorts.read(lines.rename({"CustomerID": "Kunde"}))
    assert len(objects) == lines.height
    assert any("--id Kunde" in note for note in objects.notes)


def test_a_few_repeated_ids_are_still_a_slip():
    with pytest.raises(InputError, match=r"repeats the id 'K003'.*--kind table=events"):
        allsorts.read({"id": [*IDS, "K003", "K007"], "x": np.arange(N + 2.0)})


@pytest.mark.parametrize("kind", ["mice=events", "events"])
def test_inspect_gives_the_reason_and_a_kind_overrides_it(run, weighings, lines, kind):
    assert "timed by 'Date'" in run("inspect shop.csv", shop=lines.write_csv()).out
    found = json.loads(
        run(f"inspect mice.csv --json --kind {kind}", mice=weighings.write_csv()).out
    )
    assert found["logs"]["mice"]["reason"].startswith("as given")
    assert found["n_objects"] == 20


def test_a_real_shop_has_a_small_segment_with_most_of_the_revenue(data_folder):
    if not (path := data_folder.parent / "raw" / "online_retail.csv.gz").exists():
        pytest.skip("the raw exports are not beside the data sets")
    result = allsorts.cluster(path, id="CustomerID")
    spend = np.bincount(result.labels, result.objects.to_frame()["total spend"])
    assert np.mean(result.labels == spend.argmax()) < 0.25
    assert spend.max() > 0.6 * spend.sum()
    assert result.names[spend.argmax()].startswith("frequent, recent, high spend")
