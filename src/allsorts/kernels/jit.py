"""The decorators that every kernel uses."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_REORDERED_SUMS = {"reassoc", "nsz", "contract"}


class _DispensableCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, in which a damaged or unwritable file costs only the time to compile."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()  # so that the next save replaces it
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # saving reads the index too
            super().save_overload(signature, compiled)


def _compiled(function: Function, **options: Any) -> Function:
    compiled = numba.njit(
        function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
    )
    with suppress(RuntimeError):  # no folder that the cache could be written to
        compiled._cache = _DispensableCache(function)  # as ``cache=True`` sets Numba's own
    return compiled


def kernel(function: Function) -> Function:
    """Compile on first use with exact arithmetic, so that no answer depends on its block."""
    return _compiled(function)


def lean_kernel(function: Function) -> Function:
    """A `kernel` that makes no arrays. It need not count references, and compiles far sooner."""
    return _compiled(function, _nrt=False, no_rewrites=True)


def subroutine(function: Function) -> Function:
    """Compile as a part of each kernel that calls it, with that kernel's options."""
    return register_jitable(forceinline=True, no_cfunc_wrapper=True, no_rewrites=True)(function)


def summing_kernel(function: Function) -> Function:
    """Compile on first use, allowing sums in any order."""
    return _compiled(function, fastmath=_REORDERED_SUMS)
