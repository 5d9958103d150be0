"""The options that commands share, in groups, and how their values are typed.

A group is a function whose parameters are options, and which returns them as fields of a spec.
"""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from allsorts.core.errors import InputError
from allsorts.core.spec import TEXT_SETTINGS

USUAL_FOLDER = Path("allsorts-output")
_LONG_KINDS = "events", "sequence", "series"  # which, given alone, are that of the first file

Options: TypeAlias = dict[str, Any]
Files: TypeAlias = Annotated[
    list[str],
    typer.Argument(metavar="FILE", help="The table, then files or folders that join it by id."),
]


def option(flags: str, metavar: str, help: str) -> Any:
    """An option with a value."""
    return typer.Option(*flags.split(), metavar=metavar, help=help, show_default=False)


Output: TypeAlias = Annotated[
    Path, option("--output -o", "FILE", "The file to write: .csv, .tsv, .parquet or .xlsx.")
]
OutputFolder: TypeAlias = Annotated[
    Path, option("--output -o", "DIR", f"The folder for the results. Default: {USUAL_FOLDER}.")
]
ModelFile: TypeAlias = Annotated[
    str, typer.Argument(metavar="MODEL", help="A model.allsorts file.")
]
Scheduler: TypeAlias = Annotated[
    str | None, option("--scheduler", "ADDRESS", "Run on the workers of a Dask scheduler.")
]
Outcomes: TypeAlias = Annotated[
    list[str] | None,
    option("--outcome", "PATTERN", "Keep out of the fit, and report by cluster."),
]
Survival: TypeAlias = Annotated[
    str | None, option("--survival", "TIME,EVENT", "A censored outcome, as in months,died.")
]
CaseWeight: TypeAlias = Annotated[
    str | None, option("--case-weight", "COL", "How many objects each row stands for.")
]
Partitioned: TypeAlias = Annotated[
    bool, typer.Option("--partitioned", help="Write the labels as a folder of CSV files.")
]


def opening(
    id: Annotated[str | None, option("--id", "COL", "The id column.")] = None,
    sheet: Annotated[str | None, option("--sheet", "NAME", "The sheet of a workbook.")] = None,
    encoding: Annotated[
        str | None, option("--encoding", "NAME", "That of the text files. Default: detected.")
    ] = None,
    decimal: Annotated[str | None, option("--decimal", "MARK", "The decimal mark: . or ,")] = None,
    date_order: Annotated[
        str | None, option("--date-order", "ORDER", "day-first or month-first.")
    ] = None,
    as_of: Annotated[
        str | None, option("--as-of", "DAY", "From when a log's recency is counted: 2025-01-31.")
    ] = None,
    jobs: Annotated[int | None, option("--jobs -j", "N", "Threads. Default: every core.")] = None,
) -> Options:
    """What every command that opens files takes."""
    cells = {"encoding": encoding, "decimal": decimal, "date_order": date_order}
    return {"id": id, "sheet": sheet, **cells, "as_of": as_of, "jobs": jobs}


