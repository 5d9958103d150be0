"""The same data, saved in any way, is read as the same objects."""

import csv
import io
import json
import random
from datetime import date, timedelta

import pytest
import xlsxwriter
from reading.readers import contents, read

WORDS = ["the", "café", "was", "late,", "but", "fine;", "we", '"asked"', "for", "crème", "twice"]
DATE_FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"]
YES_NO = [("yes", "no"), ("Y", "N"), ("TRUE", "FALSE"), ("1", "0"), ("Yes", "NO")]
EPOCH = date(1970, 1, 1)


def make_data(rng):
    """A table and a long series, each a header and rows, and what reading them must give."""

    def sometimes(value):
        return None if row > 2 and rng.random() < 0.15 else value

    table, series, readings = [], [], []
    for row in range(rng.randint(8, 20)):
        table.append(
            [
                f"{row:03}",
                sometimes(rng.randrange(-99_999, 999_999_999) / 100),
                sometimes(rng.randrange(18, 5000)),
                sometimes(date(2020 + row, 1 + row % 12, 28 - row)),
                sometimes(["Málaga", "Köln", "São Paulo"][row % 3]),
                sometimes(row % 2 == 0),
                sometimes(" ".join(rng.sample(WORDS, 8))),
            ]
        )
        days = sorted(rng.sample(range(19_000, 19_900), rng.randint(2, 4)))
        readings.append([(day, [rng.randrange(50, 200) / 10]) for day in days])
        series += [[f"{row:03}", EPOCH + timedelta(day), hb] for day, [hb] in readings[-1]]
    rng.shuffle(series)
    ids, price, count, joined, city, smoker, note = map(list, zip(*table, strict=True))
    expected = {
        "ids": ids,
        "price": ("number", price),
        "count": ("number", count),
        "joined": ("date", [day and (day - EPOCH).days for day in joined]),
        "city": ("category", [name and name.lower() for name in city]),
        "smoker": ("category", [{True: "yes", False: "no"}.get(flag) for flag in smoker]),
        "note": ("text", note),
        "labs": ("series", readings),
    }
    header = ["id", "price", "count", "joined", "city", "smoker", "note"]
    return [header, *table], [["id", "date", "hb"], *series], expected


def save_text(rows, path, rng):
    separator = rng.choice(",;\t")
    point, group = rng.choice([(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u00a0")])
    money = rng.choice(["{}", "${}", "{} €", "{}%"])
    date_form, answers = rng.choice(DATE_FORMS), rng.choice(YES_NO)
    gap, pad = rng.choice(["", "NA", "n/a", "NULL", "?", "-"]), rng.choice(["", " "])

    def spell(cell):
        if cell is None:
            return gap
        if isinstance(cell, bool):
            return answers[not cell]
        if isinstance(cell, int | float):
            text = f"{cell:,}".translate({ord("."): point, ord(","): group})
            return money.format(text) if isinstance(cell, float) else text
        if isinstance(cell, date):
            return cell.strftime(date_form)
        return rng.choice([cell, cell.upper(), cell.lower()]) if len(cell) < 12 else cell

    extra = [""] * rng.choice([0, 0, 2])
    lines = [[pad + spell(cell) + pad for cell in row] + extra for row in rows]
    for _ in range(rng.choice([0, 0, 2])):
        lines.insert(rng.randint(1, len(lines)), rng.choice([[], [""] * len(lines[0])]))
    lines = rng.choice([[], [], [["Export of our study"], []], [["Site:", "North"]]]) + lines
    text = io.StringIO()
    quoting, end = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n"])
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=end).writerows(lines)
    path.write_bytes(text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


def save_workbook(rows, path, rng):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        sheet = book.add_worksheet()
        top = rng.choice([0, 2])
        sheet.write(0, 0, "Export of our study")
        for number, row in enumerate(rows, start=top):
            sheet.write_row(number, 0, row)


def save_json(rows, path, rng):
    records = [json.dumps(dict(zip(rows[0], row, strict=True)), default=str) for row in rows[1:]]
    path.write_text(rng.choice(["\n".join(records), f"[{','.join(records)}]"]))


SAVERS = [(".csv", save_text)] * 6 + [(".xlsx", save_workbook), (".jsonl", save_json)]


@pytest.mark.parametrize("seed", range(50))
def test_a_table_and_a_series_read_the_same_in_any_dialect(seed, tmp_path):
    rng = random.Random(seed)
    table, series, expected = make_data(rng)
    paths = []
    for name, rows in [("people", table), ("labs", series)]:
        suffix, save = rng.choice(SAVERS)
        paths.append(tmp_path / f"{name}{suffix}")
        save(rows, paths[-1], rng)
    assert contents(read(*paths)) == expected
