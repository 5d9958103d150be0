"""Synthetic tables that hold no groups, of the sorts that tempt a method to report some.

Each function takes a generator and a number of rows.
"""

import numpy as np
import polars as pl
from scipy import stats


def _patients(rng, n):
    return pl.DataFrame({
        "height": rng.normal(170, 9, n).round(),
        "weight": rng.lognormal(4.3, 0.18, n).round(1),
        "pressure": rng.normal(130, 16, n).round(),
    })  # fmt: skip


def _items(rng, n, n_items, n_factors, loading):
    factors = rng.normal(size=(n, n_factors))[:, np.arange(n_items) % n_factors]
    return loading * factors + np.sqrt(1 - loading**2) * rng.normal(size=(n, n_items))


def _frame(columns):
    return pl.DataFrame({f"q{at}": column for at, column in enumerate(columns.T)})


def one_cloud(rng, n):
    return _frame(rng.normal(size=(n, 6)) @ rng.normal(size=(6, 6)))


def even_square(rng, n):
    return _frame(rng.random((n, 2)))


def even_line(rng, n):
    return _frame(rng.random((n, 1)) + rng.normal(0, 0.05, (n, 4)))


def many_fields(rng, n):
    return _frame(rng.normal(size=(n, 60)))


def skewed_counts(rng, n):
    return _frame(rng.poisson(np.exp(_items(rng, n, 6, 1, 0.8) - 0.3)))


def zero_inflated_counts(rng, n):
    return _frame(rng.poisson(6, (n, 5)) * (rng.random((n, 5)) < 0.55))


def likert_on_one_factor(rng, n):
    return _frame(1 + np.digitize(_items(rng, n, 10, 1, 0.8), [-1.2, -0.5, 0.2, 1]))


def likert_on_two_factors(rng, n):
    return _frame(1 + np.digitize(_items(rng, n, 8, 2, 0.85), [-1.5, -0.8, -0.2, 0.6]))


def symptoms_on_one_factor(rng, n):
    return _frame(_items(rng, n, 14, 1, 0.8) > rng.normal(0, 0.5, 14))


def unrelated_categories(rng, n):
    return pl.DataFrame({f"c{k}": rng.choice(list("abcdefg")[:k], n) for k in (2, 3, 4, 5, 7)})


def sums_and_ratios(rng, n):
    table = _patients(rng, n).with_columns(pulse=rng.normal(70, 9, n).round())
    index = (pl.col("weight") / (pl.col("height") / 100) ** 2).round(1)
    return table.with_columns(index=index, load=pl.col("pressure") + pl.col("pulse"))


def heaped_values(rng, n):
    values = 45 + 12 * _items(rng, n, 3, 1, 0.7)
    return _frame(np.where(rng.random((n, 1)) < 0.7, values.round(-1), values.round()))


