"""The manual's examples run, its links lead somewhere, and its reference is whole."""

import doctest
import re
import shlex
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.cli import main
from allsorts.kinds import KINDS
from allsorts.methods import METHODS

ROOT = Path(__file__).parents[1]
PAGES = sorted(p.relative_to(ROOT) for p in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^(<!-- not run: [^\n]+ -->\n+)?```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def read(page):
    return (ROOT / page).read_text("utf-8")


def examples(page):
    """The language and the text of each block that is not marked as not run."""
    return [(language, code) for mark, language, code in BLOCK.findall(read(page)) if not mark]


def commands(code):
    lines = (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines())
    return [words[1:] for words in lines if words[:1] == ["allsorts"]]


def has_examples(page):
    return any(
        language == "python" or (language == "sh" and commands(code))
        for language, code in examples(page)
    )


def write_synthetic_files(n=60):
    """Two groups of objects, under the names that the examples use."""
    rng, group = np.random.default_rng(0), np.arange(n) % 2
    ids = [f"P{number:03}" for number in range(n)]
    patients = pl.DataFrame(
        {
            "patient": ids,
            "age": rng.normal(40 + 30 * group, 4).round(),
            "weight": rng.normal(60 + 20 * group, 4).round(1),
            "albumin": rng.normal(4 - group, 0.2).round(2),
            "ward": rng.choice(["north", "south"], n),
            "died": np.array(["no", "yes"])[group],
        }
    )
    patients[7, "weight"] = None
    labs = pl.DataFrame(
        {
            "patient": np.repeat(ids, 4),
            "day": np.tile([0, 7, 14, 21], n),
            "bili": rng.normal(1 + np.outer(group, range(4)), 0.2).ravel().round(2),
        }
    )
    words = ["a warm wool coat for cold days", "a light cotton shirt for hot days"]
    products = {"id": ids, "price": patients["age"], "description": [words[g] for g in group]}
    waves = np.sin(np.outer(1 + group, np.linspace(0, 3, 50))) + rng.normal(0, 0.01, (n, 50))
    spectra = {"id": ids} | {str(850 + 2 * at): column for at, column in enumerate(waves.T)}
    files = {"patients": patients, "this_year": patients, "new": patients[:5].drop("died")}
    files |= {"labs": labs, "new_labs": labs[:20], "products": products, "spectra": spectra}
    files["meat"] = {"id": ids}
    files |= synthetic_logs(ids, group, rng)
    for name, columns in files.items():
        pl.DataFrame(columns).write_csv(f"{name}.csv")


def synthetic_logs(ids, group, rng):
    """A shop and a clinic, in which the second group has more events, and of other sorts."""
    owners = np.repeat(np.arange(len(ids)), 2 + 6 * group)
    whose, sorts = np.array(ids)[owners], 2 * group[owners] + rng.integers(0, 2, len(owners))
    dates = np.datetime64("2024-01-01") + rng.integers(0, 360, len(owners))
    orders = pl.DataFrame({"OrderID": np.arange(len(owners)), "CustomerID": whose, "Date": dates})
    lines = pl.DataFrame({"OrderID": np.arange(2 * len(owners)) // 2, "ItemID": sorts.repeat(2)})
    lines = lines.with_columns(Quantity=rng.integers(1, 5, len(lines)))
    items = pl.DataFrame({"ItemID": range(4), "Price": [2.5, 4.25, 9.9, 12.5]})
    names = {"code": ["J45", "J44", "E11", "I10"], "name": ["asthma", "COPD", "diabetes", "stroke"]}
    return {
        "customers": {"CustomerID": ids},
        "orders": orders,
        "order_lines": lines,
        "items": items,
        "invoices": orders.join(lines, on="OrderID").join(items, on="ItemID"),
        "diagnoses": {"patient": whose, "date": dates, "code": np.array(names["code"])[sorts]},
        "codes": names,
    }


def run_command(arguments):
    try:
        main(arguments)
    except SystemExit as exit:
        if exit.code:
            pytest.fail(f"allsorts {shlex.join(arguments)} exited with {exit.code}")


@pytest.mark.parametrize("page", [page for page in PAGES if has_examples(page)], ids=str)
def test_the_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "example", module := ModuleType("example"))
    write_synthetic_files()
    with patch.dict(KINDS), patch.dict(METHODS):
        for language, code in examples(page):
            if language == "text":
                assert code.splitlines()[0] in capsys.readouterr().out
            elif language in ("python", "sh"):
                assert not re.search(r"--scheduler|scheduler=|Client\(", code), "mark it as not run"
                capsys.readouterr()
                if language == "python":
                    exec(compile(code, str(page), "exec"), vars(module))
                for arguments in commands(code) if language == "sh" else ():
                    run_command(arguments)


def modules_with_examples():
    source = ROOT / "src"
    paths = (path for path in source.rglob("*.py") if ">>> " in path.read_text("utf-8"))
    return sorted(".".join(path.relative_to(source).with_suffix("").parts) for path in paths)


@pytest.mark.parametrize("name", modules_with_examples())
def test_the_examples_in_docstrings_hold(name):
    found = doctest.testmod(import_module(name.removesuffix(".__init__")))
    assert found.attempted
    assert not found.failed


def anchors(path):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", path.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in titles}


def links(page):
    """The file and the anchor of each link within the project."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", read(page)))
    return [
        ((ROOT / page.parent / (file or page.name)).resolve(), anchor) for file, anchor in found
    ]


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.is_file() or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_every_page_is_listed():
    indexes = Path("README.md"), Path("docs/methods/README.md")
    listed = {path for index in indexes for path, _ in links(index)}
    assert {(ROOT / page).resolve() for page in PAGES if page != indexes[0]} <= listed


def names_under(*headings):
    """What stands as code in the first column of the reference's tables."""
    sections = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", read("docs/api.md"), re.S | re.M))
    cells = re.findall(r"^\|(.*?)\|", "".join(sections[h] for h in headings), re.MULTILINE)
    return re.findall(r"`(\w+)", " ".join(cells))


def test_the_reference_lists_exactly_the_public_names():
    assert sorted(names_under("Functions", "Classes")) == allsorts.__all__
    assert set(dir(allsorts)) == {*allsorts.__all__, "__version__"}
    assert all(getattr(allsorts, name).__doc__ for name in allsorts.__all__)


def test_a_result_has_every_member_that_the_reference_lists():
    result = allsorts.cluster({"x": [1, 2, 8, 9]}, 2)
    members = names_under("Results and assignments")
    assert members
    assert [name for name in members if not hasattr(result, name)] == []
