import os
import shutil

import pytest

BROWSERS = "chromium", "chromium-browser", "google-chrome"


@pytest.fixture(scope="module")
def browser():
    found = os.environ.get("ALLSORTS_BROWSER") or next(
        filter(None, map(shutil.which, BROWSERS)), ""
    )
    if not found:
        pytest.skip("no browser: install Chromium, or set ALLSORTS_BROWSER to one")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-gpu"])


@pytest.fixture
def opened(browser, shop, tmp_path):
    """Opens the report. A script error, console message, dialog or request fails the test."""
    page, faults, path = browser.new_page(), [], tmp_path / "report.html"
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    own = path.as_uri(), "data:"
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))

    def open_report(width=1280, **options):
        shop[1].report(path, **options)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield open_report
    assert not page.locator("#planted, img[src=x], u, .card i:not(:empty)").count()
    page.close()
    assert not faults


def hover(page, at):
    x, y, side = page.evaluate(
        "at => { const d = JSON.parse(document.getElementById('map-data').textContent);"
        "return [d.x[at], d.y[at], d.side] }",
        at,
    )
    box = page.locator(".stage canvas").bounding_box()
    position = {
        "x": 10 + x / side * (box["width"] - 22),
        "y": 10 + (1 - y / side) * (box["height"] - 22),
    }
    page.locator(".stage canvas").hover(position=position)
    return page.locator("#tip")


def drawn(page):
    return page.evaluate("document.querySelector('.stage canvas').toDataURL()")


def test_hovering_shows_the_object_and_its_picture_with_markup_as_text(opened, markup):
    page = opened()
    tip = hover(page, 3)
    assert "item-3</script><img" in tip.inner_text()
    assert "Next best is cluster 0" in tip.inner_text()
    assert "data:image/jpeg" in tip.locator(".picture").evaluate(
        "e => getComputedStyle(e).background"
    )
    assert page.locator(".roster a").nth(1).inner_text() == markup


def test_every_colouring_redraws_the_map(opened):
    page = opened()
    names = page.locator("#colouring option").all_text_contents()
    assert {"cluster", "confidence", "sold", "price", "average <u>units"} < set(names)
    by_cluster = drawn(page)
    for at in range(1, len(names)):
        page.select_option("#colouring", index=at)
        assert drawn(page) != by_cluster
        assert page.locator("#legend").inner_text()
    page.select_option("#colouring", label="sold")
    assert page.locator("#legend").inner_text().split() == ["no", "yes"]


def test_the_map_zooms_and_comes_back(opened):
    page = opened()
    whole = drawn(page)
    page.click("#zoom-in")
    assert drawn(page) != whole
    page.click("#zoom-reset")
    assert drawn(page) == whole


def test_without_records_hovering_shows_a_count(opened):
    assert "objects, most in cluster" in hover(opened(records=False), 0).inner_text()


def test_a_phone_needs_no_sideways_scrolling(opened):
    assert opened(width=360).evaluate("document.documentElement.scrollWidth") == 360


def test_a_plot_draws_inside_a_notebooks_frame(opened, shop):
    page = opened()
    page.goto("data:text/html,")
    page.set_content(shop[1].plot("map")._repr_html_())
    page.frame_locator("iframe").locator("#colouring").select_option(label="sold")
    assert "yes" in page.frame_locator("iframe").locator("#legend").inner_text()
