import csv
import io
import json
import shlex
import subprocess
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from browsers import Chromium, Firefox, until
from PIL import Image

import allsorts
from allsorts.cli import main

CANVAS = "#map canvas"


@pytest.fixture(scope="module", params=[Chromium, Firefox])
def browser(request, tmp_path_factory):
    with request.param.started(tmp_path_factory.mktemp("browser")) as started:
        yield started


@pytest.fixture(scope="module")
def garden(tmp_path_factory):
    """Twelve beds in four corners, which the default method cuts in several ways."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("garden") / "plants.csv"
    bed = np.arange(180) % 12
    table = pl.DataFrame({
        "id": [f"=P{at}" for at in range(len(bed))],
        "east": rng.normal(40 * (bed % 2) + 5 * (bed // 4), 0.5).round(2),
        "north": rng.normal(40 * (bed // 2 % 2) + 5 * (bed // 4 % 2), 0.5).round(2),
    })  # fmt: skip
    table.write_csv(path)
    return table, allsorts.cluster(path, noun="plants"), path


@pytest.fixture(scope="module")
def pages(shop, garden, tmp_path_factory):
    folder, result = tmp_path_factory.mktemp("pages"), garden[1]
    shop[1].report(folder / "shop.html")
    shop[1].report(folder / "pooled.html", records=False)
    result.at(4).renamed({2: "north", 3: "far"}).report(folder / "four.html")
    allsorts.cluster(garden[0], 2).report(folder / "explored.html", explore=True)
    result.at(12).report(folder / "twelve.html")
    result.report(folder / "garden.html")
    return folder


@pytest.fixture
def opened(browser, pages, request):
    """Opens a copy of a page, since a tab remembers what was done at an address."""

    def open_page(name, width=1280):
        copy = pages / f"{request.node.name}-{name}.html"
        copy.write_bytes((pages / f"{name}.html").read_bytes())
        browser.go(copy.as_uri(), width)
        return browser

    yield open_page
    assert not browser.each("#planted, img[src=x], u, .card i:not(:empty)")
    assert not browser.faults


def drawn(page):
    return page.each(CANVAS, "e.toDataURL()")[0]


def zoom(page):
    return float(page.each(CANVAS, "e.dataset.zoom")[0])


def mark(page, at):
    """Where an object is on the screen."""
    data = json.loads(page.each("#map-data", "e.textContent")[0])
    (left, top), (right, bottom) = page.spot(CANVAS, 0, 0), page.spot(CANVAS, 1, 1)
    x, y = data["x"][at] / data["side"], 1 - data["y"][at] / data["side"]
    return round(left + 11 + x * (right - left - 22)), round(top + 11 + y * (bottom - top - 22))


def rows_of(page, selector):
    return page.each(f"{selector} tr", "[...e.cells].map(cell => cell.innerText.trim())")


def saved_rows(page, button):
    return list(csv.reader(io.StringIO(page.saved(lambda: page.click(button)).decode("utf-8-sig"))))


def test_the_map_shows_an_object_and_colours_by_anything(opened, markup):
    page = opened("shop")
    page.hover(mark(page, 3))
    assert "item-3</script><img" in page.text("#tip")
    assert "Next best is cluster 0" in page.text("#tip")
    assert "data:image/jpeg" in page.each("#tip .picture", "getComputedStyle(e).background")[0]
    assert page.each(".isolate")[1] == markup
    page.drag(mark(page, 3))
    assert page.text("#found").startswith(f"item-3{markup} is in 1")

    page.hover((0, 0))
    names, by_cluster = page.each("#colouring option", "e.text"), drawn(page)
    assert {"cluster", "confidence", "sold", "price", "average <u>units"} < set(names)
    for name in ("price", "sold"):
        page.choose("#colouring", name)
        assert drawn(page) != by_cluster
    page.fill("#search", "")
    by_sold = drawn(page)
    page.go("about:blank")
    page.back()
    assert page.each("#colouring", "e.selectedOptions[0].text") == ["sold"]
    assert page.text("#legend") == "no yes"
    assert drawn(page) == by_sold


def test_without_records_there_are_counts_and_no_search(opened):
    page = opened("pooled")
    page.hover(mark(page, 0))
    assert "objects, most in cluster" in page.text("#tip")
    assert not page.each("#search, #directory-data")


def test_the_map_is_moved_and_isolated_by_mouse_keys_and_fingers(opened):
    page = opened("twelve")
    whole = drawn(page)
    assert len(set(page.each(".roster .badge", "getComputedStyle(e).backgroundColor"))) == 12
    page.click(".roster [data-cluster='11'] .size")
    page.hover((0, 0))
    assert (alone := drawn(page)) != whole
    page.click("#show-all")
    page.hover((0, 0))
    assert drawn(page) == whole
    page.focus(CANVAS)
    page.press("3")
    assert page.each(".isolate[aria-pressed=true]", "e.closest('li').dataset.cluster") == ["3"]
    assert drawn(page) not in (whole, alone)

    page.press("ArrowRight")
    first = page.text("#tip")
    page.press("ArrowRight")
    assert first != page.text("#tip")
    assert "In cluster 3" in page.text("#tip")
    page.press("Enter")
    assert page.text("#found b") == page.text("#tip b")
    page.press("=")
    assert zoom(page) == 1.6
    page.press("Escape")
    assert not page.each(".isolate[aria-pressed=true]")
    zoomed = drawn(page)
    page.press("Shift", "ArrowRight")
    assert zoomed != (moved := drawn(page))
    x, y = page.spot(CANVAS)
    page.drag((x, y), (x + 40, y + 30), (x + 80, y - 30))
    assert drawn(page) != moved
    page.click("#zoom-reset")
    assert zoom(page) == 1
    for event, after in [
        ("WheelEvent('wheel', {deltaY: -200})", 1),
        ("WheelEvent('wheel', {deltaY: -200, ctrlKey: true})", np.e),
        ("MouseEvent('dblclick')", 2 * np.e),
    ]:
        page.each(CANVAS, f"e.dispatchEvent(new {event})")
        assert zoom(page) == pytest.approx(after)
    page.click("#zoom-reset")
    page.touch(*([(x - apart, y), (x + apart, y)] for apart in (30, 60, 90)))
    assert until(lambda: zoom(page) == pytest.approx(3))


def test_a_search_gives_the_cluster_and_the_reasons_that_why_gives(opened, garden):
    table, result, _ = garden
    page, why = opened("garden"), result.why("=P7")
    page.fill("#search", "=p7")
    assert page.text(".where") == f"=P7 is in {why.cluster} {result.names[why.cluster]} real group"
    for row, reason in zip(rows_of(page, "#found")[1:], why.reasons, strict=True):
        assert row[0] == reason.measure
        assert row[2:4] == [f"mean {reason.usual}", f"mean {reason.usual_in_next}"]
        assert float(row[1]) == pytest.approx(table[reason.field][7], abs=0.051)
    page.fill("#search", "17")
    assert page.text("#found").startswith(f"{table['id'].str.contains('17').sum()} ids match")
    page.click("#found button")
    assert page.text("#found b") == "=P17"
    page.fill("#search", "x")
    assert page.text("#found") == "No id has that in it."
    page.click("[data-id]")
    assert page.text("#found b") == page.text("[data-id]")


def test_two_clusters_are_compared_by_their_true_means(opened, garden):
    table, labels, page = garden[0], garden[1].at(4).labels, opened("four")
    page.choose("#compare select:last-of-type", "3")
    head, *rows = rows_of(page, "#compared")
    assert head[2].endswith("far")
    assert len(rows) == 2
    for name, *figures, size, _ in rows:
        means = [table.filter(labels == number)[name].mean() for number in (0, 3)]
        assert list(map(float, figures)) == pytest.approx(means, abs=0.06)
        assert size == ("large" if abs(means[0] - means[1]) > 10 else "slight")


def test_a_row_of_the_counts_shows_where_the_members_go(opened, garden):
    result, page = garden[1], opened("garden")
    for count in set(result.levels) - {result.n_clusters}:
        page.click(f"[data-grouping='{count}'] td:last-child")
        assert page.text("#flow code") == f"-k {count}"
        shares = np.bincount(result.at(count).labels) / result.n_objects
        assert [row[1] for row in rows_of(page, "#flow")[1:]] == [f"{s:.0%}" for s in shares]
        assert page.each("#flow svg path")
    page.click(f"[data-grouping='{result.n_clusters}'] button")
    assert not page.each("#flow svg")
    assert len(result.levels) > 1


def test_an_explored_page_in_python_shows_another_grouping_and_repeats_edits(opened, garden):
    page, scope = opened("explored"), {"allsorts": allsorts, "frame": garden[0]}
    page.click("[data-grouping='other 0'] button")
    assert page.text("#flow code") == "result.alternatives()[0]"
    name = rows_of(page, "#flow")[1][0]
    page.choose("#colouring", page.text("#flow h3"))
    assert page.text("#legend").startswith(name)
    page.click("#edit")
    page.fill("[data-cluster='1'] .rename", name := """a"b'c\\n""")
    page.click("[data-copies=command]")
    exec(page.run("() => getSelection().toString()"), scope)
    assert scope["result"].names[1] == name


