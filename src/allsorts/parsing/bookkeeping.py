"""Columns that are about the file or the form, and not about the objects."""

import re

import polars as pl

from allsorts.parsing.columns import Column
from allsorts.parsing.detection import holds_dates, is_code
from allsorts.parsing.numbers import plain_numbers
from allsorts.parsing.survey_design import is_in_a_drawn_sample, squeezed, why_design
from allsorts.parsing.waves import names_strangers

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
_MIDNIGHT = re.compile(r"[ T]0?0:00")  # as a date is often written
_FEW = 0.25  # of the respondents


def why_bookkeeping(column: Column) -> str | None:
    """Why a column says nothing of the objects, if its header and its place show that."""
    cells, sheet = column.cells, column.sheet
    if cells.name == sheet.key and not column.is_nested and cells.n_unique() == len(cells):
        return "it names the rows"
    header = squeezed(cells.struct.fields[0] if cells.dtype == pl.Struct else cells.name)
    if _PLATFORM.fullmatch(header):
        others = map(squeezed, sheet.frame.columns)
        if sum(bool(_PLATFORM.fullmatch(other)) for other in others) >= _LEAST_PLATFORM:
            return "the survey's software added it"
    if column.is_nested:
        return None
    if reason := why_design(column):
        return reason
    if is_code(column.header_words) and names_strangers(sheet, cells.name):
        return "its entries name different people at different times"
    if _is_time_of_answer(column, header):
        return "it says when the form was filled in"
    if _WRITE_IN.search(cells.name) and len(column.sample) > 2:
        n_given = (column.strings.str.strip_chars() != "").sum()
        return "it holds write-in answers, which few gave" if n_given < _FEW * len(cells) else None
    return None


def _is_time_of_answer(column: Column, header: str) -> bool:
    """In a drawn sample any time of day is the interview's, as nobody recalls one to the minute."""
    if plain_numbers(column) is not None or column.share(_TIME_OF_DAY) < 0.5:
        return False
    headers = column.sheet.frame.columns
    is_first_stamp = header == "timestamp" and column.cells.name in headers[:2]
    if is_first_stamp or _SUBMITTED.fullmatch(header):
        return True
    if _TIMED.fullmatch(header) and any(map(_QUESTION.search, headers)):
        return True
    is_timed = column.share(_MIDNIGHT) < 0.5
    return is_timed and is_in_a_drawn_sample(column) and holds_dates(column)
