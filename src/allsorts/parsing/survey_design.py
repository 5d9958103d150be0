"""Columns that say how a sample was drawn: weights, replicate weights, strata and sampling units.

None of their headers is proof. A weight may be a body's, a stratum a rock's, and PSU a salinity.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.parsing.columns import Column, words_of
from allsorts.parsing.detection import holds_numbers
from allsorts.parsing.numbers import NumberParser

# A weight's header may say how it was made and for whom, but not what was weighed.
_QUALIFIER = (
    r"survey|svy|design|ip|strat(ification)?|rak(e|ed|ing)|calib(rat(ed|ion))?|samp(le|ling)?|smp"
    r"|case|fin(al)?|fnl|post|pop(ulation)?|per(s|son)?|ind(iv)?|rep(licate)?|brr|jk|boot(strap)?"
    r"|hh|household|resp(ondent)?|nat(ional)?|adj(usted)?|norm(ali[sz]ed)?|trim(med)?|panel|base"
    r"|an(alysis)?|var(iable)?|factor|faktor|common|main|all|nr|wave|[dfpswx]|\d"
)
_WEIGHT = r"weight(s|ing)?|wght|wgt|wt|gewicht(ung)?s?|poids|peso|pond(eration|ération|erador)?"
_ANY_WEIGHT = re.compile(rf"({_WEIGHT}).*|.*({_WEIGHT})({_QUALIFIER})*")
_BARE_WEIGHT = re.compile(rf"({_WEIGHT})\d*")
_CASE_WEIGHT = re.compile(rf"({_QUALIFIER})*({_WEIGHT})({_QUALIFIER})*")
_SURVEY_WEIGHT = re.compile(r"(survey|svy|sampling|raking)(weight|wght|wgt|wt)s?\d*")
_RESAMPLED = re.compile(r"(brr|jk|(brr|jk|rep|bs|boot)r?w)\d+")
_UNIT = re.compile(r"[a-z]{0,4}psu(id|no|num|code)?\d*|(primary)?samplingunit(id)?")
_DESIGN = re.compile(
    rf"{_UNIT.pattern}|[a-z]{{0,8}}strat(um|a)(id|no|num|code)?\d*|[a-z]{{0,4}}strat?(id)?"
    r"|(var|st)str|fpc\d?|(selection|inclusion|sampling)?prob"
)
_SIZE = re.compile(r"height|length|width|diameter|bmi|gestation|initial")
_LARGE = 1000  # people for each respondent. A body's pounds, as kilograms, have many digits too
_HEAVIEST = 10_000  # a newborn's grams are fewer
_NEAR_ONE, _SCALED_TO_ONE = 1.25, 1.01  # factors; some rows may have gone since the scaling
_UNEVEN = 1 / 3  # a coefficient of variation that grown bodies do not reach
_RELATED = 0.3  # a correlation
_LEAST_REPLICATES = 10


class _Headers(NamedTuple):
    """What a table's headers say of its design."""

    weights: list[str]  # of any sort
    sizes: list[str]
    has_units: bool
    has_replicates: bool


def why_design(column: Column) -> str | None:
    """Why a column is about the sampling, and not about the objects, if it is."""
    header = squeezed(column.cells.name)
    if _is_weight(column, header):
        if _is_numbered_weight(header) and _headers(column).has_replicates:
            return "it looks like a replicate weight"
        return (
            "it looks like a survey weight. To weight by it, name it with --case-weight "
            "(in Python, case_weight=)"
        )
    if _DESIGN.fullmatch(header) and _is_weighted(column):
        return "it looks like part of the sampling design"
    return None


def is_in_a_drawn_sample(column: Column) -> bool:
    """Whether a column's table has sampling units and weights."""
    return _headers(column).has_units and _is_weighted(column)


def squeezed(header: str) -> str:
    """A header in lower case, without its spaces and marks."""
    return "".join(words_of(header))


def _headers(column: Column) -> _Headers:
    return _read_headers(tuple(column.sheet.frame.columns))


@lru_cache(maxsize=1)  # each of a thousand replicate weights asks
def _read_headers(names: tuple[str, ...]) -> _Headers:
    headers = {name: squeezed(name) for name in names}
    return _Headers(
        [name for name in names if _ANY_WEIGHT.fullmatch(headers[name])],
        [name for name in names if _SIZE.search(headers[name])],
        any(map(_UNIT.fullmatch, headers.values())),
        sum(map(_is_numbered_weight, headers.values())) >= _LEAST_REPLICATES,
    )


def _is_weighted(column: Column) -> bool:
    found = (_is_weight(_beside(column, name), squeezed(name)) for name in _headers(column).weights)
    return bool(column.spec.case_weight) or any(found)


def _is_numbered_weight(header: str) -> bool:
    return header[-1:].isdigit() and _is_qualified(header)


def _is_qualified(header: str) -> bool:
    """Whether a header says more than "weight", and only what could be said of a case weight."""
    is_weight = _CASE_WEIGHT.fullmatch(header) or _RESAMPLED.fullmatch(header)
    return bool(is_weight) and not _BARE_WEIGHT.fullmatch(header)


def _is_weight(column: Column, header: str) -> bool:
    """The less that the header says, the more the values and the other columns must."""
    if not (_ANY_WEIGHT.fullmatch(header) or _RESAMPLED.fullmatch(header)):
        return False
    if (values := _numbers(column)) is None or NumberParser.of_notation(column).unit:
        return False
    if (values < 0).any() or not len(given := values[values > 0]):
        return False
    if _SURVEY_WEIGHT.fullmatch(header):
        return True
    mean = given.mean()
    from_one = max(mean, 1 / mean) if (given % 1).any() else np.inf
    is_uneven, others = given.std() > _UNEVEN * mean, _headers(column)
    if _CASE_WEIGHT.fullmatch(header) and (from_one < _NEAR_ONE or _are_expansions(given)):
        is_likely = True
    elif _is_qualified(header):
        is_survey = bool(column.spec.case_weight) or others.has_units or others.has_replicates
        is_likely = is_uneven and (mean > _LARGE or is_survey)
    else:
        is_scaled = from_one < _SCALED_TO_ONE and bool(_BARE_WEIGHT.match(header))  # not egg_weight
        is_large = given.max() > _HEAVIEST and others.has_units
        is_likely = is_uneven and (is_scaled or is_large)
    return is_likely and not any(_rise_with(values, _beside(column, n)) for n in others.sizes)


def _are_expansions(values: Floats) -> bool:
    """Whether large numbers have more digits than a weighing, and yet recur, as a stratum's do."""
    is_precise = np.mean(values.round(1) != values) > 0.5
    return bool(is_precise and values.mean() > _LARGE and len(np.unique(values)) < len(values) / 3)


def _rise_with(weights: Floats, size: Column) -> bool:
    """Whether weights rise with a height or a length, as those of bodies do."""
    if (sizes := _numbers(size)) is None:
        return False
    pair = np.array([weights, sizes])[:, np.isfinite(weights + sizes)]
    return bool(pair.size and np.ptp(pair, axis=1).all() and np.corrcoef(pair)[0, 1] > _RELATED)


def _numbers(column: Column) -> Floats | None:
    if column.is_nested or column.cells.dtype.is_temporal() or not holds_numbers(column):
        return None
    values = NumberParser.of_notation(column).read(column).values
    return np.where(np.isfinite(values), values, np.nan)


def _beside(column: Column, name: str) -> Column:
    return Column(column.sheet.frame[name], column.sheet, column.spec, [])