def bands_and_flags(rng, n):
    band = pl.format("band {}", (pl.col("weight") // 20).cast(int))
    return _patients(rng, n).with_columns(band=band, raised=pl.col("pressure") >= 140)


def nested_categories(rng, n):
    ward = rng.integers(16, size=n)
    names = {"ward": ward, "hospital": ward // 2, "trust": ward // 4, "region": ward // 8}
    return _patients(rng, n).with_columns(
        pl.Series(name, [f"{name} {code}" for code in codes]) for name, codes in names.items()
    )


def one_hot_sets(rng, n):
    labels = {"site": rng.choice(list("abc"), n), "arm": rng.choice(list("pqrst"), n)}
    return _patients(rng, n).hstack(pl.DataFrame(labels).to_dummies())


def parts_of_a_date(rng, n):
    seen = pl.Series(np.datetime64("2022-01-01") + rng.integers(730, size=n))
    parts = {"month": seen.dt.strftime("%B"), "half": seen.dt.month() > 6}
    return _patients(rng, n).with_columns(seen=seen, weekend=seen.dt.weekday() > 5, **parts)


def skip_pattern(rng, n):
    smokes = rng.random(n) < 0.4
    return _patients(rng, n).with_columns(
        smokes=smokes,
        a_day=smokes * rng.poisson(14, n),
        years=smokes * rng.gamma(6, 3, n).round(),
        brand=np.where(smokes, rng.choice(["red", "blue", "gold"], n), "does not smoke"),
    )


def even_clock_hours(rng, n):
    return _patients(rng, n).select("weight").with_columns(hour=rng.integers(24, size=n))


def repeated_rows(rng, n):
    return _patients(rng, max(n // 4, 30)).sample(n, with_replacement=True, seed=0)


def horseshoe(rng, n):
    along = rng.uniform(-2, 2, n)
    return _frame(np.c_[np.sin(along), np.cos(along)] + rng.normal(0, 0.12, (n, 2)))


def arch(rng, n):
    """Species along a slope: each field peaks at its own place."""
    peaks = np.exp(-12 * (rng.random((n, 1)) - np.linspace(0, 1, 8)) ** 2)
    return _frame(peaks + rng.normal(0, 0.1, (n, 8)))


def spiral(rng, n):
    along = rng.uniform(0, 8, (n, 1))
    turns = np.hstack([np.sin(along), np.cos(along)]) * (1 + 3 * along / 8)
    return _frame(turns + rng.normal(0, 0.15, (n, 2)))


def noise_text(rng, n):
    words = ["".join(rng.choice(list("abcdefghiklmnoprstu"), 6)) for _ in range(300)]
    shares = 1 / np.arange(1, 301)
    notes = [" ".join(rng.choice(words, 12, p=shares / shares.sum())) for _ in range(n)]
    return _patients(rng, n).with_columns(comment=pl.Series(notes))


def random_walks(rng, n):
    n = max(n // 4, 30)
    walks = rng.normal(size=(n, 12)).cumsum(axis=1)
    steps = {"id": np.arange(n).repeat(12), "time": np.tile(np.arange(12), n)}
    return pl.DataFrame(steps | {"value": walks.ravel()})


def noisy_band(rng, n):
    table = _patients(rng, n)
    stated = table["weight"].to_numpy() + rng.normal(0, 2, n)
    return table.with_columns(
        build=np.array(["slim", "usual", "big"])[np.digitize(stated, [68, 82])]
    )


# The procedure's constants were not chosen on those below.


def heavy_tails(rng, n):
    return _frame(stats.multivariate_t(np.zeros(5), df=2).rvs(n, rng))


def shares_of_a_whole(rng, n):
    return _frame((100 * rng.dirichlet([1, 1, 2, 3], n)).round(1))


def floors_and_ceilings(rng, n):
    return _frame((60 + 35 * _items(rng, n, 5, 1, 0.85)).clip(0, 100).round())


def ranked_options(rng, n):
    return _frame(1 + rng.random((n, 5)).argsort(axis=1))


def rare_ticks(rng, n):
    return _frame(_items(rng, n, 20, 2, 0.5) > 1.3)


def price_times_quantity(rng, n):
    price, quantity = rng.lognormal(2, 0.7, n).round(2), rng.geometric(0.5, n)
    paid = (price * quantity * rng.choice([1, 0.9], n)).round(2)
    return pl.DataFrame({"price": price, "quantity": quantity, "paid": paid})


def gaps_in_blocks(rng, n):
    values = _items(rng, n, 8, 1, 0.6)
    values[rng.random(n) < 0.4, 4:] = np.nan
    return _frame(values)


def wave(rng, n):
    along = rng.uniform(0, 3 * np.pi, n)
    return _frame(np.c_[along, np.sin(along) + rng.normal(0, 0.25, n)])


TUNED_ON = [
    one_cloud, even_square, even_line, many_fields, skewed_counts, zero_inflated_counts,
    likert_on_one_factor, likert_on_two_factors, symptoms_on_one_factor, unrelated_categories,
    sums_and_ratios, heaped_values, bands_and_flags, nested_categories, one_hot_sets,
    parts_of_a_date, skip_pattern, even_clock_hours, repeated_rows, horseshoe, noise_text,
    random_walks, arch, spiral, noisy_band,
]  # fmt: skip
HELD_OUT = [
    heavy_tails, shares_of_a_whole, floors_and_ceilings, ranked_options, rare_ticks,
    price_times_quantity, gaps_in_blocks, wave,
]  # fmt: skip
