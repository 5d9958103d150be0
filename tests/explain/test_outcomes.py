import json

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import allsorts
from allsorts.explain.significance import difference_of_means, difference_of_shares

SIZES = 80, 62, 58
GROUP = np.repeat([0, 1, 2], SIZES)


def clustered(**columns):
    options = {key: columns.pop(key) for key in ("case_weight", "kinds") if key in columns}
    outcomes = [name for name in columns if name != options.get("case_weight")]
    table = {"x": 30 * GROUP + np.random.default_rng(0).normal(size=len(GROUP)), **columns}
    result = allsorts.cluster(table, 3, method="kmeans", outcomes=outcomes, **options)
    order = [result.labels[np.argmax(n == GROUP)] for n in range(3)]
    return result, order


@pytest.fixture(scope="module")
def shop():
    rng = np.random.default_rng(1)
    columns = {
        "sex": rng.choice(["F", "M"], len(GROUP)),
        "age": rng.normal(50 + GROUP, 10),
        "stars": np.minimum(rng.integers(1, 5, len(GROUP)) + (GROUP == 2), 5),
        "spend": rng.gamma(4, 10 + 8 * GROUP),
        "churned": np.where(
            rng.random(len(GROUP)) < np.array([0.05, 0.9, 0.5])[GROUP], "yes", "no"
        ),
    }
    result, _ = clustered(**columns)
    return result, result.summary(), columns


def test_the_outcome_that_differs_most_comes_first_and_the_rest_are_counted(shop):
    result, summary, _ = shop
    assert list(summary["outcomes"])[:2] == ["churned", "spend"]
    assert "3 more outcomes differ less" in result.describe()
    assert "3 more outcomes differ less" in result.to_html()


def test_shares_have_scipys_interval_and_test(shop):
    _, summary, columns = shop
    is_yes = columns["churned"] == "yes"
    table = [np.bincount(is_yes[n == GROUP]) for n in range(3)]
    overall, own = summary["outcomes"]["churned"], summary["clusters"][1]["outcomes"]["churned"]
    assert overall["p"] == pytest.approx(stats.chi2_contingency(table).pvalue, rel=1e-6, abs=0)
    assert (overall["known"], overall["shares"]["yes"]) == (200, pytest.approx(is_yes.mean()))
    wilson = stats.binomtest(table[1][1], 62).proportion_ci(method="wilson")
    assert own["intervals"]["yes"] == pytest.approx(wilson)


def test_means_have_students_interval_and_only_an_amount_has_a_total(shop):
    result, summary, columns = shop
    own, spend = summary["clusters"][2]["outcomes"], columns["spend"]
    interval = stats.ttest_1samp(spend[GROUP == 2], 0).confidence_interval()
    assert own["spend"]["interval"] == pytest.approx(interval)
    assert own["spend"]["share_of_total"] == pytest.approx(spend[GROUP == 2].sum() / spend.sum())
    assert "share_of_total" not in own["age"]
    assert f"{own['spend']['share_of_total']:.0%} of total" in result.describe()


def test_a_few_whole_numbers_are_shares_unless_called_a_number(shop):
    _, summary, columns = shop
    stars = columns["stars"]
    assert summary["outcomes"]["stars"]["shares"]["4"] == pytest.approx(np.mean(stars == 4))
    told, _ = clustered(stars=stars, kinds={"stars": "number"})
    assert told.summary()["outcomes"]["stars"]["mean"] == pytest.approx(stars.mean())


def test_welchs_test_of_two_is_his_t_test_and_holds_its_level_for_more():
    rng = np.random.default_rng(0)

    def tested(samples):
        return difference_of_means(*np.array([(s.mean(), s.var(), len(s)) for s in samples]).T).p

    two = rng.normal(0, 1, 40), rng.normal(1, 4, 12)
    assert tested(two) == pytest.approx(stats.ttest_ind(*two, equal_var=False).pvalue)
    shapes = (1, 60), (2, 30), (6, 10)
    found = [tested([rng.normal(0, *shape) for shape in shapes]) for _ in range(600)]
    assert 0.025 < np.mean(np.array(found) < 0.05) < 0.08


def test_one_rare_label_in_a_tiny_cluster_is_no_overwhelming_evidence():
    found = difference_of_shares(np.array([[97.0, 2], [0, 1]]))
    assert (found.test, found.p) == ("Fisher's exact", pytest.approx(0.03))
    found = difference_of_shares(np.array([[50.0, 0], [49, 0], [0, 1]]))
    assert (found.test, found.p) == ("permutation", pytest.approx(0.01, abs=0.007))


def test_weights_give_the_figures_of_repeated_rows_and_the_doubt_of_the_effective_size():
    rng = np.random.default_rng(2)
    w, cost, won = rng.integers(1, 9, 200), rng.gamma(2, 9, 200), rng.random(200) < 0.4
    result, order = clustered(cost=cost, won=won, w=w, case_weight="w")
    own, rows = result.summary()["clusters"][order[1]]["outcomes"], GROUP == 1
    repeated, size = np.repeat(cost[rows], w[rows]), w[rows].sum() ** 2 / (w[rows] ** 2).sum()
    assert own["cost"]["mean"] == pytest.approx(repeated.mean())
    assert own["cost"]["median"] == np.median(repeated)
    assert own["won"]["shares"]["yes"] == pytest.approx(np.average(won[rows], weights=w[rows]))
    reach = stats.t.ppf(0.975, size - 1) * repeated.std() / np.sqrt(size - 1)
    assert np.ptp(own["cost"]["interval"]) == pytest.approx(2 * reach)


def test_without_records_no_overall_figure_or_test_tells_one_exception_from_three():
    found = []
    for n_odd in (1, 3):
        marks = np.r_[np.arange(80) < n_odd, np.arange(120) % 2].astype(int)
        result, _ = clustered(label=marks, value=marks, kinds={"value": "number"})
        summary = result.summary(records=False)
        found.append(
            json.dumps([summary["outcomes"], [c["outcomes"] for c in summary["clusters"]]])
        )
    assert found[0] == found[1]


def test_subfolders_can_be_the_outcome(tmp_path):
    rng = np.random.default_rng(0)
    for name, shade in ("dark", 0), ("light", 200):
        (folder := tmp_path / "photos" / name).mkdir(parents=True)
        for at in range(6):
            pixels = rng.integers(shade, shade + 50, (8, 8, 3), np.uint8)
            Image.fromarray(pixels).save(folder / f"{name}{at}.png")
    result = allsorts.cluster(tmp_path / "photos", 2, outcomes="subfolder")
    shares = [each["outcomes"]["subfolder"]["shares"] for each in result.summary()["clusters"]]
    assert sorted(shares, key=str) == [{"dark": 1}, {"light": 1}]
    assert list(result.objects.kinds) == ["photos"]
    assert (result.assign(tmp_path / "photos").labels == result.labels).all()
