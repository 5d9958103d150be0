"""Words beside meaning, with a stand-in for the network that knows two synthetic subjects."""

import zlib

import numpy as np
import pytest

import allsorts
from allsorts.algorithms.scores import adjusted_rand
from allsorts.kinds.encoders import files
from allsorts.kinds.encoders.blend import EvenBlend
from allsorts.kinds.encoders.texts import TextNetwork

SUBJECTS, TEAMS = np.arange(160) % 2, np.arange(160) // 2 % 2
# A subject is said in a word that no other text has, and a team in words that mean nothing.
TEXTS = [
    f"{'xy'[subject]}{row}q " + " ".join(f"{'ab'[team]}{(row // 4 + n) % 4}w" for n in range(3))
    for row, (subject, team) in enumerate(zip(SUBJECTS, TEAMS, strict=True))
]


def meanings(_, items):
    def meaning(text):
        noise = np.random.default_rng(zlib.crc32(text.encode())).normal(0, 0.05, 40)
        return 1 + noise + np.eye(40)[int(text.startswith("x"))]

    return [meaning(item.text) for item in items]


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setenv("ALLSORTS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(files, "find_spec", lambda name: True)
    monkeypatch.setattr(TextNetwork, "_encode", meanings)
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).write_text("{}")

    def fit(texts, count, **settings):
        settings = {"t": {"encoder": str(tmp_path), **settings}}
        options = {"method": "kmeans", "kinds": {"t": "text"}, "settings": settings}
        return allsorts.cluster({"t": texts}, count, **options)

    return fit


def test_clusters_follow_both_words_and_meaning_unless_words_get_no_share(cluster):
    assert adjusted_rand(2 * SUBJECTS + TEAMS, cluster(TEXTS, 4).labels) == 1
    assert adjusted_rand(SUBJECTS, cluster(TEXTS, 2, words=0).labels) == 1


def test_a_saved_model_places_a_text_alone_as_in_the_fit_and_one_of_new_words(cluster, tmp_path):
    result = cluster([*TEXTS, None], 4)
    result.save(tmp_path / "saved")
    model = allsorts.load(tmp_path / "saved")
    assert [model.assign({"t": [text]}).labels[0] for text in TEXTS[:4]] == [*result.labels[:4]]
    new, gap = model.assign({"t": ["x never seen", None]}).labels
    assert new in result.labels[:-1][SUBJECTS == 0]
    assert gap == result.labels[-1] == -1


def test_texts_without_a_word_go_by_meaning(cluster):
    labels = cluster(["x !", "x ?", "y !", "y ?"], 2).labels
    assert adjusted_rand(np.array([0, 0, 1, 1]), labels) == 1


def test_an_even_blend_gives_each_side_its_share_of_the_variance():
    rng = np.random.default_rng(0)
    vectors, features = rng.normal(5, 0.01, (50, 6)), rng.normal(0, 30, (50, 2))
    variances = EvenBlend.fit(vectors, features, 0.25).apply(vectors, features).var(axis=0)
    assert [variances[:6].sum(), variances[6:].sum()] == pytest.approx([0.75, 0.25])
