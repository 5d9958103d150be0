import io
import json
import pickle
import zipfile
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_fixture import FROZEN, INPUTS, LARGE, OPTIONS, write_every_kind
from scipy import sparse

import allsorts
from allsorts import InputError
from allsorts.kinds import KINDS, Batch
from allsorts.kinds.number import Number
from allsorts.methods import METHODS
from allsorts.model.storage import archive, classes
from allsorts.model.storage.codec import Encoder, decoded


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    files = write_every_kind(tmp_path_factory.mktemp("secret_folder"), wanted=INPUTS)
    return allsorts.read(*files, **OPTIONS)


@pytest.fixture(scope="module")
def saved(objects):
    return allsorts.cluster(objects, 2, method="kmedoids").model.to_bytes()


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        return {name: file.read(name) for name in file.namelist()}


def rewritten(path, members, sealed=True):
    if sealed:
        members = members | {"checksum.txt": archive.checksum(members)}
    with zipfile.ZipFile(path, "w") as file:
        for name, data in members.items():
            file.writestr(name, data)
    return path


def with_index(saved, change):
    members = members_of(saved)
    index = json.loads(members["model.json"])
    change(index)
    return members | {"model.json": json.dumps(index).encode()}


def test_the_test_objects_have_every_kind(objects):
    assert set(objects.kinds.values()) == set(KINDS)


@pytest.mark.parametrize("method", METHODS)
def test_a_loaded_model_gives_the_fits_own_answers_and_holds_no_secrets(objects, method, tmp_path):
    result = allsorts.cluster(objects, 2, method=method)
    result.save(tmp_path / "model")
    model = allsorts.load(tmp_path / "model")
    assert model.assign(objects).to_frame().equals(result.to_frame())
    contents = b"".join(members_of(model.to_bytes()).values())
    for private in (
        b"secret",
        b"people",
        b".csv",
        b".png",
        objects.sheets[0].frame["remarks"][0].encode(),
    ):
        assert private not in contents


def test_frozen_models_of_every_version_still_give_their_answers():
    folders = sorted(FROZEN.glob("version-*"))
    assert folders
    for folder in folders:
        for method, answers in json.loads((folder / "answers.json").read_text()).items():
            model = allsorts.load(folder / f"{method}.allsorts")
            assigned = model.assign(*(folder / name for name in INPUTS))
            assert assigned.labels.tolist() == answers["labels"]
            np.testing.assert_allclose(assigned.confidence, answers["confidence"], atol=0.01)
            assert model.names[0] == "first"


@pytest.mark.parametrize("folder", sorted(FROZEN.glob("version-*")), ids=lambda path: path.name)
def test_frozen_models_of_wide_tables_and_long_series_still_give_their_answers(folder):
    model = allsorts.load(folder / "large/auto.allsorts")
    assert model.placer.condenser.components is not None
    assigned = model.assign(*(folder / "large" / name for name in LARGE))
    answers = pl.read_csv(folder / "large/answers.csv")
    assert assigned.labels.tolist() == answers["cluster"].to_list()
    np.testing.assert_allclose(assigned.confidence, answers["confidence"], atol=0.01)


def test_shared_parts_are_stored_once_and_saving_again_changes_nothing(saved, tmp_path):
    (tmp_path / "model").write_bytes(saved)
    model = allsorts.load(tmp_path / "model")
    assert model.placer.medoids.parts[0] is model.screen.references.parts[0]
    assert model.to_bytes() == saved
    assert b"allsorts." not in members_of(saved)["model.json"]


LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
LEAVES |= st.floats(width=32).map(np.float32) | st.lists(st.floats()).map(np.array)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner).map(tuple) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(VALUES)
def test_any_plain_value_comes_back_with_its_type(value):
    encoder = Encoder()
    encoder.encode(Batch(value, None))
    records = json.loads(json.dumps(encoder.records, allow_nan=False))
    assert repr(decoded(records, encoder.arrays).values) == repr(value)


