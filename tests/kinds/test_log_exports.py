"""Long files as banks, hotels, clinics and databases export them. All the data is synthetic."""

import sqlite3
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from polars import col, lit
from polars.testing import assert_frame_equal

import allsorts
from allsorts import InputError

N = 50
RNG = np.random.default_rng(3)
OWNERS = np.repeat(np.arange(N), RNG.integers(3, 9, N))
ROWS = len(OWNERS)
LOG = pl.DataFrame(
    {"id": OWNERS, "when": [date(2024, 1, 1) + timedelta(int(d)) for d in RNG.choice(360, ROWS)]}
)
SUMS = pl.Series(RNG.lognormal(4, 0.8, ROWS).round(2))
PICKS = pl.Series(RNG.choice(4, ROWS))


def measures(*inputs, **options):
    return allsorts.read(*inputs, **{"id": "id"} | options).to_frame()


def by_hand(log, measure):
    return log.group_by("id").agg(measure).sort("id")[:, 1]


def picked(*entries):
    return pl.Series(entries).gather(PICKS % len(entries))


def quickly(data, **options):
    return allsorts.cluster(data, 2, method="kmeans", **options)


@pytest.mark.parametrize(
    ("key", "columns", "kind"),
    [
        ("a", {"b": SUMS}, "events"),
        ("a", {"b": (SUMS / 25).ceil() * 25}, "events"),
        ("a", {"b": SUMS, "c": SUMS.cum_sum() % 900}, "events"),
        ("user", {"minutes": SUMS.round()}, "events"),
        ("a", {"edition": lit(10), "what": picked("ab", "cd", "ef")}, "events"),
        ("a", {"diagnosis": picked(401.9, 250.01, 272.4)}, "events"),
        ("a", {"crp": (SUMS / 10).round(1)}, "series"),
        ("patient", {"ferritin": SUMS}, "series"),
        ("user", {"weight": (70 + SUMS / 100).round(2)}, "series"),
    ],
)
def test_sums_and_codes_are_told_from_readings_by_their_cells(key, columns, kind):
    log = LOG.with_columns(**columns).rename({"id": key})
    assert allsorts.read(log, id=key).kinds.get(kind) == kind


def test_marks_are_averaged_and_not_added_up():
    log = LOG.with_columns(film=picked("Up", "Heat", "Jaws"), stars=(SUMS % 5).floor() + 1)
    assert_allclose(measures(log)["mean stars"], by_hand(log, col("stars").mean()))


def test_a_price_is_not_multiplied_by_any_count_beside_it():
    log = LOG.with_columns(adults=PICKS + 1, price=SUMS)
    assert_allclose(measures(log)["total spend"], by_hand(log, col("price").sum()))


@pytest.mark.parametrize(
    ("sorts", "header", "measure", "factors"),
    [
        (("view", "purchase"), "price", "total spend", (0, 1)),
        (("Sale", "Sale", "Sale", "Refund"), "price", "total spend", (1, 1, 1, -1)),
        (("CR", "DR"), "amount", "total amount out", (0, 1)),
    ],
)
def test_the_sort_of_a_line_says_how_its_amount_counts(sorts, header, measure, factors):
    log = LOG.with_columns(SUMS.alias(header), type=picked(*sorts))
    expected = by_hand(log.with_columns(x=SUMS * picked(*factors)), col("x").sum())
    assert_allclose(measures(log)[measure], expected, atol=1e-6)


def test_a_start_and_an_end_give_a_duration_in_any_order_of_columns():
    stays = LOG.select("id", check_out=col("when") + pl.duration(days=PICKS + 1), check_in="when")
    frame = measures(stays)
    assert_allclose(
        frame["mean duration in days"], by_hand(LOG.with_columns(x=PICKS + 1), col("x").mean())
    )
    assert_array_equal(frame["recency"], measures(LOG)["recency"])


