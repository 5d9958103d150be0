"""What can be tested with neither PyTorch nor a download."""

import numpy as np
import pytest

import allsorts
from allsorts.kinds.encoders import files
from allsorts.kinds.encoders.cache import VectorCache


def test_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    with pytest.raises(allsorts.InputError, match=r'clone.*pip install "\.\[encoders\]"'):
        allsorts.cluster(
            {"t": ["a b", "c d"]}, kinds={"t": "text"}, settings={"t": {"encoder": True}}
        )


@pytest.mark.parametrize(
    ("name", "revision", "fingerprint"),
    [("../up", None, "0" * 64), ("a/b", "../up", "0" * 64), ("a", None, "../up")],
)
def test_a_model_file_cannot_name_a_path(name, revision, fingerprint):
    with pytest.raises(ValueError, match="not valid"):
        files.Pretrained(name, revision, fingerprint)


def encodings(encoder, *contents):
    """Which contents had to be encoded."""
    seen = []
    with VectorCache(encoder, lambda c: seen.append(c) or np.array([len(c), 0.5])) as cache:
        assert [cache.vector(c).tolist() for c in contents] == [[len(c), 0.5] for c in contents]
    return seen


def test_the_cache_goes_by_content_and_encoder_and_holds_no_content(tmp_path, monkeypatch):
    monkeypatch.setenv("ALLSORTS_CACHE", str(tmp_path))
    assert encodings("one", b"secret", b"b", b"secret") == [b"secret", b"b"]
    assert encodings("one", b"b", b"c") == [b"c"]
    assert encodings("two", b"b") == [b"b"]
    assert not any(b"secret" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_damaged_or_unwritable_cache_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setenv("ALLSORTS_CACHE", str(tmp_path))
    encodings("one", b"a")
    (path := next(tmp_path.iterdir())).write_bytes(b"no database" * 99)
    assert encodings("one", b"a") == [b"a"]
    monkeypatch.setenv("ALLSORTS_CACHE", str(path / "under a file"))
    assert encodings("one", b"a") == [b"a"]