def test_edits_show_everywhere_and_their_command_repeats_them(opened, tmp_path):
    page, name = opened("four"), """=Bob's "$HOME" `x` \\ é"""
    page.click("#edit")
    for number in (0, 3):
        page.click(f"[data-cluster='{number}'] .tick")
    page.click("#merge")
    page.fill("[data-cluster='0'] .rename", name)
    page.click("#edit")
    assert page.each(".roster li:not([hidden]) .size b") == ["90", "45", "45"]
    assert page.text("#cluster-3 [data-name]") == f"far (now in {name})"
    assert shlex.split(page.text("#options")) == ["--merge", "0,3", "--name", f"0={name}"]

    command = page.each("#command", "e.textContent")[0]
    words = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {command}"]).decode().splitlines()
    with pytest.raises(SystemExit) as stopped:
        main([*words[1:], "-o", str(tmp_path)])
    assert not stopped.value.code
    again = pl.read_csv(tmp_path / "clusters.csv").select("id", pl.col("cluster").cast(str), "name")
    members = [tuple(row[:3]) for row in saved_rows(page, "#save-members")[1:]]
    assert members == again.rows()
    assert {f"'{name}", "north"} < set(again["name"])
    assert saved_rows(page, "#save-clusters")[1] == ["0", f"'{name}", "merged", "90", "50%"]
    page.click("#undo")
    assert page.text("#cluster-3 [data-name]") == "far"
    assert "--merge" not in page.text("#command")


