"""What a column's other cells say of one that may mark a gap: a dash, ``NA``, or a code like 99."""

import re
from collections.abc import Callable, Collection
from typing import TypeAlias

import numpy as np

from allsorts.core.arrays import Floats, Ints, evenly_spread

Code: TypeAlias = int | float | str

DASHES = ("-", "--", "---", "\N{EN DASH}", "\N{EM DASH}")
# Spellings of a gap, and the labels beside which they mean something else.
_COMPANIONS = {
    DASHES: r"\++|\+ ?/? ?-|- ?/ ?\+|±|\(\+\)|1\+|trace",
    ("?", ".", ":"): r"[!,;]",
    ("missing",): r"present|found|intact|damaged|broken|decayed",
    ("null",): r"alternative|wild[- ]?type|heterozygous",
}
_REGIONS = re.compile(r"emea|apac|apj|latam|anz|mena|eu|europe|asia([- ]pacific)?|oceania")
_NORTH_AMERICA = re.compile(r"(n\.?|north) ?america|(the )?americas?|amer|nam|noram")
_SHORT_WORDS = {
    "yes", "no", "true", "pos", "neg", "low", "mid", "med", "high", "male", "man", "dead", "left",
    "good", "bad", "pass", "fail", "none", "mild", "on", "off",
}  # fmt: skip
_NO_ANSWER = re.compile(
    r"\(vol\.?\)|\(n/?a\)|\b(?:do(?:n.?t| not) (?:know|recall|remember)|dk|refused|unknown"
    r"|not applicable|does(?:n.?t| not) apply|(?:prefer|rather) not|(?:decline|refuse)d? to"
    r"|no (?:answer|response|opinion)|not (?:answered|asked|stated|reported)|never heard of"
    r"|not sure|can(?:.?t|not) (?:say|choose))\b|^(?:unsure|declined|skipped|refusal)$"
)

# Codes are runs of a digit, or the few numbers just short of a run of nines.
_LONG_CODE = re.compile(r"9+[5-9]|9{2,}\.9+|999\.25|([678])\1+")
_CODE_AMONG_WORDS = re.compile(r"-9+|-?9+[7-9]")
_WORD_OR_POINT = re.compile(r"(\d|10)?\D*")
_NINES = re.compile(r"[9.]+")
_APART, _FAR_APART = 2, 5  # how many times their own range a code lies from the other values
_MOST_POINTS = 11  # of a rating scale
_LEAST_TOP = 0.03  # of the answers on a scale's last point: a count has a thinner tail
_LEAST_OTHERS, _LEAST_STEP = 8, 3  # values beside a code, and how far from them
_GLANCE = 1000  # values


def labels_among(
    others: Collection[str], typed: Collection[str], writes_na: Callable[[], bool]
) -> set[str]:
    """The spellings of a gap that are labels, in a column whose other entries are these.

    ``typed`` has those spellings as they occur. ``writes_na`` asks whether the same file has ``NA``
    for a missing number, as R's files do.
    """
    if not any(typed):
        return set()
    keys = {entry.lower() for entry in others}
    labels = {entry.lower() for entry in typed if entry in ("Nan", "Nat")}  # no program writes so
    found = {entry.lower() for entry in typed}
    for spellings, companion in _COMPANIONS.items():
        if found.intersection(spellings) and any(re.fullmatch(companion, key) for key in keys):
            labels.update(spellings)
    if "na" not in found or not keys:
        return labels
    are_words = 2 * len(keys & _SHORT_WORDS) > len(keys)
    if any(map(_REGIONS.fullmatch, keys)):
        is_label = not any(map(_NORTH_AMERICA.fullmatch, keys))
    elif "Na" in typed:  # sodium
        is_label = all(len(key) <= 4 for key in keys) and not are_words
    else:
        are_codes = all(2 <= len(key) <= 4 and key.isalpha() for key in keys)
        are_codes = are_codes and any(map(str.isupper, others)) and not are_words
        is_label = are_codes and not writes_na()
    return labels | {"na"} if is_label else labels


def is_no_answer(key: str) -> bool:
    """Whether a label, such as "don't know", declines a question."""
    return bool(_NO_ANSWER.search(key))


def codes_among_words(entries: Collection[str]) -> list[str]:
    """Codes such as -99, where the other entries are words or the points of a labelled scale."""
    codes = [entry for entry in entries if _CODE_AMONG_WORDS.fullmatch(entry)]
    others = set(entries).difference(codes) if codes else ()
    has_words = any(re.search(r"[^\W\d]{2}", entry) for entry in others)
    return codes if has_words and all(map(_WORD_OR_POINT.fullmatch, others)) else []