def test_the_empty_row_of_a_joined_export_is_no_event():
    log = LOG.with_columns(amount=SUMS)
    frame = measures(pl.concat([log, pl.DataFrame({"id": [N]})], how="diagonal"))
    assert_frame_equal(frame[:N], measures(log))
    assert frame["number of events", "total amount"].row(N) == (0, 0)


def test_nothing_after_the_day_is_seen_in_any_long_input():
    day, is_later = date(2024, 9, 1), col("when") > date(2024, 9, 1)
    plan = (
        pl.when(is_later & (col("id") == 1)).then(lit("gone")).otherwise((col("id") % 3).cast(str))
    )
    inputs = {
        "stays": LOG.with_columns(plan=plan + "x", end=col("when") + pl.duration(days=PICKS * 20)),
        "labs": LOG.with_columns(value=SUMS),
        "pages": LOG.with_columns(page=picked("home", "cart")),
    }
    known = {name: log.filter(~is_later) for name, log in inputs.items()}
    known["stays"] = known["stays"].with_columns(end=pl.when(col("end") <= day).then("end"))
    table = pl.DataFrame({"id": range(N)})
    result = quickly(allsorts.read(table, **inputs, as_of=day))
    assert {"events", "series", "sequence"} <= set(result.objects.kinds.values())
    assert_frame_equal(result.model.assign(table, **known).to_frame(), result.to_frame())
    assert_frame_equal(result.model.assign(table, **inputs).to_frame(), result.to_frame())


@pytest.fixture(scope="module")
def panel():
    sizes = {"Na": 140, "K": 4, "Urea": 6}
    rows = [
        (at, t, size * (1 + at % 2 / 5 + at / 999)) for at in range(N) for t, size in sizes.items()
    ]
    return pl.DataFrame(rows, ["id", "test", "result"], orient="row")


def test_tests_with_no_time_are_kept_apart(panel):
    result = quickly(panel, id="id")
    assert set(result.objects.fields["series"].values.variables) == {"Na", "K", "Urea"}
    assert_array_equal(result.labels == result.labels[0], np.arange(N) % 2 == 0)
    assert result.assign(panel.filter(id=1)).labels == result.labels[1]


def test_a_printed_range_does_not_name_the_tests(panel):
    ranges = {"Na": "135.0 - 145.0", "K": "3.5 - 5.1", "Urea": "2.5 - 7.8"}
    objects = allsorts.read(panel.with_columns(range=col("test").replace(ranges)), id="id")
    assert objects.left_out == {"range": "it is a reference range"}


@pytest.fixture(scope="module")
def shop():
    orders = LOG.select(id=pl.int_range(pl.len()) + 1, customer_id="id", day="when")
    return {
        "customers": pl.DataFrame({"id": range(N + 2), "age": np.arange(N + 2) * 7 % 40}),
        "orders": orders,
        "lines": pl.concat(
            [orders.select(order_id="id", item=7000 + 13 * PICKS, qty=n) for n in (1, 2)]
        ),
        "goods": pl.DataFrame({"sku": 7000 + 13 * np.arange(4), "price": [1.5, 2.25, 4.0, 9.9]}),
    }


@pytest.mark.parametrize("key", ["id", "customer_id"])
def test_keys_are_followed_under_other_names(shop, key, tmp_path):
    for name, frame in shop.items():
        frame.write_csv(tmp_path / f"{name}.csv")
    files = [tmp_path / f"{name}.csv" for name in shop]
    result = quickly(files, id=key)
    spend = by_hand(LOG.with_columns(x=3 * picked(1.5, 2.25, 4.0, 9.9)), col("x").sum())
    assert_allclose(result.objects.to_frame()["total spend"], [*spend, 0, 0])
    assert_frame_equal(result.assign(*files[::-1]).to_frame(), result.to_frame())
    with pytest.raises(InputError, match=r"lacks 'price', which the fit took from 'goods'"):
        result.assign(*files[:3])


