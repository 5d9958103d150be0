"""What can be tested with neither PyTorch nor a download."""

import json

import numpy as np
import pytest

import allsorts
from allsorts.kinds.encoders import files
from allsorts.kinds.encoders.cache import cached_vectors
from allsorts.kinds.encoders.texts import own_prompt, unpadded_batches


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

    def encode(new):
        seen.extend(new)
        return np.array([[len(content), 0.5] for content in new])

    vectors = cached_vectors(encoder, contents, bytes, encode)
    assert [vector.tolist() for vector in vectors] == [[len(c), 0.5] for c in contents]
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


def test_batches_hold_every_text_and_need_no_padding():
    lengths = [3, 700, 700, *np.random.default_rng(0).integers(8, 12, 900).tolist()]
    batches = unpadded_batches(lengths)
    assert {at for batch in batches for at in batch} == set(range(len(lengths)))
    assert all(len({lengths[at] for at in batch}) == 1 for batch in batches)
    assert all(16 <= sum(lengths[at] for at in batch) <= 1024 for batch in batches)
    assert len(batches) < 20


@pytest.mark.parametrize(
    ("name", "settings", "prompt"),
    [
        ("plain", {}, ""),
        ("multilingual-e5-large", {}, "query: "),
        ("finder", {"prompts": {"query": "Find: "}, "default_prompt_name": None}, ""),
        ("finder", {"prompts": {"query": "Q: ", "document": "D: "}}, "D: "),
        ("usual", {"prompts": {"q": "Q: ", "document": "D: "}, "default_prompt_name": "q"}, "Q: "),
        ("tasks", {"prompts": {"Clustering": "C: ", "q": "Q"}, "default_prompt_name": "q"}, "C: "),
    ],
)
def test_an_encoders_own_prompt(tmp_path, name, settings, prompt):
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps(settings))
    encoder = files.Pretrained(name, None, "0" * 64)
    vars(encoder)["folder"] = tmp_path
    assert own_prompt(encoder) == prompt


def encoder_notes(texts):
    notes = allsorts.cluster({"my text": texts}, 2, kinds={"my text": "text"}).notes
    return [note for note in notes if "encoder" in note]


def test_a_note_names_the_option_only_where_short_texts_share_few_words():
    chain = [f"the w{n}x w{n + 1}x" for n in range(20)]  # 19 of 190 pairs meet
    (note,) = encoder_notes(chain)
    assert "about 90% of pairs" in note
    assert "--set 'my text.encoder=true'" in note
    assert not encoder_notes([f"{text} {'ab'[n % 2]}team" for n, text in enumerate(chain)])
    assert not encoder_notes([f"{text} " * 30 for text in chain])