def comparing(
    kind: Annotated[
        list[str] | None, option("--kind", "NAME=KIND", "The kind of a column or side file.")
    ] = None,
    order: Annotated[
        list[str] | None, option("--order", "COL=A,B,C", "An ordinal's levels, lowest first.")
    ] = None,
    weight: Annotated[
        list[str] | None, option("--weight", "NAME=W", "How much a field or part counts.")
    ] = None,
    use: Annotated[
        list[str] | None, option("--use", "PATTERN", "Compare only these columns, as in 'q*'.")
    ] = None,
    ignore: Annotated[
        list[str] | None, option("--ignore", "PATTERN", "Leave out columns or a side file.")
    ] = None,
    outcome: Outcomes = None,
    survival: Survival = None,
    case_weight: CaseWeight = None,
    adjust: Annotated[
        list[str] | None, option("--adjust", "COL", "Take out the effect of a batch, site or age.")
    ] = None,
    missing: Annotated[
        list[str] | None, option("--missing", "CODES", "Codes that mean a gap, as in 99,-9.")
    ] = None,
    setting: Annotated[
        list[str] | None,
        option("--set", "NAME.KEY=VALUE", "A setting of a part; as method.KEY, of the method."),
    ] = None,
    scaling: Annotated[
        str | None, option("--scaling", "HOW", "Scale each part by rank (default) or max.")
    ] = None,
    spec: Annotated[
        str | None, option("--spec", "FILE.toml", "Options from a file. These here override it.")
    ] = None,
) -> Options:
    """How columns and files become parts."""
    orders = {
        name: {"order": [level.strip() for level in levels.split(",")]}
        for name, levels in pairs_in(order, "--order", "size=S,M,L")
    }
    settings: dict[str, Options] = dict(orders)
    for name, value in pairs_in(setting, "--set", "labs.band=0.2"):
        owner, _, key = name.rpartition(".")
        settings.setdefault(owner or "method", {})[key.replace("-", "_")] = _value(value, key)
    kind = [f"table={each}" if each in _LONG_KINDS else each for each in kind or ()]
    kinds = dict(pairs_in(kind, "--kind", "stage=ordinal"))
    return {
        "kinds": dict.fromkeys(orders, "ordinal") | kinds,
        "weights": {name: _value(w) for name, w in pairs_in(weight, "--weight", "notes=0.5")},
        "use": use,
        "ignore": ignore,
        "outcomes": outcome,
        "survival": survival,
        "case_weight": case_weight,
        "adjust": adjust,
        "missing": [code for codes in missing or () for code in codes_in(codes)],
        "method_settings": None if "method" in orders else settings.pop("method", None),
        "settings": settings,
        "scaling": scaling,
        "spec": spec,
    }


def counting(
    count: Annotated[
        str | None, option("-k", "N|MIN-MAX", "The number of clusters. Default: chosen.")
    ] = None,
) -> Options:
    """What every command that clusters takes."""
    if count is None:
        return {}
    if not (found := re.fullmatch(r"\s*(\d{1,9})(?:\s*-\s*(\d{1,9}))?\s*", count)):
        raise InputError(f"-k cannot be {count!r}. Give a number, as in 4, or a range, as in 2-8.")
    return {"n_clusters": (int(found[1]), int(found[2])) if found[2] else int(found[1])}


def seeding(
    seed: Annotated[int | None, option("--seed", "N", "The random seed. Default: 0.")] = None,
) -> Options:
    """What every command that draws at random takes."""
    return {"seed": seed}


def pairs_in(entries: list[str] | None, flag: str, example: str) -> Iterator[tuple[str, str]]:
    """The name and the value in each use of an option such as ``--kind``."""
    for entry in entries or ():
        # A level may hold "=", as in ">=65"; elsewhere only the name may.
        name, _, value = entry.partition("=") if flag == "--order" else entry.rpartition("=")
        if not name or not value:
            raise InputError(f"{flag} cannot be {entry!r}. Write it as in {flag} {example}.")
        yield name, value


def codes_in(text: str) -> list[Any]:
    """Codes between commas or, where one holds a comma, in a list as TOML writes it."""
    if text.startswith("[") and isinstance(codes := _value(text), list):
        return codes
    codes = [code.strip() for code in text.split(",") if code.strip()]
    return [_value(code) if re.fullmatch(r"-?\d+(\.\d+)?", code) else code for code in codes]


def _value(text: str, key: str = "") -> Any:
    """A number, a truth value or a list where the text is one, and otherwise the text."""
    if key in TEXT_SETTINGS:
        return text
    if key == "missing":
        return codes_in(text)
    try:
        return tomllib.loads(f"value = {re.sub(r'^[.]', '0.', text)}")["value"]
    except tomllib.TOMLDecodeError:
        if "," in text:
            return [_value(item.strip()) for item in text.split(",")]
        return {"true": True, "false": False}.get(text.lower(), text)
