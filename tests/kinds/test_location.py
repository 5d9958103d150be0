import numpy as np
import polars as pl
import pytest
from sklearn.metrics.pairwise import haversine_distances

import allsorts
from allsorts import InputError
from allsorts.schema.spec_file import spec_text

TOWNS = pl.DataFrame(
    {
        "id": list("abcd"),
        "lat": [51.507, 51.752, -33.869, -34.425],
        "lon": [-0.128, -1.258, 151.209, 150.893],
    }
)
DEGREES = TOWNS.drop("id").to_numpy()


@pytest.mark.parametrize(("centre", "spread"), [((0, 0), 80), ((48.85, 2.35), 1e-3), ((9, 180), 1)])
def test_distances_are_great_circles_in_kilometres(own, centre, spread):
    degrees = centre + np.random.default_rng(0).uniform(-spread, spread, (30, 2)) * [1, 2]
    degrees[:, 1] = (degrees[:, 1] + 180) % 360 - 180
    found = own({"lat": degrees[:, 0], "lon": degrees[:, 1]})
    np.testing.assert_allclose(found, 6371.0088 * haversine_distances(np.radians(degrees)), 1e-4)


@pytest.mark.parametrize(
    ("columns", "options", "name"),
    [
        ({"Longitude": DEGREES[:, 1], "Latitude": DEGREES[:, 0]}, {}, "location"),
        ({"homeLat": DEGREES[:, 0], "home_lng": DEGREES[:, 1]}, {}, "home location"),
        ({"lat": DEGREES[:, 0], "long": DEGREES[:, 1]}, {"kinds": {"lat": "location"}}, "location"),
        ({"at": [f"{n}, {e}" for n, e in DEGREES]}, {}, "at"),
        ({"lon_lat": [f"({e} {n})" for n, e in DEGREES]}, {}, "lon_lat"),
        ({"at": DEGREES.tolist()}, {"kinds": {"at": "location"}}, "at"),
        (
            {
                "at": [
                    f"{abs(n)}°{'NS'[int(n < 0)]} {abs(e)}°{'EW'[int(e < 0)]}" for n, e in DEGREES
                ]
            },
            {},
            "at",
        ),
        (
            {"y": DEGREES[:, 0], "x": DEGREES[:, 1]},
            {"settings": {"site": {"latitude": "y", "longitude": "x"}}},
            "site",
        ),
    ],
)
def test_places_are_read_however_they_are_given(columns, options, name):
    objects = allsorts.read(columns, **options)
    assert objects.kinds == {name: "location"}
    np.testing.assert_array_equal(objects.fields[name].values.values, DEGREES)
    result = allsorts.cluster(objects, 2, weights={name: 2})
    last = {header: cells[3:] for header, cells in columns.items()}
    assert result.model.assign(last).labels == result.labels[3]


def test_other_pairs_of_numbers_are_not_places():
    assert set(allsorts.read(TOWNS, kinds={"lat": "number"}).kinds.values()) == {"number"}
    assert set(allsorts.read({"lat": [120, 340], "long": [2, 5]}).kinds.values()) == {"number"}
    assert "location" not in allsorts.read({"at": ["1,5", "2,25", "3,5"]}).kinds.values()
    track = TOWNS.with_columns(id=pl.Series(list("aabb")), time=pl.Series([0, 1, 0, 1]))
    assert allsorts.read(track).kinds == {"series": "series"}


def test_ignoring_either_column_ignores_the_place():
    objects = allsorts.read(TOWNS.with_columns(x=pl.Series([1, 8, 2, 9])))
    assert "location" not in allsorts.cluster(objects, 2, ignore="lat").model.stages.encoder.fields


def test_half_a_place_or_one_off_the_globe_is_a_gap_with_a_note():
    columns = {"lat": [*range(20), None, 99], "lon": [*range(20), 3, 3]}
    objects = allsorts.read(columns)
    assert objects.fields["location"].values.present.sum() == 20
    assert "2 entries" in objects.notes[0]


def test_a_side_file_of_places_may_be_left_out_later_but_not_half_of_it():
    table = {"id": list("abcd"), "x": [1, 2, 8, 9]}
    model = allsorts.cluster(allsorts.read(table, homes=TOWNS), 2).model
    assert model.assign(table, TOWNS).column("completeness").tolist() == [1] * 4
    assert model.assign(table).column("completeness").tolist() == [0.5] * 4
    with pytest.raises(InputError, match=r"lacks 1 column.*'lon'"):
        model.assign(table, TOWNS.drop("lon"))


def test_a_written_spec_file_reads_the_same_places(tmp_path):
    (tmp_path / "spec.toml").write_text(spec_text(allsorts.read(TOWNS)))
    assert allsorts.read(TOWNS, spec=tmp_path / "spec.toml").kinds == {"location": "location"}


def test_a_declared_code_among_places_is_a_gap_and_no_stray():
    table = {"location": ["51.507, -0.128", "48.857, 2.352", "52.520, 13.405", "-9"]}
    objects = allsorts.read(table, kinds={"location": "location"}, missing=[-9])
    assert objects.fields["location"].values.present.tolist() == [True, True, True, False]
    assert not any("other than" in note for note in objects.notes)
