"""Cluster objects described by all sorts of data at once.

Names are imported on first use, so that importing the package and ``allsorts --help`` stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_PUBLIC = {
    "allsorts.api": ["cluster", "distances", "read"],
    "allsorts.errors": ["InputError"],
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_MODULE_OF)

if TYPE_CHECKING:
    from allsorts.api import cluster as cluster
    from allsorts.api import distances as distances
    from allsorts.api import read as read
    from allsorts.errors import InputError as InputError


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'allsorts' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