def test_sparse_arrays_come_back(tmp_path):
    matrix = sparse.random_array((5, 7), density=0.3, format="csr", rng=0)
    (tmp_path / "file").write_bytes(archive.packed(Batch(matrix, None)))
    assert (archive.unpacked(tmp_path / "file", Batch).values != matrix).nnz == 0


def test_no_two_of_our_classes_could_be_taken_for_each_other():
    shapes = Counter((c.__name__, *sorted(classes.stored_fields(c))) for c in classes.our_classes())
    assert max(shapes.values()) == 1


def test_a_users_kind_is_stored_only_while_it_is_registered(tmp_path, monkeypatch):
    @dataclass(frozen=True)
    class Amount(Number):
        pass

    with monkeypatch.context() as patch:
        patch.setitem(KINDS, "amount", Amount)
        result = allsorts.cluster({"x": [1, 2, 8, 9]}, 2, method="kmedoids", kinds={"x": "amount"})
        result.save(tmp_path / "model")
        assert allsorts.load(tmp_path / "model").assign({"x": [9]}).labels == result.labels[3]
    with pytest.raises(InputError, match=r"kind:amount.*register"):
        allsorts.load(tmp_path / "model")
    with pytest.raises(InputError, match="cannot hold a function"):
        replace(result.model, placer=lambda: 0).to_bytes()


def test_truncated_and_corrupted_files_are_refused_or_unharmed(saved, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "model"
    for cut in rng.integers(0, len(saved), 20):
        path.write_bytes(saved[:cut])
        with pytest.raises(InputError, match=r"damaged|not an allsorts model"):
            allsorts.load(path)
    for place in rng.integers(0, len(saved), 40):
        path.write_bytes(saved[:place] + bytes([saved[place] ^ 0x55]) + saved[place + 1 :])
        try:
            model = allsorts.load(path)
        except InputError:
            continue
        assert model.to_bytes() == saved  # the byte was a time stamp, or the like


def test_edited_newer_foreign_and_oversized_files_are_refused(saved, tmp_path, monkeypatch):
    path = tmp_path / "model"
    edited = with_index(saved, lambda index: index["records"].pop(0))
    with pytest.raises(InputError, match="checksum"):
        allsorts.load(rewritten(path, edited, sealed=False))
    with pytest.raises(InputError, match=r"version 2.*Upgrade"):
        allsorts.load(rewritten(path, with_index(saved, lambda index: index.update(version=2))))
    for members in ({"sheet.xml": b""}, {"model.json": b"[]"}):
        with pytest.raises(InputError, match="not an allsorts model"):
            allsorts.load(rewritten(path, members))
    path.write_bytes(pickle.dumps([1]))
    with pytest.raises(InputError, match="not an allsorts model"):
        allsorts.load(path)
    with pytest.raises(InputError, match="Cannot read"):
        allsorts.load(tmp_path / "absent")
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    path.write_bytes(saved)
    with pytest.raises(InputError, match="the limit is"):
        allsorts.load(path)


def test_a_file_can_name_no_other_class_and_hold_no_pickle(saved, tmp_path):
    renamed = with_index(saved, lambda index: index["records"][0].update(type="fractions.Fraction"))
    with pytest.raises(InputError, match="this installation lacks"):
        allsorts.load(rewritten(tmp_path / "model", renamed))
    np.save(pickled := io.BytesIO(), np.array([{}], dtype=object))
    with pytest.raises(InputError, match="damaged"):
        allsorts.load(
            rewritten(tmp_path / "model", members_of(saved) | {"arrays/0.npy": pickled.getvalue()})
        )


@pytest.mark.parametrize(
    ("record", "field", "value"),
    [
        ("Model", "placer", None),
        ("Model", "numbers", "x"),
        ("Recipe", "sources", []),
        ("Part", "scaling", 1),
    ],
)
def test_pieces_that_do_not_fit_together_are_blamed_on_the_file(
    objects, saved, tmp_path, record, field, value
):
    def change(index):
        next(r for r in index["records"] if r["type"] == record)["fields"][field] = value

    with pytest.raises(InputError, match="damaged"):
        allsorts.load(rewritten(tmp_path / "model", with_index(saved, change))).assign(objects)
