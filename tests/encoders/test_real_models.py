"""Run by ``make test-encoders``, since these download two models."""

import json
import os
import shutil
import socket
import subprocess
import sys
import zipfile

import numpy as np
import polars as pl
import pytest
from PIL import Image, ImageDraw

import allsorts
from allsorts import InputError
from allsorts.core.values import Pictures, Texts
from allsorts.kinds.encoders import networks
from allsorts.kinds.image.kind import EncodedPicture
from allsorts.kinds.text import EncodedText

pytestmark = pytest.mark.skipif(
    not os.environ.get("ALLSORTS_TEST_ENCODERS"), reason="run make test-encoders"
)

MINI, DINO = "sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"
# No two share a word.
TEXTS = [
    "a kitten purrs",
    "cats meow",
    "the feline sleeps",
    "shares tumbled",
    "stock market crash",
    "investors sold equities",
]
LABELS = [0, 0, 0, 1, 1, 1]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ALLSORTS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(EncodedText.of(MINI).encoder.folder, tmp_path / "private" / "mini")


def cluster(encoder):
    options = {"kinds": {"t": "text"}, "settings": {"t": {"encoder": encoder}}}
    return allsorts.cluster({"t": TEXTS}, 2, method="kmeans", **options)


def shapes():
    pictures = np.full(6, None)
    for row, label in enumerate(LABELS):
        pictures[row] = Image.new("RGB", (224, 224), "white")
        draw, corner = ImageDraw.Draw(pictures[row]), 20 + 35 * (row % 3)
        shape = draw.rectangle if label else draw.ellipse
        shape([corner, corner, corner + 100, corner + 100], "navy")
    return pictures


def test_texts_go_by_meaning_and_pictures_by_what_they_show():
    assert cluster(MINI).labels.tolist() == cluster(True).labels.tolist() == LABELS
    pictures = {"p": [*shapes(), None]}
    result = allsorts.cluster(pictures, 2, method="kmeans", settings={"p": {"encoder": DINO}})
    assert result.labels.tolist() == [*LABELS, -1]


def test_text_vectors_are_those_of_the_model_cards_recipe():
    from transformers import AutoModel, AutoTokenizer

    kind, texts = EncodedText.of(MINI), [*TEXTS, "long " * 999]
    tokenizer, model = (a.from_pretrained(kind.encoder.folder) for a in (AutoTokenizer, AutoModel))
    inputs = tokenizer(texts, padding=True, truncation=True, max_length=256, return_tensors="pt")
    sums = (model(**inputs)[0] * inputs["attention_mask"][..., None]).sum(1).detach().numpy()
    expected = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    np.testing.assert_allclose(kind.prepare(Texts(pl.Series(texts))).values, expected, atol=1e-5)


def test_a_pictures_vector_is_the_models_pooled_output():
    import torch
    from transformers import AutoModel

    kind, pictures = EncodedPicture.of(DINO), shapes()[:1]
    pixels = (np.asarray(pictures[0]) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    inputs = torch.tensor(pixels.transpose(2, 0, 1)[None], dtype=torch.float32)
    pooled = AutoModel.from_pretrained(kind.encoder.folder)(inputs).pooler_output.detach().numpy()
    found = kind.prepare(Pictures(pictures)).values
    np.testing.assert_allclose(found, pooled / np.linalg.norm(pooled), atol=1e-4)


def test_a_vector_is_the_same_in_any_batch_and_from_the_cache(cache, monkeypatch):
    kind, texts = EncodedText.of(MINI), Texts(pl.Series([*TEXTS, "long " * 99]))
    together = kind.prepare(texts).values
    shutil.rmtree(cache)
    alone = [kind.prepare(texts.take(np.array([row]))).values[0] for row in range(7)]
    monkeypatch.setattr(networks.TextNetwork, "encode", None)
    np.testing.assert_array_equal(alone, together)
    np.testing.assert_array_equal(kind.prepare(texts).values, together)


def test_a_saved_model_names_its_encoder_and_never_fetches_it(tmp_path, cache, monkeypatch):
    import huggingface_hub.constants

    cluster(MINI).save(tmp_path / "model")
    shutil.rmtree(cache)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it went to the network"))
    model = allsorts.load(tmp_path / "model")
    assert model.stages.encoder.fields["t"].encoder.name == MINI
    assert model.assign({"t": ["my tabby", "bond prices"]}).labels.tolist() == [0, 1]
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "none"))
    model = allsorts.load(tmp_path / "model")
    with pytest.raises(InputError, match=f"hf download {MINI} --revision"):
        model.assign({"t": ["my tabby"]})


def test_a_folder_is_found_again_without_its_path_and_only_unchanged(copy, cache, monkeypatch):
    cluster(copy).save(path := copy.parent / "model")
    with zipfile.ZipFile(path) as file:
        assert b"private" not in file.read("model.json")
    assert allsorts.load(path).assign({"t": TEXTS}).labels.tolist() == LABELS
    shutil.rmtree(cache)
    monkeypatch.chdir(copy.parent)
    assert allsorts.load(path).assign({"t": TEXTS}).labels.tolist() == LABELS
    (copy / "vocab.txt").write_text("other")
    with pytest.raises(InputError, match="unchanged copy"):
        allsorts.load(path).assign({"t": TEXTS})


def test_a_models_own_code_is_not_run(copy):
    (copy / "own.py").write_text(f"open({str(copy / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}
    (copy / "config.json").write_text(json.dumps(own))
    with pytest.raises(InputError, match="without code of its own"):
        cluster(copy)
    (copy / "modules.json").write_text('[{"type": "own.Module"}]')
    with pytest.raises(InputError, match="not supported"):
        cluster(copy)
    assert not (copy / "ran").exists()


def test_pickled_weights_the_wrong_sort_of_model_and_absent_folders_are_refused(copy):
    (copy / "model.safetensors").rename(copy / "pytorch_model.bin")
    for encoder, message in [
        (copy, "safetensors"),
        (DINO, "for text"),
        (copy / "no", "not a folder"),
    ]:
        with pytest.raises(InputError, match=message):
            cluster(encoder)


def test_from_the_command_line(tmp_path):
    pl.DataFrame({"notes": TEXTS}).write_csv(tmp_path / "t.csv")
    arguments = ["cluster", "t.csv", "-k", "2", "-o", "out", "--set", "notes.encoder=true"]
    subprocess.run([sys.executable, "-m", "allsorts", *arguments], cwd=tmp_path, check=True)
    assert pl.read_csv(tmp_path / "out" / "clusters.csv")["cluster"].to_list() == LABELS
    assert allsorts.load(tmp_path / "out" / "model.allsorts").field_kinds["notes"].width == 384
