import numpy as np
import polars as pl
import pytest
from PIL import Image

import allsorts

MARKUP = "</script><img src=x onerror=alert(1)><b id='planted'>{{7*7}}\"<!--"


@pytest.fixture(scope="package")
def markup():
    return MARKUP


@pytest.fixture(scope="package")
def shop(tmp_path_factory):
    """A table with a part of each sort, and markup wherever a user's text can go."""
    folder, rng, n = tmp_path_factory.mktemp("shop"), np.random.default_rng(0), 60
    is_big = np.arange(n) % 3 == 0
    for at in range(n):
        pixels = np.full((12, 12, 3), 255, np.uint8)
        pixels[2 : 7 + at % 4, 3:9] = (200, 0, 0) if is_big[at] else (0, 0, 200)
        Image.fromarray(pixels).save(folder / f"{at}.png")
    ids = [f"item-{at}{MARKUP}" for at in range(n)]
    things = np.where(is_big, "oak table", "tin cup")
    table = pl.DataFrame({
        "id": ids,
        "price": rng.normal(20 + 40 * is_big, 4).round(2),
        f"size{MARKUP}": np.where(is_big, f"<i>big{MARKUP}", "small"),
        "blurb": [f"{thing} verbatim{at} {MARKUP}" for at, thing in enumerate(things)],
        "photo": [f"{at}.png" if at != 7 else None for at in range(n)],
        "sold": np.where(rng.random(n) < 0.2 + 0.5 * is_big, "yes", "no"),
        "Diagnosis": rng.choice(["confidential-a", "confidential-b"], n),
    })  # fmt: skip
    table.write_csv(folder / "shop.csv")
    sales = [(id, t, t * is_big[at] + rng.random()) for at, id in enumerate(ids) for t in range(4)]
    sales.append(("stranger-9", 0, 1.0))
    pl.DataFrame(sales, ["id", "time", "<u>units"], orient="row").write_csv(folder / "sales.csv")
    result = allsorts.cluster(
        [folder / "shop.csv", folder / "sales.csv"],
        (2, 3),
        method="kmeans",
        kinds={"blurb": "text", f"size{MARKUP}": "category", "Diagnosis": "category"},
        outcomes="sold",
        ignore="diagnosis",
        weights={"price": 2},
    )
    return table, result.renamed({1: MARKUP})
