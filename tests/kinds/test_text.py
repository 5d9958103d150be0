from itertools import product

import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances

import allsorts
from allsorts.algorithms.scores import adjusted_rand
from allsorts.kinds.tokeniser import TOKENISER

TEXT = {"kinds": {"t": "text"}}
# Three about cats, then three about rain.
LANGUAGES = {
    "German": [
        "Die Katze schläft",
        "Eine KATZE frisst",
        "Katze jagt Mäuse",
        "Der Regen fällt",
        "Starker Regen heute",
        "Regen und Wind",
    ],
    "Russian": [
        "Кошка спит дома",
        "кошка ест рыбу",
        "Белая кошка",
        "Дождь идёт",
        "сильный дождь",
        "дождь и ветер",
    ],
    "Hindi": ["बिल्ली सोती", "काली बिल्ली", "बिल्ली खाती", "तेज़ बारिश", "बारिश होगी", "आज बारिश"],
    "Arabic": ["قطة نائمة", "قطة بيضاء", "قطة تأكل", "مطر غزير", "مطر اليوم", "مطر ورياح"],
    "Chinese": ["小猫在睡觉", "我喜欢小猫", "小猫吃鱼", "今天下雨了", "明天会下雨", "外面下雨很大"],
    "Japanese": [
        "子猫が寝る",
        "白い子猫です",
        "子猫と遊ぶ",
        "大雨が降る",
        "今日は大雨",
        "大雨に注意",
    ],
    "Thai": ["แมวขาว", "แมวกินปลา", "แมวดำ", "ฝนตกหนัก", "พรุ่งนี้ฝนตก", "ฝนตกอีก"],
    "Korean": [
        "고양이가 잔다",
        "고양이를 본다",
        "하얀 고양이",
        "소나기가 온다",
        "소나기를 맞다",
        "오늘 소나기",
    ],
}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("measure", ["lsa", "tfidf"])
def test_one_shared_word_joins_texts_in_any_language(own, language, measure):
    distances = own({"t": LANGUAGES[language]}, **TEXT, settings={"t": {"measure": measure}})
    assert max(distances[:3, :3].max(), distances[3:, 3:].max()) < distances[:3, 3:].min()
    labels = allsorts.cluster({"t": LANGUAGES[language]}, 2, **TEXT).labels
    assert labels.tolist() == [0, 0, 0, 1, 1, 1]


def test_tfidf_is_scikit_learns_given_the_same_weights(own):
    rng, words = np.random.default_rng(0), [f"w{at}" for at in range(30)]
    texts = [" ".join(rng.choice(words, rng.integers(3, 20))) for _ in range(60)]
    peer = TfidfVectorizer(sublinear_tf=True, smooth_idf=False).fit(texts)
    peer.idf_ = peer.idf_ - 1 + np.log(61 / 60)  # it adds 1, which lets common words count
    found = own({"t": texts}, **TEXT, settings={"t": {"measure": "tfidf"}})
    np.testing.assert_allclose(found, cosine_distances(peer.transform(texts)), atol=1e-5)


def test_case_accents_width_plurals_and_function_words_do_not_matter(own):
    texts = ["the cafés of Köln", "CAFE\u0301, ko\u0308ln!", "ｃａｆé Köln", "other words"]
    assert own({"t": texts}, **TEXT)[0].round(4).tolist() == [0, 0, 0, 1]


def test_negations_stay_words():
    assert set(TOKENISER.terms(pl.Series(["no pain, not at all"]))["term"]) == {"no", "pain", "not"}


def test_texts_without_a_word_are_absent(own):
    distances = own({"t": ["red fox", "", None, " ", "?!", "the", "red hen"]}, **TEXT)
    assert np.isnan(distances[0]).tolist() == [False, *[True] * 5, False]


def test_two_texts_are_a_corpus_even_if_they_share_nothing_or_one_word(own):
    assert own({"t": ["red fox", "old hen"]}, **TEXT)[0, 1] == pytest.approx(1, abs=1e-4)
    assert 0.5 < own({"t": ["red fox", "red hen"]}, **TEXT)[0, 1] < 1


def test_a_column_without_words_is_refused_and_one_of_equal_texts_is_left_out():
    with pytest.raises(allsorts.InputError, match="No object can be compared on 't'"):
        allsorts.cluster({"t": ["!!", "??", "a"]}, 2, **TEXT)
    table = {"t": ["red fox", "Red fox!", "fox red", "red foxs"], "x": [1, 2, 8, 9]}
    assert any("Left out 't'" in note for note in allsorts.cluster(table, 2, **TEXT).notes)


@pytest.mark.parametrize("kind", ["text", "tags"])
def test_terms_outside_every_topic_do_not_all_match(own, kind):
    terms = np.array([f"term{at}" for at in range(60) for _ in range(2 + at // 10)])
    distances, is_same = own({"t": terms.tolist()}, kinds={"t": kind}), terms[:, None] == terms
    assert not distances[is_same].any()
    assert distances[~is_same].min() > 0.1


def test_a_rare_tag_says_more_than_a_common_one(own):
    tags = ["red, silk", "Red, wool", "blue, SILK", "red, linen", "red, felt"]
    distances = own({"t": tags}, kinds={"t": "tags"})
    assert distances[0, 2] < distances[0, 1] < distances[1, 2]


def test_a_new_text_of_unseen_words_is_a_gap_with_a_note():
    model = allsorts.cluster({"t": LANGUAGES["German"]}, 2, **TEXT).model
    assigned = model.assign({"t": ["katze", "zebra"]})
    assert assigned.labels.tolist() == [0, -1]
    assert "no word" in assigned.notes[0]


def test_common_words_that_go_with_nothing_do_not_crowd_out_the_topics():
    rng, truth = np.random.default_rng(0), np.arange(900) % 3
    words = np.array(["".join(letters) + "o" for letters in product("bdfgklmn", repeat=3)])
    common = words[rng.integers(30, size=(900, 5))]
    topical = words[30 + 150 * truth[:, None] + rng.integers(150, size=(900, 4))]
    texts = [" ".join(row) for row in np.hstack([common, topical])]
    assert adjusted_rand(truth, allsorts.cluster({"t": texts}, 3, **TEXT).labels) > 0.9
