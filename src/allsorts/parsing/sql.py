"""Cells as a database reads them. A column may have its proper type there, or hold text."""

from collections.abc import Collection, Iterable, Sequence
from string import ascii_lowercase

from allsorts.core.sql import Steps, case, number, string, total

_BEFORE, _AFTER = "<>=~$€£¥", "%€+*"  # signs that leave a number's value as it is
_WORDS = ascii_lowercase + ' ."'  # that may follow an amount
# For a unit: what parts an amount such as 5'8" or 1:05:30, and the sizes of two parts and of three.
_COMPOUNDS = {
    "in": ("'", (12, 1), (12, 1, 0)),
    "min": (":", (1, 1 / 60), (60, 1, 1 / 60)),
    "h": (":", (1, 1 / 60), (1, 1 / 60, 1 / 3600)),
}
_DAYS_TO_1970 = 719_469  # from 29 February of the year 0


def text_of(cell: str) -> str:
    """A cell of any type as text in lower case, which is empty for NULL."""
    return f"LOWER(TRIM(COALESCE(CAST({cell} AS TEXT), '')))"


def number_in(
    steps: Steps, cell: str, decimal: str | None, unit: str, codes: Collection[float]
) -> str:
    """A number, with any signs, thousands and the fitted unit taken off."""
    text = f"LOWER(CAST({cell} AS TEXT))"
    for extra in [f"{unit}s", unit, " "] if unit else [" "]:
        text = _replaced(text, extra, "")
    text = f"RTRIM(LTRIM({text}, {string(_BEFORE)}), {string(_AFTER)})"
    if decimal == ",":  # a column of numbers still gives a point
        text = steps.let(text)
        with_point = _replaced(_replaced(text, ".", ""), ",", ".")
        text = case([(f"{text} LIKE '%,%'", with_point)], otherwise=text)
    else:
        text = _replaced(text, ",", "")
    value = steps.as_number(text)
    if unit in _COMPOUNDS:
        value = steps.let(f"COALESCE({value}, {_compound(steps, cell, *_COMPOUNDS[unit])})")
    if not codes:
        return value
    return steps.let(case([(f"{value} NOT IN ({', '.join(map(number, codes))})", value)]))


def hours_in(steps: Steps, cell: str) -> str:
    """The hours in a reading such as ``21:30`` or ``9:30 pm``."""
    text = steps.let(text_of(cell))
    digits = _replaced(_replaced(_replaced(text, "am", ""), "pm", ""), " ", "")
    digits = case([(f"{text} LIKE '%:%' OR {text} LIKE '%m'", digits)])
    hour, minute, second = _numbers(steps, digits, ":", 3)
    halves = [
        (f"{text} LIKE '%am' AND {hour} = 12", -12),
        (f"{text} LIKE '%pm' AND {hour} < 12", 12),
    ]
    return f"{hour} + {case(halves, otherwise=0)} + {_hours(minute, second)}"


def days_in(
    steps: Steps, cell: str, is_month_first: bool, first_year: int, gaps: Collection[str]
) -> str:
    """Days since 1970 of a date in digits. Every database spells its own with the year first."""
    whole = steps.let(text_of(cell))
    text = case([(is_among(whole, gaps), "''")], otherwise=_replaced(whole, "t", " "))
    date, clock = steps.split(text, " ")
    date = _replaced(_replaced(date, "/", "-"), ".", "-")
    first, second, third = _numbers(steps, date, "-", 3)
    hour, minute, seconds = _numbers(steps, f"SUBSTR({clock}, 1, 8)", ":", 3)

    def either(year_first: str, year_last: str) -> str:
        return case([(f"{first} > 31", year_first)], otherwise=year_last)

    short = f"{third} + 100 * FLOOR(({first_year + 99} - {third}) / 100)"
    year = either(first, case([(f"{third} < 100", short)], otherwise=third))
    month = steps.let(either(second, first if is_month_first else second))
    day = either(f"COALESCE({third}, 1)", second if is_month_first else first)
    # Years are counted from March, so that the leap day comes last.
    year = steps.let(f"{year} - {case([(f'{month} < 3', 1), (f'{month} < 13', 0)])}")
    months = case([(f"{month} < 3", f"{month} + 9")], otherwise=f"{month} - 3")
    leaps = f"FLOOR({year} / 4) - FLOOR({year} / 100) + FLOOR({year} / 400)"
    days = f"365 * {year} + {leaps} + FLOOR((153 * {months} + 2) / 5) + {day} - {_DAYS_TO_1970}"
    return steps.let(f"{days} + (COALESCE({hour}, 0) + {_hours(minute, seconds)}) / 24")


def label_in(steps: Steps, cell: str) -> str:
    """A label's text, with its spaces tidied."""
    text = _replaced(text_of(cell), "\N{NO-BREAK SPACE}", " ")
    return steps.let(f"TRIM({_replaced(_replaced(text, '  ', ' '), '  ', ' ')})")


def is_among(text: str, labels: Iterable[str]) -> str:
    """Whether text that a database has put in lower case is one of some labels, in any case."""
    # Some databases change the case of ASCII letters alone.
    cased = (each for label in labels for each in (label, label.upper(), label.title()))
    lowered = (
        each for c in cased for each in (c.lower(), c.encode(errors="replace").lower().decode())
    )
    return f"{text} IN ({', '.join(map(string, dict.fromkeys(lowered)))})"


def _replaced(text: str, old: str, new: str) -> str:
    return f"REPLACE({text}, {string(old)}, {string(new)})"


def _numbers(steps: Steps, text: str, separator: str, count: int) -> list[str]:
    numbers = []
    for _ in range(count):
        first, text = steps.split(text, separator)
        numbers.append(steps.as_number(first))
    return numbers


def _compound(
    steps: Steps, cell: str, separator: str, of_two: Sequence[float], of_three: Sequence[float]
) -> str:
    text = f"RTRIM({text_of(cell)}, {string(_WORDS)})"
    parts = _numbers(steps, text, separator, 3)
    two, three = (
        total(f"{part} * {number(size)}" for part, size in zip(parts, sizes, strict=False))
        for sizes in (of_two, of_three)
    )
    return f"COALESCE({three}, {two})"


def _hours(minutes: str, seconds: str) -> str:
    return f"COALESCE({minutes}, 0) / 60 + COALESCE({seconds}, 0) / 3600"
