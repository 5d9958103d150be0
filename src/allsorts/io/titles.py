"""What stands above a header: comments, titles and the details of an export."""

from itertools import pairwise
from statistics import median_low

from allsorts.io.entries import COMMENTS, FIGURE, Below, Row, figure_places
from allsorts.io.header_rows import heads_groups
from allsorts.parsing.columns import GAPS


def without_comments(rows: list[Row], filled: list[int]) -> list[int]:
    """The rows that are no comments. The last of those at the top may be the header, though."""
    plain = [number for number in filled if not rows[number][0].startswith(COMMENTS)]
    if not plain or (plain[-1] < filled[-1] and 2 * len(plain) < len(filled)):
        return filled  # a column of entries such as #12
    later = [n for n in filled if n >= plain[0] and not rows[n][0].startswith(("# ", "// "))]
    if plain[0] == filled[0]:
        return later
    last, after = filled[filled.index(plain[0]) - 1], rows[plain[0]]
    row, has_figures = rows[last], any(figure_places(rows[number]) for number in later)
    is_header = len(row) == len(after) > 1 and all(row[:2]) and not row[0].endswith(":")
    if is_header and (figure_places(after) if has_figures else not row[0].startswith("# ")):
        return [last, *later]
    return later


def first_header_row(typed: list[Row], rows: list[Row], filled: list[int]) -> int:
    """The first row that is not a title."""
    sizes = {number: sum(map(bool, rows[number])) for number in filled}
    usual = median_low([sizes[number] for number in filled[len(filled) // 2 :]])
    for before, number in pairwise(filled[:10]):  # details of an export, then a blank row
        is_wider = sizes[number] > max(sizes[other] for other in filled if other < number)
        if number > before + 1 and is_wider and not figure_places(rows[number]):
            return number
    for number, following in pairwise(filled):
        row, after = rows[number], rows[following]
        later = [rows[other] for other in filled if other > following]
        size = sizes[number] + (not row[0] and len(row) > 1 and bool(row[1]))  # pandas' index
        names_follow = not figure_places(after) and any(map(figure_places, later))
        is_remark = size <= 2 and (row[0].endswith(":") or row[0].startswith("sep="))
        is_sentence = _is_prose(typed[number]) and not _is_prose(typed[following])
        if following == number + 1 and not is_sentence and heads_groups(row, after, Below(later)):
            return number
        is_outdone = size < sizes[following] or len(row) > len(after) or is_sentence
        is_title = (
            2 * size <= usual
            or (is_remark and (names_follow or size < usual))
            or (is_outdone and names_follow and _is_headed(after, later[0]))
        )
        if not is_title:
            # A row that starts with a figure is data, under a title or else a header that is short.
            has_title = sizes[filled[0]] == 1 and usual > 2
            return filled[0] if FIGURE.fullmatch(row[0]) and not has_title else number
    return filled[0]


def _is_prose(typed: Row) -> bool:
    """Whether a row is a sentence, cut at commas that each have a space after them."""
    return any(cell.startswith(" ") for cell in typed[1:]) and " " in typed[0].strip()


def _is_headed(row: Row, below: Row) -> bool:
    """Whether a row has distinct words, and one over each figure below it."""
    words = [cell for cell in row if cell]
    over = [row[place].lower() if place < len(row) else "" for place in figure_places(below)]
    return len(set(words)) == len(words) and not any(cell in GAPS for cell in over)