def test_lines_may_hang_on_a_file_with_one_row_for_each_object():
    plans = pl.DataFrame({"who": range(N + 1), "plan_no": np.arange(N + 1) + 500})
    payments = LOG.select("when", plan_ref=col("id") + 500, amount=SUMS)
    counts = measures(plans, payments, id="who")["number of events"]
    assert_array_equal(counts, np.bincount(OWNERS, minlength=N + 1))


def test_one_look_up_table_names_two_logs_and_the_model_keeps_no_lone_code():
    names = ["asthma", "gout", "aspirin", "insulin", "kuru"]
    concepts = pl.DataFrame({"concept_id": [11, 25, 31, 47, 59], "name": names})
    table = pl.DataFrame({"who": range(N)})
    logs = {
        "ills": pl.DataFrame({"who": OWNERS, "ill_concept_id": picked(11, 25).scatter(0, 59)}),
        "drugs": pl.DataFrame({"who": OWNERS, "drug_concept_id": picked(31, 31, 47, 47)}),
    }
    result = quickly(allsorts.read(table, **logs, concepts=concepts, id="who"))
    stored = repr(result.model.stages.schema)
    assert [name in stored for name in names] == [True, True, True, True, False]
    assert_frame_equal(result.assign(table, **logs).to_frame(), result.to_frame())


def test_inspect_writes_the_table_that_a_model_in_sql_scores(run, tmp_path):
    log = LOG.with_columns(amount=SUMS)
    model = quickly(log, id="id").model
    model.save(tmp_path / "model")
    options = f"--model {tmp_path / 'model'} --as-of 2025-03-01 --write-table {tmp_path / 't.csv'}"
    run(f"inspect log.csv {options}", log=log.write_csv())
    database = sqlite3.connect(":memory:")
    pl.read_csv(tmp_path / "t.csv").to_pandas().to_sql("t", database)
    placed = dict(database.execute(model.sql("t")).fetchall())
    database.close()
    assert [placed[at] for at in range(N)] == list(model.assign(log, as_of="2025-03-01").labels)


def test_many_columns_that_are_left_out_share_one_note():
    log = LOG.with_columns(amount=SUMS, **{f"unused{n}": lit("x") for n in range(9)})
    notes = [note for note in quickly(log, id="id").notes if "left out" in note]
    assert len(notes) == 1
    assert notes[0].startswith("9 columns are left out: 'unused0'")


def test_a_blood_pressure_is_two_readings_in_either_layout():
    upper, lower = 100 + (SUMS % 50).cast(int), 60 + (SUMS % 31).cast(int)
    wide = LOG.with_columns(
        BP=upper.cast(str) + "/" + lower.cast(str), pulse=(60 + PICKS).cast(str)
    )
    wide = wide.unique(["id", "when"]).sort("id", "when")
    for log in (wide, wide.unpivot(index=["id", "when"])):
        values = allsorts.read(log, id="id").fields["series"].values
        pairs = [values.named(name).values[:, 0] for name in ("BP", "BP diastolic")]
        assert [f"{a:.0f}/{b:.0f}" for a, b in zip(*pairs, strict=True)] == wide["BP"].to_list()


def test_a_quantity_of_99_is_no_gap_unless_it_is_declared_one():
    quantity = pl.Series(np.where(np.arange(ROWS) % 40, PICKS + 1, 99))
    log, spend = LOG.with_columns(quantity=quantity, price=SUMS), col("quantity") * col("price")
    assert_allclose(measures(log)["total spend"], by_hand(log, spend.sum()))
    known = spend.filter(col("quantity") != 99).sum()
    assert_allclose(measures(log, missing=99)["total spend"], by_hand(log, known))


def test_a_number_that_is_mostly_one_repeats_no_amount_where_there_is_none():
    log = LOG.with_columns(
        attempts=np.where(np.arange(ROWS) % 16, 1, 3), page=PICKS.cast(str) + "p"
    )
    assert (
        "mean attempts"
        in measures(pl.DataFrame({"id": range(N)}), visits=log, kinds={"visits": "events"}).columns
    )


