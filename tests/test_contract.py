"""What every registered kind and method must do, alone and together."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from model_fixture import INPUTS, OPTIONS, write_every_kind

import allsorts
from allsorts.core.spec import Spec
from allsorts.kinds import KINDS
from allsorts.methods import METHODS
from allsorts.schema.arguments import as_objects, read_like
from allsorts.schema.declaration import InputSchema, Schema
from allsorts.space import Space, fit_space

COUNT = 36
ROWS, ODD = np.arange(COUNT), np.arange(COUNT) % 2


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_every_kind(tmp_path_factory.mktemp("kinds"), COUNT, INPUTS)


@pytest.fixture(scope="module")
def objects(files):
    # With unused steps between them, the sizes of the two groups are plainly apart.
    sizes = {"order": ["wee", "fair", "good", "big", "huge", "vast"]}
    return allsorts.read(*files, **OPTIONS | {"settings": OPTIONS["settings"] | {"size": sizes}})


@pytest.fixture(scope="module", params=KINDS)
def alone(request, objects):
    """The objects, with weight only on their fields of one kind."""
    weights = {name: float(kind == request.param) for name, kind in objects.kinds.items()}
    return as_objects(objects, None, {"weights": weights})


def values_of(objects, rows):
    return {name: field.values.take(rows) for name, field in objects.fields.items()}


def test_distances_are_symmetric_and_zero_to_self_and_unknown_for_the_absent(alone):
    space, _ = fit_space(alone, ROWS, alone.spec)
    (distances,), present = space.part_distances(space), space.present[:, 0]
    assert np.array_equal(np.isnan(distances), ~np.outer(present, present))
    known = distances[present][:, present]
    assert known.dtype == np.float32
    assert (known >= 0).all()
    assert not known.diagonal().any()
    np.testing.assert_allclose(known, known.T, rtol=1e-5)
    assert np.isfinite(space.coordinates[present]).all()


def test_an_object_is_prepared_and_compared_alike_in_any_batch(alone):
    space, _ = fit_space(alone, ROWS, alone.spec)
    for rows in (ROWS[::-1], ROWS[3:10], ROWS[[7, 7]], *ROWS[:6, None]):
        some = Space.of(space.encoder, values_of(alone, rows))
        assert np.array_equal(some.present, space.present[rows])
        np.testing.assert_array_equal(some.coordinates, space.coordinates[rows])
        np.testing.assert_array_equal(
            *(s.part_distances(space)[0] for s in (some, space.take(rows)))
        )


@pytest.mark.parametrize("kind", KINDS)
def test_a_part_that_no_new_object_has_is_absent(objects, kind):
    space, _ = fit_space(objects, ROWS, Spec())
    table, *sides = objects.schema.inputs
    moved = InputSchema("elsewhere", columns=table.columns)
    bare = read_like(Schema(None, (InputSchema("bare"), moved, *sides)), {"other": [1, 2]})
    gaps = {name: field.values for name, field in bare.fields.items() if field.kind == kind}
    values = values_of(objects, ROWS[:2]) | gaps
    assert (Space.of(space.encoder, values).completeness < space.completeness[:2]).all()


def assert_sound(result, objects, truth):
    known = result.labels >= 0
    assert len(set(zip(result.labels[known], truth[known], strict=True))) == result.n_clusters == 2
    assert result.model.assign(objects).to_frame().equals(result.to_frame())
    for row in (0, 4, 5):
        fields = {
            n: replace(f, values=f.values.take(ROWS[[row]])) for n, f in objects.fields.items()
        }
        placed, _ = result.model.stages.place(replace(objects, fields=fields))
        assert placed.cluster[0] == result.labels[row]
        assert placed.confidence[0] == result.confidence[row]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_the_groups_in_every_kind(alone, method):
    result = allsorts.cluster(alone, 2, method=method)
    has_part = fit_space(alone, ROWS, alone.spec)[0].present[:, 0]
    assert np.array_equal(result.labels >= 0, has_part)
    assert_sound(result, alone, ODD)


@pytest.fixture(scope="module")
def holed(files):
    """Every kind at once, with a quarter of the cells and of the side inputs' objects gone."""
    rng = np.random.default_rng(1)
    table, *sides = (pl.read_csv(path) for path in files)
    ids = table["person"]
    table = table.with_columns(
        cells.set(pl.Series(rng.random(COUNT) < 0.25), None) for cells in table.drop("person")
    )
    table.write_csv(path := files[0].with_name("holed.csv"))
    named = {}
    for side, file in zip(sides, files[1:], strict=True):
        gone = ids.filter(rng.random(COUNT) < 0.25).to_list()
        named[file.stem] = side.filter(~pl.any_horizontal(pl.col(pl.String).is_in(gone)))
        named[file.stem] = named[file.stem].drop(gone, strict=False)
    return allsorts.read(path, **named, **OPTIONS)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_the_groups_in_a_mix_with_parts_missing(holed, method):
    assert set(holed.kinds.values()) == set(KINDS)
    result = allsorts.cluster(holed, 2, method=method)
    assert (result.labels >= 0).all()
    assert result.column("completeness").mean() < 0.85
    assert_sound(result, holed, ODD)
