"""Spec files: the options of a run as editable TOML."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from allsorts.core.errors import InputError, unknown
from allsorts.core.spec import Spec
from allsorts.io.decoding import to_utf8
from allsorts.schema.naming import as_day
from allsorts.schema.objects import UNUSED, Objects

VERSION = 1
# What to show, commented out, for an option that is not set.
_EXAMPLES = {
    "id": "id",
    "use": ["q*"],
    "outcomes": ["survived"],
    "survival": ["months", "died"],
    "case_weight": "wt",
    "adjust": ["site"],
    "examples": {"P07": "frail", "P12": "fit"},
    "missing": [99, -9],
    "sheet": "Sheet1",
    "encoding": "cp1250",
    "decimal": ",",
    "date_order": "day-first",
    "as_of": "2025-01-31",
    "n_clusters": [2, 8],
    "alternative": 1,
    "jobs": 4,
    "min_size": 0.05,
    "edits": [{"merge": [2, 4]}, {"split": 1, "into": 2}],
    "noun": "customers",
}


def read_spec(path: str | os.PathLike[str]) -> Spec:
    """Read a spec file, such as `spec_text` writes.

    Raises
    ------
    InputError
        If the file is not TOML, has an unknown key or a value of the wrong type, or is from a
        newer version.
    """
    try:
        options = tomllib.loads(to_utf8(Path(path).read_bytes(), str(path))[0].decode())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Mend that line.") from None
    if not options:
        raise InputError(f"{path} holds no options. Write one with `allsorts inspect`.")
    version = options.pop("version", VERSION)
    if type(version) is not int or version < 1:
        raise InputError(f"{path} has the version {version!r}. Write version = {VERSION}.")
    if version > VERSION:
        raise InputError(
            f"{path} is a spec file of version {version}, newer than the version {VERSION} that "
            "this release reads. Upgrade allsorts."
        )
    if "as_of" in options:  # TOML has dates of its own
        options["as_of"] = as_day(options["as_of"])
    known = [option.name for option in fields(Spec)]
    for name in options.keys() - known:
        raise unknown(f"option in {path}:", name, known)
    try:
        return msgspec.convert(options, Spec)
    except msgspec.ValidationError as error:
        found = str(error).replace("$.", "")
        raise InputError(f"{path} has a wrong value: {found}. Mend that option.") from None


def spec_text(objects: Objects) -> str:
    """A spec file that reads the same inputs into the same objects, with reasons as comments."""
    spec = objects.spec
    lines = ["# Options for allsorts. Edit them, then pass this file with --spec."]
    lines += [f"version = {VERSION}", ""]
    for option in fields(spec):
        name, value = option.name, getattr(spec, option.name)
        if name == "ignore" or option.default_factory is dict:
            continue
        is_set = value not in (None, ())
        if is_set or name in _EXAMPLES:
            lines.append(_entry(name, value) if is_set else f"# {_entry(name, _EXAMPLES[name])}")
    lines += ["", "# To use one of these, delete its line and give it a kind below.", "ignore = ["]
    left_out = {name: why for name, why in objects.left_out.items() if why != UNUSED}
    lines += [f"    {_value(name)},{_comment(why)}" for name, why in left_out.items()]
    lines += ["]", "", "[kinds]"]
    used: dict[str, Any] = {
        **objects.logs,
        **objects.fields,
        **objects.outcomes,
        **objects.confounders,
    }
    lines += [_entry(name, found.kind) + _comment(found.reason) for name, found in used.items()]
    lines += ["", "# A part or field counts 1 unless it is listed here.", "[weights]"]
    lines += [_entry(name, weight) for name, weight in spec.weights.items()]
    lines += ["", '# Names for the clusters, as in 0 = "Loyal".', "[names]"]
    lines += [_entry(number, name) for number, name in spec.names.items()]
    for name, settings in spec.settings.items():
        shown = [_entry(*item) for item in settings.items() if item[1] is not None]
        lines += ["", f"[settings.{_key(name)}]", *shown] if shown else []
    shown = [_entry(*item) for item in spec.method_settings.items() if item[1] is not None]
    return "\n".join([*lines, "", "[method_settings]", *shown, ""])


def _entry(name: str, value: Any) -> str:
    return f"{_key(name)} = {_value(value)}"


def _key(name: str) -> str:
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")


def _value(value: Any) -> str:
    """A value on one line."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_entry(*item) for item in value.items())} }}"
    return tomli_w.dumps({"": value}).removeprefix('"" = ').rstrip("\n")


def _comment(text: str) -> str:
    return "  # " + "".join(char if char.isprintable() else " " for char in text)