@pytest.mark.parametrize(("header", "hours"), [("a", 0), ("created", 0.5), ("date", 0.25)])
def test_a_spreadsheets_day_numbers_are_a_logs_time_under_any_header(header, hours):
    clean = LOG.with_columns(b=SUMS).sort("id", "when").rename({"when": header})
    log = clean.with_columns(col(header).cast(int) + 25_569 + hours)
    assert_frame_equal(measures(log, as_of="2024-12-01"), measures(clean, as_of="2024-12-01"))


def test_amounts_in_the_range_of_day_numbers_stay_amounts():
    log = LOG.select("id", c=col("when").cast(int) + 25_569, item=picked("ab", "cd", "ef"))
    assert "recency" in " ".join(measures(log).columns)
    for other, kinds in (log.rename({"c": "paid"}), {}), (log, {"c": "number"}):
        assert "recency" not in " ".join(measures(other, kinds=kinds).columns)


def test_a_few_sites_are_not_the_objects_of_a_table_of_people():
    people = pl.Series(np.arange(ROWS) * 5 // 6)
    objects = allsorts.read(LOG.select("when", subject_id=people, site_id=PICKS, x=SUMS))
    assert len(objects) == ROWS
    assert "--id subject_id" in objects.notes[0]


def test_a_count_of_days_is_the_time_and_results_are_not_added_up():
    days = col("when").dt.ordinal_day()
    log = LOG.select("id", study_day=days, ward=picked("ab", "cd", "ef"), ct_result=SUMS)
    found = measures(log.sort("study_day"), kinds={"table": "events"}).sort("id")
    assert_allclose(found["mean ct_result"], by_hand(log, col("ct_result").mean()))
    assert_allclose(found["recency"], by_hand(LOG, days.max()) * -1.0 + log["study_day"].max())


@pytest.mark.parametrize(("key", "header"), [("a", "dollar_value"), ("customer", "value")])
def test_purchases_with_dates_as_digits_and_a_value_are_no_readings(key, header):
    days = col("when").dt.strftime("%Y%m%d").cast(int)
    log = LOG.select(col("id").alias(key), SUMS.alias(header), date=days)
    assert_allclose(
        measures(log, id=key)[f"total {header}"], by_hand(log.rename({key: "id"}), pl.sum(header))
    )


def test_two_discounts_that_are_mostly_zero_are_no_price_and_total():
    rare = [SUMS * pl.Series(np.arange(ROWS) % 40 == at) for at in (0, 1)]
    log = LOG.with_columns(quantity=PICKS + 1, sales=SUMS, a=rare[0], b=rare[1])
    assert_allclose(measures(log)["total sales"], by_hand(log, col("sales").sum()))


@pytest.mark.parametrize(
    "columns",
    [
        {"a": (SUMS / 10).round(1), "b": (SUMS.reverse() / 10).round(1)},
        {f"price {brand}": SUMS.shuffle(seed) for seed, brand in enumerate("abc")},
        {"a": pl.Series(np.arange(ROWS) % 150) * 98_765_431 + 10**10},
        {"a": col("when").dt.month()},
    ],
    ids=["hours", "prices to choose from", "bar codes", "the month"],
)
def test_numbers_that_are_no_amount_are_not_added_up(columns):
    found = measures(LOG.with_columns(**columns), kinds={"table": "events"})
    assert not [name for name in found.columns if name.startswith("total")]


def test_a_few_numbered_types_are_a_mix_and_no_serial_number():
    log = LOG.with_columns(event_type=PICKS % 3 + 1, amount=SUMS)
    assert allsorts.read(log, id="id").kinds["event_type"] == "events"


def test_a_date_in_three_columns_is_the_date():
    day = col("when").dt
    split = LOG.select("id", paid=SUMS, sale_day=day.day(), sale_month=day.month(), sale_year=2024)
    assert_frame_equal(measures(split), measures(LOG.with_columns(paid=SUMS)))
    model = quickly(split, id="id").model
    assert_frame_equal(model.read(split).to_frame(), measures(split))


def test_day_numbers_are_times_beside_other_times():
    days, log = col("when").cast(int) + 25_569, LOG.with_columns(paid=SUMS)
    assert_frame_equal(measures(log.with_columns(a=days + PICKS)), measures(log))
    assert "mean a" in measures(log.with_columns(a=SUMS + 40_000)).columns
    hourly = log.with_columns(a=days, hour=PICKS + 9).drop("when")
    assert_allclose(measures(hourly)["recency"], measures(log)["recency"])


def test_numbered_spells_have_a_start_and_a_duration():
    stops = col("days").cum_sum().over("id")
    log = LOG.select("id", days=SUMS.ceil(), entered=col("when").first().over("id"))
    spells = log.with_columns(t0=stops - col("days"), t1=stops, died=PICKS // 3).drop("days")
    assert_allclose(measures(spells)["mean duration"], by_hand(log, col("days").mean()))
    weighed = spells.with_columns(weight=col("id") + SUMS / 100).drop("entered")
    weighed = weighed.rename({"t0": "day"})
    assert "series" in allsorts.read(weighed, id="id").kinds


@pytest.mark.parametrize("is_timed", [True, False])
def test_the_articles_that_were_rated_are_a_mix(is_timed):
    rng = np.random.default_rng(0)
    films = np.concatenate([np.sort(rng.choice(300, 12, replace=False)) for _ in range(200)])
    log = pl.DataFrame({"id": np.arange(2400) // 12, "film": films})
    log = log.with_columns(stars=rng.integers(1, 6, 2400))
    if is_timed:
        days = LOG["when"].sample(2400, with_replacement=True, seed=0)
        log = log.with_columns(when=days, film=pl.format("film {}", "film"), length=films + 80)
    kinds = allsorts.read(log, id="id").kinds
    assert (kinds["film"], kinds["mean stars"]) == ("events", "number")


def test_a_column_of_events_makes_its_file_a_log():
    log = LOG.with_columns(page=picked("home", "cart", "help"))
    assert "sequence" in allsorts.read(log, id="id").kinds
    assert_allclose(
        measures(log, kinds={"page": "events"})["number of events"], by_hand(log, pl.len())
    )


def test_in_and_out_are_no_units():
    log = LOG.with_columns(way=picked("IN", "IN", "IN", "OUT"), paid=SUMS)
    assert allsorts.read(log, id="id").kinds["way"] == "events"


def test_a_flag_on_the_last_line_is_neither_a_reading_nor_a_counter():
    log = LOG.select("id", time=SUMS).sort("id", "time")
    log = log.with_columns(event=col("id").is_last_distinct().not_().cast(int))
    assert_allclose(measures(log)["number of events"], by_hand(log, pl.len()))
    died = log.with_columns(event=(1 - col("event")) * (col("id") % 2))
    assert "mean event" in measures(died, kinds={"table": "events"}).columns


def test_an_objects_own_number_is_no_reading_of_each_test():
    rows = pl.int_range(4 * N, eager=True)
    tests = pl.Series(["ab", "cd", "ef", "gh"]).gather(rows % 4)
    log = pl.DataFrame({"id": rows // 4, "test": tests, "x": SUMS[: 4 * N], "age": rows // 4 + 20})
    assert allsorts.read(log, id="id").kinds["age"] == "number"


def test_uneven_numbers_of_sums_in_a_year_are_no_replicates():
    log = LOG.select("id", year=2020 + PICKS // 3, gift=(SUMS / 25).ceil() * 25)
    assert_allclose(measures(log)["total gift"], by_hand(log, pl.sum("gift")))


def test_calls_are_events_and_their_days_are_not_the_objects():
    days, clock = col("when").dt.truncate("1w"), pl.time(PICKS + 9, SUMS % 60, SUMS * 100 % 60)
    log = LOG.select(caller="id", date=days, time=clock, seconds=SUMS.round()).sort("date", "time")
    assert len(allsorts.read(log)) == ROWS
    assert "events" in allsorts.read(log.with_columns(date=LOG["when"]), id="caller").kinds
