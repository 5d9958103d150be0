"""The decorator that every kernel uses."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_REORDERED_SUMS = {"reassoc", "nsz", "contract"}


def _compiled(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # no folder that the cache could be written to
        return numba.njit(function, **options)


def kernel(function: Function) -> Function:
    """Compile on first use with exact arithmetic, so that no answer depends on its block."""
    return _compiled(function)


def summing_kernel(function: Function) -> Function:
    """Compile on first use, allowing sums in any order."""
    return _compiled(function, fastmath=_REORDERED_SUMS)
