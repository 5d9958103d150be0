"""Columns that are about the file or the form, and not about the objects."""

import re

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.parsing.columns import Column, words_of
from allsorts.parsing.numbers import NumberParser

# Headers are matched without their spaces and marks.
_SUBMITTED = re.compile(
    r"(date|time)?(submitted|submission|submit)(at|on|date|time|datetime|timestamp)?(utc)?"
    r"|recordeddate|zeitstempel|horodateur|horodatage|marcatemporal|carimbodedatahora"
)
_TIMED = re.compile(
    r"(date|time)?(start|started|end|ended|completion|completed|(last)?modified|created|stage)"
    r"(at|on|date|time)?(utc)?|datestamp|.*timestamp"
)
# What survey platforms add to every export. One of these alone may be anybody's column.
_PLATFORM = re.compile(
    r"status|responsetype|ipaddress|progress|durationinseconds|finished|recordeddate|responseid"
    r"|recipient(lastname|firstname|email)|external(data)?reference|location(latitude|longitude)"
    r"|distributionchannel|userlanguage|collectorid|respondentid|customdata\d*|lastpage"
    r"|startlanguage"
)
_LEAST_PLATFORM = 4
_QUESTION = re.compile(r"(?i)\?|^q(uestion)?[ _]?\d|^respon(se|dent)[ _]?id")
_WRITE_IN = re.compile(r"(?i)(please specify|other\W+(specify|text))\W*(\d+\W*)?$|\d_text$")
_TIME_OF_DAY = re.compile(r"\d{4}.*\d[:.]\d\d|/\d\d \d\d?:\d\d")
_FEW = 0.25  # of the respondents
# A weight's header may say how it was made and for whom, but not what was weighed.
_QUALIFIER = (
    r"survey|svy|design|ip|strat(ification)?|rak(e|ed|ing)|calib(rat(ed|ion))?|samp(le|ling)?|smp"
    r"|case|fin(al)?|fnl|post|pop(ulation)?|per(s|son)?|ind(iv)?"
    r"|hh|household|resp(ondent)?|nat(ional)?|adj(usted)?|norm(ali[sz]ed)?|trim(med)?|panel|base"
    r"|an(alysis)?|var(iable)?|factor|faktor|common|main|all|nr|wave|[dfpswx]|\d"
)
_WEIGHT = r"weight(s|ing)?|wght|wgt|wt|gewicht(ung)?s?|poids|peso|pond(eration|ération|erador)?"
_CASE_WEIGHT = re.compile(rf"({_QUALIFIER})*({_WEIGHT})({_QUALIFIER})*")
_SURVEY_WEIGHT = re.compile(r"(survey|svy|sampling|raking)(weight|wght|wgt|wt)s?\d*")
_SIZE = re.compile(r"height|length|width|diameter|bmi|gestation")
_LARGE = 1000  # people for each respondent. A body's pounds, as kilograms, have many digits too
_NEAR_ONE, _SCALED_TO_ONE = 1.25, 1.01  # factors; some rows may have gone since the scaling


def why_bookkeeping(column: Column) -> str | None:
    """Why a column says nothing of the objects, if its header and its place show that."""
    cells, sheet = column.cells, column.sheet
    if cells.name == sheet.key and not column.is_nested and cells.n_unique() == len(cells):
        return "it names the rows"
    header = _squeezed(cells.struct.fields[0] if cells.dtype == pl.Struct else cells.name)
    if _PLATFORM.fullmatch(header):
        others = map(_squeezed, sheet.frame.columns)
        if sum(bool(_PLATFORM.fullmatch(other)) for other in others) >= _LEAST_PLATFORM:
            return "the survey's software added it"
    if column.is_nested:
        return None
    if _is_case_weight(column, header):
        return (
            "it looks like a survey weight. To weight by it, name it with --case-weight "
            "(in Python, case_weight=)"
        )
    if _is_time_of_answer(column, header):
        return "it says when the form was filled in"
    if _WRITE_IN.search(cells.name) and len(column.sample) > 2:
        n_given = (column.strings.str.strip_chars() != "").sum()
        return "it holds write-in answers, which few gave" if n_given < _FEW * len(cells) else None
    return None


def _is_case_weight(column: Column, header: str) -> bool:
    """Beside a height or a length, a weight near 1 may be a small body's: it must average 1."""
    if not _CASE_WEIGHT.fullmatch(header) or column.cells.dtype.is_temporal():
        return False
    parser = NumberParser.of_notation(column)
    values = parser.read(column).values
    values = values[np.isfinite(values)]
    if parser.unit or not (values > 0).any() or values.min() < 0:
        return False
    if _SURVEY_WEIGHT.fullmatch(header):
        return True
    has_sizes = any(_SIZE.search(other.lower()) for other in column.sheet.frame.columns)
    near, mean = _SCALED_TO_ONE if has_sizes else _NEAR_ONE, values[values > 0].mean()
    is_scaled = 1 / near < mean < near and (values % 1).any()
    return bool(is_scaled or (not has_sizes and _expand_to_a_population(values)))


def _expand_to_a_population(values: Floats) -> bool:
    """Whether large numbers have more digits than a weighing, and yet recur, as a stratum's do."""
    is_precise = np.mean(values.round(1) != values) > 0.5
    return bool(is_precise and values.mean() > _LARGE and len(np.unique(values)) < len(values) / 3)


def _is_time_of_answer(column: Column, header: str) -> bool:
    is_plain = _SUBMITTED.fullmatch(header)
    if not (is_plain or _TIMED.fullmatch(header)) or column.share(_TIME_OF_DAY) < 0.5:
        return False
    headers = column.sheet.frame.columns
    is_first_stamp = header == "timestamp" and column.cells.name in headers[:2]
    return bool(is_plain) or is_first_stamp or any(map(_QUESTION.search, headers))


def _squeezed(header: str) -> str:
    return "".join(words_of(header))
