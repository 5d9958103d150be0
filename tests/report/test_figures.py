import io
import re
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import allsorts
from allsorts.core.errors import InputError
from allsorts.core.ticks import round_numbers
from allsorts.report.appearance import PALETTE
from allsorts.report.figures import flow
from allsorts.report.figures.svg import paragraph, text_width, wrapped

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def cohort():
    """Two groups, in which nobody is censored, and each has a career of its own."""
    rng, is_old = np.random.default_rng(0), np.arange(50) < 20
    table = {
        "id": range(50),
        "age": rng.normal(30 + 40 * is_old, 2),
        "months": rng.integers(1, np.where(is_old, 20, 60)),
        "died": ["yes"] * 50,
    }
    careers = {
        "id": np.repeat(np.arange(50), 4),
        "time": np.tile(np.arange(4), 50),
        "state": np.where(is_old[:, None], ["work", *["rest"] * 3], ["work"] * 4).ravel(),
    }
    objects = allsorts.read(table, id="id", career=careers, kinds={"career": "sequence"})
    result = allsorts.cluster(objects, 2, method="kmeans", survival=("months", "died"))
    return table, result.renamed({0: "若い患者", 1: "Пожилые"})


def found(plot, name):
    return list(ElementTree.fromstring(plot.svg).iter(SVG + name))


def texts(plot):
    return ["".join(each.itertext()) for each in found(plot, "text")]


@pytest.mark.parametrize(
    "what", ["map", "profile", "counts", "stability", "influence", "distances", "outcomes", 1]
)
def test_a_chart_stands_alone_and_keeps_markup_as_text(shop, what):
    root = ElementTree.fromstring((plot := shop[1].plot(what)).svg)
    shapes = {"svg", "g", "text", "tspan", "rect", "line", "path", "circle", "image"}
    assert {each.tag.removeprefix(SVG) for each in root.iter()} <= shapes
    assert not re.search(r'var\(--|currentColor|href="(?!data:)|"(nan|inf)', plot.svg)
    if what not in ("counts", "influence"):
        assert any(each.startswith("</script><img") for each in texts(plot))
    assert "confidential" not in plot.svg


@pytest.mark.parametrize("what", ["stability", "influence"])
def test_the_page_holds_the_drawing_that_is_saved(shop, what):
    bars = re.findall(r'<rect [^>]*height="10"[^>]*>', shop[1].plot(what).svg)
    page = shop[1].to_html()
    assert bars
    assert all(bar in page for bar in bars)


def test_bars_are_as_long_as_their_values(shop):
    bars = [bar for bar in found(shop[1].plot("influence"), "rect") if bar.get("height") == "10"]
    shares = list(shop[1].influence.values())
    lengths = np.array([float(bar.get("width")) for bar in bars[1::2]][: len(shares)])
    np.testing.assert_allclose(lengths / lengths.sum(), shares, atol=0.002)


def test_survival_curves_and_numbers_at_risk_are_those_of_the_input(cohort):
    table, result = cohort
    plot, ticks = result.plot("survival"), result.summary()["survival"]["ticks"]
    rules = [each for each in found(plot, "line") if each.get("y1") == each.get("y2") != "0"]
    bottom, top = (float(rules[at].get("y1")) for at in (0, -1))
    left, right = (float(rules[0].get(end)) for end in ("x1", "x2"))
    for cluster in (0, 1):
        months = table["months"][result.labels == cluster]
        at_risk = [str(np.count_nonzero(months >= tick)) for tick in ticks]
        assert " ".join([str(cluster), *at_risk]) in " ".join(texts(plot))
        [line] = [each for each in found(plot, "path") if each.get("stroke") == PALETTE[cluster]]
        x, y = np.array([point.split(",") for point in line.get("d")[1:].split()], float).T
        times, shares = (
            (x - left) / (right - left) * table["months"].max(),
            (bottom - y) / (bottom - top),
        )
        for time in np.arange(0.5, months.max()):
            assert np.interp(time, times, shares) == pytest.approx(
                np.mean(months > time), abs=0.002
            )
    assert {"若い患者", "Пожилые", "months"} < set(texts(plot))


