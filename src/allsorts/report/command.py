"""The command or the call that repeats a run."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from allsorts.core.sheet import Sheet
from allsorts.core.spec import TEXT_SETTINGS, Spec
from allsorts.io.suffixes import unpacked_name
from allsorts.schema.objects import Objects
from allsorts.schema.options import READING_OPTIONS


def ignored_columns(objects: Objects) -> list[str]:
    """A stand-in for each ignored column's name. A run stops at one, so it cannot mislead."""
    files = {sheet.name for sheet in objects.sheets} - {s.name for s in _used_sheets(objects)}
    columns = objects.spec.ignored - files
    return [f"IGNORED_{at + 1}" for at in range(len(columns))]


def repeating(objects: Objects, summary: Mapping[str, Any], records: bool) -> str:
    """A command if every input was a file, and otherwise Python. Ignored files are not given."""
    sheets, settings = _used_sheets(objects), summary["settings"]
    if not records:  # folders are often named after people
        sheets = [replace(s, origin=s.path.name) if s.path else s for s in sheets]
    usual = vars(Spec()) | {"seed": None, "jobs": settings["jobs"]}
    chosen = {
        name: {k: v for k, v in own.items() if v is not None}
        for name, own in settings["settings"].items()
    }
    given = settings | {
        "ignore": ignored_columns(objects),
        "settings": {n: s for n, s in chosen.items() if s},
    }
    implied = settings["survival"][:2]
    given["outcomes"] = [name for name in given["outcomes"] if name not in implied]
    given["kinds"] = {name: kind for name, kind in given["kinds"].items() if name not in implied}
    given = {key: v for key, v in given.items() if v != usual[key] and v not in ([], {})}
    if summary["n_moved"] is not None:
        given["previous"] = "EARLIER_MODEL"
    if is_python(objects):
        return _in_python(sheets, given)
    start = shlex.join(["allsorts", "cluster", *(sheet.origin for sheet in sheets)])
    return " \\\n  ".join([start, *map(shlex.join, _flags(given))])


def is_python(objects: Objects) -> bool:
    """Whether some input was not a file under its own name, so that no command could give it."""
    sheets = _used_sheets(objects)
    return not all(sheet.path and sheet.name == unpacked_name(sheet.path).stem for sheet in sheets)


def as_options(given: Mapping[str, Any]) -> str:
    """Some of a spec's keys, as they are typed on the command line."""
    return " ".join(map(shlex.join, _flags(given)))


def for_editing(objects: Objects, summary: Mapping[str, Any], records: bool) -> dict[str, Any]:
    """What the page adds the reader's edits to. Names are apart, since a merge takes some away."""
    settings = summary["settings"]
    unnamed = repeating(objects, {**summary, "settings": settings | {"names": {}}}, records)
    return {"unnamed": unnamed, "names": settings["names"], "is_python": is_python(objects)}


def _in_python(sheets: list[Sheet], given: dict[str, Any]) -> str:
    table, *sides = (repr(sheet.origin) if sheet.path else "frame" for sheet in sheets)
    named = [f"**{{{s.name!r}: {side}}}" for s, side in zip(sheets[1:], sides, strict=True)]
    reading = [f"{key}={given.pop(key)!r}" for key in READING_OPTIONS if key in given]
    given["random_state"] = given.pop("seed")
    fitting = [f"{key}={tuple(v) if isinstance(v, list) else v!r}" for key, v in given.items()]
    return (
        f"objects = allsorts.read({', '.join([table, *reading, *named])})\n"
        f"result = allsorts.cluster({', '.join(['objects', *fitting])})"
    )


def _used_sheets(objects: Objects) -> list[Sheet]:
    table, *sides = objects.sheets
    return [table, *(s for s in sides if s.name not in objects.spec.ignore or s.name in s.frame)]


def _flags(given: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in given.items():
        if key == "n_clusters":
            yield "-k", "-".join(map(str, value)) if isinstance(value, list) else str(value)
        elif key in ("use", "ignore", "outcomes", "adjust"):
            yield from ((f"--{key.removesuffix('s')}", name) for name in value)
        elif key == "survival":
            yield "--survival", ",".join(value)
        elif key == "missing":
            has_commas = any("," in str(code) for code in value)
            yield "--missing", _typed(key, value) if has_commas else ",".join(map(str, value))
        elif key == "examples" and isinstance(value, Mapping):
            yield from (("--example", f"{each}={name}") for each, name in value.items())
        elif key == "alternative" and isinstance(value, list | tuple):
            yield "--alternative", "=".join(map(str, value))
        elif key == "edits":
            yield from map(_edit_flag, value)
        elif key in ("kinds", "weights", "names"):
            yield from ((f"--{key[:-1]}", f"{name}={each}") for name, each in value.items())
        elif key.endswith("settings"):
            for owner, own in (value if key == "settings" else {"method": value}).items():
                yield from (("--set", f"{owner}.{k}={_typed(k, v)}") for k, v in own.items())
        else:
            yield f"--{key.replace('_', '-')}", str(value)


def _edit_flag(edit: Mapping[str, Any]) -> tuple[str, str]:
    if "merge" in edit:
        return "--merge", ",".join(map(str, edit["merge"]))
    return "--split", f"{edit['split']}={edit.get('into', 2)}".removesuffix("=2")


def _typed(key: str, value: Any) -> str:
    if key in TEXT_SETTINGS:
        return ",".join(value) if isinstance(value, list) else str(value)
    is_bare = isinstance(value, str) and value.isalpha()
    return value if is_bare else json.dumps(value, ensure_ascii=False)
