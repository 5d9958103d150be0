"""Scales that grade one quality, whichever it is: ``not at all useful`` to ``very useful``."""

import re
from collections.abc import Collection

# From the weakest to the strongest. The bare quality stands at the empty entry.
_DEGREES = [
    "not at all", "not", "not very|not too|not so|not that|not really|not particularly|hardly",
    "slightly|a little|a bit|mildly|lean|tend to|probably", "somewhat|partly|partially",
    "moderately|fairly|reasonably|rather", "mostly|quite|pretty", "",
    "very|strongly|highly|much|a lot|greatly|significantly|very much|a great deal",
    "extremely|completely|totally|entirely|absolutely|definitely|fully|very strongly",
]  # fmt: skip
_RANKS = {words: rank for rank, entry in enumerate(_DEGREES) for words in entry.split("|")}
_ANY = "|".join(sorted(filter(None, _RANKS), key=len, reverse=True))
_GRADED = re.compile(rf"(?:(?:yes|no|i) )?(?:({_ANY}) )?(.+?)(?: (at all|{_ANY}))?")
_MIDDLE = re.compile(
    r"neutral|undecided|neither( .+)?|indifferent|mixed|moderate|average|ok|unchanged"
    r"|no (change|difference)|((stayed )?about |stayed )?the same|same|(just )?about right"
    r"|just right|middle of the road"
)
_NEGATIONS = ("un", "dis", "in", "im", "ir", "non", "non ")
_OPPOSITES = {  # the low end, and its high ends
    "oppose": "favor favour support", "opposed": "supportive", "difficult": "easy", "hard": "easy",
    "bad": "good", "poor": "good", "poorly": "well", "badly": "well", "false": "true",
    "negative": "positive", "worse": "better", "low": "high", "lower": "higher", "less": "more",
    "decreased": "increased", "decrease": "increase", "weak": "strong", "sad": "happy",
    "slow": "fast", "cold": "warm hot", "liberal": "conservative", "left": "right",
    "pessimistic": "optimistic", "useless": "useful", "cheap": "expensive", "small": "large",
}  # fmt: skip


def degree_ranks(phrases: Collection[str]) -> dict[str, int] | None:
    """Ranks for degrees of a quality. Those of its opposite are negative, and the middle is 0."""
    graded: dict[str, tuple[str, int]] = {}
    for phrase in phrases:
        if not (found := _GRADED.fullmatch(phrase)):
            return None
        before, quality, after = found.groups()
        degree = "not at all" if after == "at all" else before or after or ""
        if not _MIDDLE.fullmatch(phrase):
            graded[phrase] = quality, 1 + _RANKS[degree]
    qualities = {quality for quality, _ in graded.values()}
    lows = [low for low in qualities if any(_is_opposite(low, high) for high in qualities)]
    if len(qualities) - len(lows) != 1:
        return None
    ranks = {p: -rank if quality in lows else rank for p, (quality, rank) in graded.items()}
    if len(set(ranks.values())) < min(len(ranks), 2):
        return None
    # With no opposite, "not useful" is the low side.
    middle = 0 if lows else 1 + _RANKS["not very"]
    return {phrase: 2 * ranks[phrase] if phrase in ranks else 2 * middle + 1 for phrase in phrases}


def _is_opposite(low: str, high: str) -> bool:
    (first, _, rest), (other, _, others) = low.partition(" "), high.partition(" ")
    is_listed = other in _OPPOSITES.get(first, "").split() and rest == others
    return is_listed or any(low == negation + high for negation in _NEGATIONS)
