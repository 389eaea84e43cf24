"""How every numba kernel is compiled. Importing a module that has kernels costs nothing until one is needed."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from antmap.common.progress import COMPILING, Progress

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops use vector instructions. The other fast-math flags would make infinity undefined.
_REORDERED_SUMS = {"reassoc", "contract", "nsz"}

_compiling = threading.Lock()
_kernels: list["_Kernel"] = []
_unwrapped_helpers: list[Callable[..., Any]] = []


class _Kernel:
    def __init__(self, function: Callable[..., Any], signature: str, is_exact: bool) -> None:
        self._function = function
        self._signature = signature
        self._is_exact = is_exact
        self.compiled: Callable[..., Any] | None = None

    def __call__(self, *arguments: object) -> Any:
        return (self.compiled or self.load())(*arguments)

    def load(self) -> Callable[..., Any]:
        """Take the machine code from numba's cache, or compile it."""
        with _compiling:
            if self.compiled is None:
                self.compiled = self._compile()
            return self.compiled

    def _compile(self) -> Any:
        import numba

        while _unwrapped_helpers:
            # numba looks a helper up in its module as it compiles the caller, and needs its own wrapper there.
            helper = _unwrapped_helpers.pop()
            helper.__globals__[helper.__name__] = numba.njit(inline="always")(helper)
        fastmath = False if self._is_exact else _REORDERED_SUMS
        options: dict[str, Any] = {"nogil": True, "fastmath": fastmath, "error_model": "numpy"}
        try:
            return numba.njit(self._signature, cache=True, **options)(self._function)
        except RuntimeError:  # neither the package's folder nor the user's cache can be written
            return numba.njit(self._signature, **options)(self._function)


def kernel(signature: str, *, exact: bool = False) -> Callable[[Function], Function]:
    """Mark a function to be compiled. With one fixed signature, no argument can cause a second compilation.

    `exact` keeps the arithmetic in the order written, so that plain Python gives the same bits.
    """

    def register(function: Function) -> Function:
        _kernels.append(_Kernel(function, signature, exact))
        return cast(Function, _kernels[-1])

    return register


def inlined(function: Function) -> Function:
    """Mark a helper that becomes part of each kernel that calls it.

    Keep it in its callers' file: numba's cache notices changes to that file only.
    """
    _unwrapped_helpers.append(function)
    return function


def load_kernels(progress: Progress) -> None:
    """Load the kernels of all imported modules now, and report it if any must first be compiled."""
    waiting = [kernel for kernel in _kernels if kernel.compiled is None]
    if not waiting:
        return
    from numba.core import event

    class Announcer(event.Listener):
        def on_start(self, _: object) -> None:
            progress(COMPILING, 0, None)

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        for kernel in waiting:
            kernel.load()
