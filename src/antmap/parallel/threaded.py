"""Work on threads, for kernels and numpy, which release the GIL."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# A pool's threads see the default, so nested maps run in the thread that calls them.
_threads = ContextVar("threads", default=1)


def usable_cores(jobs: int | None) -> int:
    """`jobs`, or by default the cores that this process may use, within a container's limit."""
    return jobs or _all_cores()


@cache
def _all_cores() -> int:
    import loky

    return int(loky.cpu_count())


@cache
def _thread_pools() -> Any:
    """Finding the loaded libraries takes longer than labelling a page. numpy's BLAS is the only one that is used."""
    import numpy  # noqa: F401 - it must be loaded to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _SerialBlas:
    """Holds BLAS to one thread for as long as any run is under way. Its threads change the low bits of results."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._runs:
                self._limits = _thread_pools().limit(limits=1, user_api="blas")
            self._runs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._runs -= 1
            if not self._runs:
                self._limits.restore_original_limits()


_serial_blas = _SerialBlas()


@contextmanager
def threads(jobs: int | None) -> Iterator[None]:
    """Within this block, `map_threads` uses `jobs` threads and nothing else starts any."""
    token = _threads.set(usable_cores(jobs))
    try:
        with _serial_blas:
            yield
    finally:
        _threads.reset(token)


def map_threads(
    work: Callable[[Item], Outcome], items: Iterable[Item], on_done: Callable[[int, int], None] | None = None
) -> list[Outcome]:
    """`work` on each item, in order. It runs side by side only while `work` releases the GIL."""
    listed = list(items)
    if len(listed) == 1 and not on_done:  # a pool would take longer than labelling one page
        return [work(listed[0])]
    outcomes = []
    with ThreadPoolExecutor(_threads.get()) as pool:
        for outcome in pool.map(work, listed) if min(_threads.get(), len(listed)) > 1 else map(work, listed):
            outcomes.append(outcome)
            if on_done:
                on_done(len(outcomes), len(listed))
    return outcomes


@contextmanager
def beside(work: Callable[[], Outcome]) -> Iterator[Callable[[], Outcome]]:
    """Start `work` on another thread, if there is one to spare. Gives a function that waits for its outcome."""
    if _threads.get() == 1:
        yield work
        return
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(work).result


def map_blocks(work: Callable[[slice], Outcome], rows: int, block: int = 1024) -> list[Outcome]:
    """`work` on each slice of `block` rows. The slices are the same for any number of threads."""
    return map_threads(work, [slice(start, min(start + block, rows)) for start in range(0, rows, block)])
