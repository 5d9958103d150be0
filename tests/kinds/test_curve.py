import numpy as np
import pytest

from allsorts.core.errors import InputError
from allsorts.core.values import Wide
from allsorts.kinds.curve.kind import Curve

T = np.linspace(0, 1, 100)


def wide(curves, grid=T):
    return Wide(np.array(curves, float), tuple(map(str, grid)), grid)


def distances(curves, grid=T, **settings):
    kind = Curve.fit(wide(curves, grid), **settings)
    batch = kind.prepare(wide(curves, grid))
    return kind.distances(batch, batch)


@pytest.mark.parametrize("quadrature", ["exact", "gauss6"])
def test_the_worked_second_derivatives(quadrature):
    found = distances([T**2, 3 * T**2 + 5 * T + 2, T**3], derivative=2, quadrature=quadrature)
    assert found[np.triu_indices(3, 1)] == pytest.approx([4, 2, 3.4641], abs=1e-4)


def test_six_nodes_miss_a_narrow_peak():
    curves = [0 * T, np.exp(-(((T - 0.5) / 0.025) ** 2) / 2)]
    assert distances(curves, derivative=0)[0, 1] == pytest.approx(0.2105, abs=0.01)
    assert distances(curves, derivative=0, quadrature="gauss6")[0, 1] < 0.02


def test_slopes_ignore_offsets():
    assert distances([T, T + 7, 3 * T], derivative=1)[0] == pytest.approx([0, 0, 2], abs=1e-5)


def test_levels_are_integrated_over_an_uneven_grid_in_any_unit():
    found = distances([0 * T, T**2], grid=400 + 300 * T**2, measure="level")
    assert found[0, 1] == pytest.approx(3**-0.5, abs=1e-3)


@pytest.mark.parametrize(("order", "norm"), [(0, 0.5**0.5), (1, 4 * np.pi * 0.5**0.5)])
def test_fourier_derivatives_of_a_sine(order, norm):
    found = distances([0 * T, np.sin(4 * np.pi * T)], measure="fourier", derivative=order)
    assert found[0, 1] == pytest.approx(norm, rel=1e-4)


def test_principal_directions_are_not_centred():
    curves = 3 + np.random.default_rng(0).normal(size=(12, 100))
    scores = curves @ np.linalg.svd(curves)[2][:3].T
    expected = np.linalg.norm(scores[:, None] - scores, axis=2)
    assert distances(curves, measure="pca", components=3) == pytest.approx(expected, abs=1e-4)


def test_the_shift_equals_a_slow_twin():
    first, second = np.random.default_rng(0).normal(size=(2, 100)).cumsum(axis=1)
    expected = min(
        np.sqrt(np.trapezoid((early[: 100 - lag] - late[lag:]) ** 2) / (99 - 2 * lag))
        for lag in range(20)
        for early, late in [(first, second), (second, first)]
    )
    found = distances([first, second], measure="shift")
    assert found == pytest.approx(np.array([[0, expected], [expected, 0]]))


def test_gaps_are_interpolated_and_an_empty_curve_is_absent():
    values = wide([T, np.where(abs(T - 0.5) < 0.1, np.nan, T), T * np.nan])
    kind = Curve.fit(values)
    batch = kind.prepare(values)
    assert batch.present.tolist() == [True, True, False]
    assert kind.distances(batch, batch)[0, 1] == pytest.approx(0, abs=1e-6)


def test_auto_looks_past_a_baseline_only_on_smooth_curves():
    rng = np.random.default_rng(0)
    smooth = rng.normal(size=(40, 1)) + 0.1 * np.outer(rng.normal(size=40), np.sin(9 * T))
    own, *others = Curve.fit(wide(smooth)).semimetrics()
    assert (own.measure, own.order, own.is_chosen) == ("derivative", 2, True)
    assert [other.order for other in others] == [0, 1]
    assert (
        Curve.fit(wide(smooth + rng.normal(size=smooth.shape) / 10)).semimetric.measure == "level"
    )
    assert not Curve.fit(wide(smooth), derivative=1).semimetric.is_chosen


def test_a_short_grid_has_no_derivatives_to_offer():
    assert len(Curve.fit(wide(np.eye(4), T[:4])).semimetrics()) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"derivative": 2, "knots": 48}, "at least 102 points"),
        ({"measure": "fourier", "terms": 4}, "must be odd"),
        ({"knots": 5, "measure": "pca"}, "'knots' does not apply"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Curve.fit(wide([T, T**2]), **settings)