def test_the_profile_has_the_medians_of_the_input(cohort):
    table, result = cohort
    shown = texts(result.plot("profile"))
    cells = shown[shown.index("age") + 2 :][:3]
    groups = table["age"], *(table["age"][result.labels == cluster] for cluster in (0, 1))
    medians = [float(cell.split()[0]) for cell in cells]
    assert medians == pytest.approx([np.median(each) for each in groups], abs=0.06)


def test_flows_are_as_thick_as_their_shares():
    clusters = [{"cluster": 0, "share": 0.75}, {"cluster": 3, "share": 0.25}]
    shares = [[0.5, 0.25, 0], [0, 0.05, 0.2]]
    other = {"title": "3 clusters", "shares": shares, "sizes": [0.5, 0.3, 0.2], "letters": "ABC"}
    ribbons = ElementTree.fromstring(flow(clusters, other).svg()).iter(SVG + "path")
    ends = [re.search(r"([\d.]+)V([\d.]+)", each.get("d")).groups() for each in ribbons]
    thickness = np.diff(np.array(ends, float)).ravel()
    np.testing.assert_allclose(thickness / thickness.sum(), [0.5, 0.25, 0.05, 0.2], atol=0.002)


def test_states_are_drawn_for_every_cluster(cohort):
    plot = cohort[1].plot("states")
    assert {"若い患者", "Пожилые", "work", "rest"} < set(texts(plot))
    assert len(found(plot, "path")) == 3  # the young only work


def test_without_records_no_chart_shows_a_single_object(shop):
    def n_marks(plot):
        return len(found(plot, "path"))

    result = shop[1]
    assert n_marks(result.plot("map")) == len(result.labels) + result.n_clusters  # and the legend
    assert n_marks(result.plot("map", records=False)) == 0
    assert "typical member" in texts(result.plot(0))
    private = result.plot(0, records=False)
    assert not re.search("typical member|item-|verbatim", private.svg + private.html)


def test_the_suffix_chooses_the_format(cohort, tmp_path):
    plot = cohort[1].plot("survival")
    for name in ("km.svg", "km.PNG", "km.pdf"):
        plot.save(tmp_path / name)
    assert (tmp_path / "km.svg").read_text("utf-8") == plot.svg
    assert (tmp_path / "km.pdf").read_bytes().startswith(b"%PDF")
    picture = Image.open(io.BytesIO((tmp_path / "km.PNG").read_bytes())).convert("RGB")
    assert picture.width > 2000
    colours = {"#" + bytes(colour).hex() for _, colour in picture.getcolors(2**20)}
    assert {*PALETTE[:2], "#ffffff"} < colours


def test_what_cannot_be_saved_is_refused_and_nothing_is_written(cohort, tmp_path, monkeypatch):
    plot = cohort[1].plot("stability")
    with pytest.raises(InputError, match=r"'km.jpg'.*\.svg, \.png or \.pdf"):
        plot.save(tmp_path / "km.jpg")
    with pytest.raises(InputError, match="number was given"):
        cohort[1].plot("counts").save(tmp_path / "counts.svg")
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    with pytest.raises(InputError, match="extra 'figures'"):
        plot.save(tmp_path / "km.pdf")
    assert not list(tmp_path.iterdir())


def test_a_chart_never_overwrites_an_input(shop, tmp_path):
    (link := tmp_path / "chart.svg").symlink_to(shop[1].objects.sheets[0].path)
    with pytest.raises(InputError, match="overwrite"):
        shop[1].plot("stability").save(link)


@settings(max_examples=50, deadline=None)
@given(st.text(st.characters(), max_size=200), st.integers(40, 300))
def test_any_text_fits_its_width_and_makes_valid_xml(words, width):
    lines = wrapped(words, width, 12, 3)
    assert len(lines) <= 3
    assert all(text_width(line, 12) <= width + 0.01 for line in lines)
    ElementTree.fromstring(paragraph(words, width).svg().encode())


@settings(max_examples=50, deadline=None)
@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e9))
def test_ticks_are_few_even_and_inside(low, span):
    ticks = round_numbers(low, low + span, 6)
    assert 2 <= len(ticks) <= 6
    assert low - span * 1e-6 <= ticks[0] < ticks[-1] <= low + span * (1 + 1e-6)
    np.testing.assert_allclose(np.diff(ticks), ticks[1] - ticks[0], rtol=1e-4)
