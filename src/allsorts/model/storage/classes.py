"""The classes that a model file may name: our own fitted dataclasses, and the registered kinds.

A file holds short names, never import paths. So a class may move without breaking files, and a
file cannot have anything imported. A class that is renamed keeps its old name in ``stored_as``.
"""

import sys
from collections.abc import Collection, Iterator
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from allsorts.core.errors import InputError
from allsorts.kinds import KINDS

_KIND = "kind:"
_HOMES = ("model", "algorithms", "space", "kinds", "methods", "kernels")


def stored_fields(cls: type) -> list[str]:
    """The fields that make an instance. The others are caches."""
    return [field.name for field in fields(cls) if field.init]


def name_of(cls: type) -> str:
    """What a file calls the class."""
    for name, kind in KINDS.items():
        if kind is cls:
            return _KIND + name
    if cls.__module__ not in _our_modules():
        raise InputError(
            f"A model file cannot hold a {cls.__name__}. A kind of your own must be registered, "
            "and keep only plain values and arrays."
        )
    return _short_name(cls)


def class_named(name: str, stored: Collection[str]) -> type | None:
    """The class of that name which takes those fields, if there is one."""
    if name.startswith(_KIND):
        return KINDS.get(name.removeprefix(_KIND))
    return next((c for c in our_classes() if _short_name(c) == name and _takes(c, stored)), None)


def our_classes() -> Iterator[type]:
    """Our dataclasses. Modules are imported only as far as the search goes."""
    for module in sorted(_our_modules(), key=lambda module: module not in sys.modules):
        yield from _defined_in(module)


@cache
def _defined_in(module: str) -> list[type]:
    classes = [item for item in vars(import_module(module)).values() if isinstance(item, type)]
    return [cls for cls in classes if is_dataclass(cls) and cls.__module__ == module]


@cache
def _our_modules() -> list[str]:
    root = Path(__file__).parents[2]
    files = [path for home in _HOMES for path in sorted((root / home).rglob("*.py"))]
    names = [".".join(path.relative_to(root.parent).with_suffix("").parts) for path in files]
    return [name.removesuffix(".__init__") for name in names]


def _short_name(cls: type) -> str:
    return vars(cls).get("stored_as", cls.__name__)


def _takes(cls: type, stored: Collection[str]) -> bool:
    needed = {f.name for f in fields(cls) if f.init and f.default is f.default_factory is MISSING}
    return needed <= set(stored) <= set(stored_fields(cls))
