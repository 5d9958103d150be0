"""Run by ``make test-encoders``, since these download two models."""

import json
import os
import shutil
import socket
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image, ImageDraw

import allsorts
from allsorts import InputError
from allsorts.core.values import Pictures, Texts
from allsorts.kinds.encoders.hub import download
from allsorts.kinds.encoders.texts import TextNetwork
from allsorts.kinds.image.kind import EncodedPicture
from allsorts.kinds.image.ranges import PixelRanges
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
    return shutil.copytree(text_kind(MINI).encoder.folder, tmp_path / "private" / "mini")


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


def text_kind(encoder, prompt=None):
    return EncodedText.of(str(encoder), prompt, Texts(pl.Series(TEXTS)))


def vectors(kind, texts=TEXTS):
    return kind.prepare(Texts(pl.Series(texts))).values


def assert_along(found, expected):
    expected = expected.detach().numpy() if hasattr(expected, "detach") else expected
    unit = expected / np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(found, unit, atol=1e-5)


def test_text_vectors_are_those_of_the_model_cards_recipe():
    from transformers import AutoModel, AutoTokenizer

    kind, texts = text_kind(MINI), [*TEXTS, "long " * 999]
    tokenizer, model = (a.from_pretrained(kind.encoder.folder) for a in (AutoTokenizer, AutoModel))
    inputs = tokenizer(texts, padding=True, truncation=True, max_length=256, return_tensors="pt")
    sums = (model(**inputs)[0] * inputs["attention_mask"][..., None]).sum(1)
    assert_along(vectors(kind, texts), sums)


def test_prompts_are_added_but_not_for_a_model_of_format_1(copy):
    settings = {"prompts": {"own": "topic: "}, "default_prompt_name": "own"}
    (copy / "config_sentence_transformers.json").write_text(json.dumps(settings))
    plain, own = text_kind(MINI), text_kind(copy)
    assert_along(vectors(own), vectors(plain, [f"topic: {text}" for text in TEXTS]))
    assert_along(vectors(text_kind(copy, "on ")), vectors(plain, [f"on {text}" for text in TEXTS]))
    assert_along(vectors(text_kind(copy, "")), vectors(plain))
    assert_along(vectors(replace(own, prompt="", is_format1=True)), vectors(plain))


def test_a_dense_module_is_run_and_is_part_of_the_fingerprint(tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense

    model, kinds = SentenceTransformer(str(text_kind(MINI).encoder.folder)), []
    model.append(Dense(384, 8))
    for name in "ab":
        model[-1].linear.reset_parameters()
        model.save(str(tmp_path / name), create_model_card=False)
        kinds.append(text_kind(tmp_path / name))
        assert_along(vectors(kinds[-1]), model.encode(TEXTS))
    assert kinds[0].encoder.fingerprint != kinds[1].encoder.fingerprint


def test_a_pictures_vector_is_the_models_pooled_output():
    from transformers import AutoModel, BitImageProcessorPil

    kind, pictures = EncodedPicture.of(DINO, PixelRanges()), shapes()[:1]
    inputs = BitImageProcessorPil.from_pretrained(kind.encoder.folder)(
        *pictures, return_tensors="pt"
    )
    pooled = AutoModel.from_pretrained(kind.encoder.folder)(**inputs).pooler_output
    assert_along(kind.prepare(Pictures(pictures)).values, pooled)


@pytest.mark.parametrize("name", ["clip", "siglip"])
def test_models_of_two_towers_give_their_own_embeddings(tiny, name):
    from transformers import AutoModel, AutoProcessor

    model, processor = (a.from_pretrained(tiny / name) for a in (AutoModel, AutoProcessor))
    inputs = processor(text=TEXTS, images=[*shapes()], padding="max_length", return_tensors="pt")
    expected, kind = model(**inputs), EncodedPicture.of(str(tiny / name), PixelRanges())
    assert_along(vectors(text_kind(tiny / name)), expected.text_embeds)
    assert_along(kind.prepare(Pictures(shapes())).values, expected.image_embeds)


def test_a_classifier_is_not_pooled_by_random_weights(tiny):
    from transformers import ViTForImageClassification, ViTImageProcessorPil

    inputs = ViTImageProcessorPil.from_pretrained(tiny / "vit")([*shapes()], return_tensors="pt")
    states = ViTForImageClassification.from_pretrained(tiny / "vit").vit(**inputs)[0]
    kind = EncodedPicture.of(str(tiny / "vit"), PixelRanges())
    assert_along(kind.prepare(Pictures(shapes())).values, states[:, 0])


def test_a_vector_is_the_same_in_any_batch_and_from_the_cache(cache, monkeypatch):
    kind, texts = text_kind(MINI), [*TEXTS, "long " * 99, "yes", "no", "maybe", "never"]
    together = vectors(kind, texts)
    shutil.rmtree(cache)
    alone = [vectors(kind, [text])[0] for text in texts]
    monkeypatch.setattr(TextNetwork, "_encode", None)
    np.testing.assert_array_equal(alone, together)
    np.testing.assert_array_equal(vectors(kind, texts), together)


def test_a_pictures_vector_is_the_same_in_any_batch(cache):
    kind = EncodedPicture.of(DINO, PixelRanges())
    together = kind.prepare(Pictures(shapes()[:4])).values
    shutil.rmtree(cache)
    np.testing.assert_array_equal(kind.prepare(Pictures(shapes()[3:4])).values, together[3:])


@pytest.mark.parametrize("name", ["text", "picture"])
def test_a_model_of_format_1_places_objects_as_it_did(name):
    then = Path(__file__).parent / "version-1"
    model = allsorts.load(then / f"{name}.allsorts")
    encoder = model.stages.encoder.fields["x"].encoder
    # A mirror of the hub may lack files that no model reads, and so give another fingerprint.
    vars(encoder)["folder"] = download(f"{encoder.name}@{encoder.revision}")[1]
    placed = model.assign({"x": TEXTS if name == "text" else [*shapes()]})
    labels, confidence = json.loads((then / "answers.json").read_text())[name]
    assert placed.labels.tolist() == labels
    np.testing.assert_allclose(placed.confidence, confidence, atol=1e-4)


def test_a_partly_filled_cache_is_completed_or_refused(tmp_path, monkeypatch):
    import huggingface_hub.constants

    whole = text_kind(MINI).encoder
    repository = whole.folder.parents[1]
    copied = shutil.copytree(repository, tmp_path / "hub" / repository.name)
    shutil.rmtree(copied / "snapshots" / whole.revision / "1_Pooling")
    shutil.rmtree(copied / "trees")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    with monkeypatch.context() as offline:
        offline.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
        with pytest.raises(InputError, match="could not be fetched whole"):
            text_kind(MINI)
    completed = text_kind(MINI).encoder
    assert completed == whole
    assert completed.folder.is_relative_to(tmp_path)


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
    (copy / "modules.json").write_text('[{"name": "0", "path": "", "type": "own.Module"}]')
    with pytest.raises(InputError, match="without code of its own"):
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
    model = allsorts.load(tmp_path / "out" / "model.allsorts")
    assert model.stages.encoder.fields["notes"].width == 384
