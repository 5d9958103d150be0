"""The further rows of a header: columns under their groups, questions under codes, and units."""

import re
from collections import Counter
from itertools import pairwise

from allsorts.io.entries import FIGURE, YEAR, Below, Row, figure_places
from allsorts.parsing.columns import GAPS

MOST_ROWS = 3
_UNIT = re.compile(
    r"[(\[].*[)\]]|[^\W\d]{1,4}|(year|month|week|hour|minute|second)s"
    r"|[^\d\s<>]{0,5}[/%$€£°][^\d\s]{0,5}|[^\W\d]{1,3}/[^\W\d]{1,2}\^?[23]"
)
_DASHES = re.compile(r"[-=_\N{EN DASH}\N{EM DASH}]+")
_FILLERS = ("response", "open-ended response")  # what SurveyMonkey puts under a plain question
_IMPORT_ID = re.compile(r"\{['\"]ImportId")  # Qualtrics' third row


def heads_groups(upper: Row, lower: Row, below: Below) -> bool:
    """Whether a row names groups of the next one's columns, as merged cells do."""
    places = [place for place, cell in enumerate(upper) if cell]
    if len(upper) != len(lower) or not below.rows or any(c.endswith(":") for c in upper):
        return False
    if not any(cell and not over for cell, over in zip(lower, upper, strict=True)):
        return False
    words = [cell for cell in lower if cell]
    has_holes = any(not lower[place] for place in places)
    if len(set(words)) < len(words) or has_holes:  # so the lower row cannot stand alone
        is_grouped = len(places) > 1 or places != [0]
    else:
        is_spread = len(places) > 1 and places[-1] - places[0] >= len(places)
        is_grouped = is_spread and not any(re.search(r": |\d[-/.]\d", cell) for cell in upper)
    if not is_grouped:
        return False
    if any(cell.lower() in _FILLERS for cell in lower):
        return True
    figures = [lower[place] for place in figure_places(lower)]
    if figures:
        return has_holes and not lower[0] and all(map(YEAR.fullmatch, figures)) and len(figures) > 1
    is_merged_down = has_holes and not lower[0] and below.has_ids
    return (
        is_merged_down
        or below.n_headed(lower) > 0
        or heads_groups(lower, below.rows[0], Below(below.rows[1:]))
    )


def goes_on(top: list[Row], depth: int) -> bool:
    """Whether the header has another row."""
    upper, row, below = top[depth - 1], top[depth], Below(top[depth + 1 :])
    if any(_IMPORT_ID.match(cell) for other in top[depth:MOST_ROWS] for cell in other[:2]):
        return True
    if heads_groups(upper, row, below):
        return True
    if depth > 1 and not any(row[1:]) and not any(above[0] for above in top[:depth]):
        return True  # the name of pandas' index
    if len(row) != len(upper) or not below.n_headed(row):
        return False
    if any(below.resembles(place, cell) for place, cell in enumerate(row) if cell):
        return False
    if any(a and a == b for a, b in pairwise(upper)):  # a group's name over each of its columns
        return True
    if holds_units(row, upper, below):
        return False
    # Else it is a row of labels under one of codes, or an object with a remark for every figure.
    is_labelled = all(cell.lower() not in GAPS for cell in row) and len(set(row)) == len(row)
    return is_labelled and below.n_headed(row) > 1 and len(below.rows) > 1


def joined_names(rows: list[Row]) -> list[str]:
    """A name for each column. A group's name reaches over the blank cells to its right."""
    if len(rows) == 1:
        return rows[0].copy()
    rows = [(row + [""] * len(rows[0]))[: len(rows[0])] for row in rows]
    if any(map(_IMPORT_ID.match, rows[-1])):
        codes, questions = rows[0], rows[-2]
        counts = Counter(questions)
        pairs = zip(codes, questions, strict=True)
        return [
            asked if asked and counts[asked] == 1 else f"{code} {asked}" for code, asked in pairs
        ]
    names, parts = [], [""] * len(rows)
    for cells in zip(*rows, strict=True):
        own = next((level for level, cell in enumerate(cells) if cell), 0)
        parts = [*parts[:own], *cells[own:]]
        shown = {re.sub(r"\W", "", part.lower()): part for part in parts if part}
        words = [part for part in shown.values() if part.lower() not in _FILLERS] or shown.values()
        names.append(" ".join(word for word in words if not word.startswith("Unnamed: ")))
        if not any(cells[1:]):  # merged downwards, so it heads no group
            parts = [""] * len(rows)
    return names


def holds_units(row: Row, names: Row, below: Below) -> bool:
    """Whether a row has no id and no figure, only dashes or short signs over columns of figures."""
    if row[0].lower().rstrip(":") in ("unit", "units", names[0].lower()):
        row = ["", *row[1:]]
    cells = {
        place: cell
        for place, cell in enumerate(row)
        if cell.lower() not in GAPS and not _DASHES.fullmatch(cell.strip("[]()"))
    }
    if not cells:
        is_rule = all(len(cell) > 2 and _DASHES.fullmatch(cell) for cell in row)
        return is_rule or (not row[0] and below.has_ids and any(map(_DASHES.search, row[1:])))
    return (
        all(map(_UNIT.fullmatch, cells.values()))
        and all(any(map(FIGURE.fullmatch, below.column(place))) for place in cells)
        and not any(cell in other for cell in cells.values() for other in below.rows)
        and (0 not in cells or len(set(cells.values())) > 1)
    )
