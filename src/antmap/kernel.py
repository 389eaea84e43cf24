"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops use vector instructions. The other fast-math flags would make infinity undefined.
_REORDERED_SUMS = {"reassoc", "contract", "nsz"}


def kernel(signature: str, *, exact: bool = False) -> Callable[[Function], Function]:
    """Compile a function as its module is imported, or load it from numba's cache.

    The one fixed signature means that no argument can cause a second compilation in mid-run.
    `exact` keeps the arithmetic in the order written, so that plain Python gives the same bits.
    """
    fastmath = False if exact else _REORDERED_SUMS
    compile_ = numba.njit(signature, cache=True, nogil=True, fastmath=fastmath, error_model="numpy")
    return cast(Callable[[Function], Function], compile_)


def inlined(function: Function) -> Function:
    """A helper that becomes part of each kernel that calls it.

    Keep it in its callers' file: numba's cache notices changes to that file only.
    """
    return cast(Function, numba.njit(inline="always")(function))
