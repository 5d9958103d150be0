import io
import json
import pickle
import zipfile
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_fixture import FROZEN, INPUTS, OPTIONS, write_every_kind
from msgspec import structs
from scipy import sparse

import allsorts
from allsorts import InputError
from allsorts.kinds import KINDS
from allsorts.kinds.encoders.files import Pretrained
from allsorts.kinds.image.kind import EncodedPicture
from allsorts.kinds.number import Number
from allsorts.kinds.text import EncodedText
from allsorts.methods import METHODS
from allsorts.model.storage import archive, arrays
from allsorts.model.storage.codec import _frozen, as_tree, from_tree
from allsorts.model.storage.record import ModelRecord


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


def with_index(saved, change, member="model.json"):
    members = members_of(saved)
    index = json.loads(members[member])
    change(index)
    return members | {member: json.dumps(index).encode()}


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


def test_shared_parts_are_stored_once_and_saving_again_changes_nothing(saved, tmp_path):
    (tmp_path / "model").write_bytes(saved)
    model = allsorts.load(tmp_path / "model")
    assert model.stages.assigner.medoids.parts[0] is model.stages.encoder.parts[0]
    assert model.to_bytes() == saved
    assert b"allsorts." not in members_of(saved)["stages.json"]


LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
LEAVES |= st.floats(width=32).map(np.float32) | st.lists(st.floats()).map(np.array)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner).map(tuple) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(VALUES)
def test_any_plain_value_of_a_users_kind_comes_back_with_its_type(value):
    assert repr(_frozen(arrays.loaded(*arrays.dumped(as_tree(value, False))))) == repr(value)


def test_sparse_and_column_major_arrays_come_back():
    matrix = sparse.random_array((5, 7), density=0.3, format="csr", rng=0)
    dense = np.asfortranarray(matrix.toarray())
    again = arrays.loaded(*arrays.dumped({"$array": [matrix, dense]}))["$array"]
    assert (again[0] != matrix).nnz == 0
    assert np.isfortran(again[1])
    assert np.array_equal(again[1], dense)


@pytest.mark.parametrize("cls", [EncodedText, EncodedPicture])
def test_a_kind_with_a_pretrained_encoder_is_stored_by_the_encoders_name(cls):
    stages = allsorts.cluster(
        {"t": ["a cat", "a cat", "a dog"]}, 2, kinds={"t": "text"}
    ).model.stages
    kind = cls(Pretrained("some/model", "abc", "0" * 64), 8)
    encoder = structs.replace(
        stages.encoder, parts=(structs.replace(stages.encoder.parts[0], kind=kind),)
    )
    record = ModelRecord(**vars(stages) | {"encoder": encoder}, names=())
    assert from_tree(arrays.loaded(*arrays.dumped(as_tree(record)))).encoder.fields == {"t": kind}


def test_a_users_kind_is_stored_only_while_it_is_registered(tmp_path, monkeypatch):
    @dataclass(frozen=True)
    class Amount(Number):
        pass

    with monkeypatch.context() as patch:
        patch.setitem(KINDS, "amount", Amount)
        result = allsorts.cluster({"x": [1, 2, 8, 9]}, 2, method="kmedoids", kinds={"x": "amount"})
        result.save(tmp_path / "model")
        assert allsorts.load(tmp_path / "model").assign({"x": [9]}).labels == result.labels[3]
    with pytest.raises(InputError, match=r"'amount'.*register"):
        allsorts.load(tmp_path / "model")
    other = allsorts.cluster({"x": [1, 2, 8, 9]}, 2)
    with pytest.raises(InputError, match="cannot hold a function"):
        archive.packed(replace(other.model.stages, assigner=lambda: 0), ())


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
    edited = with_index(saved, lambda index: index.pop("written_by"))
    with pytest.raises(InputError, match="checksum"):
        allsorts.load(rewritten(path, edited, sealed=False))
    with pytest.raises(InputError, match=r"version 99.*Upgrade"):
        allsorts.load(rewritten(path, with_index(saved, lambda index: index.update(version=99))))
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
    renamed = with_index(
        saved,
        lambda tree: tree["encoder"]["parts"][0]["kind"].update(kind="os.system"),
        "stages.json",
    )
    with pytest.raises(InputError, match="this installation lacks"):
        allsorts.load(rewritten(tmp_path / "model", renamed))
    pointers = with_index(
        saved, lambda tree: tree.update(numbers={"$array": ["O", "C", 0, 1]}), "stages.json"
    )
    with pytest.raises(InputError, match="damaged"):
        allsorts.load(rewritten(tmp_path / "model", pointers))
    np.save(pickled := io.BytesIO(), np.array([{}], dtype=object))
    old = members_of((FROZEN / "version-1/auto.allsorts").read_bytes())
    with pytest.raises(InputError, match="damaged"):
        allsorts.load(rewritten(tmp_path / "model", old | {"arrays/0.npy": pickled.getvalue()}))


@pytest.mark.parametrize(
    "change",
    [
        lambda tree: tree.update(assigner=None),
        lambda tree: tree.update(numbers="x"),
        lambda tree: tree.update(surplus=1),
        lambda tree: tree["schema"].update(inputs=[]),
        lambda tree: tree["encoder"]["parts"][0].update(scaling=1),
    ],
)
def test_a_file_that_breaks_the_schema_is_refused_when_it_is_loaded(saved, tmp_path, change):
    with pytest.raises(InputError, match="damaged"):
        allsorts.load(rewritten(tmp_path / "model", with_index(saved, change, "stages.json")))


def test_a_bug_in_placing_is_not_blamed_on_the_file(objects, saved, tmp_path, monkeypatch):
    (tmp_path / "model").write_bytes(saved)
    monkeypatch.setattr("allsorts.methods.kmedoids.by_closeness", None)
    with pytest.raises(TypeError):
        allsorts.load(tmp_path / "model").assign(objects)
