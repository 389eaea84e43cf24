"""How every numba kernel is compiled."""

from collections.abc import Callable
from functools import partial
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
    compiler = partial(numba.njit, signature, nogil=True, fastmath=fastmath, error_model="numpy")

    def compile_(function: Function) -> Function:
        try:
            return cast(Function, compiler(cache=True)(function))
        except RuntimeError:  # neither the package's folder nor the user's cache can be written
            return cast(Function, compiler()(function))

    return compile_


def inlined(function: Function) -> Function:
    """A helper that becomes part of each kernel that calls it.

    Keep it in its callers' file: numba's cache notices changes to that file only.
    """
    return cast(Function, numba.njit(inline="always")(function))
