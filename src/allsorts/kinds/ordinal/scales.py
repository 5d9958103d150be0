"""Labels that have a customary order. Each scale gives a label's rank, or None if it has none."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from allsorts.kinds.ordinal.amounts import band_ranks, frequency_ranks, numeric_ranks
from allsorts.kinds.ordinal.degrees import degree_ranks
from allsorts.kinds.ordinal.ladders import LADDERS

_PREFIX = re.compile(r"^(stage|grade|class|level) ")
_NUMBER, _WORDS = r"(?P<number>[-+]?\d\d?)", r"(?P<words>[^\W\d].*?)"
_NUMBERED = [
    re.compile(rf"[(\[]?{_NUMBER}(?:[)\]]? ?[-\u2013\u2014=:.)\]] ?| )\(?{_WORDS}\)?"),
    re.compile(rf"{_WORDS}(?: ?[-\u2013=:] | ?[(\[]| ){_NUMBER}[)\]]?"),
    re.compile(rf"{_NUMBER}(?P<words>)"),
]
_MOST_POINTS = 12  # of a numbered scale


def scale_order(keys: Collection[str]) -> list[str] | None:
    """Labels from lowest to highest, if they make a scale, with any numbered points they skip."""
    return _by_words({key: key for key in keys}) or _numbered_order(keys)


def numeric_order(keys: Collection[str]) -> list[str] | None:
    """Labels in the order of the first number in each, if each has one of its own."""
    return _sorted({key: key for key in keys}, numeric_ranks(keys))


def _by_words(texts: Mapping[str, str]) -> list[str] | None:
    """Keys in the order of their texts."""
    words = {key: _plain(text) for key, text in texts.items()}
    for phrases in (words, _without_noun(words)):
        for ranks in _rankings(set(phrases.values())):
            if order := _sorted(phrases, ranks):
                return order
    bare = list(texts.values())
    rank: Callable[..., Any] = numeric_ranks if all(map(_PREFIX.match, bare)) else band_ranks
    return _sorted(texts, rank(bare)) or _sorted(texts, frequency_ranks(bare))


def _without_noun(phrases: Mapping[str, str]) -> Mapping[str, str]:
    """Phrases without a last word that all share, as "mild pain" and "severe pain" do."""
    parts = {key: phrase.rpartition(" ") for key, phrase in phrases.items()}
    is_shared = len({noun for _, _, noun in parts.values()}) == 1
    return {key: part[0] for key, part in parts.items()} if is_shared else phrases


def _rankings(phrases: set[str]) -> Iterator[Mapping[str, Any] | None]:
    for ladder in LADDERS:
        ranks = {}
        for phrase in phrases:
            if not (found := ladder.fullmatch(phrase)):
                break
            ranks[phrase] = found.lastindex
        else:
            if len(set(ranks.values())) >= min(len(ranks), 3):
                yield ranks
    yield degree_ranks(phrases)


def _plain(text: str) -> str:
    """A label without its marks, or a remark in brackets."""
    text = re.sub(r"(?<=\w) \(.*\)$", "", _PREFIX.sub("", text))
    return " ".join(re.sub(r"[_,/-]", " ", re.sub(r"['\u2019.]", "", text)).split())


def _sorted(texts: Mapping[str, str], ranks: Mapping[str, Any] | None) -> list[str] | None:
    return sorted(texts, key=lambda key: (ranks[texts[key]], key)) if ranks else None


def _numbered_order(keys: Collection[str]) -> list[str] | None:
    """Points such as ``1 - Poor``, ``2``, ``3``. Numbers alone order nothing: ``1 - Married``."""
    points: dict[int, str] = {}
    words: dict[str, str] = {}
    for key in keys:
        found = next(filter(None, (pattern.fullmatch(key) for pattern in _NUMBERED)), None)
        if not found or points.setdefault(int(found["number"]), key) != key:
            return None
        if found["words"]:
            words[key] = found["words"]
    if (
        not words
        or len(set(words.values())) < len(words)
        or max(points) - min(points) > _MOST_POINTS
    ):
        return None
    order = [points.get(number, str(number)) for number in range(min(points), max(points) + 1)]
    ends = {key: words[key] for key in (order[0], order[-1]) if key in words}
    if len(words) < len(points):
        return order if ends and len(words) <= len(ends) + 1 else None
    # The numbers may run either way, so the words say which end is the low one.
    if (low_first := _by_words(ends)) is None:
        return None
    return _by_words(words) or (order if low_first[0] == order[0] else order[::-1])