def spelled(code: Code) -> str:
    """A code as a cell would hold it, in lower case."""
    return code.strip().lower() if isinstance(code, str) else str(code).removesuffix(".0")


def numeric(codes: Collection[Code]) -> tuple[float, ...]:
    """Those of some codes that are numbers."""
    texts = (text for text in map(spelled, codes) if re.fullmatch(r"[-+]?\d*\.?\d+", text))
    return tuple(sorted(set(map(float, texts))))


def codes_among(values: Floats) -> tuple[float, ...]:
    """The conventional codes for a gap that stand apart from the other values."""
    if not len(values) or not _may_hold_codes(values):
        return ()
    levels, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    n_low = _count_codes(levels, sign=-1)
    n_high = _count_codes(levels[::-1], sign=1)
    # The most codes are tried first, so that 98 does not keep 99 from standing apart.
    tries = sorted(np.ndindex(n_low + 1, n_high + 1), key=sum, reverse=True)
    for low, high in tries[:-1]:
        end = len(levels) - high
        rest = levels[low:end], counts[low:end]
        if end - low < 2 or (low and not _are_low_codes(levels[:low], counts[:low], *rest)):
            continue
        if not high or _are_high_codes(levels[end:], counts[end:], *rest):
            return (*levels[:low].tolist(), *levels[end:].tolist())
    return ()


def _may_hold_codes(values: Floats) -> bool:
    """A quick look at the ends. A code leaves a hole below it, in any sample of the values too."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if low < 0 and _is_conventional(low):
        return True
    if not (high > 0 and _is_conventional(high)):
        return False
    levels = np.unique(np.r_[values[evenly_spread(len(values), _GLANCE)], low, high])
    levels = levels[np.isfinite(levels)][::-1]
    top = levels[: _count_codes(levels, sign=1) + 1]
    return bool((np.diff(top) <= -_LEAST_STEP).any())


def _is_conventional(value: float) -> bool:
    return value in (-1, -2, -7, -8, -9, 7, 8, 9) or bool(_LONG_CODE.fullmatch(spelled(abs(value))))


def _count_codes(levels: Floats, sign: int) -> int:
    """How many of the first levels are conventional codes of one sign."""
    others = (at for at, x in enumerate(levels) if x * sign < 0 or not _is_conventional(x))
    return next(others, len(levels))


def _is_scale(levels: Floats, counts: Ints) -> bool:
    """Whether values are answers on a short scale."""
    fits = levels[0] >= 0 and levels[-1] < _MOST_POINTS and _is_filled(levels)
    return bool(fits and counts.sum() >= _LEAST_OTHERS and counts[-1] >= _LEAST_TOP * counts.sum())


def _is_filled(levels: Floats) -> bool:
    """Whether values are most of the whole numbers in their range, as tiers of prices are not."""
    return not (levels % 1).any() and len(levels) > 2 / 3 * (levels[-1] - levels[0] + 1)


def _are_high_codes(codes: Floats, own: Ints, levels: Floats, counts: Ints) -> bool:
    gulf = (codes[0] - levels[-1]) / (levels[-1] - levels[0])
    has_nines = any(_NINES.fullmatch(spelled(code)) for code in codes)
    is_minority = own.sum() < counts.sum()
    if codes[0] < 10:
        is_clear = (
            has_nines and levels[0] <= 1 and codes[0] - levels[-1] >= _LEAST_STEP and own.sum() >= 3
        )
        return bool(is_clear and is_minority and _is_scale(levels, counts) and counts[-1] >= 3)
    if _is_scale(levels, counts):
        return bool(is_minority or codes[0] > 100)
    is_dense = len(levels) >= _LEAST_OTHERS or _is_filled(levels)
    if not is_dense or counts.sum() < _LEAST_OTHERS or codes[0] < _APART * levels[-1]:
        return False
    if codes[0] < 100 and not (is_minority and (has_nines or own.sum() >= 3)):
        return False
    return bool(gulf > _APART if own.sum() > 1 else has_nines and gulf > _FAR_APART)


def _are_low_codes(codes: Floats, own: Ints, levels: Floats, counts: Ints) -> bool:
    nearest, has_nines = codes[-1], any(_NINES.fullmatch(spelled(-code)) for code in codes)
    if levels[0] < 0:
        is_apart = levels[0] - nearest > _APART * (levels[-1] - levels[0])
        return bool(has_nines and nearest <= -97 and is_apart and nearest < _APART * levels[0])
    if has_nines and codes[0] <= -99:
        return True
    if nearest >= -2 and not (levels[0] > 0 and len(levels) > 2):  # a scale through 0, or round it
        return False
    return bool(counts.sum() >= _LEAST_OTHERS and (own.sum() >= 3 or _is_scale(levels, counts)))
