"""Pieces of SQL, in the subset that SQLite, DuckDB and PostgreSQL share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

DOUBLE = "DOUBLE PRECISION"
_STEP = re.compile(r"'(?:[^']|'')*'|\"(?:[^\"]|\"\")*\"|\b(v\d+)\b")
_MOST_TERMS = 25  # in one flat sum: SQLite refuses an expression that nests 1,000 deep


class NotInSqlError(Exception):
    """Raised by a parser or a kind whose work SQL cannot do."""


@dataclass
class Steps:
    """Named expressions over one row, each of which may use those before it."""

    dialect: str
    expressions: dict[str, str] = field(default_factory=dict)
    depths: dict[str, int] = field(default_factory=dict)

    def let(self, expression: str) -> str:
        """A name for an expression, which is then worked out once however often it is used."""
        if expression in self.expressions:
            return expression
        name = f"v{len(self.expressions)}"
        self.depths[name] = 1 + max((self.depths[used] for used in steps_in(expression)), default=0)
        self.expressions[name] = expression
        return name

    def as_number(self, text: str) -> str:
        """The number that some text in lower case spells, or else NULL."""
        text = self.let(text)
        if self.dialect == "sqlite":  # whose CAST makes 0 of any word
            test = f"{text} GLOB '*[0-9]*' AND {text} NOT GLOB '*[^0-9.e+-]*'"
        else:
            test = f"{text} ~ '^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?$'"
        return self.let(f"CASE WHEN {test} THEN CAST({text} AS {DOUBLE}) END")

    def split(self, text: str, separator: str) -> tuple[str, str]:
        """The text before the first separator, and that after it."""
        text, find = self.let(text), "INSTR" if self.dialect == "sqlite" else "STRPOS"
        place = f"{find}({text} || {string(separator)}, {string(separator)})"
        return f"SUBSTR({text}, 1, {place} - 1)", f"SUBSTR({text}, {place} + 1)"


def steps_in(expression: str) -> set[str]:
    """The names from `Steps.let` that an expression uses, outside its quotes."""
    return set(_STEP.findall(expression)) - {""}


def number(value: float) -> str:
    """A constant that is never whole, so that no division by it is rounded."""
    spelled = str(value + 0.0)  # a float32 keeps its short spelling
    return f"({spelled})" if value < 0 else spelled  # or x - -1 could begin a comment


def string(text: str) -> str:
    """Text as a constant."""
    return "'" + text.replace("\0", "").replace("'", "''") + "'"


def identifier(name: str) -> str:
    """The name of a table or a column."""
    return '"' + name.replace("\0", "").replace('"', '""') + '"'


def total(terms: Iterable[str]) -> str:
    """The sum of any number of terms."""
    terms = list(terms) or ["0"]
    if len(terms) <= _MOST_TERMS:
        return " + ".join(terms)
    starts = range(0, len(terms), _MOST_TERMS)
    return total(f"({total(terms[start : start + _MOST_TERMS])})" for start in starts)


def case(branches: Iterable[tuple[object, object]], of: str = "", otherwise: object = None) -> str:
    """The result of the first branch whose condition holds, or whose value ``of`` has."""
    whens = [f"WHEN {condition} THEN {result}" for condition, result in branches]
    if not whens:
        return f"CAST(NULL AS {DOUBLE})" if otherwise is None else str(otherwise)
    ending = "" if otherwise is None else f"ELSE {otherwise}"
    return " ".join(filter(None, ["CASE", of, *whens, ending, "END"]))