def test_tables_and_charts_are_saved(opened, markup):
    page = opened("shop")
    assert saved_rows(page, ".columns + .csv") == rows_of(page, ".columns")
    page.hover(page.spot(".card svg"))
    chart = ElementTree.fromstring(page.saved(lambda: page.click("#save-chart button")))
    assert "rgb(0, 114, 178)" in {each.get("fill") for each in chart.iter()}
    scene = ElementTree.fromstring(page.saved(lambda: page.click("#map-svg")))
    assert sum(each.get("opacity") == "0.8" for each in scene.iter()) == 60
    assert f"1 {markup}" in scene.itertext()
    page.focus("#compared svg")
    page.press("Enter")
    assert page.each(":focus") == ["SVG"]
    picture = Image.open(io.BytesIO(page.saved(lambda: page.click("#save-chart :last-child"))))
    assert {(0, 114, 178), (230, 159, 0)} < {colour[:3] for _, colour in picture.getcolors(10**6)}


def test_a_phone_shows_the_clusters_first_and_needs_no_sideways_scrolling(opened):
    page = opened("shop", width=360)
    assert page.each("html", "e.scrollWidth == e.clientWidth") == [True]
    roster, map = page.each(".roster, #map", "e.getBoundingClientRect().bottom")
    assert roster < min(map, 640)


def test_print_is_readable_and_a_plot_draws_in_a_notebooks_frame(opened, browser, shop):
    if not isinstance(browser, Chromium):
        pytest.skip("only Chromium is asked to lay a page out for print")
    page = opened("shop", width=688).page  # A4 within its margins
    page.emulate_media(media="print")
    size = "e.checkVisibility() ? parseFloat(getComputedStyle(e).fontSize) * e.currentCSSZoom : 99"
    assert min(browser.each("main :is(p, td, th, span, small, h4)", size)) * 72 / 96 >= 8
    drawn_size = "parseFloat(getComputedStyle(e).fontSize) * e.getScreenCTM().a"
    assert min(browser.each(".card text", drawn_size)) * 72 / 96 >= 7.5
    assert browser.each("html", "e.scrollWidth == e.clientWidth") == [True]
    page.emulate_media(media="screen")
    page.goto("data:text/html,")
    page.set_content(shop[1].plot("map")._repr_html_())
    page.frame_locator("iframe").locator("#colouring").select_option(label="sold")
    assert "yes" in page.frame_locator("iframe").locator("#legend").inner_text()
